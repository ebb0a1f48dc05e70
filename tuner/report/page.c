#include "report/page.h"

#include <string.h>

enum { COLOURS = 8 }; /* in report.css */

/* A loss from which a cell is coloured as a large one. */
static const double much_loss = 0.10;

static void set_escaped(struct scope *scope, const char *name, const char *text, bool wraps) {
    struct text escaped = {0};
    for (const char *c = text; *c; c++)
        if (strchr("&<>\"'", *c))
            text_addf(&escaped, "&#%d;", *c);
        else if (wraps && c[0] == ',' && c[1] != ' ')
            text_add(&escaped, ",<wbr>");
        else
            text_append(&escaped, c, 1);
    scope_set(scope, name, "%s", text_view(&escaped));
    text_free(&escaped);
}

void page_set(struct scope *scope, const char *name, const char *text) {
    set_escaped(scope, name, text, false);
}

void page_set_wrapping(struct scope *scope, const char *name, const char *text) {
    set_escaped(scope, name, text, true);
}

struct scope *page_append_device(struct survey *survey, size_t device, struct scope *scope,
                                 const char *list) {
    struct scope *item = scope_append(scope, list);
    page_set(item, "device", survey_device_label(survey, &survey->series[device]));
    scope_set(item, "key", "%s", device_key(device).text);
    scope_set(item, "colour", "%zu", device % COLOURS);
    return item;
}

static void add_lines(struct survey *survey, void (*write)(struct survey *, struct text *),
                      struct scope *section, const char *list) {
    struct text lines = {0};
    write(survey, &lines);
    char *rest = lines.data;
    for (const char *line; (line = strsep(&rest, "\n"));)
        if (*line)
            page_set_wrapping(scope_append(section, list), "line", line);
    text_free(&lines);
}

static const char *grade_of(struct cost cost) {
    if (cost.status != COST_OK)
        return cost.status == COST_FAILED ? "much" : "none";
    return cost.tie ? "tie" : cost.loss < much_loss ? "some" : "much";
}

static struct scope *add_config(struct survey *survey, size_t size, size_t variant,
                                const struct site *home, struct scope *matrix) {
    struct scope *row = scope_append(matrix, "configs");
    page_set(row, "config", survey_config_label(survey, variant));
    for (size_t d = 0; d < survey->device_count; d++) {
        const struct site *site = survey_site(survey, size, d);
        const struct cost cost = cost_at(site, variant);
        struct scope *cell = scope_append(row, "costs");
        scope_set(cell, "text", "%s", site == home ? "own" : cost_label(cost).text);
        scope_set(cell, "grade", "%s", site == home ? "none" : grade_of(cost));
    }
    return row;
}

static void fill_matrix(struct survey *survey, size_t size, struct scope *matrix) {
    scope_set(matrix, "size", "%s", size_label(survey->sizes[size]).text);
    for (size_t d = 0; d < survey->device_count; d++) {
        const struct site *site = survey_site(survey, size, d);
        if (!site->winner)
            continue;
        struct scope *row = add_config(survey, size, site->winner->variant, site, matrix);
        scope_set(row, "winner_key", "%s", device_key(d).text);
        scope_set(row, "colour", "%zu", d % COLOURS);
    }
    const struct portable portable = portable_at(survey, size);
    if (portable.candidates)
        add_config(survey, size, portable.variant, NULL, matrix);
}

/* The one in full view is of the largest size that the most devices have. */
static void add_matrices(struct survey *survey, struct scope *section) {
    size_t shown = 0;
    for (size_t s = 0; s < survey->size_count; s++)
        if (survey_winners(survey, s) >= survey_winners(survey, shown))
            shown = s;
    for (size_t s = 0; s < survey->size_count; s++)
        if (survey_winners(survey, s) > 1)
            fill_matrix(survey, s,
                        scope_append(section, s == shown ? "matrices" : "more_matrices"));
}

static void fill_section(struct survey *survey, struct scope *section) {
    const struct series *first = survey->series;
    page_set(section, "kernel", first->name);
    page_set(section, "about",
             label_format("%s, %s%.20s%sdefinition %s",
                          !series_has_script(first) ? "imported" : mode_phrase(first->mode),
                          *first->objective ? "for " : "", first->objective,
                          *first->objective ? ", " : "", series_definition(first).text)
                 .text);
    add_lines(survey, compare_others, section, "notes");
    add_lines(survey, compare_overall, section, "overall");
    add_lines(survey, compare_missing, section, "missing");
    page_add_chart(survey, section);
    add_matrices(survey, section);
    page_add_devices(survey, section);
}

static bool starts_section(const struct series *series, size_t position) {
    for (size_t i = 0; i < position; i++)
        if (series_comparable(&series[i], &series[position]))
            return false;
    return true;
}

void page_write(struct db *db, const struct series *series, size_t count, struct text *out) {
    struct scope page = {0};
    size_t sections = 0;
    for (size_t i = 0; i < count; i++) {
        if (!starts_section(series, i))
            continue;
        struct survey survey = {0};
        struct scope *section = scope_append(&page, "kernels");
        scope_set(section, "number", "%zu", ++sections);
        survey_load(db, series, count, &series[i], NULL, &survey);
        fill_section(&survey, section);
        survey_free(&survey);
    }
    scope_flag(&page, "contents", sections > 1);
    expand("report.html", &page, out);
    scope_free(&page);
}
