//! Keeps UAIX packages in a schema of a PostgreSQL database.
//!
//! Every commit is durable before it returns. Any number of threads, processes and machines may
//! use one schema.
//!
//! ```no_run
//! use uaix_core::Engine;
//! use uaix_store_postgres::PostgresStore;
//!
//! let store = PostgresStore::connect("postgres://game@localhost/game?schema=personas")?;
//! let mira = Engine::new(store).project("harbour")?.package("mira")?;
//! println!("{}", mira.boot()?.prompt());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Calls block. They are safe inside a tokio runtime, but hold up its thread, so hand them over:
//!
//! ```no_run
//! # async fn handler(mira: &uaix_core::StoredPackage) -> Result<(), Box<dyn std::error::Error>> {
//! let mira = mira.clone();
//! let packet = tokio::task::spawn_blocking(move || mira.boot()).await??;
//! # Ok(()) }
//! ```

mod audit;
mod commit;
mod erase;
mod layout;
mod read;
mod store;

/// The version of sqlx whose pools [`PostgresStore::from_pool`] takes.
pub use sqlx;
pub use store::PostgresStore;
pub use uaix_postgres::PostgresOptions;
