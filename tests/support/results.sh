# Reads databases by natural keys, so that two can be compared whatever their row ids.
count_in() { sql_in "$1" "SELECT count(*) FROM $2"; }

NAMED="CREATE TEMP VIEW s AS SELECT s.*, k.name || ' ' || k.hash || ' ' || d.name || ' ' || d.origin
           || ' ' || mode AS key
       FROM series s JOIN kernels k ON k.id = kernel_id JOIN devices d ON d.id = device_id;
       CREATE TEMP VIEW u AS SELECT t.*, s.key || ' ' || nx || ' ' || ny || ' ' || nz AS key
       FROM tunings t JOIN s ON s.id = series_id;"

# verdicts FILE: every winner, tie, finalist, time and choice.
verdicts() {
    sql_in "$1" "$NAMED
        SELECT 'winner', * FROM winners;
        SELECT 'trial', key, config, outcome, time_us, standing
        FROM trials JOIN u ON u.id = tuning_id JOIN variants v ON v.id = variant_id WHERE live;
        SELECT 'choice', key, purpose, config, loss
        FROM choices JOIN u ON u.id = tuning_id JOIN variants v ON v.id = variant_id" | sort
}

# dump FILE: all that it holds.
dump() {
    verdicts "$1"
    sql_in "$1" "$NAMED
        SELECT 'device', name, arch, sm_count, origin, memory_bytes, peak_gbps FROM devices;
        SELECT 'argument', k.name, hash, position, a.name, role, type
        FROM arguments a JOIN kernels k ON k.id = kernel_id;
        SELECT 'variant', name, hash, config, width, complexity, position
        FROM variants JOIN kernels k ON k.id = kernel_id;
        SELECT 'series', key, verified, tuned_at FROM s;
        SELECT 'tuning', key, counts, bytes, naive_us, settled_at, final_at, final_field,
               (SELECT config FROM variants WHERE id = winner_id),
               (SELECT config FROM variants WHERE id = final_winner_id) FROM u;
        SELECT 'run', * FROM runs;
        SELECT 'trial', key, config, run_id, live, outcome, detail, time_us, spread, samples, placing,
               busy, throttled, sm_mhz, memory_mhz, iif(live, revision, ''), p.plan
        FROM trials JOIN u ON u.id = tuning_id JOIN variants v ON v.id = variant_id
        JOIN plans p ON p.id = plan_id;
        SELECT 'code', key, config, format, arch, entry, hash, length(data)
        FROM code JOIN s ON s.id = series_id JOIN variants v ON v.id = variant_id
        JOIN blobs b ON b.id = blob_id;
        SELECT 'pin', p.name, d.name, mode, nx, config, pinned_at
        FROM pins p JOIN devices d ON d.id = device_id" | sort
}

# same_dumps FILE FILE
same_dumps() { diff <(dump "$1") <(dump "$2") || fail "$1 and $2 differ"; }
