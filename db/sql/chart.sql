-- What finding a chart asks beyond read.sql.

-- name: has_winner
SELECT 1
FROM tunings u
JOIN trials t ON t.tuning_id = u.id AND t.variant_id = u.winner_id AND t.live AND t.outcome = 'ok'
WHERE u.series_id = ?1 LIMIT 1
