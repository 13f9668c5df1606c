//! The tests that every [`Store`](uaix_core::store::Store) must pass.
//!
//! One line in a test file gives a separately named test for each case:
//!
//! ```
//! uaix_conformance::suite!(uaix_core::store::MemoryStore::new());
//! ```
//!
//! No option leaves a case out. Each case works in random projects of its own and erases them, so
//! the tests can run in parallel on a shared server. [`run`] gives a [`Report`] instead of tests,
//! and a [`Case`] can be run alone:
//!
//! ```
//! use uaix_conformance::Case;
//! use uaix_core::store::MemoryStore;
//!
//! let case = Case::named("stale_commit_writes_nothing").unwrap();
//! case.run(MemoryStore::new())?;
//! # Ok::<(), uaix_conformance::Failure>(())
//! ```
//!
//! [`check_reopening`] and [`check_outage`] try the rules that take a hand on the medium itself.
//! A report lists them as not checked unless it is given what they need.
//!
//! The feature `index` adds a module of that name, with the cases for a search index.
//! The feature `service` adds the 21 scenarios over HTTP.

mod case;
mod catalog;
mod check;
mod contract;
mod folder;
#[cfg(feature = "index")]
pub mod index;
mod medium;
mod model;
mod relay;
mod report;
mod samples;
mod scenarios;
#[cfg(feature = "service")]
pub mod service;
mod suite;
mod threads;
mod trial;

pub use case::{Case, Failure};
pub use folder::in_temp_folder;
pub use medium::{check_outage, check_reopening};
pub use relay::with_guard;
pub use report::{Report, Verdict, run};
#[doc(hidden)]
pub use suite::run_as_test;
