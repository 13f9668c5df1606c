//! The name of a schema, and the only way that it gets into SQL.

use std::sync::Arc;

use sqlx::{AssertSqlSafe, SqlSafeStr, SqlStr};
use uaix_core::store::{StoreError, StoreErrorKind, StoreResult};

/// Postgres would cut a longer name short, and two stores could then share a schema.
const NAME_BYTES: usize = 63;

/// A name that Postgres takes as it is.
#[derive(Clone, Debug)]
pub struct Schema {
    name: Arc<str>,
    quoted: Arc<str>,
}

impl Schema {
    pub(crate) fn new(name: Option<&str>) -> StoreResult<Self> {
        let name = name.unwrap_or("uaix");
        let cause = if name.is_empty() || name.len() > NAME_BYTES {
            "must have from 1 to 63 bytes"
        } else if name.contains(char::is_control) {
            "has a control character"
        } else if name.starts_with("pg_") || name == "$user" {
            "is reserved by Postgres"
        } else {
            return Ok(Self {
                name: name.into(),
                quoted: format!("\"{}\"", name.replace('"', "\"\"")).into(),
            });
        };
        let message = format!("the schema name {name:?} {cause}; choose another");
        Err(StoreError::new(StoreErrorKind::Misconfigured, message))
    }

    /// The name, to bind as a value.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name as an SQL identifier.
    pub(crate) fn quoted(&self) -> &str {
        &self.quoted
    }

    /// `template`, which is the program's own text, with the quoted name for each `{schema}`.
    pub fn sql(&self, template: &str) -> SqlStr {
        let sql: Arc<str> = template.replace("{schema}", &self.quoted).into();
        AssertSqlSafe(sql).into_sql_str()
    }
}
