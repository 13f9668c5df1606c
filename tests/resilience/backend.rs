//! A place in each kind of store that several handles and processes can open.

use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use tempfile::TempDir;
use uaix_core::store::Store;
use uaix_core::{Engine, PackageId, Project, SystemEnvironment};
use uaix_store_file::FileStore;
use uaix_store_sqlite::SqliteStore;

/// Through these a test tells a process of its own where the place is, and what to do there.
const FOLDER: &str = "UAIX_CHILD_FOLDER";
const PROJECT: &str = "UAIX_CHILD_PROJECT";
const JOB: &str = "UAIX_CHILD_JOB";

#[derive(Clone, Copy, Debug)]
pub(crate) enum Backend {
    Files,
    Sqlite,
    #[cfg(feature = "servers")]
    Postgres,
    #[cfg(feature = "servers")]
    Dynamo,
}

pub(crate) struct Place {
    backend: Backend,
    pub(crate) folder: PathBuf,
    /// Its own, since a server is shared.
    pub(crate) project: String,
    _guard: Option<TempDir>,
}

impl Place {
    pub(crate) fn new(backend: Backend) -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self {
            backend,
            folder: folder.path().to_owned(),
            project: PackageId::mint(&SystemEnvironment).to_string(),
            _guard: Some(folder),
        }
    }

    /// In a process that [`Self::child`] started: its parent's place, and its job.
    pub(crate) fn of_parent(backend: Backend) -> Option<(Self, String)> {
        let place = Self {
            backend,
            folder: std::env::var_os(FOLDER)?.into(),
            project: std::env::var(PROJECT).ok()?,
            _guard: None,
        };
        Some((place, std::env::var(JOB).ok()?))
    }

    /// Runs the current test again in another process, under `wrapper` if that is not empty.
    pub(crate) fn child(&self, wrapper: &[&str], job: &str) -> Command {
        let this = std::env::current_exe().unwrap();
        let mut words = wrapper.iter().map(AsRef::as_ref).chain([this.as_os_str()]);
        let mut command = Command::new(words.next().unwrap());
        let test = std::thread::current().name().unwrap().to_owned();
        command.args(words).args([
            "--exact",
            &test,
            "--include-ignored",
            "--nocapture",
            "--quiet",
        ]);
        command
            .env(FOLDER, &self.folder)
            .env(PROJECT, &self.project)
            .env(JOB, job);
        command
    }

    /// A new handle, with connections of its own.
    pub(crate) fn try_open(&self) -> uaix_core::Result<Arc<dyn Store>> {
        Ok(match self.backend {
            Backend::Files => Arc::new(FileStore::open(&self.folder)?),
            Backend::Sqlite => Arc::new(SqliteStore::open(self.folder.join("uaix.db"))?),
            #[cfg(feature = "servers")]
            Backend::Postgres => {
                let url = std::env::var("UAIX_TEST_POSTGRES").expect("UAIX_TEST_POSTGRES is set");
                Arc::new(uaix_store_postgres::PostgresStore::connect(&url)?)
            }
            #[cfg(feature = "servers")]
            Backend::Dynamo => Arc::new(emulator("uaix-resilience")?),
        })
    }

    pub(crate) fn try_project(&self) -> uaix_core::Result<Project> {
        Engine::new(self.try_open()?).project(&self.project)
    }

    pub(crate) fn project(&self) -> Project {
        self.try_project().unwrap()
    }
}

#[cfg(feature = "servers")]
pub(crate) fn emulator(table: &str) -> uaix_core::Result<uaix_store_dynamo::DynamoStore> {
    // A writer that is killed while it stages would otherwise hold up the next for 20 seconds.
    let options =
        uaix_store_dynamo::DynamoOptions::new().reservation_timeout(std::time::Duration::ZERO);
    let store = uaix_store_dynamo::DynamoStore::new_with(
        uaix_examples::emulator::client(),
        table,
        &options,
    )?;
    store.create_table()?;
    Ok(store)
}
