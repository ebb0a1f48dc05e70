#include "generate/flat/shape.h"

#include <string.h>

#include "generate/axes.h"

static const char *const loops[] = {"one_shot", "grid_stride", NULL};
static const char *const layouts[] = {"coalesced", "contiguous", NULL};
static const char *const hints[] = {"none", "streaming", "streaming_loads", "bypass_l1", NULL};

const struct axis_rule shape_axes[] = {
    {"elems_per_thread", .most = 1024},
    {"vector_width", .most = 128},
    {"block_size", .most = 1 << 16}, /* above the device's limit is that config's outcome */
    {"waves", .most = 1 << 16, .launch_only = true},
    {"loop", .words = loops},
    {"layout", .words = layouts},
    {"cache_hint", .words = hints},
    {0},
};

const char *const shape_probes[] = {
    "vector_width=1,loop=one_shot",
    "vector_width=1,loop=grid_stride,cache_hint=bypass_l1",
    "vector_width=2,loop=one_shot,cache_hint=streaming_loads",
    "vector_width=16,loop=one_shot",
    "vector_width=16,elems_per_thread=32,loop=grid_stride,layout=contiguous,cache_hint=streaming",
    NULL,
};

bool shape_check_value(const struct job *job, const char *axis, int64_t value, gt_error *err) {
    (void)job;
    return !text_equal(axis, "vector_width") || (value & (value - 1)) == 0 ||
           gt_fail(err, "vector_width must be a power of two, not %d", (int)value);
}

static int narrowest_bytes(const struct job *job) {
    int bytes = 8;
    for (size_t i = 0; i < job->argument_count; i++)
        if (job->contract.arguments[i].vectored)
            bytes = MIN(bytes, job->arguments[i].type->bytes);
    return bytes;
}

/* Widths up to the device's widest access of the narrowest type. shape_offers thins it out. */
static bool derive_space(struct job *job, const struct device *device, gt_error *err) {
    const int width = widest_access(device->arch) / narrowest_bytes(job);
    const bool reduce = gathers(job);
    const struct value loop[] = {value_text(loops[0]), value_text(loops[1])};
    const struct value hint[] = {value_text(hints[0]), value_text(hints[reduce ? 2 : 1])};
    return axes_add_doublings(job, "vector_width", 1, width, err) &&
           axes_add_doublings(job, "elems_per_thread", 1, (reduce ? 8 : 4) * width, err) &&
           axes_add_doublings(job, "block_size", 64, 1024, err) &&
           axes_add(job, "loop", loop + reduce, 2 - reduce, err) &&
           axes_add(job, "cache_hint", hint, 2, err) &&
           (!reduce || axes_add_doublings(job, "waves", 1, 16, err));
}

static bool add_defaults(struct job *job, gt_error *err) {
    const struct axis *widths = space_find(&job->space, "vector_width");
    int widest = 1; /* the default must be a multiple of every width */
    for (size_t i = 0; widths && i < widths->count; i++)
        widest = MAX(widest, (int)widths->values[i].integer);
    const bool strides = gathers(job) || space_find(&job->space, "waves");
    const struct value loop = value_text(loops[strides]);
    return axes_add_doublings(job, "elems_per_thread", widest, widest, err) &&
           axes_add_doublings(job, "vector_width", 1, 1, err) &&
           axes_add_doublings(job, "block_size", 256, 256, err) &&
           axes_add(job, "loop", &loop, 1, err);
}

bool shape_check_space(const struct job *job, gt_error *err) {
    const struct axis *elems = space_find(&job->space, "elems_per_thread");
    const struct axis *widths = space_find(&job->space, "vector_width");
    bool some = !elems || !widths;
    for (size_t i = 0; !some && i < elems->count * widths->count; i++)
        some =
            elems->values[i / widths->count].integer % widths->values[i % widths->count].integer ==
            0;
    return some || gt_fail(err, "%s:%d: no elems_per_thread is a multiple of any vector_width",
                           job->path, elems->line);
}

bool shape_space(struct job *job, const struct device *device, gt_error *err) {
    return job->has_space ? add_defaults(job, err) : derive_space(job, device, err);
}

bool shape_adopt(const struct job *job, const struct config *given, struct config *config,
                 gt_error *err) {
    (void)job;
    const struct shape shape = shape_of(config);
    if (!config_find(given, "elems_per_thread") && shape.vector_width > shape.elems_per_thread) {
        config_set(config, "elems_per_thread", value_integer(shape.vector_width));
        return true;
    }
    return shape.elems_per_thread % shape.vector_width == 0 ||
           gt_fail(err, "elems_per_thread (%d) must be a multiple of vector_width (%d)",
                   shape.elems_per_thread, shape.vector_width);
}

struct shape shape_of(const struct config *config) {
    const int width = config_number(config, "vector_width", 1);
    return (struct shape){
        .elems_per_thread = config_number(config, "elems_per_thread", width),
        .vector_width = width,
        .block_size = config_number(config, "block_size", 256),
        .waves = config_number(config, "waves", 1),
        .grid_stride = config_word(config, "loop", loops),
        .contiguous = config_word(config, "layout", layouts),
        .hint = (enum cache_hint)config_word(config, "cache_hint", hints),
    };
}

/* In a derived space, narrow vectors are there for tiny sizes and misaligned pointers, so they come
 * in fewer forms. */
static bool is_promising(const struct job *job, const struct shape *shape) {
    const int vectors = shape->elems_per_thread / shape->vector_width;
    const bool narrow = shape->vector_width * narrowest_bytes(job) < (gathers(job) ? 16 : 8);
    if (narrow && (shape->hint != HINT_NONE || shape->waves > 1))
        return false;
    return vectors <= (gathers(job) || shape->vector_width == 1 ? 8 : 4);
}

bool shape_offers(const struct job *job, const struct config *config) {
    const struct shape shape = shape_of(config);
    const struct axis *waves = space_find(&job->space, "waves");
    if (waves && !shape.grid_stride && shape.waves != waves->values[0].integer)
        return false;
    return shape.elems_per_thread % shape.vector_width == 0 &&
           (job->has_space || is_promising(job, &shape));
}

bool shape_plan(const struct job *job, bool of_reference, const struct config *config,
                const struct device *device, struct size size, struct plan *plan, gt_error *err) {
    (void)device, (void)size, (void)err;
    const struct shape naive = {
        .elems_per_thread = 1, .block_size = 256, .waves = 1, .grid_stride = gathers(job)};
    const struct shape shape = of_reference ? naive : shape_of(config);
    plan->steps[0] = (struct step){
        .block = {shape.block_size, 1, 1},
        .covers = {1, 2, 4},
        .tile = {(int64_t)shape.block_size * shape.elems_per_thread, 1, 1},
        .waves = shape.grid_stride ? shape.waves : 0,
        .max_blocks = gathers(job) ? MAX_STRIDING_BLOCKS : 0,
    };
    return true;
}

size_t shape_edge_cases(const struct job *job, struct size tuned, const struct plan *plan,
                        int width, struct edge_case *cases) {
    (void)job, (void)tuned;
    const int64_t tile = plan->steps[0].tile[0], few = plan->steps[0].max_blocks ? 2 : 0;
    const struct edge_case all[] = {
        {size_1d(1), .shift = SHIFT_NONE},
        {size_1d(3), .shift = SHIFT_NONE},
        {size_1d(7), .shift = SHIFT_ALL_BY_3},
        {size_1d(498), .shift = SHIFT_NONE},
        {size_1d(MAX(tile - 1, 1)), .shift = SHIFT_NONE},
        {size_1d(tile + 1), .shift = SHIFT_NONE},
        {size_1d(5 * tile + 131), SHIFT_ALL_BY_1, .max_blocks = few},
        {size_1d(3 * tile + 1), SHIFT_EACH_ITS_OWN, .max_blocks = few},
    };
    const size_t count = LENGTH(all) - (width == 1); /* only vectors mind how pointers differ */
    memcpy(cases, all, count * sizeof *cases);
    return count;
}

int shape_width(const struct config *config) {
    return shape_of(config).vector_width;
}

uint64_t shape_complexity(const struct config *config) {
    const struct shape shape = shape_of(config);
    /* The usual block of 256 is the simplest, then those nearest to it by ratio. */
    const int block = shape.block_size;
    const int oddness = block < 256 ? 2 * 256 * 256 / block + 1 : 2 * block;
    const uint64_t digits[][2] = {
        {shape.grid_stride, 2},
        {shape.contiguous, 2},
        {shape.hint, 4},
        {(uint64_t)(shape.elems_per_thread / shape.vector_width), 1 << 11},
        {(uint64_t)shape.vector_width, 1 << 8},
        {(uint64_t)shape.waves, 1 << 17},
        {(uint64_t)oddness, 1 << 18},
    };
    uint64_t complexity = 0;
    for (size_t i = 0; i < LENGTH(digits); i++)
        complexity = complexity * digits[i][1] + digits[i][0];
    return complexity;
}
