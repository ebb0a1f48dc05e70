#include "run/budget/timed.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "run/budget/pace.h"
#include "run/journal.h"
#include "run/trial.h"

enum { USUAL_BATCH = 24, MOST_WAITING = 96, SAMPLED_POINTS = 32 };

/* A proposal that has not been tried. */
struct bid {
    struct variant *variant;
    double seconds;
    bool seated;
};

struct lineup {
    struct session *session;
    struct stage *stage;
    struct search *search;
    struct bid *bids;
    size_t count;
    size_t listed;  /* of the search's proposals */
    bool exhausted; /* it has no more */
    struct expense running;
    double usual_s;
};

/* The cores share the compiles, but that does not bring any one of them sooner. */
static double price_s(const struct lineup *lineup, uint64_t point) {
    const struct session *session = lineup->session;
    struct compiler *compiler = session->toolchain.compiler;
    const double run_s = expense_of(&lineup->running, point);
    if (!compiler || compiler_has(compiler, point))
        return run_s;
    const double compile_s = expense_of(&session->pace.compiling, point);
    const bool in_time = clock_now_s() + compile_s < session->pace.deadline_s;
    return run_s + compile_s / (in_time ? compiler_jobs(compiler) : 1);
}

static double relative_price(void *context, uint64_t point) {
    const struct lineup *lineup = context;
    return price_s(lineup, point) / lineup->usual_s;
}

static void brief_search(struct lineup *lineup) {
    const struct pool *pool = &lineup->stage->pool;
    double sum = 0;
    for (uint64_t state = 0; state < SAMPLED_POINTS;)
        sum += log(price_s(lineup, pool->points[random_below(&state, pool->count)]));
    lineup->usual_s = exp(sum / SAMPLED_POINTS);
    lineup->search->time_spent = pace_spent(&lineup->session->pace);
}

static int cheapest_first(const void *a, const void *b) {
    const struct bid *x = a, *y = b;
    return x->seconds != y->seconds ? ORDER(x->seconds, y->seconds)
                                    : ORDER(x->variant->number, y->variant->number);
}

static void list_proposals(struct lineup *lineup, bool seated) {
    for (; lineup->listed < lineup->search->proposed_count; lineup->listed++) {
        const uint64_t point = lineup->search->proposed[lineup->listed];
        *PUSH(lineup->bids, lineup->count) = (struct bid){
            variants_at(&lineup->session->variants, point), price_s(lineup, point), seated};
    }
}

static bool request(struct lineup *lineup, size_t first, gt_error *err) {
    bool ok = true;
    for (size_t i = first; ok && i < lineup->count; i++)
        ok = trial_request(lineup->session, lineup->bids[i].variant, &(struct trial){0}, err);
    return ok;
}

static size_t batch_of(const struct search *search) {
    return search->strategy->batch ? search->strategy->batch : USUAL_BATCH;
}

/* Until more than `lead` wait for their trials. */
static bool top_up(struct lineup *lineup, size_t lead, gt_error *err) {
    const size_t first = lineup->count;
    while (!lineup->exhausted && lineup->count <= MIN(lead, MOST_WAITING)) {
        brief_search(lineup);
        if (!search_propose(lineup->search, batch_of(lineup->search), err))
            return false;
        lineup->exhausted = lineup->listed == lineup->search->proposed_count;
        list_proposals(lineup, false);
    }
    if (lineup->count > first)
        mem_sort(lineup->bids + first, lineup->count - first, sizeof *lineup->bids, cheapest_first);
    return request(lineup, first, err);
}

static bool is_compiled(const struct variant *variant) {
    return !variant->code || code_is_done(variant->code);
}

/* A trial is at least two launches, to verify and to time, of a kernel no faster than the best. */
static bool fits(const struct lineup *lineup, const struct variant *variant) {
    const struct stage *stage = lineup->stage;
    const double trial_s =
        fmax(expense_of(&lineup->running, variant->point), 2e-6 * stage->best_us);
    return stage->best_cost == 0 || clock_now_s() + trial_s < pace_screening_end_s(lineup->session);
}

static struct variant *take_ready(struct lineup *lineup) {
    for (struct bid *bid = lineup->bids; bid < lineup->bids + lineup->count; bid++) {
        struct variant *variant = bid->variant;
        if (is_compiled(variant) && (bid->seated || fits(lineup, variant))) {
            memmove(bid, bid + 1, (--lineup->count - (size_t)(bid - lineup->bids)) * sizeof *bid);
            return variant;
        }
    }
    return NULL;
}

/* While the proposals compile, the GPU has time for what was compiled for other sizes. */
static bool take_spare(struct lineup *lineup, struct variant **spare, gt_error *err) {
    const struct variants *variants = &lineup->session->variants;
    for (size_t i = 0; i < variants->count; i++) {
        struct variant *variant = variants->items[i];
        size_t position = SIZE_MAX;
        if (!variant->code || variant->code->state != CODE_READY ||
            search_is_taken(lineup->search, variant->point) ||
            (*spare && (*spare)->lag <= variant->lag) || !fits(lineup, variant))
            continue;
        if (!pool_admit(&lineup->stage->pool, variant->point, &position, err))
            return false;
        *spare = position == SIZE_MAX ? *spare : variant;
    }
    if (*spare) {
        search_take(lineup->search, (*spare)->point);
        lineup->listed++;
    }
    return true;
}

static bool try_variant(struct lineup *lineup, struct variant *variant, gt_error *err) {
    struct session *session = lineup->session;
    if (variant->code && variant->code->seconds > 0 && !variant->priced)
        expense_learn(&session->pace.compiling, variant->point, variant->code->seconds);
    variant->priced = true;
    const double started_s = clock_now_s();
    session->pace.trying = variant;
    session_progress(session, "trying", lineup->stage->result->evaluated, 0);
    if (!trial_add(session, lineup->search, &variant->point, 1, err))
        return false;
    session->pace.trying = NULL;
    /* The first sets up what the others find ready. */
    if (lineup->stage->result->evaluated == 1)
        pace_restart_size(&session->pace);
    else if (!variant->code || variant->code->state == CODE_READY)
        expense_learn(&lineup->running, variant->point, clock_now_s() - started_s);
    return true;
}

static size_t count_compiling(const struct lineup *lineup) {
    size_t count = 0;
    for (size_t i = 0; i < lineup->count; i++)
        count += !is_compiled(lineup->bids[i].variant);
    return count;
}

/* With the GPU idle, a core that is idle too gets a proposal, however far ahead that is. */
static bool await_code(struct lineup *lineup, gt_error *err) {
    struct session *session = lineup->session;
    struct compiler *compiler = session->toolchain.compiler;
    session_progress(session, "compiling", lineup->stage->result->evaluated, 0);
    return (count_compiling(lineup) >= (size_t)compiler_jobs(compiler) ||
            top_up(lineup, lineup->count, err)) &&
           journal_save(session, false, err) && compiler_advance(compiler, 0.02, err);
}

/* A size goes on until one config has passed, so that there is an answer. */
static bool goes_on(const struct lineup *lineup) {
    return lineup->stage->best_cost == 0 || (lineup->count && lineup->bids[0].seated) ||
           clock_now_s() < pace_screening_end_s(lineup->session);
}

static bool try_all(struct lineup *lineup, gt_error *err) {
    struct session *session = lineup->session;
    const size_t lead = search_lead(lineup->search, batch_of(lineup->search));
    while (goes_on(lineup)) {
        if (!pace_check(session, err) || !top_up(lineup, lead, err))
            return false;
        if (!lineup->count)
            break;
        if (!trial_prepare(session, lineup->stage, err))
            return false;
        if (lineup->stage->result->skipped)
            break;
        struct variant *variant = take_ready(lineup);
        if (!variant && !take_spare(lineup, &variant, err))
            return false;
        if (!variant && !count_compiling(lineup))
            break;
        if (!(variant ? try_variant(lineup, variant, err) : await_code(lineup, err)))
            return false;
    }
    return true;
}

/* What passed before the cutoff still gives a winner. */
static bool excuse(struct session *session, gt_error *err) {
    if (!pace_has_cut(&session->pace, err) || session->stage->best_cost == 0)
        return false;
    session_notice(session, "%s", err->message);
    session->pace.trying = NULL;
    error_clear(err);
    return true;
}

static void note_lags(const struct stage *stage) {
    for (size_t i = 0; stage->best_cost > 0 && i < stage->entry_count; i++) {
        const double cost = trial_cost(&stage->entries[i]->candidate.trial);
        stage->entries[i]->variant->lag = cost > 0 ? cost / stage->best_cost : INFINITY;
    }
}

bool timed_screening(struct session *session, struct stage *stage, struct search *search,
                     gt_error *err) {
    struct lineup lineup = {session, stage, .search = search};
    /* Larger values mostly mean more code, as with tiles and unrolling. */
    if (!session->pace.compiling.space)
        expense_open(&session->pace.compiling, &session->job->space, 0.3, 1.5);
    expense_open(&lineup.running, &session->job->space, 1e-3, 1);
    search->expense = relative_price;
    search->expense_context = &lineup;
    const bool all_tried = stage->pool.complete && search->seen_count >= stage->pool.count;
    bool ok = all_tried || toolchain_start(&session->toolchain, err);
    list_proposals(&lineup, true);
    ok = ok && request(&lineup, 0, err) && (try_all(&lineup, err) || excuse(session, err));
    if (ok && lineup.count && stage->best_cost > 0 && !stage->result->evaluated &&
        !session->pace.ran_out && session->result->size_count == 1)
        session_notice(session,
                       "no new config was ready in time at size %s; give a longer --budget",
                       size_label(stage->tuning.size).text);
    if (session->toolchain.compiler)
        compiler_shelve(session->toolchain.compiler);
    note_lags(stage);
    search->expense = NULL;
    search->expense_context = NULL;
    expense_close(&lineup.running);
    free(lineup.bids);
    return ok;
}
