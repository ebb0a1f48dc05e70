-- What queries, reports and reruns read. read.c reads the columns of a device and of a trial in the
-- order in which they stand here.

-- name: devices
SELECT id, name, arch, sm_count, origin, memory_bytes, l2_bytes, peak_gbps, threads_per_sm,
       shared_per_block
FROM devices ORDER BY origin <> 'measured', arch = 0, id

-- name: series
-- The current ones of kernel ?1, or of all: measured first, then those of a script, then the latest.
SELECT s.id, k.id, k.name, k.hash, k.fingerprint, k.kind, k.size_multiple, s.mode, s.verified,
       s.tuned_at, EXISTS (SELECT 1 FROM code WHERE series_id = s.id),
       d.id, d.name, d.arch, d.sm_count, d.origin, d.memory_bytes, d.l2_bytes, d.peak_gbps,
       d.threads_per_sm, d.shared_per_block
FROM kernels k
JOIN current_series s ON s.kernel_id = k.id
JOIN devices d ON d.id = s.device_id
WHERE ?1 IS NULL OR k.name = ?1
ORDER BY k.name, d.origin <> 'measured', k.kind = 'imported', s.tuned_at DESC

-- name: kernel_names
SELECT DISTINCT name FROM kernels

-- name: arguments
SELECT name, role, type, lanes, align FROM arguments WHERE kernel_id = ?1 ORDER BY position

-- name: variants
SELECT v.id, v.config, EXISTS (SELECT 1 FROM code WHERE series_id = ?2 AND variant_id = v.id)
FROM variants v WHERE kernel_id = ?1 ORDER BY id

-- name: tunings
SELECT id, nx, ny, nz, counts, bytes, winner_id, naive_us, settled_at IS NOT NULL
FROM tunings WHERE series_id = ?1 ORDER BY nx * ny * nz, nx, ny

-- name: latest_trials
-- The newest trial of each variant, whether or not it is still in the space.
SELECT t.variant_id, t.live, r.card, v.config,
       t.outcome, t.detail, t.time_us, t.spread, t.samples, t.standing, t.registers, t.blocks_per_sm,
       p.block_x, p.block_y, p.block_z, p.tile_x, p.tile_y, p.tile_z, p.grid_x, p.grid_y, p.grid_z,
       p.max_blocks, p.waves, p.shared, t.busy, t.throttled, t.sm_mhz, t.memory_mhz, max(t.run_id)
FROM trials t
JOIN variants v ON v.id = t.variant_id
JOIN plans p ON p.id = t.plan_id
JOIN runs r ON r.id = t.run_id
WHERE t.tuning_id = ?1
GROUP BY t.variant_id

-- name: picks
-- The choices at a size, narrowest first, and the trials there of configs that are pinned.
WITH wanted AS (
    SELECT purpose, variant_id, loss, 0 AS nx, 0 AS ny, 0 AS nz FROM choices WHERE tuning_id = ?1
    UNION ALL
    SELECT 'pinned', v.id, 0, n.nx, n.ny, n.nz
    FROM series s
    JOIN kernels k ON k.id = s.kernel_id
    JOIN pins n ON n.name = k.name AND n.device_id = s.device_id AND n.mode = s.mode
    JOIN variants v ON v.kernel_id = k.id AND v.config = n.config
    WHERE s.id = ?2)
SELECT w.purpose, w.variant_id, w.loss, w.nx, w.ny, w.nz, v.config, v.width,
       t.outcome, t.detail, t.time_us, t.spread, t.samples, t.standing, t.registers, t.blocks_per_sm,
       p.block_x, p.block_y, p.block_z, p.tile_x, p.tile_y, p.tile_z, p.grid_x, p.grid_y, p.grid_z,
       p.max_blocks, p.waves, p.shared
FROM wanted w
CROSS JOIN trials t ON t.tuning_id = ?1 AND t.variant_id = w.variant_id AND t.run_id = (
    SELECT max(run_id) FROM trials WHERE tuning_id = ?1 AND variant_id = w.variant_id)
JOIN variants v ON v.id = w.variant_id
JOIN plans p ON p.id = t.plan_id
WHERE t.outcome = 'ok' AND (t.live OR w.purpose = 'pinned')
ORDER BY v.width

-- name: code
SELECT c.arch, c.entry, b.id, b.data
FROM code c JOIN blobs b ON b.id = c.blob_id
WHERE c.series_id = ?1 AND c.variant_id = ?2 AND c.format = ?3
