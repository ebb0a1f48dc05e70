/* The rows schedule: each row is read once and held in registers, by anything from a few threads to
 * a cluster of blocks. */
#include <inttypes.h>
#include <stdlib.h>

#include "generate/schedule.h"

/* Beyond this many elements in a thread, registers are scarce enough to be worth further work. */
enum { FEW_ELEMENTS = 16, SPARE_REGISTERS = 24 };

static void plan(const struct job *job, const struct tactic *t, const struct sweep *sweep,
                 struct plan *result) {
    (void)job;
    plan_by_rows(t, sweep, result->steps);
    result->domain.stretches[STRETCH_ROW].most =
        result->steps[0].tile[0] + (t->edges == EDGES_PEELED ? t->width - 1 : 0);
}

static bool is_held(const struct job *job, const struct sweep *sweep, size_t position) {
    const struct argument *argument = &job->arguments[position];
    return sweep->manners[position] >= MANNER_DENSE && argument->role != ROLE_OUTPUT &&
           totals_name(job, argument->name);
}

static int held_bytes(const struct job *job, const struct sweep *sweep) {
    int bytes = 0;
    for (size_t i = 0; i < job->argument_count; i++)
        bytes += is_held(job, sweep, i) ? job->arguments[i].type->bytes : 0;
    return MAX(bytes, 1);
}

struct fitting {
    const struct occasion *occasion;
    int64_t rows, length;
    int bytes; /* that are held for each element */
    bool few;  /* rows, so that the time is that of one row and not of the memory */
};

static void offer_blocks(const struct fitting *f, struct tactic t, int threads, bool thorough) {
    const int registers = t.vectors * t.width * f->bytes / 4;
    const bool spreads = threads >= 1024 || (f->few && thorough && threads >= 256);
    for (t.row_threads = MIN(threads, 1024); t.row_threads >= (spreads ? 128 : threads);
         t.row_threads /= 2) {
        t.row_blocks = threads / t.row_threads;
        t.block = MAX(t.row_threads, f->few ? 32 : 128);
        const bool usual = t.row_blocks == 1 ||
                           t.row_threads == MAX(256, threads / (f->few ? 16 : 8)) ||
                           t.row_blocks == MAX_CLUSTER;
        if (t.row_blocks > MAX_CLUSTER || (t.row_threads == 1024 && registers > 40) ||
            !(thorough || usual))
            continue;
        occasion_offer(f->occasion, t);
        t.capped = true;
        if (!f->few && t.vectors * t.width >= FEW_ELEMENTS && t.block >= 128 &&
            (thorough || threads >= 1024))
            occasion_offer(f->occasion, t);
        t.capped = false;
        t.block = f->few ? 128 : 256;
        if (thorough && t.row_blocks == 1 && t.row_threads < t.block)
            occasion_offer(f->occasion, t);
    }
}

/* Offers ways to hold `length` elements, with from `least` to `most` bytes in a thread, or failing
 * that the nearest. */
static void offer_holding(const struct fitting *f, struct tactic t, int64_t length, int least,
                          int most, bool thorough) {
    const int64_t count = MAX(length / t.width, 1);
    bool offered = false;
    for (int threads = count > 4 ? 2 : 1; threads <= 1024 * MAX_CLUSTER; threads *= 2) {
        t.vectors = (int)MIN(ceiling_of(count, threads), 2 * MAX_VECTORS);
        const int bytes = t.vectors * t.width * f->bytes;
        const bool last = t.vectors == 1 || threads == 1024 * MAX_CLUSTER;
        if (t.vectors > MAX_VECTORS || bytes > (last ? 256 : most))
            continue;
        if (offered && bytes < least)
            break;
        offer_blocks(f, t, threads, thorough);
        offered = true;
        if (t.vectors == 1)
            break;
    }
}

static void offer_thoroughly(const struct fitting *f, struct tactic t) {
    const bool is_long = f->length > 8192;
    offer_holding(f, t, f->length,
                  f->few    ? 16
                  : is_long ? 64
                            : 16,
                  f->few && !is_long ? 64
                  : is_long          ? 256
                                     : 128,
                  true);
    t.width /= 2;
    if (t.width > 1 && !is_long && (f->few || f->length <= 2048))
        offer_holding(f, t, f->length, f->few ? 8 : 24, f->few ? 16 : 64, true);
}

static void offer_rung(const struct fitting *f, struct tactic t, int threads) {
    const bool alone = f->occasion->device->arch < 90 || threads <= (f->rows < 64 ? 256 : 512);
    const int blocks = f->rows < 64 || threads >= 2048 ? MAX_CLUSTER : 8;
    t.row_threads = alone ? threads : MAX(128, threads / blocks);
    t.row_blocks = threads / t.row_threads;
    t.block = MAX(t.row_threads, 128);
    if (t.row_threads <= 1024)
        occasion_offer(f->occasion, t);
}

/* A variant takes about as long for any row that it can hold. So for the calls between this size
 * and the next that was tuned, there is a ladder of them, up to three times as long. Their times
 * here tell which of two rungs to take. */
static void offer_ladder(const struct fitting *f, struct tactic t, int least_threads) {
    const bool deep =
        (f->rows * f->length >= 1 << 23 && t.width * f->bytes <= 16) || t.width * f->bytes <= 4;
    const bool sparse = f->few && f->rows * f->length < 1 << 19;
    /* A bit for each number of vectors: 5 to 8, 1 and 3, or 3 to 5. */
    const unsigned steps = deep ? 0x1e0 : sparse ? 0xa : 0x38;
    for (int threads = least_threads; threads <= 1024 * MAX_CLUSTER; threads *= 2)
        for (t.vectors = 1; t.vectors <= 8; t.vectors++) {
            const int64_t holds = (int64_t)threads * t.vectors * t.width;
            const bool shortest = threads == least_threads && steps >> t.vectors;
            if (holds <= f->length || holds > f->length * (sparse ? 9 : 7) / 2 ||
                !(steps >> t.vectors & 1 || shortest))
                continue;
            offer_rung(f, t, threads);
            struct tactic narrower = t; /* where only latency counts, less for each thread to do */
            narrower.width /= 2;
            if (sparse && t.vectors == 1 && threads <= 128 && narrower.width > 1)
                offer_rung(f, narrower, 2 * threads);
        }
}

static void propose(const struct occasion *occasion, struct tactic base) {
    const struct sweep sweep = sweep_of(occasion->job, &base);
    const struct size *size = &occasion->arrangement.call.size;
    struct fitting f = {occasion, size_product(size, sweep.outer_dims),
                        size_product(size, sweep.row_dims), held_bytes(occasion->job, &sweep),
                        false};
    f.few = f.rows * f.length < (int64_t)occasion->device->sm_count << 14 ||
            f.rows <= occasion->device->sm_count;
    struct tactic whole, lenient;
    sweep_cuts(occasion, base, &whole, &lenient);
    const bool peels = lenient.width > whole.width;
    const int least = f.few ? 16 : f.length > 8192 ? 64 : 32, most = 2 * least;
    if (base.apart) {
        offer_holding(&f, peels ? lenient : whole, f.length, most, most, false);
        return;
    }
    offer_thoroughly(&f, peels ? lenient : whole);
    if (peels || lenient.edges == EDGES_PEELED)
        offer_holding(&f, peels ? whole : lenient, f.length, peels ? least : most, most, false);
    offer_ladder(&f, lenient.width > 1 ? lenient : whole, 4);
    whole.width = MIN(whole.width, 2);
    if (f.length < 4 * (int64_t)lenient.width && whole.width > 1 &&
        !f.few) /* peeling such rows leaves hardly a vector */
        offer_ladder(&f, whole, 2);
}

/* CUDA's expf takes several times the instructions of the hardware's. So where the body calls it, a
 * logsumexp takes two rounds and calls it too, if a thread has the registers to keep the results.
 */
static void describe_rounds(const struct writing *w, int pass, struct scope *item) {
    static const char *const parts[] = {"rounds", "uses_fold", "uses_sum", "uses_order",
                                        "uses_limits"};
    const struct job *job = w->job;
    const struct total *const end = job->totals + job->total_count;
    bool suits = w->tactic.vectors * w->tactic.width <= (w->tactic.capped ? 1 : 4) * FEW_ELEMENTS &&
                 !arithmetic_is_fast(job) && snippet_names(job_key(job, "body"), "expf");
    for (const struct total *t = job->totals; t < end; t++)
        suits &= t->pass != pass || text_equal(t->how, "logsumexp");
    for (const struct total *t = job->totals; suits && t < end; t++)
        if (t->pass == pass) {
            struct scope *total = scope_append(item, "in_rounds");
            scope_set(total, "name", "%s", t->name);
            scope_flag(total, "is_first", pass == 0 && t == pass_total(job, 0));
            scope_set(total, "stage", "%d", (int)(t - job->totals));
        }
    for (size_t i = 0; suits && i < LENGTH(parts); i++)
        scope_flag(w->needs, parts[i], true);
}

static void emit(const struct writing *w) {
    const struct job *job = w->job;
    const struct tactic *t = &w->tactic;
    const bool crowded = t->vectors * t->width > FEW_ELEMENTS;
    struct scope scope = {0};
    kernel_describe(w, "int", &scope);
    const bool defers = t->vectors * t->width > FEW_ELEMENTS << !t->capped;
    describe_parts(w, "int", defers, &scope);
    describe_prefetches(w, &scope);
    describe_row_launch(w, &scope);
    if (t->capped)
        describe_registers(
            w, t->vectors * t->width * held_bytes(job, &w->sweep) / 4 + SPARE_REGISTERS, &scope);
    scope_flag(&scope, "writes_elements", array_writes_elements(job));
    for (int pass = 0; pass < array_passes(job); pass++) {
        struct scope *item = add_pass(&scope, pass);
        describe_rounds(w, pass, item);
        for (size_t i = 0; crowded && i < job->argument_count; i++) {
            const int bytes = job->arguments[i].type->bytes;
            if (is_held(job, &w->sweep, i) && bytes < 4)
                scope_set(scope_append(item, "repacked"), "arg", "%s", job->arguments[i].name);
        }
    }
    kernel_add(w, "", "array_held.cu", &scope);
}

static void narrate(const struct tactic *t, const struct plan *launches, struct size size,
                    struct text *out) {
    text_addf(out, "Each row of %" PRId64 " elements is read once, and stays in the registers of ",
              size_product(&size, launches->domain.stretches[STRETCH_ROW].dims));
    narrate_row_threads(t, out);
    text_addf(out,
              " Each thread holds %d %s of %d, so this variant takes rows of up to %" PRId64 ".",
              t->vectors, t->vectors == 1 ? "vector" : "vectors", t->width,
              launches->domain.stretches[STRETCH_ROW].most);
}

const struct schedule schedule_rows = {.applies = rows_apply,
                                       .refuses = cluster_refusal,
                                       .propose = propose,
                                       .plan = plan,
                                       .emit = emit,
                                       .narrate = narrate};
