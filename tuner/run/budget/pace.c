#include "run/budget/pace.h"

#include "base/clock.h"
#include "base/process.h"

/* Of the tenth and the second by which a budget may be passed, the rest is for shutting down. */
static const double grace_part = 0.08, grace_s = 0.6;
/* Of a size's time, at most, for its final; and as much for the PTX of the winners. */
static const double closing_part = 0.25;
/* What a final that measures energy takes, and the most of a size's time that it gets. */
static const double metering_s = 11, metering_part = 0.6;
/* Enough for the screening of a few quick kernels, or for their final. */
static const double moment_s = 0.15;
static const double tick_s = 0.05;

double pace_cutoff_s(double started_s, double budget_s) {
    return budget_s > 0 ? started_s + budget_s * (1 + grace_part) + grace_s : 0;
}

void pace_open(struct session *session) {
    const struct budget *budget = &session->options->budget;
    struct pace *pace = &session->pace;
    if (budget->seconds <= 0)
        return;
    pace->deadline_s = clock_now_s() + budget->seconds;
    pace->cutoff_s = budget->cutoff_s;
    session->progress.budget_s = budget->seconds;
}

void pace_close(struct pace *pace) {
    expense_close(&pace->compiling);
}

bool pace_is_spent(const struct pace *pace) {
    return pace->deadline_s > 0 && clock_now_s() > pace->deadline_s;
}

void pace_begin_size(struct pace *pace, size_t sizes_left) {
    pace->sizes_left = sizes_left;
    pace->size_started_s = clock_now_s();
    pace->share_s = MAX(pace->deadline_s - pace->size_started_s, 0) / (double)sizes_left;
    pace->size_ends_s = pace->size_started_s + pace->share_s;
}

void pace_restart_size(struct pace *pace) {
    if (pace->restarted)
        return;
    pace->restarted = true;
    pace_begin_size(pace, pace->sizes_left);
    pace->share_s = MAX(pace->share_s, moment_s);
    pace->size_ends_s = pace->size_started_s + pace->share_s;
}

double pace_spent(const struct pace *pace) {
    return MIN((clock_now_s() - pace->size_started_s) / MAX(pace->share_s, 1e-9), 1);
}

/* A quick kernel is sampled in a train of some 32 launches, of up to 2 ms, after a flush. */
static double sample_s(double kernel_us) {
    return 1e-6 * (MAX(kernel_us, MIN(32 * kernel_us, 2000)) + 100);
}

static double expected_final_s(const struct stage *stage) {
    enum { QUICK_SAMPLES = 250, SLOW_SAMPLES = 30, SLOW_US = 2000 };
    const size_t samples = stage->best_us < SLOW_US ? MIN(15 * stage->entry_count, QUICK_SAMPLES)
                                                    : MIN(5 * stage->entry_count, SLOW_SAMPLES);
    return (double)samples * sample_s(stage->best_us);
}

double pace_screening_end_s(const struct session *session) {
    const struct pace *pace = &session->pace;
    const double most_s = closing_part * pace->share_s;
    const bool closes = session->bench->live && !session->options->screening_only;
    const double final_s = closes ? expected_final_s(session->stage) : 0;
    /* The PTX takes a round of compiling. That of the last signature may use the grace. */
    const struct compiler *compiler = session->toolchain.compiler;
    const double spare_s =
        session->options->more_signatures ? 0 : pace->cutoff_s - pace->deadline_s;
    const double ptx_s =
        pace->sizes_left == 1 && compiler ? compiler_variant_s(compiler) - spare_s / 2 : 0;
    const double closing_s = closes && stage_is_metered(session->stage)
                                 ? MIN(metering_s, metering_part * pace->share_s)
                                 : MIN(final_s, most_s);
    return MIN(pace->size_ends_s - closing_s - (ptx_s < most_s ? MAX(ptx_s, 0) : 0),
               pace->cutoff_s - moment_s);
}

void pace_begin_final(struct pace *pace) {
    pace->size_ends_s =
        MAX(pace->size_ends_s, clock_now_s() + closing_part * pace->share_s) + moment_s;
}

bool pace_allows(const struct pace *pace, double kernels_us) {
    return pace->deadline_s <= 0 ||
           clock_now_s() + 1e-6 * kernels_us < MIN(pace->size_ends_s, pace->cutoff_s);
}

static bool fail_late(struct session *session, gt_error *err) {
    const struct variant *variant = session->pace.trying;
    session->pace.ran_out = true;
    if (!variant)
        return gt_fail_as(err, ERROR_NO_RESULT,
                          "the time budget ran out while %s, so the search is incomplete; give a "
                          "longer --budget, which reuses the code that has compiled",
                          session->progress.activity);
    struct config config;
    space_config(&session->job->space, variant->point, &config);
    const char *label = arena_own(&session->arena, config_label(&config));
    return gt_fail_as(err, ERROR_NO_RESULT,
                      "the time budget ran out while trying %s, so the search is incomplete; give "
                      "a longer --budget, or if that config hangs, a --timeout well within it",
                      label);
}

bool pace_check(void *context, gt_error *err) {
    struct session *session = context;
    const struct progress *progress = &session->progress;
    const double now_s = clock_now_s();
    if (!progress->activity) /* the GPU is still being found */
        return stop_check(err);
    if (now_s > session->pace.shown_at_s + tick_s)
        session_progress(session, progress->activity, progress->done, progress->total);
    return stop_check(err) && (session->pace.cutoff_s <= 0 || now_s < session->pace.cutoff_s ||
                               fail_late(session, err));
}

bool pace_has_cut(const struct pace *pace, const gt_error *err) {
    return pace->ran_out && err->kind == ERROR_NO_RESULT;
}
