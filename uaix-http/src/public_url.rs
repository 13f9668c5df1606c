//! The addresses that the service publishes.

use std::fmt;
use std::net::SocketAddr;
use std::str::FromStr;

use axum::http::Uri;
use uaix_core::{Problem, ProblemKind};

/// An `http` or `https` URL that is fit to publish: it is ASCII, and has no user name, password, query
/// or fragment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PublicUrl(String);

impl PublicUrl {
    /// The URL of `path`, which begins with a slash, under this one.
    pub(crate) fn join(&self, path: &str) -> String {
        format!("{}{path}", self.0.trim_end_matches('/'))
    }
}

impl FromStr for PublicUrl {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let is_web = |uri: Uri| matches!(uri.scheme_str(), Some("http" | "https"));
        if let Some(odd) = text.chars().find(|character| !character.is_ascii_graphic()) {
            let cause = format!("the URL has the character U+{:04X}", u32::from(odd));
            let help = "leave it out, or percent-encode it";
            return Err(Problem::new(ProblemKind::Argument, cause, help));
        }
        if text.parse().is_ok_and(is_web) && !text.contains(['@', '?', '#']) {
            return Ok(Self(text.to_owned()));
        }
        let cause = "the URL is not http or https, or has a password, query or fragment";
        let help = "give one such as https://example.com/personas";
        Err(Problem::new(ProblemKind::Argument, cause, help))
    }
}

/// Plain HTTP at that address.
impl From<SocketAddr> for PublicUrl {
    fn from(address: SocketAddr) -> Self {
        Self(format!("http://{address}"))
    }
}

impl fmt::Display for PublicUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
