#!/bin/bash
# Usage: scale.sh FOLDER
# Times each command, and takes its peak memory, on results of a usual amount and on ten times the
# sizes, the variants and the devices. The times in the recordings are made up: they only give bulk.
set -eu
cd "$1"

recording() { # DEVICE SIZES VARIANTS
    awk -v device="$1" -v sizes="$2" -v variants="$3" 'BEGIN {
        srand(device)
        printf "{\"gridtune_recording\": 1, \"kernel\": \"bulk\", \"mode\": \"cold\", "
        printf "\"device\": {\"name\": \"GPU %c\", \"arch\": 90, \"sm_count\": 100}, \"sizes\": [", 65 + device
        for (s = 0; s < sizes; s++) printf "%s{\"size\": [%d]}", s ? ", " : "", 1000 * (s + 1)
        printf "], \"variants\": ["
        for (v = 0; v < variants; v++) {
            printf "%s\n{\"config\": {\"A\": %d, \"B\": %d, \"C\": %d}, \"time_us\": [", v ? "," : "", v % 5, v / 5 % 10, v / 50
            for (s = 0; s < sizes; s++) printf "%s%.4f", s ? ", " : "", (s + 1) * (1 + rand())
            printf "]}"
        }
        print "]}"
    }'
}

# Adds "seconds (MiB)" to the row of that name.
step() { # NAME WORD...
    command time -o usage -f '%e %M' gridtune "${@:2}" >/dev/null 2>log || { cat log && false; }
    awk '{ printf " %.2f (%.0f) |", $1, $2 / 1024 }' usage >>"row $1"
}

column() { # SIZES VARIANTS DEVICES
    rm -f ./*.db ./*.json
    export GRIDTUNE_DB=$PWD/results.db
    for device in $(seq "$3"); do recording "$device" "$1" "$2" >"$device.json"; done
    step import import ./*.json
    step run run --replay 1.json --strategy exhaustive
    step rerun run --replay 1.json --strategy exhaustive
    step query query bulk --n 1500 --device "GPU B"
    step explain explain bulk --n 2000 --device "GPU B"
    step compare compare bulk
    step report report
    step export export bulk --format json
    step merge merge results.db --db merged.db
}

rm -f row\ *
column 20 500 2
column 200 500 2
column 20 5000 2
column 20 500 20
echo "| seconds (MiB) | usual | 10× sizes | 10× variants | 10× devices |"
for name in import run rerun query explain compare report export merge; do
    echo "| $name |$(cat "row $name")"
done
