#include "generate/axes.h"

#include <string.h>

#include "model/trial.h"

const struct axis_rule *axes_find(const struct job *job, const char *name) {
    static const struct axis_rule order = {.name = ORDER_PARAMETER};
    if (job->layout_count && text_equal(name, order.name))
        return &order;
    for (const struct axis_rule *rule = job->generator->axes; rule && rule->name; rule++)
        if (text_equal(rule->name, name))
            return rule;
    return NULL;
}

/* "grid-stride", "Grid stride" and "gridstride" are all grid_stride. */
static bool same_word(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, "_- ");
        b += strspn(b, "_- ");
        if (!*a || !*b || strncasecmp(a, b, 1) != 0)
            return !*a && !*b;
    }
}

static bool is_shape(const char *text) {
    struct size size;
    return text && size_parse_exact(text, &size);
}

static bool check_word(const struct axis_rule *rule, struct value *value, gt_error *err) {
    for (const char *const *word = rule->words; value->text && *word; word++)
        if (same_word(*word, value->text)) {
            value->text = *word;
            return true;
        }
    if (rule->takes_shapes)
        return is_shape(value->text) ||
               gt_fail(err, "%s takes %s, or extents such as 64x4096 or Nx4096", rule->name,
                       *rule->words);
    struct text spelled = {0};
    value_spell(value, &spelled);
    error_unknown(err, rule->name, spelled.data, rule->words);
    text_free(&spelled);
    return false;
}

static bool check_value(const struct job *job, const struct axis_rule *rule, struct value *value,
                        gt_error *err) {
    if (rule->words)
        return check_word(rule, value, err);
    if (value->kind != VALUE_INTEGER || value->integer < 1 || value->integer > rule->most)
        return gt_fail(err, "%s takes whole numbers from 1 to %d", rule->name, rule->most);
    return !job->generator->check_value ||
           job->generator->check_value(job, rule->name, value->integer, err);
}

static bool is_used(const struct job *job, const char *name) {
    for (size_t i = 0; i < job->key_count; i++)
        if (text_has_word(job->keys[i].value.text, name))
            return true;
    return job->generator->uses || !job->generator->emit;
}

static bool fail_unused(const struct job *job, const char *name, gt_error *err) {
    const char *names[CONFIG_MAX_SETTINGS + 1] = {0};
    for (size_t i = 0; job->generator->axes[i].name; i++)
        names[i] = job->generator->axes[i].name;
    error_unknown(err, "parameter", name, names);
    return gt_fail(err, "%s (a parameter of your own must appear in the body or helpers)",
                   err->message);
}

static bool check_axis(const struct job *job, struct axis *axis, gt_error *err) {
    const struct axis_rule *rule = axes_find(job, axis->name);
    if (!rule)
        return is_used(job, axis->name) || fail_unused(job, axis->name, err);
    for (size_t i = 0; i < axis->count; i++) {
        if (!check_value(job, rule, &axis->values[i], err))
            return false;
        for (size_t j = 0; j < i; j++)
            if (rule->words && text_equal(axis->values[i].text, axis->values[j].text))
                return gt_fail(err, "%s lists %s twice", axis->name, axis->values[i].text);
    }
    return true;
}

bool axes_check_space(struct job *job, gt_error *err) {
    for (size_t i = 0; i < job->space.count; i++)
        if (!check_axis(job, &job->space.axes[i], err))
            return gt_fail_within(err, "%s:%d", job->path, job->space.axes[i].line);
    return true;
}

bool axes_check_config(const struct job *job, struct config *config, gt_error *err) {
    for (size_t i = 0; i < config->count; i++) {
        const struct axis_rule *rule = axes_find(job, config->settings[i].name);
        if (rule && !check_value(job, rule, &config->settings[i].value, err))
            return false;
    }
    return true;
}

void axes_add_defaults(const struct job *job, struct config *config) {
    for (const struct axis_rule *rule = job->generator->axes; rule && rule->name; rule++)
        if (!config_find(config, rule->name))
            config_set(config, rule->name,
                       rule->words ? value_text(*rule->words) : value_integer(1));
}

bool axes_place(const struct job *job, struct config foreign, uint64_t *point) {
    if (job->generator->shortlist)
        axes_add_defaults(job, &foreign);
    return space_place(&job->space, &foreign, point);
}

bool axes_add(struct job *job, const char *name, const struct value *values, size_t count,
              gt_error *err) {
    if (space_find(&job->space, name))
        return true;
    struct value *copy = arena_own(&job->arena, mem_copy(values, count * sizeof *values));
    return space_add(&job->space, (struct axis){name, copy, count, 0}, err);
}

bool axes_add_doublings(struct job *job, const char *name, int low, int high, gt_error *err) {
    struct value values[32];
    size_t count = 0;
    for (int64_t value = low; value <= high; value *= 2)
        values[count++] = value_integer(value);
    return axes_add(job, name, values, count, err);
}

int config_number(const struct config *config, const char *name, int otherwise) {
    const struct value *value = config_find(config, name);
    return value && value->integer > 0 ? (int)value->integer : otherwise;
}

int config_word(const struct config *config, const char *name, const char *const *words) {
    const struct value *value = config_find(config, name);
    return value ? MAX(0, name_position(words, value->text)) : 0;
}
