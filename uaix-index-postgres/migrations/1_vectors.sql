-- pgvector may be in any schema. Its names are bound here, so no later call needs it on the path.
DO $$
BEGIN
    PERFORM set_config(
        'search_path', current_setting('search_path') || ', ' || extnamespace::regnamespace, true)
    FROM pg_extension WHERE extname = 'vector';
    IF NOT FOUND THEN
        RAISE 'a search with a model needs the extension "vector" (pgvector), which this database lacks'
        USING ERRCODE = 'UAIX2';
    END IF;
    -- Only in this schema: the path now has another.
    EXECUTE format('DROP TABLE IF EXISTS %I.uaix_index_vector CASCADE', current_schema());
END
$$;

-- If there are such shelves, they have lost their vectors.
DELETE FROM uaix_index_shelf WHERE model IS NOT NULL;

CREATE TABLE uaix_index_vector_format (
    version  integer NOT NULL,
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row)
);
INSERT INTO uaix_index_vector_format VALUES (0);

CREATE TABLE uaix_index_vector (
    package   bigint NOT NULL REFERENCES uaix_index_package ON DELETE CASCADE,
    model     text COLLATE "C" NOT NULL,
    entry     uuid NOT NULL,
    embedding vector NOT NULL,
    PRIMARY KEY (package, model, entry)
);
-- In the row wherever it fits, since a search reads them all.
ALTER TABLE uaix_index_vector ALTER embedding SET STORAGE MAIN;

-- Exact: it reads the package's vectors under one model, and no others.
CREATE OR REPLACE FUNCTION uaix_index_nearest(
    p_project text, p_id uuid, p_model text, p_query real[], p_count bigint
) RETURNS TABLE (entry uuid, product real) LANGUAGE sql STABLE
SET enable_seqscan = off SET jit = off
BEGIN ATOMIC
    SELECT entry, inner_product(embedding, (SELECT p_query::vector))::real AS product
    FROM uaix_index_vector
    WHERE model = p_model AND package =
        (SELECT package FROM uaix_index_package WHERE project = p_project AND package_id = p_id)
    ORDER BY product DESC, entry DESC LIMIT p_count;
END;
