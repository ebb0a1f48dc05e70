-- What comparisons read. They go through every trial of a kernel, so this joins and sorts nothing:
-- the order is that of the primary key.

-- name: measurements
SELECT variant_id, time_us, coalesce(cost, time_us), spread, standing
FROM trials WHERE tuning_id = ?1 AND live ORDER BY variant_id

-- name: attempts
-- This one sorts, and so is read for only one size of a series.
SELECT outcome, coalesce(cost, time_us), ordinal IS NOT NULL, json_extract(metrics, '$.estimated')
FROM trials WHERE tuning_id = ?1 AND live ORDER BY run_id, ordinal
