//! A schema with a store and its search index, and the SQL that `pg_dump` gives for it.

use std::env;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use sqlx::{AssertSqlSafe, Connection, PgConnection};
use uaix_core::store::Store;
use uaix_core::{PackageId, SystemEnvironment};
use uaix_index_postgres::PostgresIndex;
use uaix_memory::Indexer;
use uaix_runtime::Runtime;
use uaix_store_postgres::{PostgresOptions, PostgresStore};

use super::{Medium, gunzip, gzip};

/// What the schema is called in a dump.
const SCHEMA: &str = "uaix_golden";

pub(crate) struct Postgres {
    url: String,
    schema: String,
}

impl Postgres {
    fn options(&self) -> PostgresOptions {
        let options = PostgresOptions::new().max_connections(1);
        options.schema(&self.schema)
    }
}

impl Medium for Postgres {
    const DUMP: &str = "postgres.sql.gz";

    fn create() -> Self {
        let id = PackageId::mint(&SystemEnvironment).to_string();
        Self {
            url: env::var("UAIX_TEST_POSTGRES").expect("UAIX_TEST_POSTGRES is set"),
            schema: format!("golden_{}", id.replace('-', "")),
        }
    }

    fn restore(dump: &Path) -> Self {
        let postgres = Self::create();
        let sql = String::from_utf8(gunzip(dump)).unwrap();
        let (url, sql) = (postgres.url.clone(), sql.replace(SCHEMA, &postgres.schema));
        let restore = async move {
            let mut connection = PgConnection::connect(&url).await?;
            let script = sqlx::raw_sql(AssertSqlSafe(sql));
            script.execute(&mut connection).await.map(drop)
        };
        let runtime = Runtime::new("restore").unwrap();
        let done = runtime.run(Duration::from_secs(120), restore);
        done.unwrap().unwrap();
        postgres
    }

    fn dump(self, to: &Path) {
        let server = env::var("UAIX_TEST_POSTGRES_DIR").expect("UAIX_TEST_POSTGRES_DIR is set");
        let mut command = Command::new(Path::new(&server).join("install/bin/pg_dump"));
        command.args([
            "--inserts",
            "--no-owner",
            "--schema",
            &self.schema,
            &self.url,
        ]);
        let output = command.output().unwrap();
        assert!(output.status.success(), "{output:?}");
        // Commands for psql, and settings that older servers lack.
        let is_needed = |line: &&str| !line.starts_with('\\') && !line.contains("_timeout = 0;");
        let sql = String::from_utf8(output.stdout).unwrap();
        let sql: String = sql.split_inclusive('\n').filter(is_needed).collect();
        gzip(sql.replace(&self.schema, SCHEMA).as_bytes(), to);
    }

    fn store(&self) -> Arc<dyn Store> {
        Arc::new(PostgresStore::connect_with(&self.url, &self.options()).unwrap())
    }

    fn indexer(&self) -> Arc<Indexer> {
        let index = PostgresIndex::connect_with(&self.url, &self.options());
        Arc::new(Indexer::new(index.unwrap()))
    }
}
