-- Works out the `choices` of a size from its trials, so that a query need not read any of them.
-- Where a series has code at all, only variants whose code is stored can be chosen. A time from
-- another card than the winner's has met it in no final, so it must be 5% better to be preferred.

-- name: won_tunings
SELECT u.id, t.time_us, u.ny = 1 AND u.nz = 1 OR k.kind IN ('map', 'reduce')
FROM tunings u
JOIN series s ON s.id = u.series_id
JOIN kernels k ON k.id = s.kernel_id
JOIN trials t ON t.tuning_id = u.id AND t.variant_id = u.winner_id AND t.live AND t.outcome = 'ok'
WHERE u.series_id = ?1
ORDER BY u.nx * u.ny * u.nz, u.nx, u.ny

-- name: clear_choices
DELETE FROM choices WHERE tuning_id = ?1

-- name: choose_winner
INSERT INTO choices SELECT id, 'winner', winner_id, 0 FROM tunings WHERE id = ?1

-- name: choose_narrower
-- The fastest of each width, for pointers that are not aligned well enough for a wider choice.
INSERT INTO choices
SELECT ?1, 'narrower', variant_id, max(0, time_us / ?3 - 1)
FROM (SELECT t.variant_id, t.time_us,
             row_number() OVER (PARTITION BY v.width ORDER BY
                 t.time_us * iif(r.card = (SELECT card FROM winning_cards WHERE tuning_id = ?1),
                                 1, 1.05), v.config) AS place,
             v.width < max(v.width) OVER () AS has_wider
      FROM code c
      JOIN trials t ON t.tuning_id = ?1 AND t.variant_id = c.variant_id
      JOIN variants v ON v.id = t.variant_id
      JOIN runs r ON r.id = t.run_id
      WHERE c.series_id = ?2 AND c.format = 'source' AND t.live AND t.outcome = 'ok')
WHERE place = 1 AND has_wider

-- name: choose_onward
-- For the sizes between two tuned ones: the config whose worse loss at the two is least. Losses
-- within half a percent are noise, and there a winner is preferred.
INSERT INTO choices
SELECT ?1, 'onward', a.variant_id, max(0, a.time_us / ?3 - 1, b.time_us / ?5 - 1) AS loss
FROM trials a
JOIN trials b ON b.tuning_id = ?4 AND b.variant_id = a.variant_id AND b.live AND b.outcome = 'ok'
JOIN variants v ON v.id = a.variant_id
JOIN runs ra ON ra.id = a.run_id
JOIN runs rb ON rb.id = b.run_id
WHERE a.tuning_id = ?1 AND a.live AND a.outcome = 'ok'
  AND NOT EXISTS (SELECT 1 FROM trials f INDEXED BY failures JOIN tunings u ON u.id = f.tuning_id
                  WHERE f.variant_id = a.variant_id AND f.outcome IN ('wrong', 'crash') AND f.live
                    AND u.series_id = ?2)
  AND (EXISTS (SELECT 1 FROM code WHERE series_id = ?2 AND variant_id = a.variant_id)
       OR NOT EXISTS (SELECT 1 FROM code WHERE series_id = ?2))
ORDER BY loss - 0.005 * (a.variant_id IN (SELECT winner_id FROM tunings WHERE id IN (?1, ?4)))
              + 0.05 * (ra.card <> (SELECT card FROM winning_cards WHERE tuning_id = ?1)
                        OR rb.card <> (SELECT card FROM winning_cards WHERE tuning_id = ?4)),
         v.config
LIMIT 1
