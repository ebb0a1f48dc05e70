# Other tools' results: Kernel Tuner caches and T4 files, replayed, imported and exported.

CACHE=$ROOT/tests/cli/exchange/import/cache.json
T4=$ROOT/tests/cli/exchange/import/results.t4.json

winner() { echo "$(json 'results[0].config') $(json 'results[0].time_us') $(json 'results[0].evaluated')"; }

trials() {
    sql "SELECT outcome || coalesce(':' || CAST(time_us AS INTEGER), '')
         FROM trials JOIN variants v ON v.id = variant_id WHERE live ORDER BY config" | xargs
}

test_a_cache_replays_with_no_script() {
    no_gpu
    ok gridtune run --replay "$CACHE" --json
    same "$(json kernel), $(json device), $(json 'results[0].size')" "stencil, Card A, [640,480]"
    same "$(winner)" '{"block_size_x":128,"method":"tiled"} 125.0 5'
    same "$(json replayed) $(json verified)" "1 0"
    same "$(trials)" "ok:125 ok:500 no_compile ok:250 no_launch"
}

test_t4_results_replay_under_their_files_name() {
    no_gpu
    gzip -c "$T4" >blur.t4.json.gz
    ok gridtune run --replay blur.t4.json.gz --json
    same "$(json kernel) $(json device)" "blur unknown"
    has err "names no kernel"
    same "$(trials)" "ok:4000 ok:2000 ok:3000 wrong"
    ok gridtune run --replay "$T4" --name other --device "Card B" --sizes 1e6 --json
    same "$(json kernel), $(json device), $(json 'results[0].size')" "other, Card B, [1000000]"
}

test_an_interrupted_cache_keeps_its_whole_entries() {
    head -n 11 "$CACHE" >between.json
    { cat between.json && printf '"64,tiled": {"block_size_x": 64, "times": [0.1], "meth'; } | gzip >within.json.gz
    local file
    for file in between.json within.json.gz; do
        ok gridtune run --replay $file --db $file.db --json
        same "$(winner)" '{"block_size_x":64,"method":"plain"} 250.0 3'
    done
}

test_a_cache_that_went_through_a_data_frame_reads_alike() {
    sed -E 's/("block_size_x": [0-9]+),/\1.0,/; s/"InvalidConfig"/null/' "$CACHE" >floats.json
    ok gridtune run --replay floats.json --json
    same "$(winner)" '{"block_size_x":128,"method":"tiled"} 125.0 5'
}

# needle DEVICE: 400 configs whose times say nothing of the one that is fast.
needle() {
    awk -v device="$1" 'BEGIN {
        printf "{\"device_name\": \"%s\", \"kernel_name\": \"k\", \"problem_size\": 64, ", device
        printf "\"tune_params_keys\": [\"A\", \"B\"], \"cache\": {"
        for (i = 0; i < 400; i++)
            printf "%s\"%d\": {\"A\": %d, \"B\": %d, \"time\": %d}", i ? "," : "", i, i / 20, i % 20, i == 273 ? 1 : 9
        print "}}"
    }' >"$1.json"
}

test_the_search_starts_from_another_gpus_results_and_repeats_by_seed() {
    needle First
    needle Second
    for db in one.db two.db; do
        ok gridtune run --replay Second.json --budget 20 --seed 7 --db $db --json
        same "$(json 'results[0].time_us')" 9000.0
        "$BUILD/tests/sql" $db "SELECT config FROM variants ORDER BY id" >$db.tried
    done
    ok cmp one.db.tried two.db.tried
    ok gridtune import First.json
    ok gridtune run --replay Second.json --budget 2 --seed 7 --json
    same "$(winner)" '{"A":13,"B":13} 1000.0 2'
}

test_a_script_can_take_its_times_from_a_cache() {
    map_script k.lua 'c = a + b;'
    echo '{"tune_params_keys": ["block_size"],
           "cache": {"a": {"block_size": 64, "time": 2}, "b": {"block_size": 128, "time": 1}}}' >times.json
    ok gridtune run k.lua --replay times.json --json
    same "$(json 'results[0].config.block_size') $(json verified)" "128 0"
    expect 2 gridtune run k.lua --replay "$CACHE"
    has err "varies 'block_size'"
}

test_imported_results_answer_queries_and_say_what_they_are() {
    no_gpu
    ok gridtune import "$CACHE" --json
    same "$(json 'imported[0].trials')" 5
    ok gridtune import "$CACHE"
    same "$(trials)" "ok:125 ok:500 no_compile ok:250 no_launch"
    ok gridtune query stencil --n 640x480 --device "card a" --json
    same "$(json match) $(json origin) $(json verified) $(json block)" "exact imported 0 [128,1,1]"
}

test_flags_supply_what_a_file_lacks() {
    sed 's/"Card A"/""/' "$CACHE" >nameless.json
    ok gridtune import nameless.json --db nameless.db
    has out "on unknown"
    expect 2 gridtune import "$T4"
    has err "--name"
    ok gridtune import "$CACHE" "$T4" --name k --device "Card B" --n 1000
    same "$(sql "SELECT device || '@' || nx FROM winners ORDER BY 1" | xargs)" "Card A@640 Card B@1000"
    ok gridtune import "$T4" --name sizeless
    has err "names no size"
}

# unreadable TEXT: importing bad.json beside a good file stores neither.
unreadable() {
    expect 2 gridtune import "$CACHE" bad.json
    has err bad.json
    has err "$1"
    same "$(sql 'SELECT count(*) FROM trials')" 4
}

test_an_import_is_all_or_nothing() {
    ok gridtune import "$T4" --name before
    unreadable "cannot read"
    : >bad.json
    unreadable "is empty"
    head -n 4 "$T4" >bad.json
    unreadable "is cut short"
    gzip -c "$CACHE" | head -c 100 >bad.json
    unreadable "cannot read"
    gzip -c "$CACHE" | { head -c -8 && echo 1234567; } >bad.json
    unreadable "compressed data is damaged"
    cp "$GRIDTUNE_DB" bad.json
    unreadable "is an SQLite database, not JSON"
    rm bad.json && mkdir bad.json
    unreadable "Is a directory"
    rmdir bad.json
    sed 's/tile/cache/' "$T4" | head -n 4 >bad.json
    unreadable "is cut short"
    sed 's/"unit": "s"/"unit": "cycles"/' "$T4" >bad.json
    unreadable "entry 3: its time is in 'cycles'"
    echo '{"gridtune_recording": "yes"}' >bad.json
    unreadable "no format number"
    echo 'block,time' >bad.json
    unreadable "bad.json:1: not valid JSON"
    echo '{"rows": []}' >bad.json
    unreadable "no gridtune recording, Kernel Tuner cache or T4"
    sed 's/"time": 0.25/"time": -1/' "$CACHE" >bad.json
    unreadable "entry 3: its time is no positive number"
    sed 's/"method": "plain", //' "$CACHE" >bad.json
    unreadable "entry 1 has no value for 'method'"
}

test_exported_t4_reads_back_the_same() {
    no_gpu
    ok gridtune import "$CACHE"
    ok gridtune export stencil --format t4
    same "$(json schema_version) $(json 'results[0].invalidity') $(json 'results[0].times')" "1.0.0 correct {}"
    mv out exported.json
    local before
    before="$(trials) $(sql 'SELECT * FROM winners')"
    export GRIDTUNE_DB=$PWD/second.db
    ok gridtune import exported.json
    same "$(trials) $(sql 'SELECT * FROM winners')" "$before"
}

test_a_sparse_file_of_a_vast_space_is_replayed_whole() {
    {
        echo '{"kernel_name": "k", "problem_size": 10, "tune_params_keys": ["a", "b", "c", "d"], "cache": {'
        for i in $(seq 200); do
            echo "\"$i\": {\"a\": $i, \"b\": $i, \"c\": $i, \"d\": $i, \"time\": $((i == 77 ? 1 : 2))},"
        done
    } >cache.json
    ok gridtune run --replay cache.json --json
    same "$(json 'results[0].evaluated') $(json 'results[0].config.a')" "200 77"
}

test_running_out_of_memory_is_called_that() {
    [ -z "$SANITIZED" ] || skip "ASan needs all its address space"
    { printf '{"results": [' && yes '{},' | head -n 2000000 && echo '{}]}'; } >large.json
    (ulimit -v 100000 && expect 1 gridtune import large.json)
    same "$(cat err)" "gridtune: out of memory"
}

test_a_config_that_was_measured_twice_counts_once() {
    sed 's/"tile": 2/"tile": "1"/' "$T4" >twice.json
    ok gridtune import twice.json --name k
    same "$(trials)" "ok:2000 ok:3000 wrong"
}
