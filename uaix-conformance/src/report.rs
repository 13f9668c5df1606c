//! Runs every case, and reports as text or JSON.

use std::fmt;

use uaix_core::Json;
use uaix_core::store::Store;

use crate::{Case, Failure};

/// Runs every case in turn, each on the store that `open` gives. A failure does not end the run.
///
/// To use one store throughout, pass `|| store.clone()` for an `Arc` of it.
pub fn run<S: Store + 'static>(mut open: impl FnMut() -> S) -> Report {
    let verdict = |case: &'static Case| Verdict {
        case,
        failure: case.run(open()).err(),
        is_checked: true,
    };
    Report {
        verdicts: Case::all().iter().map(verdict).collect(),
    }
}

/// How a store did in every case. `Display` gives a line for each, then the failures and a total.
#[derive(Clone, Debug)]
#[must_use]
pub struct Report {
    pub(crate) verdicts: Vec<Verdict>,
}

/// How a store did in one case.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verdict {
    /// The case.
    pub case: &'static Case,
    /// Why it failed, or `None` if it did not.
    pub failure: Option<Failure>,
    /// Whether it was run. Only a service without a hook on its index has a case that is not.
    pub is_checked: bool,
}

impl Report {
    /// Whether every case was checked, and passed.
    pub fn passed(&self) -> bool {
        self.verdicts.iter().all(Verdict::passed)
    }

    /// One verdict for each case, in the order of [`Case::all`].
    pub fn verdicts(&self) -> &[Verdict] {
        &self.verdicts
    }

    /// The rules that the store broke.
    pub fn failures(&self) -> impl Iterator<Item = &Failure> {
        self.verdicts.iter().filter_map(|v| v.failure.as_ref())
    }

    /// The report as one line of canonical JSON.
    ///
    /// It has `version` (1), `suite` (this crate's version), `passed` and `cases`. Each case has
    /// `name`, `rule`, `checked` and `failure`, which is null or has `expected`, `happened` and
    /// `location`.
    pub fn to_json(&self) -> String {
        let cases = self.verdicts.iter().map(Verdict::json).collect();
        let report = object([
            ("version", Json::Number(1.0)),
            ("suite", text(env!("CARGO_PKG_VERSION"))),
            ("passed", Json::Bool(self.passed())),
            ("cases", Json::Array(cases)),
        ]);
        report.to_canonical()
    }
}

impl Verdict {
    fn passed(&self) -> bool {
        self.is_checked && self.failure.is_none()
    }

    fn json(&self) -> Json {
        let failure = self.failure.as_ref().map_or(Json::Null, |failure| {
            object([
                ("expected", text(&failure.expected)),
                ("happened", text(&failure.happened)),
                ("location", text(&failure.location)),
            ])
        });
        object([
            ("name", text(self.case.name())),
            ("rule", text(self.case.rule())),
            ("checked", Json::Bool(self.is_checked)),
            ("failure", failure),
        ])
    }
}

fn text(text: &str) -> Json {
    Json::String(text.to_owned())
}

fn object<const N: usize>(members: [(&str, Json); N]) -> Json {
    Json::Object(members.map(|(key, value)| (key.to_owned(), value)).into())
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for verdict in &self.verdicts {
            let mark = match (verdict.is_checked, &verdict.failure) {
                (false, _) => "not checked:",
                (true, Some(_)) => "FAILED",
                (true, None) => "ok",
            };
            writeln!(f, "{mark:6} {}", verdict.case.name())?;
        }
        for failure in self.failures() {
            writeln!(f, "\n{failure}")?;
        }
        let passed = self.verdicts.iter().filter(|v| v.passed()).count();
        write!(f, "\n{passed} of {} cases passed", self.verdicts.len())
    }
}
