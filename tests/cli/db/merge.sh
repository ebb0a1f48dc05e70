# gridtune merge: whole or not at all, in any order, and twice the same as once.
. "$ROOT/tests/cli/run/tuning/common.sh"
. "$ROOT/tests/support/results.sh"

# A recording with no script needs no compiler.
replay() { ok gridtune run --replay vadd-h100.json --sizes 1024,2048 "$@"; }
merge_into() { ok gridtune merge "${@:2}" --db "$1"; }

# Does something at random to one of four databases. A copy gives two of them a common past.
act_at_random() {
    local db=$((RANDOM % 4)).db other=$((RANDOM % 4)).db shard=$((RANDOM % 3))/3
    local edition=$((RANDOM % 2 + 1)) blocks=(0 128 192 512) force=("" "" --force)
    local without=${blocks[RANDOM % 4]} pinned=${blocks[RANDOM % 3 + 1]} card=$((RANDOM % 2))
    local slopes=(-D edition=$edition -D without=$without --device $card ${force[RANDOM % 3]})
    case $((RANDOM % 9)) in
    0) replay --db $db --shard $shard --budget 30 --strategy random --seed $edition ;;
    1 | 2) tune slopes --db $db --sizes 1024 "${slopes[@]}" ;;
    3 | 4) tune slopes --db $db --sizes 1024,2048 "${slopes[@]}" --shard $card/2 ;;
    5) gridtune pin k --db $db --config block_size=$pinned >out 2>err || true ;;
    6) gridtune pin k --db $db --clear >out 2>err || true ;;
    7) [ $db = $other ] || cp $other $db ;;
    8) merge_into $db $other ;;
    esac
}

test_order_grouping_and_repetition_do_not_matter() {
    export STANDIN_DEVICES="Twin:75:2;Twin:75:2" STANDIN_NOISE=5
    RANDOM=${SEED:-1}
    for db in 0 1 2 3; do replay --db $db.db --shard $db/4; done
    for _ in 1 2 3; do
        for _ in $(seq 9); do act_at_random; done
        rm -f at_once.db stepwise.db left.db right.db
        merge_into at_once.db {0..3}.db
        for db in 3 1 0 2 1; do merge_into stepwise.db $db.db; done
        same_dumps at_once.db stepwise.db
        merge_into left.db 2.db 0.db
        merge_into right.db 3.db 1.db
        merge_into right.db left.db right.db
        same_dumps at_once.db right.db
        ok gridtune merge {0..3}.db --db stepwise.db --json
        same "$(json new_trials)" 0
        same_dumps at_once.db stepwise.db
    done
    [ "$(count_in at_once.db 'trials WHERE NOT live')" -gt 0 ] || fail "no trial met a later one"
    same "$(sql_in at_once.db 'SELECT 1 FROM trials GROUP BY tuning_id, variant_id
                               HAVING sum(live) > 1; PRAGMA foreign_key_check')" ""
}

test_a_merged_copy_answers_as_its_source_does() {
    tune slopes --db 'odd ?#%41.db'
    tune slopes --db 'odd ?#%41.db' -D without=192
    local before=$(cksum odd*)
    ok gridtune merge odd* --json
    same "$(json unsettled) $(cksum odd*)" "[] $before"
    same_dumps odd* "$GRIDTUNE_DB"
    tune slopes -D without=192
    same "$(result evaluated) $(count_in "$GRIDTUNE_DB" runs)" "0 2"
}

test_the_later_definition_and_pin_win_and_then_the_greater() {
    tune slopes --db old.db --sizes 1024
    ok gridtune pin k --db old.db --config block_size=512
    cp old.db new.db
    tune slopes --db new.db --sizes 1024 -D edition=2
    ok gridtune pin k --db new.db --clear
    local current="SELECT hash FROM current_series JOIN kernels k ON k.id = kernel_id"
    ok gridtune merge new.db old.db
    same "$(sql "$current; SELECT config FROM pins")" "$(sql_in new.db "$current")"$'\nnull'

    sql_in old.db "UPDATE series SET tuned_at = 5; UPDATE pins SET pinned_at = 5"
    sql_in new.db "UPDATE series SET tuned_at = 5; UPDATE pins SET pinned_at = 5"
    merge_into one.db old.db new.db
    merge_into two.db new.db old.db
    same_dumps one.db two.db
    same "$(sql_in one.db "$current")" "$(sql 'SELECT max(hash) FROM kernels')"
}

test_one_bad_file_merges_nothing() {
    replay --shard 0/2
    replay --shard 1/2 --db good.db
    echo "not a database, though long enough to have a header" >junk.db
    : >empty.db
    head -c 60000 good.db >cut.db
    sql_in foreign.db "CREATE TABLE trials (x)"
    cp good.db newer.db
    sql_in newer.db "PRAGMA user_version = 99"
    cp good.db orphans.db
    sql_in orphans.db "DELETE FROM plans"
    mkdir scratch
    local before=$(cksum ./*.db) bad
    for bad in "junk:not a database" "empty:missing or empty" "missing:missing or empty" \
        "cut:malformed" "foreign:not a gridtune database" "newer:newer gridtune" "orphans:damaged"; do
        TMPDIR=scratch expect 2 gridtune merge good.db "${bad%:*}.db"
        has err "${bad%:*}.db"
        has err "${bad#*:}"
        expect 2 gridtune merge good.db "${bad%:*}.db" --db unborn.db
    done
    same "$(cksum ./*.db) $(ls scratch)" "$before "
}

test_a_failure_in_the_target_leaves_it_as_it_was() {
    replay --shard 0/2
    replay --shard 1/2 --db good.db
    sql "CREATE TRIGGER full BEFORE INSERT ON choices BEGIN SELECT raise(ABORT, 'no room'); END"
    cp "$GRIDTUNE_DB" before.db
    expect 2 gridtune merge good.db
    has err "no room"
    same_dumps before.db "$GRIDTUNE_DB"
}
