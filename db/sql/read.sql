-- What queries, reports and reruns read. read.c reads the columns of a device and of a trial in the
-- order in which they stand here.

-- name: devices
SELECT id, name, arch, sm_count, origin, memory_bytes, l2_bytes, peak_gbps, threads_per_sm,
       shared_per_block
FROM devices ORDER BY origin <> 'measured', arch = 0, id

-- name: series
-- The current ones of kernel ?1, or of all: measured first, then those of a script, then the latest.
-- With a hash ?2, those of that definition instead, and for each other signature and device, those of
-- the latest accepted definition of its lineage.
WITH kin AS (
    SELECT s.*, k.signature
    FROM kernels given
    JOIN kernels k ON k.name = given.name AND k.lineage = given.lineage
    JOIN series s ON s.kernel_id = k.id
    WHERE given.name = ?1 AND given.hash = ?2
      AND (k.id = given.id OR k.signature NOT IN (given.signature, '') AND s.tuned_at IS NOT NULL)),
answering AS (
    SELECT s.id, s.outdated, s.superseded FROM kernels k JOIN current_series s ON s.kernel_id = k.id
    WHERE ?2 IS NULL AND (?1 IS NULL OR k.name = ?1)
    UNION ALL
    SELECT id, kernel_id <> (SELECT kernel_id FROM kin WHERE signature = s.signature
                             ORDER BY tuned_at DESC LIMIT 1), NULL
    FROM kin s
    WHERE kernel_id = (SELECT kernel_id FROM kin WHERE signature = s.signature AND device_id = s.device_id
                       ORDER BY tuned_at DESC LIMIT 1))
SELECT s.id, k.id, k.name, k.hash, k.fingerprint, k.kind, k.signature, k.types, k.lineage, s.objective,
       s.mode, s.verified, a.outdated, coalesce(a.superseded, a.outdated AND k.lineage <> ''),
       NOT EXISTS (SELECT 1 FROM tunings
                   WHERE series_id = s.id AND winner_id IS NOT NULL AND telling IS NOT 0),
       s.tuned_at, s.chosen_at,
       EXISTS (SELECT 1 FROM code WHERE series_id = s.id),
       d.id, d.name, d.arch, d.sm_count, d.origin, d.memory_bytes, d.l2_bytes, d.peak_gbps,
       d.threads_per_sm, d.shared_per_block
FROM answering a
CROSS JOIN series s ON s.id = a.id
JOIN kernels k ON k.id = s.kernel_id
JOIN devices d ON d.id = s.device_id
ORDER BY k.name, d.origin <> 'measured', k.signature = '', s.tuned_at DESC

-- name: hint_series
-- Of name ?1, for objective ?2 or for time: on each device, the definitions that were raced last.
SELECT s.id, d.id, d.name, d.arch, d.sm_count, d.origin, d.memory_bytes, d.l2_bytes, d.peak_gbps,
       d.threads_per_sm, d.shared_per_block
FROM kernels k JOIN series s ON s.kernel_id = k.id JOIN devices d ON d.id = s.device_id
WHERE k.name = ?1 AND s.objective IN ('', ?2) AND k.id = (
    SELECT rival.id
    FROM kernels rival JOIN series r ON r.kernel_id = rival.id JOIN tunings u ON u.series_id = r.id
    WHERE rival.name = ?1 AND rival.signature = k.signature AND r.device_id = d.id
      AND u.winner_id IS NOT NULL
    ORDER BY u.final_at DESC LIMIT 1)

-- name: rival_service
-- At a size, of the current definition if that is not ?1, where results of origin ?2 that are checked
-- or not (?3) would displace it.
SELECT max(1 + (s.verified IS 1 AND u.telling IS NOT 0))
FROM definitions c
JOIN series s ON s.kernel_id = c.current_id AND s.tuned_at IS NOT NULL
JOIN devices d ON d.id = s.device_id
JOIN tunings u ON u.series_id = s.id AND u.winner_id IS NOT NULL
WHERE c.kernel_id = ?1 AND c.current_id <> ?1 AND (d.origin = ?2 OR d.origin = 'measured' AND ?3)
  AND (u.nx, u.ny, u.nz, u.n4, u.n5, u.n6) = (?4, ?5, ?6, ?7, ?8, ?9)

-- name: has_unaccepted
SELECT 1 FROM kernels k JOIN series s ON s.kernel_id = k.id JOIN tunings u ON u.series_id = s.id
WHERE k.name = ?1 AND s.tuned_at IS NULL AND u.winner_id IS NOT NULL LIMIT 1

-- name: kernel_names
SELECT DISTINCT name FROM kernels

-- name: arguments
SELECT name, role, type, lanes, align, detail FROM arguments WHERE kernel_id = ?1 ORDER BY position

-- name: contract
SELECT contract FROM series s JOIN kernels k ON k.id = s.kernel_id WHERE s.id = ?1

-- name: variants
SELECT v.id, v.config, EXISTS (SELECT 1 FROM code WHERE series_id = ?2 AND variant_id = v.id), v.rule
FROM variants v WHERE kernel_id = ?1 ORDER BY id

-- name: tunings
-- Of series ?1, with ?2 to ?3 elements.
SELECT id, series_id, nx, ny, nz, n4, n5, n6, counts, bytes, winner_id, naive_us,
       settled_at IS NOT NULL, coalesce(telling + 1, 0), allowed, wanted, layout, strides
FROM tunings WHERE series_id = ?1 AND elements BETWEEN ?2 AND ?3
ORDER BY elements, nx, ny, nz, n4, n5, layout

-- name: kernel_series
SELECT s.id, d.id, d.name, d.arch, d.sm_count, d.origin, d.memory_bytes, d.l2_bytes, d.peak_gbps,
       d.threads_per_sm, d.shared_per_block
FROM series s JOIN devices d ON d.id = s.device_id WHERE s.kernel_id = ?1

-- name: latest_trials
-- The newest trial of each variant, whether or not it is still in the space.
SELECT t.variant_id, t.live, r.card, v.config,
       t.outcome, t.detail, t.time_us, t.cost, t.spread, t.samples, t.standing, t.registers,
       t.blocks_per_sm, t.plan_id,
       CASE WHEN json_extract(metrics, '$.estimated') THEN 2 ELSE json_extract(metrics, '$.value') IS NOT NULL END,
       json_extract(metrics, '$.value'), json_extract(metrics, '$.energy_uj'),
       json_extract(metrics, '$.watts'), json_extract(metrics, '$.noise'),
       t.busy, t.throttled, t.sm_mhz, t.memory_mhz, max(t.run_id)
FROM trials t
JOIN variants v ON v.id = t.variant_id
JOIN runs r ON r.id = t.run_id
WHERE t.tuning_id = ?1
GROUP BY t.variant_id

-- name: time_winner
SELECT u.winner_id FROM series s JOIN tunings u ON u.series_id = s.id
WHERE (s.kernel_id, s.device_id, s.mode, s.objective) = (?1, ?2, ?3, '')
  AND (u.nx, u.ny, u.nz, u.n4, u.n5, u.n6, u.layout) = (?4, ?5, ?6, ?7, ?8, ?9, coalesce(?10, ''))

-- name: has_hidden_failure
SELECT 1 FROM variants v CROSS JOIN failures f ON f.variant_id = v.id
WHERE v.kernel_id = ?2 AND f.outcome <> 'no_launch'
  AND NOT EXISTS (SELECT 1 FROM tunings u CROSS JOIN trials t ON t.tuning_id = u.id AND t.variant_id = v.id
                  WHERE u.series_id = ?1 AND t.live AND t.outcome <> 'ok'
                    AND (u.nx, u.ny, u.nz, u.n4, u.n5, u.n6) = (f.nx, f.ny, f.nz, f.n4, f.n5, f.n6))
  AND EXISTS (SELECT 1 FROM tunings u CROSS JOIN trials t ON t.tuning_id = u.id AND t.variant_id = v.id
              WHERE u.series_id = ?1 AND t.live AND t.outcome = 'ok')
LIMIT 1

-- name: plan
SELECT "plan" FROM plans WHERE id = ?1

-- name: toolchains
SELECT DISTINCT nvrtc, driver, driver_release FROM runs
WHERE id IN (SELECT run_id FROM trials WHERE tuning_id = ?1 AND live) AND driver IS NOT NULL
ORDER BY 1, 2, 3

-- name: winner_toolchain
SELECT nvrtc, driver, driver_release FROM runs
WHERE id = (SELECT max(run_id) FROM trials WHERE tuning_id = ?1 AND variant_id = ?2)

-- name: code
SELECT c.arch, c.suffix, c.entry, b.id, c.start, c.bytes, b.data
FROM code c JOIN blobs b ON b.id = c.blob_id
WHERE c.series_id = ?1 AND c.variant_id = ?2 AND c.format = ?3
