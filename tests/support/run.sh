#!/bin/bash
# Usage: run.sh BUILD cpu|gpu [PATTERN]
# Runs the unit and shell tests whose "file:test" name matches PATTERN, several at once.
set -u
ROOT=$(cd "$(dirname "$0")/../.." && pwd)
BUILD=$(cd "$1" && pwd)
ON_GPU=$([ "$2" = gpu ] && echo 1 || echo 0)
pattern=${3:-}
export ROOT BUILD ON_GPU SANITIZED=${SANITIZED:-} PATH=$BUILD:$PATH LC_ALL=C
unset COLUMNS GRIDTUNE_DB GRIDTUNE_CACHE MAKEFLAGS MAKELEVEL

list_tests() {
    local file prefix=test_
    if [ "$ON_GPU" = 1 ]; then
        prefix=test_any_
        grep -HoE '^test_\w+' "$ROOT"/tests/gpu/*.sh
    else
        for file in "$ROOT"/tests/unit/*.c; do echo "$file:all"; done
    fi
    grep -HoE "^$prefix\\w+" "$ROOT"/tests/cli/*/*.sh
}

# Or one core would wait for the other at the end. Those that run alone wait for all others, so they go last.
longest_first() {
    awk '/_alone$/ { last = last $0 "\n"; next }
         /backend|_schedules_pass/ { print; next }
         /conforms|installs|pytorch|operators|live_arrays|drawn|hard_data|_build_without|sanitizer|check$/ { long = long $0 "\n"; next }
         { rest = rest $0 "\n" } END { printf "%s%s%s", long, rest, last }'
}

found() { sed -n "s/.*\"$1\": \"\([^\"]*\)\".*/\1/p" "$scratch/doctor.json"; }

use_standins() {
    gridtune doctor --json >"$scratch/doctor.json" 2>/dev/null
    STANDIN_REAL_NVRTC=$(found nvrtc_path)
    [ -n "$STANDIN_REAL_NVRTC" ] || { echo "The tests need NVRTC; see gridtune doctor." >&2; exit 1; }
    CUDA_HOME=$(dirname "$(found headers)") # the stand-in has none beside it
    export CUDA_HOME STANDIN_REAL_NVRTC STANDIN_SUPPORT=$ROOT/tests/support STANDIN_MODULES=$scratch/modules
    export GRIDTUNE_NVRTC=$BUILD/tests/standin/libnvrtc-standin.so
    STANDIN_REAL_NVCC=$(found nvcc_path)
    export STANDIN_REAL_NVCC GRIDTUNE_NVCC=$ROOT/tests/support/standin_nvcc.sh
    export LD_LIBRARY_PATH=$BUILD/tests/standin${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    export GLIBC_TUNABLES=glibc.malloc.hugetlb=1 # the compilers then take fewer page faults
    mkdir "$STANDIN_MODULES"
    sh "$STANDIN_SUPPORT/hostify.sh"
}

run_one() { # FILE:TEST NUMBER
    local file=${1%:*} name=${1##*:} folder=$scratch/$2 code=0 started=$SECONDS
    mkdir "$folder" && cd "$folder" || return
    export GRIDTUNE_DB=$folder/results.db GRIDTUNE_CACHE=$folder/cache FAILURES=$folder.failures
    export GRIDTUNE_LOCKS=$folder.locks # so that it takes turns with no other test
    mkdir "$GRIDTUNE_LOCKS"
    [[ $file != "$ROOT"/tests/gpu/* ]] || GRIDTUNE_CACHE=$scratch/cache # many of those tune the same examples
    # Into files, so that a report counts even from a child whose death the test expects.
    export ASAN_OPTIONS=log_path=$folder.report
    if [ "$name" = all ]; then
        "$BUILD/tests/unit/$(basename "$file" .c)" >"$folder.log" 2>&1 || code=$?
    else
        timeout 600 bash -ec '. "$ROOT/tests/support/harness.sh"; . "$0"; $1' "$file" "$name" \
            >"$folder.log" 2>&1 </dev/null || code=$?
    fi
    ! grep -s "" "$FAILURES" >>"$folder.log" || code=1
    ! grep -sh -A 40 ERROR: "$folder".report.* >>"$folder.log" || code=1
    local title="${file#"$ROOT"/tests/}:$name"
    case $code in
    0) echo "ok    $title ($((SECONDS - started)) s)" ;;
    77) echo "SKIP  $title: $(tail -n 1 "$folder.log")" ;;
    *) echo "FAIL  $title"$'\n'"$(sed 's/^/      /' "$folder.log")" ;;
    esac
    echo "$code" >>"$scratch/codes"
}

scratch=$(mktemp -d)
trap 'chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT
touch "$scratch/codes"
if [ "$ON_GPU" = 1 ]; then gridtune doctor || exit; else use_standins; fi

jobs=${TEST_JOBS:-$(($(nproc) > 16 ? 16 : $(nproc)))}
number=0
while read -r test; do
    while [ "$(jobs -rp | wc -l)" -ge "$jobs" ]; do wait -n; done
    number=$((number + 1))
    # One that watches the whole card, as for its energy, must have it to itself.
    [[ $test != *_alone ]] || wait
    run_one "$test" $number &
    [[ $test != *_alone ]] || wait
done < <(list_tests | grep -E -- "$pattern" | longest_first)
wait

passed=$(grep -cx 0 "$scratch/codes") skipped=$(grep -cx 77 "$scratch/codes")
echo "$passed passed, $((number - passed - skipped)) failed, $skipped skipped"
[ "$number" -gt 0 ] && [ $((passed + skipped)) = "$number" ]
