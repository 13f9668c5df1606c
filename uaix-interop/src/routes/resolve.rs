//! What a client may do about a route.

use std::collections::BTreeSet;

use serde::Serialize;

use super::route::{given, is_link, is_web_address};
use super::{Level, Route};
use crate::shape::choice;

choice! {
    /// Something that a client can do, beyond reading public pages.
    pub enum Capability {
        /// Fetch from the server itself, and not from a cache or an index.
        LiveGet = "live_get",
        /// Fill in a form.
        BrowserForm = "browser_form",
        /// Send a request with any method and body.
        JsonPost = "json_post",
        /// Send a credential that it holds.
        Authentication = "authentication",
        /// Call an MCP server.
        Mcp = "mcp",
        /// Run tools.
        Tools = "tools",
    }
}

/// What a client declares that it can do. The default can only read public pages.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Client(BTreeSet<Capability>);

impl Client {
    /// A client that can do all that its level and the lower ones stand for. No level implies MCP
    /// or tools.
    pub fn at_level(level: Level) -> Self {
        let ladder = [
            (Level::L1, Capability::LiveGet),
            (Level::L2, Capability::BrowserForm),
            (Level::L3, Capability::JsonPost),
            (Level::L4, Capability::Authentication),
        ];
        let reached = ladder.into_iter().filter(|(from, _)| *from <= level);
        reached.map(|(_, capability)| capability).collect()
    }

    /// Adds a capability.
    pub fn with(mut self, capability: Capability) -> Self {
        self.0.insert(capability);
        self
    }

    /// Takes a capability away.
    pub fn without(mut self, capability: Capability) -> Self {
        self.0.remove(&capability);
        self
    }

    /// Whether it has a capability.
    pub fn can(&self, capability: Capability) -> bool {
        self.0.contains(&capability)
    }
}

impl FromIterator<Capability> for Client {
    fn from_iter<I: IntoIterator<Item = Capability>>(capabilities: I) -> Self {
        Self(capabilities.into_iter().collect())
    }
}

/// One way to go on. None of them grants anything: the server still decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "step", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Step<'a> {
    /// Call the route by its highest supported path.
    Direct,
    /// Do as the route says for a client that lacks something.
    Fallback {
        /// What the client lacks.
        missing: Capability,
        /// The route's words.
        guidance: &'a str,
    },
    /// Fill in a form.
    BrowserForm {
        /// Where it is.
        url: &'a str,
    },
    /// Read the public result, and change nothing.
    PublicResult {
        /// Where it is.
        url: &'a str,
    },
    /// Pass the matter to a person.
    HumanReview {
        /// Where one can be asked.
        url: &'a str,
    },
    /// Stop.
    NoOp {
        /// The route's words for that, if it has any.
        behavior: Option<&'a str>,
    },
}

impl Route {
    /// The steps that are open to `client`, the best first. The last is always [`Step::NoOp`].
    ///
    /// A route whose [`needs`](Self::needs) cannot be told is never called directly.
    pub fn resolve(&self, client: &Client) -> Vec<Step<'_>> {
        let all = Capability::ALL.iter().copied();
        let missing: Vec<_> = all.filter(|&c| self.takes(c) && !client.can(c)).collect();
        let is_let_in = !missing.contains(&Capability::Authentication);
        let link = |field| given(field).filter(|url| is_link(url));

        let direct = (missing.is_empty() && self.needs().is_some()).then_some(Step::Direct);
        let fallbacks = missing.iter().filter_map(|&missing| {
            let guidance = self.fallback(missing)?;
            Some(Step::Fallback { missing, guidance })
        });
        let form = link(&self.browser_form_equivalent)
            .filter(|_| is_let_in && client.can(Capability::BrowserForm))
            .map(|url| Step::BrowserForm { url });
        // These two mostly name a member of the response, which a client that falls back never gets.
        let result = [&self.result_url_field, &self.restore_readback_url_field]
            .into_iter()
            .filter_map(link)
            .find(|url| is_let_in && is_web_address(url) && !url.contains('{'))
            .map(|url| Step::PublicResult { url });
        let review = link(&self.human_review_url).map(|url| Step::HumanReview { url });
        let behavior = given(&self.no_op_behavior);

        let steps = direct
            .into_iter()
            .chain(fallbacks)
            .chain(form)
            .chain(result);
        steps
            .chain(review)
            .chain([Step::NoOp { behavior }])
            .collect()
    }
}
