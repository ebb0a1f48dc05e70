/* What a kernel of one's own must take, for the compiler to check. */
#include "generate/own/signature.h"
#include <string.h>

static struct label spell_type(const struct type *type, int lanes, enum role role) {
    return label_format(lanes > 1 && role == ROLE_SCALAR ? "%sx%d" : "%s", type->name, lanes);
}

/* The arguments of gt_fits. A pointer's `whole` means nothing. */
static struct label spell_test(const struct type *type, int lanes, enum role role) {
    return label_format("gt_role_%s, %d, %d, %d", role_names[role], type_part(type)->fraction_bits,
                        type_part(type)->bytes, type->bytes * lanes);
}

static void describe_struct(const struct job *job, const struct own_parameter *parameter,
                            struct scope *item) {
    const int bytes = (int)job->struct_bytes[parameter->which];
    struct text said = {0}, fields = {0};
    for (const struct argument *a = job->arguments; a < job->arguments + job->argument_count; a++)
        if (a->member_of == parameter->which + 1) {
            text_join(&said, ", ", spell_type(a->type, a->lanes, a->role).text);
            text_add(&said, a->role == ROLE_SCALAR ? "" : " *");
            text_addf(&fields, ", GtField<%s>", spell_test(a->type, a->lanes, a->role).text);
        }
    scope_set(item, "test", "GtStruct<GtTakes, %d%s>::gt_fits", bytes, fields.data);
    scope_set(item, "said", "struct('%s') of %d bytes with the fields %s", parameter->name, bytes,
              said.data);
    text_free(&said);
    text_free(&fields);
}

/* Among several steps, one may only read what another writes. */
static void describe_parameter(const struct job *job, const struct own_parameter *parameter,
                               bool alone, struct scope *item) {
    if (parameter->source == FROM_STRUCT) {
        describe_struct(job, parameter, item);
    } else if (parameter->source == FROM_MAP) {
        scope_set(item, "test", "sizeof(GtTakes) == 128");
        scope_set(item, "said", "tensor_map('%s')", parameter->name);
    } else if (parameter->source == FROM_BLOCKS) {
        scope_set(item, "test", "GtCounts<GtTakes>::gt_fits");
        scope_set(item, "said", "{ blocks = %d }, which is an integer", parameter->which + 1);
    } else {
        const enum role role =
            alone || parameter->role == ROLE_SCALAR ? parameter->role : ROLE_INPUT;
        scope_set(item, "test", "GtParameter<GtTakes>::gt_fits(%s)",
                  spell_test(parameter->type, parameter->lanes, role).text);
        scope_set(item, "said", "%s('%s', '%s')",
                  parameter->source == FROM_SCRATCH ? "scratch" : role_names[parameter->role],
                  parameter->name, spell_type(parameter->type, parameter->lanes, role).text);
    }
}

void own_describe_signature(const struct job *job, const struct own_step *step, bool alone,
                            struct scope *scope) {
    struct text names = {0}, taker = {0};
    for (size_t i = 0; i < step->parameter_count; i++) {
        struct scope *item = scope_append(scope, "arguments");
        scope_set(item, "position", "%zu", i);
        describe_parameter(job, &step->parameters[i], alone, item);
        text_join(&names, ", ", step->parameters[i].name);
    }
    text_add_identifier(&taker,
                        label_format("%.*s", (int)strcspn(step->kernel, "<"), step->kernel).text);
    scope_set(scope, "taker", "%s", alone ? "the kernel" : taker.data);
    scope_set(scope, "count", "%zu", step->parameter_count);
    scope_set(scope, "names", "%s", text_view(&names));
    text_free(&names);
    text_free(&taker);
}

void own_describe_constants(const struct job *job, struct scope *scope) {
    for (const struct argument *a = job->arguments; a < job->arguments + job->argument_count; a++) {
        if (a->role != ROLE_CONSTANT)
            continue;
        struct scope *item = scope_append(scope, "symbols");
        scope_set(item, "position", "%td", a - job->arguments);
        scope_set(item, "name", "%s", a->name);
        scope_set(item, "test", "%s", spell_test(a->type, a->lanes, ROLE_INPUT).text);
        scope_set(item, "said", "constant('%s', '%s')", a->name, a->type->name);
    }
}
