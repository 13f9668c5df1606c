-- Each write is one call, so it takes one round trip and holds no lock while the client thinks.
--
-- All their queries are lookups by key. A plan that is cached while a table is small must stay one,
-- so the functions switch off the other scans, and the compiling that their penalty would set off.

-- Whatever this sets ends with the transaction.
CREATE FUNCTION uaix_begin_write(quoted_schema text, known_format integer, patience_ms integer)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    setting text;
    found_format integer;
BEGIN
    setting := set_config('search_path', quoted_schema || ', pg_temp', true);
    setting := set_config('lock_timeout', patience_ms::text, true);
    setting := set_config('idle_in_transaction_session_timeout', patience_ms::text, true);
    IF current_setting('synchronous_commit') = 'off' THEN
        setting := set_config('synchronous_commit', 'on', true);
    END IF;
    -- A migration locks this table first, so it waits for writes, and they for it.
    SELECT version INTO found_format FROM uaix_format;
    IF found_format > known_format THEN
        RAISE 'the store has format %', found_format USING ERRCODE = 'UAIX1';
    END IF;
END
$$;

-- Times are milliseconds since 1970. The arrays with one prefix are the columns of one list.
CREATE FUNCTION uaix_commit(
    p_project text, p_id uuid, p_binding text,
    base_incarnation bigint, base_sequence bigint, p_incarnation bigint, p_sequence bigint,
    p_hidden boolean, p_profile text, p_manifest uuid, p_at bigint, p_state bytea,
    l_id uuid, l_binding text, l_expires bigint,
    r_number bigint[], r_record uuid[], r_id uuid[], r_parent uuid[], r_path text[],
    r_media text[], r_sensitivity text[], r_tombstone boolean[], r_length bigint[],
    r_source bytea[], r_canonical bytea[], r_authority text[], r_confidence double precision[],
    r_content bytea[], unseen_records uuid[],
    w_table text[], w_key bytea[], w_sequence bigint[], w_value bytea[],
    i_key bytea[], i_sequence bigint[], i_value bytea[],
    h_path text[], h_record uuid[], h_revision uuid[], h_sort_key integer[], h_required boolean[],
    h_state text[], h_number bigint[], h_is_edit boolean[]
) RETURNS text LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off
SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    own bigint;
    moment timestamptz := to_timestamp(p_at / 1000.0);
    displaced uuid;
BEGIN
    IF base_sequence IS NOT NULL THEN
        UPDATE package_profile
        SET incarnation = p_incarnation, sequence = p_sequence, hidden = p_hidden,
            profile_archetype = p_profile, active_manifest_revision = p_manifest, state = p_state
        WHERE project = p_project AND package_id = p_id
          AND incarnation = base_incarnation AND sequence = base_sequence
        RETURNING package INTO own;
        IF NOT FOUND THEN
            RETURN 'stale';
        END IF;
    END IF;
    -- It goes round again only if what was in the way has been erased since.
    WHILE own IS NULL LOOP
        INSERT INTO package_profile (project, package_id, binding, incarnation, sequence, hidden,
            profile_archetype, active_manifest_revision, created_at, state)
        VALUES (p_project, p_id, p_binding, p_incarnation, p_sequence, p_hidden,
            p_profile, p_manifest, moment, p_state)
        ON CONFLICT DO NOTHING
        RETURNING package INTO own;
        EXIT WHEN FOUND;
        IF EXISTS (SELECT FROM package_profile WHERE project = p_project AND package_id = p_id) THEN
            RETURN 'stale';
        ELSIF EXISTS (SELECT FROM package_profile
                      WHERE project = p_project AND binding = p_binding AND package_id <> p_id) THEN
            RETURN 'binding taken';
        END IF;
    END LOOP;

    IF l_id IS NULL THEN
        DELETE FROM runtime_lease WHERE package = own;
    ELSE
        INSERT INTO runtime_lease AS l (package, lease_id, agent_binding, expires_at)
        VALUES (own, l_id, l_binding, to_timestamp(l_expires / 1000.0))
        ON CONFLICT (package) DO UPDATE
        SET lease_id = l_id, agent_binding = l_binding, expires_at = excluded.expires_at
        WHERE (l.lease_id, l.agent_binding, l.expires_at) <> (l_id, l_binding, excluded.expires_at);
    END IF;

    IF cardinality(unseen_records) > 0 THEN
        INSERT INTO logical_record (package, record_id) SELECT own, unnest(unseen_records)
        ON CONFLICT (package, record_id) DO NOTHING;
    END IF;
    IF cardinality(r_number) > 0 THEN
        INSERT INTO revision (package, created_at, number, record_id, revision_id,
            parent_revision_id, logical_path, media_type, sensitivity, is_tombstone, byte_length,
            sha256_source, sha256_canonical, source_authority, confidence_score, content_payload)
        SELECT own, moment, unnest(r_number), unnest(r_record), unnest(r_id),
            unnest(r_parent), unnest(r_path), unnest(r_media), unnest(r_sensitivity),
            unnest(r_tombstone), unnest(r_length), unnest(r_source), unnest(r_canonical),
            unnest(r_authority), unnest(r_confidence), unnest(r_content);
    END IF;

    IF cardinality(w_key) > 0 THEN
        INSERT INTO package_row (package, table_name, key, sequence, value)
        SELECT own, unnest(w_table), unnest(w_key), unnest(w_sequence), unnest(w_value)
        ON CONFLICT (package, table_name, key) DO UPDATE
        SET sequence = excluded.sequence, value = excluded.value;
    END IF;
    IF cardinality(i_key) > 0 THEN
        INSERT INTO idempotency_record
            (package, resolved_at, idempotency_key, sequence, response_payload)
        SELECT own, moment, unnest(i_key), unnest(i_sequence), unnest(i_value)
        ON CONFLICT (package, idempotency_key) DO UPDATE
        SET resolved_at = moment, sequence = excluded.sequence,
            response_payload = excluded.response_payload;
    END IF;

    -- Every path is vacated before any is taken, since records may swap theirs.
    FOR h IN 1 .. cardinality(h_path) LOOP
        CONTINUE WHEN h_is_edit[h];
        UPDATE logical_record SET logical_path = NULL, record_state = 'Superseded'
        WHERE logical_path = h_path[h] AND package = own AND record_id IS DISTINCT FROM h_record[h]
        RETURNING record_id INTO displaced;
        IF FOUND THEN
            DELETE FROM active_head WHERE package = own AND record_id = displaced;
        END IF;
    END LOOP;
    FOR h IN 1 .. cardinality(h_path) LOOP
        CONTINUE WHEN h_record[h] IS NULL;
        IF NOT h_is_edit[h] THEN
            UPDATE logical_record
            SET logical_path = h_path[h], sort_key = h_sort_key[h], required_state = h_required[h],
                record_state = h_state[h]
            WHERE package = own AND record_id = h_record[h];
        END IF;
        INSERT INTO active_head (package, record_id, revision_id, head_number)
        VALUES (own, h_record[h], h_revision[h], h_number[h])
        ON CONFLICT (package, record_id) DO UPDATE
        SET revision_id = excluded.revision_id, head_number = excluded.head_number;
    END LOOP;
    RETURN 'committed';
END
$$;

-- Erases the named revisions, rows and receipts, or else a share of the whole package. It returns
-- true if there is more to do.
CREATE FUNCTION uaix_erase(
    p_project text, p_id uuid, p_incarnation bigint, is_whole boolean,
    r_number bigint[], w_table text, w_key bytea[], i_key bytea[]
) RETURNS boolean LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off
SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    own bigint;
    records uuid[];
    one uuid;
BEGIN
    SELECT package INTO own FROM package_profile
    WHERE project = p_project AND package_id = p_id AND incarnation = p_incarnation
    FOR NO KEY UPDATE;
    IF NOT FOUND THEN
        RETURN false;
    END IF;

    IF is_whole THEN
        DELETE FROM active_head WHERE package = own;
        r_number := ARRAY(SELECT number FROM revision WHERE package = own LIMIT 256);
        i_key := ARRAY(SELECT idempotency_key FROM idempotency_record WHERE package = own LIMIT 1024);
        SELECT table_name INTO w_table FROM package_row WHERE package = own LIMIT 1;
        w_key := ARRAY(SELECT key FROM package_row
                       WHERE package = own AND table_name = w_table LIMIT 1024);
        IF cardinality(r_number) + cardinality(i_key) + cardinality(w_key) = 0 THEN
            DELETE FROM logical_record WHERE package = own;
            DELETE FROM runtime_lease WHERE package = own;
            DELETE FROM package_profile WHERE package = own;
            RETURN false;
        END IF;
    END IF;

    DELETE FROM package_row WHERE package = own AND table_name = w_table AND key = ANY (w_key);
    DELETE FROM idempotency_record WHERE package = own AND idempotency_key = ANY (i_key);
    WITH gone AS (
        DELETE FROM revision WHERE package = own AND number = ANY (r_number) RETURNING record_id
    )
    SELECT ARRAY(SELECT DISTINCT record_id FROM gone) INTO records;
    FOREACH one IN ARRAY records LOOP
        DELETE FROM logical_record WHERE package = own AND record_id = one
            AND NOT EXISTS (SELECT FROM revision WHERE record_id = one AND package = own);
    END LOOP;
    RETURN is_whole;
END
$$;
