-- Shows the tables of format 1 as those of format 2. Readers use these views and leave the file as it
-- is; the upgrade copies from them. This is the only place outside tuner/generate that knows what
-- each kind of kernel is, because format 1 stored no contracts.

-- name: format_1_views
CREATE TEMP VIEW kernels AS
SELECT id, name, hash, fingerprint, kind, size_multiple,
       (SELECT coalesce(group_concat(type || iif(lanes > 1, 'x' || lanes, '')), '')
        FROM (SELECT * FROM main.arguments WHERE kernel_id = k.id ORDER BY position)) AS signature,
       '' AS types, '' AS lineage,
       '{' || CASE kind
           WHEN 'map' THEN '"rank":1,"flat":1,"multiple":[1],"takes_elements":1,'
           WHEN 'reduce' THEN '"rank":1,"flat":1,"multiple":[1],"runs_when_empty":1,' ||
                              '"takes_elements":1,"scratch_bytes":1048576,"scratch_per_block":16,'
           ELSE printf('"multiple":[%d,%d,%d],', size_multiple, size_multiple, size_multiple) END ||
       (SELECT printf('"argument_count":%d,"arguments":[%s]}', count(*), group_concat(printf(
                   '{"passing":%d,"bytes":%d,"align":%d,"written":%d,"rank":%d,"counted":%d,' ||
                   '"in_place":%d,"vectored":%d}',
                   (role = 'scalar') + 2 * (role = 'constant'), bytes * lanes,
                   pointer * iif(k.kind = 'own', coalesce(nullif(align, 0), 16), bytes),
                   role IN ('output', 'inout'), streamed, k.kind = 'own' AND role <> 'scalar',
                   streamed AND k.kind = 'map', streamed)))
        FROM (SELECT *, ltrim(type, 'bfiu') / 8 AS bytes, role NOT IN ('scalar', 'constant') AS pointer,
                     k.kind = 'map' AND role <> 'scalar' OR k.kind = 'reduce' AND role = 'input' AS streamed
              FROM main.arguments WHERE kernel_id = k.id ORDER BY position)) AS contract
FROM main.kernels k;

CREATE TEMP VIEW arguments AS SELECT *, '' AS detail FROM main.arguments;

CREATE TEMP VIEW variants AS
SELECT id, kernel_id, config, width, complexity, position, '' AS rule FROM main.variants;

CREATE TEMP VIEW series AS
SELECT id, kernel_id, device_id, mode, verified, tuned_at, '' AS objective, tuned_at AS chosen_at
FROM main.series;

CREATE TEMP VIEW tunings AS
SELECT id, series_id, nx, ny, nz, 1 AS n4, 1 AS n5, 1 AS n6, '' AS layout, nx * ny * nz AS elements,
       counts, bytes, winner_id, naive_us, settled_at, final_at, final_winner_id, final_field,
       NULL AS telling, NULL AS allowed, 0 AS wanted, '' AS strides
FROM main.tunings;

CREATE TEMP VIEW plans AS
SELECT id, printf(
    '{"step_count":1,"steps":[{"block":[%d,%d,%d],"covers":[1,2,4],"tile":[%d,%d,%d],' ||
    '"grid":[%d,%d,%d],"max_blocks":%d,"waves":%d,"shared":%d}],"domain":{"tied":%d}}',
    block_x, block_y, block_z, tile_x, tile_y, tile_z, grid_x, grid_y, grid_z, max_blocks, waves,
    shared, grid_x <> 0) AS "plan"
FROM main.plans;

CREATE TEMP VIEW trials AS SELECT *, NULL AS cost, NULL AS metrics, NULL AS ordinal FROM main.trials;

CREATE TEMP VIEW code AS SELECT *, '' AS suffix, 0 AS start, 0 AS bytes FROM main.code;

CREATE TEMP VIEW choices AS
SELECT tuning_id, iif(purpose = 'narrower', 'fallback', purpose) AS purpose, variant_id, loss
FROM main.choices;

-- A pin was for whichever definition the device had last.
CREATE TEMP VIEW pins AS
SELECT name,
       coalesce((SELECT signature FROM temp.kernels k JOIN main.series s ON s.kernel_id = k.id
                 WHERE k.name = p.name AND s.device_id = p.device_id
                 ORDER BY s.tuned_at DESC, k.hash DESC LIMIT 1), '') AS signature,
       device_id, mode, '' AS objective, nx = 0 AS around, nx, ny, nz, nx > 0 AS n4, nx > 0 AS n5,
       nx > 0 AS n6, config, NULL AS onward, pinned_at
FROM main.pins p;

-- Format 1 has no index of all failures, so this looks a variant up at each size.
CREATE TEMP VIEW failed AS
SELECT v.id AS variant_id, t.tuning_id, t.outcome
FROM main.variants v
CROSS JOIN main.series s ON s.kernel_id = v.kernel_id
CROSS JOIN main.tunings u ON u.series_id = s.id
CROSS JOIN main.trials t ON t.tuning_id = u.id AND t.variant_id = v.id
WHERE t.outcome <> 'ok';

-- name: temporary_view
SELECT printf('DROP VIEW temp."%w"', name) FROM sqlite_temp_master WHERE type = 'view' LIMIT 1
