/* Wraps a user's own kernel: parameters as macros before it, and a check of its signature after. */
#include <stdlib.h>
#include <string.h>

#include "generate/own/reference.h"
#include "generate/own/signature.h"
#include "generate/own/source.h"
#include "generate/prologue.h"
#include "generate/source/includes.h"
#include "generate/source/lexer.h"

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
    const bool ok = !*kernels || may_name(job, code, function) ||
                    space_find(&job->space, function) || job->has_defines;
    if (!ok) {
        error_unknown(err, what, function, kernels);
        error_prefix(err, "%s", source->file);
    }
    arena_free(&arena);
    return ok;
}

static bool check_names(const struct codegen *codegen, gt_error *err) {
    const struct job *job = codegen->job;
    const struct snippet *source = job_key(job, "source");
    const bool apart = job->reference_source.text;
    bool ok = true;
    for (const struct own_step *step = job->steps; ok && step->kernel; step++)
        ok = check_name(job, "kernel", step->kernel, source, codegen->expanded, err);
    for (const struct own_step *step = job->reference_steps; ok && step->kernel; step++)
        ok = check_name(job, "reference kernel", step->kernel,
                        apart ? &job->reference_source : source,
                        apart ? codegen->expanded_reference : codegen->expanded, err);
    return ok;
}

/* Kernel Tuner defines these. One variant's code serves every size, so here they read the grid. */
static const char *const grid_sizes[] = {"grid_size_x", "grid_size_y", "grid_size_z"};

static bool lacks_macro(const struct codegen *codegen, const char *code, const char *name) {
    return scan_mentions(code, name) && !scan_declares(code, name) &&
           !scan_declares(text_view(&codegen->included), name) &&
           !may_name(codegen->job, NULL, name) && !space_find(&codegen->job->space, name);
}

static void hash_reference_macros(const struct codegen *codegen, struct hash *hash) {
    struct arena arena = {0};
    struct config first, macros, used = {.count = 0};
    gt_error ignored = {0}; /* planning reports it */
    space_config(&codegen->job->space, 0, &first);
    if (job_macros(codegen->job, &first, &arena, &macros, &ignored))
        own_reference_macros(codegen, &macros, &used);
    if (used.count)
        hash_string(hash, arena_own(&arena, config_json(&used)));
    error_clear(&ignored);
    arena_free(&arena);
}

bool own_open(struct codegen *codegen, struct hash *hash, gt_error *err) {
    hash_string(hash, codegen->expanded);
    hash_string(hash, codegen->expanded_reference);
    for (size_t i = 0; i < LENGTH(grid_sizes); i++)
        if (lacks_macro(codegen, codegen->expanded, grid_sizes[i]) ||
            lacks_macro(codegen, codegen->expanded_reference, grid_sizes[i]))
            hash_string(hash, grid_sizes[i]);
    if (codegen->job->reference == REFERENCE_KERNEL && !codegen->job->reference_config)
        hash_reference_macros(codegen, hash);
    return check_names(codegen, err);
}

static bool names(const struct own_step *steps, const char *parameter) {
    while (steps->kernel && !text_has_word(steps->kernel, parameter))
        steps++;
    return steps->kernel;
}

bool own_uses(const struct codegen *codegen, const char *parameter) {
    const struct job *job = codegen->job;
    return may_name(job, codegen->expanded, parameter) || names(job->steps, parameter) ||
           scan_mentions(codegen->expanded_reference, parameter) ||
           may_name(job, text_view(&codegen->included), parameter) ||
           names(job->reference_steps, parameter);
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

/* `scale<float, WIDTH>` names a kernel only where the macros are defined, so their values go in. */
static char *resolve_name(const struct job *job, const char *kernel, const struct config *macros,
                          const struct config *config) {
    struct text name = {0};
    while (*kernel) {
        char *word = mem_copy(kernel, MAX(scan_word_length(kernel), 1));
        const struct value *value = config_find(config_find(macros, word) ? macros : config, word);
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

static bool takes_maps(const struct own_step *step) {
    for (; step->kernel; step++)
        for (size_t i = 0; i < step->parameter_count; i++)
            if (step->parameters[i].source == FROM_MAP)
                return true;
    return false;
}

/* The emission's config is the macros. */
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
    scope_flag(scope, "tensor_maps",
               scan_mentions(expanded, "CUtensorMap") &&
                   !scan_mentions(expanded, "CUtensorMap_st") && takes_maps(job->steps));
    for (size_t i = 0; i < LENGTH(grid_sizes); i++)
        if (lacks_macro(codegen, expanded, grid_sizes[i]) &&
            !config_find(emission->configs, grid_sizes[i])) {
            const struct label read = label_format("((int)gridDim.%c)", "xyz"[i]);
            add_constant(scope, &(struct setting){grid_sizes[i], value_text(read.text)});
        }
}

void own_emit(const struct codegen *codegen, const struct emission *emission,
              struct program *program) {
    const struct job *job = codegen->job;
    const struct config *config = own_config(job, emission->of_reference, emission->configs);
    const struct own_step *steps = emission->of_reference ? job->reference_steps : job->steps;
    struct arena arena = {0};
    struct scope scope = {0};
    struct config macros;
    gt_error failure = {0};
    if (!job_macros(job, config, &arena, &macros, &failure)) {
        text_add(&program->source, "#error ");
        text_add_comment(&program->source, failure.message);
        text_add(&program->source, "\n");
        error_clear(&failure);
    }
    for (size_t i = 0; i < macros.count; i++)
        if (job->has_defines || own_uses(codegen, macros.settings[i].name))
            add_constant(&scope, &macros.settings[i]);
    describe_source(
        codegen,
        &(struct emission){&macros, 1, emission->of_reference, false, emission->purpose, false},
        &scope);
    describe_types(job, &scope);
    describe_aliases(job, &scope);
    for (const struct own_step *step = steps; step->kernel; step++) {
        char *kernel = resolve_name(job, step->kernel, &macros, config);
        struct scope *item = scope_append(&scope, "steps");
        scope_set(item, "step", "%td", step - steps);
        scope_set(item, "suffix", "%.0td", step - steps);
        scope_set(item, "kernel", "%s", kernel);
        scope_flag(item, "instance", emission->purpose == FOR_PEOPLE && strchr(kernel, '<'));
        own_describe_signature(job, step, !steps[1].kernel, item);
        *PUSH(program->kernels, program->kernel_count) = (struct program_kernel){kernel, 0};
    }
    if (!emission->of_reference)
        own_describe_constants(job, &scope);
    scope_flag(&scope, "checked", emission->purpose == FOR_COMPILER);
    expand("own.cu", &scope, &program->source);
    scope_free(&scope);
    arena_free(&arena);
}
