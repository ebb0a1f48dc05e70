# NVML and --device all on a real GPU, which other tests may be using.
. "$ROOT/tests/cli/run/tuning/common.sh"

SIX=(-D threads="32 64 96 128 160 192")

# NVML can start more slowly than a run this small ends, so a run gets several tries.
test_nvml_facts_are_recorded() {
    command -v nvidia-smi >/dev/null || skip "there is no nvidia-smi to compare with"
    local release=$(nvidia-smi --query-gpu=driver_version --format=csv,noheader | head -n 1)
    local read="FROM trials JOIN runs r ON r.id = run_id WHERE driver_release NOT NULL"
    for _ in 1 2 3 4; do
        tune own "${SIX[@]}" --force
        [ "$(sql "SELECT count(*) $read")" = 0 ] || break
    done
    same "$(sql "SELECT DISTINCT driver_release $read")" "$release"
    between 100 5000 "$(sql "SELECT coalesce(min(sm_mhz), 0) $read")"
    between 100 30000 "$(sql "SELECT coalesce(min(memory_mhz), 0) $read")"
}

processes() { nvidia-smi --query-compute-apps=pid --format=csv,noheader | wc -l; }

# Another program rightly makes the GPU busy, so one run without the flag is the proof.
test_our_own_worker_makes_no_gpu_busy_alone() {
    command -v nvidia-smi >/dev/null || skip "there is no nvidia-smi to compare with"
    local alone=0 before
    for _ in 1 2 3 4 5 6; do
        before=$(processes)
        tune own "${SIX[@]}" --force
        [ "$(sql 'SELECT count(sm_mhz) FROM trials WHERE live')" != 0 ] || continue
        [ "$(result flagged.busy)" != 0 ] || return 0
        [ "$before $(processes)" != "0 0" ] || alone=$((alone + 1))
    done
    [ $alone -lt 3 ] || fail "$alone runs on a GPU with no other process were flagged busy"
    skip "the GPU was never both free and watched"
}

test_all_tunes_every_model() {
    ok gridtune doctor --json
    local first=$(json 'devices[0].name')
    tune own "${SIX[@]}" --device all
    same "$(json 'devices[0].device')" "$first"
    same "$(result evaluated) $(result settled) $(json 'devices[0].results[0].tried')" "6 1 6"
    tune own "${SIX[@]}" --device all
    same "$(result evaluated)" 0
}

test_live_shards_are_settled_by_a_final_after_the_merge() {
    tune own "${SIX[@]}" --shard 0/2 --db 0.db
    tune own "${SIX[@]}" --shard 1/2 --db 1.db
    ok gridtune merge 0.db 1.db --json
    same "$(json 'unsettled[0].kernel')" k
    tune own "${SIX[@]}"
    same "$(result evaluated) $(result tried) $(result settled)" "0 6 1"
}
