#!/bin/bash
# Usage: run.sh BUILD SECONDS [PATTERN]
# Runs each fuzzer for a while. Its corpus, and any input that breaks it, stay in BUILD/corpus.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
build=$(cd "$1" && pwd)

seed_script() { cp "$root"/lua/examples/*.lua .; }
seed_strings() { echo -n 2^20+5x1e3 >size && echo -n 1e6,4Mi >list && echo -n 'a=1,T=pair<int,int>' >config; }
seed_npy() { printf '\x93NUMPY\1\0\x39\0%s\n12345678' "{'descr': '<f4', 'fortran_order': False, 'shape': (2,) }" >two; }
seed_results() {
    cp "$root"/tests/cli/exchange/import/*.json .
    { head -n 24 "$root/lua/examples/recordings/vadd-h100.json" | sed '$s/,$//' && echo ']}'; } >recording
}

for target in $(printf '%s\n' strings script npy results | grep -E -- "${3:-}"); do
    mkdir -p "$build/corpus/$target" && cd "$build/corpus/$target" && "seed_$target"
    echo "== $target"
    "$build/tests/fuzz/$target" -max_total_time="$2" -timeout=20 -rss_limit_mb=4096 -artifact_prefix="../$target-" . \
        >../log 2>&1 || { tail -n 40 ../log && exit 1; }
    tail -n 1 ../log
done
