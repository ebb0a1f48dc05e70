# query, list, pin, forget and doctor, on the scripted times of run/tuning/slopes.lua.
. "$ROOT/tests/cli/run/tuning/common.sh"

# answers "MATCH BLOCK_SIZE" N [OPTION]...
answers() {
    ok gridtune query k --json --n "${@:2}"
    same "$(json match) $(json config.block_size)" "$1"
}

test_exact_nearest_and_far() {
    tune slopes
    answers "exact 128" 1024
    same "$(json grid) $(json block) $(json shared) $(json tuned_size)" "[8,1,1] [128,1,1] 0 [1024]"
    same "$(json source_device) $(json verified) $(json replayed)" "Stand-in GPU 1 0"
    same "$(json loss)" 0.0
    answers "exact 512" 2^14
    answers "nearest 128" 128
    answers "far 128" 127
    answers "nearest 512" 2^17
    answers "far 512" 2^17+1
    same "$(json size_match) $(json grid) $(json loss)" "far [257,1,1] null"
    answers "far 128" 0
    same "$(json grid)" "[0,1,1]"
    answers "exact 512" 128x128
    ok gridtune query k --n 2^48
    has err "more blocks than CUDA allows"
}

test_between_sizes_the_config_that_loses_least_at_both_answers() {
    tune slopes
    answers "nearest 192" 1025
    same "$(json tuned_size)" "[1024]"
    between 0.09 0.11 "$(json loss)"
    answers "nearest 192" 16383
    same "$(json tuned_size) $(json timed_size) $(json grid)" "[16384] [16384] [86,1,1]"
    ok gridtune query k --n 5000
    has out "launch    27 blocks of 192 threads"
    has out "loses at most 10.0%"
}

test_refine_adds_sizes_until_no_gap_loses_3_percent() {
    tune slopes --refine
    same "$(sql 'SELECT nx FROM winners ORDER BY nx' | xargs)" "1024 2048 4096 8192 16384"
    for n in 1500 3000 6000 12000; do
        ok gridtune query k --n $n --json
        between 0 0.03 "$(json loss)"
    done
    answers "exact 192" 4096
    local before
    before=$(trials)
    tune slopes --refine
    same "$(trials)" "$before"
}

test_own_kernel_is_unverified_at_other_sizes() {
    tune own -D threads=32
    ok gridtune query k --n 1024 --json
    same "$(json verified)" 1
    ok gridtune query k --n 1025 --json
    same "$(json match) $(json verified)" "nearest 0"
}

test_untuned_gpu_borrows_from_the_most_similar() {
    STANDIN_DEVICES="Small:90:2" tune slopes --sizes 1024
    STANDIN_DEVICES="Large:90:64" tune slopes --sizes 2^14
    STANDIN_DEVICES="New:90:3" answers "borrowed 128" 1024
    same "$(json source_device) $(json size_match)" "Small exact"
    STANDIN_DEVICES="New:100:48" answers "borrowed 512" 1024
    same "$(json source_device) $(json size_match)" "Large far"
    STANDIN_DEVICES="Small:90:4" answers "borrowed 128" 1024 # the same name, another model
    STANDIN_DEVICES="New:90:3" expect 1 gridtune pin k
    has err "no results of its own"
}

test_borrowed_grid_stride_grid_fills_the_local_card() {
    map_script k.lua "c = a + b;" "space = { block_size = { 64 }, loop = { 'grid_stride' } }"
    ok gridtune run k.lua --jobs 1
    answers "far 64" 1e6
    same "$(json grid)" "[4,1,1]"
    STANDIN_DEVICES="Wide:90:50" answers "borrowed 64" 1e6
    same "$(json grid)" "[100,1,1]"
}

test_device_names_need_no_gpu_and_must_be_clear() {
    STANDIN_DEVICES="Card A10:90:2" tune slopes --sizes 1024
    STANDIN_DEVICES="Card A100:90:2" tune slopes --sizes 2^14
    no_gpu
    answers "exact 128" 1024 --device a10
    answers "exact 512" 2^14 --device A100
    expect 2 gridtune query k --n 1024 --device card
    has err "ambiguous"
    expect 1 gridtune query k --n 1024 --device V100
    has err "no device is named like 'V100'"
    expect 3 gridtune query k --n 1024 --device 0
    answers "exact 512" 2^14
    has err "there is no GPU here, so this is for Card A100"
}

test_queries_that_have_no_answer() {
    expect 1 gridtune query k --n 1
    [ ! -e "$GRIDTUNE_DB" ] || fail "a query created the database"
    tune slopes -D name=saxpy
    expect 1 gridtune query saxpi --n 1
    has err "saxpy"
    expect 2 gridtune query saxpy
    expect 2 gridtune query saxpy --n -1
    [ ! -s out ] || fail "an error went to stdout"
}

test_pin_holds_across_tuning_until_it_is_cleared() {
    tune slopes
    ok gridtune pin k --config block_size=192
    answers "pinned 192" 1024
    between 0.09 0.11 "$(json loss)"
    tune slopes --force
    answers "pinned 192" 1e9
    same "$(json size_match)" far
    tune slopes -D without=192
    answers "pinned 192" 2^14
    STANDIN_DEVICES=Other:90:2 answers "borrowed 512" 2^14
    ok gridtune pin k --clear
    answers "exact 128" 1024
}

test_pin_at_one_size() {
    tune slopes
    ok gridtune pin k --n 5000 --config block_size=128
    answers "pinned 128" 5000
    answers "nearest 192" 5001
    ok gridtune pin k
    tune slopes -D without=512
    answers "pinned 512" 2^14
    ok gridtune pin k --n 2^14 --clear
    answers "exact 192" 2^14
    answers "pinned 128" 1024
}

# The run's table shows what won, which the pin then overrides.
test_run_says_that_a_pin_overrides_its_winners() {
    tune slopes
    lacks err pinned
    ok gridtune pin k --config block_size=192
    tune slopes
    has err "k is pinned"
}

test_only_a_config_that_passed_can_be_pinned() {
    tune acts -D wrong=64
    expect 2 gridtune pin k --config block_size=64
    has err "cannot be pinned"
    expect 2 gridtune pin k --config block_size=65
    has err "no config with block_size=65 was tried"
    same "$(sql 'SELECT count(*) FROM pins')" 0
}

test_forget_deletes_what_it_is_told_and_no_more() {
    tune slopes --sizes 2^10,2^12,2^14
    tune slopes --l2 warm
    STANDIN_DEVICES=Other:90:2 tune slopes
    ok gridtune forget k --n 2^12
    answers "nearest 192" 2^12
    between 0.09 0.11 "$(json loss)"
    ok gridtune forget k --l2 warm
    expect 1 gridtune query k --n 1024 --l2 warm
    ok gridtune forget k --device stand-in
    answers "borrowed 128" 1024
    expect 1 gridtune forget k --n 77
    ok gridtune pin k --device other
    ok gridtune forget k
    for table in kernels variants series tunings trials runs code blobs choices pins; do
        same "$table $(sql "SELECT count(*) FROM $table")" "$table 0"
    done
    expect 1 gridtune forget k
}

test_forgetting_a_size_does_not_revive_an_older_definition() {
    tune slopes
    tune slopes -D edition=2 --sizes 4096
    ok gridtune forget k --n 4096
    expect 1 gridtune query k --n 1024
    lacks err "did you mean 'k'"
}

test_list() {
    ok gridtune list --json
    same "$(json kernels)" "[]"
    tune slopes
    tune slopes -D name=j --l2 warm --sizes 1024
    ok gridtune list
    tr -s ' ' <out >table
    has table "j Stand-in GPU warm 2^10 measured"
    has table "k Stand-in GPU cold 2, from 2^10 to 2^14 measured"
    ok gridtune list --json
    same "$(json 'kernels[1].kernel') $(json 'kernels[1].sizes')" "k [[1024],[16384]]"
    ok gridtune list k --json
    same "$(json 'kernels[0].results[1].config.block_size') $(json_length kernels)" "512 1"
    expect 1 gridtune list nothing
}

test_doctor() {
    STANDIN_DEVICES="One:90:2;Two:86:4" STANDIN_VERSION=99010 ok gridtune doctor --json
    same "$(json driver) $(json 'devices[1].name') $(json 'devices[1].arch')" "99.1 Two 86"
    same "$(json problems) $(json database)" "[] $GRIDTUNE_DB"
    echo junk >"$GRIDTUNE_DB"
    no_gpu
    expect 3 gridtune doctor
    has out "sees no device"
    has out "not a database"
    has err "it can still check, replay and query"
}

test_any_doctor_finds_the_gpu_and_nvrtc() {
    ok gridtune doctor --json
    between 1 1000 "$(json 'devices[0].sm_count')"
    between 100 20000 "$(json 'devices[0].peak_gbps')"
    between 12 99 "$(json nvrtc)"
}

test_replayed_results_never_pass_for_local_ones() {
    tune slopes --db measured.db
    ok gridtune export k --format recording --db measured.db -o recording.json
    tune slopes --replay recording.json
    same "$(json replayed) $(result config.block_size 1)" "1 512"
    answers "borrowed 128" 1024 # though the recording is of this very model
    same "$(json replayed)" 1
    ok gridtune query k --n 1024 --device stand-in
    has out "[replayed from a file, not measured here]"
    tune slopes --sizes 1024
    same "$(json replayed) $(result evaluated)" "0 3"
    tune slopes --replay recording.json --force
    answers "far 128" 2^14
    same "$(json replayed)" 0
    STANDIN_DEVICES='' answers "far 128" 2^14
    answers "far 128" 2^14 --device stand-in
}
