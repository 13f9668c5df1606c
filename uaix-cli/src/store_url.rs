//! Store URLs, and the backend that each one opens.

use std::path::PathBuf;
use std::sync::Arc;

use uaix_core::store::Store;
use uaix_core::{Engine, Error, StoredPackage};
use uaix_memory::index::SearchIndex;
use uaix_store_file::FileStore;
use uaix_store_sqlite::{SqliteOptions, SqliteStore};

use crate::failure::{Failure, Result};
use crate::integrity::Keys;
use crate::search;

/// Where a store is. It has no `Debug`, since it can hold a password.
pub(crate) enum StoreUrl {
    Sqlite(PathBuf),
    File(PathBuf),
    /// The whole URL.
    #[cfg(feature = "postgres")]
    Postgres(String),
    /// The table.
    #[cfg(feature = "dynamodb")]
    Dynamo(String),
}

/// What a command asks of a store as it opens it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Opening {
    /// It must be there.
    Existing,
    /// It is created if it is not there.
    Creating,
    /// It must be there, and is rewritten after an erasure if traces could remain otherwise.
    Compacting,
}

impl StoreUrl {
    /// No error quotes `url`, which can hold a password.
    pub(crate) fn parse(url: &str) -> Result<Self> {
        const FORMS: &str = "use sqlite:FILE, file:DIR, postgres://… or dynamodb://TABLE";
        let (scheme, rest) = url.split_once(':').unwrap_or_default();
        let place = || match rest.strip_prefix("//").unwrap_or(rest) {
            "" => Err(Failure::usage(format!(
                "the store URL has no path or table; {FORMS}"
            ))),
            place => Ok(place),
        };
        match scheme.to_ascii_lowercase().as_str() {
            "sqlite" => Ok(Self::Sqlite(place()?.into())),
            "file" => Ok(Self::File(place()?.into())),
            #[cfg(feature = "postgres")]
            "postgres" | "postgresql" => Ok(Self::Postgres(url.into())),
            #[cfg(not(feature = "postgres"))]
            "postgres" | "postgresql" => Err(Failure::lacking("the Postgres store", "postgres")),
            #[cfg(feature = "dynamodb")]
            "dynamodb" => Ok(Self::Dynamo(place()?.trim_end_matches('/').into())),
            #[cfg(not(feature = "dynamodb"))]
            "dynamodb" => Err(Failure::lacking("the DynamoDB store", "dynamodb")),
            _ => Err(Failure::usage(format!(
                "the store URL does not begin with a known kind of store; {FORMS}"
            ))),
        }
    }

    pub(crate) fn is_embedded(&self) -> bool {
        matches!(self, Self::Sqlite(_) | Self::File(_))
    }

    /// The store's saved search index, which is neither reached nor made until it is used.
    ///
    /// DynamoDB has none, since a memory that is forgotten on one machine would stay in the files
    /// of the others.
    pub(crate) fn index(&self) -> Result<Option<Arc<dyn SearchIndex>>, Error> {
        Ok(Some(match self {
            Self::Sqlite(file) => search::beside_file(file),
            Self::File(root) => search::in_root(root),
            #[cfg(feature = "postgres")]
            Self::Postgres(url) => {
                use uaix_index_postgres::{PostgresIndex, PostgresOptions};
                Arc::new(PostgresIndex::connect_lazy(url, &PostgresOptions::new())?)
            }
            #[cfg(feature = "dynamodb")]
            Self::Dynamo(_) => return Ok(None),
        }))
    }

    pub(crate) fn open(&self, opening: Opening, keys: &Keys) -> Result<Engine, Error> {
        let store = self.store(opening)?;
        Ok(keys.engine(store, self.index()?))
    }

    pub(crate) fn store(&self, opening: Opening) -> Result<Box<dyn Store>, Error> {
        let create = opening == Opening::Creating;
        Ok(match self {
            Self::Sqlite(path) => {
                let options = SqliteOptions::new()
                    .create(create)
                    .compact_on_erase(opening == Opening::Compacting);
                Box::new(SqliteStore::open_with(path, &options)?)
            }
            Self::File(root) if create => Box::new(FileStore::open(root)?),
            Self::File(root) => Box::new(FileStore::open_existing(root)?),
            #[cfg(feature = "postgres")]
            Self::Postgres(url) => {
                use uaix_store_postgres::{PostgresOptions, PostgresStore};
                let options = PostgresOptions::new().create(create);
                Box::new(PostgresStore::connect_with(url, &options)?)
            }
            #[cfg(feature = "dynamodb")]
            Self::Dynamo(table) => Box::new(open_dynamo(table, create)?),
        })
    }

    /// The folder in which people edit `package`, if the store keeps one.
    pub(crate) fn folder(&self, package: &StoredPackage) -> Result<Option<PathBuf>> {
        let Self::File(root) = self else {
            return Ok(None);
        };
        Ok(FileStore::open_existing(root)?.folder(package.store_key())?)
    }
}

/// A table that exists is only read, so that a role which may not create tables can use one.
#[cfg(feature = "dynamodb")]
fn open_dynamo(table: &str, create: bool) -> Result<uaix_store_dynamo::DynamoStore, Error> {
    use uaix_core::store::{PackageFilter, PackageQuery, StoreErrorKind};

    let store = uaix_store_dynamo::DynamoStore::from_env(table)?;
    let any = PackageQuery::new(
        uaix_core::ProjectId::new("local")?,
        PackageFilter::After(None),
        1,
    );
    match store.packages(&any) {
        Err(error) if create && error.kind() == StoreErrorKind::NoStore => store.create_table()?,
        outcome => drop(outcome?),
    }
    Ok(store)
}
