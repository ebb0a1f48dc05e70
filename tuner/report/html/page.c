#include "report/html/page.h"

#include <string.h>

#include "report/html/markup.h"
#include "report/html/sections.h"
#include "report/html/sheet.h"

/* Where the matrices of all sizes would have more, only one size has its own. */
enum { MAX_MATRIX_CELLS = 1000 };

/* A loss from which a cell is coloured as a large one. */
static const double much_loss = 0.10;

static void add_lines(struct results *results, void (*write)(struct results *, struct text *),
                      struct scope *section, const char *list) {
    struct text lines = {0};
    write(results, &lines);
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

static void add_config(struct results *results, size_t size, size_t variant,
                       const struct size_results *home, struct sheet *sheet) {
    for (size_t d = 0; d < results->device_count; d++) {
        const struct size_results *at_size = results_at(results, size, d);
        const struct cost cost = cost_at(at_size, variant);
        sheet_cell(sheet, label_format("on %s", device_key(d).text).text,
                   at_size == home ? "own" : page_loss(cost).text);
        sheet_style(sheet, at_size == home ? "none" : grade_of(cost));
    }
    sheet_cell(sheet, "config", results_config_label(results, variant));
    sheet_style(sheet, "config");
}

static void add_matrix(struct results *results, size_t size, struct scope *section,
                       const char *list) {
    const struct label heading = label_format("at %s", size_label(results->sizes[size]).text);
    struct sheet sheet = {0};
    for (size_t d = 0; d < results->device_count; d++) {
        const struct size_results *at_size = results_at(results, size, d);
        if (!at_size->winner)
            continue;
        sheet_row(&sheet);
        sheet_cell(&sheet, heading.text, label_format("%s's winner", device_key(d).text).text);
        sheet_style(&sheet, label_format("head c%zu", d % COLOURS).text);
        add_config(results, size, at_size->winner->variant, at_size, &sheet);
    }
    const struct portable portable = portable_at(results, size);
    if (portable.candidates) {
        sheet_row(&sheet);
        sheet_cell(&sheet, heading.text, "portable");
        sheet_style(&sheet, "head");
        add_config(results, size, portable.variant, NULL, &sheet);
    }
    sheet_finish(&sheet, section, list);
}

/* The one in full view is of `focus`, or else of the largest size that the most devices have. */
static void add_matrices(struct results *results, const struct size *focus, struct scope *section) {
    const size_t cells = results->device_count * results->device_count;
    const bool all = cells * results->size_count <= MAX_MATRIX_CELLS;
    size_t shown = 0;
    for (size_t s = 0; s < results->size_count; s++)
        if (results_winners(results, s) >= results_winners(results, shown))
            shown = s;
    for (size_t s = 0; focus && s < results->size_count; s++)
        if (size_equal(results->sizes[s], *focus) && results_winners(results, s) > 1)
            shown = s;
    for (size_t s = 0; s < results->size_count; s++)
        if (results_winners(results, s) > 1 && (all || s == shown))
            add_matrix(results, s, section, s == shown ? "matrices" : "more_matrices");
    scope_flag(section, "matrices_cut", !all && results->size_count > 1);
}

static bool has_winner_at(const struct results *results, const struct size *size) {
    for (size_t s = 0; size && s < results->size_count; s++)
        if (size_equal(results->sizes[s], *size))
            return results_winners(results, s);
    return false;
}

static void fill_section(struct results *results, const struct size *focus, struct scope *section) {
    const struct series *first = results->series;
    page_set(section, "kernel", first->name);
    page_set(section, "about",
             label_format("%s, %s%.20s%sdefinition %s",
                          !series_has_script(first) ? "imported" : mode_phrase(first->mode),
                          *first->objective ? "for " : "", first->objective,
                          *first->objective ? ", " : "", series_definition(first).text)
                 .text);
    add_lines(results, compare_others, section, "notes");
    add_lines(results, compare_overall, section, "overall");
    add_lines(results, compare_missing, section, "missing");
    scope_set(section, "measure", "%s", *first->objective ? "cost" : "time");
    scope_flag(section, "several", results->device_count > 1);
    page_set(section, "types", *first->label ? label_format("%.70s, ", first->label).text : "");
    if (!page_is_shaped(results))
        page_add_chart(results, section);
    add_matrices(results, focus, section);
    page_add_devices(results, focus, section);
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
        struct results results = {0};
        struct scope *section = scope_append(&page, "kernels");
        scope_set(section, "number", "%zu", ++sections);
        results_load(db, series, count, &series[i], NULL, &results);
        fill_section(&results, focus, section);
        focused |= has_winner_at(&results, focus);
        results_free(&results);
    }
    scope_flag(&page, "contents", sections > 1);
    expand("report.html", &page, out);
    scope_free(&page);
    return focused;
}
