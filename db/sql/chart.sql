-- What finding a chart asks beyond read.sql.

-- name: has_winner
SELECT 1
FROM tunings u
JOIN trials t ON t.tuning_id = u.id AND t.variant_id = u.winner_id AND t.live AND t.outcome = 'ok'
WHERE u.series_id = ?1 LIMIT 1

-- name: has_failed
-- CROSS JOIN starts from the few failures; SQLite would start from every size.
SELECT 1
FROM trials t INDEXED BY failures CROSS JOIN tunings u ON u.id = t.tuning_id
WHERE t.variant_id = ?2 AND t.outcome IN ('wrong', 'crash') AND u.series_id = ?1
  AND NOT EXISTS (SELECT 1 FROM trials later
                  WHERE later.tuning_id = u.id AND later.variant_id = ?2 AND later.live
                    AND later.outcome = 'ok')
LIMIT 1
