//! The manifest, as it is read.

use std::fmt;
use std::str::FromStr;

use serde::{Serialize, Serializer};
use uaix_core::{Error, Json, Problem, ProblemKind, Result};

use super::{ExecutabilityMatrix, Method, Route, SurfaceMatrix};
use crate::shape::{self, Fault, Shape, choice, object};

/// The most routes, and the most actions, of one manifest.
const ENTRIES: usize = 4096;

choice! {
    /// The codes of the least response that an action gives.
    pub enum ResponseCode {
        /// It was done.
        Ok = "ok",
        /// A person must take over.
        HumanReviewRequired = "human_review_required",
        /// It will not be done.
        Rejected = "rejected",
    }
}

object! {
    /// How a client stops when nothing else is open to it.
    pub struct NoOp {
        optional {
            /// The code to report.
            default_code: ResponseCode,
            /// The URL to report.
            default_url: String,
            /// What to do.
            required_behavior: String,
        }
    }
}

object! {
    /// The request that a capable client sends in place of a [`GetAction`].
    pub struct PostEquivalent {
        required {
            /// Its method.
            method: Method,
            /// Its path.
            path: String,
        }
    }
}

object! {
    /// An action that is taken by opening a URL.
    pub struct GetAction {
        required {
            /// Its name.
            key: String,
            /// An example of the URL.
            url as "getActionUrl": String,
        }
        optional {
            /// The request that does the same.
            post_equivalent as "postEquivalent": PostEquivalent,
        }
    }
}

/// A page or document that a manifest points to.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Link {
    /// Its name.
    pub name: String,
    /// Where it is.
    pub url: String,
}

/// Links, written as an object from name to URL.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Links(pub(super) Vec<Link>);

impl Shape for Links {
    fn read(json: &Json, pointer: &str, faults: &mut Vec<Fault>) -> Option<Self> {
        let members = shape::expect(json.as_object(), "an object", pointer, faults)?;
        let link = |(name, url): &(String, Json)| {
            let url = String::read(url, &shape::child(pointer, name), faults)?;
            Some(Link {
                name: name.clone(),
                url,
            })
        };
        let links: Vec<_> = members.iter().map(link).collect();
        links.into_iter().collect::<Option<_>>().map(Self)
    }
}

impl Serialize for Links {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|link| (&link.name, &link.url)))
    }
}

/// The members of a manifest that have a meaning here.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(super) struct Members {
    pub(super) title: Option<String>,
    pub(super) summary: Option<String>,
    pub(super) uai_version: Option<String>,
    pub(super) human_pages: Links,
    pub(super) json_endpoints: Links,
    pub(super) low_capability_quick_start: Vec<String>,
    pub(super) no_op_protocol: Option<NoOp>,
    pub(super) routes: Vec<Route>,
    pub(super) semantic_actions: Vec<GetAction>,
    pub(super) agent_executability_matrix: Option<ExecutabilityMatrix>,
    pub(super) capability_surface_matrix: Option<SurfaceMatrix>,
}

impl Members {
    /// A member with a fault reads as absent, so the result counts only if there are no faults.
    fn read(json: &Json, faults: &mut Vec<Fault>) -> Self {
        fn member<T: Shape>(json: &Json, key: &str, faults: &mut Vec<Fault>) -> Option<T> {
            shape::optional(json, key, "", faults).flatten()
        }
        Self {
            title: member(json, "title", faults),
            summary: member(json, "summary", faults),
            uai_version: member(json, "uai_version", faults),
            human_pages: member(json, "human_pages", faults).unwrap_or_default(),
            json_endpoints: member(json, "json_endpoints", faults).unwrap_or_default(),
            low_capability_quick_start: member(json, "low_capability_quick_start", faults)
                .unwrap_or_default(),
            no_op_protocol: member(json, "no_op_protocol", faults),
            routes: member(json, "routes", faults).unwrap_or_default(),
            semantic_actions: member(json, "semantic_actions", faults).unwrap_or_default(),
            agent_executability_matrix: member(json, "agent_executability_matrix", faults),
            capability_surface_matrix: member(json, "capability_surface_matrix", faults),
        }
    }
}

/// A compatibility manifest. It keeps the JSON that it was read from, and `Display` writes all of
/// that out again.
#[derive(Clone, Debug, PartialEq)]
pub struct Manifest {
    pub(super) members: Box<Members>,
    json: Json,
}

impl Manifest {
    /// The members by which a document is known for a manifest. It must have one.
    pub const MARKS: [&str; 5] = [
        "routes",
        "semantic_actions",
        "agent_executability_matrix",
        "capability_surface_matrix",
        "no_op_protocol",
    ];

    /// Reads a manifest. It fails on members of the wrong type, and gives the pointer of each;
    /// what is only absent is for [`validate`](Self::validate) to judge.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::from_json(Json::from_bytes(bytes)?)
    }

    /// Reads a parsed manifest.
    pub fn from_json(json: Json) -> Result<Self> {
        for key in ["routes", "semantic_actions"] {
            if json
                .get(key)
                .and_then(Json::as_array)
                .is_some_and(|list| list.len() > ENTRIES)
            {
                let cause = format!("/{key} is over the limit of {ENTRIES} entries");
                return Err(Problem::new(ProblemKind::Limit, cause, "split the manifest").into());
            }
        }
        let mut faults = Vec::new();
        let mark = Self::MARKS.iter().find_map(|key| json.get(key));
        shape::expect(
            mark,
            &format!("an object with one of {:?}", Self::MARKS),
            "",
            &mut faults,
        );
        let members = Box::new(Members::read(&json, &mut faults));
        if members
            .uai_version
            .as_deref()
            .is_some_and(|version| version.split('.').next() != Some("1"))
        {
            shape::expect(
                None::<()>,
                "1.0 or another version of UAI-1",
                "/uai_version",
                &mut faults,
            );
        }
        if faults.is_empty() {
            return Ok(Self { members, json });
        }
        let problems = faults
            .iter()
            .map(|f| (ProblemKind::Field, &*f.pointer, &*f.message));
        Err(shape::refusal(problems, "correct the manifest"))
    }

    /// The whole manifest, as it was read or built.
    pub fn as_json(&self) -> &Json {
        &self.json
    }

    /// Its title.
    pub fn title(&self) -> Option<&str> {
        self.members.title.as_deref()
    }

    /// The pages for people that it points to.
    pub fn human_pages(&self) -> &[Link] {
        &self.members.human_pages.0
    }

    /// The JSON documents that it points to.
    pub fn json_endpoints(&self) -> &[Link] {
        &self.members.json_endpoints.0
    }

    /// Its instructions for a client that can only read and follow links.
    pub fn quick_start(&self) -> &[String] {
        &self.members.low_capability_quick_start
    }

    /// How a client stops.
    pub fn no_op(&self) -> Option<&NoOp> {
        self.members.no_op_protocol.as_ref()
    }

    /// Its routes.
    pub fn routes(&self) -> &[Route] {
        &self.members.routes
    }

    /// The route of this name.
    pub fn route(&self, name: &str) -> Option<&Route> {
        self.routes()
            .iter()
            .find(|route| route.name.as_deref() == Some(name))
    }

    /// The actions that are taken by opening a URL.
    pub fn get_actions(&self) -> &[GetAction] {
        &self.members.semantic_actions
    }

    /// Its guidance for each level.
    pub fn executability_matrix(&self) -> Option<&ExecutabilityMatrix> {
        self.members.agent_executability_matrix.as_ref()
    }

    /// The surfaces that each kind of client can use.
    pub fn surface_matrix(&self) -> Option<&SurfaceMatrix> {
        self.members.capability_surface_matrix.as_ref()
    }
}

impl FromStr for Manifest {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::from_bytes(text.as_bytes())
    }
}

impl fmt::Display for Manifest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string_pretty(self).map_err(|_| fmt::Error)?)
    }
}

impl Serialize for Manifest {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.json.serialize(serializer)
    }
}
