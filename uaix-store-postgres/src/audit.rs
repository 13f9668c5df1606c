//! Checks the columns that repeat a package's bytes and heads for SQL. The engine never reads them.

use sqlx::Row;
use uaix_core::store::{PackageKey, StoreResult};
use uaix_postgres::{Client, Schema, Statement};

use crate::read::PACKAGE;

/// An erasure takes a hidden package's heads before its records.
const HEADS: &str = "
    SELECT * FROM (
        SELECT 'record ' || l.record_id || CASE
            WHEN h.revision_id IS NULL AND l.logical_path IS NULL THEN NULL
            WHEN h.revision_id IS NULL THEN ' has a path and no head'
            WHEN r.revision_id IS NULL THEN ' has a head that is not stored'
            WHEN r.number <> h.head_number THEN ' has a head with the number of another revision'
            WHEN r.logical_path IS DISTINCT FROM l.logical_path THEN ' is not at the path of its head'
            WHEN l.record_state <> 'Conflicted' AND r.is_tombstone <> (l.record_state = 'Tombstoned')
                THEN ' has a state that its head does not' END AS fault
        FROM {schema}.package_profile AS p
        JOIN {schema}.logical_record AS l USING (package)
        LEFT JOIN {schema}.active_head AS h USING (package, record_id)
        LEFT JOIN {schema}.revision AS r USING (package, record_id, revision_id)
        WHERE p.project = $1 AND p.package_id = $2 AND NOT p.hidden
    ) AS records WHERE fault IS NOT NULL ORDER BY fault";

pub(crate) fn faults(
    client: &Client,
    schema: &Schema,
    package: &PackageKey,
) -> StoreResult<Vec<String>> {
    let heads = Statement::new(&schema.sql(HEADS)).package(package);
    let mut faults: Vec<String> = client.call(heads, |rows| {
        rows.iter().map(|row| Ok(row.try_get(0)?)).collect()
    })?;

    let hashes = schema.sql(&format!(
        "SELECT number, byte_length = octet_length(content_payload)
             AND sha256_source = sha256(content_payload)
         FROM (SELECT * FROM {{schema}}.revision WHERE package = {PACKAGE} AND number > $3
               ORDER BY number LIMIT (SELECT 128)) AS batch
         ORDER BY number"
    ));
    let mut after = Some(-1_i64);
    while let Some(last) = after.take() {
        let batch = Statement::new(&hashes).package(package).bind(last);
        client.call(batch, |rows| {
            for row in rows {
                let number = *after.insert(row.try_get(0)?);
                if !row.try_get::<bool, _>(1)? {
                    faults.push(format!(
                        "revision {number} does not have the length and hash stored beside it"
                    ));
                }
            }
            Ok(())
        })?;
    }
    Ok(faults)
}
