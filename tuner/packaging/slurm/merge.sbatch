#!/bin/bash
#SBATCH --job-name=gridtune-merge
#SBATCH --gres=gpu:1
#SBATCH --requeue
#SBATCH --open-mode=append
# Usage: sbatch --dependency=afterany:ARRAY merge.sbatch FOLDER 4 SCRIPT [RUN OPTION]...
# Merges the shards into FOLDER/merged.db, and races each size's common final on this job's GPU.
set -eu
folder=$1 shards=$2 gridtune=${GRIDTUNE:-gridtune} files=() options=() status=0
shift 2

for ((shard = 0; shard < shards; shard++)); do
    file=$folder/shard-$shard.db
    # Opening it undoes the half-made commit of a shard that was killed.
    [ ! -e "$file-journal" ] || "$gridtune" list --db "$file" >/dev/null 2>&1 || true
    if [ -s "$file" ]; then
        files+=("$file")
    else
        echo "shard $shard stored nothing; see $folder/shard-$shard.log" >&2
        status=1
    fi
done
"$gridtune" merge "${files[@]}" --db "$folder/merged.db"

# The search is over, and --force would set aside what the shards measured.
while [ $# -gt 0 ]; do
    case $1 in
    --force | --strategy=*) ;;
    --strategy) shift ;;
    *) options+=("$1") ;;
    esac
    shift
done
"$gridtune" run "${options[@]}" --strategy none --db "$folder/merged.db"
exit $status
