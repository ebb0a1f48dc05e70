# The code that the array generator writes, so that a change to it shows in the diff of
# tests/emitted. REFRESH=1 writes it there again.
. "$ROOT/tests/gpu/apps/kernels.sh"

test_the_emitted_kernels_are_as_recorded() {
    local name example config
    no_gpu
    while read -r name example config; do
        ok gridtune emit "$ROOT/lua/examples/$example.lua" --config "$config"
        [ -z "${REFRESH:-}" ] || cp out "$ROOT/tests/emitted/$name.txt"
        diff -u "$ROOT/tests/emitted/$name.txt" out || fail "$name has changed; REFRESH=1 accepts that"
    done <<'VARIANTS'
rows softmax schedule=rows,vector_width=8,vectors_per_thread=4,row_threads=256,row_blocks=2,edges=peeled
shared add_rmsnorm schedule=looped,vector_width=8,vectors_per_thread=2,row_threads=256,residency=shared
packed rmsnorm schedule=rows,vector_width=4,edges=packed,exact_shape=Nx6
segments batchnorm schedule=segments,vector_width=8,vectors_per_thread=2,row_threads=32,row_blocks=4
columns column_sum schedule=columns,vector_width=8,vectors_per_thread=4,row_threads=32,row_blocks=1
tiles array_transpose schedule=tiles,vector_width=4,vectors_per_thread=4,row_threads=16,block_size=256
stencil heat3d schedule=stencil,vector_width=2,vectors_per_thread=2,planes=4,row_threads=64
list adamw schedule=list,vector_width=4,vectors_per_thread=2
relay cumsum schedule=relay,vector_width=4,vectors_per_thread=4,row_threads=256
VARIANTS
}

# A thread has two vectors of eight elements, and each expf has one ex2.
test_a_column_total_works_out_each_element_once_and_stores_whole_vectors() {
    need_nvcc
    cat >k.lua <<'LUA'
return {
  name = "k", template = "array", dims = { "n", "h", "w", "c" }, along = { "n", "h", "w" },
  args = { input("x", "bf16"), output("y", "bf16", { dims = { "n", "w", "h", "c" } }), output("s", "f32", { dims = { "c" } }) },
  before = "const float v = expf(x); y = v;", totals = { total("t", "sum", "v") }, body = "s = t;",
  sizes = { { 256, 56, 56, 40 } },
}
LUA
    ok gridtune emit k.lua -o k.cu \
        --config schedule=columns,exact_shape=256x56x56x40,block_size=160,row_threads=32,row_blocks=256,vector_width=8,vectors_per_thread=2
    ok "$CUDA/bin/nvcc" -arch=sm_90 -I"$ROOT/include" -ptx k.cu
    same "$(grep -c ex2.approx k.ptx) $(grep -c st.global.v4 k.ptx)" "16 2"
}
