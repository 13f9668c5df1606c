//! Other formats, as pure functions: nothing here reads a file, a clock or the network.

#[cfg(feature = "secrets")]
pub mod secrets;
