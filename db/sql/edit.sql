-- What `pin` and `forget` change.

-- name: put_pin
INSERT OR REPLACE INTO pins VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)

-- name: clear_pins
-- A cleared pin stays as a row with no config, so that an older copy of it cannot come back.
UPDATE pins SET config = NULL, pinned_at = ?7
WHERE name = ?1 AND device_id = ?2 AND mode = ?3 AND config IS NOT NULL
  AND (?4 = 0 OR (nx, ny, nz) = (?4, ?5, ?6))

-- name: is_pinned
SELECT EXISTS (SELECT 1 FROM pins WHERE name = ?1 AND device_id = ?2 AND mode = ?3
               AND config IS NOT NULL)

-- name: doomed_tunings
SELECT u.id, u.series_id
FROM kernels k
JOIN series s ON s.kernel_id = k.id
JOIN devices d ON d.id = s.device_id
JOIN tunings u ON u.series_id = s.id
WHERE k.name = ?1 AND (?2 IS NULL OR d.name = ?2) AND (?3 IS NULL OR s.mode = ?3)
  AND (?4 = 0 OR (u.nx, u.ny, u.nz) = (?4, ?5, ?6))

-- name: forget_trials
DELETE FROM trials WHERE tuning_id = ?1

-- name: forget_tuning
DELETE FROM tunings WHERE id = ?1

-- name: forget_series
-- An emptied series stays while an older definition has results, which must not become current.
-- So does one of another name or device: it may be that of a run that has stored nothing yet.
DELETE FROM series
WHERE kernel_id IN (SELECT id FROM kernels WHERE name = ?1)
  AND device_id IN (SELECT id FROM devices WHERE ?2 IS NULL OR name = ?2)
  AND NOT EXISTS (
    SELECT 1 FROM kernels k
    JOIN series s ON s.kernel_id = k.id AND s.device_id = series.device_id
    JOIN tunings u ON u.series_id = s.id
    WHERE k.name = ?1)

-- name: sweep
DELETE FROM code WHERE series_id NOT IN (SELECT series_id FROM tunings);
DELETE FROM pins WHERE NOT EXISTS (
    SELECT 1 FROM kernels k
    JOIN series s ON s.kernel_id = k.id AND s.device_id = pins.device_id AND s.mode = pins.mode
    JOIN tunings u ON u.series_id = s.id
    WHERE k.name = pins.name);
DELETE FROM variants WHERE kernel_id NOT IN (SELECT kernel_id FROM series);
DELETE FROM arguments WHERE kernel_id NOT IN (SELECT kernel_id FROM series);
DELETE FROM kernels WHERE id NOT IN (SELECT kernel_id FROM series);
DELETE FROM blobs WHERE id NOT IN (SELECT blob_id FROM code);
DELETE FROM runs WHERE id NOT IN (SELECT run_id FROM trials);
DELETE FROM plans WHERE id NOT IN (SELECT plan_id FROM trials);
