-- The views of the present format, which docs/schema.md describes. An upgrade makes them afresh, and
-- a reader of an older format makes temporary ones.

-- name: views
-- A replay of other code than the script's says nothing about it, so it supersedes nothing that ran.
CREATE VIEW definitions AS
SELECT k.id AS kernel_id, current.id AS current_id, current.lineage = '' AS of_format_1
FROM kernels k CROSS JOIN kernels current ON current.id = (
    SELECT rival.id
    FROM kernels rival JOIN series r ON r.kernel_id = rival.id JOIN devices d ON d.id = r.device_id
    WHERE rival.name = k.name AND rival.signature = k.signature AND r.tuned_at IS NOT NULL
    ORDER BY d.origin = 'measured' OR r.verified IS NOT 0 DESC, r.tuned_at DESC, rival.hash DESC LIMIT 1);

-- Format 1 had a current definition for each device, and what it wrote keeps that.
CREATE VIEW current_series AS
SELECT s.*, k.id <> c.current_id AND k.signature <> '' AS outdated,
       k.id <> c.current_id AND k.signature <> '' AND NOT c.of_format_1 AS superseded
FROM kernels k
CROSS JOIN definitions c ON c.kernel_id = k.id
CROSS JOIN series s ON s.kernel_id = k.id
WHERE s.tuned_at IS NOT NULL AND k.id = iif(
    NOT c.of_format_1 AND k.signature <> '' AND EXISTS (
        SELECT 1 FROM series r
        WHERE r.kernel_id = c.current_id AND r.device_id = s.device_id AND r.tuned_at IS NOT NULL),
    c.current_id,
    (SELECT rival.id
     FROM kernels rival JOIN series r ON r.kernel_id = rival.id AND r.device_id = s.device_id
     WHERE rival.name = k.name AND rival.signature = k.signature
     ORDER BY r.tuned_at DESC, rival.hash DESC LIMIT 1));

-- The failures that count against a variant. The machine can be to blame for any but a wrong result,
-- so a later pass undoes those. Results with no script have none, and are not searched for any.
CREATE VIEW failures AS
SELECT v.id AS variant_id, f.tuning_id, u.series_id, f.outcome, u.nx, u.ny, u.nz, u.n4, u.n5, u.n6
FROM variants v
CROSS JOIN kernels k ON k.id = v.kernel_id AND k.signature <> ''
CROSS JOIN failed f ON f.variant_id = v.id
CROSS JOIN tunings u ON u.id = f.tuning_id
CROSS JOIN series s ON s.id = u.series_id
CROSS JOIN devices d ON d.id = s.device_id
WHERE f.outcome <> 'no_compile' AND (d.origin = 'measured' OR s.verified IS NOT 0)
  AND (f.outcome = 'wrong' OR 'ok' <> (
      SELECT outcome FROM trials WHERE tuning_id = f.tuning_id AND variant_id = f.variant_id
      ORDER BY run_id DESC LIMIT 1));

-- name: lasting_views
-- Those that no reader of an older format needs, or that it has its own of.
CREATE VIEW failed AS
SELECT variant_id, tuning_id, outcome FROM trials INDEXED BY failed_trials WHERE outcome <> 'ok';

CREATE VIEW fields AS
SELECT u.id AS tuning_id, (
    SELECT printf('%d %d %d', count(*), sum(run_id % 1000000007), sum(revision))
    FROM trials WHERE tuning_id = u.id AND live) AS field
FROM tunings u;

CREATE VIEW winning_cards AS
SELECT u.id AS tuning_id, r.card
FROM tunings u
JOIN trials t ON t.tuning_id = u.id AND t.variant_id = u.winner_id AND t.live
JOIN runs r ON r.id = t.run_id;

CREATE VIEW winners AS
SELECT k.name AS kernel, d.name AS device, d.origin, s.mode, u.nx, u.ny, u.nz, v.config,
       t.time_us, t.spread, u.naive_us,
       s.verified IS 1 AND NOT s.superseded AND u.telling IS NOT 0 AND NOT EXISTS (
           SELECT 1 FROM failures f
           WHERE f.variant_id = v.id AND f.outcome <> 'no_launch'
             AND (f.nx, f.ny, f.nz, f.n4, f.n5, f.n6) = (u.nx, u.ny, u.nz, u.n4, u.n5, u.n6)) AS verified,
       u.settled_at IS NOT NULL AS settled, k.signature, k.types, u.n4, u.n5, u.n6, u.layout,
       s.objective
FROM current_series s
JOIN kernels k ON k.id = s.kernel_id
JOIN devices d ON d.id = s.device_id
JOIN tunings u ON u.series_id = s.id
JOIN variants v ON v.id = u.winner_id
JOIN trials t ON t.tuning_id = u.id AND t.variant_id = v.id AND t.live AND t.outcome = 'ok';
