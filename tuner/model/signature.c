#include "model/signature.h"

static struct label spell_type(const struct type *type, int lanes) {
    return label_format(lanes > 1 ? "%sx%d" : "%s", type->name, lanes);
}

char *signature_of(const struct argument *arguments, size_t count) {
    struct text signature = {0};
    for (size_t i = 0; i < count; i++)
        text_join(&signature, ",", spell_type(arguments[i].type, arguments[i].lanes).text);
    return text_take(&signature);
}

static bool has_type(const char *name, const char *type, const struct config *bindings,
                     const struct argument *arguments, size_t count) {
    const struct value *bound = config_find(bindings, name);
    for (size_t i = 0; !bound && i < count; i++)
        if (text_equal(arguments[i].name, name))
            return text_equal(spell_type(arguments[i].type, arguments[i].lanes).text, type);
    return bound && text_equal(bound->text, type);
}

bool signature_matches(const char *wanted, const char *bindings, const struct argument *arguments,
                       size_t count, bool *matches, gt_error *err) {
    struct arena arena = {0};
    struct config asked, bound;
    bool ok = (config_parse(wanted, &asked, &arena, err) ||
               gt_fail(err, "write types like T=f16 or T=f16,U=f32, not '%s'", wanted)) &&
              config_parse(bindings, &bound, &arena, err);
    *matches = ok;
    for (size_t i = 0; ok && i < asked.count; i++) {
        const struct type *type = NULL;
        struct text spelled = {0};
        int lanes = 1;
        value_spell(&asked.settings[i].value, &spelled);
        ok = type_parse(arena_own(&arena, text_take(&spelled)), &type, &lanes, err);
        *matches = ok && *matches &&
                   has_type(asked.settings[i].name, spell_type(type, lanes).text, &bound, arguments,
                            count);
    }
    arena_free(&arena);
    return ok;
}

char *signature_label(const char *bindings, const struct argument *arguments, size_t count) {
    struct text label = {0};
    text_add(&label, bindings);
    for (size_t i = 0; !*bindings && i < count; i++)
        text_addf(&label, "%s%s=%s", i ? "," : "", arguments[i].name,
                  spell_type(arguments[i].type, arguments[i].lanes).text);
    return text_take(&label);
}
