//! A benchmark's figures. Each is printed, and added to the file that `UAIX_FIGURES` names.

use std::fmt;
use std::fs::OpenOptions;
use std::io::Write;

use serde::{Deserialize, Serialize};

use crate::Times;

/// What a figure should be.
#[derive(Clone, Copy, Debug)]
pub enum Target {
    /// No more than this.
    AtMost(f64),
    /// No less than this.
    AtLeast(f64),
    /// It is only reported.
    None,
}

/// One row of the report.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[must_use]
pub struct Figure {
    /// What was measured, and against what.
    pub work: String,
    /// `None` if it could not be measured.
    pub figure: Option<f64>,
    /// The bound on the figure.
    pub target: Option<f64>,
    /// Whether the figure keeps its bound. One that could not be measured does not.
    pub met: Option<bool>,
    /// Whether the target is a lower bound.
    pub higher_is_better: bool,
    /// What the figure counts.
    pub unit: String,
    /// The times behind a ratio, or why there is no figure.
    pub detail: String,
}

impl Figure {
    /// A figure that was measured.
    pub fn new(work: impl Into<String>, figure: f64, unit: &str, target: Target) -> Self {
        let (bound, met) = match target {
            Target::AtMost(bound) => (Some(bound), Some(figure <= bound)),
            Target::AtLeast(bound) => (Some(bound), Some(figure >= bound)),
            Target::None => (None, None),
        };
        Self {
            work: work.into(),
            figure: Some(figure),
            target: bound,
            met,
            higher_is_better: matches!(target, Target::AtLeast(_)),
            unit: unit.into(),
            detail: String::new(),
        }
    }

    /// How many times as long as `reference` the work takes, or for a lower bound how many times
    /// faster it is.
    pub fn ratio(work: impl Into<String>, ours: &Times, reference: &Times, target: Target) -> Self {
        let ratio = match target {
            Target::AtLeast(_) => reference.over(ours),
            _ => ours.over(reference),
        };
        Self::new(work, ratio, "×", target).detail(format_args!("{ours} beside {reference}"))
    }

    /// One that could not be measured, and why.
    pub fn missing(work: impl Into<String>, target: Target, cause: impl fmt::Display) -> Self {
        let unmet = Self::new(work, f64::NAN, "", target).detail(cause);
        Self {
            figure: None,
            ..unmet
        }
    }

    /// Says what is behind the figure.
    pub fn detail(mut self, detail: impl fmt::Display) -> Self {
        self.detail = detail.to_string();
        self
    }

    /// The figure, with its unit.
    pub fn shown(&self) -> String {
        let space = if self.unit == "×" { "" } else { " " };
        match self.figure {
            None => "not measured".into(),
            Some(n) if n >= 100.0 || n.fract() == 0.0 => format!("{n:.0}{space}{}", self.unit),
            Some(n) => format!("{n:.2}{space}{}", self.unit),
        }
    }

    /// The target, and whether it is met.
    pub fn verdict(&self) -> String {
        let Some((target, met)) = self.target.zip(self.met) else {
            return String::new();
        };
        let bound = if self.higher_is_better { "≥" } else { "≤" };
        format!("{bound} {target}: {}", if met { "met" } else { "MISSED" })
    }

    /// Prints it and adds it to the file.
    ///
    /// # Panics
    /// If the file cannot be written.
    pub fn report(self) {
        println!(
            "{:<66}{:>14}  {:<16}{}",
            self.work,
            self.shown(),
            self.verdict(),
            self.detail
        );
        if let Some(path) = std::env::var_os("UAIX_FIGURES") {
            let line = serde_json::to_string(&self).expect("a figure serializes");
            let file = OpenOptions::new().create(true).append(true).open(path);
            let written = file.and_then(|mut file| writeln!(file, "{line}"));
            written.expect("the file of figures can be written");
        }
    }
}
