//! A set of tables: finds its format and, if asked, brings it up to this release's.

use sqlx::{Executor, PgConnection};
use uaix_core::Digest;

use crate::client::{Doubt, Job};
use crate::fault::{Fault, Result};
use crate::schema::Schema;

/// A versioned set of tables and functions. Several can share a schema.
#[derive(Debug)]
pub struct Layout {
    /// What errors call it.
    pub noun: &'static str,
    /// What errors advise where it is missing.
    pub creation: &'static str,
    /// What errors advise where it is damaged.
    pub repair: &'static str,
    /// The table whose one row has its `version`. The first script creates it.
    pub format_table: &'static str,
    /// The scripts that lead to each format from the one before. A released one never changes.
    /// They run with the schema as the search path.
    pub migrations: &'static [&'static [&'static str]],
}

impl Layout {
    /// The format that this release reads and writes.
    pub const fn format(&self) -> i32 {
        self.migrations.len() as i32
    }
}

/// The first half of the advisory lock's key.
const LOCK_CLASS: i32 = i32::from_be_bytes(*b"uaix");

pub(crate) struct Open {
    pub(crate) layout: &'static Layout,
    pub(crate) schema: Schema,
    pub(crate) create: bool,
    pub(crate) patience: i32,
}

struct Survey {
    has_schema: bool,
    /// 0 where there are no tables.
    format: i32,
}

impl Job for Open {
    type Output = ();

    async fn run(&self, db: &mut PgConnection, _: &Doubt) -> Result<()> {
        match self.survey(db).await?.format {
            found if found == self.layout.format() => Ok(()),
            _ if self.create => self.migrate(db).await,
            0 => Err(Fault::NoStore),
            older => Err(Fault::OlderFormat(older)),
        }
    }
}

impl Open {
    async fn survey(&self, db: &mut PgConnection) -> Result<Survey> {
        let (table, newest) = (self.layout.format_table, self.layout.format());
        let catalog = sqlx::query_as(
            "SELECT current_setting('server_encoding'),
                 EXISTS (SELECT FROM pg_catalog.pg_namespace WHERE nspname = $1),
                 EXISTS (SELECT FROM pg_catalog.pg_tables
                         WHERE schemaname = $1 AND tablename = $2)",
        );
        let (encoding, has_schema, has_tables): (String, bool, bool) = catalog
            .bind(self.schema.name())
            .bind(table)
            .fetch_one(&mut *db)
            .await?;
        if !matches!(&*encoding, "UTF8" | "SQL_ASCII") {
            return Err(Fault::Encoding(encoding));
        }
        let mut format = 0;
        if has_tables {
            let select = self
                .schema
                .sql(&format!("SELECT version FROM {{schema}}.{table}"));
            format = match sqlx::query_scalar(select).fetch_optional(db).await? {
                Some(known) if (1..=newest).contains(&known) => known,
                Some(newer) if newer > newest => return Err(Fault::NewerFormat(newer)),
                _ => return Err(Fault::Damaged(format!("{table} names no format"))),
            };
        }
        Ok(Survey { has_schema, format })
    }

    /// One transaction, under a lock that ends with it. Whoever waited for the lock looks again,
    /// which takes an isolation level that sees the winner's work.
    async fn migrate(&self, db: &mut PgConnection) -> Result<()> {
        let (schema, layout) = (&self.schema, self.layout);
        let table = layout.format_table;
        db.execute("BEGIN ISOLATION LEVEL READ COMMITTED").await?;
        let settings = sqlx::query(
            "SELECT set_config('search_path', $1 || ', pg_temp', true),
                    set_config('lock_timeout', $2::text, true),
                    set_config('idle_in_transaction_session_timeout', $2::text, true)",
        );
        db.execute(settings.bind(schema.quoted()).bind(self.patience))
            .await?;
        let [a, b, c, d, ..] = *Digest::of(schema.name()).as_bytes();
        let lock = sqlx::query("SELECT pg_advisory_xact_lock($1, $2)");
        db.execute(lock.bind(LOCK_CLASS).bind(i32::from_be_bytes([a, b, c, d])))
            .await?;

        let Survey { has_schema, format } = self.survey(db).await?;
        // `IF NOT EXISTS` would need the right to create a schema even where there is one.
        if !has_schema {
            db.execute(schema.sql("CREATE SCHEMA {schema}")).await?;
        }
        if (1..layout.format()).contains(&format) {
            db.execute(schema.sql(&format!("LOCK TABLE {table}")))
                .await?;
        }
        for (scripts, reached) in layout.migrations.iter().zip(1..).skip(format as usize) {
            for script in *scripts {
                db.execute(*script).await?;
            }
            let record = sqlx::query(schema.sql(&format!("UPDATE {table} SET version = $1")));
            db.execute(record.bind::<i32>(reached)).await?;
        }
        db.execute("COMMIT").await?;
        Ok(())
    }
}
