//! What `uaix-store-postgres` and `uaix-index-postgres` share. Applications use those two.
//!
//! A [`Client`] runs [`Job`]s from synchronous code, on connections of its own or from the caller's
//! pool. A [`Layout`] is a versioned set of tables, which the client creates in its [`Schema`].

mod address;
mod client;
mod fault;
mod layout;
mod options;
mod pool;
mod schema;
mod statement;

pub use client::{Client, Doubt, Job};
pub use fault::{Fault, Result};
pub use layout::Layout;
pub use options::PostgresOptions;
pub use schema::Schema;
pub use statement::{Statement, only, uuid};
