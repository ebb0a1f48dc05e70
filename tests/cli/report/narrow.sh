# Tables that are too wide for a terminal of 80 columns.
. "$ROOT/tests/cli/report/common.sh"

test_a_config_stays_with_its_time() {
    export GRIDTUNE_NVRTC=$PWD/absent.so COLUMNS=80 # a replay then compiles nothing
    local command
    for command in "run softmax.lua --replay softmax-h200.json" "list softmax" "compare softmax"; do
        ok gridtune $command
        [ "$(wc -L <out)" -le 80 ] || fail "$command is too wide"
        same "$(grep -c '^ *65536x197 ' out)" 1
        grep -A2 '^ *65536x197 .* 14\.62 ' out | tail -2 | tr -d ' \n' >config
        same "$(cat config)" exact_shape=Nx197,block_size=64,edges=peeled,registers=free,row_blocks=1,row_threads=8,vector_width=8,vectors_per_thread=3
    done
}

test_a_portable_config_stays_with_its_losses() {
    export GRIDTUNE_NVRTC=$PWD/absent.so
    replay_vadd h100 2^11,2^28
    replay_vadd h200 2^11,2^28
    COLUMNS=80 ok gridtune compare vadd
    same "$(grep -A1 '^2^11  portable' out | tr -s ' ')" "2^11 portable +3.1% +3.3%
 block_size=64,elems_per_thread=4,loop=grid_stride,vector_width=2"
}
