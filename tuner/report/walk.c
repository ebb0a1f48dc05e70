#include "report/walk.h"

#include <inttypes.h>

#include "report/table.h"

enum { PICTURED_VECTORS = 8, LISTED_RUNS = 4 };

static int64_t ceiling(int64_t a, int64_t b) {
    return (a + b - 1) / b;
}

static int64_t tile_of(const struct walk *walk) {
    return walk->block * walk->vectors;
}

/* Both the vectors and the single elements go to the grid's first threads. */
static int64_t busy_threads(const struct walk *walk) {
    const int64_t whole = walk->count / tile_of(walk), rest = walk->count % tile_of(walk);
    const int64_t in_last =
        walk->contiguous ? ceiling(rest, walk->vectors) : MIN(rest, walk->block);
    return MIN(walk->blocks * walk->block, MAX(whole * walk->block + in_last, walk->singles));
}

struct walk walk_of(struct settings settings, const struct step *step, int64_t n, int64_t blocks) {
    const struct value *width = settings_find(settings, "vector_width");
    const struct value *layout = settings_find(settings, "layout");
    struct walk walk = {.n = n,
                        .blocks = blocks,
                        .block = MAX(step->block[0], 1),
                        .width = width ? MAX(width->integer, 1) : 1,
                        .contiguous = layout && text_equal(layout->text, "contiguous")};
    walk.vectors = MAX(step->tile[0] / walk.block / walk.width, 1);
    walk.count = n / walk.width;
    walk.singles = n % walk.width;
    walk.steps = MAX(ceiling(ceiling(walk.count, tile_of(&walk)), MAX(blocks, 1)), 1);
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
        text_addf(&out, "; i = v * %" PRId64 " + lane", walk->width);
    if (walk->steps > 1)
        text_addf(&out, "; step < %" PRId64, walk->steps);
    if (walk->vectors > 1)
        text_addf(&out, "; k < %" PRId64, walk->vectors);
    if (walk->width > 1)
        text_addf(&out, "; lane < %" PRId64, walk->width);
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
    if (walk->singles)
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
    const int64_t shown = MIN(MIN(walk->count, tile_of(walk)), PICTURED_VECTORS);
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

/* The thread's `nth` vector, which may lie past the end. */
static int64_t vector_of(const struct walk *walk, int64_t thread, int64_t nth) {
    const int64_t step = nth / walk->vectors, k = nth % walk->vectors, t = thread % walk->block;
    const int64_t tile = (thread / walk->block + step * walk->blocks) * tile_of(walk);
    return tile + (walk->contiguous ? t * walk->vectors + k : t + k * walk->block);
}

static void add_thread(const struct walk *walk, int64_t thread, struct table *table) {
    struct text runs = {0};
    for (int64_t nth = 0; nth <= LISTED_RUNS && vector_of(walk, thread, nth) < walk->count; nth++)
        text_join(&runs, ", ",
                  nth == LISTED_RUNS
                      ? "..."
                      : run_label(vector_of(walk, thread, nth) * walk->width, walk->width).text);
    for (int64_t single = thread; single < walk->singles; single += walk->blocks * walk->block)
        text_join(&runs, ", ", run_label(walk->count * walk->width + single, 1).text);
    table_left(table, "    block %" PRId64 ", thread %" PRId64, thread / walk->block,
               thread % walk->block);
    table_left(table, "%s", runs.length ? runs.data : "idle");
    table_end_row(table);
    text_free(&runs);
}

void walk_picture(const struct walk *walk, struct text *out) {
    const int64_t threads = walk->blocks * walk->block, busy = threads - walk->idle_threads;
    const int64_t samples[] = {0, 1, 2, MIN(walk->block, busy - 1), busy - 1, busy};
    struct table table = {0};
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
