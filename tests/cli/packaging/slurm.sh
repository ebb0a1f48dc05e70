# The Slurm scripts, with stand-ins for sbatch and scontrol. tests/slurm runs them under the real ones.
. "$ROOT/tests/cli/run/tuning/common.sh"

SLURM=$ROOT/tuner/packaging/slurm

# Each notes its arguments in the file `asked`, and answers with a job id.
stand_ins() {
    mkdir bin
    for program in sbatch scontrol; do
        printf '#!/bin/sh\necho "%s $*" >>asked\necho "$(wc -l <asked);cluster"\n' $program >bin/$program
    done
    chmod +x bin/*
    PATH=$PWD/bin:$PATH
}

# signal_shard SIGNAL: to the batch shell of an array's last task, whose job id is the array's.
signal_shard() {
    SLURM_ARRAY_TASK_ID=0 SLURM_ARRAY_JOB_ID=7 SLURM_JOB_ID=7 bash "$SLURM/shard.sbatch" . 1 \
        "$TUNING/own.lua" -D first=1 -D last=40 -D fault=spin -D culprit=11 >out 2>err &
    GRIDTUNE_DB=shard-0.db wait_until has_trials 10
    kill "-$1" $!
    wait $! || true
    has err "the 10 finished trials are stored"
}

test_near_its_time_limit_a_shard_saves_and_requeues_only_itself() {
    stand_ins
    signal_shard "$(sed -n 's/^#SBATCH --signal=B:\(.*\)@.*/\1/p' "$SLURM/shard.sbatch")"
    same "$(cat asked)" "scontrol requeue 7_0"
}

test_a_cancelled_shard_saves_and_is_not_requeued() {
    stand_ins
    signal_shard TERM
    [ ! -e asked ] || fail "it asked for $(cat asked)"
}

test_the_merge_job_waits_for_the_array() {
    stand_ins
    ok "$SLURM/submit.sh" shards 4 --time=30 -- k.lua --budget 9
    same "$(cat out)" "1 2"
    has asked "--time=30 --array=0-3 $(realpath "$SLURM")/shard.sbatch shards 4 k.lua --budget 9"
    has asked "--time=30 --dependency=afterany:1 $(realpath "$SLURM")/merge.sbatch shards 4 k.lua"
}
