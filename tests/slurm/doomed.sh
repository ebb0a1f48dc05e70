#!/bin/bash
# Stands in for gridtune. On its first start, shard 2 is killed soon after its first commit, and its
# job then hangs as on a lost node. The tuner runs in short steps, so that it cannot finish unseen.
[[ ${SLURM_ARRAY_TASK_ID:-} = 2 && -z ${SLURM_RESTART_COUNT:-} ]] || exec gridtune "$@"

has_committed() {
    [ ! -e shards/shard-2.db-journal ] && cp shards/shard-2.db killed.db &&
        [ "$("$BUILD/tests/sql" killed.db 'SELECT count(*) FROM trials')" -gt 0 ]
}

gridtune "$@" &
tuner=$!
while kill -STOP $tuner && ! has_committed 2>/dev/null; do
    kill -CONT $tuner
    sleep 0.01
done
kill -KILL $tuner
touch killed
exec sleep 600
