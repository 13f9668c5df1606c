//! Keeps UAIX packages in a SQLite file: one of its own, or the application's.
//!
//! Every commit is on disk before it returns. Any number of threads and processes may use one file.
//!
//! ```
//! use uaix_core::store::StoreErrorKind;
//! use uaix_store_sqlite::{SqliteOptions, SqliteStore};
//!
//! # let folder = tempfile::tempdir()?;
//! let path = folder.path().join("personas.db");
//! let missing = SqliteStore::open_existing(&path).unwrap_err();
//! assert_eq!(missing.kind(), StoreErrorKind::NoStore);
//!
//! let store = SqliteStore::open(&path)?;
//!
//! // Beside a game's own tables, in the journal mode that the game chose.
//! let options = SqliteOptions::new().keep_journal_mode(true);
//! let shared = SqliteStore::open_with(folder.path().join("game.db"), &options)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod audit;
mod busy;
mod cell;
mod commit;
mod connection;
mod copies;
mod entry;
mod erase;
mod fault;
mod format_1;
mod group;
mod objects;
mod open;
mod options;
mod read;
mod schema;
mod store;

pub use options::SqliteOptions;
pub use store::SqliteStore;
