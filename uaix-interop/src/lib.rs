//! Other formats, as pure functions: nothing here reads a file, a clock or the network.

#[cfg(feature = "cards")]
pub mod cards;
#[cfg(feature = "envelopes")]
pub mod envelope;
#[cfg(any(feature = "envelopes", feature = "routes"))]
mod finding;
#[cfg(feature = "routes")]
pub mod routes;
#[cfg(feature = "secrets")]
pub mod secrets;
#[cfg(any(feature = "envelopes", feature = "routes"))]
mod shape;

#[cfg(any(feature = "envelopes", feature = "routes"))]
pub use finding::{Finding, Severity};
