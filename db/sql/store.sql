-- What a run writes. An upsert that changes nothing is there to return the row's id.

-- name: put_device
INSERT INTO devices (name, arch, sm_count, memory_gib, origin, memory_bytes, l2_bytes, peak_gbps,
                     threads_per_sm, shared_per_block)
VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)
ON CONFLICT DO UPDATE SET peak_gbps = iif(origin = 'measured', ?8, peak_gbps) RETURNING id

-- name: put_kernel
-- Variants for recorded strides may need more scratch memory than the script's, and then that stays.
INSERT INTO kernels VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)
ON CONFLICT DO UPDATE SET lineage = ?8, contract = iif(
    iif(json_valid(contract), json_extract(contract, '$.scratch_bytes'), 0) > json_extract(?9, '$.scratch_bytes'),
    json_set(?9, '$.scratch_bytes', json_extract(contract, '$.scratch_bytes')), ?9)
RETURNING id

-- name: put_argument
INSERT OR IGNORE INTO arguments VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, coalesce(?8, ''))

-- name: put_series
-- Replays of this very code and of other code make it NULL: not verified, but what it knew still counts.
INSERT INTO series (kernel_id, device_id, mode, verified, objective) VALUES (?1, ?2, ?3, ?4, ?5)
ON CONFLICT DO UPDATE SET verified = iif(verified = ?4, verified, NULL) RETURNING id

-- name: make_current
-- Later than any rival even if the clock was set back.
UPDATE series SET tuned_at = now, chosen_at = iif(?3, now, chosen_at)
FROM (SELECT max(?2, 1 + coalesce(max(tuned_at), 0)) AS now FROM series)
WHERE id = ?1 AND EXISTS (SELECT 1 FROM tunings WHERE series_id = ?1 AND winner_id IS NOT NULL)

-- name: put_run
-- The id is the time ?7 with random low bits, so it names and orders the run in every database that
-- it is merged into. It follows the runs that are here even if the clock was set back.
INSERT INTO runs
VALUES (max(?7 * 1024 + (random() & 1023),
            (SELECT coalesce(max(id), 0) FROM runs) + 1 + (random() & 1048575)),
        ?1, ?2, ?3, ?4, ?5, nullif(?6, ''))
RETURNING id

-- name: still_stored
-- The ids of deleted rows are given out again, so more than the ids must agree.
SELECT EXISTS (SELECT 1 FROM series s JOIN kernels k ON k.id = s.kernel_id
               WHERE s.id = ?1 AND k.id = ?2 AND k.hash = ?3 AND s.device_id = ?4 AND s.mode = ?5)
   AND (?6 = 0 OR EXISTS (SELECT 1 FROM runs WHERE id = ?6 AND started_at = ?7))

-- name: put_tuning
INSERT INTO tunings (series_id, nx, ny, nz, n4, n5, n6, elements, counts, bytes, layout, strides)
VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, coalesce(?11, ''), coalesce(?12, ''))
ON CONFLICT DO UPDATE SET settled_at = NULL RETURNING id

-- name: describe_tuning
UPDATE tunings SET telling = nullif(?2, 0) - 1, allowed = nullif(?3, 0), wanted = ?4, bytes = ?5
WHERE id = ?1 AND (telling, allowed, wanted, bytes) IS NOT (nullif(?2, 0) - 1, nullif(?3, 0), ?4, ?5)

-- name: put_variant
INSERT INTO variants (kernel_id, config, width) VALUES (?1, ?2, ?3)
ON CONFLICT DO UPDATE SET width = ?3 RETURNING id

-- name: put_rule
UPDATE variants SET rule = ?2 WHERE id = ?1 AND rule <> ?2 RETURNING 1

-- name: rank_variant
UPDATE variants SET complexity = ?2, position = ?3 WHERE id = ?1

-- name: put_plan
INSERT INTO plans VALUES (NULL, ?1) ON CONFLICT DO UPDATE SET id = id RETURNING id

-- name: put_trial
-- Each change raises the revision, by which `merge` tells the later of two copies of a trial.
INSERT OR REPLACE INTO trials
VALUES (?1, ?2, ?3, 1, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, nullif(?15, 0),
        nullif(?16, 0), ?9, coalesce((SELECT revision + 1 FROM trials
                                      WHERE tuning_id = ?1 AND variant_id = ?2 AND run_id = ?3), 0),
        nullif(?17, 0),
        nullif(json_patch('{}', json_object('estimated', nullif(?19, 0), 'value', ?20,
            'energy_uj', nullif(?21, 0), 'watts', nullif(?22, 0), 'noise', nullif(?23, 0))), '{}'),
        coalesce((SELECT ordinal FROM trials WHERE tuning_id = ?1 AND variant_id = ?2 AND run_id = ?3), ?18))

-- name: set_live
UPDATE trials SET live = NOT live, revision = revision + 1
WHERE tuning_id = ?1 AND variant_id = ?2 AND live <> (?3 AND run_id = (
    SELECT max(run_id) FROM trials WHERE tuning_id = ?1 AND variant_id = ?2))

-- name: clear_standings
UPDATE trials SET standing = 0 WHERE tuning_id = ?1 AND live AND standing

-- name: fastest
SELECT variant_id FROM trials WHERE tuning_id = ?1 AND live AND outcome = 'ok'
ORDER BY coalesce(cost, time_us) LIMIT 1

-- name: settle
UPDATE tunings SET winner_id = nullif(?2, 0), naive_us = coalesce(nullif(?3, 0), naive_us),
                   settled_at = max(?4, final_at + 1), final_at = max(?4, final_at + 1),
                   final_winner_id = nullif(?2, 0),
                   final_field = (SELECT field FROM fields WHERE tuning_id = ?1)
WHERE id = ?1

-- name: reinstate
UPDATE tunings SET winner_id = nullif(?2, 0), final_winner_id = nullif(?2, 0), final_field = '',
                   settled_at = NULL
WHERE id = ?1

-- name: reelect
-- For a size whose space has changed but which was not raced again. A winner keeps a tie, and a
-- variant with no code, as after a run that was cut short, cannot be launched and so cannot win.
UPDATE tunings SET settled_at = NULL, winner_id = (
    SELECT t.variant_id FROM trials t JOIN tunings u ON u.id = t.tuning_id
    WHERE t.tuning_id = ?1 AND t.live AND t.outcome = 'ok'
      AND (t.variant_id IN (SELECT variant_id FROM code WHERE series_id = u.series_id)
           OR NOT EXISTS (SELECT 1 FROM code WHERE series_id = u.series_id))
    ORDER BY coalesce(t.cost, t.time_us) * iif(t.variant_id = u.winner_id, 0.985, 1)
    LIMIT 1)
WHERE id = ?1

-- name: find_blob
SELECT id FROM blobs WHERE hash = ?1

-- name: put_blob
INSERT INTO blobs (hash, data) VALUES (?1, ?2) RETURNING id

-- name: put_code
INSERT OR REPLACE INTO code VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, 0, 0)

-- name: unported_variants
SELECT DISTINCT c.variant_id
FROM tunings u JOIN choices c ON c.tuning_id = u.id
WHERE u.series_id = ?1 AND NOT EXISTS (
    SELECT 1 FROM code WHERE series_id = ?1 AND variant_id = c.variant_id AND format = 'ptx')
