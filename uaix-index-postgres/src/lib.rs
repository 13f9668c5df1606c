//! A search index for UAIX memory in a PostgreSQL database, which any number of processes and
//! machines can share.
//!
//! Words go into Postgres's full-text search, and vectors into pgvector, which is needed only with
//! a model. It ranks as the embedded index does, and works with any store.
//!
//! ```no_run
//! use std::sync::Arc;
//! use uaix_core::{Engine, store::MemoryStore};
//! use uaix_index_postgres::PostgresIndex;
//! use uaix_memory::{Indexer, Memory, Query};
//!
//! # let store = MemoryStore::new();
//! let index = PostgresIndex::connect("postgres://game@localhost/game")?;
//! let indexer = Arc::new(Indexer::new(index));
//! let engine = Engine::builder(store).index(indexer, None).build();
//!
//! let mira = Memory::new(engine.project("harbour")?.package("mira")?);
//! let recall = mira.recall(&Query::text("Who mended the door?"))?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod index;
mod lexemes;
mod read;
mod tables;
mod write;

pub use index::PostgresIndex;
pub use uaix_postgres::PostgresOptions;
