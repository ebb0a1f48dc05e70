#include "run/dry/grid.h"

#include <inttypes.h>

#include "dispatch/call.h"
#include "generate/source/lexer.h"

/* A thread with no loop may still take a vector or two that its tile does not declare. */
enum { MOST_WITHOUT_A_LOOP = 32 };

static bool mentions_any(const char *source, const char *const *words) {
    while (*words && !scan_mentions(source, *words))
        words++;
    return *words;
}

enum reach dry_reach(const struct dry *dry) {
    static const char *const strides[] = {"gridDim", "this_grid", "grid_group", NULL};
    static const char *const loops[] = {"for", "while", "goto", "cub", "template", NULL};
    const char *source = dry->codegen.expanded;
    if (!dry->job->generator->wraps_kernel || mentions_any(source, strides))
        return REACH_ANY;
    return mentions_any(source, loops) ? REACH_SEVERAL : REACH_FEW;
}

/* A grid that is one block short may be so by chance, unless one more tile gets one more block. */
static bool rounds_down(const struct dry *dry, const struct config *config, struct size size,
                        const struct step *step, int d) {
    if (!step->grid[0] || size.dim[d] % step->tile[d] == 0 ||
        size.dim[d] / step->tile[d] != (step->grid[1] ? step->grid[d] : 0))
        return false;
    struct plan larger;
    gt_error ignored = {0}; /* the script never named that size */
    size.dim[d] += step->tile[d];
    const bool planned = job_plan(dry->job, false, config, &dry->device, size, &larger, &ignored);
    error_clear(&ignored);
    return planned && larger.steps->grid[d] == size.dim[d] / step->tile[d];
}

static void add_shortfall(const struct dry *dry, enum reach reach, const struct config *config,
                          struct size size, const struct step *step, struct text *out) {
    int64_t grid[3];
    const struct extents extents = extents_of(&dry->job->contract, size);
    step_grid(&dry->job->contract, step, &extents, dry->device.sm_count * 32, grid);
    double covered = 1;
    for (int d = 0; d < 3; d++) {
        const int64_t blocks = size.dim[d] / step->tile[d];
        covered *= (double)grid[d] * (double)step->tile[d];
        if (!out->length && rounds_down(dry, config, size, step, d))
            text_addf(out,
                      "it rounds down to %s of %" PRId64 ", which cover %" PRId64 " of the %" PRId64
                      " elements%s. Round up, as (n + %" PRId64 ") / %" PRId64
                      " in C or (n + %" PRId64 ") // %" PRId64 " in Lua, or delete `grid`",
                      label_count(blocks, "block").text, step->tile[d], blocks * step->tile[d],
                      size.dim[d], size_rank(size) > 1 ? label_format(" in %c", "xyz"[d]).text : "",
                      step->tile[d] - 1, step->tile[d], step->tile[d] - 1, step->tile[d]);
    }
    const double most = covered * (step->grid[0] ? MOST_WITHOUT_A_LOOP : 1);
    if (!out->length && reach == REACH_FEW && most < (double)size_elements(size))
        text_addf(out,
                  "its blocks cover %.0f of the %" PRId64 " elements, and the kernel has no loop. "
                  "Give it a grid-stride loop, or delete `%s`",
                  covered, size_elements(size),
                  step->grid[0] ? "grid"
                  : step->waves ? "waves"
                                : "max_blocks");
}

const char *dry_shortfall(const struct dry *dry, enum reach reach, const struct config *config,
                          struct size size, const struct plan *plan, struct arena *arena) {
    struct text how = {0};
    if (reach != REACH_ANY && plan->step_count == 1 && !plan->steps->cluster[0])
        add_shortfall(dry, reach, config, size, plan->steps, &how);
    if (!how.length)
        return NULL;
    return arena_own(arena, text_format("the grid seems too small at size %s%s%s: %s",
                                        size_label(size).text, config->count ? " with " : "",
                                        (char *)arena_own(arena, config_label(config)),
                                        (char *)arena_own(arena, text_take(&how))));
}
