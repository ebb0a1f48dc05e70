#include "report/html/sheet.h"

#include <stdlib.h>
#include <string.h>

#include "report/html/markup.h"

/* Generous widths in pixels, at the font size that report.css gives a sheet. */
enum { LETTER = 8, PADDING = 14, CONFIG = 300 };

struct sheet_column {
    const char *heading;
    size_t width;
    bool used;
};

struct sheet_cell {
    const char *text, *style;
};

void sheet_row(struct sheet *sheet) {
    sheet->row_count++;
}

/* A heading breaks at its spaces and underscores. */
static size_t longest_word(const char *text) {
    const size_t length = strcspn(text, " _");
    const size_t rest = text[length] ? longest_word(text + length + 1) : 0;
    return MAX(length + (text[length] == '_'), rest);
}

void sheet_cell(struct sheet *sheet, const char *heading, const char *text) {
    if (sheet->row_count == 1)
        *PUSH(sheet->columns, sheet->column_count) = (struct sheet_column){
            arena_string(&sheet->arena, heading), .width = LETTER * longest_word(heading)};
    *PUSH(sheet->cells, sheet->cell_count) =
        (struct sheet_cell){arena_string(&sheet->arena, text), ""};
}

void sheet_style(struct sheet *sheet, const char *style) {
    sheet->cells[sheet->cell_count - 1].style = arena_string(&sheet->arena, style);
}

static bool is_config(const struct sheet_cell *cell) {
    return text_equal(cell->style, "config");
}

/* The class that report.css turns into cards on screens that lack this much room. */
static const char *measure(struct sheet *sheet) {
    size_t total = 0;
    for (size_t c = 0; c < sheet->column_count; c++) {
        struct sheet_column *column = &sheet->columns[c];
        for (size_t i = c; i < sheet->cell_count; i += sheet->column_count) {
            const struct sheet_cell *cell = &sheet->cells[i];
            const size_t width = is_config(cell) ? CONFIG : LETTER * strlen(cell->text);
            column->width = MAX(column->width, width);
            column->used |= !text_equal(cell->text, "-");
        }
        total += column->used ? column->width + PADDING : 0;
    }
    return total <= 300 ? "w0" : total <= 720 ? "w1" : total <= 1170 ? "w2" : "w3";
}

void sheet_finish(struct sheet *sheet, struct scope *owner, const char *list) {
    struct scope *table = scope_append(owner, list), *row = NULL;
    scope_set(table, "width", "%s", measure(sheet));
    for (size_t i = 0; i < sheet->cell_count; i++) {
        const struct sheet_column *column = &sheet->columns[i % sheet->column_count];
        const struct sheet_cell *cell = &sheet->cells[i];
        if (column == sheet->columns)
            row = scope_append(table, "sheet_rows");
        if (!column->used)
            continue;
        if (i < sheet->column_count) {
            struct scope *heading = scope_append(table, "sheet_headings");
            page_set_name(heading, "text", column->heading);
            scope_set(heading, "style", "%s", is_config(cell) ? " class=\"config\"" : "");
        }
        struct scope *item = scope_append(row, "sheet_cells");
        page_set(item, "heading", column->heading);
        (is_config(cell) ? page_set_wrapping : page_set)(item, "text", cell->text);
        scope_set(item, "style", *cell->style ? " class=\"%s\"" : "%s", cell->style);
    }
    free(sheet->columns);
    free(sheet->cells);
    arena_free(&sheet->arena);
}
