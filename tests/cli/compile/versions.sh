# gridtune's own version, and the oldest CUDA that it promises to work with.
. "$ROOT/tests/gpu/apps/wheel.sh"

# install.sh compares it with CMake's and pkg-config's, and python.sh with the wheel's.
test_the_command_the_library_and_the_package_have_one_version() {
    local version
    version=$(sed -n 's/^VERSION := //p' "$ROOT/Makefile")
    same "$(gridtune --version)" "gridtune $version"
    use_python_package
    [ -z "$SANITIZED" ] || export LD_PRELOAD=$(cc -print-file-name=libasan.so) ASAN_OPTIONS+=:detect_leaks=0
    same "$(python3 -c 'import gridtune; print(gridtune.__version__)')" "$version"
    same "$(python3 -c 'import gridtune; print(hasattr(gridtune, "version"))')" False
}

# The code is told that its compiler is 12.0, and the assembler that it may use only what 12.0 had.
test_the_templates_need_no_instruction_that_cuda_12_0_lacks() {
    local number=0 script options
    no_gpu
    need_nvcc
    printf '#undef __CUDACC_VER_%s__\n#define __CUDACC_VER_%s__ %s\n' MAJOR MAJOR 12 MINOR MINOR 0 >all.cu
    while read -r script options; do
        ok gridtune emit "$script" $options --chained --standalone
        number=$((number + 1))
        echo "namespace v$number {"
        sed -E "s/\b${script%.lua}_kernel/kernel$number/" out
        echo "}"
    done >>all.cu <<'VARIANTS'
softmax.lua --types T=bf16 --config schedule=rows,row_blocks=2
cumsum.lua --config schedule=relay
quantize_fp8.lua
vadd.lua --config vector_width=4
sum.lua
VARIANTS
    ok "$CUDA/bin/nvcc" -arch=sm_90 -ptx all.cu
    has all.ptx "mapa.shared::cluster"
    sed -i 's/^\.version .*/.version 8.0/' all.ptx
    ok "$CUDA/bin/ptxas" -arch=sm_90 -O0 all.ptx
}
