/* What the formats of a comparison share. */
#include "report/compare/compare.h"

#include <stdlib.h>

struct label device_key(size_t device) {
    const char last = (char)('A' + device % 26);
    return label_format("%s%c", device < 26 ? "" : device_key(device / 26 - 1).text, last);
}

static size_t shown_variants(const struct survey *survey, size_t **variants) {
    size_t count = 0;
    for (size_t s = 0; s < survey->size_count; s++) {
        for (size_t d = 0; d < survey->device_count; d++)
            if (survey_site(survey, s, d)->winner)
                *PUSH(*variants, count) = survey_site(survey, s, d)->winner->variant;
        const struct portable portable = portable_at(survey, s);
        if (portable.candidates && survey_winners(survey, s) > 1)
            *PUSH(*variants, count) = portable.variant;
    }
    return count;
}

void compare_columns(struct survey *survey, struct config *varying, struct config *fixed) {
    size_t *variants = NULL;
    const size_t count = shown_variants(survey, &variants);
    struct config all = {.count = 0};
    for (size_t v = 0; v < count; v++) {
        const struct settings settings = survey_settings(survey, variants[v]);
        for (size_t i = 0; i < settings.count; i++)
            config_set(&all, settings.items[i].name, settings.items[i].value);
    }
    varying->count = fixed->count = 0;
    for (const struct setting *column = all.settings; column < all.settings + all.count; column++) {
        bool same = true;
        for (size_t v = 0; same && v < count; v++) {
            const struct value *value =
                settings_find(survey_settings(survey, variants[v]), column->name);
            same = value && value_equal(value, &column->value);
        }
        config_set(same ? fixed : varying, column->name, column->value);
    }
    free(variants);
}

void compare_overall(struct survey *survey, struct text *out) {
    if (survey->size_count < 2)
        return;
    const struct portable portable = portable_overall(survey);
    const char *where = survey->device_count > 1 ? "size and device" : "size";
    bool gaps = false;
    for (size_t s = 0; s < survey->size_count; s++)
        gaps |= survey_winners(survey, s) < survey->device_count;
    if (!portable.candidates) {
        text_addf(out, "No one config was tried and passed at every %s.\n", where);
        return;
    }
    text_addf(out, "One config for every %s%s: %s", where, gaps ? " with a winner" : "",
              survey_config_label(survey, portable.variant));
    if (portable.tie)
        text_add(out, " wins or ties everywhere.\n");
    else
        text_addf(out, " loses at most %.1f%%.\n", 100 * portable.worst_loss);
}

static bool lacks(const struct survey *survey, size_t size, size_t device, enum cost_status why) {
    const struct site *site = survey_site(survey, size, device);
    if (why != COST_NOT_TRIED)
        return !site->winner && cost_at(site, 0).status == why;
    for (size_t d = 0; d < survey->device_count; d++) {
        const struct reading *winner = survey_site(survey, size, d)->winner;
        if (winner && cost_at(site, winner->variant).status == why)
            return true;
    }
    return false;
}

static void add_gap(struct survey *survey, size_t device, enum cost_status why, const char *phrase,
                    struct text *out) {
    struct text sizes = {0};
    for (size_t s = 0; s < survey->size_count; s++)
        if (lacks(survey, s, device, why))
            text_join(&sizes, ", ", size_label(survey->sizes[s]).text);
    if (sizes.length)
        text_addf(out, "%s %s at %s.\n", survey_device_label(survey, &survey->series[device]),
                  phrase, sizes.data);
    text_free(&sizes);
}

void compare_missing(struct survey *survey, struct text *out) {
    for (size_t d = 0; d < survey->device_count; d++) {
        add_gap(survey, d, COST_NOT_TUNED, "was not tuned", out);
        add_gap(survey, d, COST_NO_WINNER, "has no winner", out);
        add_gap(survey, d, COST_NOT_TRIED, "has not tried another device's winner", out);
    }
}

void compare_others(struct survey *survey, struct text *out) {
    for (size_t i = 0; i < survey->other_count; i++)
        text_addf(out, "%s is not compared: its results are of another definition, %s.\n",
                  survey_device_label(survey, &survey->others[i]),
                  series_definition(&survey->others[i]).text);
}
