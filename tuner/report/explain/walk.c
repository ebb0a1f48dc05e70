#include "report/explain/walk.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "report/text/table.h"

/* COLUMNS decides what a picture shows, which is the same on every terminal and in a pipe. A
 * narrower terminal wraps it like any other text. */
enum { PICTURED_VECTORS = 8, LISTED_RUNS = 4, COLUMNS = 80 };

static int64_t tile_of(const struct walk *walk) {
    return walk->block * walk->vectors;
}

/* Both the vectors and the single elements go to the grid's first threads. */
static int64_t busy_threads(const struct walk *walk) {
    const int64_t whole = walk->count / tile_of(walk), rest = walk->count % tile_of(walk);
    const int64_t in_last =
        walk->contiguous ? ceiling_of(rest, walk->vectors) : MIN(rest, walk->block);
    return MIN(walk->blocks * walk->block, MAX(whole * walk->block + in_last, walk->singles));
}

struct walk walk_of(struct settings settings, const struct step *step, int64_t n, int64_t blocks) {
    const struct value *width = settings_find(settings, "vector_width");
    const struct value *layout = settings_find(settings, "layout");
    struct walk walk = {.n = n,
                        .blocks = blocks,
                        .block = MAX(step->block[0], 1),
                        .width = width ? MAX(width->integer, 1) : 1,
                        .strides = step->waves > 0,
                        .contiguous = layout && text_equal(layout->text, "contiguous")};
    walk.vectors = MAX(step->tile[0] / walk.block / walk.width, 1);
    walk.count = n / walk.width;
    walk.singles = n % walk.width;
    walk.tiles = ceiling_of(walk.count, tile_of(&walk));
    walk.steps = MAX(ceiling_of(walk.tiles, MAX(blocks, 1)), 1);
    walk.idle_threads = blocks * walk.block - busy_threads(&walk);
    return walk;
}

char *walk_formula(const struct walk *walk) {
    struct text out = {0};
    text_addf(&out, "%s = %s * %" PRId64 " + threadIdx.x", walk->width > 1 ? "v" : "i",
              walk->steps > 1 ? "(blockIdx.x + step * gridDim.x)" : "blockIdx.x", tile_of(walk));
    if (walk->vectors > 1 && walk->contiguous)
        text_addf(&out, " * %" PRId64 " + k", walk->vectors);
    else if (walk->vectors > 1)
        text_addf(&out, " + k * %" PRId64, walk->block);
    if (walk->width > 1)
        text_addf(&out, "; i = v * %" PRId64 " + part", walk->width);
    if (walk->steps > 1)
        text_addf(&out, "; step < %" PRId64, walk->steps);
    if (walk->vectors > 1)
        text_addf(&out, "; k < %" PRId64, walk->vectors);
    if (walk->width > 1)
        text_addf(&out, "; part < %" PRId64, walk->width);
    return text_take(&out);
}

void walk_guard(const struct walk *walk, struct text *out) {
    const int64_t surplus = walk->steps * walk->blocks * tile_of(walk) - walk->count;
    text_addf(out, "  The guard `%s < %" PRId64 "` ", walk->width > 1 ? "v" : "i", walk->count);
    if (surplus > 0)
        text_addf(out, "keeps threads from going past the end of the %s.\n",
                  walk->width > 1 ? "whole vectors" : "elements");
    else
        text_add(out, "stops nothing at this size.\n");
    if (walk->singles == 1)
        text_add(out, "  The last element fills no vector, so the first thread takes it.\n");
    else if (walk->singles)
        text_addf(out,
                  "  The last %" PRId64 " of the elements fill no vector, so the first threads "
                  "take them one by one.\n",
                  walk->singles);
}

static struct label run_label(int64_t first, int64_t count) {
    return count == 1 ? label_format("%" PRId64, first)
                      : label_format("%" PRId64 "-%" PRId64, first, first + count - 1);
}

static void add_strip(const struct walk *walk, struct text *out) {
    const int64_t most = MIN(MIN(walk->count, tile_of(walk)), PICTURED_VECTORS);
    int64_t shown = 0;
    for (size_t used = strlen("    elements  ..."); shown < most; shown++) {
        used += strlen(run_label(shown * walk->width, walk->width).text) + strlen("[]  ");
        if (used > COLUMNS)
            break;
    }
    struct table table = {0};
    table_left(&table, "    elements");
    for (int64_t v = 0; v < shown; v++)
        table_left(&table, "[%s]", run_label(v * walk->width, walk->width).text);
    table_left(&table, "%s", shown * walk->width < walk->n ? "..." : " ");
    table_end_row(&table);
    table_left(&table, "    thread");
    for (int64_t v = 0; v < shown; v++)
        table_left(&table, " %" PRId64, walk->contiguous ? v / walk->vectors : v % walk->block);
    table_finish(&table, out);
}

int64_t walk_vector(const struct walk *walk, int64_t thread, int64_t nth) {
    const int64_t step = nth / walk->vectors, k = nth % walk->vectors, t = thread % walk->block;
    const int64_t tile = (thread / walk->block + step * walk->blocks) * tile_of(walk);
    return tile + (walk->contiguous ? t * walk->vectors + k : t + k * walk->block);
}

static struct label thread_label(const struct walk *walk, int64_t thread) {
    return label_format("    block %" PRId64 ", thread %" PRId64, thread / walk->block,
                        thread % walk->block);
}

static void add_thread(const struct walk *walk, int64_t thread, struct table *table) {
    const size_t room = COLUMNS - strlen(", ...") -
                        strlen(thread_label(walk, walk->blocks * walk->block - 1).text) - 2;
    struct text runs = {0};
    for (int64_t nth = 0; walk_vector(walk, thread, nth) < walk->count; nth++) {
        const struct label run =
            run_label(walk_vector(walk, thread, nth) * walk->width, walk->width);
        const size_t single = thread < walk->singles ? strlen(run_label(walk->n, 1).text) + 2 : 0;
        const bool fits = nth < LISTED_RUNS && runs.length + 2 + strlen(run.text) + single <= room;
        text_join(&runs, ", ", fits ? run.text : "...");
        if (!fits)
            break;
    }
    for (int64_t single = thread; single < walk->singles; single += walk->blocks * walk->block)
        text_join(&runs, ", ", run_label(walk->count * walk->width + single, 1).text);
    table_left(table, "%s", thread_label(walk, thread).text);
    table_left(table, "%s", runs.length ? runs.data : "idle");
    table_end_row(table);
    text_free(&runs);
}

/* It is broken between its clauses, where it must be. */
static void add_formula(const struct walk *walk, struct text *out) {
    char *formula = walk_formula(walk);
    size_t column = 0;
    for (const char *clause = formula; *clause; clause += *clause == ' ') {
        const size_t length = strcspn(clause, ";") + (strchr(clause, ';') != NULL);
        const bool starts = !column || column + 1 + length > COLUMNS;
        text_addf(out, "%s%.*s", !starts ? " " : column ? "\n  " : "  ", (int)length, clause);
        column = (starts ? 2 : column + 1) + length;
        clause += length;
    }
    free(formula);
    text_addf(out,
              "\n  A block takes %s%" PRId64 " %s%s, so block b starts at b * %" PRId64 ".\n\n",
              walk->vectors == 1 ? "blockDim.x = " : "", tile_of(walk),
              walk->width > 1 ? "vectors" : "elements", walk->steps > 1 ? " at a time" : "",
              tile_of(walk));
}

static struct label blocks_label(int64_t count) {
    const char *const starts[] = {"", "0 ", "0 1 ", "0 1 2 ", "0 1 ... "};
    return label_format("[%s%" PRId64 "]", starts[MIN(count - 1, 4)], count - 1);
}

/* The same blocks move along the array, a whole grid at a time. */
static void add_strides(const struct walk *walk, struct text *out) {
    const int64_t stride = walk->blocks * tile_of(walk) * walk->width;
    const char *const rows[] = {"step", "starts at", "blocks"};
    struct table table = {0};
    text_addf(out, "  The whole grid moves on by its own size, a stride of %" PRId64 " elements:\n",
              stride);
    for (size_t row = 0; row < LENGTH(rows); row++) {
        table_left(&table, "    %s", rows[row]);
        for (int64_t shown = 0; shown < MIN(walk->steps, 3); shown++) {
            const int64_t step = shown < 2 ? shown : walk->steps - 1;
            const int64_t busy = MIN(walk->blocks, walk->tiles - step * walk->blocks);
            if (step > shown)
                table_left(&table, "...");
            table_left(&table, "%s",
                       row == 2 ? blocks_label(busy).text
                                : run_label(row ? step * stride : step, 1).text);
        }
        table_end_row(&table);
    }
    table_finish(&table, out);
    text_add(out, "\n");
}

void walk_picture(const struct walk *walk, struct text *out) {
    const int64_t threads = walk->blocks * walk->block, busy = threads - walk->idle_threads;
    const int64_t samples[] = {0, 1, 2, MIN(walk->block, busy - 1), busy - 1, busy};
    struct table table = {0};
    add_formula(walk, out);
    if (walk->steps > 1)
        add_strides(walk, out);
    if (walk->count) {
        add_strip(walk, out);
        text_add(out, "\n");
    }
    int64_t last = -1;
    for (size_t i = 0; i < LENGTH(samples); i++)
        if (samples[i] > last && samples[i] < threads)
            add_thread(walk, last = samples[i], &table);
    table_finish(&table, out);
}
