//! Erases in batches, each a transaction of its own with the whole timeout.

use sqlx::Row;
use uaix_core::store::{Erasure, RevisionRef, StoreResult, Table, Target};
use uaix_postgres::{Client, Statement, only};

use crate::layout;

const REVISIONS: usize = 256;
const ROWS: usize = 1024;

pub(crate) fn call(client: &Client) -> Statement {
    layout::write_call(client, "uaix_erase", 8)
}

pub(crate) fn erase(client: &Client, call: &Statement, erasure: &Erasure) -> StoreResult<()> {
    // Says whether there is more of the package.
    let batch = |revisions: &[RevisionRef], table: Option<&Table>, keys: &[Vec<u8>]| {
        let (rows, receipts) = match table == Some(&Table::RECEIPTS) {
            true => (&[][..], keys),
            false => (keys, &[][..]),
        };
        let statement = (call.clone().package(&erasure.package))
            .bind(erasure.incarnation.get().cast_signed())
            .bind(erasure.target == Target::Package)
            .column(revisions, |revision| i64::from(revision.number))
            .bind(table.map(Table::as_str))
            .bind(rows)
            .bind(receipts);
        client.call(statement, |rows| Ok(only(&rows)?.try_get::<bool, _>(0)?))
    };
    match &erasure.target {
        Target::Package => while batch(&[], None, &[])? {},
        Target::Revisions(revisions) => {
            for revisions in revisions.chunks(REVISIONS) {
                batch(revisions, None, &[])?;
            }
        }
        Target::Rows(table, keys) => {
            for keys in keys.chunks(ROWS) {
                batch(&[], Some(table), keys)?;
            }
        }
    }
    Ok(())
}
