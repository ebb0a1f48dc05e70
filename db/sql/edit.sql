-- What `pin` and `forget` change. A pin's first five parameters are its series', and the next six a size.

-- name: put_pin
INSERT OR REPLACE INTO pins VALUES (?1, ?2, ?3, ?4, ?5, ?12, ?6, ?7, ?8, ?9, ?10, ?11, ?13, ?14, ?15)

-- name: clear_pins
-- A cleared pin stays as a row with no config, so that an older copy of it cannot come back.
UPDATE pins SET config = NULL, onward = NULL, pinned_at = ?12
WHERE (name, signature, device_id, mode, objective) = (?1, ?2, ?3, ?4, ?5) AND config IS NOT NULL
  AND (?6 = 0 OR NOT around AND config <> '' AND (nx, ny, nz, n4, n5, n6) = (?6, ?7, ?8, ?9, ?10, ?11))

-- name: clear_anchors
UPDATE pins SET config = NULL, onward = NULL, pinned_at = ?6
WHERE (name, signature, device_id, mode, objective) = (?1, ?2, ?3, ?4, ?5) AND config IS NOT NULL
  AND (around OR config = '')

-- name: is_anchor
SELECT 1 FROM pins
WHERE (name, signature, device_id, mode, objective) = (?1, ?2, ?3, ?4, ?5) AND config IS NOT NULL
  AND around AND (nx, ny, nz, n4, n5, n6) = (?6, ?7, ?8, ?9, ?10, ?11)

-- name: is_pinned
SELECT EXISTS (SELECT 1 FROM pins
               WHERE (name, signature, device_id, mode, objective) = (?1, ?2, ?3, ?4, ?5) AND config <> '')

-- name: doomed_tunings
SELECT u.id, k.id, s.objective, k.types, d.origin
FROM kernels k
JOIN series s ON s.kernel_id = k.id
JOIN devices d ON d.id = s.device_id
JOIN tunings u ON u.series_id = s.id
WHERE k.name = ?1 AND (?2 IS NULL OR d.name = ?2) AND (?3 IS NULL OR s.mode = ?3)
  AND (?4 IS NULL OR d.origin = ?4)
  AND (?5 = 0 OR (u.nx, u.ny, u.nz, u.n4, u.n5, u.n6) = (?5, ?6, ?7, ?8, ?9, ?10))
ORDER BY k.id

-- name: forget_trials
DELETE FROM trials WHERE tuning_id = ?1

-- name: forget_tuning
DELETE FROM tunings WHERE id = ?1

-- name: forget_series
-- An emptied series stays while another definition has results, which must not become current.
-- So does one of another name or device: it may be that of a run that has stored nothing yet.
DELETE FROM series
WHERE id IN (SELECT s.id FROM kernels k JOIN series s ON s.kernel_id = k.id
             JOIN devices d ON d.id = s.device_id
             WHERE k.name = ?1 AND (?2 IS NULL OR d.name = ?2) AND (?3 IS NULL OR d.origin = ?3)
               AND NOT EXISTS (
                   SELECT 1 FROM kernels rival
                   JOIN series r ON r.kernel_id = rival.id JOIN tunings u ON u.series_id = r.id
                   WHERE rival.name = ?1 AND rival.signature = k.signature
                     AND (r.device_id = s.device_id OR rival.id <> k.id AND d.origin = 'measured')))

-- name: sweep
DELETE FROM code WHERE series_id NOT IN (SELECT series_id FROM tunings);
DELETE FROM pins WHERE NOT EXISTS (
    SELECT 1 FROM kernels k
    JOIN series s ON s.kernel_id = k.id AND s.device_id = pins.device_id AND s.mode = pins.mode
                 AND s.objective = pins.objective
    JOIN tunings u ON u.series_id = s.id
    WHERE k.name = pins.name AND k.signature = pins.signature);
DELETE FROM variants WHERE kernel_id NOT IN (SELECT kernel_id FROM series);
DELETE FROM arguments WHERE kernel_id NOT IN (SELECT kernel_id FROM series);
DELETE FROM kernels WHERE id NOT IN (SELECT kernel_id FROM series);
DELETE FROM blobs WHERE id NOT IN (SELECT blob_id FROM code);
DELETE FROM runs WHERE id NOT IN (SELECT run_id FROM trials);
DELETE FROM plans WHERE id NOT IN (SELECT plan_id FROM trials);
