/* The tiles schedule, for scripts with no totals whose arrays disagree about the innermost
 * dimension. Those of one kind pass through shared memory, so that both kinds move in whole lines.
 */
#include <inttypes.h>

#include "generate/schedule.h"

enum { MOST_SHARED = 48 << 10 };

static bool applies(const struct job *job) {
    return !job->total_count && sweep_of(job, &(struct tactic){.schedule = SCHEDULE_tiles}).turned;
}

static int down_of(const struct tactic *t) {
    return t->block / t->row_threads * t->vectors;
}

static const char *refuses(const struct job *job, const struct tactic *t,
                           const struct sweep *sweep) {
    const int down = down_of(t);
    int bytes = 0;
    for (size_t i = 0; i < job->argument_count; i++)
        bytes += sweep->manners[i] == MANNER_STAGED ? job->arguments[i].type->bytes : 0;
    if (t->edges == EDGES_PEELED)
        return "tiles take edges=none or edges=packed";
    if (t->edges != EDGES_PACKED && (down < t->width || down & (down - 1)))
        return "a tile's other side, block_size / row_threads * vectors_per_thread, must be a "
               "power of two and at least vector_width";
    if (t->edges != EDGES_PACKED && t->block % (down / t->width))
        return "a line of the tile must not have more vectors than the block has threads";
    return t->block * t->vectors * t->width * bytes > MOST_SHARED
               ? "the tiles need more than 48 KiB of shared memory"
               : NULL;
}

static void plan(const struct job *job, const struct tactic *t, const struct sweep *sweep,
                 struct plan *result) {
    (void)job;
    struct step *step = result->steps;
    struct stretch *stretches = result->domain.stretches;
    *step = (struct step){.block = {t->block, 1, 1},
                          .covers = {sweep->inner, sweep->turned, sweep->outer_dims},
                          .tile = {(int64_t)t->row_threads * t->width, down_of(t), 1},
                          .folded = 1};
    if (t->edges != EDGES_PACKED)
        return;
    stretches[STRETCH_REST] = (struct stretch){
        .dims = sweep->row_dims, .arrays = stretches[STRETCH_ROW].arrays, .align = t->width};
    stretches[STRETCH_ROW] = (struct stretch){sweep->turned, down_of(t), down_of(t),
                                              .arrays = stretches[STRETCH_ROW].arrays};
}

/* False if it is not right for the layout. */
static bool offer_tile(const struct occasion *occasion, struct tactic t, int across, int down,
                       bool thorough) {
    const int vectors = across * down / t.width, most = t.width > 1 ? 4 : 16;
    bool suits = false;
    t.row_threads = across / t.width;
    for (int share = most; share >= (thorough ? most / 2 : most); share /= 2) {
        t.block =
            doubling_for(vectors / share, MAX(t.row_threads, MIN(MAX(vectors, 32), 128)), 1024);
        t.vectors = MAX(vectors / t.block, 1);
        suits |= occasion_suits(occasion, t);
        occasion_offer(occasion, t);
    }
    return suits;
}

/* A short side of the arrays gives its share of a tile to the other. */
static bool offer_tiles(const struct occasion *occasion, struct tactic t, bool thorough) {
    static const int sides[][2] = {{128, 32},  {64, 64},  {64, 128}, {128, 64},
                                   {128, 128}, {256, 16}, {32, 32}};
    const struct sweep sweep = sweep_of(occasion->job, &t);
    const struct size *size = &occasion->arrangement.call.size;
    const int wide = doubling_for(size_product(size, sweep.inner), t.width, 1024);
    const int tall = doubling_for(size_product(size, sweep.turned), t.width, 1024);
    bool some = false;
    for (size_t i = 0; i < (thorough ? LENGTH(sides) : 2); i++) {
        const int area = sides[i][0] * sides[i][1];
        const int across = MIN(wide, area / MIN(tall, sides[i][1])),
                  down = MIN(tall, area / across);
        some |= offer_tile(occasion, t, MIN(across, 512 * t.width), down, thorough);
    }
    return some;
}

static void offer_packed(const struct occasion *occasion, struct tactic t) {
    const int widest = t.width;
    t.edges = EDGES_PACKED;
    for (t.turned = 0; t.turned < 2; t.turned++) {
        const struct sweep sweep = sweep_of(occasion->job, &t);
        t.vectors =
            (int)MIN(size_product(&occasion->arrangement.call.size, sweep.turned), MAX_VECTORS + 1);
        t.block = t.row_threads = 32;
        t.width = widest;
        while (t.width > 1 && !occasion_suits(occasion, t))
            t.width /= 2;
        for (t.block = 64; t.block <= 512; t.block *= 2) {
            t.row_threads = t.block;
            occasion_offer(occasion, t);
        }
    }
}

static void propose(const struct occasion *occasion, struct tactic t) {
    const struct sweep sweep = sweep_of(occasion->job, &t);
    t.width = sweep_widest(occasion->job, &sweep, occasion->device);
    if (!t.apart)
        offer_packed(occasion, t);
    while (t.width > 1 && !offer_tiles(occasion, t, !t.apart))
        t.width /= 2;
    const bool thorough = t.width == 1 && !t.apart;
    t.width = 1;
    offer_tiles(occasion, t, thorough);
}

static void emit(const struct writing *w) {
    const struct tactic *t = &w->tactic;
    struct scope scope = {0};
    kernel_describe(w, "long long", &scope);
    describe_parts(w, "long long", false, &scope);
    describe_prefetches(w, &scope);
    scope_set(&scope, "turned", "%s", kernel_group(w->job, w->sweep.turned).text);
    scope_set(&scope, "outer_band", w->sweep.outer_count ? "band - row * tiles_down" : "band");
    scope_set(&scope, "launch", "Launch a block of %d threads for each tile of %d by %d elements.",
              t->block, t->row_threads * t->width, down_of(t));
    kernel_add(w, "", "array_tiles.cu", &scope);
}

static void narrate(const struct tactic *t, const struct plan *launches, struct size size,
                    struct text *out) {
    (void)size;
    text_addf(
        out,
        "The arrays disagree about the innermost dimension. Each block turns a tile of %" PRId64
        " by %" PRId64 " elements in shared memory, so that it reads and writes along the lines of "
        "both, in vectors of %d.",
        launches->steps[0].tile[0], launches->steps[0].tile[1], t->width);
}

const struct schedule schedule_tiles = {.applies = applies,
                                        .refuses = refuses,
                                        .propose = propose,
                                        .plan = plan,
                                        .emit = emit,
                                        .narrate = narrate};
