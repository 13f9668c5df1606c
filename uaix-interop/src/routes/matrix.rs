//! The capability levels, and the two tables that say what a site offers at each.

use super::Route;
use crate::shape::{choice, object};

choice! {
    /// How much a client can do. The meanings are those of the [`ExecutabilityMatrix`]; the rows of
    /// a [`SurfaceMatrix`] name their own kinds of client.
    pub enum Level {
        /// It reads pages and follows links.
        L0 = "L0",
        /// It reads JSON, and fetches from the live server.
        L1 = "L1",
        /// It fills in forms.
        L2 = "L2",
        /// It sends JSON.
        L3 = "L3",
        /// It holds a credential.
        L4 = "L4",
        /// It reads back what it wrote.
        L5 = "L5",
        /// It hands work to other agents.
        L6 = "L6",
        /// It negotiates with each site.
        L7 = "L7",
    }
}

object! {
    /// What a client of one level can carry out, and what it must be told.
    pub struct LevelGuidance {
        required {
            /// The level.
            level: Level,
            /// What it can carry out.
            executable_path: String,
            /// What it must be told.
            required_guidance: String,
        }
    }
}

object! {
    /// Guidance for each level.
    pub struct ExecutabilityMatrix {
        optional {
            /// A route that shows the form, and is not one to call.
            route_record_example: Route,
        }
        lists {
            /// The levels.
            levels: LevelGuidance,
            /// The members that a route record must have.
            route_record_required_fields: String,
            /// The order in which a client falls back.
            fallback_resolution_order: String,
        }
    }
}

choice! {
    /// Whether a kind of client can use a surface.
    pub enum Cell {
        /// It can.
        Yes = "Yes",
        /// It cannot.
        No = "No",
        /// It can once it is set up for it.
        Configured = "Required for client configuration",
        /// A person decides.
        HumanReview = "Human review",
    }
}

object! {
    /// The surfaces that one kind of client can use. An absent cell promises nothing.
    pub struct SurfaceRow {
        required {
            /// Its level.
            level: Level,
            /// The kind of client.
            client: String,
        }
        optional {
            /// Plain pages.
            static_html as "staticHtml": Cell,
            /// `llms.txt`.
            llms_txt as "llmsTxt": Cell,
            /// A sitemap.
            sitemap: Cell,
            /// JSON documents.
            json: Cell,
            /// Actions that are taken by opening a URL.
            get_action as "getAction": Cell,
            /// Requests with a JSON body.
            post_json as "postJson": Cell,
            /// An OpenAPI document.
            open_api as "openApi": Cell,
            /// MCP.
            mcp: Cell,
            /// A2A.
            a2a: Cell,
            /// Durable memory.
            memory: Cell,
            /// Evidence records.
            evidence: Cell,
        }
    }
}

object! {
    /// The surfaces that each kind of client can use.
    pub struct SurfaceMatrix {
        optional {
            /// A route that shows the form, and is not one to call.
            route_record_example: Route,
        }
        lists {
            /// One for each kind of client.
            rows: SurfaceRow,
        }
    }
}
