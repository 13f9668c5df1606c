//! The tests that every [`SearchIndex`] must pass.
//!
//! One line in a test file gives a separately named test for each case:
//!
//! ```
//! uaix_conformance::index_suite!(uaix_memory::EmbeddedIndex::new());
//! ```
//!
//! Some cases call the index directly. The others remember and recall through an
//! [`Indexer`](uaix_memory::Indexer), with a store in the process and a toy model. Each works in
//! random projects of its own and erases them, so the tests can run in parallel on a shared server.

mod catalog;
mod contract;
mod recall;
mod toy;
mod trial;

use std::sync::Arc;

use uaix_memory::index::SearchIndex;

use self::trial::Trial;
use crate::Failure;
use crate::check::Check;

/// Defines one test for each [`index::Case`](crate::index::Case), under the case's name.
///
/// The expression is evaluated once in each test, and gives any `SearchIndex + 'static`. Attributes
/// before it go on every test, as with [`suite!`](crate::suite).
#[macro_export]
macro_rules! index_suite {
    ($($input:tt)+) => {
        $crate::__tests! { @attributes [__index_catalog index::run_as_test] [] $($input)+ }
    };
}

/// One rule, with the code that tries an index against it.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    name: &'static str,
    rule: &'static str,
    body: fn(&Trial) -> Check,
}

impl Case {
    /// Every case.
    pub fn all() -> &'static [Self] {
        catalog::CASES
    }

    /// The case whose test has this name.
    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().iter().find(|case| case.name == name)
    }

    /// The name of its test.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What it demands of an index.
    pub fn rule(&self) -> &'static str {
        self.rule
    }

    /// Tries `index`, and then erases what the case made. A panic in the index is a failure too.
    pub fn run(&self, index: impl SearchIndex + 'static) -> Result<(), Failure> {
        Trial::conduct(Arc::new(index), self.body)
            .map_err(|mismatch| Failure::new(self.name, self.rule, mismatch))
    }
}

/// Checks that two values can share a medium, as two processes would.
///
/// Each call of `open` must give a new index, with no cache or lock in common, on the same medium.
pub fn check_sharing<I: SearchIndex + 'static>(mut open: impl FnMut() -> I) -> Result<(), Failure> {
    let rule = "All indexes on one medium see each other's writes and erasures, and share one \
                compare-and-swap.";
    Trial::conduct(Arc::new(open()), |t| contract::races::sharing(t, &open()))
        .map_err(|mismatch| Failure::new("check_sharing", rule, mismatch))
}

/// The body of each test that [`index_suite!`](crate::index_suite) defines.
#[doc(hidden)]
#[track_caller]
pub fn run_as_test(name: &str, index: impl SearchIndex + 'static) {
    let case = Case::named(name).expect("tests and cases come from one catalog");
    case.run(index)
        .unwrap_or_else(|failure| panic!("{failure}"));
}
