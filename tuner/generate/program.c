#include "generate/program.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "generate/axes.h"
#include "generate/scan.h"

void program_free(struct program *program) {
    text_free(&program->source);
    for (size_t i = 0; i < program->kernel_count; i++)
        free(program->kernels[i].name);
    free(program->kernels);
    *program = (struct program){0};
}

void program_add_kernel(struct program *program, const struct job *job, size_t variant,
                        const char *suffix, const char *file, struct scope *scope) {
    struct text entry = {0};
    text_add_identifier(&entry, job->name);
    text_add(&entry, suffix);
    scope_set(scope, "entry", "%s", entry.data);
    text_add(&program->source, program->kernel_count ? "\n" : "");
    expand(file, scope, &program->source);
    *PUSH(program->kernels, program->kernel_count) =
        (struct program_kernel){text_take(&entry), variant};
}

void add_literal(struct text *out, struct value value) {
    if (value.kind == VALUE_INTEGER && value.integer == INT64_MIN)
        text_add(out, "-9223372036854775807 - 1"); /* no signed literal is one more */
    else
        value_spell(&value, out);
}

int identity_limit(const char *identity) {
    if (text_equal(identity, "-INFINITY") || text_equal(identity, "INT64_MIN"))
        return -1;
    return text_equal(identity, "INFINITY") || text_equal(identity, "9223372036854775807");
}

void add_constant(struct scope *scope, const struct setting *setting) {
    struct value value = setting->value;
    if (value.kind == VALUE_BOOLEAN)
        value.kind = VALUE_INTEGER;
    struct text spelled = {0};
    add_literal(&spelled, value);
    struct scope *constant = scope_append(scope, "constants");
    scope_set(constant, "name", "%s", setting->name);
    scope_set(constant, "value", signbit(value.real) ? "(%s)" : "%s", text_view(&spelled));
    text_free(&spelled);
}

void add_snippet(struct text *out, const struct snippet *snippet, enum purpose purpose) {
    if (purpose == FOR_PEOPLE && snippet->expanded) { /* a directive needs a line to itself */
        text_addf(out, "\n%s", snippet->expanded);
        return;
    }
    if (purpose == FOR_PEOPLE) {
        const char *text = snippet->text + strspn(snippet->text, " \t\n");
        size_t length = strlen(text);
        while (length && isspace((unsigned char)text[length - 1]))
            length--;
        text_append(out, text, length);
        return;
    }
    text_addf(out, "\n#line %d ", MAX(snippet->line, 1));
    text_add_json(out, snippet->file);
    text_addf(out, "\n%s\n#line 1 \"generated code\"\n",
              snippet->located ? snippet->located : snippet->text);
}

void set_taken(struct scope *scope, const char *name, struct text *value) {
    scope_set(scope, name, "%s", text_view(value));
    text_free(value);
}

void set_snippet(struct scope *scope, const char *name, const struct snippet *snippet,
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

void describe_body(const struct snippet *body, enum purpose purpose, struct scope *scope) {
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
