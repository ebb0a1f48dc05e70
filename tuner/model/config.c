#include "model/config.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool value_equal(const struct value *a, const struct value *b) {
    if (a->kind == VALUE_TEXT || b->kind == VALUE_TEXT)
        return text_equal(a->text, b->text);
    if (a->kind == VALUE_REAL || b->kind == VALUE_REAL)
        return a->real == b->real;
    return a->integer == b->integer;
}

/* The fewest digits that read back as the same number, and never an integer's spelling. */
static void spell_real(double real, struct text *out) {
    struct label spelled = label_format("%.15g", real);
    for (int digits = 16; digits <= 17 && strtod(spelled.text, NULL) != real; digits++)
        spelled = label_format("%.*g", digits, real);
    text_addf(out, "%s%s", spelled.text, strpbrk(spelled.text, ".en") ? "" : ".0");
}

void value_spell(const struct value *value, struct text *out) {
    switch (value->kind) {
    case VALUE_INTEGER: text_addf(out, "%" PRId64, value->integer); break;
    case VALUE_REAL: spell_real(value->real, out); break;
    case VALUE_BOOLEAN: text_add(out, value->integer ? "true" : "false"); break;
    case VALUE_TEXT: text_add(out, value->text); break;
    }
}

const struct value *config_find(const struct config *config, const char *name) {
    for (size_t i = 0; i < config->count; i++)
        if (text_equal(config->settings[i].name, name))
            return &config->settings[i].value;
    return NULL;
}

int parameter_order(const char *a, const char *b) {
    const int exact = text_equal(b, EXACT_PARAMETER) - text_equal(a, EXACT_PARAMETER);
    return exact ? exact : strcmp(a, b);
}

void config_set(struct config *config, const char *name, struct value value) {
    size_t at = 0;
    while (at < config->count && parameter_order(config->settings[at].name, name) < 0)
        at++;
    if (at == config->count || !text_equal(config->settings[at].name, name)) {
        if (config->count == CONFIG_MAX_SETTINGS)
            return; /* whoever reads settings from outside has refused this many */
        memmove(&config->settings[at + 1], &config->settings[at],
                (config->count++ - at) * sizeof config->settings[0]);
    }
    config->settings[at] = (struct setting){name, value};
}

char *config_json(const struct config *config) {
    struct text json = {0};
    text_add(&json, "{");
    for (size_t i = 0; i < config->count; i++) {
        const struct setting *setting = &config->settings[i];
        text_add(&json, i ? "," : "");
        text_add_json(&json, setting->name);
        text_add(&json, ":");
        if (setting->value.kind == VALUE_TEXT)
            text_add_json(&json, setting->value.text);
        else
            value_spell(&setting->value, &json);
    }
    text_add(&json, "}");
    return text_take(&json);
}

char *config_label(const struct config *config) {
    struct text label = {0};
    for (size_t i = 0; i < config->count; i++) {
        text_addf(&label, "%s%s=", i ? "," : "", config->settings[i].name);
        value_spell(&config->settings[i].value, &label);
    }
    return text_take(&label);
}

static struct value read_value(const char *text) {
    char *end = NULL;
    const long long integer = strtoll(text, &end, 10);
    if (!*end)
        return value_integer(integer);
    const double real = strtod(text, &end);
    if (!*end && isfinite(real))
        return value_real(real);
    if (text_equal(text, "true") || text_equal(text, "false"))
        return value_boolean(text[0] == 't');
    return value_text(text);
}

static char *trimmed(struct arena *arena, const char *start, const char *end) {
    while (start < end && *start == ' ')
        start++;
    while (end > start && end[-1] == ' ')
        end--;
    return arena_own(arena, mem_copy(start, (size_t)(end - start)));
}

/* A comma inside brackets belongs to the value, as in T=pair<int,int>. */
static const char *setting_end(const char *at) {
    for (int depth = 0; *at && (*at != ',' || depth > 0); at++)
        depth += (strchr("<([{", *at) != NULL) - (strchr(">)]}", *at) != NULL);
    return at;
}

bool config_parse(const char *text, struct config *config, struct arena *arena, gt_error *err) {
    config->count = 0;
    for (const char *at = text; *at; at += *at == ',') {
        const char *end = setting_end(at), *equals = memchr(at, '=', (size_t)(end - at));
        const char *name = trimmed(arena, at, equals ? equals : end);
        const char *value = equals ? trimmed(arena, equals + 1, end) : "";
        if (!*name || !*value)
            return gt_fail(err, "'%s' is not a config; write it like block_size=256,vector_width=4",
                           text);
        if (config_find(config, name))
            return gt_fail(err, "the config sets '%s' twice", name);
        if (config->count == CONFIG_MAX_SETTINGS)
            return gt_fail(err, "a config has at most %d parameters", CONFIG_MAX_SETTINGS);
        config_set(config, name, read_value(value));
        at = end;
    }
    return true;
}
