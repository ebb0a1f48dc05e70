#include "generate/array/space.h"

#include <string.h>

#include "generate/array/build.h"
#include "generate/array/nest.h"
#include "generate/array/presets.h"
#include "generate/axes.h"
#include "generate/layouts.h"

static bool add_words(struct job *job, const char *name, unsigned wanted, gt_error *err) {
    const char *const *words = axes_find(job, name)->words;
    struct value values[PRESET_COUNT];
    size_t count = 0;
    for (int i = 0; words[i]; i++)
        if (wanted >> i & 1)
            values[count++] = value_text(words[i]);
    return axes_add(job, name, values, count, err);
}

static bool add_multiples(struct job *job, const char *name, int unit, size_t count,
                          gt_error *err) {
    struct value values[MAX_GRID_BLOCKS / WARP];
    for (size_t i = 0; i < count; i++)
        values[i] = value_integer(unit * (int64_t)(i + 1));
    return axes_add(job, name, values, count, err);
}

/* One, three, five or seven times a power of two. */
static bool add_strip_threads(struct job *job, gt_error *err) {
    struct value values[40];
    size_t count = 0;
    for (int threads = 1; threads <= MAX_BLOCK; threads++)
        if (threads / (threads & -threads) <= (threads <= 256 ? 7 : 1))
            values[count++] = value_integer(threads);
    return axes_add(job, "row_threads", values, count, err);
}

static void add_value(struct job *job, const char *name, struct value value) {
    struct axis *axis = (struct axis *)space_find(&job->space, name);
    for (size_t i = 0; i < axis->count; i++)
        if (value_equal(&axis->values[i], &value))
            return;
    struct value *values = arena_alloc(&job->arena, axis->count + 1, sizeof *values);
    memcpy(values, axis->values, axis->count * sizeof *values);
    values[axis->count++] = value;
    axis->values = values;
}

void array_admit(struct job *job, struct size size) {
    const struct problem p = problem_of(job);
    const struct axis *axis = space_find(&job->space, EXACT_PARAMETER);
    if (axis && !axis->line && size_elements(size) && space_points(&job->space) < (uint64_t)1 << 61)
        add_value(job, EXACT_PARAMETER,
                  value_text(arena_own(&job->arena, size_spell_exact(problem_exact_shape(&p, size),
                                                                     (int)job->rank))));
}

static bool rows_share_an_operand(const struct problem *p) {
    bool shared = false;
    EACH_OPERAND (o, p)
        shared |= o->loads && (p->reduced ? o->dims & p->reduced : o->dims) &&
                  p->all & ~p->reduced & ~o->dims;
    return shared && !p->halo_dims && !problem_scans(p) && !p->phases && !p->entries;
}

bool array_space(struct job *job, const struct device *device, gt_error *err) {
    enum { BOTH = 3, ALL = 7 };
    const struct problem p = problem_of(job);
    unsigned usable = 0;
    (void)device;
    for (int preset = 0; preset < PRESET_COUNT; preset++)
        usable |= (unsigned)!preset_refusal(&p, preset) << preset;
    const bool tiles = usable >> PRESET_tiles & 1, rows = usable >> PRESET_rows & 1;
    if (!add_words(job, "schedule", usable, err) || !layouts_add_axis(job, err))
        return false;
    add_value(job, "schedule",
              value_text(preset_names[PRESET_general])); /* so that every call has an answer */
    return axes_add_doublings(job, "vector_width", 1, 32, err) &&
           add_multiples(job, "vectors_per_thread", 1, MAX_VECTORS, err) &&
           (p.passes ? axes_add_doublings(job, "row_threads", 1, MAX_BLOCK, err)
                     : add_strip_threads(job, err)) &&
           (!rows_share_an_operand(&p) ||
            add_multiples(job, "rows_per_thread", 1, MAX_LINES, err)) &&
           (!p.passes || problem_columns(&p)
                ? add_multiples(job, "block_size", WARP, MAX_BLOCK / WARP, err)
                : axes_add_doublings(job, "block_size", WARP, MAX_BLOCK, err)) &&
           (!(usable >> PRESET_stencil & 1) || p.rank < 3 ||
            axes_add_doublings(job, "planes", 1, 32, err)) &&
           (!(usable >> PRESET_relay & 1) ||
            axes_add_doublings(job, "prefetch_blocks", 1, 4096, err)) &&
           add_words(job, "edges",
                     tiles || (p.rank > 1 && !problem_scans(&p) && !p.entries) ? ALL : BOTH, err) &&
           ((!p.passes && !p.entries) ||
            axes_add_doublings(job, "row_blocks", 1, MAX_PARTS, err)) &&
           (!problem_joined(&p) || add_words(job, "dims", BOTH, err)) &&
           ((!rows && !p.entries) || add_words(job, "registers", BOTH, err)) &&
           (problem_scans(&p) || problem_sweeps(&p) < 2 || add_words(job, "residency", ALL, err)) &&
           (!(p.features & (FEATURE_TOTALS | FEATURE_OFFSETS)) ||
            add_words(job, "prefetch", BOTH, err)) &&
           (p.aside != ASIDE_COLUMNS ||
            add_multiples(job, "grid_blocks", WARP, MAX_GRID_BLOCKS / WARP, err)) &&
           (!tiles || add_words(job, "staged", BOTH, err)) &&
           (p.rank == 1 || add_words(job, EXACT_PARAMETER, 1, err));
}
