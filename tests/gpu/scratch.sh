# Scratch memory belongs to a call, whatever the threads, streams and graphs around it.
. "$ROOT/tests/gpu/apps/kernels.sh"
. "$ROOT/tests/gpu/apps/scratch.sh"

test_threads_streams_and_graphs_get_their_own_sums() {
    need_nvcc
    need_chaining
    tune_sum --sizes 8192
    tune_total 8192 --chained
    tune_parts 8192
    for name in sum parts; do ok gridtune export $name -o $name.cuh; done
    ok gridtune export total --chained -o total.cuh
    build_with_library "$ROOT/tests/gpu/apps/scratch.cu" scratch -arch=native -I.
    for way in library header; do
        ok ./scratch $way
        same "$(grep -c ': 0 of 100000 sums are wrong$' out)" 4
    done
}

# One flag in the script and others in the program, all of which change these results.
test_a_header_keeps_its_arithmetic_under_any_flags() {
    need_nvcc
    tune_script unfused <<'LUA'
return {
  name = "unfused", template = "map", flags = { "--fmad=false" }, sizes = { 64 }, space = { block_size = 64 },
  args = { input("a", "f32"), input("b", "f32"), output("y", "f32"), output("q", "f32") },
  body = "y = a * a - b; q = a / b;",
}
LUA
    ok gridtune export unfused -o unfused.cuh
    build_with_library "$ROOT/tests/gpu/apps/header_flags.cu" flags --use_fast_math -I.
    ok ./flags
}
