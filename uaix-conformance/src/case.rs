//! One case, and how it fails.

use std::fmt;
use std::sync::Arc;

use uaix_core::store::Store;

use crate::catalog::CASES;
use crate::check::{Check, Mismatch};
use crate::trial::Trial;

/// One rule, with the code that tries a store against it.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub(crate) name: &'static str,
    pub(crate) rule: &'static str,
    pub(crate) body: fn(&Trial) -> Check,
}

impl Case {
    /// Every case, in the order of a report.
    pub fn all() -> &'static [Self] {
        CASES
    }

    /// The case whose test has this name.
    pub fn named(name: &str) -> Option<&'static Self> {
        CASES.iter().find(|case| case.name == name)
    }

    /// The name of its test.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What it demands of a store.
    pub fn rule(&self) -> &'static str {
        self.rule
    }

    /// Tries `store`, and then erases what the case made. A panic in the store is a failure too.
    pub fn run(&self, store: impl Store + 'static) -> Result<(), Failure> {
        Trial::new(Arc::new(store))
            .and_then(|trial| trial.conduct(self.body))
            .map_err(|mismatch| Failure::new(self.name, self.rule, mismatch))
    }
}

/// A broken rule. `Debug` and `Display` both give it as a few lines of text.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Failure {
    /// The name of the case.
    pub case: &'static str,
    /// The rule that was broken.
    pub rule: &'static str,
    /// What the case expected.
    pub expected: String,
    /// What happened instead.
    pub happened: String,
    /// The file and line of this crate that noticed.
    pub location: String,
}

impl Failure {
    pub(crate) fn new(case: &'static str, rule: &'static str, mismatch: Mismatch) -> Self {
        Self {
            case,
            rule,
            expected: mismatch.expected,
            happened: mismatch.happened,
            location: format!("{}:{}", mismatch.at.file(), mismatch.at.line()),
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} failed", self.case)?;
        writeln!(f, "  rule:     {}", self.rule)?;
        writeln!(f, "  expected: {}", OneLine(&self.expected))?;
        writeln!(f, "  happened: {}", OneLine(&self.happened))?;
        write!(f, "  at:       {}", self.location)
    }
}

impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Failure {}

/// A store's own words, with control characters escaped so that they cannot drive a terminal.
pub(crate) struct OneLine<'a>(pub(crate) &'a str);

impl fmt::Display for OneLine<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| match c.is_control() {
            true => c.escape_default().fmt(f),
            false => c.fmt(f),
        })
    }
}
