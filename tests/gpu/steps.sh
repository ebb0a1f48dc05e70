# The examples with steps, structs and tensor maps, tuned as they stand and launched from a program.
. "$ROOT/tests/gpu/apps/kernels.sh"

# TARGET SCRIPT...
tune_and_launch() {
    need_nvcc
    local script name
    for script in two_pass.lua tint.lua "${@:2}"; do
        name=$(basename "$script" .lua)
        ok gridtune run "$script"
        ok gridtune export "$name" -o "$name.cuh"
    done
    same "$(sql "SELECT group_concat(DISTINCT outcome) FROM trials")" ok
    build_with_library "$ROOT/tests/gpu/apps/steps.cu" program "$1" -I.
    ok ./program
    same "$(grep -c 'is right' out)" $(($# + 1))
}

is_hopper() { gridtune doctor | grep -q '^GPU 0 .*sm_90'; }

test_steps_and_structs_tune_and_launch() { tune_and_launch -arch=native; }

test_tensor_maps_and_clusters_tune_and_launch() {
    is_hopper || skip "wgmma needs sm_90"
    tune_and_launch -gencode=arch=compute_90a,code=sm_90a wgmma.lua "$ROOT/tests/gpu/apps/together.lua"
}
