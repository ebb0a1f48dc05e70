#!/bin/bash
#SBATCH --job-name=gridtune
#SBATCH --gres=gpu:1
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@30
# Usage: sbatch --array=0-3 shard.sbatch FOLDER 4 SCRIPT [RUN OPTION]...
# The number of shards is an argument, so that a part of the array can be submitted again.
set -u
folder=$1 shards=$2 shard=$SLURM_ARRAY_TASK_ID
shift 2

# Refining falls to the merge job. A requeued job goes on, where --force would start it over.
options=()
for option; do
    case $option in
    --refine) ;;
    --force) [ "${SLURM_RESTART_COUNT:-0}" != 0 ] || options+=("$option") ;;
    *) options+=("$option") ;;
    esac
done

# A file for each shard, because locks may not reach across a shared file system.
"${GRIDTUNE:-gridtune}" run "${options[@]}" --shard "$shard/$shards" --db "$folder/shard-$shard.db" &
tuner=$!

save() {
    kill -TERM $tuner 2>/dev/null
    wait $tuner
}

# USR1 warns of the time limit. TERM is the limit itself, a preemption or scancel.
# Not SLURM_JOB_ID: the last task's is also the array's, and would requeue every shard.
trap 'save || scontrol requeue "${SLURM_ARRAY_JOB_ID}_$shard"; exit' USR1
trap 'save; exit' TERM
wait $tuner
