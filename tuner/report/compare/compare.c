/* What the formats of a comparison share. */
#include "report/compare/compare.h"

#include <stdlib.h>

struct label device_key(size_t device) {
    const char last = (char)('A' + device % 26);
    return label_format("%s%c", device < 26 ? "" : device_key(device / 26 - 1).text, last);
}

static size_t shown_variants(const struct results *results, size_t **variants) {
    size_t count = 0;
    for (size_t s = 0; s < results->size_count; s++) {
        for (size_t d = 0; d < results->device_count; d++)
            if (results_at(results, s, d)->winner)
                *PUSH(*variants, count) = results_at(results, s, d)->winner->variant;
        const struct portable portable = portable_at(results, s);
        if (portable.candidates && results_winners(results, s) > 1)
            *PUSH(*variants, count) = portable.variant;
    }
    return count;
}

void compare_columns(struct results *results, struct config *varying, struct config *fixed) {
    size_t *variants = NULL;
    const size_t count = shown_variants(results, &variants);
    struct config all = {.count = 0};
    for (size_t v = 0; v < count; v++) {
        const struct settings settings = results_settings(results, variants[v]);
        for (size_t i = 0; i < settings.count; i++)
            config_set(&all, settings.items[i].name, settings.items[i].value);
    }
    varying->count = fixed->count = 0;
    for (const struct setting *column = all.settings; column < all.settings + all.count; column++) {
        bool same = true;
        for (size_t v = 0; same && v < count; v++) {
            const struct value *value =
                settings_find(results_settings(results, variants[v]), column->name);
            same = value && value_equal(value, &column->value);
        }
        config_set(same ? fixed : varying, column->name, column->value);
    }
    free(variants);
}

void compare_overall(struct results *results, struct text *out) {
    if (results->size_count < 2)
        return;
    const struct portable portable = portable_overall(results);
    const char *where = results->device_count > 1 ? "size and device" : "size";
    bool gaps = false;
    for (size_t s = 0; s < results->size_count; s++)
        gaps |= results_winners(results, s) < results->device_count;
    if (!portable.candidates) {
        text_addf(out, "No one config was tried and passed at every %s.\n", where);
        return;
    }
    text_addf(out, "One config for every %s%s: %s", where, gaps ? " with a winner" : "",
              results_config_label(results, portable.variant));
    if (portable.tie)
        text_add(out, " wins or ties everywhere.\n");
    else
        text_addf(out, " loses at most %.1f%%.\n", 100 * portable.worst_loss);
}

static bool lacks(const struct results *results, size_t size, size_t device, enum cost_status why) {
    const struct size_results *at_size = results_at(results, size, device);
    if (why != COST_NOT_TRIED)
        return !at_size->winner && cost_at(at_size, 0).status == why;
    for (size_t d = 0; d < results->device_count; d++) {
        const struct measurement *winner = results_at(results, size, d)->winner;
        if (winner && cost_at(at_size, winner->variant).status == why)
            return true;
    }
    return false;
}

static void add_gap(struct results *results, size_t device, enum cost_status why,
                    const char *phrase, struct text *out) {
    struct text sizes = {0};
    for (size_t s = 0; s < results->size_count; s++)
        if (lacks(results, s, device, why))
            text_join(&sizes, ", ", size_label(results->sizes[s]).text);
    if (sizes.length)
        text_addf(out, "%s %s at %s.\n", results_device_label(results, &results->series[device]),
                  phrase, sizes.data);
    text_free(&sizes);
}

void compare_missing(struct results *results, struct text *out) {
    for (size_t d = 0; d < results->device_count; d++) {
        add_gap(results, d, COST_NOT_TUNED, "was not tuned", out);
        add_gap(results, d, COST_NO_WINNER, "has no winner", out);
        add_gap(results, d, COST_NOT_TRIED, "has not tried another device's winner", out);
    }
}

void compare_others(struct results *results, struct text *out) {
    for (size_t i = 0; i < results->other_count; i++)
        text_addf(out, "%s is not compared: its results are of another definition, %s.\n",
                  results_device_label(results, &results->others[i]),
                  series_definition(&results->others[i]).text);
}
