#include "generate/codegen.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "generate/shape.h"
#include "generate/writers.h"

void program_free(struct program *program) {
    text_free(&program->source);
    for (size_t i = 0; i < program->kernel_count; i++)
        free(program->kernels[i]);
    free(program->kernels);
    *program = (struct program){0};
}

void add_constant(struct scope *scope, const struct setting *setting) {
    struct value value = setting->value;
    if (value.kind == VALUE_BOOLEAN)
        value.kind = VALUE_INTEGER;
    struct text spelled = {0};
    value_spell(&value, &spelled);
    struct scope *constant = scope_append(scope, "constants");
    scope_set(constant, "name", "%s", setting->name);
    scope_set(constant, "value", value.real < 0 ? "(%s)" : "%s", text_view(&spelled));
    text_free(&spelled);
}

void add_snippet(struct text *out, const struct snippet *snippet, enum purpose purpose) {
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
    text_addf(out, "\n%s\n#line 1 \"generated code\"\n", snippet->text);
}

/* Comments and layout do not shape the machine code, so a change to them retires no result. */
static void hash_code(struct hash *hash, struct program *program) {
    for (const char *c = text_view(&program->source); *c; c++) {
        if (c[0] == '/' && c[1] == '/')
            c += strcspn(c, "\n") - 1;
        else if (!isspace((unsigned char)*c))
            hash_bytes(hash, c, 1);
    }
    program_free(program);
}

/* Between them these configs reach every branch of the templates. */
static void hash_template(const struct job *job, struct hash *hash) {
    static const char *const probes[] = {
        "vector_width=1,loop=one_shot",
        "vector_width=1,loop=grid_stride,cache_hint=bypass_l1",
        "vector_width=2,loop=one_shot,cache_hint=streaming_loads",
        "vector_width=16,loop=one_shot",
        ("vector_width=16,elems_per_thread=32,loop=grid_stride,layout=contiguous,"
         "cache_hint=streaming"),
    };
    struct program program = {0};
    struct arena arena = {0};
    struct config config = {.count = 0};
    template_naive(job, &config, FOR_PEOPLE, &program);
    hash_code(hash, &program);
    for (size_t i = 0; i < LENGTH(probes); i++) {
        config_parse(probes[i], &config, &arena, &(gt_error){0});
        template_variants(job, &config, 1, i % 2 == 0, FOR_PEOPLE, &program);
        hash_code(hash, &program);
    }
    arena_free(&arena);
}

/* The reference is built with each parameter's first value, so those that it reads define it. */
static void hash_reference_settings(const struct job *job, struct hash *hash) {
    const bool naive = job->reference == REFERENCE_NAIVE && !job->reference_source.text;
    struct config first;
    space_config(&job->space, 0, &first);
    for (size_t i = 0; naive && i < first.count; i++) {
        if (shape_is_axis(first.settings[i].name))
            continue;
        struct text value = {0};
        value_spell(&first.settings[i].value, &value);
        hash_string(hash, value.data);
        text_free(&value);
    }
}

bool codegen_check(struct job *job, bool chained, gt_error *err) {
    if (kind_is_template(job->kind))
        return template_check(job, err) && shape_check_space(job, err);
    return !chained || job->kind != KIND_OWN ||
           gt_fail(err, "--chained is for the map and reduce templates; %s brings its own kernel",
                   job->path);
}

bool codegen_open(struct codegen *codegen, struct job *job, const struct device *device,
                  bool chained, gt_error *err) {
    *codegen = (struct codegen){.job = job, .chained = chained};
    if (!codegen_check(job, chained, err))
        return false;
    struct hash hash = hash_start();
    hash_string(&hash, job->fingerprint.hex);
    if (kind_is_template(job->kind)) {
        if (!shape_complete_space(job, device, err))
            return false;
        hash_template(job, &hash);
        hash_reference_settings(job, &hash);
    } else if (job->kind == KIND_OWN) {
        if (!own_open(codegen, err))
            return false;
        hash_string(&hash, codegen->expanded);
        hash_string(&hash, codegen->expanded_reference);
    }
    codegen->definition = hash_digest(&hash);
    return true;
}

void codegen_close(struct codegen *codegen) {
    free(codegen->expanded);
    free(codegen->expanded_reference);
    *codegen = (struct codegen){0};
}

bool codegen_allows(const struct codegen *codegen, const struct config *config,
                    const struct device *device, struct size size, bool *allowed, gt_error *err) {
    const struct job *job = codegen->job;
    if (!kind_is_template(job->kind))
        return job->calls->allows(job, config, device, size, allowed, err);
    struct config whole = *config;
    shape_add_defaults(&whole);
    *allowed = shape_is_distinct(job, config);
    return !*allowed || job->calls->allows(job, &whole, device, size, allowed, err);
}

bool codegen_plan(const struct codegen *codegen, bool of_reference, const struct config *config,
                  const struct device *device, struct size size, struct plan *plan, gt_error *err) {
    const struct job *job = codegen->job;
    if (!kind_is_template(job->kind))
        return job->calls->plan(job, of_reference, config, device, size, plan, err);
    const struct shape shape = shape_of(config);
    *plan = of_reference ? shape_naive_plan(job) : shape_plan(job, &shape);
    return true;
}

int codegen_width(const struct codegen *codegen, const struct config *config) {
    return kind_is_template(codegen->job->kind) ? shape_of(config).vector_width : 1;
}

uint64_t codegen_complexity(const struct codegen *codegen, uint64_t point) {
    if (!kind_is_template(codegen->job->kind))
        return point; /* what the script lists first */
    struct config config;
    space_config(&codegen->job->space, point, &config);
    const struct shape shape = shape_of(&config);
    return shape_complexity(&shape);
}

static bool shapes_code(const struct codegen *codegen, const char *name) {
    return kind_is_template(codegen->job->kind) ? !text_equal(name, "waves")
                                                : own_uses(codegen, name);
}

static bool shapes_family(const struct codegen *codegen, const char *name) {
    return kind_is_template(codegen->job->kind) ? !shape_is_axis(name) : own_uses(codegen, name);
}

static struct digest digest_settings(const struct codegen *codegen, const struct config *config,
                                     bool (*counts)(const struct codegen *, const char *)) {
    struct config part = {.count = 0};
    for (size_t i = 0; i < config->count; i++)
        if (counts(codegen, config->settings[i].name))
            part.settings[part.count++] = config->settings[i];
    char *json = config_json(&part);
    struct hash hash = hash_start();
    hash_string(&hash, codegen->definition.hex);
    hash_string(&hash, codegen->chained ? "chained" : "plain");
    hash_string(&hash, json);
    free(json);
    return hash_digest(&hash);
}

struct digest codegen_key(const struct codegen *codegen, const struct config *config) {
    return digest_settings(codegen, config, shapes_code);
}

struct digest codegen_family(const struct codegen *codegen, const struct config *config) {
    return digest_settings(codegen, config, shapes_family);
}

void codegen_variants(const struct codegen *codegen, const struct config *configs, size_t count,
                      struct program *program) {
    if (kind_is_template(codegen->job->kind))
        template_variants(codegen->job, configs, count, codegen->chained, FOR_COMPILER, program);
    else
        own_program(codegen, false, configs, FOR_COMPILER, program);
}

void codegen_reference(const struct codegen *codegen, const struct config *config,
                       struct program *program) {
    if (kind_is_template(codegen->job->kind))
        template_naive(codegen->job, config, FOR_COMPILER, program);
    else
        own_program(codegen, true, config, FOR_COMPILER, program);
}

void codegen_support(struct program *program) {
    struct scope scope = {0};
    scope_flag(&scope, "f16", true);
    scope_flag(&scope, "bf16", true);
    expand("support.cu", &scope, &program->source);
    scope_free(&scope);
    const char *const kernels[] = {"gt_restore", "gt_compare", "gt_survey"};
    for (size_t i = 0; i < LENGTH(kernels); i++)
        *PUSH(program->kernels, program->kernel_count) = mem_string(kernels[i]);
}

static void add_standard_names(struct text *out, const char *source) {
    struct text used = {0};
    for (const char *line = template_text("standard.h"); *line; line = strchr(line, '\n') + 1) {
        char *name = standard_name(line);
        if (name && text_has_word(source, name))
            text_append(&used, line, strcspn(line, "\n") + 1);
        free(name);
    }
    if (used.length) {
        struct scope scope = {0};
        scope_set(&scope, "names", "%.*s", (int)used.length - 1, used.data);
        expand("standard_names.cu", &scope, out);
        scope_free(&scope);
    }
    text_free(&used);
}

/* A macro can travel with the source. Any other flag is for whoever builds it. */
static void add_flags(struct text *out, const struct job *job) {
    for (const char **flag = job->flags; flag && *flag; flag++) {
        const char *equals = strchr(*flag, '=');
        if (text_starts_with(*flag, "-D")) {
            text_addf(out, "#define %.*s %s", (int)strcspn(*flag + 2, "="), *flag + 2,
                      equals ? equals + 1 : "1");
        } else {
            text_add(out, "// Compile with ");
            text_add_comment(out, *flag);
        }
        text_add(out, flag[1] ? "\n" : "\n\n");
    }
}

void codegen_standalone(const struct codegen *codegen, const struct config *config,
                        struct program *program) {
    if (kind_is_template(codegen->job->kind))
        template_variants(codegen->job, config, 1, codegen->chained, FOR_PEOPLE, program);
    else
        own_program(codegen, false, config, FOR_PEOPLE, program);
    char *code = text_take(&program->source);
    text_add(&program->source, "// \"");
    text_add_comment(&program->source, codegen->job->name);
    text_add(&program->source, "\", generated by gridtune.\n\n");
    add_flags(&program->source, codegen->job);
    add_standard_names(&program->source, code);
    text_add(&program->source, code);
    free(code);
}
