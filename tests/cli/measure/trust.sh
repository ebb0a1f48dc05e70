# Ways in which a wrong or stale config could pass for a verified one.

# own_script CODE FIELDS: a kernel k(o, a, n) over blocks of 128, whose reference copies a to o.
own_script() {
    cat >k.lua <<EOF
return {
  name = "k", any_size = true, sizes = { 1000 }, launch = { block = 128 },
  source = [[__global__ void k(float *o, const float *a, int n) { int i = blockIdx.x * 128 + threadIdx.x; $1 }]],
  args = { output("o", "f32"), input("a", "f32"), scalar("n", "i32", function(n) return n end) },
  reference = function(args, n) for i = 0, n - 1 do args.o[i] = args.a[i] end end,
  ${2:-}
}
EOF
}

test_any_copying_one_guard_band_onto_another_is_caught() {
    own_script "o[i] = a[i];"
    expect 1 gridtune run k.lua
    has out "past the end of o"
}

test_any_adding_to_a_guard_band_is_caught() {
    own_script "o[i] += 1;" 'args = { inout("o", "f32"), input("a", "f32"), scalar("n", "i32", 0) }, reference = false'
    expect 1 gridtune run k.lua
    has out "past the end of o"
}

test_a_config_that_is_wrong_at_one_size_is_trusted_only_where_it_passed() {
    own_script "if (i < n) o[i] = a[(uint16_t)i];" 'sizes = { 1024, 70000 }'
    ok gridtune run k.lua --n 1024
    expect 1 gridtune run k.lua
    for size_and_trust in 1024:1 2000:0 70000:0; do
        ok gridtune query k --n "${size_and_trust%:*}" --json
        same "$(json verified)" "${size_and_trust#*:}"
    done
    ok gridtune query k --n 70000
    has out "wrong at another size"
    ok gridtune export k
    lacks out "size[d] % 1 == 0"
}

test_awkward_sizes_of_one_dimension_do_not_vouch_for_two() {
    cat >k.lua <<'EOF'
return {
  name = "k", any_size = true, sizes = { 256, { 32, 32 } }, launch = { block = { 8, 4 } },
  source = [[__global__ void k(float *o, int w, int h) {
    int x = blockIdx.x * 8 + threadIdx.x, y = blockIdx.y * 4 + threadIdx.y;
    if (x < w && (h > 1 || y == 0)) o[y * w + x] = 1; }]],
  args = { output("o", "f32"), scalar("w", "i32", function(w) return w end), scalar("h", "i32", function(_, h) return h end) },
  reference = function(args, w, h) for i = 0, w * h - 1 do args.o[i] = 1 end end,
}
EOF
    expect 1 gridtune run k.lua --json
    same "$(json 'results[0].rejected.wrong') $(json 'results[1].rejected.wrong')" "0 1"
}

test_a_reference_that_changes_nothing_is_refused() {
    own_script "" 'args = { inout("o", "f32"), input("a", "f32"), scalar("n", "i32", 0) }, reference = function() end'
    expect 1 gridtune run k.lua
    has out "checks nothing"
}

test_a_reference_chosen_from_one_line_or_through_a_metatable_is_in_the_key() {
    map_script body.lua "c = 2 * a;" 'reference = function(args, n)
        for i = 0, n - 1 do args.c[i] = factors[options.pick](settings.scale) * args.a[i] end end'
    {
        echo 'local factors = { function(x) return 2 * x end, function(x) return 3 * x end }'
        echo 'local settings = setmetatable({}, { __index = { scale = options.scale } })'
        cat body.lua
    } >k.lua
    ok gridtune run k.lua -D pick=1 -D scale=1
    expect 1 gridtune run k.lua -D pick=1 -D scale=2
    sed -i 's/factors\[options.pick\]/factor/; 1a local factor = factors[options.pick]' k.lua
    ok gridtune run k.lua -D pick=1 -D scale=1
    expect 1 gridtune run k.lua -D pick=2 -D scale=1
    sed -i '1i #!/usr/bin/env gridtune' k.lua
    ok gridtune run k.lua -D pick=1 -D scale=1 --json
    same "$(json 'results[0].evaluated')" 0
}

test_force_with_a_small_budget_keeps_the_winner() {
    no_gpu
    local replay=(gridtune run --replay "$ROOT/lua/examples/recordings/vadd-h100.json" --sizes 2^20 --json) best
    ok "${replay[@]}"
    best=$(json 'results[0].time_us')
    ok "${replay[@]}" --force --budget 2
    same "$(json 'results[0].evaluated') $(json 'results[0].time_us')" "2 $best"
}

test_a_constraint_sees_the_defaults_of_omitted_axes() {
    map_script k.lua "c = a + b;" \
        'constraint = function(p) return p.layout == "coalesced" and p.waves == 1 and p.cache_hint == "none" end'
    ok gridtune check k.lua --json
    same "$(json variants)" 2
}
