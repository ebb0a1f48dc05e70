#!/bin/bash
# Usage: run.sh BUILD
# Runs the shipped scripts under a real Slurm: four shards replay a recording, one of them is killed
# and requeued, and the merged result must be that of one run. Then the last task of an array is
# warned of its time limit, and must requeue itself alone.
set -eu
ROOT=$(cd "$(dirname "$0")/../.." && pwd)
BUILD=$(cd "$1" && pwd)
export BUILD PATH=$BUILD:$PATH:/usr/sbin LC_ALL=C
unset "${!SLURM_@}" "${!SBATCH_@}"

for program in munged slurmctld slurmd sbatch; do
    command -v $program >/dev/null && continue
    echo "SKIP  slurm: there is no $program; install slurmctld, slurmd, slurm-client and munge"
    exit 0
done

finish() {
    local status=$?
    cluster_stop
    ! grep -s "" "$FAILURES" || status=1
    [ $status = 0 ] || tail -n 15 ./*.log ./*/*.log || true
    rm -rf "$scratch"
    exit $status
}

scratch=$(mktemp -d)
FAILURES=$scratch/failures
. "$ROOT/tests/support/harness.sh"
. "$ROOT/tests/support/results.sh"
. "$ROOT/tests/slurm/cluster.sh"
trap finish EXIT
chmod 755 "$scratch" # munge insists that everyone can reach its socket
cd "$scratch"
export GRIDTUNE_CACHE=$scratch/cache
replay=("$ROOT/lua/examples/vadd.lua" --replay "$ROOT/lua/examples/recordings/vadd-h100.json")
job_has() { scontrol show job "$1" | grep -q "$2"; }

ok gridtune run "${replay[@]}" --db whole.db
cluster_start
GRIDTUNE=$ROOT/tests/slurm/doomed.sh ok "$ROOT/tuner/packaging/slurm/submit.sh" shards 4 -- "${replay[@]}"
read -r array merge <out

wait_until test -e killed
job_has "$merge" Reason=Dependency || fail "the merge job did not wait"
ok scontrol requeue "${array}_2"
wait_until job_has "${array}_2" JobState=COMPLETED
wait_until queue_is_empty
job_has "${array}_2" Restarts=1 || fail "shard 2 was not restarted"
job_has "$merge" JobState=COMPLETED || fail "the merge job failed"

before=$(count_in killed.db trials) after=$(count_in shards/shard-2.db trials)
[ "$before" -lt "$after" ] || fail "shard 2 had finished before it was killed"
same "$(count_in shards/shard-2.db runs)" 2
has shards/shard-2.log "$(($(count_in shards/shard-2.db 'trials WHERE live') - before)) new trials"
grep -q '^0 new trials' shards/merge.log || fail "the merge job tried something new"
lacks shards/merge.log unsettled
same "$(count_in shards/merged.db winners)" 19
same "$(verdicts shards/merged.db)" "$(verdicts whole.db)"
echo "ok    slurm: four shards equal one run, with one killed after $before trials and requeued"

GRIDTUNE=$ROOT/tests/slurm/endless.sh ok "$ROOT/tuner/packaging/slurm/submit.sh" warned 2 -- k.lua
read -r array merge <out
wait_until test -e started-0 -a -e started-1
job_has "${array}_1" "^JobId=$array " || fail "the last task does not have the array's id"
ok scancel --batch --signal=USR1 "${array}_1"
wait_until test -e restarted-1
job_has "${array}_0" "JobState=RUNNING" && job_has "${array}_0" Restarts=0 || fail "shard 0 was requeued too"
job_has "$merge" Reason=Dependency || fail "the merge job did not wait"
echo "ok    slurm: a shard that is warned of its time limit requeues itself, and no other"
