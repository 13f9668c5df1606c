//! Making a manifest from a list of routes.

use std::collections::HashSet;

use uaix_core::{Problem, ProblemKind, Result};

use super::manifest::Members;
use super::route::is_link;
use super::{GetAction, Link, Manifest, Route, SurfaceMatrix, guidance};
use crate::shape::to_json;

/// A manifest in the making.
#[derive(Clone, Debug)]
#[must_use]
pub struct ManifestBuilder {
    members: Members,
    review_url: String,
}

impl Manifest {
    /// Begins a manifest. `review_url` is where a client that can go no further sends its user: a
    /// web address, or a path on the same site.
    pub fn builder(title: impl Into<String>, review_url: impl Into<String>) -> ManifestBuilder {
        let review_url = review_url.into();
        let members = Members {
            title: Some(title.into()),
            uai_version: Some("1.0".into()),
            low_capability_quick_start: guidance::quick_start(&review_url),
            no_op_protocol: Some(guidance::no_op(&review_url)),
            agent_executability_matrix: Some(guidance::executability_matrix()),
            ..Members::default()
        };
        ManifestBuilder {
            members,
            review_url,
        }
    }
}

impl ManifestBuilder {
    /// Says in a sentence what the site is.
    pub fn summary(mut self, summary: impl Into<String>) -> Self {
        self.members.summary = Some(summary.into());
        self
    }

    /// Adds an instruction for clients that can only read and follow links.
    pub fn instruction(mut self, instruction: impl Into<String>) -> Self {
        self.members
            .low_capability_quick_start
            .push(instruction.into());
        self
    }

    /// Points to a page for people.
    pub fn human_page(mut self, name: impl Into<String>, url: impl Into<String>) -> Self {
        let (name, url) = (name.into(), url.into());
        self.members.human_pages.0.push(Link { name, url });
        self
    }

    /// Points to a JSON document, such as `/openapi.json`.
    pub fn json_endpoint(mut self, name: impl Into<String>, url: impl Into<String>) -> Self {
        let (name, url) = (name.into(), url.into());
        self.members.json_endpoints.0.push(Link { name, url });
        self
    }

    /// Adds a route, and fills in the guidance that it leaves unset. Its result and readback
    /// fields, its form and its credential's place are yours to give.
    pub fn route(mut self, route: Route) -> Self {
        self.members
            .routes
            .push(guidance::complete(route, &self.review_url));
        self
    }

    /// Adds several routes.
    pub fn routes(self, routes: impl IntoIterator<Item = Route>) -> Self {
        routes.into_iter().fold(self, Self::route)
    }

    /// Adds an action that is taken by opening a URL.
    pub fn get_action(mut self, action: GetAction) -> Self {
        self.members.semantic_actions.push(action);
        self
    }

    /// Sets the surface matrix, which otherwise claims only what the routes and links show.
    pub fn surface_matrix(mut self, matrix: SurfaceMatrix) -> Self {
        self.members.capability_surface_matrix = Some(matrix);
        self
    }

    /// Makes the manifest. It fails if that, with its `llms.txt`, breaks a rule whose severity is error.
    pub fn build(mut self) -> Result<Manifest> {
        let refuse =
            |cause: String, help| Err(Problem::new(ProblemKind::Argument, cause, help).into());
        if !is_link(&self.review_url) {
            return refuse(
                "the review URL is no link".into(),
                "give a web address, or a path that begins with /",
            );
        }
        let mut names = HashSet::new();
        for (index, route) in self.members.routes.iter().enumerate() {
            let (Some(name), Some(_), Some(_)) = (&route.name, route.method, &route.path) else {
                return refuse(
                    format!("route {index} lacks a name, method or path"),
                    "begin it with Route::at",
                );
            };
            if !names.insert(name) {
                return refuse(format!("two routes are named {name:?}"), "rename one");
            }
        }
        if self.members.capability_surface_matrix.is_none() {
            self.members.capability_surface_matrix = Some(guidance::surface_matrix(&self.members));
        }
        let manifest = Manifest::from_json(to_json(&self.members)?)?;
        let report = manifest.validate(Some(&manifest.llms_txt()));
        if report.passed() {
            Ok(manifest)
        } else {
            Err(report.refusal())
        }
    }
}
