-- The tables, which docs/schema.md describes. Each format is a step named after its number, which
-- format.c runs on every older database; a step that was released never changes. views.sql follows.

-- name: format_1
CREATE TABLE devices (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    arch INTEGER NOT NULL,
    sm_count INTEGER NOT NULL,
    memory_gib INTEGER NOT NULL,
    origin TEXT NOT NULL CHECK (origin IN ('measured', 'replayed', 'imported')),
    memory_bytes INTEGER NOT NULL,
    l2_bytes INTEGER NOT NULL,
    peak_gbps REAL NOT NULL,
    threads_per_sm INTEGER NOT NULL,
    shared_per_block INTEGER NOT NULL,
    UNIQUE (name, arch, sm_count, memory_gib, origin)
);

CREATE TABLE kernels (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    hash TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    kind TEXT NOT NULL,
    size_multiple INTEGER NOT NULL,
    UNIQUE (name, hash)
);

CREATE TABLE arguments (
    kernel_id INTEGER NOT NULL REFERENCES kernels,
    position INTEGER NOT NULL,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    type TEXT NOT NULL,
    lanes INTEGER NOT NULL,
    align INTEGER NOT NULL,
    PRIMARY KEY (kernel_id, position)
) WITHOUT ROWID;

CREATE TABLE variants (
    id INTEGER PRIMARY KEY,
    kernel_id INTEGER NOT NULL REFERENCES kernels,
    config TEXT NOT NULL,
    width INTEGER NOT NULL,
    complexity INTEGER NOT NULL DEFAULT 0,
    position INTEGER NOT NULL DEFAULT 0,
    UNIQUE (kernel_id, config)
);

CREATE TABLE series (
    id INTEGER PRIMARY KEY,
    kernel_id INTEGER NOT NULL REFERENCES kernels,
    device_id INTEGER NOT NULL REFERENCES devices,
    mode TEXT NOT NULL,
    verified INTEGER NOT NULL,
    tuned_at INTEGER,
    UNIQUE (kernel_id, device_id, mode)
);

CREATE TABLE tunings (
    id INTEGER PRIMARY KEY,
    series_id INTEGER NOT NULL REFERENCES series,
    nx INTEGER NOT NULL,
    ny INTEGER NOT NULL,
    nz INTEGER NOT NULL,
    counts TEXT NOT NULL,
    bytes INTEGER NOT NULL,
    winner_id INTEGER REFERENCES variants,
    naive_us REAL,
    settled_at INTEGER,
    final_at INTEGER NOT NULL DEFAULT 0,
    final_winner_id INTEGER REFERENCES variants,
    final_field TEXT NOT NULL DEFAULT '',
    UNIQUE (series_id, nx, ny, nz)
);

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    started_at INTEGER NOT NULL,
    card TEXT NOT NULL,
    driver TEXT,
    nvrtc TEXT,
    gridtune TEXT NOT NULL,
    driver_release TEXT
);

CREATE TABLE plans (
    id INTEGER PRIMARY KEY,
    block_x INTEGER NOT NULL, block_y INTEGER NOT NULL, block_z INTEGER NOT NULL,
    tile_x INTEGER NOT NULL, tile_y INTEGER NOT NULL, tile_z INTEGER NOT NULL,
    grid_x INTEGER NOT NULL, grid_y INTEGER NOT NULL, grid_z INTEGER NOT NULL,
    max_blocks INTEGER NOT NULL,
    waves INTEGER NOT NULL,
    shared INTEGER NOT NULL,
    UNIQUE (block_x, block_y, block_z, tile_x, tile_y, tile_z, grid_x, grid_y, grid_z,
            max_blocks, waves, shared)
);

CREATE TABLE trials (
    tuning_id INTEGER NOT NULL REFERENCES tunings,
    variant_id INTEGER NOT NULL REFERENCES variants,
    run_id INTEGER NOT NULL REFERENCES runs,
    live INTEGER NOT NULL,
    outcome TEXT NOT NULL,
    detail TEXT,
    time_us REAL,
    spread REAL NOT NULL,
    samples INTEGER NOT NULL,
    standing INTEGER NOT NULL,
    plan_id INTEGER NOT NULL REFERENCES plans,
    registers INTEGER NOT NULL,
    blocks_per_sm INTEGER NOT NULL,
    busy INTEGER NOT NULL DEFAULT 0,
    throttled INTEGER NOT NULL DEFAULT 0,
    sm_mhz INTEGER,
    memory_mhz INTEGER,
    placing INTEGER NOT NULL DEFAULT 0,
    revision INTEGER NOT NULL DEFAULT 0,
    CHECK ((outcome = 'ok') = (time_us IS NOT NULL)),
    PRIMARY KEY (tuning_id, variant_id, run_id)
) WITHOUT ROWID;

CREATE INDEX failures ON trials (variant_id) WHERE outcome IN ('wrong', 'crash');

CREATE TABLE blobs (
    id INTEGER PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE,
    data BLOB NOT NULL
);

CREATE TABLE code (
    series_id INTEGER NOT NULL REFERENCES series,
    variant_id INTEGER NOT NULL REFERENCES variants,
    format TEXT NOT NULL CHECK (format IN ('source', 'cubin', 'ptx')),
    arch INTEGER NOT NULL,
    entry TEXT NOT NULL,
    blob_id INTEGER NOT NULL REFERENCES blobs,
    stored_at INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (series_id, variant_id, format)
) WITHOUT ROWID;

CREATE TABLE choices (
    tuning_id INTEGER NOT NULL REFERENCES tunings,
    purpose TEXT NOT NULL CHECK (purpose IN ('winner', 'onward', 'narrower')),
    variant_id INTEGER NOT NULL REFERENCES variants,
    loss REAL NOT NULL,
    PRIMARY KEY (tuning_id, purpose, variant_id)
) WITHOUT ROWID;

CREATE TABLE pins (
    name TEXT NOT NULL,
    device_id INTEGER NOT NULL REFERENCES devices,
    mode TEXT NOT NULL,
    nx INTEGER NOT NULL,
    ny INTEGER NOT NULL,
    nz INTEGER NOT NULL,
    config TEXT,
    pinned_at INTEGER NOT NULL,
    PRIMARY KEY (name, device_id, mode, nx, ny, nz)
) WITHOUT ROWID;

CREATE VIEW current_series AS
SELECT s.*
FROM series s JOIN kernels k ON k.id = s.kernel_id
WHERE s.tuned_at IS NOT NULL AND s.kernel_id = (
    SELECT rival.id
    FROM kernels rival JOIN series r ON r.kernel_id = rival.id AND r.device_id = s.device_id
    WHERE rival.name = k.name
    ORDER BY r.tuned_at DESC, rival.hash DESC LIMIT 1);

CREATE VIEW fields AS
SELECT u.id AS tuning_id, (
    SELECT printf('%d %d %d', count(*), sum(run_id % 1000000007), sum(revision))
    FROM trials WHERE tuning_id = u.id AND live) AS field
FROM tunings u;

CREATE VIEW winning_cards AS
SELECT u.id AS tuning_id, r.card
FROM tunings u
JOIN trials t ON t.tuning_id = u.id AND t.variant_id = u.winner_id AND t.live
JOIN runs r ON r.id = t.run_id;

CREATE VIEW winners AS
SELECT k.name AS kernel, d.name AS device, d.origin, s.mode, u.nx, u.ny, u.nz, v.config,
       t.time_us, t.spread, u.naive_us, s.verified, u.settled_at IS NOT NULL AS settled
FROM current_series s
JOIN kernels k ON k.id = s.kernel_id
JOIN devices d ON d.id = s.device_id
JOIN tunings u ON u.series_id = s.id
JOIN variants v ON v.id = u.winner_id
JOIN trials t ON t.tuning_id = u.id AND t.variant_id = v.id AND t.live AND t.outcome = 'ok';

-- name: format_2
-- The temporary views of format_1.sql are there. A table whose key changes is made anew.
DROP VIEW main.winners;
DROP VIEW main.winning_cards;
DROP VIEW main.fields;
DROP VIEW main.current_series;
DROP INDEX main.failures;

CREATE TABLE main.new_kernels (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    hash TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    kind TEXT NOT NULL,
    size_multiple INTEGER NOT NULL,
    signature TEXT NOT NULL,
    types TEXT NOT NULL,
    lineage TEXT NOT NULL,
    contract TEXT NOT NULL,
    UNIQUE (name, hash)
);
INSERT INTO new_kernels SELECT * FROM temp.kernels;

CREATE TABLE main.new_series (
    id INTEGER PRIMARY KEY,
    kernel_id INTEGER NOT NULL REFERENCES kernels,
    device_id INTEGER NOT NULL REFERENCES devices,
    mode TEXT NOT NULL,
    verified INTEGER,
    tuned_at INTEGER,
    objective TEXT NOT NULL,
    chosen_at INTEGER,
    UNIQUE (kernel_id, device_id, mode, objective)
);
INSERT INTO new_series SELECT * FROM temp.series;

CREATE TABLE main.new_tunings (
    id INTEGER PRIMARY KEY,
    series_id INTEGER NOT NULL REFERENCES series,
    nx INTEGER NOT NULL, ny INTEGER NOT NULL, nz INTEGER NOT NULL,
    n4 INTEGER NOT NULL, n5 INTEGER NOT NULL, n6 INTEGER NOT NULL,
    layout TEXT NOT NULL DEFAULT '',
    elements INTEGER NOT NULL,
    counts TEXT NOT NULL,
    bytes INTEGER NOT NULL,
    winner_id INTEGER REFERENCES variants,
    naive_us REAL,
    settled_at INTEGER,
    final_at INTEGER NOT NULL DEFAULT 0,
    final_winner_id INTEGER REFERENCES variants,
    final_field TEXT NOT NULL DEFAULT '',
    telling INTEGER,
    allowed INTEGER,
    wanted INTEGER NOT NULL DEFAULT 0,
    strides TEXT NOT NULL DEFAULT '',
    UNIQUE (series_id, elements, nx, ny, nz, n4, n5, n6, layout)
);
INSERT INTO new_tunings SELECT * FROM temp.tunings;

CREATE TABLE main.new_plans (id INTEGER PRIMARY KEY, "plan" TEXT NOT NULL UNIQUE);
INSERT INTO new_plans SELECT * FROM temp.plans;

CREATE TABLE main.new_choices (
    tuning_id INTEGER NOT NULL REFERENCES tunings,
    purpose TEXT NOT NULL,
    variant_id INTEGER NOT NULL REFERENCES variants,
    loss REAL NOT NULL,
    PRIMARY KEY (tuning_id, purpose, variant_id)
) WITHOUT ROWID;
INSERT INTO new_choices SELECT * FROM temp.choices;

CREATE TABLE main.new_pins (
    name TEXT NOT NULL,
    signature TEXT NOT NULL,
    device_id INTEGER NOT NULL REFERENCES devices,
    mode TEXT NOT NULL,
    objective TEXT NOT NULL,
    around INTEGER NOT NULL,
    nx INTEGER NOT NULL, ny INTEGER NOT NULL, nz INTEGER NOT NULL,
    n4 INTEGER NOT NULL, n5 INTEGER NOT NULL, n6 INTEGER NOT NULL,
    config TEXT,
    onward TEXT,
    pinned_at INTEGER NOT NULL,
    PRIMARY KEY (name, signature, device_id, mode, objective, around, nx, ny, nz, n4, n5, n6)
) WITHOUT ROWID;
INSERT INTO new_pins SELECT * FROM temp.pins;

-- name: format_2_in_place
-- The temporary views are gone.
DROP TABLE kernels;
DROP TABLE series;
DROP TABLE tunings;
DROP TABLE plans;
DROP TABLE choices;
DROP TABLE pins;
ALTER TABLE new_kernels RENAME TO kernels;
ALTER TABLE new_series RENAME TO series;
ALTER TABLE new_tunings RENAME TO tunings;
ALTER TABLE new_plans RENAME TO plans;
ALTER TABLE new_choices RENAME TO choices;
ALTER TABLE new_pins RENAME TO pins;

ALTER TABLE arguments ADD COLUMN detail TEXT NOT NULL DEFAULT '';
ALTER TABLE variants ADD COLUMN rule TEXT NOT NULL DEFAULT '';
ALTER TABLE code ADD COLUMN suffix TEXT NOT NULL DEFAULT '';
ALTER TABLE code ADD COLUMN start INTEGER NOT NULL DEFAULT 0;
ALTER TABLE code ADD COLUMN bytes INTEGER NOT NULL DEFAULT 0;
ALTER TABLE trials ADD COLUMN cost REAL;
ALTER TABLE trials ADD COLUMN metrics TEXT;
ALTER TABLE trials ADD COLUMN ordinal INTEGER;
CREATE INDEX failed_trials ON trials (variant_id) WHERE outcome <> 'ok';

-- name: format
PRAGMA user_version

-- name: identify
SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master),
       (SELECT count(*) FROM sqlite_master WHERE type = 'table' AND name IN (
           'devices', 'kernels', 'arguments', 'variants', 'series', 'tunings', 'runs', 'plans',
           'trials', 'blobs', 'code', 'choices', 'pins')) = 13
FROM pragma_application_id, pragma_user_version

-- name: settings
SELECT key, type, value FROM json_each(?1)

-- name: numbers
SELECT fullkey, iif(type = 'integer', atom, -1) FROM json_tree(?1) WHERE atom <> 0
