# export --format db: a database of only what answers calls.
add() { ok "$BUILD/tests/cli/run/recorded_client" add "$@"; }
answers_of() { for n in 1 1024 3000 5e5 2^20 3e7 2^28 2^33; do gridtune query "$@" --n $n --json; done; }

test_the_winners_of_vadd_are_small_and_answer_alike() {
    no_gpu
    ok gridtune run vadd.lua --replay vadd-h100.json
    ok gridtune pin vadd --n 3000 --config block_size=64,elems_per_thread=16,vector_width=1,loop=grid_stride
    ok gridtune export vadd --format db -o small.db
    [ "$(stat -c %s small.db)" -lt 200000 ] || fail "it has $(stat -c %s small.db) bytes"
    same "$(answers_of vadd --db small.db)" "$(answers_of vadd)"
    same "$(gridtune export vadd --db small.db)" "$(gridtune export vadd)"
    same "$(sql_in small.db "SELECT count(*) FROM pragma_foreign_key_check")" 0

    # Only an export that holds nothing of its own is replaced.
    ok gridtune export --format db -o small.db
    expect 2 gridtune export vadd -o small.db
    expect 2 gridtune export --format db -o small.db --db small.db
    ok gridtune export --format db -o smaller.db --db small.db
    ok gridtune merge smaller.db --db merged.db
    same "$(gridtune query vadd --n 2^20 --db merged.db --json | grep -o '"config[^}]*')" \
        "$(gridtune query vadd --n 2^20 --json | grep -o '"config[^}]*')"
    ok gridtune pin vadd --clear --db small.db
    expect 2 gridtune export --format db -o small.db
    has err "would replace a database"

    expect 2 gridtune export vadd --format db
    has err "name it with -o"
    expect 1 gridtune export vadd vad --format db -o none.db
    has err "did you mean 'vadd'"
    expect 1 gridtune export vadd --l2 warm --format db -o none.db
    has err "in the timing mode warm"
    expect 2 gridtune export vadd vsub
    [ ! -e none.db ] || fail "a failed export left a file"
    sql_in smaller.db "UPDATE blobs SET data = substr(data, 1, 100)"
    expect 2 gridtune export vadd --db smaller.db
    has err "is damaged"
}

test_any_shipped_kernels_launch_from_a_read_only_place() {
    for name in other left_out k; do
        map_script k.lua "c = a + b;" "name = '$name', space = { vector_width = { 1, 4 }, elems_per_thread = { 4 } }"
        ok gridtune run k.lua --budget $([ $name = k ] && echo 2 || echo 1)
    done
    add k 1024 5001
    mv out answers
    mkdir place
    ok gridtune export k other --format db -o place/k.db
    same "$(sql_in place/k.db "SELECT group_concat(name) FROM kernels")" k,other
    chmod a-w place place/k.db
    cp place/k.db before.db
    GRIDTUNE_DB=place/k.db add k 1024 5001
    same "$(cat out)" "$(cat answers)"
    has out "exact 1"
    [ "$ON_GPU" = 1 ] || STANDIN_DEVICES="Elsewhere:80:4" GRIDTUNE_DB=place/k.db add other 1024
    [ "$ON_GPU" = 1 ] || has out "borrowed 1"
    ok cmp before.db place/k.db

    # A failure in a timing mode that is left out still counts.
    ok gridtune run k.lua --l2 warm --budget 2
    sql "UPDATE trials SET outcome = 'wrong', time_us = NULL
         WHERE tuning_id IN (SELECT u.id FROM tunings u JOIN series s ON s.id = series_id WHERE mode = 'warm')"
    ok gridtune export k --l2 cold --format db -o doubted.db
    ok gridtune query k --n 1024 --db doubted.db --json
    same "$(json verified)" 0
}
