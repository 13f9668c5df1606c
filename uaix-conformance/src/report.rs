//! Runs every case, and reports as text or JSON.

use std::any::type_name;
use std::fmt;

use uaix_core::Json;
use uaix_core::store::Store;

use crate::case::OneLine;
use crate::medium::{OUTAGE, REOPENING};
use crate::{Case, Failure, check_outage, check_reopening};

/// Runs every case in turn, each on the store that `open` gives. A failure does not end the run.
///
/// To use one store throughout, pass `|| store.clone()` for an `Arc` of it.
///
/// The two checks that need the medium are listed as not checked, and the report has not
/// [passed](Report::passed), until [`Report::with_reopening`] and [`Report::with_outage`] run them.
///
/// ```no_run
/// # use uaix_core::store::MemoryStore;
/// # let (connect, stop_server, start_server) = (MemoryStore::new, || (), || ());
/// let report = uaix_conformance::run(connect)
///     .named("Acme KV 2.1")
///     .with_reopening(connect)
///     .with_outage(connect(), stop_server, start_server);
/// assert!(report.passed(), "{report}");
/// ```
pub fn run<S: Store + 'static>(mut open: impl FnMut() -> S) -> Report {
    let verdict = |case: &'static Case| Verdict {
        case,
        failure: case.run(open()).err(),
        is_checked: true,
    };
    let unchecked = [REOPENING, OUTAGE].map(|case| Verdict {
        case,
        failure: None,
        is_checked: false,
    });
    Report {
        store: type_name::<S>().to_owned(),
        verdicts: Case::all().iter().map(verdict).chain(unchecked).collect(),
    }
}

/// How a store did in every case. `Display` gives the store's name, a line for each case, the
/// failures and a total.
#[derive(Clone, Debug)]
#[must_use]
pub struct Report {
    pub(crate) store: String,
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
    /// Whether it was run. A check of the medium is not unless the caller supplies it, nor is
    /// scenario 16 of a service without a hook on its index.
    pub is_checked: bool,
}

impl Report {
    /// Says which store the report is of, such as a product with its version and settings.
    pub fn named(mut self, store: impl Into<String>) -> Self {
        self.store = store.into();
        self
    }

    /// Runs [`check_reopening`], and adds its verdict.
    pub fn with_reopening<S: Store + 'static>(self, open: impl FnMut() -> S) -> Self {
        self.with(REOPENING, check_reopening(open))
    }

    /// Runs [`check_outage`], and adds its verdict. Call it once for each way to cut the medium;
    /// the first failure stays.
    pub fn with_outage(
        self,
        store: impl Store + 'static,
        cut: impl FnOnce(),
        mend: impl FnOnce(),
    ) -> Self {
        self.with(OUTAGE, check_outage(store, cut, mend))
    }

    fn with(mut self, case: &'static Case, outcome: Result<(), Failure>) -> Self {
        let mut verdict = Verdict {
            case,
            failure: outcome.err(),
            is_checked: true,
        };
        match self.verdicts.iter_mut().find(|v| v.case.name == case.name) {
            Some(known) => {
                verdict.failure = known.failure.take().or(verdict.failure);
                *known = verdict;
            }
            None => self.verdicts.push(verdict),
        }
        self
    }

    /// The name that [`named`](Self::named) gave, or else the store's type or the service's URL.
    pub fn store(&self) -> &str {
        &self.store
    }

    /// Whether every case was checked, and passed. That includes the two checks of the medium.
    pub fn passed(&self) -> bool {
        self.verdicts.iter().all(Verdict::passed)
    }

    /// One verdict for each case, in the order of [`Case::all`], and then for `check_reopening` and
    /// `check_outage`. [`Case::run`] cannot run those two, and fails.
    pub fn verdicts(&self) -> &[Verdict] {
        &self.verdicts
    }

    /// The rules that the store broke.
    pub fn failures(&self) -> impl Iterator<Item = &Failure> {
        self.verdicts.iter().filter_map(|v| v.failure.as_ref())
    }

    /// The report as one line of canonical JSON.
    ///
    /// It has `version` (1), `suite` (this crate's version), `store`, `passed` and `cases`. Each
    /// case has `name`, `rule`, `checked` and `failure`, which is null or has `expected`,
    /// `happened` and `location`.
    pub fn to_json(&self) -> String {
        let cases = self.verdicts.iter().map(Verdict::json).collect();
        let report = object([
            ("version", Json::Number(1.0)),
            ("suite", text(env!("CARGO_PKG_VERSION"))),
            ("store", text(&self.store)),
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
        writeln!(f, "store: {}\n", OneLine(&self.store))?;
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
        write!(f, "\n{passed} of {} cases passed", self.verdicts.len())?;
        match self.verdicts.iter().filter(|v| !v.is_checked).count() {
            0 => Ok(()),
            unchecked => write!(f, ", {unchecked} not checked"),
        }
    }
}
