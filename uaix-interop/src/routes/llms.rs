//! `llms.txt`: writing one for a manifest, and reading any.

use super::route::is_link;
use super::{Capability, MANIFEST_PATH, Manifest, Route};

impl Manifest {
    /// The `llms.txt` that goes with it: the instructions, and then the documents, routes and actions.
    pub fn llms_txt(&self) -> String {
        let mut text = format!("# {}\n", inline(self.title().unwrap_or("Agent access")));
        if let Some(summary) = &self.members.summary {
            text += &format!("\n> {}\n", inline(summary));
        }
        let mut section = |heading: &str, items: Vec<String>| {
            if !items.is_empty() {
                text += &format!("\n## {heading}\n\n- {}\n", items.join("\n- "));
            }
        };
        section(
            "Start here",
            self.quick_start().iter().map(|line| inline(line)).collect(),
        );

        // A site that lives under a prefix lists the manifest's place among its endpoints.
        let mut endpoints = self.json_endpoints().iter().map(|link| &*link.url);
        let own = endpoints.find(|url| url.ends_with(MANIFEST_PATH));
        let own = own.unwrap_or(MANIFEST_PATH);
        let links = self.json_endpoints().iter().chain(self.human_pages());
        let links = links
            .filter(|l| l.url != own)
            .map(|l| link(&l.name, &l.url));
        let review = self.no_op().and_then(|no_op| no_op.default_url.as_deref());
        let own = [link("Agent access manifest", own)].into_iter();
        section(
            "Documents",
            own.chain(links)
                .chain(review.map(|url| link("Human review", url)))
                .collect(),
        );

        let (acting, others): (Vec<_>, Vec<_>) = self
            .routes()
            .iter()
            .partition(|route| route.is_get() && route.writes() != Some(false));
        section("Routes", others.into_iter().filter_map(route).collect());
        // As code and not as links, so that a crawler does not take them.
        let actions = self
            .get_actions()
            .iter()
            .map(|a| format!("`GET {}`: {}", address(&a.url), inline(&a.key)));
        section(
            "Actions that change state",
            actions
                .chain(acting.into_iter().filter_map(route))
                .collect(),
        );
        text
    }
}

fn route(route: &Route) -> Option<String> {
    let what = route
        .summary
        .as_ref()
        .or(route.name.as_ref())
        .map_or("", String::as_str);
    let credential = if route.takes(Capability::Authentication) {
        " (needs a credential)"
    } else {
        ""
    };
    Some(format!(
        "`{} {}`: {}{credential}",
        route.method?,
        address(route.path.as_ref()?),
        inline(what)
    ))
}

fn link(name: &str, url: &str) -> String {
    format!("[{}]({})", inline(name), address(url))
}

/// Text on one line, in which nothing can open a link, a tag or code.
fn inline(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let mut line = String::new();
    for character in words
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
        .chars()
    {
        if "\\[]<`".contains(character) {
            line.push('\\');
        }
        line.push(character);
    }
    line
}

/// A URL in which nothing can close the link or code that holds it.
fn address(url: &str) -> String {
    let escape = |c: char| match c.is_whitespace() || c.is_control() || "()<>`".contains(c) {
        true => c
            .to_string()
            .bytes()
            .map(|byte| format!("%{byte:02X}"))
            .collect(),
        false => c.to_string(),
    };
    url.chars().map(escape).collect()
}

/// A line of an `llms.txt` that is no heading.
pub(super) struct Line<'a> {
    pub(super) number: usize,
    pub(super) heading: &'a str,
    pub(super) text: &'a str,
}

impl<'a> Line<'a> {
    pub(super) fn urls(&self) -> impl Iterator<Item = &'a str> {
        let tokens = self
            .text
            .split(|c: char| c.is_whitespace() || "()<>`\"".contains(c));
        tokens
            .map(|token| token.trim_end_matches(['.', ',', ':']))
            .filter(|token| is_link(token))
    }
}

pub(super) fn lines(text: &str) -> Vec<Line<'_>> {
    let (mut heading, mut lines) = ("", Vec::new());
    for (number, text) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
        match text.trim_start().strip_prefix('#') {
            Some(title) => heading = title,
            None => lines.push(Line {
                number,
                heading,
                text,
            }),
        }
    }
    lines
}

pub(super) fn is_openapi(url: &str) -> bool {
    let url = url.to_ascii_lowercase();
    url.contains("openapi") || url.contains("swagger")
}
