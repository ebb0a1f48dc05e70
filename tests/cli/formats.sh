# A database that a release wrote opens, whole, in every later one. The files never change.

test_a_database_of_format_1_is_whole() {
    no_gpu
    gzip -dc "$ROOT/tests/cli/formats/1.db.gz" >"$GRIDTUNE_DB"
    ok gridtune query vadd --n 2^24 --json
    same "$(json match) $(json time_us) $(json config.vector_width) $(json 'grid[0]')" "exact 68.64 4 16384"
    ok gridtune query vadd --n 2^10 --json
    same "$(json match) $(json config.loop)" "pinned grid_stride"
    ok gridtune query stencil --n 640x480 --json
    same "$(json origin) $(json source_device)" "imported Card A"
    ok gridtune export vadd
    has out "c = a + b;"
    ok gridtune merge "$GRIDTUNE_DB" --db copy.db --json
    same "$(json new_trials) $(sql 'SELECT count(*) FROM code') $(sql 'PRAGMA integrity_check')" "13 10 ok"
}
