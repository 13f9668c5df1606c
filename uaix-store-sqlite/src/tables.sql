-- One row for each package. `state` and `copies` are cells. The version's sequence number is in the
-- state's cell, and so is the list of the heads that are newer than the copies, so that a usual
-- commit leaves this row as it is.
CREATE TABLE uaix_catalog (
    id          INTEGER PRIMARY KEY,
    project     TEXT    NOT NULL,
    package_id  BLOB    NOT NULL,
    binding     TEXT,
    incarnation INTEGER NOT NULL,
    hidden      INTEGER NOT NULL,
    state       INTEGER,
    copies      INTEGER
);
CREATE UNIQUE INDEX uaix_catalog_by_id ON uaix_catalog (project, package_id);
CREATE UNIQUE INDEX uaix_catalog_by_binding ON uaix_catalog (project, binding);

-- The cell of each revision and row. A revision's table is '' and its key is its number, which
-- sorts before any row's key, a blob.
CREATE TABLE uaix_keys (
    package    INTEGER NOT NULL,
    table_name TEXT    NOT NULL,
    key                NOT NULL,
    cell       INTEGER NOT NULL,
    PRIMARY KEY (package, table_name, key)
) WITHOUT ROWID;

-- The head at each path.
CREATE TABLE uaix_paths (
    package     INTEGER NOT NULL,
    path        TEXT    NOT NULL,
    number      INTEGER NOT NULL,
    state       TEXT    NOT NULL,
    record_id   BLOB    NOT NULL,
    revision_id BLOB    NOT NULL,
    parent_id   BLOB,
    sort_key    INTEGER NOT NULL,
    required    INTEGER NOT NULL,
    media_type  TEXT    NOT NULL,
    sensitivity TEXT    NOT NULL,
    source_hash BLOB    NOT NULL,
    PRIMARY KEY (package, path)
) WITHOUT ROWID;

-- Every value. Rows are only appended, or overwritten at the same size, so SQLite never moves one.
-- The room has the value's `length` bytes, then the store's own annex if any, and then zeros.
CREATE TABLE uaix_cells (
    id       INTEGER PRIMARY KEY,
    sequence INTEGER NOT NULL,
    length   INTEGER NOT NULL,
    room     BLOB    NOT NULL
);

-- This row fills the table's first page. SQLite copies that page when the table outgrows it, and
-- a VACUUM by a connection without `secure_delete` would leave the original behind.
INSERT INTO uaix_cells SELECT 0, 0, 0, zeroblob(page_size - 44) FROM pragma_page_size;

-- The value of each cell that has no room. A page of padding keeps it out of the part of the row
-- that SQLite moves.
CREATE TABLE uaix_spills (
    cell    INTEGER PRIMARY KEY,
    padding BLOB    NOT NULL,
    room    BLOB    NOT NULL
);

-- The cells that were erased, by the size of their room.
CREATE TABLE uaix_free (
    size INTEGER NOT NULL,
    cell INTEGER NOT NULL,
    PRIMARY KEY (size, cell)
) WITHOUT ROWID;

CREATE VIEW uaix_values AS
SELECT c.id AS cell,
       c.sequence & 0x7fffffffffffffff AS sequence,
       substr(CASE WHEN length(c.room) > 0 THEN c.room
                   ELSE (SELECT s.room FROM uaix_spills AS s WHERE s.cell = c.id) END,
              1, c.length & 0x7fffffffffffffff) AS value
FROM uaix_cells AS c;
