-- Runs with the store's schema as the search path.

CREATE TABLE uaix_format (
    version  integer NOT NULL,
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row)
);
INSERT INTO uaix_format VALUES (0);

-- Two projects can hold one package id, so every other table refers to `package`.
CREATE TABLE package_profile (
    package                  bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    project                  text COLLATE "C" NOT NULL,
    package_id               uuid NOT NULL,
    binding                  text COLLATE "C",
    incarnation              bigint NOT NULL,
    sequence                 bigint NOT NULL,
    hidden                   boolean NOT NULL,
    profile_archetype        text COLLATE "C",
    active_manifest_revision uuid,
    created_at               timestamptz NOT NULL,
    state                    bytea NOT NULL,
    CONSTRAINT one_id_a_project UNIQUE (project, package_id),
    CONSTRAINT one_binding_a_project UNIQUE (binding, project)
) WITH (fillfactor = 70, toast_tuple_target = 4000);
-- The state is mostly ids and hashes, which do not compress. A usual one stays in its row, where the
-- page has room for the next version beside it.
ALTER TABLE package_profile ALTER state SET STORAGE EXTERNAL;

-- A record has a path while it stands at one: not yet in a package that is being filled, and no
-- longer once a rename has covered its tombstone.
CREATE TABLE logical_record (
    package        bigint NOT NULL CONSTRAINT record_is_in_a_package REFERENCES package_profile,
    record_id      uuid NOT NULL,
    logical_path   text COLLATE "C",
    sort_key       integer,
    required_state boolean,
    record_state   text NOT NULL DEFAULT 'Superseded',
    PRIMARY KEY (package, record_id),
    CONSTRAINT one_record_a_path UNIQUE (logical_path, package),
    CONSTRAINT state_is_known
        CHECK (record_state IN ('Active', 'Superseded', 'Conflicted', 'Tombstoned')),
    CONSTRAINT path_unless_superseded CHECK ((logical_path IS NULL) = (record_state = 'Superseded'))
);

-- The parent is no foreign key: it may have been pruned, or left out of a restored archive.
-- Only the primary key begins with `package`, so no plan can read a whole history to find a few.
CREATE TABLE revision (
    package            bigint NOT NULL,
    number             bigint NOT NULL,
    record_id          uuid NOT NULL,
    revision_id        uuid NOT NULL,
    parent_revision_id uuid,
    logical_path       text COLLATE "C" NOT NULL,
    media_type         text NOT NULL,
    sensitivity        text NOT NULL,
    is_tombstone       boolean NOT NULL,
    byte_length        bigint NOT NULL,
    sha256_source      bytea NOT NULL,
    sha256_canonical   bytea NOT NULL,
    source_authority   text COLLATE "C" NOT NULL,
    confidence_score   double precision NOT NULL,
    created_at         timestamptz NOT NULL,
    content_payload    bytea NOT NULL,
    CONSTRAINT one_revision_a_number PRIMARY KEY (package, number),
    CONSTRAINT one_revision_an_id UNIQUE (record_id, package, revision_id),
    CONSTRAINT revision_is_of_a_record FOREIGN KEY (package, record_id) REFERENCES logical_record,
    CONSTRAINT confidence_is_a_share CHECK (confidence_score BETWEEN 0 AND 1)
);

-- With the revision's number here, a startup finds all the payloads in one scan of an index.
CREATE TABLE active_head (
    package     bigint NOT NULL,
    record_id   uuid NOT NULL,
    revision_id uuid NOT NULL,
    head_number bigint NOT NULL,
    CONSTRAINT one_head_a_record PRIMARY KEY (package, record_id),
    CONSTRAINT head_is_a_revision_of_its_record FOREIGN KEY (record_id, package, revision_id)
        REFERENCES revision (record_id, package, revision_id)
) WITH (fillfactor = 80);

CREATE TABLE runtime_lease (
    package       bigint CONSTRAINT one_lease_a_package PRIMARY KEY
                         CONSTRAINT lease_is_on_a_package REFERENCES package_profile,
    lease_id      uuid NOT NULL,
    agent_binding text COLLATE "C" NOT NULL,
    expires_at    timestamptz NOT NULL
);

-- The engine begins each key with its client.
CREATE TABLE idempotency_record (
    package          bigint NOT NULL CONSTRAINT receipt_is_in_a_package REFERENCES package_profile,
    sequence         bigint NOT NULL,
    resolved_at      timestamptz NOT NULL,
    idempotency_key  bytea NOT NULL,
    response_payload bytea NOT NULL,
    CONSTRAINT one_receipt_a_key PRIMARY KEY (package, idempotency_key)
);

-- Every table of the engine's but the receipts.
CREATE TABLE package_row (
    package    bigint NOT NULL CONSTRAINT row_is_in_a_package REFERENCES package_profile,
    sequence   bigint NOT NULL,
    table_name text COLLATE "C" NOT NULL,
    key        bytea NOT NULL,
    value      bytea NOT NULL,
    CONSTRAINT one_row_a_key PRIMARY KEY (package, table_name, key)
);

DO $$
BEGIN
    ALTER TABLE revision ALTER content_payload SET COMPRESSION lz4;
    ALTER TABLE package_row ALTER value SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN
    -- A server built without lz4 keeps its slower default.
END
$$;
