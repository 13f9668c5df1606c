//! Other formats, as pure functions: nothing here reads a file, a clock or the network.

#[cfg(feature = "envelopes")]
pub mod envelope;
#[cfg(feature = "envelopes")]
mod finding;
#[cfg(feature = "secrets")]
pub mod secrets;
#[cfg(feature = "envelopes")]
mod shape;

#[cfg(feature = "envelopes")]
pub use finding::{Finding, Severity};
