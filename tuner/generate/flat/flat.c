/* In the kernels every name that comes from the script carries a suffix, so that none can collide
 * with the template's own. */
#include "generate/flat/flat.h"

#include <stdlib.h>
#include <string.h>

#include "generate/axes.h"
#include "generate/prologue.h"

static bool check_argument(const struct job *job, const struct argument *argument, gt_error *err) {
    const char *name = argument->name;
    const char *body = job_key(job, "body")->text;
    if (text_equal(name, "i") || text_equal(name, "n"))
        return gt_fail(err, "'%s' is reserved for the body's %s; rename the argument", name,
                       name[0] == 'i' ? "index" : "element count");
    if (space_find(&job->space, name) && !axes_find(job, name))
        return gt_fail(err, "'%s' is both an argument and a parameter; rename one", name);
    if (argument->lanes > 1)
        return gt_fail(err,
                       "a body sees one element at a time, so make '%s' plain %s; "
                       "vector_width does the vectorising",
                       name, argument->type->name);
    if (argument->role == ROLE_CONSTANT)
        return gt_fail(err, "constant() is for kernels of your own; put a table in helpers");
    if (role_is_written(argument->role) && !text_has_word(body, name))
        return gt_fail(err, "the body never assigns '%s'; write something like \"%s = ...;\"", name,
                       name);
    return true;
}

bool flat_check(const struct job *job, gt_error *err) {
    for (size_t i = 0; i < job->argument_count; i++)
        if (!check_argument(job, &job->arguments[i], err))
            return gt_fail_within(err, "%s:%d", job->path, job->arguments[i].line);
    return shape_check_space(job, err);
}

void flat_describe(const struct job *job, struct contract *contract) {
    contract->rank = contract->multiple[0] = 1;
    contract->flat = contract->takes_elements = true;
    for (size_t i = 0; i < job->argument_count; i++)
        contract->arguments[i].rank = contract->arguments[i].vectored =
            role_is_pointer(job->arguments[i].role);
}

static bool is_result(const struct job *job, const struct argument *argument) {
    return gathers(job) && argument->role == ROLE_OUTPUT;
}

static bool is_read(const struct argument *argument) {
    return argument->role == ROLE_INPUT || argument->role == ROLE_INOUT;
}

static bool is_packed(const struct argument *argument, int width) {
    return argument->type->bytes < 4 && argument->type->bytes * width >= 4;
}

static void describe_parameters(const struct job *job, struct scope *scope) {
    struct text kernel = {0}, element = {0}, single = {0};
    for (size_t i = 0; i < job->argument_count; i++) {
        const struct argument *a = &job->arguments[i];
        const char *stored = a->type->stored, *computed = a->type->computed;
        if (a->role == ROLE_SCALAR)
            text_addf(&kernel, "%s %s_arg, ", stored, a->name);
        else
            text_addf(&kernel, "%s%s *%s_ptr, ", a->role == ROLE_INPUT ? "const " : "", stored,
                      a->name);
        if (role_is_written(a->role))
            text_addf(&element, "%s &%s, ", is_result(job, a) ? "gt_total_t" : computed, a->name);
        else
            text_addf(&element, "const %s %s, ", computed, a->name);
        if (is_result(job, a))
            text_add(&single, "value, ");
        else
            text_addf(&single, "%s_%s, ", a->name,
                      a->role == ROLE_SCALAR  ? "arg"
                      : a->role == ROLE_INPUT ? "ptr[i]"
                                              : "out");
    }
    text_add(&kernel, gathers(job) ? "long long n, void *workspace" : "long long n");
    text_add(&element, "const long long i, const long long n");
    text_add(&single, "i, n");
    set_taken(scope, "parameters", &kernel);
    set_taken(scope, "element_parameters", &element);
    set_taken(scope, "single_arguments", &single);
}

/* The type in which an argument moves between memory and registers. */
static struct label unit_type(const struct argument *argument, int width) {
    if (width == 1)
        return label_format("%s", argument->type->stored);
    return label_format("gt::%s<%s, WIDTH>", is_packed(argument, width) ? "Packed" : "Vec",
                        argument->type->stored);
}

static const char *lane_suffix(const struct argument *argument, int width) {
    if (is_packed(argument, width))
        return type_is_fp8(argument->type) ? ".widen(lane)" : ".get(lane)";
    return width == 1 ? "" : ".lane[lane]";
}

static struct scope *append_array(struct scope *scope, const char *list, const struct argument *a,
                                  int width) {
    struct scope *item = scope_append(scope, list);
    scope_set(item, "arg", "%s", a->name);
    scope_set(item, "array", "%s_%s", a->name, width > 1 ? "vec" : "ptr");
    scope_set(item, "unit", "%s", unit_type(a, width).text);
    scope_set(item, "const", a->role == ROLE_INPUT ? "const " : "");
    return item;
}

static void describe_load(const struct argument *a, const struct shape *shape, struct scope *item) {
    const char *suffix = shape->vector_width > 1 ? "vec" : "ptr";
    if (shape->hint == HINT_NONE)
        scope_set(item, "load", "%s_%s[v]", a->name, suffix);
    else
        scope_set(item, "load", "gt::load<gt::%s>(%s_%s + v)",
                  shape->hint == HINT_BYPASS_L1 ? "BYPASS_L1" : "STREAMING", a->name, suffix);
}

static void describe_store(const struct argument *a, const struct shape *shape,
                           struct scope *item) {
    const int width = shape->vector_width;
    const char *suffix = width > 1 ? "vec" : "ptr";
    const char *packer = is_packed(a, width)                 ? "pack"
                         : width > 1 && type_is_fp8(a->type) ? "pack_pair"
                                                             : NULL;
    char *value = packer ? text_format("gt::%s<%s>(%s_out)", packer, a->type->stored, a->name)
                         : text_format("%s_out", a->name);
    if (shape->hint == HINT_STREAMING)
        scope_set(item, "store", "gt::store_streaming<%s>(%s_%s + v, %s)", unit_type(a, width).text,
                  a->name, suffix, value);
    else
        scope_set(item, "store", "%s_%s[v] = %s", a->name, suffix, value);
    free(value);
    scope_set(item, "computed", "%s", a->type->computed);
    scope_set(item, "start", is_read(a) ? "%s_in[k]%s" : "0", a->name, lane_suffix(a, width));
    scope_set(item, "single_start", is_read(a) ? "%s_ptr[i]" : "0", a->name);
}

static void describe_accesses(const struct job *job, const struct shape *shape, bool shares_draws,
                              struct scope *scope) {
    const int width = shape->vector_width;
    struct text lane = {0};
    for (size_t i = 0; i < job->argument_count; i++) {
        const struct argument *a = &job->arguments[i];
        if (is_read(a))
            describe_load(a, shape, append_array(scope, "reads", a, width));
        if (is_result(job, a)) {
            text_add(&lane, "value, ");
        } else if (role_is_written(a->role)) {
            describe_store(a, shape, append_array(scope, "writes", a, width));
            text_addf(&lane, "%s_out%s, ", a->name, width > 1 ? ".lane[lane]" : "");
        } else {
            text_addf(&lane, a->role == ROLE_SCALAR ? "%s_arg, " : "%s_in[k]%s, ", a->name,
                      lane_suffix(a, width));
        }
    }
    text_add(&lane, shares_draws ? "first + lane, n"
                    : width > 1  ? "head + v * WIDTH + lane, n"
                                 : "v, n");
    scope_flag(scope, "shares_draws", shares_draws);
    set_taken(scope, "lane_arguments", &lane);
}

/* The array of the narrowest type sets the head, since its address tells the most about an offset
 * that all share. Among equals an output does: a store that splits a line costs more than a load.
 */
static void describe_alignment(const struct job *job, int width, struct scope *scope) {
    const struct argument *leader = NULL;
    struct text aligned = {0};
    for (size_t i = 0; i < job->argument_count; i++) {
        const struct argument *a = &job->arguments[i];
        if (!role_is_pointer(a->role) || is_result(job, a))
            continue;
        if (!leader || a->type->bytes < leader->type->bytes + role_is_written(a->role))
            leader = a;
        append_array(scope, "arrays", a, width);
        text_addf(&aligned, "%sgt::is_aligned(%s_vec)", aligned.length ? " & " : "", a->name);
    }
    scope_set(scope, "leader", "%s", leader ? leader->name : "");
    set_taken(scope, "aligned", &aligned);
}

static bool streams_arrays(const struct job *job) {
    for (size_t i = 0; i < job->argument_count; i++)
        if (role_is_pointer(job->arguments[i].role) && !is_result(job, &job->arguments[i]))
            return true;
    return false;
}

/* A reduction over the index alone has nothing to load, so width means nothing to it. */
static struct shape effective_shape(const struct job *job, const struct config *config) {
    struct shape shape = shape_of(config);
    if (!streams_arrays(job))
        shape.vector_width = 1;
    return shape;
}

static void describe_shape(const struct job *job, const struct shape *shape, struct scope *scope) {
    const bool vectors = shape->vector_width > 1;
    scope_set(scope, "block_size", "%d", shape->block_size);
    scope_set(scope, "vector_width", "%d", shape->vector_width);
    scope_set(scope, "vectors_per_thread", "%d", shape->elems_per_thread / shape->vector_width);
    scope_flag(scope, "vectors", vectors);
    scope_flag(scope, "grid_stride", shape->grid_stride);
    scope_flag(scope, "contiguous", shape->contiguous);
    scope_flag(scope, "several", shape->elems_per_thread > shape->vector_width);
    scope_set(scope, "width_shift", "%d", __builtin_ctz((unsigned)shape->vector_width));
    const bool bounded = shape->grid_stride || gathers(job);
    scope_set(scope, "grid", "%sceil(n / %d)", bounded ? "from 1 to " : "",
              shape->block_size * shape->elems_per_thread);
    describe_alignment(job, shape->vector_width, scope);
}

void flat_describe_job(const struct job *job, const struct emission *emission,
                       struct scope *scope) {
    const bool other_body = emission->of_reference && job->reference_source.text;
    describe_script(job, emission->configs, emission->purpose, scope);
    describe_body(other_body ? &job->reference_source : job_key(job, "body"), emission->purpose,
                  scope);
    describe_parameters(job, scope);
    scope_flag(scope, "naive", emission->of_reference);
    scope_flag(scope, "chained", emission->chained);
    if (emission->chained)
        scope_flag(scope, "support", true);
}

/* Turns on the parts of program.cu that this shape needs. */
static void require_support(const struct job *job, const struct shape *shape, struct scope *scope) {
    if (shape->vector_width > 1)
        scope_flag(scope, "vectors", true);
    if (shape->hint != HINT_NONE)
        scope_flag(scope, "hints", true);
    if (shape->vector_width > 1 || shape->hint != HINT_NONE)
        scope_flag(scope, "support", true);
    for (size_t i = 0; i < job->argument_count; i++)
        if (is_packed(&job->arguments[i], shape->vector_width))
            scope_flag(scope, "packed", true);
}

static void add_variant(const struct job *job, const struct emission *emission, size_t position,
                        const char *file, const struct scope *common, struct program *program) {
    const struct shape shape = effective_shape(job, &emission->configs[position]);
    struct scope scope = {.parent = common};
    struct text comment = {0};
    char *label = config_label(&emission->configs[position]);
    text_add_comment(&comment, label);
    free(label);
    set_taken(&scope, "config", &comment);
    describe_shape(job, &shape, &scope);
    describe_accesses(job, &shape, shape.vector_width >= 4 && draws_random(job, emission->configs),
                      &scope);
    program_add_kernel(program, job, position,
                       emission->count == 1 ? "_kernel" : label_format("_kernel%zu", position).text,
                       file, &scope);
    scope_free(&scope);
}

void flat_emit(const struct job *job, const struct emission *emission, const char *file,
               struct scope *scope, struct program *program) {
    const size_t variants = emission->of_reference ? 0 : emission->count;
    flat_describe_job(job, emission, scope);
    for (size_t i = 0; i < variants; i++) {
        const struct shape shape = effective_shape(job, &emission->configs[i]);
        require_support(job, &shape, scope);
    }
    expand("program.cu", scope, &program->source);
    for (size_t i = 0; i < variants; i++)
        add_variant(job, emission, i, file, scope, program);
    if (emission->of_reference) {
        describe_accesses(job, &(struct shape){.vector_width = 1}, false, scope);
        program_add_kernel(program, job, 0, "_naive", file, scope);
    }
    scope_free(scope);
}
