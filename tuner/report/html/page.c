#include "report/html/page.h"

#include <string.h>

#include "report/html/sheet.h"

enum { COLOURS = 8 }; /* in report.css */
/* Where the matrices of all sizes would have more, only one size has its own. */
enum { MAX_MATRIX_CELLS = 1000 };

/* A loss from which a cell is coloured as a large one. */
static const double much_loss = 0.10;

static void set_escaped(struct scope *scope, const char *name, const char *text, char breaks) {
    struct text escaped = {0};
    for (const char *c = text; *c; c++)
        if (strchr("&<>\"'", *c))
            text_addf(&escaped, "&#%d;", *c);
        else if (*c == breaks && c[1] != ' ')
            text_addf(&escaped, "%c<wbr>", *c);
        else
            text_append(&escaped, c, 1);
    scope_set(scope, name, "%s", text_view(&escaped));
    text_free(&escaped);
}

void page_set(struct scope *scope, const char *name, const char *text) {
    set_escaped(scope, name, text, 0);
}

void page_set_wrapping(struct scope *scope, const char *name, const char *text) {
    set_escaped(scope, name, text, ',');
}

void page_set_name(struct scope *scope, const char *name, const char *text) {
    set_escaped(scope, name, text, '_');
}

struct scope *page_append_device(struct survey *survey, size_t device, struct scope *scope,
                                 const char *list) {
    struct scope *item = scope_append(scope, list);
    page_set(item, "device", survey_device_label(survey, &survey->series[device]));
    scope_set(item, "key", "%s", device_key(device).text);
    scope_set(item, "colour", "%zu", device % COLOURS);
    return item;
}

struct label page_count(size_t count) {
    if (count < 1000)
        return label_format("%zu", count);
    return label_format("%s,%03zu", page_count(count / 1000).text, count % 1000);
}

struct label page_percent(double share) {
    return share > 0 ? label_format("%.1f%%", 100 * share) : label_format("-");
}

struct label page_loss(struct cost cost) {
    cost.close = cost.tie;
    return cost_label(cost);
}

struct label page_ratio(double ratio) {
    return label_format("%.*f×", ratio < 10 ? 2 : ratio < 100, ratio);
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
    return cost.tie ? "tie" : cost.close ? "" : cost.loss < much_loss ? "some" : "much";
}

static void add_config(struct survey *survey, size_t size, size_t variant, const struct site *home,
                       struct sheet *sheet) {
    for (size_t d = 0; d < survey->device_count; d++) {
        const struct site *site = survey_site(survey, size, d);
        const struct cost cost = cost_at(site, variant);
        sheet_cell(sheet, label_format("on %s", device_key(d).text).text,
                   site == home ? "own" : page_loss(cost).text);
        sheet_style(sheet, site == home ? "none" : grade_of(cost));
    }
    sheet_cell(sheet, "config", survey_config_label(survey, variant));
    sheet_style(sheet, "config");
}

static void add_matrix(struct survey *survey, size_t size, struct scope *section,
                       const char *list) {
    const struct label heading = label_format("at %s", size_label(survey->sizes[size]).text);
    struct sheet sheet = {0};
    for (size_t d = 0; d < survey->device_count; d++) {
        const struct site *site = survey_site(survey, size, d);
        if (!site->winner)
            continue;
        sheet_row(&sheet);
        sheet_cell(&sheet, heading.text, label_format("%s's winner", device_key(d).text).text);
        sheet_style(&sheet, label_format("head c%zu", d % COLOURS).text);
        add_config(survey, size, site->winner->variant, site, &sheet);
    }
    const struct portable portable = portable_at(survey, size);
    if (portable.candidates) {
        sheet_row(&sheet);
        sheet_cell(&sheet, heading.text, "portable");
        sheet_style(&sheet, "head");
        add_config(survey, size, portable.variant, NULL, &sheet);
    }
    sheet_finish(&sheet, section, list);
}

/* The one in full view is of `focus`, or else of the largest size that the most devices have. */
static void add_matrices(struct survey *survey, const struct size *focus, struct scope *section) {
    const size_t cells = survey->device_count * survey->device_count;
    const bool all = cells * survey->size_count <= MAX_MATRIX_CELLS;
    size_t shown = 0;
    for (size_t s = 0; s < survey->size_count; s++)
        if (survey_winners(survey, s) >= survey_winners(survey, shown))
            shown = s;
    for (size_t s = 0; focus && s < survey->size_count; s++)
        if (size_equal(survey->sizes[s], *focus) && survey_winners(survey, s) > 1)
            shown = s;
    for (size_t s = 0; s < survey->size_count; s++)
        if (survey_winners(survey, s) > 1 && (all || s == shown))
            add_matrix(survey, s, section, s == shown ? "matrices" : "more_matrices");
    scope_flag(section, "matrices_cut", !all && survey->size_count > 1);
}

static bool has_winner_at(const struct survey *survey, const struct size *size) {
    for (size_t s = 0; size && s < survey->size_count; s++)
        if (size_equal(survey->sizes[s], *size))
            return survey_winners(survey, s);
    return false;
}

static void fill_section(struct survey *survey, const struct size *focus, struct scope *section) {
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
    scope_set(section, "measure", "%s", *first->objective ? "cost" : "time");
    scope_flag(section, "several", survey->device_count > 1);
    page_set(section, "types", *first->label ? label_format("%.70s, ", first->label).text : "");
    if (!page_is_shaped(survey))
        page_add_chart(survey, section);
    add_matrices(survey, focus, section);
    page_add_devices(survey, focus, section);
}

static bool starts_section(const struct series *series, size_t position) {
    for (size_t i = 0; i < position; i++)
        if (series_comparable(&series[i], &series[position]))
            return false;
    return true;
}

bool page_write(struct db *db, const struct series *series, size_t count, const struct size *focus,
                struct text *out) {
    struct scope page = {0};
    size_t sections = 0;
    bool focused = false;
    for (size_t i = 0; i < count; i++) {
        if (!starts_section(series, i))
            continue;
        struct survey survey = {0};
        struct scope *section = scope_append(&page, "kernels");
        scope_set(section, "number", "%zu", ++sections);
        survey_load(db, series, count, &series[i], NULL, &survey);
        fill_section(&survey, focus, section);
        focused |= has_winner_at(&survey, focus);
        survey_free(&survey);
    }
    scope_flag(&page, "contents", sections > 1);
    expand("report.html", &page, out);
    scope_free(&page);
    return focused;
}
