/* A user's own kernels: how they are called and launched. own_source.c writes their code. */
#include <string.h>

#include "generate/own/source.h"

/* Unless told, it may use the widest loads. */
static void describe(const struct job *job, struct contract *contract) {
    for (int d = 0; d < 3; d++)
        contract->multiple[d] = job->size_multiple[d];
    memcpy(contract->struct_bytes, job->struct_bytes, sizeof job->struct_bytes);
    for (size_t i = 0; i < job->argument_count; i++) {
        struct access *access = &contract->arguments[i];
        const struct argument *argument = &job->arguments[i];
        access->counted = access->passing != PASS_VALUE;
        access->any_length = argument->any_length;
        access->mirrors = argument->mirrors;
        access->member_of = argument->member_of;
        access->offset = argument->offset;
        if (access->passing == PASS_POINTER)
            access->align = argument->align ? argument->align : 16;
    }
}

static bool plan(const struct job *job, bool of_reference, const struct config *config,
                 const struct device *device, struct size size, struct plan *result,
                 gt_error *err) {
    if (size_rank(size) > 3)
        return gt_fail(err, "%s: a kernel of your own has sizes of up to three dimensions, not %s",
                       job->path, size_label(size).text);
    config = own_config(job, of_reference, config);
    struct arena arena = {0};
    struct config
        macros; /* so that a mistake in `defines` is an error, and not each variant's failure */
    const bool ok = job_macros(job, config, &arena, &macros, err);
    arena_free(&arena);
    return ok && job->calls->plan(job, of_reference, config, device, size, result, err);
}

/* Each dimension takes each awkward length once, and never the same one as its neighbour. */
static size_t edge_cases(const struct job *job, struct size tuned, const struct plan *planned,
                         int width, struct edge_case *cases) {
    (void)width;
    enum { LENGTHS = 6 };
    const struct step *step = planned->steps;
    int64_t past_caps = 0;
    for (const struct step *s = step; s < step + planned->step_count; s++)
        past_caps = MAX(past_caps, (MIN(MAX(s->max_blocks, s->grid[0]), MAX_EDGE_ELEMENTS) + 1) *
                                           MIN(s->tile[0], MAX_EDGE_ELEMENTS) +
                                       5);
    size_t count = 0;
    for (int c = 0; c <= LENGTHS; c++) {
        struct size size = size_1d(1);
        for (int d = 0; d < size_rank(tuned); d++) {
            const int64_t tile = MIN(step->tile[d], MAX_EDGE_ELEMENTS);
            const int64_t lengths[LENGTHS] = {1, 7, tile - 1, tile + 1, 2 * tile + 3, d ? 3 : 498};
            const int64_t length =
                c == LENGTHS && d == 0 ? past_caps : MAX(lengths[(c + d) % LENGTHS], 1);
            /* The least common multiple, since that of a tensor map is a power of two. */
            const int64_t promised = job->size_multiple[d],
                          aligned = MAX(planned->domain.sizes.multiple[d], 1);
            const int64_t multiple = promised * (aligned / MIN(aligned, promised & -promised));
            size.dim[d] = (length + multiple - 1) / multiple * multiple;
        }
        if (size_valid(size) && size_elements(size) <= MAX_EDGE_ELEMENTS)
            cases[count++] = (struct edge_case){.size = size};
    }
    return count;
}

static const struct key keys[] = {
    {"source", KEY_CODE, NULL},
    {"kernel", KEY_OF_PRELUDE, NULL},
    {"compiler", KEY_OF_PRELUDE, NULL},
    {"launch", KEY_OF_PRELUDE, NULL},
    {"steps", KEY_OF_PRELUDE, NULL},
    {"defines", KEY_OF_PRELUDE, NULL},
    {"verify", KEY_OF_PRELUDE, NULL},
    {"bytes", KEY_OF_PRELUDE, NULL},
    {"any_size", KEY_OF_PRELUDE, NULL},
    {"size_multiple", KEY_OF_PRELUDE, NULL},
    {0},
};

const struct generator generator_own = {
    .name = "own",
    .keys = keys,
    .describe = describe,
    .plan = plan,
    .emit = own_emit,
    .edge_cases = edge_cases,
    .open = own_open,
    .uses = own_uses,
    .wraps_kernel = true,
};
