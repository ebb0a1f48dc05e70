/* Wraps a user's own kernel: parameters as macros before it, and a check of its signature after. */
#include <stdlib.h>
#include <string.h>

#include "codegen/includes.h"
#include "codegen/writers.h"

bool own_open(struct codegen *codegen, gt_error *err) {
    const struct job *job = codegen->job;
    return includes_expand(job, &job->source, &codegen->expanded, err) &&
           (!job->reference_source.text ||
            includes_expand(job, &job->reference_source, &codegen->expanded_reference, err));
}

bool own_uses(const struct codegen *codegen, const char *parameter) {
    const struct job *job = codegen->job;
    if (job->kind != KIND_OWN)
        return false;
    for (const char **flag = job->flags; flag && *flag; flag++)
        if (text_has_word(*flag, parameter))
            return true;
    /* Pasting can make a name that stands nowhere in the text. */
    return text_has_word(codegen->expanded, parameter) || text_has_word(job->kernel, parameter) ||
           strstr(codegen->expanded, "##");
}

static void describe_signature(const struct job *job, struct scope *scope) {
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
        scope_set(item, "class", "%d", argument->type->class);
        scope_set(item, "bytes", "%d", argument->type->bytes);
    }
    scope_set(scope, "count", "%zu", position);
}

/* `scale<float, WIDTH>` names a kernel only where the macros are defined, so put their values in.
 */
static char *resolve_name(const char *kernel, const struct config *config) {
    struct text name = {0};
    while (*kernel) {
        size_t length = 0;
        while (text_is_word_char(kernel[length]))
            length++;
        char *word = mem_copy(kernel, MAX(length, 1));
        const struct value *value = config_find(config, word);
        if (value)
            value_spell(value, &name);
        else
            text_add(&name, word);
        kernel += strlen(word);
        free(word);
    }
    return text_take(&name);
}

void own_program(const struct codegen *codegen, bool of_reference, const struct config *config,
                 enum purpose purpose, struct program *program) {
    const struct job *job = codegen->job;
    const bool apart = of_reference && job->reference_source.text;
    const struct snippet *source = apart ? &job->reference_source : &job->source;
    char *kernel = resolve_name(of_reference ? job->reference_kernel : job->kernel, config);
    struct scope scope = {0};
    struct text leading = {0}, code = {0};
    for (size_t i = 0; i < config->count; i++)
        if (of_reference || own_uses(codegen, config->settings[i].name))
            add_constant(&scope, &config->settings[i]);
    includes_leading(job, source, &leading);
    add_snippet(&code,
                purpose == FOR_PEOPLE ? &(struct snippet){.text = codegen->expanded} : source,
                purpose);
    scope_set(&scope, "leading", "%s", text_view(&leading));
    scope_set(&scope, "source", "%s", text_view(&code));
    scope_set(&scope, "kernel", "%s", kernel);
    scope_flag(&scope, "checked", purpose == FOR_COMPILER);
    describe_signature(job, &scope);
    expand("own.cu", &scope, &program->source);
    *PUSH(program->kernels, program->kernel_count) = kernel;
    text_free(&leading);
    text_free(&code);
    scope_free(&scope);
}
