#include "generate/prologue.h"

#include "generate/axes.h"
#include "generate/source/lexer.h"

bool has_complex(const struct job *job) {
    const char *named = job_key(job, "accumulator")->text;
    const struct type *accumulator = named ? type_named(named) : NULL;
    bool found = accumulator && accumulator->part;
    for (size_t i = 0; i < job->argument_count; i++)
        found |= job->arguments[i].type->part != NULL;
    for (size_t i = 0; i < job->total_count; i++)
        found |= job->totals[i].type && job->totals[i].type->part;
    return found;
}

static bool has_narrow(const struct job *job) {
    bool found = false;
    for (size_t i = 0; i < job->argument_count; i++)
        found |= type_is_float(job->arguments[i].type) && job->arguments[i].type->bytes < 4;
    return found;
}

void describe_types(const struct job *job, struct scope *scope) {
    bool fp8 = false;
    for (size_t i = 0; i < job->argument_count; i++) {
        scope_flag(scope, job->arguments[i].type->name, true);
        fp8 |= type_is_fp8(job->arguments[i].type);
    }
    scope_flag(scope, "narrow", has_narrow(job));
    scope_flag(scope, "fp8", fp8);
    scope_flag(scope, "complex", has_complex(job));
}

static bool snippet_mentions(const struct snippet *code, const char *name) {
    return scan_mentions(code->expanded ? code->expanded : code->text, name);
}

static bool mentions(const struct job *job, const struct config *config, const char *name) {
    bool found = snippet_mentions(&job->reference_source, name);
    for (size_t i = 0; i < job->key_count; i++)
        found |= snippet_mentions(&job->keys[i].value, name);
    for (const char **flag = job->flags; flag && *flag; flag++)
        found |= scan_mentions(*flag, name);
    for (size_t i = 0; i < config->count; i++)
        found |= scan_mentions(config->settings[i].value.text, name);
    return found;
}

bool draws_random(const struct job *job, const struct config *config) {
    return mentions(job, config, "gt_random") || mentions(job, config, "gt_random_bits") ||
           mentions(job, config, "gt_random_normal");
}

void describe_script(const struct job *job, const struct config *config, enum purpose purpose,
                     struct scope *scope) {
    describe_types(job, scope);
    if (mentions(job, config, "gt_complex") || mentions(job, config, "gt_polar"))
        scope_flag(scope, "complex", true);
    scope_flag(scope, "random", draws_random(job, config));
    for (size_t i = 0; i < job->alias_count; i++) {
        struct scope *alias = scope_append(scope, "aliases");
        scope_set(alias, "name", "%s", job->aliases[i].name);
        scope_set(alias, "type", "%s", job->aliases[i].type->computed);
    }
    for (size_t i = 0; i < config->count; i++)
        if (!axes_find(job, config->settings[i].name))
            add_constant(scope, &config->settings[i]);
    scope_flag(scope, "support", has_narrow(job));
    set_snippet(scope, "helpers", job_key(job, "helpers"), "", purpose);
}
