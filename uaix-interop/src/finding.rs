//! What a validator finds.

use std::fmt;

use serde::Serialize;

use crate::shape::choice;

choice! {
    /// How much a finding matters.
    pub enum Severity {
        /// The document fails.
        Error = "error",
        /// The document passes, and could be better.
        Warning = "warning",
    }
}

/// One place where a document breaks a rule.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Finding<Rule> {
    /// The rule.
    pub rule: Rule,
    /// The rule's severity.
    pub severity: Severity,
    /// The JSON Pointer of the value, or of where an absent one belongs.
    pub pointer: String,
    /// What is wrong. It never quotes a value, which could be a secret.
    pub message: String,
}

impl<Rule> Finding<Rule> {
    /// Whether it makes the document fail.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl<Rule: fmt::Display> fmt::Display for Finding<Rule> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.pointer.is_empty() {
            write!(f, "{}: ", self.pointer.escape_debug())?;
        }
        write!(f, "{} ({})", self.message, self.rule)
    }
}
