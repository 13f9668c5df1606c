//! A lookup reads the rows that it needs and no others, whatever the planner knows of the tables.

use uaix_memory::Note;

use crate::fixture::{Place, modelled, package};

/// The rows that the transaction has read of a table, by any kind of scan.
fn rows_read(table: &str) -> String {
    format!(
        "SELECT (seq_tup_read + idx_tup_fetch)::text FROM pg_stat_xact_user_tables
         WHERE relid = '{table}'::regclass"
    )
}

#[test]
#[ignore = "needs a Postgres server in UAIX_TEST_POSTGRES"]
fn a_lookup_reads_no_other_documents_and_no_other_package() {
    let place = Place::new();
    let [small, large] = [package(), package()].map(|package| modelled(&package, place.index()));
    small.catch_up(drop).unwrap();
    large
        .remember((0..2000).map(|n| Note::new(format!("lamp {n}"))))
        .unwrap();
    large.catch_up(drop).unwrap();

    // The small package has the first shelf, and the large one the second.
    let postings = |shelf: u8, term: &str| {
        format!(
            "WITH shelf AS (SELECT shelf FROM uaix_index_shelf ORDER BY 1 OFFSET {shelf} LIMIT 1),
             term AS (SELECT left((tsvector_to_array(lexemes))[1], 8) || '{term}' AS lexeme
                      FROM uaix_index_document
                      WHERE shelf = (TABLE shelf) AND number = 0 AND part = 0)
             SELECT (length(uaix_index_postings(shelf, lexeme, lexeme::tsquery)) / 10)::text
             FROM shelf, term; {}",
            rows_read("uaix_index_document")
        )
    };
    let model = place
        .sql("SELECT model FROM uaix_index_vector LIMIT 1")
        .concat();
    let nearest = format!(
        "SELECT count(*)::text
         FROM (SELECT * FROM uaix_index_package ORDER BY package LIMIT 1) AS small,
             uaix_index_nearest(project, package_id, '{model}', array_fill(1::real, '{{16}}'), 9); {}",
        rows_read("uaix_index_vector")
    );
    for statistics in ["", "ANALYZE uaix_index_document, uaix_index_vector"] {
        place.sql(statistics);
        // One row is read for the tag, and one is found.
        assert_eq!(place.sql(&postings(0, "lamp")), ["1", "2"]);
        assert_eq!(place.sql(&postings(1, "oil")), ["1", "2"]);
        assert_eq!(place.sql(&nearest), ["2", "2"]);
    }
}
