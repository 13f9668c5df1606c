-- Everything here is derived, so what is left of a damaged index is simply dropped.
DROP TABLE IF EXISTS uaix_index_vector_format, uaix_index_vector, uaix_index_document,
    uaix_index_shelf, uaix_index_package CASCADE;

CREATE TABLE uaix_index_format (
    version  integer NOT NULL,
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row)
);
INSERT INTO uaix_index_format VALUES (0);

-- Every write and erasure first changes its package's row. So they take turns, and under a stricter
-- isolation level the later one is refused and repeated, rather than miss the earlier one's rows.
CREATE TABLE uaix_index_package (
    package    bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    project    text COLLATE "C" NOT NULL,
    package_id uuid NOT NULL,
    changes    bigint NOT NULL DEFAULT 0,
    UNIQUE (project, package_id)
);

CREATE TABLE uaix_index_shelf (
    shelf    bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    package  bigint NOT NULL REFERENCES uaix_index_package ON DELETE CASCADE,
    name     text COLLATE "C" NOT NULL,
    model    text COLLATE "C",
    reached  bytea NOT NULL,
    UNIQUE (package, name)
);

-- A document has several parts if its terms are too many for one tsvector. The first has the outline.
-- A lexeme is the shelf's tag and a term. Its one position is how often the document has the term.
CREATE TABLE uaix_index_document (
    shelf   bigint NOT NULL REFERENCES uaix_index_shelf ON DELETE CASCADE,
    number  bigint NOT NULL,
    part    integer NOT NULL,
    outline bytea NOT NULL,
    lexemes tsvector NOT NULL,
    PRIMARY KEY (shelf, number, part)
);
-- A list of pending entries would be read through once for each term of each query.
CREATE INDEX uaix_index_lexemes ON uaix_index_document USING gin (lexemes) WITH (fastupdate = off);

CREATE VIEW uaix_index_shelves AS
SELECT project, package_id, name, shelf, reached
FROM uaix_index_package JOIN uaix_index_shelf USING (package);

-- Each posting is the document's number in 8 bytes and the count in 2, in no order.
--
-- No estimate may talk the planner into reading a whole shelf. So the other scans are off, and
-- `+ 0` keeps it from the primary key.
CREATE OR REPLACE FUNCTION uaix_index_postings(p_shelf bigint, p_lexeme text, p_query tsquery)
RETURNS bytea LANGUAGE sql STABLE STRICT SET enable_seqscan = off SET jit = off
BEGIN ATOMIC
    SELECT string_agg(int8send(number) || int2send((
        SELECT positions[1] FROM unnest(ts_filter(setweight(lexemes, 'A', ARRAY[p_lexeme]), '{a}'))
    )), '')
    FROM uaix_index_document WHERE lexemes @@ p_query AND shelf + 0 = p_shelf;
END;

-- Whatever this sets ends with the transaction.
CREATE OR REPLACE FUNCTION uaix_index_begin(quoted_schema text, known integer, patience_ms integer)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM set_config('search_path', quoted_schema || ', pg_temp', true),
        set_config('lock_timeout', patience_ms::text, true);
    -- A migration locks this table first, so it waits for writes, and they for it.
    IF (SELECT version FROM uaix_index_format) > known THEN
        RAISE 'the search index has a newer format' USING ERRCODE = 'UAIX1';
    END IF;
END
$$;

-- The arrays with one prefix are the columns of one list. `v_values` has the vectors end to end.
CREATE OR REPLACE FUNCTION uaix_index_write(
    p_project text, p_id uuid, p_name text, p_base bytea, p_reached bytea, p_empty boolean,
    d_number bigint[], d_part integer[], d_outline bytea[], d_lexemes text[],
    p_model text, v_entry uuid[], v_values real[]
) RETURNS boolean LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
DECLARE
    own_package bigint;
    own_shelf bigint;
    width integer;
BEGIN
    IF p_base IS NULL THEN
        INSERT INTO uaix_index_package AS known (project, package_id) VALUES (p_project, p_id)
        ON CONFLICT (project, package_id) DO UPDATE SET changes = known.changes + 1
        RETURNING package INTO own_package;
        INSERT INTO uaix_index_shelf (package, name, model, reached)
        VALUES (own_package, p_name, p_model, p_reached)
        ON CONFLICT DO NOTHING RETURNING shelf INTO own_shelf;
    ELSE
        UPDATE uaix_index_package SET changes = changes + 1
        WHERE project = p_project AND package_id = p_id RETURNING package INTO own_package;
        UPDATE uaix_index_shelf SET reached = p_reached
        WHERE package = own_package AND name = p_name AND reached = p_base
        RETURNING shelf INTO own_shelf;
    END IF;
    IF own_shelf IS NULL THEN
        RETURN false;
    END IF;

    IF p_empty THEN
        DELETE FROM uaix_index_document WHERE shelf = own_shelf;
    END IF;
    INSERT INTO uaix_index_document (shelf, number, part, outline, lexemes)
    SELECT own_shelf, number, part, outline, lexemes::tsvector
    FROM unnest(d_number, d_part, d_outline, d_lexemes) AS d (number, part, outline, lexemes);

    IF cardinality(v_entry) > 0 THEN
        width := cardinality(v_values) / cardinality(v_entry);
        INSERT INTO uaix_index_vector (package, model, entry, embedding)
        SELECT own_package, p_model, entry, v_values[(place - 1) * width + 1 : place * width]
        FROM unnest(v_entry) WITH ORDINALITY AS v (entry, place)
        ON CONFLICT DO NOTHING;
    END IF;
    RETURN true;
END
$$;

-- Without `p_entries`, it erases the whole package.
CREATE OR REPLACE FUNCTION uaix_index_erase(p_project text, p_id uuid, p_entries uuid[])
RETURNS void LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
DECLARE
    own_package bigint;
BEGIN
    IF current_setting('synchronous_commit') = 'off' THEN
        PERFORM set_config('synchronous_commit', 'on', true);
    END IF;
    UPDATE uaix_index_package SET changes = changes + 1
    WHERE project = p_project AND package_id = p_id RETURNING package INTO own_package;
    -- The first two do not rely on the cascades, so that a missing table shows as damage.
    DELETE FROM uaix_index_document
    WHERE shelf = ANY (ARRAY(SELECT shelf FROM uaix_index_shelf WHERE package = own_package));
    DELETE FROM uaix_index_shelf WHERE package = own_package;
    IF p_entries IS NULL THEN
        DELETE FROM uaix_index_package WHERE package = own_package;
    ELSIF num_nonnulls(to_regclass('uaix_index_vector'), to_regclass('uaix_index_vector_format')) > 0 THEN
        DELETE FROM uaix_index_vector WHERE package = own_package AND entry = ANY (p_entries);
    END IF;
END
$$;
