/* Wraps a user's own kernel: parameters as macros before it, and a check of its signature after. */
#include <stdlib.h>
#include <string.h>

#include "generate/codegen.h"
#include "generate/includes.h"
#include "generate/scan.h"

/* Pasting can make a name that stands nowhere in the text. */
static bool may_name(const struct job *job, const char *code, const char *name) {
    for (const char **flag = job->flags; flag && *flag; flag++)
        if (text_has_word(*flag + (text_starts_with(*flag, "-D") ? 2 : 0), name))
            return true;
    return scan_mentions(code, name) || scan_mentions(code, "##");
}

/* Of ns::scale<float, 4>, "scale". */
static char *function_of(const char *kernel) {
    const char *end = strchrnul(kernel, '<');
    while (end > kernel && end[-1] == ' ')
        end--;
    const char *start = end;
    while (start > kernel && text_is_word_char(start[-1]))
        start--;
    return mem_copy(start, (size_t)(end - start));
}

/* One message now, in place of the same compiler error for every variant. */
static bool check_name(const struct job *job, const char *what, const char *kernel,
                       const struct snippet *source, const char *code, gt_error *err) {
    struct arena arena = {0};
    const char *function = arena_own(&arena, function_of(kernel));
    const char **kernels = scan_kernels(code, &arena);
    const bool ok = !*kernels || may_name(job, code, function) || space_find(&job->space, function);
    if (!ok) {
        error_unknown(err, what, function, kernels);
        error_prefix(err, "%s", source->file);
    }
    arena_free(&arena);
    return ok;
}

static bool check_reference_name(const struct codegen *codegen, gt_error *err) {
    const struct job *job = codegen->job;
    const bool apart = job->reference_source.text;
    return job->reference != REFERENCE_KERNEL ||
           check_name(job, "reference kernel", job->reference_kernel,
                      apart ? &job->reference_source : job_key(job, "source"),
                      apart ? codegen->expanded_reference : codegen->expanded, err);
}

/* Kernel Tuner defines these. One variant's code serves every size, so here they read the grid. */
static const char *const grid_sizes[] = {"grid_size_x", "grid_size_y", "grid_size_z"};

static bool lacks_macro(const struct codegen *codegen, const char *code, const char *name) {
    return scan_mentions(code, name) && !scan_declares(code, name) &&
           !scan_declares(text_view(&codegen->included), name) &&
           !may_name(codegen->job, NULL, name) && !space_find(&codegen->job->space, name);
}

static bool open(struct codegen *codegen, struct hash *hash, gt_error *err) {
    const struct job *job = codegen->job;
    const struct snippet *source = job_key(job, "source");
    hash_string(hash, codegen->expanded);
    hash_string(hash, codegen->expanded_reference);
    for (size_t i = 0; i < LENGTH(grid_sizes); i++)
        if (lacks_macro(codegen, codegen->expanded, grid_sizes[i]) ||
            lacks_macro(codegen, codegen->expanded_reference, grid_sizes[i]))
            hash_string(hash, grid_sizes[i]);
    return check_name(job, "kernel", job->kernel, source, codegen->expanded, err) &&
           check_reference_name(codegen, err);
}

static bool uses(const struct codegen *codegen, const char *parameter) {
    const struct job *job = codegen->job;
    return may_name(job, codegen->expanded, parameter) || text_has_word(job->kernel, parameter) ||
           scan_mentions(codegen->expanded_reference, parameter) ||
           may_name(job, text_view(&codegen->included), parameter) ||
           text_has_word(job->reference_kernel, parameter);
}

/* As CUDA itself has it, such as __half or float4. */
static struct label spell_alias(const struct alias *alias) {
    const struct type *type = alias->type;
    return alias->lanes > 1 ? label_format("%s%d", type->vector, alias->lanes)
                            : label_format("%s", type->native);
}

static void describe_aliases(const struct job *job, struct scope *scope) {
    for (const struct alias *alias = job->aliases; alias < job->aliases + job->alias_count;
         alias++) {
        struct scope *item = scope_append(scope, "aliases");
        scope_set(item, "name", "%s", alias->name);
        scope_set(item, "type", "%s", spell_alias(alias).text);
        scope_set(item, "header", "%s", alias->type->header ? alias->type->header : "");
    }
}

static void describe_signature(const struct job *job, struct scope *scope) {
    struct text names = {0};
    size_t position = 0;
    for (size_t i = 0; i < job->argument_count; i++) {
        const struct argument *argument = &job->arguments[i];
        if (argument->role == ROLE_CONSTANT)
            continue;
        struct scope *item = scope_append(scope, "arguments");
        scope_set(item, "position", "%zu", position++);
        scope_set(item, "arg", "%s", argument->name);
        scope_set(item, "role", "%s", role_names[argument->role]);
        scope_set(item, "type", "%s", argument->type->name);
        scope_set(item, "format", "%d", type_part(argument->type)->fraction_bits);
        scope_set(item, "part_bytes", "%d", type_part(argument->type)->bytes);
        scope_set(item, "bytes", "%d", argument->type->bytes);
        text_join(&names, ", ", argument->name);
    }
    scope_set(scope, "count", "%zu", position);
    scope_set(scope, "names", "%s", text_view(&names));
    text_free(&names);
}

/* `scale<float, WIDTH>` names a kernel only where the macros are defined, so their values go in. */
static char *resolve_name(const struct job *job, const char *kernel, const struct config *config) {
    struct text name = {0};
    while (*kernel) {
        char *word = mem_copy(kernel, MAX(scan_word_length(kernel), 1));
        const struct value *value = config_find(config, word);
        const struct alias *alias = job->aliases;
        while (alias < job->aliases + job->alias_count && !text_equal(alias->name, word))
            alias++;
        if (value)
            add_literal(&name, *value);
        else if (alias < job->aliases + job->alias_count)
            text_add(&name, spell_alias(alias).text);
        else
            text_add(&name, word);
        kernel += strlen(word);
        free(word);
    }
    return text_take(&name);
}

/* The count of a `#pragma unroll` that has a name in it, or NULL. The caller frees it. */
static char *named_unroll(const struct line *line) {
    if (!line_is_pragma(line, "unroll") || line->in_comment || line->after_comment)
        return NULL;
    const char *start = line->operand + strlen("unroll"), *end = line->start + line->length;
    const char *comment = memmem(start, (size_t)(end - start), "//", 2);
    start += strspn(start, " \t");
    char *count = mem_copy(start, (size_t)((comment ? comment : end) - start));
    if (count[strspn(count, "0123456789() \t")] && !strchr(count, '\\'))
        return count;
    free(count);
    return NULL;
}

/* To Kernel Tuner, a loop_unroll_factor of 0 leaves the loop to the compiler. */
static bool means_no_pragma(const char *count, const struct config *config) {
    const size_t length = scan_word_length(count);
    char *name = mem_copy(count, length);
    const struct value *value = config_find(config, name);
    const bool none = strstr(name, "loop_unroll_factor") && !*scan_skip_space(count + length) &&
                      value && value->kind == VALUE_INTEGER && value->integer == 0;
    free(name);
    return none;
}

/* NVRTC expands macros in `#pragma unroll`, but nvcc needs the help of own.cu's GT_UNROLL. */
static char *settle_unrolling(const char *code, const struct emission *emission, bool for_nvcc,
                              struct scope *scope) {
    struct text settled = {0};
    for (struct line line = {.next = code}; scan_line(&line);) {
        char *count = named_unroll(&line);
        if (count && means_no_pragma(count, emission->configs)) {
            text_add(&settled, "\n");
        } else if (count && (emission->purpose == FOR_PEOPLE || for_nvcc)) {
            text_addf(&settled, "GT_UNROLL(%s)\n", count);
            scope_flag(scope, "unrolls", true);
        } else {
            text_addf(&settled, "%.*s\n", line.length, line.start);
        }
        free(count);
    }
    return text_take(&settled);
}

static void describe_source(const struct codegen *codegen, const struct emission *emission,
                            struct scope *scope) {
    const struct job *job = codegen->job;
    const bool apart = emission->of_reference && job->reference_source.text;
    const struct snippet *source = apart ? &job->reference_source : job_key(job, "source");
    const char *expanded = apart ? codegen->expanded_reference : codegen->expanded;
    const char *located = source->located ? source->located : source->text;
    const bool for_people = emission->purpose == FOR_PEOPLE;
    char *settled =
        settle_unrolling(for_people ? expanded : located, emission, job->compiler, scope);
    struct text leading = {0}, code = {0};
    includes_leading(job, expanded, !for_people, &leading);
    add_snippet(&code, &(struct snippet){settled, source->file, .line = source->line},
                emission->purpose);
    set_taken(scope, "leading", &leading);
    set_taken(scope, "source", &code);
    free(settled);
    for (size_t i = 0; i < LENGTH(grid_sizes); i++)
        if (lacks_macro(codegen, expanded, grid_sizes[i])) {
            const struct label read = label_format("((int)gridDim.%c)", "xyz"[i]);
            add_constant(scope, &(struct setting){grid_sizes[i], value_text(read.text)});
        }
}

static void emit(const struct codegen *codegen, const struct emission *emission,
                 struct program *program) {
    const struct job *job = codegen->job;
    const struct config *config = emission->configs;
    const bool of_reference = emission->of_reference;
    const enum purpose purpose = emission->purpose;
    char *kernel = resolve_name(job, of_reference ? job->reference_kernel : job->kernel, config);
    struct scope scope = {0};
    for (size_t i = 0; i < config->count; i++)
        if (uses(codegen, config->settings[i].name))
            add_constant(&scope, &config->settings[i]);
    describe_source(codegen, emission, &scope);
    describe_types(job, &scope);
    describe_signature(job, &scope);
    describe_aliases(job, &scope);
    scope_set(&scope, "kernel", "%s", kernel);
    scope_flag(&scope, "checked", purpose == FOR_COMPILER);
    scope_flag(&scope, "instance", purpose == FOR_PEOPLE && strchr(kernel, '<'));
    expand("own.cu", &scope, &program->source);
    *PUSH(program->kernels, program->kernel_count) = (struct program_kernel){kernel, 0};
    scope_free(&scope);
}

/* Unless told, it may use the widest loads. */
static void describe(const struct job *job, struct contract *contract) {
    for (int d = 0; d < 3; d++)
        contract->multiple[d] = job->size_multiple;
    for (size_t i = 0; i < job->argument_count; i++) {
        struct access *access = &contract->arguments[i];
        access->counted = access->passing != PASS_VALUE;
        if (access->passing == PASS_POINTER)
            access->align = job->arguments[i].align ? job->arguments[i].align : 16;
    }
}

static bool plan(const struct job *job, bool of_reference, const struct config *config,
                 const struct device *device, struct size size, struct plan *result,
                 gt_error *err) {
    if (size_rank(size) > 3)
        return gt_fail(err, "%s: a kernel of your own has sizes of up to three dimensions, not %s",
                       job->path, size_label(size).text);
    const bool ok = job->calls->plan(job, of_reference, config, device, size, result, err);
    result->domain.tied = result->steps[0].grid[0] != 0;
    return ok;
}

/* Each dimension takes each awkward length once, and never the same one as its neighbour. */
static size_t awkward(const struct job *job, struct size tuned, const struct plan *planned,
                      int width, struct awkward_case *cases) {
    (void)width;
    enum { LENGTHS = 6 };
    const struct step *step = planned->steps;
    const int64_t multiple = job->size_multiple;
    size_t count = 0;
    for (int c = 0; c <= LENGTHS; c++) {
        struct size size = size_1d(1);
        for (int d = 0; d < size_rank(tuned); d++) {
            const int64_t tile = MIN(step->tile[d], MAX_AWKWARD_ELEMENTS);
            const int64_t lengths[LENGTHS] = {1, 7, tile - 1, tile + 1, 2 * tile + 3, d ? 3 : 498};
            int64_t length = MAX(lengths[(c + d) % LENGTHS], 1);
            if (c == LENGTHS && d == 0) /* past a capped grid */
                length = (MIN(step->max_blocks, MAX_AWKWARD_ELEMENTS) + 1) * tile + 5;
            size.dim[d] = (length + multiple - 1) / multiple * multiple;
        }
        if (size_valid(size) && size_elements(size) <= MAX_AWKWARD_ELEMENTS)
            cases[count++] = (struct awkward_case){.size = size};
    }
    return count;
}

static const struct key keys[] = {
    {"source", KEY_CODE, NULL},
    {"kernel", KEY_OF_PRELUDE, NULL},
    {"compiler", KEY_OF_PRELUDE, NULL},
    {"launch", KEY_OF_PRELUDE, NULL},
    {"any_size", KEY_OF_PRELUDE, NULL},
    {"size_multiple", KEY_OF_PRELUDE, NULL},
    {0},
};

const struct generator generator_own = {
    .name = "own",
    .keys = keys,
    .describe = describe,
    .plan = plan,
    .emit = emit,
    .awkward = awkward,
    .open = open,
    .uses = uses,
    .wraps_kernel = true,
};
