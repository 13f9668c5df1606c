//! The lookups. Each is one statement, and so has one snapshot.

use std::ops::Range;

use sqlx::postgres::PgRow;
use sqlx::{Row, SqlStr};
use uaix_core::EntryId;
use uaix_core::store::{PackageKey, StoreResult};
use uaix_memory::Model;
use uaix_memory::index::{Position, Posting, Shelf};
use uaix_postgres::{Client, Fault, Result, Schema, Statement, uuid};
use uuid::Uuid;

use crate::lexemes::{Tag, is_possible};

const SHELF: &str =
    "FROM {schema}.uaix_index_shelves WHERE project = $1 AND package_id = $2 AND name = $3";

pub(crate) struct Reads {
    position: SqlStr,
    outlines: SqlStr,
    postings: SqlStr,
    embedded: SqlStr,
    nearest: SqlStr,
}

impl Reads {
    pub(crate) fn new(schema: &Schema) -> Self {
        Self {
            position: schema.sql(&format!("SELECT reached {SHELF}")),
            outlines: schema.sql(&format!(
                "SELECT outline FROM {{schema}}.uaix_index_document
                 WHERE shelf = (SELECT shelf {SHELF}) AND number >= $4 AND number < $5 AND part = 0
                 ORDER BY number"
            )),
            postings: schema.sql(&format!(
                "SELECT {{schema}}.uaix_index_postings((SELECT shelf {SHELF}), lexeme, query::tsquery)
                 FROM unnest($4::text[], $5::text[]) WITH ORDINALITY AS wanted (lexeme, query, place)
                 ORDER BY place"
            )),
            embedded: schema.sql(
                "SELECT entry FROM {schema}.uaix_index_vector
                 WHERE model = $3 AND entry = ANY ($4) AND package = (
                     SELECT package FROM {schema}.uaix_index_package
                     WHERE project = $1 AND package_id = $2)",
            ),
            nearest: schema
                .sql("SELECT entry, product FROM {schema}.uaix_index_nearest($1, $2, $3, $4, $5)"),
        }
    }

    pub(crate) fn position(&self, client: &Client, shelf: &Shelf) -> StoreResult<Option<Position>> {
        client.call(on_shelf(&self.position, shelf), |rows| {
            let position = |row: &PgRow| Ok(Position(row.try_get(0)?));
            rows.first().map(position).transpose()
        })
    }

    pub(crate) fn outlines(
        &self,
        client: &Client,
        shelf: &Shelf,
        documents: Range<u32>,
    ) -> StoreResult<Vec<u8>> {
        let statement = on_shelf(&self.outlines, shelf)
            .bind(i64::from(documents.start))
            .bind(i64::from(documents.end));
        client.call(statement, |rows| {
            let mut outlines = Vec::new();
            for row in &rows {
                outlines.extend_from_slice(row.try_get(0)?);
            }
            Ok(outlines)
        })
    }

    pub(crate) fn postings(
        &self,
        client: &Client,
        shelf: &Shelf,
        terms: &[String],
    ) -> StoreResult<Vec<Vec<Posting>>> {
        let tag = Tag::of(shelf);
        let statement = on_shelf(&self.postings, shelf)
            .column(terms, |term| is_possible(term).then(|| tag.lexeme(term)))
            .column(terms, |term| is_possible(term).then(|| tag.query(term)));
        client.call(statement, |rows| rows.iter().map(postings).collect())
    }

    pub(crate) fn embedded(
        &self,
        client: &Client,
        package: &PackageKey,
        model: &Model,
        ids: &[EntryId],
    ) -> StoreResult<Vec<EntryId>> {
        let statement =
            under_model(&self.embedded, package, model).column(ids, |id| uuid(id.as_bytes()));
        client.call(statement, |rows| rows.iter().map(entry).collect())
    }

    pub(crate) fn nearest(
        &self,
        client: &Client,
        package: &PackageKey,
        model: &Model,
        query: &[f32],
        count: usize,
    ) -> StoreResult<Vec<(EntryId, f32)>> {
        let statement = under_model(&self.nearest, package, model)
            .bind(query)
            .bind(i64::try_from(count).unwrap_or(i64::MAX));
        let scored = |row: &PgRow| Ok((entry(row)?, row.try_get(1)?));
        client.call(statement, |rows| rows.iter().map(scored).collect())
    }
}

fn on_shelf(sql: &SqlStr, shelf: &Shelf) -> Statement {
    Statement::new(sql)
        .package(&shelf.package)
        .bind(shelf.name())
}

fn under_model(sql: &SqlStr, package: &PackageKey, model: &Model) -> Statement {
    Statement::new(sql).package(package).bind(model.to_string())
}

fn entry(row: &PgRow) -> Result<EntryId> {
    Ok(EntryId::from_bytes(row.try_get::<Uuid, _>(0)?.into_bytes()))
}

/// Unpacks the answer of `uaix_index_postings`.
fn postings(row: &PgRow) -> Result<Vec<Posting>> {
    let packed = row.try_get::<Option<&[u8]>, _>(0)?.unwrap_or_default();
    let posting = |bytes: &[u8]| match *bytes {
        [0, 0, 0, 0, a, b, c, d, 0, count] => Ok(Posting {
            document: u32::from_be_bytes([a, b, c, d]),
            count,
        }),
        _ => Err(Fault::Damaged("a posting is out of range".into())),
    };
    let mut postings = packed.chunks(10).map(posting).collect::<Result<Vec<_>>>()?;
    postings.sort_unstable_by_key(|posting| posting.document);
    Ok(postings)
}
