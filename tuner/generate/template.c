/* Fills in the map and reduce templates. In the kernels every name that comes from the script
 * carries a suffix, so that none can collide with the template's own. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "generate/shape.h"
#include "generate/writers.h"

static bool check_argument(const struct job *job, const struct argument *argument, gt_error *err) {
    const char *name = argument->name;
    const char *body = job->body.text;
    if (text_equal(name, "i") || text_equal(name, "n"))
        return gt_fail(err, "'%s' is reserved for the body's %s; rename the argument", name,
                       name[0] == 'i' ? "index" : "element count");
    if (space_find(&job->space, name) && !shape_is_axis(name))
        return gt_fail(err, "'%s' is both an argument and a parameter; rename one", name);
    if (argument->lanes > 1)
        return gt_fail(err,
                       "a body sees one element at a time, so make '%s' plain %s; "
                       "vector_width does the vectorising",
                       name, argument->type->name);
    if (argument->role == ROLE_CONSTANT)
        return gt_fail(err, "constant() is for kernels of your own; put a table in helpers");
    if (job->kind == KIND_REDUCE && argument->role == ROLE_INOUT)
        return gt_fail(err, "a reduction takes inputs and one output, so '%s' cannot be inout",
                       name);
    if (role_is_written(argument->role) && !text_has_word(body, name))
        return gt_fail(err, "the body never assigns '%s'; write something like \"%s = ...;\"", name,
                       name);
    return true;
}

bool template_check(const struct job *job, gt_error *err) {
    size_t outputs = 0;
    for (size_t i = 0; i < job->argument_count; i++) {
        if (!check_argument(job, &job->arguments[i], err))
            return gt_fail_within(err, "%s:%d", job->path, job->arguments[i].line);
        outputs += role_is_written(job->arguments[i].role);
    }
    return job->kind != KIND_REDUCE || outputs == 1 ||
           gt_fail(err, "%s:%d: a reduction has exactly one output", job->path,
                   job->arguments[0].line);
}

static bool is_result(const struct job *job, const struct argument *argument) {
    return job->kind == KIND_REDUCE && argument->role == ROLE_OUTPUT;
}

static bool is_read(const struct argument *argument) {
    return argument->role == ROLE_INPUT || argument->role == ROLE_INOUT;
}

static bool is_packed(const struct argument *argument, int width) {
    return argument->type->bytes < 4 && argument->type->bytes * width >= 4;
}

static void set_taken(struct scope *scope, const char *name, struct text *value) {
    scope_set(scope, name, "%s", text_view(value));
    text_free(value);
}

/* An expression from the script, which may end in a semicolon or a comment. */
static void set_snippet(struct scope *scope, const char *name, const struct snippet *snippet,
                        const char *otherwise, enum purpose purpose) {
    struct text code = {0};
    if (snippet->text)
        add_snippet(&code, snippet, purpose);
    else
        text_add(&code, otherwise);
    if (*otherwise && strstr(text_view(&code), "//"))
        text_add(&code, "\n");
    set_taken(scope, name, &code);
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
    text_add(&kernel, job->kind == KIND_REDUCE ? "long long n, void *workspace" : "long long n");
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
    return width == 1 ? "" : is_packed(argument, width) ? ".get(lane)" : ".lane[lane]";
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
    char *value = is_packed(a, width)
                      ? text_format("gt::pack<%s>(%s_out)", a->type->stored, a->name)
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

static void describe_accesses(const struct job *job, const struct shape *shape,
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
    text_add(&lane, width > 1 ? "head + v * WIDTH + lane, n" : "v, n");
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
    scope_set(scope, "width_shift", "%d", __builtin_ctz((unsigned)shape->vector_width));
    const bool bounded = shape->grid_stride || job->kind == KIND_REDUCE;
    scope_set(scope, "grid", "%sceil(n / %d)", bounded ? "from 1 to " : "",
              shape->block_size * shape->elems_per_thread);
    describe_accesses(job, shape, scope);
    describe_alignment(job, shape->vector_width, scope);
}

static bool is_plain_sum(const char *combine) {
    struct text packed = {0};
    for (; *combine; combine++)
        if (!isspace((unsigned char)*combine) && *combine != ';')
            text_append(&packed, combine, 1);
    const bool sum = text_equal(packed.data, "lhs+rhs") || text_equal(packed.data, "rhs+lhs");
    text_free(&packed);
    return sum;
}

static void describe_reduction(const struct job *job, bool naive, enum purpose purpose,
                               struct scope *scope) {
    const struct argument *result = job->arguments;
    while (!is_result(job, result))
        result++;
    const struct type *total =
        job->accumulator ? job->accumulator : type_named(result->type->accumulator);
    const bool widened = naive && type_is_float(total);
    scope_set(scope, "accumulator", "%s", widened ? "double" : total->computed);
    scope_flag(scope, "float_sum", widened && is_plain_sum(job->combine.text));
    scope_set(scope, "result", "%s", result->name);
    scope_set(scope, "result_type", "%s", result->type->computed);
    scope_set(scope, "max_partials", "%d", REDUCE_MAX_BLOCKS);
    set_snippet(scope, "identity", &job->identity, "0", purpose);
    set_snippet(scope, "combine", &job->combine, "lhs", purpose);
    set_snippet(scope, "finish", &job->finish, "total", purpose);
}

static void describe_body(const struct snippet *body, enum purpose purpose, struct scope *scope) {
    set_snippet(scope, "body", body, "", purpose);
    if (purpose == FOR_PEOPLE)
        return;
    int line = MAX(body->line, 1);
    for (const char *c = body->text; *c; c++)
        line += *c == '\n' && c[strspn(c, " \t\n")];
    struct text place = {0};
    text_addf(&place, "%d ", line);
    text_add_json(&place, body->file);
    set_taken(scope, "body_end", &place);
}

static void describe_job(const struct job *job, const struct config *config, bool naive,
                         enum purpose purpose, struct scope *scope) {
    bool narrow = false;
    for (size_t i = 0; i < job->argument_count; i++) {
        const struct type *type = job->arguments[i].type;
        scope_flag(scope, type->name, true);
        narrow |= type_is_float(type) && type->bytes == 2;
    }
    for (size_t i = 0; i < config->count; i++)
        if (!shape_is_axis(config->settings[i].name))
            add_constant(scope, &config->settings[i]);
    scope_flag(scope, "narrow", narrow);
    scope_flag(scope, "support", narrow);
    scope_flag(scope, "naive", naive);
    scope_flag(scope, "reduce", job->kind == KIND_REDUCE);
    const bool other_body = naive && job->reference_source.text;
    describe_body(other_body ? &job->reference_source : &job->body, purpose, scope);
    set_snippet(scope, "helpers", &job->helpers, "", purpose);
    describe_parameters(job, scope);
    if (job->kind == KIND_REDUCE)
        describe_reduction(job, naive, purpose, scope);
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

static void add_kernel(const struct job *job, const char *suffix, const char *file,
                       struct scope *scope, struct program *program) {
    struct text entry = {0};
    text_add_identifier(&entry, job->name);
    text_add(&entry, suffix);
    scope_set(scope, "entry", "%s", entry.data);
    text_add(&program->source, program->kernel_count ? "\n" : "");
    expand(file, scope, &program->source);
    *PUSH(program->kernels, program->kernel_count) = text_take(&entry);
}

void template_variants(const struct job *job, const struct config *configs, size_t count,
                       bool chained, enum purpose purpose, struct program *program) {
    struct scope common = {0};
    describe_job(job, configs, false, purpose, &common);
    scope_flag(&common, "chained", chained);
    if (chained)
        scope_flag(&common, "support", true);
    for (size_t i = 0; i < count; i++) {
        const struct shape shape = effective_shape(job, &configs[i]);
        require_support(job, &shape, &common);
    }
    expand("program.cu", &common, &program->source);
    for (size_t i = 0; i < count; i++) {
        const struct shape shape = effective_shape(job, &configs[i]);
        struct scope scope = {.parent = &common};
        struct text comment = {0};
        char *label = config_label(&configs[i]);
        text_add_comment(&comment, label);
        free(label);
        set_taken(&scope, "config", &comment);
        describe_shape(job, &shape, &scope);
        add_kernel(job, count == 1 ? "_kernel" : label_format("_kernel%zu", i).text,
                   job->kind == KIND_MAP ? "map.cu" : "reduce.cu", &scope, program);
        scope_free(&scope);
    }
    scope_free(&common);
}

void template_naive(const struct job *job, const struct config *config, enum purpose purpose,
                    struct program *program) {
    struct scope scope = {0};
    describe_job(job, config, true, purpose, &scope);
    describe_accesses(job, &(struct shape){.vector_width = 1}, &scope);
    expand("program.cu", &scope, &program->source);
    add_kernel(job, "_naive", job->kind == KIND_MAP ? "map_naive.cu" : "reduce_naive.cu", &scope,
               program);
    scope_free(&scope);
}
