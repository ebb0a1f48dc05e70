# bool, fp8 and complex elements, and random numbers. tests/gpu/types.sh has the hardware's side.
TYPES=$ROOT/tests/cli/generate/types

# npy FILE DESCR COUNT: with the bytes from stdin.
npy() {
    local header="{'descr': '$2', 'fortran_order': False, 'shape': ($3,), }"
    { printf '\x93NUMPY\x01\x00\x76\x00%-117s\n' "$header" && cat; } >"$1"
}

all_bytes() { printf "$(printf '\\x%02x' $(seq 0 255))"; }

tunes_cleanly() {
    ok gridtune run "$@"
    same "$(sql "SELECT count(*) FROM trials WHERE outcome <> 'ok'")" 0
}

# with_parts FILE: after the templates' code for these types.
with_parts() {
    local parts=$ROOT/templates/parts
    echo "namespace gt { $(cat "$ROOT/include/gridtune/fp8.cuh") }"
    cat "$parts/complex.cu" "$parts/random.cu" "$1"
}

test_the_software_gives_known_answers() {
    with_parts "$TYPES/parts.cu" >parts.cu
    ok sh "$ROOT/tests/support/hostify.sh" parts.cu parts -O0 -D__CUDA_ARCH__=750
    ok ./parts
    has out "all agree"
}

test_any_each_type_is_verified_and_a_mistake_in_it_is_caught() {
    cp "$TYPES/mixed.lua" .
    all_bytes | npy codes.npy '|u1' 256
    ok gridtune run mixed.lua
    sql "SELECT json_extract(config, '\$.block_size') - 64, coalesce(detail, outcome)
         FROM trials JOIN variants ON variants.id = variant_id" >found
    has found '0|ok'
    has found '1|kept[5] is 1 where the reference has 0; 1 of 256'
    has found '2|q[3] is 320 where the reference has 352; 92 of 256 elements differ by one step, too many'
    has found '3|r[56] is 0.25 where the reference has 0.125; 1 of 256'
    has found 'i where the reference has 0+0.996'
    has found '5|v[1] is 1.4+0.2000001'
    has found 'elements differ by one step, which rounding does not explain'
}

test_any_complex_numbers_add_up_in_a_reduction() {
    tunes_cleanly "$TYPES/cases.lua" -D case=vdot --sizes 700
}

test_any_an_array_script_has_them_all_and_draws_random_numbers() {
    tunes_cleanly "$TYPES/cases.lua" -D case=rows --sizes 3x64 --budget 2
}

# A draw takes up to 20 multiplications. Each of the two copies of the vector's code has 8 elements,
# and single elements have a third.
test_four_elements_share_a_draw() {
    map_script k.lua 'c = a + gt_random(n, i);' 'space = { vector_width = { 8 } }'
    ok gridtune emit k.lua
    mv out k.cu
    ok "$CUDA/bin/nvcc" -arch=sm_90 -ptx k.cu
    same "$((($(grep -cE 'mul.(hi|wide).u32' k.ptx) + 10) / 19))" $((2 + 8 + 1))
}

test_an_own_kernel_must_take_the_type_that_the_script_says() {
    no_gpu
    own() { # TYPE PARAMETER
        echo "return { name = 'k', sizes = { 8 }, launch = { block = 8 }, reference = false,
            args = { output('y', '$1'), output('b', 'bool'), output('q', 'e5m2'), scalar('a', 'complex128', 1) },
            source = [[struct __nv_fp8_e4m3; template <typename T> struct pair { using value_type = T; __device__ T imag(); };
                       __global__ void k($2 *y, bool *b, unsigned char *q, double2 a) {}]] }" >k.lua
    }
    own complex64 float2
    ok gridtune check k.lua
    own complex64 'pair<double>'
    expect 1 gridtune check k.lua
    has err "output('y', 'complex64'), but the kernel takes pair<double> *"
    own e5m2 __nv_fp8_e4m3
    expect 1 gridtune check k.lua
    has err "output('y', 'e5m2'), but the kernel takes __nv_fp8_e4m3 *"
}

test_values_and_files_must_suit_the_type() {
    takes() { # ARGUMENT CODE TEXT [COMMAND]
        map_script k.lua 'c = 1;' "args = { $1, output('c', 'f32') }"
        expect "$2" gridtune "${4:-emit}" k.lua
        cat err >>out
        has out "$3"
    }
    takes 'scalar("a", "bool", 2)' 2 "the value of 'a' is 2, which is no bool"
    takes 'scalar("a", "complex64", { 1, 2, 3 })' 2 "which is no complex64; write { re, im }"
    takes 'scalar("a", "f32", { 1, 2 })' 2 "which is no f32"
    takes 'input("a", "complex64", { fill = { 1, 0 } })' 2 "a range {low, high}, a number, { re = 1, im = 2 }"
    takes 'input("a", "complex64", { fill = function() return { 1 } end })' 2 "gives a table for a[0], which is no complex64" check
    takes 'input("a", "e4m3x4")' 2 "there are no vectors of e4m3"
    head -c 65536 /dev/zero | npy a.npy '<c16' 4096
    takes 'input("a", "complex128", { fill = file("a.npy") })' 0 "const gt::complex<double> *a_ptr"
    takes 'input("a", "complex64", { fill = file("a.npy") })' 2 "dtype '<c16', but the script says complex64"
    head -c 1024 /dev/zero | npy a.npy '|b1' 1024
    takes 'input("a", "bool", { fill = file("a.npy") })' 0 "const bool *a_ptr"
    lacks out complex
    lacks out gt_random
    takes 'input("a", "e4m3", { fill = file("a.npy") })' 2 "dtype '|b1', but the script says e4m3"
}
