#!/bin/bash
# Usage: submit.sh FOLDER SHARDS [SBATCH OPTION]... -- SCRIPT [RUN OPTION]...
# Submits an array of shards, and a job that merges them into FOLDER/merged.db once all have ended.
# Prints the two job ids. Submitting again with the same FOLDER goes on from what it holds.
set -eu
here=$(dirname "$(realpath "$0")")

usage() {
    echo "usage: $0 FOLDER SHARDS [SBATCH OPTION]... -- SCRIPT [RUN OPTION]..." >&2
    exit 2
}

[[ $# -ge 4 && $2 =~ ^[1-9][0-9]*$ ]] || usage
folder=$1 shards=$2 options=()
shift 2
while [[ $# -gt 0 && $1 != -- ]]; do
    options+=("$1")
    shift
done
[ $# -ge 2 ] || usage
shift
mkdir -p "$folder"

array=$(sbatch --parsable --output="$folder/shard-%a.log" "${options[@]}" \
    --array="0-$((shards - 1))" "$here/shard.sbatch" "$folder" "$shards" "$@")
array=${array%%;*} # a cluster's name may follow
# After any ending, so that one lost shard does not strand the results of the others.
merge=$(sbatch --parsable --output="$folder/merge.log" "${options[@]}" \
    --dependency="afterany:$array" "$here/merge.sbatch" "$folder" "$shards" "$@")
echo "$array ${merge%%;*}"
