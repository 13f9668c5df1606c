//! The route record.

use super::{Capability, prose};
use crate::shape::{choice, object};

choice! {
    /// An HTTP method.
    pub enum Method {
        /// `GET`.
        Get = "GET",
        /// `HEAD`.
        Head = "HEAD",
        /// `POST`.
        Post = "POST",
        /// `PUT`.
        Put = "PUT",
        /// `PATCH`.
        Patch = "PATCH",
        /// `DELETE`.
        Delete = "DELETE",
    }
}

choice! {
    /// The values of [`Route::fetch_execution_class`](field@Route::fetch_execution_class) that the
    /// resolver knows.
    pub enum FetchClass {
        /// A cached or indexed copy will do.
        StaticGet = "static-get",
        /// The server itself must be asked.
        LiveGet = "live-get",
        /// A form must be filled in.
        BrowserForm = "browser-form",
        /// A request with a method and body of the client's choice must be sent.
        JsonPost = "structured-json-post",
        /// An MCP server must be called.
        Mcp = "mcp",
        /// A tool must be run.
        Tool = "tool",
    }
}

impl From<FetchClass> for String {
    fn from(class: FetchClass) -> Self {
        class.as_str().to_owned()
    }
}

object! {
    /// One thing that an agent can do on a site, and what to do if it cannot.
    ///
    /// All 19 [`REQUIRED_FIELDS`](Self::REQUIRED_FIELDS) are always written, as null where they do
    /// not apply. One that is absent reads as `None`, and is for the validator to judge.
    pub struct Route {
        optional {
            /// Its name, unique in its manifest.
            name: String,
            /// Its path or URL, with `{braces}` around what the client fills in.
            path: String,
            /// What it does, in one line.
            summary: String,
        }
        nullable {
            /// The best way to use it.
            highest_supported_path: String,
            /// The least that any client can safely do.
            lowest_safe_fallback: String,
            /// Its method.
            method: Method,
            /// The media type of the request's body.
            content_type: String,
            /// What it changes, or `none`.
            side_effect_status: String,
            /// What kind of fetch it takes: a [`FetchClass`], or a word of the site's own.
            fetch_execution_class: String,
            /// The fields or parameters that a request must have.
            required_fields: Vec<String>,
            /// Where the response says that the result is.
            result_url_field: String,
            /// Where what was written can be read back.
            restore_readback_url_field: String,
            /// Where the response has a new credential.
            write_credential_response_path: String,
            /// The URL of a form that does the same.
            browser_form_equivalent: String,
            /// What a GET of it does.
            get_safety: String,
            /// For a client that can send no request but GET.
            post_blocked_fallback: String,
            /// For a client that sees only cached or indexed pages.
            live_get_blocked_fallback: String,
            /// For a client without MCP.
            mcp_unavailable_fallback: String,
            /// For a client without a credential.
            auth_unavailable_fallback: String,
            /// For a client that cannot run tools.
            tool_unavailable_fallback: String,
            /// Where a person can take over.
            human_review_url: String,
            /// How to stop.
            no_op_behavior: String,
        }
        lists {
            /// What a client needs beyond what the method and fetch class imply.
            requires: Capability,
        }
    }
}

impl Route {
    /// The members that every route record must have.
    pub const REQUIRED_FIELDS: [&str; 19] = [
        "highest_supported_path",
        "lowest_safe_fallback",
        "method",
        "content_type",
        "side_effect_status",
        "fetch_execution_class",
        "required_fields",
        "result_url_field",
        "restore_readback_url_field",
        "write_credential_response_path",
        "browser_form_equivalent",
        "get_safety",
        "post_blocked_fallback",
        "live_get_blocked_fallback",
        "mcp_unavailable_fallback",
        "auth_unavailable_fallback",
        "tool_unavailable_fallback",
        "human_review_url",
        "no_op_behavior",
    ];

    /// A route to give to a [`ManifestBuilder`](super::ManifestBuilder), which fills in the guidance.
    pub fn at(name: impl Into<String>, method: Method, path: impl Into<String>) -> Self {
        Self::new().name(name).method(method).path(path)
    }

    /// Adds to the fields that a request must have.
    pub fn required_field(mut self, name: impl Into<String>) -> Self {
        self.required_fields
            .get_or_insert_default()
            .push(name.into());
        self
    }

    /// All that a client needs to call it, or `None` if the record does not let one tell.
    pub fn needs(&self) -> Option<Vec<Capability>> {
        let is_known = match given(&self.fetch_execution_class) {
            Some(_) => self.fetch_class().is_some(),
            None => self.method.is_some(),
        };
        is_known.then(|| {
            Capability::ALL
                .iter()
                .copied()
                .filter(|c| self.takes(*c))
                .collect()
        })
    }

    /// Whether the record shows that a client needs `capability`.
    pub(super) fn takes(&self, capability: Capability) -> bool {
        let class = self.fetch_class();
        let implied = match capability {
            Capability::LiveGet => {
                class.map_or(self.is_get(), |class| class == FetchClass::LiveGet)
            }
            Capability::BrowserForm => class == Some(FetchClass::BrowserForm),
            Capability::JsonPost => match class {
                Some(FetchClass::JsonPost) => true,
                Some(FetchClass::BrowserForm | FetchClass::Mcp | FetchClass::Tool) => false,
                _ => self.is_post_like(),
            },
            Capability::Authentication => {
                [&self.highest_supported_path, &self.fetch_execution_class]
                    .into_iter()
                    .any(|text| {
                        prose::mentions(text.as_deref().unwrap_or_default(), &["authenticated"])
                    })
            }
            Capability::Mcp => class == Some(FetchClass::Mcp),
            Capability::Tools => class == Some(FetchClass::Tool),
        };
        implied || self.requires.contains(&capability)
    }

    /// What the record says to do without `capability`.
    pub(super) fn fallback(&self, capability: Capability) -> Option<&str> {
        given(match capability {
            Capability::LiveGet => &self.live_get_blocked_fallback,
            Capability::BrowserForm => &self.lowest_safe_fallback,
            Capability::JsonPost => &self.post_blocked_fallback,
            Capability::Authentication => &self.auth_unavailable_fallback,
            Capability::Mcp => &self.mcp_unavailable_fallback,
            Capability::Tools => &self.tool_unavailable_fallback,
        })
    }

    pub(super) fn fetch_class(&self) -> Option<FetchClass> {
        FetchClass::named(given(&self.fetch_execution_class)?)
    }

    pub(super) fn is_get(&self) -> bool {
        matches!(self.method, Some(Method::Get | Method::Head))
    }

    /// Whether its method is one that opening a link cannot send.
    pub(super) fn is_post_like(&self) -> bool {
        self.method.is_some() && !self.is_get()
    }

    /// Whether it changes anything, if the record lets one tell.
    pub(super) fn writes(&self) -> Option<bool> {
        let stated = self
            .side_effect_status
            .as_deref()
            .and_then(prose::tells_of_change);
        stated.or(self.is_post_like().then_some(true))
    }
}

/// The text of a field that is neither blank nor a word for nothing.
pub(super) fn given(field: &Option<String>) -> Option<&str> {
    let is_nothing = |text: &str| {
        ["", "-", "none", "n/a"]
            .iter()
            .any(|word| text.eq_ignore_ascii_case(word))
    };
    field
        .as_deref()
        .map(str::trim)
        .filter(|text| !is_nothing(text))
}

/// Whether `text` is a web address, or a path on the manifest's own site.
pub(super) fn is_link(text: &str) -> bool {
    let is_path = text.starts_with('/') && !text.starts_with("//");
    (is_path || is_web_address(text))
        && !text.contains(|c: char| c.is_whitespace() || c.is_control())
}

pub(super) fn is_web_address(text: &str) -> bool {
    text.split_once("://").is_some_and(|(scheme, rest)| {
        !rest.is_empty()
            && ["http", "https"]
                .iter()
                .any(|s| scheme.eq_ignore_ascii_case(s))
    })
}
