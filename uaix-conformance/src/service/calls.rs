//! Requests, checks of their answers, and the steps that many scenarios share.

use std::time::Duration;

use serde_json::{Value, json};
use uaix_core::{Dimension, Package, PackageId, Packet};
use ureq::Body;
use ureq::http::{Request, Response};

use super::Target;
use crate::check::{Check, Mismatch, ensure, present, same, same_bytes};
use crate::samples::unique_name;
use crate::scenarios::persona;

/// A request. It has an idempotency key from the start, so a clone is the same request again.
#[derive(Clone)]
pub(super) struct Call<'t> {
    target: &'t Target,
    method: &'static str,
    path: String,
    headers: Vec<(&'static str, String)>,
    body: Vec<u8>,
}

#[derive(Debug, PartialEq)]
pub(super) struct Answer {
    request: String,
    pub(super) status: u16,
    pub(super) body: Vec<u8>,
}

impl From<ureq::Error> for Mismatch {
    #[track_caller]
    fn from(error: ureq::Error) -> Self {
        Self::new("the service answers", error)
    }
}

impl Call<'_> {
    pub(super) fn header(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.retain(|(known, _)| *known != name);
        self.headers.push((name, value.into()));
        self
    }

    pub(super) fn body(self, media_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self {
            body: body.into(),
            ..self.header("Content-Type", media_type)
        }
    }

    pub(super) fn json(self, body: Value) -> Self {
        self.body("application/json", body.to_string())
    }

    /// Sends it, and waits for the head of the answer. Dropping that unread closes the connection.
    pub(super) fn begin(&self, patience: Option<Duration>) -> Result<Response<Body>, ureq::Error> {
        let url = format!("{}/api/v1{}", self.target.url, self.path);
        let request = Request::builder().method(self.method).uri(url);
        let request = (self.headers.iter()).fold(request, |request, (name, value)| {
            request.header(*name, value)
        });
        let request = self
            .target
            .agent
            .configure_request(request.body(&self.body[..])?);
        self.target
            .agent
            .run(request.timeout_recv_response(patience).build())
    }

    #[track_caller]
    pub(super) fn send(&self) -> Check<Answer> {
        let mut response = self.begin(None)?;
        Ok(Answer {
            request: format!("{} {}", self.method, self.path),
            status: response.status().as_u16(),
            body: response.body_mut().read_to_vec()?,
        })
    }

    /// The body of an answer that must be a success.
    #[track_caller]
    pub(super) fn ok(&self) -> Check<Value> {
        Ok(self.send()?.is(&[200, 204])?.json())
    }

    /// The problem document of an answer that must have this status and code.
    #[track_caller]
    pub(super) fn refused(&self, status: u16, code: &str) -> Check<Value> {
        let problem = self.send()?.is(&[status])?.json();
        same(
            format_args!("the code of {} {}", self.method, self.path),
            Some(code),
            problem["code"].as_str(),
        )?;
        Ok(problem)
    }
}

impl Answer {
    #[track_caller]
    pub(super) fn is(self, statuses: &[u16]) -> Check<Self> {
        ensure(
            statuses.contains(&self.status),
            format_args!("{} has a status in {statuses:?}", self.request),
            // A success can hold tokens, so only a refusal's words are quoted.
            format_args!(
                "it has {} {}",
                self.status,
                self.json()["detail"].as_str().unwrap_or_default()
            ),
        )?;
        Ok(self)
    }

    pub(super) fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }
}

#[track_caller]
pub(super) fn text(object: &Value, field: &str) -> Check<String> {
    present(
        format_args!("the field {field}"),
        object[field].as_str().map(str::to_owned),
    )
}

/// The holder of a token.
#[derive(Clone)]
pub(super) struct Holder<'t> {
    target: &'t Target,
    pub(super) token: String,
    /// The package that its requests name.
    pub(super) package: String,
}

/// A package's first two holders.
pub(super) struct Enrolled<'t> {
    pub(super) runtime: Holder<'t>,
    pub(super) admin: Holder<'t>,
}

impl Target {
    pub(super) fn master(&self, project: usize) -> Holder<'_> {
        Holder {
            target: self,
            token: self.masters[project].clone(),
            package: String::new(),
        }
    }

    /// An empty package of the first project.
    pub(super) fn empty(&self) -> Check<Enrolled<'_>> {
        self.master(0).bootstrap(&unique_name(), None)
    }

    /// An archive as [`persona::named`] makes it, restored in the first project.
    pub(super) fn restored(
        &self,
        keep: fn(Dimension) -> bool,
        changes: &[(&str, &str)],
    ) -> Check<(Package, Enrolled<'_>)> {
        let source = persona::named(&unique_name(), keep, changes)?;
        let enrolled = self.master(0).restore(&source)?;
        Ok((source, enrolled))
    }

    /// A stored persona with the required dimensions.
    pub(super) fn persona(&self) -> Check<Enrolled<'_>> {
        Ok(self.restored(Dimension::is_required, &[])?.1)
    }
}

impl<'t> Holder<'t> {
    pub(super) fn call(&self, method: &'static str, path: impl Into<String>) -> Call<'t> {
        let mut headers = vec![("Authorization", format!("Bearer {}", self.token))];
        headers.extend((method != "GET").then(|| ("Idempotency-Key", unique_name())));
        Call {
            target: self.target,
            method,
            path: path.into(),
            headers,
            body: Vec::new(),
        }
    }

    /// The holders of the tokens in the answer to a bootstrap or fork.
    pub(super) fn enrolled(&self, answer: &Value) -> Check<Enrolled<'t>> {
        let holder = |field| -> Check<_> {
            Ok(Self {
                token: text(answer, field)?,
                package: text(answer, "package_id")?,
                ..*self
            })
        };
        Ok(Enrolled {
            runtime: holder("writeToken")?,
            admin: holder("adminToken")?,
        })
    }

    fn bootstrap(&self, binding: &str, id: Option<PackageId>) -> Check<Enrolled<'t>> {
        let body = json!({ "agent_identity_binding": binding, "package_id": id });
        self.enrolled(&self.call("POST", "/packages/bootstrap").json(body).ok()?)
    }

    /// Bootstraps a package with the name and id of `source`, and imports that.
    pub(super) fn restore(&self, source: &Package) -> Check<Enrolled<'t>> {
        let enrolled = self.bootstrap(source.binding().as_str(), Some(source.id()))?;
        enrolled.admin.import(source.to_bytes()?).ok()?;
        Ok(enrolled)
    }

    /// The holder of a new token, and its credential's id.
    pub(super) fn issue(&self, grant: Value) -> Check<(Self, String)> {
        let issued = self.call("POST", "/tokens").json(grant).ok()?;
        let holder = Self {
            token: text(&issued, "token")?,
            ..self.clone()
        };
        Ok((holder, text(&issued["credential"], "id")?))
    }

    pub(super) fn import(&self, archive: Vec<u8>) -> Call<'t> {
        self.call("POST", "/packages/import")
            .body("application/zip", archive)
    }

    pub(super) fn archive(&self) -> Check<Vec<u8>> {
        let export = self.call("GET", format!("/packages/{}/export", self.package));
        Ok(export.send()?.is(&[200])?.body)
    }

    pub(super) fn export(&self) -> Check<Package> {
        Ok(Package::from_bytes(&self.archive()?)?)
    }

    pub(super) fn startup(&self, query: &str) -> Call<'t> {
        self.call("GET", format!("/packages/{}/startup{query}", self.package))
    }

    #[track_caller]
    pub(super) fn boot(&self, query: &str) -> Check<Packet> {
        Ok(Packet::from_json(
            &self.startup(query).send()?.is(&[200])?.body,
        )?)
    }

    pub(super) fn records(&self) -> Check<Vec<Value>> {
        self.list("/records", "records")
    }

    pub(super) fn history(&self, path: &str) -> Check<Vec<Value>> {
        self.list(&format!("/history/{path}"), "revisions")
    }

    fn list(&self, path: &str, field: &str) -> Check<Vec<Value>> {
        present(
            field,
            self.call("GET", path).ok()?[field].as_array().cloned(),
        )
    }

    pub(super) fn head(&self, path: &str) -> Check<String> {
        text(
            &self
                .call("GET", format!("/records/{path}?metadata=true"))
                .ok()?,
            "revision_id",
        )
    }

    /// A write that follows `parent`, or that creates the record.
    pub(super) fn put(&self, path: &str, content: &str, parent: Option<&str>) -> Call<'t> {
        let call = self
            .call("PUT", format!("/records/{path}"))
            .body("application/octet-stream", content);
        match parent {
            Some(parent) => call.header("If-Match", format!("\"{parent}\"")),
            None => call.header("If-None-Match", "*"),
        }
    }

    /// A write on top of the head.
    pub(super) fn set(&self, path: &str, content: &str) -> Check<Call<'t>> {
        Ok(self.put(path, content, Some(&self.head(path)?)))
    }

    #[track_caller]
    pub(super) fn holds(&self, path: &str, content: &str) -> Check {
        let found = self
            .call("GET", format!("/records/{path}"))
            .send()?
            .is(&[200])?;
        same_bytes(path, Some(content.as_bytes()), Some(&found.body))
    }

    #[track_caller]
    pub(super) fn has_revisions(&self, path: &str, count: usize) -> Check {
        same(
            format_args!("the number of revisions of {path}"),
            count,
            self.history(path)?.len(),
        )
    }
}
