# run --shard, and the common final after a merge.
. "$ROOT/tests/cli/run/tuning/common.sh"
. "$ROOT/tests/support/results.sh"

# shards COUNT COMMAND...: runs each into its own file, and adds up what they tried at the first size.
shards() {
    total=0
    for ((shard = 0; shard < $1; shard++)); do
        "${@:2}" --shard "$shard/$1" --db "shard-$shard.db"
        total=$((total + $(result evaluated)))
    done
}

test_merged_shards_of_a_replay_equal_one_run() {
    local replay=(ok gridtune run --replay vadd-h100.json --json)
    "${replay[@]}" --db whole.db
    local whole=$(result evaluated)
    shards 11 "${replay[@]}" # more than SQLite attaches at once
    same $total "$whole"
    ok gridtune merge shard-*.db
    lacks out unsettled
    [ "$(count_in whole.db 'trials WHERE standing = 2')" -gt 19 ] || fail "there are no ties"
    same "$(verdicts "$GRIDTUNE_DB")" "$(verdicts whole.db)"
}

test_shards_split_the_budget_of_a_large_space_at_one_size() {
    shards 3 tune own -D first=1 -D last=1024 --sizes 64 --strategy random
    same $total 200
    rm shard-*.db
    shards 3 tune own -D first=1 -D last=1024 --sizes 64 --budget 20
    ok gridtune merge shard-*.db
    same "$total $(sql 'SELECT count(DISTINCT variant_id) FROM trials')" "20 20"
    tune own -D first=1 -D last=1024 --sizes 64 --strategy none
    same "$(result evaluated) $(result tried) $(result settled)" "0 20 1"
}

# The first card holds the best config, but is so slow that all its times lose to the other's.
test_cards_meet_only_in_a_common_final() {
    export STANDIN_DEVICES="Twin:75:2;Twin:75:2"
    local acts=(acts -D blocks="32 64 96 128")
    tune "${acts[@]}" --shard 0/2 --db probe.db
    local best=$(result config.block_size)
    acts+=(-D fast="$best")
    STANDIN_SLOWNESS=10 tune "${acts[@]}" --shard 0/2 --device 0 --db slow.db
    tune "${acts[@]}" --shard 1/2 --device 1 --db quick.db
    ok gridtune merge slow.db quick.db
    has out "unsettled"
    has out "k on Twin, cold: "
    same "$(sql 'SELECT settled FROM winners')" 0
    ok gridtune list k
    has out unsettled

    tune "${acts[@]}" --device 1
    same "$(result evaluated) $(result settled) $(result config.block_size)" "0 1 $best"
    ok gridtune merge slow.db quick.db --json
    same "$(json unsettled) $(sql "SELECT json_extract(config, '$.block_size') FROM winners")" "[] $best"
}

test_shards_in_one_database_keep_each_others_trials() {
    tune own -D first=1 -D last=6 --shard 0/2
    tune own -D first=1 -D last=6 --shard 1/2 --force
    same "$(result evaluated) $(result tried)" "3 6"
}

test_a_shard_with_nothing_to_do_succeeds() {
    for shard in 0 1 2; do
        ok gridtune run "$TUNING/own.lua" -D threads=32 --shard $shard/3 --db shard-$shard.db
        cat out >>all
    done
    same "$(grep -c 'falls to this shard' all)" 2
    ok gridtune merge shard-*.db --json
    same "$(json new_trials) $(json unsettled)" "1 []"
}

test_a_bad_shard_is_refused() {
    for shard in 4/4 0/0 1 1/ /2 1/2x 0.5/2 99999999999/999999999999; do
        expect 2 gridtune run vadd.lua --shard $shard
        has err "--shard takes I/N"
    done
    expect 2 gridtune run vadd.lua --shard 0/2 --refine
    has err "after \`gridtune merge\`"
}

test_unsettled_sizes_are_listed_with_their_types() {
    local type
    for type in f32 f64; do
        map_script k.lua 'c = a;' "types = { T = '$type' }, args = { input('a', 'T'), output('c', 'T') },
            sizes = { 100 }, space = { block_size = { 32, 64, 96, 128 } }"
        ok gridtune run k.lua --shard 0/2 --db half.db
    done
    ok gridtune merge half.db
    same "$(sed -n 's/^  \(.*\) on .*:/\1/p' out | xargs)" "k (T=f32) 100 k (T=f64) 100"
    ok gridtune merge half.db --db again.db --json
    same "$(json 'unsettled[1].types.T') $(json 'unsettled[1].signature')" "f64 f64,f64"
}
