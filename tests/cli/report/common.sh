# Shared by the tests of compare, explain and report.

# import_cache DEVICE SIZE BLOCK=MS...: a Kernel Tuner cache with one parameter. KERNEL and PARAMETER
# rename them; all three names are spelled as in JSON.
import_cache() {
    local parameter=${PARAMETER:-block_size_x} entries= entry
    for entry in "${@:3}"; do
        entries+="${entries:+,}\"${entry%=*}\": {\"$parameter\": ${entry%=*}, \"time\": ${entry##*=}}"
    done
    cat >cache.json <<EOF
{"device_name": "$1", "kernel_name": "${KERNEL:-k}", "problem_size": [$2],
 "tune_params_keys": ["$parameter"], "cache": {$entries}}
EOF
    ok gridtune import cache.json
}

# Times in ms, and the loss against each card's winner:
#
#   block    Card A           Card B          Card C
#      32    1.0    winner    3.0    +50%     not tried
#      64    1.2    +20%      2.2    +10%     4.2   +5%
#     128    2.0    +100%     2.0    winner   5.0   +25%
#     256    1.005  +0.5%     fails           4.0   winner
#
# Only 64 and 128 pass on all three, and they lose at most 20% and 100%.
import_three_cards() {
    import_cache "Card C" 1000 64=4.2 128=5.0 256=4.0
    import_cache "Card A" 1000 32=1.0 64=1.2 128=2.0 256=1.005
    import_cache "Card B" 1000 32=3.0 64=2.2 128=2.0 256='"CompilationFailedConfig"'
}

import_awkward_names() {
    local KERNEL='=k\"<script>,'"'" PARAMETER='=p\"<script>,'
    import_cache '=A\"<script>alert(1)</script>,'"'" 1000 1=1.0 2=2.0
    import_cache '@B & $kernel$' 1000 1=2.0 2=1.0
}
AWKWARD_KERNEL="=k\"<script>,'"

replay_vadd() { ok gridtune run vadd.lua --replay "vadd-$1.json" --sizes "$2" --jobs 1; }

# fields PREFIX NAME...: several values of one object in `out`, on one line.
fields() {
    local name values=()
    for name in "${@:2}"; do values+=("$(json "$1$name")"); done
    echo "${values[*]}"
}

# has_row TEXT: `out` has it, however the columns are padded.
has_row() {
    tr -s ' ' <out >squeezed
    has squeezed "$1"
}
