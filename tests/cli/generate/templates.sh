# The map and reduce templates: what their code computes, and what it compiles to.

# Width, elements per thread, block, loop, layout, hint, and any option of emit. Every width meets
# both loops and both layouts, and every hint meets narrow and wide vectors.
SHAPES='1 1 32 grid_stride coalesced none
1 3 64 one_shot contiguous streaming --chained
2 2 96 one_shot coalesced bypass_l1
2 8 32 grid_stride contiguous streaming
4 4 64 one_shot coalesced none --chained
4 8 96 grid_stride contiguous streaming_loads
8 24 32 one_shot contiguous none
8 8 64 grid_stride coalesced bypass_l1 --chained
16 32 32 grid_stride contiguous none --chained
16 16 64 one_shot coalesced streaming'

# emit_variants CASE: one program with the case's kernel in every shape, each in its own namespace.
emit_variants() {
    local width elems block loop layout hint option config number=0 calls=
    echo '#include "cases.h"'
    while read -r width elems block loop layout hint option; do
        number=$((number + 1))
        config=vector_width=$width,elems_per_thread=$elems,block_size=$block,loop=$loop
        config+=,layout=$layout,cache_hint=$hint
        ok gridtune emit "$ROOT/tests/cli/generate/templates/cases.lua" -D "case=$1" --config "$config" \
            ${option:+"$option"} >&2
        echo "namespace v$number {" && sed "s/k_kernel/kernel$number/" out && echo "}"
        calls+="try_variant({\"$config $option\","
        calls+=" [](void **p) { shim::call(v$number::kernel$number, p); }, $block, $elems,"
        calls+=" $([ "$loop" = one_shot ] && echo false || echo true)}, check_$1);"$'\n'
    done <<<"$SHAPES"
    echo "int main() { $calls }"
}

# run_on_host CASE [ARCH]
run_on_host() {
    emit_variants "$1" >variants.cu
    ok sh "$ROOT/tests/support/hostify.sh" variants.cu variants -I "$ROOT/tests/cli/generate/templates" \
        -O0 -fsanitize=address,undefined -fno-sanitize-recover=all "-D__CUDA_ARCH__=${2:-900}"
    ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 ok ./variants
    same "$(grep -c ^passed out)" "$(wc -l <<<"$SHAPES")"
}

test_map_of_floats() { run_on_host add; }
test_map_of_mixed_16_bit_floats() { run_on_host halves; }
test_map_of_16_bit_floats_on_sm_75() { run_on_host halves 750; }
test_map_in_place_with_several_outputs() { run_on_host in_place; }
test_map_of_the_index_with_32_byte_vectors() { run_on_host iota 1000; }
test_reduce_of_mixed_types() { run_on_host dot; }
test_reduce_to_a_negative_maximum() { run_on_host largest; }
test_reduce_of_the_index() { run_on_host mean_index; }

# random_shapes SEED: lines like those of SHAPES, small enough that an index fits in an i16.
random_shapes() {
    local loops=(one_shot grid_stride) layouts=(coalesced contiguous) options=('' --chained)
    local hints=(none streaming streaming_loads bypass_l1) width
    RANDOM=$1
    for _ in $(seq 10); do
        width=$((1 << RANDOM % 6))
        echo "$width $((width * (1 + RANDOM % 3))) $((1 + RANDOM % 100)) ${loops[RANDOM % 2]}" \
            "${layouts[RANDOM % 2]} ${hints[RANDOM % 4]} ${options[RANDOM % 2]}"
    done
}

test_random_shapes_write_each_element_once() { SHAPES=$(random_shapes 1) run_on_host in_place; }

test_every_architecture_compiles() {
    no_gpu
    local arch oldest newest built=0
    expect 3 gridtune doctor
    read -r oldest newest < <(sed -n 's/.*for sm_\([0-9]*\) to sm_\([0-9]*\).*/\1 \2/p' out)
    for arch in 75 80 86 89 90 100 120; do
        ((oldest <= arch && arch <= newest)) || continue
        for template in map reduce; do
            ok gridtune check "$ROOT/tests/cli/generate/templates/types.lua" -D "template=$template" \
                -D "types=f16 bf16 u8" --arch "sm_$arch" --chained --budget 2 --jobs 1 --json
            same "$(json compiled) $(json failed)" "2 0"
        done
        built=$((built + 1))
    done
    [ $built = 7 ] || skip "this NVRTC knows only $built of the 7 architectures"
}

# assemble ARCH SCRIPT CONFIG: leaves the PTX in k.ptx, and fails on a spill or a stack frame.
assemble() {
    [ -x "$CUDA/bin/nvcc" ] || skip "there is no nvcc"
    "$CUDA/bin/nvcc" --list-gpu-code | grep -qx "$1" || skip "this nvcc does not know $1"
    ok gridtune emit "$2" --arch "$1" --config "$3" -o k.cu
    ok "$CUDA/bin/nvcc" -arch="$1" -cubin -Xptxas -v -Werror all-warnings --keep k.cu
    has err " 0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads"
}

# accesses ld|st BYTES: how many of k.ptx's global accesses move that much at once.
accesses() {
    grep -cE "$1\.global\S*\.(v$(($2 / 4))\.[bfu]32|v$(($2 / 8))\.[bfu]64)" k.ptx || true
}

test_accesses_are_16_bytes_on_sm_90() {
    assemble sm_90 vadd.lua vector_width=4,elems_per_thread=8,loop=grid_stride
    same "$(accesses ld 16) $(accesses st 16)" "4 2"
    assemble sm_90 dot.lua vector_width=4,elems_per_thread=16,cache_hint=streaming_loads
    same "$(accesses ld 16)" 8
}

test_narrow_types_have_16_byte_accesses() {
    local type width
    for type in u8:16 bf16:8; do
        width=${type#*:} type=${type%:*}
        map_script k.lua "c = a + b;" "space = { vector_width = { $width } },
            args = { input('a', '$type'), input('b', '$type'), output('c', '$type') }"
        assemble sm_90 k.lua "vector_width=$width"
        same "$(accesses ld 16) $(accesses st 16)" "2 1"
    done
}

test_accesses_are_32_bytes_from_sm_100() {
    map_script k.lua "c = a + b;" "space = { vector_width = { 8 } }"
    for arch in sm_100 sm_120; do
        assemble $arch k.lua vector_width=8
        same "$(accesses ld 32) $(accesses st 32)" "2 1"
    done
}

# passes_whole SCRIPT [OPTION]...: every config passes verification.
passes_whole() {
    ok gridtune run "$@" --jobs 1 --json
    same "$(json verified) $(json 'results[0].rejections')" "1 []"
    [ "$(json 'results[0].evaluated')" -gt 1 ] || fail "too few configs were tried"
}

test_any_every_type_is_verified() {
    passes_whole "$ROOT/tests/cli/generate/templates/types.lua" -D template=map
}

test_any_every_type_is_reduced() {
    passes_whole "$ROOT/tests/cli/generate/templates/types.lua" -D template=reduce --chained
}

# reduce_script FILE INPUT_TYPE OUTPUT_TYPE FIELDS
reduce_script() {
    cat >"$1" <<END
return {
  name = "k", template = "reduce", sizes = { 3000 },
  args = { input("x", "$2"), output("s", "$3") },
  space = { vector_width = { 1, 4 }, block_size = { 64 } },
  $4
}
END
}

test_any_max_and_norm_are_verified() {
    reduce_script max.lua bf16 bf16 \
        'body = "s = x;", identity = "-INFINITY", combine = "fmaxf(lhs, rhs)"'
    passes_whole max.lua
    reduce_script norm.lua f32 f32 \
        'body = "s = x * x;", identity = 0, combine = "lhs + rhs", finish = "sqrt(total)"'
    passes_whole norm.lua
}
