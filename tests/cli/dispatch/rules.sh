# What a script's constraint and launch function say of sizes and GPUs holds where nothing was tuned.
. "$ROOT/tests/cli/dispatch/planted/common.sh"

# launched LAUNCH [FIELDS]: a script k.lua with that launch and one config, tuned at 1000 and 2000.
launched() {
    cp "$PLANTED/k.cu" .
    sed "s/^  launch = .*/  launch = $1, ${2:-}/" "$PLANTED/k.lua" >k.lua
    ok gridtune run k.lua -D blocks=64
}

test_a_restricted_config_answers_only_where_its_constraint_was_evaluated() {
    for rule in small even room; do
        export GRIDTUNE_DB=$PWD/$rule.db
        plant -D rule=$rule
        gets "96 verified" 1000
        gets "96 verified" 2000
        for size in 999 1501 2001 50000; do gets "64 verified" $size; done
    done
}

test_with_no_free_config_a_restricted_one_runs_unverified() {
    plant -D rule=small -D blocks=96
    gets "96 verified" 2000
    gets "96 unverified" 1500
    same "$(json launchable)" 1
    has out "was not evaluated for this size"
    gets "96 unverified" 2001
    has out "seems to rule this config out"
}

test_a_constraint_on_the_gpu_is_not_taken_to_hold_for_another() {
    plant -D rule=card --device 1
    gets "96 verified" 1500 --device 1
    gets "64 verified" 1000 --device 0
    gets "64 verified" 1000 --device 2
}

test_a_new_constraint_reaches_other_modes_gpus_and_pins() {
    plant --sizes 1000,4000 --l2 warm
    plant --sizes 1000,4000 --device 1
    ok gridtune pin k --config block=96 --device 1
    gets "96 verified" 4000 --l2 warm
    plant -D rule=small --sizes 1000
    for size in 3000 4000; do
        gets "64 verified" $size --l2 warm
        gets "64 verified" $size --device 1
    done
    gets "96 verified" 1000 --l2 warm
    plant -D rule=card --sizes 1000 --device 1
    gets "64 verified" 1000 --l2 warm
}

test_a_new_constraint_reaches_configs_of_a_space_with_fewer_parameters() {
    plant --l2 warm
    plant -D rule=small -D extra=1
    gets "64 verified" 3000 --l2 warm
}

test_only_a_script_that_still_allows_a_config_lifts_its_restriction() {
    plant -D rule=small --l2 warm
    cp "$GRIDTUNE_DB" banned.db
    plant -D rule=never --db banned.db
    gets "64 verified" 3000 --l2 warm --db banned.db
    plant -D "blocks=32 64"
    gets "64 verified" 3000 --l2 warm
    plant
    gets "96 verified" 3000 --l2 warm
}

test_a_merge_keeps_a_restriction_and_what_each_gpu_was_allowed() {
    plant --db free.db --sizes 4000
    plant -D rule=small
    ok gridtune merge free.db
    gets "64 verified" 3000
    gets "64 verified" 4000
    export GRIDTUNE_DB=$PWD/merged.db
    plant -D rule=room --db b.db --device 1 --sizes 4000
    plant -D rule=room --db c.db --device 2 --sizes 8000
    plant -D rule=room --db a.db --sizes 2000
    ok gridtune merge a.db b.db c.db
    gets "96 verified" 2000 --device 0
    gets "96 verified" 4000 --device 1
    gets "96 verified" 8000 --device 2
}

test_a_launch_that_reads_the_size_is_verified_only_at_tuned_sizes() {
    local launch
    for launch in 'function(p, _, n) return { block = p.block, shared = 4 * n } end' \
        'function(p, ...) return { block = p.block, shared = 4 * select(2, ...) } end' \
        'function(p, _, n) return { block = p.block, shared = (function() return 4 * n end)() } end'; do
        rm -f "$GRIDTUNE_DB"
        launched "$launch"
        gets "64 verified" 2000
        gets "64 unverified" 1100
        same "$(json shared) $(json launchable)" "8000 1"
        gets "64 unverified" 2001
        same "$(json launchable)" 0
    done
    launched 'function(p, device, n) return { block = p.block, shared = 64 } end'
    gets "64 verified" 2001 --device 1
}

test_a_grid_that_overflows_gives_way_to_one_that_fits() {
    cat >k.lua <<'EOF'
return {
  name = "k", any_size = true, sizes = { { 2, 64 } }, space = { block = { 2, 32 } },
  source = [[__global__ void k(float *o, int w, int h) {
    const int x = blockIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    __nanosleep(10000 * blockDim.y);
    if (x < w && y < h) o[y * w + x] = y; }]],
  args = { output("o", "f32"), scalar("w", "i32", function(w) return w end), scalar("h", "i32", function(_, h) return h end) },
  launch = function(p) return { block = { 1, p.block } } end,
  reference = function(args, w, h) for i = 0, w * h - 1 do args.o[i] = i // w end end,
}
EOF
    ok gridtune run k.lua
    gets "2 verified" 2x131070
    gets "32 verified" 2x131071
    gets "2 unverified" 2x2097121
    same "$(json launchable)" 0
    gets "2 unverified" 2x64x2
}

test_refine_adds_only_sizes_that_were_promised() {
    FASTEST=32 plant -D promise=none --sizes 1000
    plant -D promise=none --sizes 4000 --refine
    same "$(json_length results) $(sql 'SELECT count(*) FROM tunings')" "1 2"
    has out "promises no other sizes"
    gets "64 unverified" 3000
    export GRIDTUNE_DB=$PWD/multiples.db
    FASTEST=32 plant -D promise=500 --sizes 1000
    plant -D promise=500 --sizes 4000 --refine
    same "$(sql 'SELECT group_concat(nx) FROM (SELECT nx FROM tunings ORDER BY nx)')" 1000,1500,2000,4000
    gets "96 verified" 3000
    gets "96 unverified" 3001
}
