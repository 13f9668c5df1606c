//! A schema for one test, and a package to search.

use std::sync::Arc;
use std::time::Duration;

use sqlx::{AssertSqlSafe, Connection, PgConnection, Row};
use uaix_core::store::MemoryStore;
use uaix_core::{AdoptOptions, Engine, Environment, Package, StoredPackage, SystemEnvironment};
use uaix_index_postgres::{PostgresIndex, PostgresOptions};
use uaix_memory::{Embedder, Indexer, Memory, Model, Note, Query};

pub(crate) fn url() -> String {
    std::env::var("UAIX_TEST_POSTGRES").expect("set UAIX_TEST_POSTGRES; see scripts/postgres")
}

pub(crate) fn url_with(parameter: &str) -> String {
    let url = url();
    format!(
        "{url}{}{parameter}",
        if url.contains('?') { '&' } else { '?' }
    )
}

/// A schema with a name that needs quoting. It is dropped at the end.
pub(crate) struct Place {
    pub(crate) url: String,
    name: String,
}

impl Place {
    pub(crate) fn at(url: String) -> Self {
        let mut random = [0; 8];
        SystemEnvironment.fill_random(&mut random);
        let name = format!("Index \"{:x}'; %I", u64::from_be_bytes(random));
        Self { url, name }
    }

    pub(crate) fn new() -> Self {
        Self::at(url())
    }

    pub(crate) fn options(&self) -> PostgresOptions {
        PostgresOptions::new().schema(&self.name)
    }

    pub(crate) fn index(&self) -> PostgresIndex {
        PostgresIndex::connect_with(&self.url, &self.options()).unwrap()
    }

    /// Runs `script` in the schema, and gives the first column of each row, which must be text.
    pub(crate) fn sql(&self, script: &str) -> Vec<String> {
        let (url, schema) = (self.url.clone(), self.quoted());
        let script = format!("SET search_path = {schema}; {script}");
        let rows = on_runtime(async move {
            let mut db = PgConnection::connect(&url).await?;
            sqlx::raw_sql(AssertSqlSafe(script))
                .fetch_all(&mut db)
                .await
        });
        rows.unwrap().iter().map(|row| row.get(0)).collect()
    }

    fn quoted(&self) -> String {
        format!("\"{}\"", self.name.replace('"', "\"\""))
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.sql(&format!("DROP SCHEMA IF EXISTS {} CASCADE", self.quoted()));
        }
    }
}

fn on_runtime<T: Send + 'static>(work: impl Future<Output = T> + Send + 'static) -> T {
    let runtime = uaix_runtime::Runtime::new("test").unwrap();
    runtime.run(Duration::from_secs(120), work).unwrap()
}

/// A package that remembers `lamp oil` and `rope`.
pub(crate) fn package() -> StoredPackage {
    let persona = Package::from_files([(".uai/persona.uai", "A keeper.")], &AdoptOptions::new());
    let project = Engine::new(MemoryStore::new()).project("game").unwrap();
    project.import("odile", &persona.unwrap()).unwrap();
    let package = project.package("odile").unwrap();
    let notes = ["lamp oil", "rope"].map(Note::new);
    Memory::new(package.clone()).remember(notes).unwrap();
    package
}

pub(crate) fn plain(package: &StoredPackage, index: PostgresIndex) -> Memory {
    Memory::with_indexer(package.clone(), Arc::new(Indexer::new(index)))
}

pub(crate) fn modelled(package: &StoredPackage, index: PostgresIndex) -> Memory {
    let indexer = Indexer::new(index).embedder(Arc::new(Lengths));
    Memory::with_indexer(package.clone(), Arc::new(indexer))
}

pub(crate) fn top(memory: &Memory, text: &str) -> uaix_core::Result<String> {
    let hits = memory.recall(&Query::text(text))?.hits;
    Ok(hits[0].text().unwrap().expose().clone())
}

/// Texts of one length mean the same.
struct Lengths;

impl Embedder for Lengths {
    fn model(&self) -> Model {
        Model::new("lengths", 16)
    }

    fn embed(&self, texts: &[&str]) -> uaix_core::Result<Vec<Vec<f32>>> {
        let vector = |text: &&str| (0..16).map(|n| f32::from(n == text.len() % 16)).collect();
        Ok(texts.iter().map(vector).collect())
    }
}
