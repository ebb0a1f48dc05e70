/* The scan schedule: the threads of a row scan it tile by tile. With row_blocks, each block first
 * totals its part, so that the blocks after it know where to start. */
#include <inttypes.h>
#include <stdlib.h>

#include "generate/schedule.h"

enum { NOTE_BYTES = 32 << 10 };

bool scans_run_both_ways(const struct job *job) {
    int ways = 0;
    for (size_t i = 0; i < job->total_count; i++)
        ways |= job->totals[i].running << job->totals[i].reverse;
    return ways == 3;
}

/* One block would write an inout of the row while others have yet to read it. */
bool scans_can_share(const struct job *job) {
    bool can = job->total_count && !scans_run_both_ways(job);
    for (size_t i = 0; i < job->total_count; i++)
        can &= job->totals[i].running;
    for (const struct argument *a = job->arguments; a < job->arguments + job->argument_count; a++)
        can &= a->role != ROLE_INOUT || argument_is_whole(job, a);
    return can;
}

void scan_group(const struct job *job, struct sweep *sweep) {
    if (rows_are_dense(job))
        sweep_add(sweep, job->along, true);
    else
        columns_group(job, sweep);
}

static bool lies_across(const struct job *job, const struct sweep *sweep) {
    return !(sweep->inner & job->along);
}

static bool shares(const struct tactic *t) {
    return t->schedule == SCHEDULE_relay || t->row_blocks > 1;
}

const char *scan_refusal(const struct job *job, const struct tactic *t, const struct sweep *sweep) {
    if (t->edges != EDGES_NONE)
        return "scans take edges=none";
    if (shares(t) && !scans_can_share(job))
        return "blocks can share a row only if all totals are scans in one direction, and no inout "
               "is of the whole row";
    if (shares(t) &&
        (t->row_threads < LEAST_RELAY_SEATS || t->row_blocks > t->row_threads * t->row_threads))
        return "for blocks to share a row, row_threads must be at least 8, and its square at least "
               "row_blocks";
    if (lies_across(job, sweep))
        return columns_refusal(job, t, sweep);
    return shares(t) && t->block != t->row_threads
               ? "for blocks to share a row, block_size must be row_threads"
               : NULL;
}

/* For how many tiles of a row there is room to note the totals before them. */
static int note_count(const struct job *job) {
    int bytes = 0;
    for (int pass = 0; pass < array_passes(job); pass++)
        bytes += pass_bytes(job, pass);
    return NOTE_BYTES / MAX(bytes, 1);
}

static const char *index_type(const struct job *job, const struct tactic *t,
                              const struct sweep *sweep) {
    const bool any_length =
        t->schedule == SCHEDULE_general || (t->row_blocks > 1 && !lies_across(job, sweep));
    return any_length ? "long long" : "int";
}

void scan_plan(const struct job *job, const struct tactic *t, const struct sweep *sweep,
               struct plan *result) {
    const bool across = lies_across(job, sweep);
    struct stretch *stretches = result->domain.stretches;
    if (across)
        columns_plan_step(t, sweep, result);
    else
        plan_by_rows(t, sweep, result->steps);
    const int64_t tile = result->steps[0].tile[across];
    result->steps[0].folded = t->row_blocks;
    result->spares_scratch = !shares(t);
    if (scans_run_both_ways(job) && t->schedule == SCHEDULE_general)
        result->domain.sizes.most[last_dim(job->along)] = note_count(job) * tile;
    else if (text_equal(index_type(job, t, sweep), "int"))
        stretches[STRETCH_ROW].most = scans_run_both_ways(job) ? tile : LONGEST_BRIEF_ROW;
    if (shares(t))
        stretches[STRETCH_REST] =
            (struct stretch){.dims = all_dims(job) & ~job->along,
                             .most = MIN(RELAY_SLOTS / t->row_blocks, MOST_SHARED_ROWS)};
}

static void offer_along(const struct occasion *occasion, struct tactic t, bool thorough) {
    const struct job *job = occasion->job;
    const struct size *size = &occasion->arrangement.call.size;
    const int64_t count = size_product(size, job->along) / t.width,
                  rows = size_product(size, all_dims(job) & ~job->along);
    const bool starves = scans_can_share(job) && rows < 16 && count > 1 << 15;
    const int most = MIN(MAX(32 / t.width, 1), 8);
    for (t.vectors = thorough ? 1 : (most + 1) / 2; !starves && t.vectors <= most;
         t.vectors *= thorough ? 2 : 4) {
        const int whole = doubling_for(ceiling_of(count, t.vectors), 1, 1024);
        for (t.row_threads = whole;
             t.row_threads >= (thorough && t.vectors > 1 ? MIN(whole, 128) : whole);
             t.row_threads /= 2) {
            t.block = MAX(t.row_threads, 128);
            occasion_offer(occasion, t);
        }
    }
    t.vectors = MAX(most / 2, 1);
    t.block = t.row_threads = 256;
    t.row_blocks = doubling_for(MIN(4 * occasion->device->sm_count / rows, count / 2048), 1, 1024);
    if (t.row_blocks > 2)
        occasion_offer(occasion, t);
}

static void offer_across(const struct occasion *occasion, struct tactic t, int block, int bytes) {
    const int64_t length = size_product(&occasion->arrangement.call.size, occasion->job->along);
    const int sms = occasion->device->sm_count;
    t.vectors = (int)MIN(t.vectors, length);
    columns_fit(occasion, &t, block, bytes);
    const int64_t blocks = columns_blocks(occasion, &t),
                  tiles = length / ((int64_t)t.row_threads * t.vectors);
    if (scans_can_share(occasion->job) && blocks < sms / 4 && t.row_threads >= LEAST_RELAY_SEATS)
        t.row_blocks =
            doubling_for(MIN(2 * sms / blocks, tiles / 2), 1, t.row_threads * t.row_threads);
    occasion_offer(occasion, t);
}

static void propose(const struct occasion *occasion, struct tactic base) {
    struct tactic t, lenient;
    sweep_cuts(occasion, base, &t, &lenient);
    if (rows_are_dense(occasion->job)) {
        offer_along(occasion, t, !base.apart);
        offer_along(occasion, base, false); /* for any length and alignment */
        return;
    }
    base.vectors = 8;
    offer_across(occasion, base, 512, 128);
    t.width = MIN(t.width, 4);
    for (t.vectors = t.width > 1 ? 4 : 8; t.vectors * t.width <= 32 && t.vectors <= MAX_VECTORS;
         t.vectors *= 2)
        for (int block = 256; block <= (base.apart ? 256 : 1024); block *= 2)
            for (int bytes = 32; bytes <= 128; bytes *= 2)
                offer_across(occasion, t, block, bytes);
}

static void add_scan(const struct job *job, int pass, struct scope *scope, const char *list) {
    struct scope *item = scope_append(scope, list);
    scope_set(item, "pass", "%d", pass);
    scope_flag(item, "is_running", pass_total(job, pass)->running);
    scope_set(item, "reverse", pass_total(job, pass)->reverse ? "true" : "false");
    scope_set(item, "slot_bytes", "%d", pass_bytes(job, pass));
    scope_set(item, "parts_at", "%" PRId64, scratch_relay_at(job, pass, false));
    scope_set(item, "groups_at", "%" PRId64, scratch_relay_at(job, pass, true));
}

/* One loop over the tiles, for a pass or after the last of them for the body. It does the scans
 * before that pass again, and so runs their way. */
static void add_sweep(const struct job *job, int pass, struct scope *scope) {
    struct scope *item = scope_append(scope, "sweeps");
    const bool is_body = pass == array_passes(job);
    bool reverse = false;
    for (int earlier = 0; earlier < pass + !is_body; earlier++)
        if (pass_total(job, earlier)->running) {
            reverse = pass_total(job, earlier)->reverse;
            if (earlier < pass)
                add_scan(job, earlier, item, "scans");
        }
    if (!is_body)
        add_scan(job, pass, item, "own_pass");
    scope_set(item, "purpose", is_body ? "the scans and the body" : "the totals of pass %d", pass);
    scope_set(item, "tile", reverse ? "tiles - 1 - turn" : "turn");
    scope_set(item, "ahead", reverse ? "-=" : "+=");
}

/* A block asks for its own next tile, or in a relay for that of a block that is yet to start. */
static void describe_prefetches_ahead(const struct writing *w, struct scope *scope) {
    const struct tactic *t = &w->tactic;
    for (size_t i = 0; i < w->job->argument_count; i++) {
        const struct argument *argument = &w->job->arguments[i];
        if (w->sweep.manners[i] != MANNER_DENSE || argument->role == ROLE_OUTPUT)
            continue;
        set_taken(append_array(scope, "prefetches_ahead", argument), "offset",
                  &(struct text){.data = kernel_offset(w, argument, "vector")});
        scope_flag(w->needs, "prefetching", true);
    }
    const bool relay = t->schedule == SCHEDULE_relay;
    scope_set(scope, "prefetch_end", relay ? "tiles" : "end");
    scope_set(scope, "lead", relay && lies_across(w->job, &w->sweep) ? "%d / strips + 1" : "%d",
              t->lead);
}

void scan_emit(const struct writing *w) {
    const struct job *job = w->job;
    const struct tactic *t = &w->tactic;
    const bool across = lies_across(job, &w->sweep), general = t->schedule == SCHEDULE_general,
               relay = t->schedule == SCHEDULE_relay, notes = general && scans_run_both_ways(job);
    const char *index = index_type(job, t, &w->sweep);
    const int rows = t->block / t->row_threads * (across ? t->width : 1);
    struct scope scope = {0};
    kernel_describe(w, index, &scope);
    describe_parts(w, index, false, &scope);
    kernel_set_totals(&scope, "known[k][lane]");
    describe_prefetches_ahead(w, &scope);
    for (int pass = 0; pass < array_passes(job); pass++) {
        add_pass(&scope, pass);
        if (pass_total(job, pass)->running)
            add_scan(job, pass, &scope, "running");
        if (!pass_total(job, pass)->running || notes || t->row_blocks > 1)
            add_sweep(job, pass, &scope);
    }
    add_sweep(job, array_passes(job), &scope);
    if (notes)
        scope_set(&scope, "notes", "%d", note_count(job));
    scope_flag(&scope, "columns", across);
    scope_flag(&scope, "general", general);
    scope_flag(&scope, "relay", relay);
    scope_flag(&scope, "shares", shares(t));
    scope_flag(&scope, "has_row_outputs", job_has_row_outputs(job));
    scope_set(&scope, "launch", "Launch %s of %d threads for each %s%s.",
              label_count(t->row_blocks, "block").text, t->block, relay ? "tile of " : "",
              rows > 1 ? label_count(rows, "row").text
              : relay  ? "a row"
                       : "row");
    scope_flag(w->needs, "teams", true);
    scope_flag(w->needs, "scans", true);
    scope_flag(w->needs, "cascades", true);
    scope_flag(w->needs, across ? "across_vectors" : "along_vectors", true);
    if (shares(t))
        scope_flag(w->needs, "relays", true);
    kernel_add(w, "", "array_scan.cu", &scope);
}

static void narrate(const struct tactic *t, const struct plan *launches, struct size size,
                    struct text *out) {
    const struct step *step = launches->steps;
    text_addf(out,
              "Each row of %" PRId64 " elements is scanned by %s in tiles of %" PRId64
              ", and its totals are carried from one tile to the next.",
              size_product(&size, launches->domain.stretches[STRETCH_ROW].dims),
              label_count(t->row_threads, "thread").text,
              step->covers[0] ? step->tile[1] : step->tile[0] / t->row_blocks);
    if (step->covers[0])
        text_addf(out,
                  " The rows lie across the memory, so a block takes %" PRId64 " side by side.",
                  step->tile[0]);
    if (t->row_blocks > 1)
        text_addf(out,
                  " %d blocks share a row, and each reads its part twice: first for the total that "
                  "the others need.",
                  t->row_blocks);
}

const struct schedule schedule_scan = {array_scans, NULL,      scan_refusal, propose,
                                       scan_plan,   scan_emit, narrate,      scan_group};
