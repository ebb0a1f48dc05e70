-- Joins the attached database `source` into the main one. Row ids are local, so rows meet by their
-- natural keys. Two copies of a row give the greater or the lesser by a fixed order, which is what
-- makes a merge order-free. Winners, standings and choices are not copied, but derived afterwards.

-- name: merge_is_sound
SELECT (SELECT quick_check FROM pragma_quick_check) = 'ok'
   AND NOT EXISTS (SELECT 1 FROM pragma_foreign_key_check)

-- name: merge_attach
ATTACH '' AS source

-- name: merge_detach
DETACH source

-- name: merge_runs_clash
SELECT EXISTS (SELECT 1 FROM source.runs a JOIN main.runs b USING (id)
               WHERE (a.started_at, a.card) <> (b.started_at, b.card))

-- name: merge_count_trials
SELECT count(*) FROM main.trials

-- name: merge_rows
DROP TABLE IF EXISTS temp.ids;
CREATE TEMP TABLE ids (kind TEXT, theirs INTEGER, ours INTEGER, PRIMARY KEY (kind, theirs))
WITHOUT ROWID;

INSERT INTO main.devices
SELECT NULL, name, arch, sm_count, memory_gib, origin, memory_bytes, l2_bytes, peak_gbps,
       threads_per_sm, shared_per_block
FROM source.devices WHERE true
ON CONFLICT DO UPDATE SET
    memory_bytes = max(memory_bytes, excluded.memory_bytes),
    l2_bytes = max(l2_bytes, excluded.l2_bytes),
    peak_gbps = max(peak_gbps, excluded.peak_gbps),
    threads_per_sm = max(threads_per_sm, excluded.threads_per_sm),
    shared_per_block = max(shared_per_block, excluded.shared_per_block);
INSERT INTO ids SELECT 'device', a.id, b.id
FROM source.devices a JOIN main.devices b USING (name, arch, sm_count, memory_gib, origin);

INSERT INTO main.kernels
SELECT NULL, name, hash, fingerprint, kind, size_multiple, signature, types, lineage, contract
FROM source.kernels WHERE true
ON CONFLICT DO UPDATE SET fingerprint = excluded.fingerprint, lineage = excluded.lineage,
                          contract = excluded.contract
WHERE (excluded.lineage, excluded.fingerprint,
       coalesce(json_extract(excluded.contract, '$.scratch_bytes'), 0), excluded.contract)
    > (lineage, fingerprint, coalesce(json_extract(contract, '$.scratch_bytes'), 0), contract);
INSERT INTO ids SELECT 'kernel', a.id, b.id
FROM source.kernels a JOIN main.kernels b USING (name, hash);

INSERT INTO main.arguments
SELECT k.ours, position, name, role, type, lanes, align, detail
FROM source.arguments CROSS JOIN ids k ON k.kind = 'kernel' AND k.theirs = kernel_id WHERE true
ON CONFLICT DO NOTHING;

INSERT INTO main.variants
SELECT NULL, k.ours, config, width, complexity, position, rule
FROM source.variants CROSS JOIN ids k ON k.kind = 'kernel' AND k.theirs = kernel_id WHERE true
ON CONFLICT DO UPDATE SET width = max(width, excluded.width),
                          complexity = min(complexity, excluded.complexity),
                          position = min(position, excluded.position),
                          rule = max(rule, excluded.rule);
INSERT INTO ids SELECT 'variant', a.id, b.id
FROM source.variants a
CROSS JOIN ids k ON k.kind = 'kernel' AND k.theirs = a.kernel_id
CROSS JOIN main.variants b ON b.kernel_id = k.ours AND b.config = a.config;

INSERT INTO main.series
SELECT NULL, k.ours, d.ours, mode, verified, tuned_at, objective, chosen_at
FROM source.series
CROSS JOIN ids k ON k.kind = 'kernel' AND k.theirs = kernel_id
CROSS JOIN ids d ON d.kind = 'device' AND d.theirs = device_id WHERE true
ON CONFLICT DO UPDATE SET
    verified = iif(verified = excluded.verified, verified, NULL),
    tuned_at = coalesce(max(tuned_at, excluded.tuned_at), tuned_at, excluded.tuned_at),
    chosen_at = coalesce(max(chosen_at, excluded.chosen_at), chosen_at, excluded.chosen_at);
INSERT INTO ids SELECT 'series', a.id, b.id
FROM source.series a
CROSS JOIN ids k ON k.kind = 'kernel' AND k.theirs = a.kernel_id
CROSS JOIN ids d ON d.kind = 'device' AND d.theirs = a.device_id
CROSS JOIN main.series b ON b.kernel_id = k.ours AND b.device_id = d.ours AND b.mode = a.mode
                         AND b.objective = a.objective;

INSERT INTO main.tunings
SELECT NULL, s.ours, nx, ny, nz, n4, n5, n6, layout, elements, counts, bytes, NULL, naive_us, NULL,
       final_at, v.ours, final_field, telling, allowed, wanted, strides
FROM source.tunings
CROSS JOIN ids s ON s.kind = 'series' AND s.theirs = series_id
LEFT JOIN ids v ON v.kind = 'variant' AND v.theirs = final_winner_id WHERE true
ON CONFLICT DO UPDATE SET
    counts = excluded.counts, bytes = excluded.bytes, naive_us = excluded.naive_us,
    final_at = excluded.final_at, final_winner_id = excluded.final_winner_id,
    final_field = excluded.final_field, allowed = excluded.allowed, wanted = excluded.wanted
WHERE (excluded.final_at, excluded.final_field, coalesce(excluded.allowed, 0), -excluded.wanted)
    > (final_at, final_field, coalesce(allowed, 0), -wanted);
INSERT INTO ids SELECT 'tuning', a.id, b.id
FROM source.tunings a
CROSS JOIN ids s ON s.kind = 'series' AND s.theirs = a.series_id
CROSS JOIN main.tunings b ON b.series_id = s.ours
    AND (b.elements, b.nx, b.ny, b.nz, b.n4, b.n5, b.n6, b.layout)
      = (a.elements, a.nx, a.ny, a.nz, a.n4, a.n5, a.n6, a.layout);
UPDATE main.tunings AS b SET telling = min(a.telling, coalesce(b.telling, 1))
FROM ids u JOIN source.tunings a ON a.id = u.theirs
WHERE u.kind = 'tuning' AND u.ours = b.id AND a.telling IS NOT NULL;

INSERT INTO main.runs SELECT * FROM source.runs WHERE true ON CONFLICT DO NOTHING;

INSERT INTO main.plans SELECT NULL, "plan" FROM source.plans WHERE true ON CONFLICT DO NOTHING;
INSERT INTO ids SELECT 'plan', a.id, b.id FROM source.plans a JOIN main.plans b USING ("plan");

INSERT INTO main.trials
SELECT u.ours, v.ours, run_id, live, outcome, detail, time_us, spread, samples, 0, p.ours,
       registers, blocks_per_sm, busy, throttled, sm_mhz, memory_mhz, placing, revision, cost, metrics,
       ordinal
FROM source.trials
CROSS JOIN ids u ON u.kind = 'tuning' AND u.theirs = tuning_id
CROSS JOIN ids v ON v.kind = 'variant' AND v.theirs = variant_id
CROSS JOIN ids p ON p.kind = 'plan' AND p.theirs = plan_id WHERE true
ON CONFLICT DO UPDATE SET
    live = excluded.live, outcome = excluded.outcome, detail = excluded.detail,
    time_us = excluded.time_us, spread = excluded.spread, samples = excluded.samples,
    plan_id = excluded.plan_id, registers = excluded.registers,
    blocks_per_sm = excluded.blocks_per_sm, busy = excluded.busy, throttled = excluded.throttled,
    sm_mhz = excluded.sm_mhz, memory_mhz = excluded.memory_mhz, placing = excluded.placing,
    revision = excluded.revision, cost = excluded.cost, metrics = excluded.metrics
WHERE (excluded.revision, excluded.placing, excluded.samples) > (revision, placing, samples);

INSERT INTO main.blobs SELECT NULL, hash, data FROM source.blobs
WHERE hash NOT IN (SELECT hash FROM main.blobs);
INSERT INTO ids SELECT 'blob', a.id, b.id FROM source.blobs a JOIN main.blobs b USING (hash);

INSERT INTO main.code
SELECT s.ours, v.ours, format, arch, entry, b.ours, stored_at, suffix, start, bytes
FROM source.code
CROSS JOIN ids s ON s.kind = 'series' AND s.theirs = series_id
CROSS JOIN ids v ON v.kind = 'variant' AND v.theirs = variant_id
CROSS JOIN ids b ON b.kind = 'blob' AND b.theirs = blob_id WHERE true
ON CONFLICT DO UPDATE SET arch = excluded.arch, entry = excluded.entry, blob_id = excluded.blob_id,
                          stored_at = excluded.stored_at, suffix = excluded.suffix,
                          start = excluded.start, bytes = excluded.bytes
WHERE (excluded.stored_at, (SELECT hash FROM main.blobs WHERE id = excluded.blob_id))
    > (stored_at, (SELECT hash FROM main.blobs WHERE id = code.blob_id));

INSERT INTO main.pins
SELECT name, signature, d.ours, mode, objective, around, nx, ny, nz, n4, n5, n6, config, onward,
       pinned_at
FROM source.pins CROSS JOIN ids d ON d.kind = 'device' AND d.theirs = device_id WHERE true
ON CONFLICT DO UPDATE SET config = excluded.config, onward = excluded.onward,
                          pinned_at = excluded.pinned_at
WHERE (excluded.pinned_at, coalesce(excluded.config, '')) > (pinned_at, coalesce(config, ''));

-- name: merge_tidy
UPDATE main.trials SET live = 0
WHERE live AND tuning_id IN (SELECT ours FROM ids WHERE kind = 'tuning')
  AND EXISTS (SELECT 1 FROM main.trials later
              WHERE later.tuning_id = trials.tuning_id AND later.variant_id = trials.variant_id
                AND later.run_id > trials.run_id);
DELETE FROM main.blobs WHERE id NOT IN (SELECT blob_id FROM main.code);

-- name: merged_kernels
SELECT ours FROM ids WHERE kind = 'kernel'

-- name: merged_rivals
-- The definitions with results that another displaces, where the merge brought either.
SELECT k.name, k.types, k.hash, current.hash
FROM main.kernels k
JOIN main.definitions c ON c.kernel_id = k.id AND c.current_id <> k.id
JOIN main.kernels current ON current.id = c.current_id
WHERE k.signature <> '' AND EXISTS (SELECT 1 FROM ids WHERE kind = 'kernel' AND ours IN (k.id, current.id))
  AND EXISTS (SELECT 1 FROM main.series s JOIN main.tunings u ON u.series_id = s.id
              WHERE s.kernel_id = k.id AND s.tuned_at IS NOT NULL)
ORDER BY 1, 2, 3

-- name: merged_sizes
SELECT u.id, s.id, k.name, k.types, k.signature, s.objective, d.name, d.origin, s.mode,
       u.nx, u.ny, u.nz, u.n4, u.n5, u.n6, u.final_at > 0,
       u.final_field = (SELECT field FROM main.fields WHERE tuning_id = u.id), u.final_winner_id,
       u.wanted > (SELECT count(*) FROM main.trials WHERE tuning_id = u.id AND live),
       s.tuned_at IS NOT NULL
FROM main.series s
JOIN main.kernels k ON k.id = s.kernel_id
JOIN main.devices d ON d.id = s.device_id
JOIN main.tunings u ON u.series_id = s.id
WHERE s.id IN (SELECT ours FROM ids WHERE kind = 'series')
ORDER BY k.name, d.name, s.id, u.elements, u.nx, u.ny, u.nz, u.n4, u.n5, u.layout

-- name: merged_entrants
-- `last` is the run whose final was the last to place anything.
WITH last AS (
    SELECT id, card FROM main.runs
    WHERE id = (SELECT max(run_id) FROM main.trials WHERE tuning_id = ?1 AND live AND placing))
SELECT t.variant_id, coalesce(t.cost, t.time_us), v.complexity, t.placing, t.run_id IS (SELECT id FROM last),
       r.card IS coalesce((SELECT card FROM last), r.card),
       EXISTS (SELECT 1 FROM main.code WHERE series_id = ?2 AND variant_id = t.variant_id)
       OR NOT EXISTS (SELECT 1 FROM main.code WHERE series_id = ?2)
FROM main.trials t
JOIN main.variants v ON v.id = t.variant_id
JOIN main.runs r ON r.id = t.run_id
WHERE t.tuning_id = ?1 AND t.live AND t.outcome = 'ok'
ORDER BY v.position, v.config

-- name: merged_clear
UPDATE main.trials SET standing = 0 WHERE tuning_id = ?1 AND standing

-- name: merged_standing
UPDATE main.trials SET standing = ?3 WHERE tuning_id = ?1 AND variant_id = ?2 AND live

-- name: merged_winner
UPDATE main.tunings SET winner_id = nullif(?2, 0), settled_at = iif(?3, final_at, NULL)
WHERE id = ?1
