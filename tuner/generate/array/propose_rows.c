/* Proposals in which a row is held in registers, by anything from a few threads to a cluster. */
#include "generate/array/propose.h"
#include "generate/array/tilings.h"

/* The bytes that a thread holds: one widest load, and a quarter of the registers that it can have.
 */
enum { VECTOR_BYTES = 16, MOST_BYTES = 256 };
/* A thread of the largest block has 64 registers, of which this many can hold elements. */
enum { HELD_IN_FULL_BLOCK = 40 };
/* In elements: a row that one block barely holds, and a thread's share
 * from which a limit on its registers may pay. */
enum { LONG_ROW = 8192, CROWDED = 16 };

struct fitting {
    struct workload *workload;
    int64_t rows, length;
    int bytes; /* that are held for each element */
    bool few;  /* rows, so that the time is that of one row and not of the memory */
    int usual; /* bytes in a thread */
};

/* Enough rows to a block that an operand in which they lie side by side moves in whole sectors. */
static void offer_turning(struct workload *w, struct schedule s) {
    const struct loop_nest nest = workload_nest(w, s);
    for (s.block = MIN(WARP * s.row_threads, MAX_BLOCK); s.block >= MAX(8 * s.row_threads, WARP);
         s.block /= 2)
        EACH_OPERAND (o, w->problem)
            if (nest_turns(w->problem, &s, &nest, o))
                workload_offer(w, s);
}

static void offer_blocks(const struct fitting *f, struct schedule s, int threads, bool thorough) {
    const int registers = s.vectors * s.width * f->bytes / 4;
    const bool spreads = threads >= MAX_BLOCK || (f->few && thorough && threads >= 256);
    for (s.row_threads = MIN(threads, MAX_BLOCK); s.row_threads >= (spreads ? 128 : threads);
         s.row_threads /= 2) {
        s.row_blocks = threads / s.row_threads;
        s.block = MAX(s.row_threads, f->few ? 32 : 128);
        const bool usual = s.row_blocks == 1 ||
                           s.row_threads == MAX(256, threads / (f->few ? 16 : 8)) ||
                           s.row_blocks == MAX_CLUSTER;
        if (s.row_blocks > MAX_CLUSTER ||
            (s.row_threads == MAX_BLOCK && registers > HELD_IN_FULL_BLOCK) || !(thorough || usual))
            continue;
        workload_offer(f->workload, s);
        offer_turning(f->workload, s);
        s.capped = true;
        if (!f->few && s.vectors * s.width >= CROWDED && s.block >= 128 &&
            (thorough || threads >= MAX_BLOCK))
            workload_offer(f->workload, s);
        s.capped = false;
        s.block = f->few ? 128 : 256;
        if (thorough && s.row_blocks == 1 && s.row_threads < s.block)
            workload_offer(f->workload, s);
    }
}

/* Offers ways to hold `length` elements, with from `least` to `most` bytes in a thread, or failing
 * that the nearest. */
static void offer_holding(const struct fitting *f, struct schedule s, int64_t length, int least,
                          int most, bool thorough) {
    const int64_t count = MAX(length / s.width, 1);
    bool offered = false;
    for (int threads = count > 4 ? 2 : 1; threads <= MAX_BLOCK * MAX_CLUSTER; threads *= 2) {
        s.vectors = (int)MIN(ceiling_of(count, threads), 2 * MAX_VECTORS);
        const int bytes = s.vectors * s.width * f->bytes;
        const bool last = s.vectors == 1 || threads == MAX_BLOCK * MAX_CLUSTER;
        if (s.vectors > MAX_VECTORS || bytes > (last ? MOST_BYTES : most))
            continue;
        if (offered && bytes < least)
            break;
        offer_blocks(f, s, threads, thorough);
        offered = true;
        if (s.vectors == 1)
            break;
    }
}

/* With few rows a thread should hold little, so that many work at once. A long row needs the
 * opposite, or its totals have to meet among many blocks. A short one may gain from more threads
 * with narrower vectors. */
static void offer_thoroughly(const struct fitting *f, struct schedule s) {
    const bool is_long = f->length > LONG_ROW;
    const int most = is_long ? MOST_BYTES : f->few ? f->usual : MOST_BYTES / 2;
    offer_holding(f, s, f->length, is_long && !f->few ? f->usual : VECTOR_BYTES, most, true);
    s.width /= 2;
    if (s.width > 1 && !is_long && f->few)
        offer_holding(f, s, f->length, VECTOR_BYTES / 2, VECTOR_BYTES, true);
    else if (s.width > 1 && f->length <= LONG_ROW / 4)
        offer_holding(f, s, f->length, 3 * VECTOR_BYTES / 2, f->usual, true);
}

static void offer_rung(const struct fitting *f, struct schedule s, int threads) {
    const bool alone = f->workload->device->arch < 90 || threads <= (f->rows < 64 ? 256 : 512);
    const int blocks = f->rows < 64 || threads >= 2048 ? MAX_CLUSTER : 8;
    s.row_threads = alone ? threads : MAX(128, threads / blocks);
    s.row_blocks = threads / s.row_threads;
    s.block = MAX(s.row_threads, 128);
    if (s.row_threads <= MAX_BLOCK)
        workload_offer(f->workload, s);
}

/* A variant takes about as long for any row that it can hold. So for the calls between this size
 * and the next that was tuned, there is a ladder of them, up to three times as long. Their times
 * here tell which of two rungs to take. */
static void offer_ladder(const struct fitting *f, struct schedule s, int least_threads) {
    const bool deep =
        (f->rows * f->length >= 1 << 23 && s.width * f->bytes <= 16) || s.width * f->bytes <= 4;
    const bool sparse = f->few && f->rows * f->length < 1 << 19;
    /* A bit for each number of vectors that a rung may have. */
    enum {
        MANY = 1 << 5 | 1 << 6 | 1 << 7 | 1 << 8,
        FEW = 1 << 1 | 1 << 3,
        SOME = 1 << 3 | 1 << 4 | 1 << 5
    };
    const unsigned steps = deep ? MANY : sparse ? FEW : SOME;
    for (int threads = least_threads; threads <= MAX_BLOCK * MAX_CLUSTER; threads *= 2)
        for (s.vectors = 1; s.vectors <= 8; s.vectors++) {
            const int64_t holds = (int64_t)threads * s.vectors * s.width;
            const bool shortest = threads == least_threads && steps >> s.vectors;
            if (holds <= f->length || holds > f->length * (sparse ? 9 : 7) / 2 ||
                !(steps >> s.vectors & 1 || shortest))
                continue;
            offer_rung(f, s, threads);
            struct schedule narrower =
                s; /* where only latency counts, less for each thread to do */
            narrower.width /= 2;
            if (sparse && s.vectors == 1 && threads <= 128 && narrower.width > 1)
                offer_rung(f, narrower, 2 * threads);
        }
}

/* As many blocks as the GPU runs at once take the rows in turn. Each adds a row's worth of totals
 * to what the second launch reads, so half as many may be faster. */
static void offer_turns(struct workload *w, struct schedule s) {
    enum { REGISTERS = 65536, MOST_IN_THREAD = 255 };
    const int64_t count = workload_extent(w, w->problem->reduced) / s.width;
    for (int threads = MAX_BLOCK, offered = 0; threads >= 1 && offered < 3; threads /= 2) {
        s.vectors = (int)MIN(ceiling_of(count, threads), MAX_VECTORS + 1);
        s.row_threads = threads;
        s.block = MAX(threads, 256);
        const struct loop_nest nest = workload_nest(w, s);
        const int registers = along_column_registers(w->problem, &s, &nest);
        if (s.vectors > MAX_VECTORS ||
            (4 * count <= 3 * (int64_t)threads * s.vectors && threads > 1) ||
            registers > MIN(MOST_IN_THREAD, REGISTERS / s.block * 5 / 4))
            continue;
        const int64_t resident = MAX(
            MIN(REGISTERS / ceiling_of(registers, 8) / 8, w->device->threads_per_sm) / s.block, 1);
        const int64_t bands = ceiling_of(workload_rows(w), s.block / threads);
        for (int64_t each = resident; each >= (resident + 1) / 2 && each; each /= 2)
            for (s.looks_ahead = 0; s.looks_ahead < 2; s.looks_ahead++) {
                s.grid_blocks =
                    (int)MAX(MIN(MIN(each * w->device->sm_count, bands), MAX_GRID_BLOCKS) / WARP,
                             1) *
                    WARP;
                workload_offer(w, s);
            }
        offered++;
    }
}

void propose_rows(struct workload *w, struct schedule base) {
    const struct loop_nest nest = workload_nest(w, base);
    const int64_t rows = workload_rows(w), length = workload_extent(w, nest.row_dims),
                  sms = w->device->sm_count;
    const struct fitting f = {w,
                              rows,
                              length,
                              nest_held_bytes(w->problem, &base, &nest),
                              rows * length < sms * workload_sm_bytes(w) / 2 || rows <= sms,
                              workload_thread_bytes(w)};
    struct cuts cut = workload_cuts(w, base);
    const int least = f.few               ? VECTOR_BYTES
                      : length > LONG_ROW ? f.usual
                                          : f.usual / 2,
              most = 2 * least;
    if (w->problem->aside) {
        cut.best = cut.lenient = cut.whole;
        cut.peels = false;
    }
    if (w->problem->aside == ASIDE_COLUMNS) {
        offer_turns(w, cut.whole);
        cut.whole.width = MAX(cut.whole.width / 2, 1);
        offer_turns(w, cut.whole);
        return;
    }
    if (base.apart) {
        offer_holding(&f, cut.best, length, most, most, false);
        return;
    }
    propose_packed(w, base);
    offer_thoroughly(&f, cut.best);
    if (cut.peels || cut.lenient.edges == EDGES_PEELED)
        offer_holding(&f, cut.other, length, cut.peels ? least : most, most, false);
    if (workload_is_exact(w))
        return;
    offer_ladder(&f, cut.lenient.width > 1 ? cut.lenient : cut.whole, 4);
    cut.whole.width = MIN(cut.whole.width, 2);
    if (length < 4 * (int64_t)cut.lenient.width && cut.whole.width > 1 && !f.few)
        offer_ladder(&f, cut.whole, 2); /* peeling such rows leaves hardly a vector */
}
