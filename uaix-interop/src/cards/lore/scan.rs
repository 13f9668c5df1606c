//! Which entries fire. Each key meets each text once, however deep the recursion goes.

use std::fmt;

use serde::Serialize;
use uaix_core::{LorePosition, PromptOptions, estimate_tokens};

use super::entry::{Entry, Logic, Trigger};
use super::key::{Haystack, Key};
use super::{Lorebook, Unapplied};

/// The recent text of a chat, for [`Character::scan`](crate::cards::Character::scan).
#[derive(Clone, Default)]
#[non_exhaustive]
#[must_use]
pub struct Scan<'a> {
    messages: Vec<&'a str>,
    counter: Option<&'a dyn Fn(&str) -> usize>,
}

impl<'a> Scan<'a> {
    /// No messages, so that only constant entries fire.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a message, the oldest first. A book that gives no scan depth looks at them all.
    pub fn message(mut self, text: &'a str) -> Self {
        self.messages.push(text);
        self
    }

    /// Counts tokens for the book's budget with your model's tokeniser, in place of [`estimate_tokens`].
    pub fn counter(mut self, counter: &'a dyn Fn(&str) -> usize) -> Self {
        self.counter = Some(counter);
        self
    }
}

impl fmt::Debug for Scan<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scan")
            .field("messages", &self.messages.len())
            .finish_non_exhaustive()
    }
}

/// What a scan found.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Lore {
    /// The entries for the prompt, in their insertion order.
    pub fired: Vec<Fired>,
    /// Those that fired too and did not fit the book's token budget, in the order that they went.
    pub over_budget: Vec<Fired>,
    /// The book's settings that had no effect.
    pub unapplied: Vec<Unapplied>,
}

/// An entry that fired.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Fired {
    /// Its place in the book, from 0.
    pub entry: usize,
    /// Its name or comment.
    pub name: Option<String>,
    /// Why it fired.
    #[serde(flatten)]
    pub cause: Cause,
    /// Where it stands in the prompt.
    pub position: LorePosition,
    /// Its priority, or else its insertion order. Under a budget the lowest goes first.
    pub priority: f64,
    /// Its content, with placeholders filled in and without decorators.
    pub text: String,
}

/// Why an entry fired.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "cause", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Cause {
    /// It is constant.
    Constant,
    /// It has the decorator `@@activate`.
    Decorator,
    /// A message has one of its keys.
    Message {
        /// The key.
        key: String,
        /// The newest message that has it, by its place in the scan, from 0.
        message: usize,
    },
    /// Another entry that fired has one of its keys.
    Recursion {
        /// The key.
        key: String,
        /// That entry's place in the book.
        through: usize,
    },
}

impl fmt::Display for Fired {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "entry {}", self.entry)?;
        if let Some(name) = &self.name {
            write!(f, " ({name:?})")?;
        }
        match &self.cause {
            Cause::Constant => write!(f, ", which is constant"),
            Cause::Decorator => write!(f, ", which has @@activate"),
            Cause::Message { key, message } => write!(f, ", for {key:?} in message {message}"),
            Cause::Recursion { key, through } => write!(f, ", for {key:?} in entry {through}"),
        }
    }
}

impl Lore {
    /// `options`, with the entries that fired. The prompt's own budget cuts them by priority too.
    pub fn add_to<'a>(&'a self, options: PromptOptions<'a>) -> PromptOptions<'a> {
        self.by_importance()
            .fold(options, |options, (order, fired)| {
                options.lore(&fired.text, fired.position, order)
            })
    }

    /// Moves the `count` least important entries to [`over_budget`](Self::over_budget). Pass it
    /// [`Prompt::omitted_lore`](uaix_core::Prompt::omitted_lore) to learn which a prompt left out.
    pub fn cut(&mut self, count: usize) {
        let least = self.by_importance().rev().take(count);
        self.set_aside(least.map(|(order, _)| order).collect());
    }

    /// The fired entries with their places, the most important first.
    fn by_importance(&self) -> impl DoubleEndedIterator<Item = (usize, &Fired)> {
        let mut ranked: Vec<_> = self.fired.iter().enumerate().collect();
        ranked.sort_by(|(_, a), (_, b)| b.priority.total_cmp(&a.priority));
        ranked.into_iter()
    }

    fn set_aside(&mut self, places: Vec<usize>) {
        let mut fired: Vec<_> = self.fired.drain(..).map(Some).collect();
        self.over_budget
            .extend(places.into_iter().filter_map(|place| fired[place].take()));
        self.fired.extend(fired.into_iter().flatten());
    }
}

/// Where a text is from.
#[derive(Clone, Copy)]
enum Origin {
    Message(usize),
    Entry(usize),
}

/// An entry that has not fired yet, and which of its keys have been seen.
struct Waiting<'b> {
    entry: &'b Entry,
    cause: Option<Cause>,
    /// For each condition, for each of its keys.
    seen: Vec<Vec<bool>>,
}

impl<'b> Waiting<'b> {
    fn new(entry: &'b Entry) -> Self {
        let cause = match entry.trigger {
            Trigger::Constant => Some(Cause::Constant),
            Trigger::Forced => Some(Cause::Decorator),
            Trigger::Keys(_) => None,
        };
        let seen = entry
            .conditions
            .iter()
            .map(|c| vec![false; c.keys.len()])
            .collect();
        Self { entry, cause, seen }
    }

    fn look_in(&mut self, text: &Haystack<'_>, origin: Origin) {
        if let (None, Trigger::Keys(keys)) = (&self.cause, &self.entry.trigger) {
            let found = keys.iter().find(|key| key.is_in(text));
            self.cause = found.map(|Key { written, .. }| match (written.clone(), origin) {
                (key, Origin::Message(message)) => Cause::Message { key, message },
                (key, Origin::Entry(through)) => Cause::Recursion { key, through },
            });
        }
        for (condition, seen) in self.entry.conditions.iter().zip(&mut self.seen) {
            for (key, seen) in condition.keys.iter().zip(seen) {
                *seen = *seen || key.is_in(text);
            }
        }
    }

    fn fires(&self, is_recursing: bool) -> bool {
        let mut conditions = self.entry.conditions.iter().zip(&self.seen);
        let is_due = is_recursing || !self.entry.needs_recursion;
        is_due
            && self.cause.is_some()
            && conditions.all(|(condition, seen)| match condition.logic {
                Logic::Any => seen.contains(&true),
                Logic::NotAll => seen.contains(&false),
                Logic::None => !seen.contains(&true),
                Logic::All => !seen.contains(&false),
            })
    }
}

impl Lorebook {
    pub(in crate::cards) fn scan(&self, scan: &Scan<'_>) -> Lore {
        let mut matches = self.matches(&scan.messages);
        matches.retain(|(entry, _)| !entry.text.trim().is_empty());
        matches.sort_by(|(a, _), (b, _)| a.order.total_cmp(&b.order).then(a.index.cmp(&b.index)));
        let count = scan.counter.unwrap_or(&estimate_tokens);
        let cost = |entry: &Entry| {
            self.token_budget
                .filter(|_| !entry.ignores_budget)
                .map(|_| count(&entry.text))
        };
        let costs: Vec<_> = matches.iter().map(|(entry, _)| cost(entry)).collect();
        let fired = matches.into_iter().map(|(entry, cause)| Fired {
            entry: entry.index,
            name: entry.name.clone(),
            cause,
            position: entry.position,
            priority: entry.priority,
            text: entry.text.clone(),
        });
        let mut lore = Lore {
            fired: fired.collect(),
            over_budget: Vec::new(),
            unapplied: self.unapplied.clone(),
        };

        let (mut spent, mut over) = (0_usize, Vec::new());
        for (place, cost) in lore
            .by_importance()
            .filter_map(|(place, _)| Some((place, costs[place]?)))
        {
            spent = spent.saturating_add(cost);
            over.extend((Some(spent) > self.token_budget).then_some(place));
        }
        over.reverse();
        lore.set_aside(over);
        lore
    }

    fn matches(&self, messages: &[&str]) -> Vec<(&Entry, Cause)> {
        let mut waiting: Vec<_> = self.entries.iter().map(Waiting::new).collect();
        for (age, (index, message)) in messages.iter().enumerate().rev().enumerate() {
            let reaches = |w: &&mut Waiting<'_>| {
                w.entry
                    .scan_depth
                    .or(self.scan_depth)
                    .is_none_or(|depth| age < depth)
            };
            let mut text = None;
            for waiting in waiting.iter_mut().filter(reaches) {
                waiting.look_in(
                    text.get_or_insert_with(|| Haystack::new(message)),
                    Origin::Message(index),
                );
            }
        }
        let mut matches = Vec::new();
        loop {
            let round = matches.len();
            let fired = waiting.extract_if(.., |waiting| waiting.fires(round > 0));
            matches.extend(fired.filter_map(|fired| Some((fired.entry, fired.cause?))));
            if !self.is_recursive || matches.len() == round {
                return matches;
            }
            waiting.retain(|waiting| !waiting.entry.excludes_recursion);
            for (entry, _) in &matches[round..] {
                if let Some(text) = entry.text_to_scan.as_deref().map(Haystack::new) {
                    waiting
                        .iter_mut()
                        .for_each(|w| w.look_in(&text, Origin::Entry(entry.index)));
                }
            }
        }
    }
}
