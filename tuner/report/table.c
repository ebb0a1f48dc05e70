#include "report/table.h"

#include <stdlib.h>

#include "base/mem.h"

struct cell {
    char *text;
    size_t row, column, width;
    bool right;
};

static void add_cell(struct table *table, bool right, const char *format, va_list args) {
    struct text text = {0};
    text_addv(&text, format, args);
    size_t width = 0;
    for (size_t i = 0; i < text.length; i++) {
        if ((unsigned char)text.data[i] < ' ') /* stored names must not steer the terminal */
            text.data[i] = ' ';
        width += (text.data[i] & 0xc0) != 0x80; /* characters, not bytes */
    }
    *PUSH(table->cells, table->cell_count) =
        (struct cell){text_take(&text), table->row, table->column++, width, right};
}

void table_left(struct table *table, const char *format, ...) {
    va_list args;
    va_start(args, format);
    add_cell(table, false, format, args);
    va_end(args);
}

void table_right(struct table *table, const char *format, ...) {
    va_list args;
    va_start(args, format);
    add_cell(table, true, format, args);
    va_end(args);
}

void table_end_row(struct table *table) {
    table->row++;
    table->column = 0;
}

void table_finish(struct table *table, struct text *out) {
    const struct cell *end = table->cells + table->cell_count;
    size_t *widths = mem_alloc(table->cell_count, sizeof *widths);
    for (const struct cell *cell = table->cells; cell < end; cell++)
        widths[cell->column] = MAX(widths[cell->column], cell->width);
    for (const struct cell *cell = table->cells; cell < end; cell++) {
        const int gap = (int)(widths[cell->column] - cell->width);
        text_addf(out, "%*s%s%*s", cell->right ? gap : 0, "", cell->text, cell->right ? 2 : gap + 2,
                  "");
        if (cell + 1 == end || cell[1].row != cell->row) {
            while (out->length && out->data[out->length - 1] == ' ')
                out->length--;
            text_add(out, "\n");
        }
        free(cell->text);
    }
    free(widths);
    free(table->cells);
    *table = (struct table){0};
}
