-- Cuts a copy of a database down to what answers calls.

-- name: ship_begin
CREATE TEMP TABLE entries (series_id, tuning_id, variant_id, PRIMARY KEY (tuning_id, variant_id));
CREATE TEMP TABLE places (series_id, variant_id, format, start, bytes, blob_id,
                          PRIMARY KEY (series_id, variant_id, format));

-- name: ship_keep
INSERT OR IGNORE INTO entries VALUES (?1, ?2, ?3)

-- name: ship_prune
-- A kept variant's failures stay wherever they happened, with any pass that undoes them, or an
-- answer would become verified that was not. A series that is left with only those answers nothing.
DELETE FROM trials
WHERE (tuning_id, variant_id) NOT IN (SELECT tuning_id, variant_id FROM entries)
  AND (tuning_id, variant_id) NOT IN (
      SELECT tuning_id, variant_id FROM failures WHERE variant_id IN (SELECT variant_id FROM entries));
DELETE FROM trials
WHERE outcome = 'ok' AND run_id < (SELECT max(run_id) FROM trials later
                                   WHERE later.tuning_id = trials.tuning_id
                                     AND later.variant_id = trials.variant_id);
DELETE FROM choices WHERE (tuning_id, variant_id) NOT IN (SELECT tuning_id, variant_id FROM entries);
DELETE FROM tunings WHERE id NOT IN (SELECT tuning_id FROM trials);
UPDATE tunings SET winner_id = NULL WHERE id NOT IN (SELECT tuning_id FROM entries);
UPDATE tunings SET allowed = NULL, wanted = 0,
                   final_winner_id = iif(final_winner_id IN (SELECT variant_id FROM entries),
                                         final_winner_id, NULL);
DELETE FROM series WHERE id NOT IN (SELECT series_id FROM tunings);
UPDATE series SET tuned_at = NULL, chosen_at = NULL WHERE id NOT IN (SELECT series_id FROM entries);
DELETE FROM code WHERE (series_id, variant_id) NOT IN (SELECT series_id, variant_id FROM entries);
DELETE FROM variants WHERE id NOT IN (SELECT variant_id FROM entries);
DELETE FROM pins WHERE NOT EXISTS (
    SELECT 1 FROM kernels k JOIN series s ON s.kernel_id = k.id AND s.tuned_at IS NOT NULL
    WHERE (k.name, k.signature, s.device_id, s.mode, s.objective)
        = (pins.name, pins.signature, pins.device_id, pins.mode, pins.objective));
DELETE FROM arguments WHERE kernel_id NOT IN (SELECT kernel_id FROM series);
DELETE FROM kernels WHERE id NOT IN (SELECT kernel_id FROM series);
DELETE FROM devices WHERE id NOT IN (SELECT device_id FROM series);
DELETE FROM runs WHERE id NOT IN (SELECT run_id FROM trials);
DELETE FROM plans WHERE id NOT IN (SELECT plan_id FROM trials);

-- name: ship_code
-- What is alike comes together.
SELECT c.series_id, c.variant_id, c.format
FROM code c JOIN series s ON s.id = c.series_id
ORDER BY s.kernel_id, c.format, c.blob_id, c.start, c.series_id, c.variant_id

-- name: ship_place
INSERT INTO places VALUES (?1, ?2, ?3, ?4, ?5, NULL)

-- name: ship_close_bundle
UPDATE places SET blob_id = ?1 WHERE blob_id IS NULL

-- name: ship_end
UPDATE code SET blob_id = p.blob_id, start = p.start, bytes = p.bytes
FROM places p
WHERE (p.series_id, p.variant_id, p.format) = (code.series_id, code.variant_id, code.format);
DELETE FROM blobs WHERE id NOT IN (SELECT blob_id FROM code);

-- name: ship_rows
-- Into a new database, which so has no gaps.
INSERT INTO main.devices SELECT * FROM source.devices;
INSERT INTO main.kernels SELECT * FROM source.kernels;
INSERT INTO main.arguments SELECT * FROM source.arguments;
INSERT INTO main.variants SELECT * FROM source.variants;
INSERT INTO main.series SELECT * FROM source.series;
INSERT INTO main.tunings SELECT * FROM source.tunings;
INSERT INTO main.runs SELECT * FROM source.runs;
INSERT INTO main.plans SELECT * FROM source.plans;
INSERT INTO main.trials SELECT * FROM source.trials;
INSERT INTO main.blobs SELECT * FROM source.blobs;
INSERT INTO main.code SELECT * FROM source.code;
INSERT INTO main.choices SELECT * FROM source.choices;
INSERT INTO main.pins SELECT * FROM source.pins;
CREATE VIEW main.shipped AS SELECT 1;

-- name: is_shipped
SELECT count(*) FROM sqlite_master WHERE name = 'shipped'

-- name: unship
DROP VIEW IF EXISTS shipped
