-- What finding and loading a lookup ask beyond read.sql.

-- name: has_winner
SELECT 1
FROM tunings u
JOIN trials t ON t.tuning_id = u.id AND t.variant_id = u.winner_id AND t.live AND t.outcome = 'ok'
WHERE u.series_id = ?1 LIMIT 1

-- name: choices
SELECT purpose, variant_id FROM choices WHERE tuning_id = ?1 ORDER BY purpose <> 'winner', loss

-- name: latest_trial
SELECT live, outcome, detail, time_us, cost, spread, samples, standing, registers, blocks_per_sm,
       plan_id,
       CASE WHEN json_extract(metrics, '$.estimated') THEN 2 ELSE json_extract(metrics, '$.value') IS NOT NULL END,
       json_extract(metrics, '$.value'), json_extract(metrics, '$.energy_uj'),
       json_extract(metrics, '$.watts'), json_extract(metrics, '$.noise')
FROM trials WHERE tuning_id = ?1 AND variant_id = ?2 ORDER BY run_id DESC LIMIT 1

-- name: variant
SELECT config, width, rule FROM variants WHERE id = ?1

-- name: failures
-- What can be launched depends on the GPU and the mode: those of series ?2, or the borrower ?3 in mode ?4.
SELECT DISTINCT outcome, series_id = ?2, nx, ny, nz, n4, n5, n6 FROM failures
WHERE variant_id = ?1 AND (outcome <> 'no_launch' OR series_id = ?2 OR
                           series_id IN (SELECT id FROM series WHERE device_id = ?3 AND mode = ?4))

-- name: pins
-- The variant is 0 where the pin has no config, or one that this definition lacks.
SELECT n.around, n.nx, n.ny, n.nz, n.n4, n.n5, n.n6,
       (SELECT id FROM variants WHERE kernel_id = ?6 AND config = n.config),
       (SELECT id FROM variants WHERE kernel_id = ?6 AND config = n.onward)
FROM pins n
WHERE (n.name, n.signature, n.device_id, n.mode, n.objective) = (?1, ?2, ?3, ?4, ?5)
  AND n.config IS NOT NULL
ORDER BY n.nx * n.ny * n.nz * n.n4 * n.n5 * n.n6, n.nx, n.ny, n.nz, n.n4, n.n5
