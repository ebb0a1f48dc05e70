/* Proposals in which each block takes one tile of the arrays. */
#include "generate/array/propose.h"
#include "generate/array/tilings.h"

static double busy_share(const struct schedule *s, int64_t count) {
    const int64_t strip = (int64_t)s->row_threads * s->vectors;
    return (double)count / (double)(ceiling_of(count, strip) * strip);
}

/* The most threads to a row that leave few of them idle. */
static void fit_threads(struct schedule *s, int64_t count) {
    struct schedule other = *s;
    s->row_threads = other.row_threads = doubling_for(ceiling_of(count, s->vectors), 1, s->block);
    while ((other.row_threads /= 2) >= 8)
        if (busy_share(&other, count) > busy_share(s, count) + 0.1)
            *s = other;
}

/* A short row that fits no such number well may have three, five or seven times as many. */
static struct schedule fitted_closely(struct schedule s, int64_t count) {
    const int64_t threads = count / s.vectors, power = threads & -threads, odd = threads / power;
    if (s.edges || count % s.vectors || odd == 1 || odd > 7 || threads > 256 ||
        (power >= WARP && busy_share(&s, count) == 1))
        return s;
    s.row_threads = (int)threads;
    s.block = (int)odd * doubling_for(s.block / odd / 2 + 1, MAX(WARP, (int)power), 128);
    return s;
}

/* All of a short outer dim, or a few rows, for as long as that spares a fifth of the loads. */
void propose_reuse(struct workload *w, struct schedule s) {
    struct loop_nest nest = workload_nest(w, s);
    const int64_t last =
        nest.outer_count > 1 ? workload_extent(w, nest.outer[nest.outer_count - 1]) : 0;
    const int whole = last > 1 && last <= MAX_LINES / 2 ? (int)last : 0;
    double bytes = nest_loaded_bytes(w->problem, &s, &nest);
    for (s.lines = whole ? whole : 2; s.lines <= MAX_LINES; s.lines *= 2) {
        if (whole && s.lines > whole)
            s.exact = problem_exact_shape(w->problem, w->call->size);
        nest = workload_nest(w, s);
        const double fewer = nest_loaded_bytes(w->problem, &s, &nest);
        if (fewer >= 0.81 * bytes ||
            fewer * s.lines * s.vectors * s.width > 8 * workload_thread_bytes(w))
            return;
        workload_offer(w, s);
        bytes = fewer;
    }
}

static void offer_strips(struct workload *w, struct schedule s, bool thorough) {
    const struct loop_nest nest = workload_nest(w, s);
    const int64_t count = MAX(workload_extent(w, nest.row_dims) / s.width, 1);
    const int most = s.width == 1 || (thorough && s.edges == EDGES_PEELED) ? 8 : 4;
    for (s.vectors = thorough ? 1 : most / 2; s.vectors <= most;
         s.vectors += thorough ? 1 : s.vectors)
        for (s.block = thorough ? 128 : 256; s.block <= (thorough && s.vectors <= 4 ? 512 : 256);
             s.block *= 2) {
            fit_threads(&s, count);
            const bool usual = s.vectors <= 4 && s.vectors != 3;
            const bool fills_rows = busy_share(&s, count) > 0.9 && count < 2048;
            if (s.vectors <= count && (usual || fills_rows || !thorough))
                workload_offer(w, thorough ? fitted_closely(s, count) : s);
            if (s.vectors == 1 && s.block == 128)
                propose_reuse(w, fitted_closely(s, count));
        }
}

/* From the fewest steps that give the guide wide chunks, to where the narrowest array has them too.
 * More would only part a warp's accesses further. */
void propose_packed(struct workload *w, struct schedule s) {
    enum { MOST_WIDTHS = 3 };
    const int widest = widest_access(w->device->arch);
    s.edges = EDGES_PACKED;
    s.exact = problem_exact_shape(w->problem, w->call->size);
    const struct loop_nest nest = workload_nest(w, s);
    const int64_t length = MAX(workload_extent(w, nest.packed), 1),
                  steps = workload_extent(w, nest.stepped);
    const int64_t bytes = length * problem_guide(w->problem)->type->bytes;
    const int64_t run = problem_guide(w->problem)->is_placed ? bytes / length : bytes;
    int narrowest = widest, widths = 0;
    EACH_OPERAND (o, w->problem)
        narrowest = o->dims & nest.stepped ? MIN(narrowest, o->type->bytes) : narrowest;
    const int64_t most =
        MIN(MIN(widest / narrowest, steps & -steps), packed_most(w->problem) / length);
    for (s.width = 1; s.width <= most && widths < MOST_WIDTHS; s.width *= 2) {
        if (run * s.width % (widest / 2) && 2 * s.width <= most)
            continue;
        const int64_t deep = MIN(ceiling_of(workload_thread_bytes(w), bytes * s.width),
                                 packed_most(w->problem) / (length * s.width));
        s.vectors = doubling_for(deep, 1, MAX_VECTORS / 2);
        workload_offer(w, s);
        s.vectors = MAX(s.vectors / 2, 1);
        workload_offer(w, s);
        widths++;
    }
}

void propose_strips(struct workload *w, struct schedule base) {
    if (!base.apart)
        propose_packed(w, base);
    struct cuts cut = workload_cuts(w, base);
    offer_strips(w, cut.best, !base.apart);
    offer_strips(w, cut.other, false);
    cut.best.width /= 2;
    if (!base.apart && cut.best.width > 1)
        offer_strips(w, cut.best, false);
    if (!base.apart &&
        cut.best.width > 0) /* for outputs with a stride, and rows too short to peel */
        offer_strips(w, base, false);
}

/* False if it is not right for the layout. */
static bool offer_tile(struct workload *w, struct schedule s, int across, int down, bool thorough) {
    const int vectors = across * down / s.width, most = s.width > 1 ? 4 : 16;
    bool suits = false;
    s.row_threads = across / s.width;
    for (int share = most; share >= (thorough ? most / 2 : most); share /= 2) {
        s.block =
            doubling_for(vectors / share, MAX(s.row_threads, MIN(MAX(vectors, 32), 128)), 1024);
        s.vectors = MAX(vectors / s.block, 1);
        suits |= workload_suits(w, s);
        workload_offer(w, s);
    }
    return suits;
}

/* A short side of the arrays gives its share of a tile to the other. */
static bool offer_tiles(struct workload *w, struct schedule s, bool thorough) {
    static const int sides[][2] = {{128, 32},  {64, 64},  {64, 128}, {128, 64},
                                   {128, 128}, {256, 16}, {32, 32}};
    const struct loop_nest nest = workload_nest(w, s);
    const int wide = doubling_for(workload_extent(w, nest.inner), s.width, 1024);
    const int tall = doubling_for(workload_extent(w, nest.turned), s.width, 1024);
    bool some = false;
    for (size_t i = 0; i < (thorough ? LENGTH(sides) : 2); i++) {
        const int area = sides[i][0] * sides[i][1];
        const int across = MIN(wide, area / MIN(tall, sides[i][1])),
                  down = MIN(tall, area / across);
        some |= offer_tile(w, s, MIN(across, 512 * s.width), down, thorough);
    }
    return some;
}

static void offer_packed(struct workload *w, struct schedule s) {
    const int widest = s.width;
    s.edges = EDGES_PACKED;
    for (s.turned = 0; s.turned < 2; s.turned++) {
        const struct loop_nest nest = workload_nest(w, s);
        s.vectors = (int)MIN(workload_extent(w, nest.turned), MAX_VECTORS + 1);
        s.block = s.row_threads = 32;
        s.width = widest;
        while (s.width > 1 && !workload_suits(w, s))
            s.width /= 2;
        for (s.block = 64; s.block <= 512; s.block *= 2) {
            s.row_threads = s.block;
            workload_offer(w, s);
        }
    }
}

void propose_tiles(struct workload *w, struct schedule s) {
    enum { USUAL_TILE = 4096 };
    s.row_blocks = doubling_for(w->call->elements / USUAL_TILE, 1, MAX_PARTS);
    const struct loop_nest nest = workload_nest(w, s);
    s.width = nest_widest(w->problem, &nest, w->device->arch);
    if (!s.apart)
        offer_packed(w, s);
    while (s.width > 1 && !offer_tiles(w, s, !s.apart))
        s.width /= 2;
    const bool thorough = s.width == 1 && !s.apart;
    s.width = 1;
    offer_tiles(w, s, thorough);
}

static void offer_brick(struct workload *w, struct schedule s, int across) {
    const struct loop_nest nest = workload_nest(w, s);
    s.row_threads = doubling_for(workload_extent(w, nest.inner) / s.width, 1, across);
    const int64_t tiles = w->call->elements / ((int64_t)s.block * s.width * s.vectors * s.planes);
    s.row_blocks = doubling_for(tiles, 1, MAX_PARTS);
    if (tiles >= w->device->sm_count / 2 || s.vectors * s.planes <= 2)
        workload_offer(w, s);
}

/* A thread's planes are a queue in its registers, which takes twice the halo to fill. So a wide
 * stencil marches several times as far, in a block that is tall enough to share its sides in L1. */
static void offer_queues(struct workload *w, struct schedule s, int widest) {
    enum { MOST_PLANES = 32, MOST_ELEMENTS = 64 };
    const struct loop_nest nest = workload_nest(w, s);
    int halo = 0;
    EACH_OPERAND (o, w->problem)
        for (int d = 0; d < o->axis_count; d++)
            halo = nest.row[0] >> o->axes[d] & 1 ? MAX(halo, o->halo[d]) : halo;
    s.exact = problem_exact_shape(w->problem, w->call->size);
    for (s.planes = doubling_for(4 * (int64_t)halo, 1, MOST_PLANES);
         halo > 1 && s.planes <= MIN(8 * halo, MOST_PLANES); s.planes *= 2)
        for (s.width = 1; s.width <= MIN(widest, 4); s.width *= 4)
            for (s.vectors = 1; s.width * s.vectors * s.planes <= MOST_ELEMENTS && s.vectors <= 2;
                 s.vectors *= 2) {
                s.block = s.width * s.vectors > 1 ? 256 : 512;
                offer_brick(w, s, WARP);
            }
}

void propose_stencil(struct workload *w, struct schedule s) {
    static const int flat[][2] = {{1, 1}, {2, 1}, {4, 1}, {8, 1}, {16, 1}};
    static const int deep[][2] = {{1, 2}, {2, 2}, {2, 4}, {4, 4}, {1, 8}, {2, 8}, {4, 1}, {4, 2}};
    const bool marches = workload_nest(w, s).row_count > 2;
    const struct cuts cut = workload_cuts(w, s);
    int shorts = 1;
    EACH_OPERAND (o, w->problem)
        shorts = MAX(shorts, o->stores ? o->shorts : 1);
    for (s.width = 1; s.width <= MIN(cut.whole.width, 8); s.width *= 2)
        for (size_t i = 0; i < (marches ? LENGTH(deep) : LENGTH(flat)); i++) {
            s.vectors = (marches ? deep : flat)[i][0];
            s.planes = (marches ? deep : flat)[i][1];
            if (s.width * s.vectors * s.planes > MAX(32 / shorts, 16))
                continue;
            s.block = 256;
            offer_brick(w, s, 128 / s.width);
            s.block = 128;
            offer_brick(w, s, 128);
        }
    if (marches)
        offer_queues(w, s, cut.whole.width);
}

void propose_list(struct workload *w, struct schedule s) {
    const struct loop_nest nest = workload_nest(w, s);
    s.width = nest_widest(w->problem, &nest, w->device->arch);
    for (s.vectors = 1; s.vectors <= 4; s.vectors *= 2) {
        const int64_t tiles = w->call->elements / ((int64_t)s.block * s.vectors * s.width);
        s.row_blocks = doubling_for(tiles, 256, MAX_PARTS);
        workload_offer(w, s);
    }
}
