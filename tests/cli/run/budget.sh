# Budgets of time, and compiles that are slow. The delays are ten minutes long, so a run that ends at
# all has cut them off; tests/bench/budget.py measures how soon.
. "$ROOT/tests/cli/run/tuning/common.sh"

# slow_script DELAYS [FIELDS]: each value of DELAY makes a config take so many ms longer to compile.
slow_script() {
    local values
    values=$(printf '"STANDIN_DELAY_MS %s", ' $1)
    map_script k.lua $'#ifdef DELAY\nc = a + b;\n#endif' \
        "reference = 'c = a + b;', space = { DELAY = { $values } }, ${2:-}"
}

# The stand-in takes long to load a module for the first time, which is not under test.
warm_up() { ok gridtune run "$@" --db warm.db; }

test_budget_abandons_compiles_and_tries_what_is_ready() {
    slow_script "0 1"
    warm_up k.lua
    slow_script "0 600000 1 600001"
    ok gridtune run k.lua --budget 4s --jobs 5 --sizes 1024,2048 --json
    same "$(result tried) $(result incomplete) $(result rejected.no_compile)" "2 1 0"
    same "$(result tried 1) $(result settled 1) $(result verified 1)" "2 1 1"
    has err "s left"
    ok gridtune query k --n 1024
}

test_budget_that_nothing_fits_names_the_cure() {
    slow_script 600000 "sizes = { 1024, 2048 }"
    expect 1 gridtune run k.lua --budget 0.5s --json
    has err "no winner: the time budget ran out while"
    has err "give a longer --budget"
    has out "the search is incomplete"
    same "$(json 'skipped[1].reason') $(trials)" "the time budget was spent 0"
}

test_budget_is_shared_by_signatures() {
    slow_script 600000 'types = { T = { "f32", "f64", "i32" } }'
    sed -i 's/, "f32")/, "T")/g' k.lua
    expect 1 gridtune run k.lua --budget 0.3s
    has err "for T=i32: the time budget was spent"
}

test_budget_cuts_a_hang_and_keeps_the_winner() {
    tune own -D "threads=32"
    tune own -D "threads=32 64" -D fault=spin -D culprit=64 --budget 2s --db hang.db
    has err "ran out while trying threads=64"
    has err "--timeout"
    same "$(result config.threads) $(result tried) $(result incomplete)" "32 1 1"
}

# The stand-in's clock says a second for each launch, though it takes none. So a trial's two launches
# fit well within the budget, and a round of all five configs does not fit even at its very start.
test_final_of_slow_kernels_is_cut_short() {
    tune own -D "threads=32"
    STANDIN_SLOWNESS=1000000 tune own -D "threads=32 40 48 64 128" --budget 4s --db slow.db
    has err "cut the final at size 2^10 short"
    same "$(result tried) $(result config.threads) $(result settled)" "5 128 1"
    ok gridtune query k --n 1024 --db slow.db
}

test_cheap_compiles_go_first() {
    map_script k.lua "c = a + b + 0 * UNROLL;" "space = { UNROLL = { 8, 1, 4, 2 } }"
    ok gridtune run k.lua --budget 60s --jobs 1 --json
    same "$(sql "SELECT json_extract(config, '\$.UNROLL') FROM trials
        JOIN variants v ON v.id = variant_id ORDER BY ordinal" | xargs)" "1 2 4 8"
    same "$(result incomplete)" 0
}

test_timeout_bounds_a_compile_until_it_is_raised() {
    slow_script 0
    warm_up k.lua
    slow_script "0 3500"
    ok gridtune run k.lua --timeout 3 --jobs 2 --json
    rejects "DELAY=STANDIN_DELAY_MS 3500" no_compile "the compiler ran for over 3 s"
    ok gridtune run k.lua --timeout 2 --json
    same "$(result evaluated)" 0
    ok gridtune run k.lua --json
    same "$(result evaluated) $(result tried) $(result rejected.no_compile)" "1 2 0"
}

test_budget_bounds_a_check() {
    slow_script 600000
    expect 1 gridtune check k.lua --budget 0.2s
    has err "the time budget ran out while compiling"
}
