# GB/s counts each byte of memory once, however many elements lie there.

test_elements_that_overlap_count_once() {
    local elements arguments
    while IFS='|' read -r elements arguments; do
        rm -f "$GRIDTUNE_DB"
        echo "return { name = 'k', template = 'array', dims = { 'o', 'w' }, sizes = { { 100, 8 } }, body = 'y = x;',
            args = { $arguments, output('y', 'f32') }, space = { schedule = 'general' }, reference = false }" >k.lua
        ok gridtune run k.lua --budget 1
        same "$arguments $(sql 'SELECT bytes FROM tunings')" "$arguments $((4 * (elements + 800)))"
    done <<'CASES'
800|input('x', 'f32', { strides = { 20, 2 } })
107|input('x', 'f32', { strides = { 1, 1 } })
107|input('x', 'f32', { strides = { -2, 2 } })
8|input('x', 'f32', { strides = { 0, 1 } })
218|input('x', 'f32', { strides = { 2, 3 } })
900|input('x', 'f32', { strides = { 9, 1 } }), input('v', 'f32', { strides = { 9, 1 }, view = { of = 'x', offset = 1 } })
CASES
}
