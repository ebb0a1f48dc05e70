# A definition answers only once it is accepted, however its results reach the database.

# An own kernel that adds `by` to x, and reads the wrong element from `limit` on, in f32 or in every
# type. Only its scalars and fills depend on the options, so all its definitions share their modules.
script() {
    cat >k.lua <<'EOF'
local by, limit = options.by or 1, options.limit or 1e9
return {
  name = "k", sizes = { 64, 256 }, types = { T = options.both and { "f64", "f32" } or "f32" },
  source = [[__global__ void k(const T *x, T *y, int by, int limit) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] = x[i < limit || sizeof(T) == 8 ? i : 0] + by; }]],
  args = { input("x", "T", { fill = options.fill }), output("y", "T"), scalar("by", "i32", by), scalar("limit", "i32", limit) },
  space = { B = options.block and { options.block } or { 32, 64 } },
  constraint = function(p, _, n)
    return not options.apart or (p.B == 32) == (n == 64)
  end,
  launch = function(p) return { block = p.B } end,
  reference = function(a, n) for i = 0, n - 1 do a.y[i] = a.x[i] + by end end,
}
EOF
}

# run CODE [OPTION]...
run() { expect "$1" gridtune run k.lua --jobs 1 --json "${@:2}"; }

tune_good() {
    script
    run 0 "$@"
    good=$(json definition)
}

# answers HASH [OPTION]...: that definition is the current one, and is verified at both sizes.
answers() {
    ok gridtune list k --json "${@:2}"
    same "$(json 'kernels[0].definition') $(json 'kernels[0].results[0].verified') $(json 'kernels[0].results[1].verified')" "$1 1 1"
}

test_an_edit_that_is_wrong_at_one_size_fails_and_the_good_kernel_stays() {
    tune_good
    run 1 -D limit=100
    local bad=$(json definition)
    has err "no winner at size 256"
    has err "is not accepted, so ${good::8} stays current"
    answers "$good"
    ok gridtune list k --definition "$bad" --json
    same "$(json 'kernels[0].results[1].rejected.wrong')" 2
    run 0 -D limit=100 --sizes 64
    same "$(json 'results[0].evaluated')" 0
    ok gridtune query k --n 256 --definition "$good" --json
    same "$(json match) $(json verified)" "exact 1"
    expect 1 gridtune query k --n 256 --definition 1234
    has err "no definition '1234'"
}

test_a_first_definition_is_accepted_whole_too() {
    script
    run 1 -D limit=100
    expect 1 gridtune query k --n 64
    has err "are accepted yet"
    same "$(sql 'SELECT count(*) FROM winners')" 0
    run 1 -D limit=100 -D both=true
    ok gridtune list --json
    same "$(json_length kernels) $(json 'kernels[0].types.T')" "1 f64"
}

test_an_edit_that_fails_in_one_signature_or_one_batch_replaces_none() {
    tune_good -D both=true
    run 1 -D both=true -D limit=100
    answers "$good" --types T=f64
    printf '{"kernel": "k", "types": "T=f32", "size": [%d], "mode": "%s"}\n' 64 cold 256 warm >calls.jsonl
    run 1 -D both=true -D limit=100 --recorded calls.jsonl
    same "$(sql 'SELECT count(*) FROM series WHERE tuned_at IS NOT NULL')" 2
}

test_an_edit_that_fails_on_one_gpu_replaces_nothing_on_any() {
    export STANDIN_DEVICES="Big:90:8;Small:80:2"
    script
    sed -i 's/return { block = p.B }/return { block = p.B, shared = by > 1 and d.arch < 90 and 1 << 20 or 0 }/; s/launch = function(p)/launch = function(p, d)/' k.lua
    run 0 --device all
    good=$(json definition)
    run 1 --device all -D by=2
    has err "no winner on Small"
    answers "$good" --device Big
}

test_an_edit_takes_no_size_and_no_verification_from_callers() {
    tune_good
    run 1 -D by=0 -D fill=0
    has err "size 64 is verified in the current definition"
    run 0 --sizes 64,2^18 -D block=64
    STANDIN_MEMORY_MB=1 run 1 -D by=2 --sizes 64,2^18 -D block=64
    has err "size 2^18 has a winner in the current definition, but this run skipped it"
    answers "$good"
}

test_a_space_in_which_nothing_passes_costs_no_winner() {
    tune_good
    run 1 -D block=4096 --sizes 64
    has err "no winner at size 64"
    answers "$good"
    run 0
    same "$(json 'results[0].evaluated') $(json 'results[0].settled')" "0 1"
}

test_a_run_that_is_stopped_or_killed_before_its_end_accepts_nothing() {
    tune_good
    mkfifo answer
    exec 7<>answer
    for signal in TERM KILL; do
        gridtune run k.lua --jobs 1 --json -D by=2 --confirm 7 >/dev/null 2>$signal &
        wait_until has $signal '"definition"'
        answers "$good"
        kill -$signal $!
        wait $! || true
        answers "$good"
    done
    run 1 -D by=2 --confirm 0 </dev/null
    has err "not confirmed"
    run 2 --confirm 99
    has err "is not open"
    answers "$good"
    run 0 -D by=2 --confirm 0 <<<y
    same "$(json 'results[1].evaluated')" 0
    answers "$(json definition)"
}

test_shards_of_a_bad_edit_replace_nothing_when_merged() {
    tune_good
    for shard in 0 1; do run 0 -D limit=100 --shard $shard/2 --db $shard.db; done
    STANDIN_MEMORY_MB=1 run 0 -D limit=100 --shard 0/2 --sizes 64,2^18 --db skipped.db
    ok gridtune merge 0.db 1.db skipped.db
    has out "No run has accepted these results"
    lacks err supersedes
    run 1 -D limit=100 --strategy none
    answers "$good"
}

test_shards_that_have_a_size_each_are_accepted_by_the_common_run() {
    script
    for shard in 0 1; do run 0 -D apart=true --shard $shard/2 --db $shard.db; done
    ok gridtune merge 0.db 1.db --json
    same "$(json_length unaccepted)" 2
    run 0 -D apart=true --strategy none
    answers "$(json definition)"
}

test_a_file_with_no_winner_at_one_size_replaces_nothing() {
    recording() {
        echo '{"gridtune_recording": 1, "kernel": "r", "mode": "cold", "device": {"name": "Card", "arch": 90},
               "sizes": [{"size": [8]}, {"size": [16]}], "variants": [{"config": {"'$1'": 1}, "time_us": [1, '$2']}]}'
    }
    recording first 2 >good.json
    recording second '"wrong"' >bad.json
    for command in import "run --replay"; do
        ok gridtune $command good.json
        expect 1 gridtune $command bad.json
        has err "at size 16"
        ok gridtune query r --n 16 --device Card --json
        same "$(json match) $(json config.first)" "exact 1"
        rm "$GRIDTUNE_DB"
    done
}

test_options_that_change_what_is_computed_give_another_lineage() {
    cat >k.lua <<'EOF'
return {
  name = "k", template = "array", dims = { "rows", "cols" }, along = "cols", types = { T = { "f32", "f16" } },
  args = { input("x", "T"), input("w", "T", { dims = { options.span or "cols" } }), output("y", "T") },
  totals = { total("t", "sum", "x", { running = options.running or "inclusive", type = options.sum }) },
  body = "y = t * w;", sizes = { { 2, 8 } },
}
EOF
    local options
    for options in "" "-D span=rows" "-D running=exclusive" "-D sum=f64"; do
        for type in f32 f16; do # with no NVRTC a run stops once it has stored the definition
            GRIDTUNE_NVRTC=none run 3 $options --types T=$type
        done
    done
    same "$(sql 'SELECT count(DISTINCT hash), count(DISTINCT lineage) FROM kernels')" "8|4"
    rm "$GRIDTUNE_DB"
    script
    for type in f32 f64; do GRIDTUNE_NVRTC=none run 3 -D both=true --types T=$type; done
    same "$(sql 'SELECT count(DISTINCT hash), count(DISTINCT lineage) FROM kernels')" "2|1"
}
