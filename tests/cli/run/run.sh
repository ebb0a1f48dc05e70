# `gridtune run`: its ranking, its output, and the database files that it accepts.
. "$ROOT/tests/cli/run/tuning/common.sh"

test_any_json_has_the_promised_fields() {
    tune acts --sizes 1e3,2^11,1000
    same "$(json kernel) $(json mode) $(json verified) $(json replayed)" "k cold 1 0"
    same "$(result size) $(result size 1) $(json_length results)" "[1000] [2048] 2"
    same "$(result evaluated) $(result tried) $(result config.loop)" "5 5 one_shot"
    between 0.3 50 "$(result time_us)"
    between 0.2 5 "$(result gain)"
    between 0 1 "$(result spread)"
    local device
    device=$(json device)
    same "$(sql 'SELECT DISTINCT device FROM winners')" "$device"
    same "$(sql 'SELECT count(*) FROM runs WHERE driver IS NULL OR nvrtc IS NULL')" 0
}

# At 2^14 the winner takes 101.064 us to write 65,536 bytes, on a card of 1,000 GB/s.
test_figures_follow_from_the_times() {
    tune slopes
    same "$(result config.block_size) $(result config.block_size 1)" "128 512"
    between 101 101.1 "$(result time_us 1)"
    between 0.648 0.649 "$(result gbps 1)"
    between 0.000648 0.000649 "$(result peak_share 1)"
    between 1.98 2 "$(result gain 1)"
}

test_table_shows_winners_and_reasons() {
    ok gridtune run "$TUNING/acts.lua" --jobs 1 -D fast=64 -D wrong=96 -D trap=128
    tr -s ' ' <out >table
    has table "k on Stand-in GPU, cold L2"
    has table "time spread GB/s of peak vs naive ties tried rejected"
    has table "2^10 64 1 one_shot 1 2.032 us 0.0% 6.0 0.6%"
    has table " 0 5 1 wrong, 1 crashed"
    has table "y[0] is 3 where the reference has 5"
    has table "5 new trials"
    lacks err $'\r'
}

test_terminal_gets_a_progress_bar_that_is_erased() {
    command -v script >/dev/null || skip "there is no script(1) to make a terminal"
    TERM=xterm ok script -qec "gridtune run '$TUNING/own.lua' -D last=3 --json >json" /dev/null
    has out "% size 2^10 (1 of 1): trying"
    same "$(tail -c 4 out)" $'\r\033[K'
    mv json out
    same "$(result evaluated)" 3
}

test_two_and_four_microseconds_are_ranked_rightly_under_noise() {
    for _ in $(seq 10); do
        STANDIN_NOISE=60 tune acts -D fast=96 --force
        same "$(result config.block_size) $(result ties)" "96 0"
        between 0.001 1 "$(result spread)"
    done
}

# At this size every config is one block, and they all take the same time.
test_ties_are_shown_and_the_simplest_wins() {
    tune acts --sizes 32
    same "$(result config.block_size) $(result ties)" "160 4"
}

test_any_timing_modes_are_kept_apart() {
    tune acts --l2 warm
    expect 1 gridtune query k --n 1024
    has err "no results in the timing mode cold, only in warm"
    tune acts --chained --sizes 2048
    same "$(json mode) $(result evaluated) $(result rejections)" "cold-chained 5 []"
    tune acts
    same "$(result evaluated)" 5
    ok gridtune query k --n 1024 --chained --json
    same "$(json mode) $(json tuned_size)" "cold-chained [2048]"
    same "$(sql 'SELECT mode, nx FROM winners ORDER BY mode' | xargs)" \
        "cold|1024 cold-chained|2048 warm|1024"
}

test_chained_launches_are_plain_before_sm_90() {
    STANDIN_LOG=new.log tune acts --chained
    has new.log chained
    STANDIN_DEVICES=Old:75:2 STANDIN_LOG=old.log tune acts --chained
    has err "chained launches are plain ones"
    lacks old.log chained
}

test_any_without_a_gpu_exits_3_and_names_the_alternatives() {
    no_gpu
    expect 3 gridtune run "$TUNING/acts.lua"
    has err "gridtune check"
    has err "--replay"
    [ ! -e "$GRIDTUNE_DB" ] || fail "a database was created"
}

test_device_is_chosen_by_index_or_name() {
    export STANDIN_DEVICES="Card A10:90:2;Card A100:90:4"
    tune own -D threads=32 --device 1
    same "$(json device)" "Card A100"
    tune own -D threads=32 --device a10
    same "$(json device)" "Card A10"
    expect 2 gridtune run "$TUNING/acts.lua" --device card
    has err ambiguous
    expect 3 gridtune run "$TUNING/acts.lua" --device 2
    has err "there is no GPU 2"
}

# refuses FILE MESSAGE: whoever reads or writes it gives up, and changes nothing.
refuses() {
    cp "$1" before
    cp "$TUNING/acts.lua" .
    for command in "run acts.lua" "query k --n 1" list "pin k" "forget k"; do
        read -ra words <<<"$command"
        expect 2 gridtune "${words[@]}" --db "$1"
        has err "$2"
    done
    cmp "$1" before || fail "$1 was changed"
    same "$(echo "$1"*)" "$1"
}

test_junk_database_is_refused_and_untouched() {
    seq 1000 >junk
    refuses junk "left as it is"
    printf x >byte
    refuses byte "left as it is"
}

test_foreign_database_is_refused_and_untouched() {
    sql "CREATE TABLE trials (x); INSERT INTO trials VALUES (1)"
    refuses "$GRIDTUNE_DB" "not a gridtune database"
}

test_newer_database_is_refused_and_untouched() {
    tune own -D threads=32
    sql "PRAGMA user_version = 99"
    refuses "$GRIDTUNE_DB" "format 99, from a newer gridtune"
}

test_truncated_database_is_refused_and_untouched() {
    tune own -D threads=32
    truncate -s 10000 "$GRIDTUNE_DB"
    refuses "$GRIDTUNE_DB" "left as it is"
}

test_database_defaults_to_the_xdg_folder() {
    unset GRIDTUNE_DB
    XDG_DATA_HOME=$PWD/data tune own -D threads=32
    same "$(GRIDTUNE_DB=data/gridtune/results.db trials)" 1
}

# So many go in groups. With 128 threads there are the fewest blocks.
test_any_many_configs_keep_their_own_times_and_faults() {
    tune own -D first=59 -D last=128 -D fault=tamper -D culprit=100
    rejects threads=100 wrong "it changes its input"
    same "$(result tried) $(sql 'SELECT count(DISTINCT ordinal) FROM trials')" "70 70"
    same "$(sql "SELECT count(*) FROM trials WHERE outcome = 'ok' AND samples >= 2")" 69
    [ "$ON_GPU" = 1 ] || same "$(sql "SELECT count(*) FROM trials JOIN variants v ON v.id = variant_id
        WHERE abs(time_us - 1 - 0.002 * (1 + 1023 / json_extract(config, '\$.threads'))) < 1e-4")" 69
}
