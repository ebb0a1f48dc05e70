-- Works out the `choices` of a size from its trials, so that a query need not read any of them.
-- Where a series has code at all, only variants whose code is stored can be chosen. A time from
-- another card than the winner's has met it in no final, so it must be 5% better to be preferred.

-- name: won_tunings
-- Those of series ?1 from the size below tuning ?2 to the one above it, or with 0 all of them.
-- Only the script's layout has gaps between its sizes.
WITH won AS NOT MATERIALIZED (
    SELECT u.*, coalesce(t.cost, t.time_us) AS cost
    FROM tunings u
    CROSS JOIN trials t ON t.tuning_id = u.id AND t.variant_id = u.winner_id
    WHERE u.series_id = ?1 AND t.live AND t.outcome = 'ok'
      AND (?2 = 0 OR u.layout = (SELECT layout FROM tunings WHERE id = ?2))),
middle AS (SELECT elements FROM tunings WHERE id = ?2)
SELECT id, winner_id, cost, (elements = nx OR ?3) AND layout = '' FROM won
WHERE elements BETWEEN
    coalesce((SELECT elements FROM won WHERE elements < (SELECT * FROM middle)
              ORDER BY elements DESC LIMIT 1), 0) AND
    coalesce((SELECT elements FROM won WHERE elements > (SELECT * FROM middle)
              ORDER BY elements LIMIT 1), 1 << 62)
ORDER BY layout, elements, nx, ny, nz, n4, n5

-- name: sibling_series
SELECT id FROM series WHERE kernel_id = ?1

-- name: clear_choices
DELETE FROM choices WHERE tuning_id = ?1

-- name: put_choice
INSERT INTO choices VALUES (?1, ?2, ?3, max(0, ?4))

-- name: fallbacks
-- The winner ?3, and then the others by cost. Each has failed nowhere (0), elsewhere or here (2).
SELECT t.variant_id, coalesce(t.cost, t.time_us), v.width, v.rule, t.plan_id,
       (SELECT max(iif((f.nx, f.ny, f.nz, f.n4, f.n5, f.n6) = (u.nx, u.ny, u.nz, u.n4, u.n5, u.n6), 2,
                       f.outcome <> 'no_launch'))
        FROM failures f WHERE f.variant_id = v.id)
FROM code c
CROSS JOIN tunings u ON u.id = ?1
CROSS JOIN trials t ON t.tuning_id = ?1 AND t.variant_id = c.variant_id
JOIN variants v ON v.id = t.variant_id
JOIN runs r ON r.id = t.run_id
WHERE c.series_id = ?2 AND c.format = 'source' AND t.live AND t.outcome = 'ok'
ORDER BY t.variant_id <> ?3,
         coalesce(t.cost, t.time_us) *
             iif(r.card = (SELECT card FROM winning_cards WHERE tuning_id = ?1), 1, 1.05),
         v.config

-- name: choose_onward
-- For the sizes between two tuned ones: the config whose worse loss at the two is least, and if it can
-- be one that the script does not tie to sizes. Losses within half a percent are noise, and there a
-- winner is preferred.
INSERT INTO choices
SELECT ?1, 'onward', a.variant_id,
       max(0, coalesce(a.cost, a.time_us) / ?3 - 1, coalesce(b.cost, b.time_us) / ?5 - 1) AS loss
FROM trials a
JOIN trials b ON b.tuning_id = ?4 AND b.variant_id = a.variant_id AND b.live AND b.outcome = 'ok'
JOIN variants v ON v.id = a.variant_id
JOIN runs ra ON ra.id = a.run_id
JOIN runs rb ON rb.id = b.run_id
WHERE a.tuning_id = ?1 AND a.live AND a.outcome = 'ok'
  AND NOT EXISTS (SELECT 1 FROM failures WHERE variant_id = a.variant_id AND outcome <> 'no_launch')
  AND (EXISTS (SELECT 1 FROM code WHERE series_id = ?2 AND variant_id = a.variant_id)
       OR NOT EXISTS (SELECT 1 FROM code WHERE series_id = ?2))
ORDER BY instr(v.rule, '"reads_size"') > 0,
         loss - 0.005 * (a.variant_id IN (SELECT winner_id FROM tunings WHERE id IN (?1, ?4)))
              + 0.05 * (ra.card <> (SELECT card FROM winning_cards WHERE tuning_id = ?1)
                        OR rb.card <> (SELECT card FROM winning_cards WHERE tuning_id = ?4)),
         v.config
LIMIT 1
