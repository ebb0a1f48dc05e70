#include "generate/shape.h"

#include <stdlib.h>
#include <string.h>

#include "model/trial.h"

static const char *const loops[] = {"one_shot", "grid_stride", NULL};
static const char *const layouts[] = {"coalesced", "contiguous", NULL};
static const char *const hints[] = {"none", "streaming", "streaming_loads", "bypass_l1", NULL};

static const struct rule {
    const char *name;
    const char *const *words; /* or else a whole number from 1 to `most` */
    int most;
} rules[] = {
    {"elems_per_thread", NULL, 1024}, {"vector_width", NULL, 128},
    {"block_size", NULL, 1 << 16}, /* above the device's limit is that config's outcome */
    {"waves", NULL, 1 << 16},         {"loop", loops, 0},
    {"layout", layouts, 0},           {"cache_hint", hints, 0},
};

static const struct rule *find_rule(const char *name) {
    for (size_t i = 0; i < LENGTH(rules); i++)
        if (text_equal(rules[i].name, name))
            return &rules[i];
    return NULL;
}

bool shape_is_axis(const char *name) {
    return find_rule(name) != NULL;
}

/* "grid-stride", "Grid stride" and "gridstride" are all grid_stride. */
static bool same_word(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, "_- ");
        b += strspn(b, "_- ");
        if (!*a || !*b || strncasecmp(a, b, 1) != 0)
            return !*a && !*b;
    }
}

static bool check_word(const struct rule *rule, struct value *value, gt_error *err) {
    for (const char *const *word = rule->words; value->text && *word; word++)
        if (same_word(*word, value->text)) {
            value->text = *word;
            return true;
        }
    struct text spelled = {0};
    value_spell(value, &spelled);
    error_unknown(err, rule->name, spelled.data, rule->words);
    text_free(&spelled);
    return false;
}

static bool check_value(const struct job *job, const struct rule *rule, struct value *value,
                        gt_error *err) {
    if (rule->words)
        return check_word(rule, value, err);
    const int64_t number = value->integer;
    if (value->kind != VALUE_INTEGER || number < 1 || number > rule->most)
        return gt_fail(err, "%s takes whole numbers from 1 to %d", rule->name, rule->most);
    if (text_equal(rule->name, "vector_width") && (number & (number - 1)))
        return gt_fail(err, "vector_width must be a power of two, not %d", (int)number);
    if (text_equal(rule->name, "block_size") && job->kind == KIND_REDUCE && number % 32)
        return gt_fail(err, "a reduction's block_size must be a multiple of 32, not %d",
                       (int)number);
    return true;
}

static bool is_used(const struct job *job, const char *name) {
    const struct snippet *const code[] = {&job->body, &job->helpers, &job->identity, &job->combine,
                                          &job->finish};
    for (size_t i = 0; i < LENGTH(code); i++)
        if (text_has_word(code[i]->text, name))
            return true;
    return false;
}

static bool fail_unused(const char *name, gt_error *err) {
    const char *names[LENGTH(rules) + 1] = {0};
    for (size_t i = 0; i < LENGTH(rules); i++)
        names[i] = rules[i].name;
    error_unknown(err, "parameter", name, names);
    return gt_fail(err, "%s (a parameter of your own must appear in the body or helpers)",
                   err->message);
}

static bool check_axis(const struct job *job, struct axis *axis, gt_error *err) {
    const struct rule *rule = find_rule(axis->name);
    if (!rule)
        return is_used(job, axis->name) || fail_unused(axis->name, err);
    for (size_t i = 0; i < axis->count; i++) {
        if (!check_value(job, rule, &axis->values[i], err))
            return false;
        for (size_t j = 0; j < i; j++)
            if (rule->words && axis->values[i].text == axis->values[j].text)
                return gt_fail(err, "%s lists %s twice", axis->name, axis->values[i].text);
    }
    return true;
}

static bool add_axis(struct job *job, const char *name, const struct value *values, size_t count,
                     gt_error *err) {
    if (space_find(&job->space, name))
        return true;
    struct value *copy = arena_own(&job->arena, mem_copy(values, count * sizeof *values));
    return space_add(&job->space, (struct axis){name, copy, count, 0}, err);
}

static bool add_doublings(struct job *job, const char *name, int low, int high, gt_error *err) {
    struct value values[16];
    size_t count = 0;
    for (int value = low; value <= high; value *= 2)
        values[count++] = value_integer(value);
    return add_axis(job, name, values, count, err);
}

static int narrowest_bytes(const struct job *job) {
    int bytes = 8;
    for (size_t i = 0; i < job->argument_count; i++) {
        const struct argument *argument = &job->arguments[i];
        const bool streamed =
            job->kind == KIND_MAP ? role_is_pointer(argument->role) : argument->role == ROLE_INPUT;
        bytes = streamed ? MIN(bytes, argument->type->bytes) : bytes;
    }
    return bytes;
}

/* Widths up to the device's widest access of the narrowest type. shape_is_distinct thins it out. */
static bool derive_space(struct job *job, const struct device *device, gt_error *err) {
    const int width = (device->arch >= 100 ? 32 : 16) / narrowest_bytes(job);
    const bool reduce = job->kind == KIND_REDUCE;
    const struct value loop[] = {value_text(loops[0]), value_text(loops[1])};
    const struct value hint[] = {value_text(hints[0]), value_text(hints[reduce ? 2 : 1])};
    return add_doublings(job, "vector_width", 1, width, err) &&
           add_doublings(job, "elems_per_thread", 1, (reduce ? 8 : 4) * width, err) &&
           add_doublings(job, "block_size", 64, 1024, err) &&
           add_axis(job, "loop", loop + reduce, 2 - reduce, err) &&
           add_axis(job, "cache_hint", hint, 2, err) &&
           (!reduce || add_doublings(job, "waves", 1, 16, err));
}

static bool add_defaults(struct job *job, gt_error *err) {
    const struct axis *widths = space_find(&job->space, "vector_width");
    int widest = 1; /* the default must be a multiple of every width */
    for (size_t i = 0; widths && i < widths->count; i++)
        widest = MAX(widest, (int)widths->values[i].integer);
    const bool strides = job->kind == KIND_REDUCE || space_find(&job->space, "waves");
    const struct value loop = value_text(loops[strides]);
    return add_doublings(job, "elems_per_thread", widest, widest, err) &&
           add_doublings(job, "vector_width", 1, 1, err) &&
           add_doublings(job, "block_size", 256, 256, err) && add_axis(job, "loop", &loop, 1, err);
}

bool shape_check_space(struct job *job, gt_error *err) {
    for (size_t i = 0; i < job->space.count; i++)
        if (!check_axis(job, &job->space.axes[i], err))
            return gt_fail_within(err, "%s:%d", job->path, job->space.axes[i].line);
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

bool shape_complete_space(struct job *job, const struct device *device, gt_error *err) {
    return job->has_space ? add_defaults(job, err) : derive_space(job, device, err);
}

bool shape_check_config(const struct job *job, struct config *config, gt_error *err) {
    for (size_t i = 0; i < config->count; i++) {
        const struct rule *rule = find_rule(config->settings[i].name);
        if (rule && !check_value(job, rule, &config->settings[i].value, err))
            return false;
    }
    const struct shape shape = shape_of(config);
    return shape.elems_per_thread % shape.vector_width == 0 ||
           gt_fail(err, "elems_per_thread (%d) must be a multiple of vector_width (%d)",
                   shape.elems_per_thread, shape.vector_width);
}

void shape_add_defaults(struct config *config) {
    for (const struct rule *rule = rules; rule < rules + LENGTH(rules); rule++)
        if (!config_find(config, rule->name))
            config_set(config, rule->name,
                       rule->words ? value_text(*rule->words) : value_integer(1));
}

static int number_of(const struct config *config, const char *name, int otherwise) {
    const struct value *value = config_find(config, name);
    return value && value->integer > 0 ? (int)value->integer : otherwise;
}

static int word_of(const struct config *config, const char *name, const char *const *words) {
    const struct value *value = config_find(config, name);
    return value ? MAX(0, name_position(words, value->text)) : 0;
}

struct shape shape_of(const struct config *config) {
    const int width = number_of(config, "vector_width", 1);
    return (struct shape){
        .elems_per_thread = number_of(config, "elems_per_thread", width),
        .vector_width = width,
        .block_size = number_of(config, "block_size", 256),
        .waves = number_of(config, "waves", 1),
        .grid_stride = word_of(config, "loop", loops),
        .contiguous = word_of(config, "layout", layouts),
        .hint = (enum cache_hint)word_of(config, "cache_hint", hints),
    };
}

/* In a derived space, narrow vectors are there for tiny sizes and misaligned pointers, so they come
 * in fewer forms. */
static bool is_promising(const struct job *job, const struct shape *shape) {
    const int vectors = shape->elems_per_thread / shape->vector_width;
    const bool narrow =
        shape->vector_width * narrowest_bytes(job) < (job->kind == KIND_REDUCE ? 16 : 8);
    if (narrow && (shape->hint != HINT_NONE || shape->waves > 1))
        return false;
    return vectors <= (job->kind == KIND_REDUCE || shape->vector_width == 1 ? 8 : 4);
}

bool shape_is_distinct(const struct job *job, const struct config *config) {
    const struct shape shape = shape_of(config);
    const struct axis *waves = space_find(&job->space, "waves");
    if (waves && !shape.grid_stride && shape.waves != waves->values[0].integer)
        return false;
    return shape.elems_per_thread % shape.vector_width == 0 &&
           (job->has_space || is_promising(job, &shape));
}

struct plan shape_plan(const struct job *job, const struct shape *shape) {
    return (struct plan){
        .block = {shape->block_size, 1, 1},
        .tile = {(int64_t)shape->block_size * shape->elems_per_thread, 1, 1},
        .waves = shape->grid_stride ? shape->waves : 0,
        .max_blocks = job->kind == KIND_REDUCE ? REDUCE_MAX_BLOCKS : 0,
    };
}

struct plan shape_naive_plan(const struct job *job) {
    const struct shape naive = {.elems_per_thread = 1,
                                .block_size = 256,
                                .waves = 1,
                                .grid_stride = job->kind == KIND_REDUCE};
    return shape_plan(job, &naive);
}

uint64_t shape_complexity(const struct shape *shape) {
    /* The usual block of 256 is the simplest, then those nearest to it by ratio. */
    const int block = shape->block_size;
    const int oddness = block < 256 ? 2 * 256 * 256 / block + 1 : 2 * block;
    const uint64_t digits[][2] = {
        {shape->grid_stride, 2},
        {shape->contiguous, 2},
        {shape->hint, 4},
        {(uint64_t)(shape->elems_per_thread / shape->vector_width), 1 << 11},
        {(uint64_t)shape->vector_width, 1 << 8},
        {(uint64_t)shape->waves, 1 << 17},
        {(uint64_t)oddness, 1 << 18},
    };
    uint64_t complexity = 0;
    for (size_t i = 0; i < LENGTH(digits); i++)
        complexity = complexity * digits[i][1] + digits[i][0];
    return complexity;
}
