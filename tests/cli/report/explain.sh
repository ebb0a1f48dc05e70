# gridtune explain.
. "$ROOT/tests/cli/report/common.sh"

# variant ELEMS WIDTH LAYOUT LOOP TIMES: one entry of a recording, with blocks of 64.
variant() {
    echo "{\"config\": {\"block_size\": 64, \"elems_per_thread\": $1, \"vector_width\": $2,
           \"layout\": \"$3\", \"loop\": \"$4\"}, \"registers\": 24, \"blocks_per_sm\": 2,
           \"time_us\": [$5]}"
}

# replay SCRIPT SIZES VARIANT...: on a GPU of 2 SMs, 100 GB/s and 1 MiB of L2. MODE may be warm.
replay() {
    local variants
    variants=$(IFS=, && shift 2 && echo "$*")
    cat >recording.json <<EOF
{"gridtune_recording": 1, "kernel": "k", "mode": "${MODE:-cold}",
 "device": {"name": "Toy", "arch": 90, "sm_count": 2, "peak_gbps": 100, "threads_per_sm": 512,
            "l2_bytes": 1048576},
 "sizes": [$(echo "$2" | sed 's/[0-9][0-9]*/{"size": [&]}/g')], "variants": [$variants]}
EOF
    no_gpu
    ok gridtune run "$1" --replay recording.json --sizes "$2" --l2 "${MODE:-cold}" --jobs 1
}

# shaped_script ELEMS WIDTHS LAYOUTS LOOPS [FIELDS]
shaped_script() {
    map_script k.lua "${BODY:-c = a + b;}" "space = { block_size = { 64 }, elems_per_thread = { $1 },
        vector_width = { $2 }, layout = { $3 }, loop = { $4 } }, ${5:-}"
}

test_the_launch_for_498_with_vectors() {
    shaped_script 4 4 '"coalesced"' '"one_shot"'
    replay k.lua 1024 "$(variant 4 4 coalesced one_shot 1.5)"
    ok gridtune explain k --n 498
    has out "[replayed from a file"
    has out "2 blocks of 64 threads: 128 in all."
    has out "Idle threads, with no element: 4." # 498 is 124 vectors and 2 elements
    has out 'The guard `v < 124`'
    has out "v = blockIdx.x * 64 + threadIdx.x; i = v * 4 + part"
    has_row "block 0, thread 1 4-7, 497"
    has_row "block 1, thread 59 492-495"
    has_row "block 1, thread 60 idle"
    has out "An SM holds 2 blocks, or 128 threads: 25% occupancy."
    ok gridtune explain k --n 498 --json
    same "$(fields indexing. idle_threads vectors singles steps)" "4 124 2 1"
    same "$(fields occupancy. registers share resident_threads)" "24 0.25 256"
    ok gridtune explain k --n 0
    has out "nothing is launched"
}

test_the_picture_follows_the_layout_and_the_loop() {
    shaped_script 2 1 '"contiguous"' '"grid_stride"'
    replay k.lua 1024 "$(variant 2 1 contiguous grid_stride 1.5)"
    ok gridtune explain k # 4 resident blocks take 512 elements a step
    has out "i = (blockIdx.x + step * gridDim.x) * 128 + threadIdx.x * 2 + k; step < 2;"
    has_row "blocks [0 1 2 3] [0 1 2 3]"
    has_row "thread 0 0 1 1 2 2 3 3"
    has_row "block 0, thread 1 2, 3, 514, 515"
    has out "stops nothing at this size"
    ok gridtune explain k --n 7 --json
    same "$(fields indexing. threads idle_threads)" "64 60"
}

test_each_axis_mattered_made_no_difference_or_was_not_measured() {
    shaped_script '1, 4' 1 '"coalesced", "contiguous"' '"one_shot", "grid_stride"'
    replay k.lua 1024 \
        "$(variant 1 1 coalesced one_shot 12)" "$(variant 1 1 coalesced grid_stride 12)" \
        "$(variant 1 1 contiguous one_shot 12)" "$(variant 1 1 contiguous grid_stride 12)" \
        "$(variant 4 1 coalesced one_shot 10)" "$(variant 4 1 coalesced grid_stride 10.05)" \
        "$(variant 4 1 contiguous one_shot 25)" "$(variant 4 1 contiguous grid_stride '"wrong"')"
    ok gridtune explain k
    has out "4 beat 1, which takes 20.0% longer."
    # Not 20%: with one element per thread, contiguous is coalesced under another name.
    has out "coalesced is best; contiguous takes 150.0% longer."
    has out "Not measured: only 1 was tried."
    has out "Not measured: the trials do not vary cache_hint."
    has out "1 wrong, such as block_size=64,elems_per_thread=4,layout=contiguous,loop=grid_stride"
    ok gridtune explain k --json
    same "$(fields 'parameters[0].' name verdict)" "loop no_difference"
    same "$(fields 'parameters[1].' verdict 'values[0].alone.loss')" "matters 0.2"
    same "$(fields 'parameters[2].' name verdict)" "vector_width not_measured"
    same "$(fields '' winner.ties 'rejections[0].count')" "0 1"
}

# An element is 12 bytes, so at the peak 1000 of them take 0.12 us.
test_what_limits_the_kernel() {
    bound() { ok gridtune explain k --json --n "$@" && json bound; }
    shaped_script 1 1 '"coalesced"' '"one_shot"'
    replay k.lua 1000,20000,100000,200000 "$(variant 1 1 coalesced one_shot '2, 4.5, 13, 240')"
    same "$(bound 1000) $(bound 20000) $(bound 100000) $(bound 200000)" \
        "launch launch_and_memory memory arithmetic"
    MODE=warm replay k.lua 64,80000 "$(variant 1 1 coalesced one_shot '50, 5')"
    same "$(bound 64 --l2 warm) $(bound 80000 --l2 warm)" "latency l2"
}

test_a_reduction_says_how_its_totals_meet() {
    BODY="s = x;" shaped_script 2 1 '"coalesced"' '"grid_stride"' 'template = "reduce",
        args = { input("x", "f32"), output("s", "f32") }, identity = 0, combine = "lhs + rhs"'
    replay k.lua 1024 "$(variant 2 1 coalesced grid_stride 2.5)"
    ok gridtune explain k --n 100
    has out "combines its threads' totals"
    has_row "block 0, thread 1 1, 65"
    has_row "block 0, thread 63 63"
}

test_an_own_kernel_gets_its_tiles_and_its_rejections() {
    ok gridtune run "$ROOT/tests/cli/run/tuning/own.lua" --jobs 1 -D threads="64 96" -D fault=half \
        -D culprit=64
    ok gridtune explain k
    has out "Tiles of 96 elements cover 1056, so the kernel must guard"
    has out "Not measured: only 96 passed."
    has out "1 wrong, such as threads=64"
    lacks out "threadIdx"
    lacks out "grid-stride"
    lacks out "no reason was recorded"
}

test_imported_results_claim_nothing_that_the_file_lacks() {
    no_gpu
    import_three_cards
    ok gridtune explain k --device "Card B"
    has out "[imported from a file"
    has out "128 is best; the worst, 32, takes 50.0% longer."
    has out "1 did not compile, such as block_size_x=256"
    lacks out "GB/s"
    ok gridtune explain k --device "Card B" --json
    same "$(fields '' bound indexing grid occupancy.resident_threads)" "unknown null null null"
}

test_a_pinned_config_is_told_from_the_winner() {
    no_gpu
    import_three_cards
    ok gridtune pin k --device "Card A" --config block_size_x=64
    ok gridtune explain k --device "Card A"
    has out "the winner is block_size_x=32"
    has out "which is pinned; against this winner: +20.0%."
}

test_the_shipped_recording_is_explained_at_its_largest_size() {
    no_gpu
    expect 1 gridtune explain vadd
    replay_vadd h100 2^10,2^28
    ok gridtune explain vadd --json
    same "$(fields '' 'size[0]' bound replayed winner.tried)" "268435456 memory 1 120"
}

test_names_stay_text() {
    no_gpu
    import_awkward_names
    ok gridtune explain "$AWKWARD_KERNEL" --device alert --json
    same "$(fields '' kernel 'parameters[0].name')" "$AWKWARD_KERNEL =p\"<script>,"
}

# The recording has 132 SMs of 2048 threads and 4814.3 GB/s, and takes 1.245 us at 498.
test_another_config_is_set_against_the_winner_with_its_reason() {
    no_gpu
    ok gridtune run layout.lua --replay layout-h200.json
    cause() { ok gridtune explain layout --json --config "$@" && json variant.cause; }
    same "$(cause elems_per_thread=1)" in_flight
    same "$(fields variant.config. block_size layout loop vector_width)" "256 coalesced one_shot 1"
    same "$(printf '%.5g ' $(fields '' variant.figures.bytes_in_flight enough_in_flight))" \
        "$(printf '%.5g ' $((132 * 2048 * 12)) $((1245 * 48143 / 10)))"
    same "$(cause layout=contiguous,elems_per_thread=16,vector_width=1)" sectors
    same "$(fields variant.figures. sectors sector_use accesses_per_element)" "32.0 0.125 3.0"
    same "$(fields winner.figures. sectors sector_use accesses_per_element)" "16.0 1.0 0.75"
    same "$(cause block_size=32)" block_rate
    # Its occupancy is lower, but so is that of configs that tie with the winner.
    same "$(cause loop=grid_stride,block_size=32)" unexplained
    same "$(cause loop=grid_stride --n 498)" launch
    same "$(cause layout=contiguous,elems_per_thread=16,vector_width=1 --n 2^14)" sectors
    has out "It has work for only 4 of the 132 SMs"
    same "$(cause vector_width=1) $(json variant.tie)" "none 1"

    ok gridtune explain layout --config layout=contiguous
    has out "contiguous and coalesced are the same code"
    ok gridtune explain layout --config loop=one_shot
    has out "This config is the winner."
    ok gridtune explain layout --json
    same "$(fields '' 'parameters[1].cause' 'parameters[2].cause' 'parameters[3].cause' variant)" \
        "in_flight memory sectors null"
    local ties
    ties=$(json winner.ties)
    same "$ties" "$(sql "SELECT count(*) - 1 FROM trials WHERE standing = 2 AND time_us > 100")"

    expect 1 gridtune explain layout --config block_size=64
    has err "block_size=64 was not tried at size 2^26; these were: 32, 128, 256"
    expect 1 gridtune explain layout --config elems_per_thread=1,vector_width=4
    has err "no config with all of"
    expect 2 gridtune explain layout --config blok_size=32
    has err "did you mean 'block_size'?"
}

test_a_grid_stride_config_gets_its_picture_within_80_columns() {
    no_gpu
    ok gridtune run layout.lua --replay layout-h200.json --sizes 2^26
    ok gridtune explain layout --config loop=grid_stride,elems_per_thread=1
    has out "a stride of 270336 elements"
    has_row "starts at 0 270336 ... 67043328"
    has_row "blocks [0 1 ... 1055] [0 1 ... 1055] ... [0 1 ... 255]"
    for config in loop=grid_stride,elems_per_thread=16 loop=one_shot,elems_per_thread=16; do
        ok gridtune explain layout --config $config --n 4000000000003
        same "$(grep -E '^    |threadIdx' out | awk 'length > 80' | wc -l)" 0
    done
}

test_the_tail_is_named_only_where_it_can_account_for_the_loss() { # 4 blocks are resident
    shaped_script '4, 5' 1 '"coalesced"' '"one_shot"'
    replay k.lua 1280,128000 "$(variant 4 1 coalesced one_shot '13, 1300')" \
        "$(variant 5 1 coalesced one_shot '10, 1000')"
    ok gridtune explain k --config elems_per_thread=4 --n 1280
    has out "Its work fills the GPU 1.25 times, so the last round leaves 75% of it idle."
    lacks out "latency x bandwidth" # no size is small enough to show the latency
    ok gridtune explain k --config elems_per_thread=4
    has out "These numbers do not explain the difference."
}

test_a_rejected_config_and_an_imported_one_are_explained_as_far_as_they_can_be() {
    no_gpu
    import_three_cards
    ok gridtune explain k --device "Card B" --config block_size_x=256
    has out "It was rejected (did not compile)"
    ok gridtune explain k --device "Card B" --config block_size_x=32
    has out "It takes 50.0% longer."
    lacks out "peak"
    ok gridtune explain k --device "Card B" --config block_size_x=256 --json
    same "$(fields variant. outcome time_us figures)" "no_compile null null"
}
