/* Scouting gives one window to each of the configs that may yet cost least, and learns from it what
 * similar ones draw. The best of those then get several, in rounds whose order alternates. */
#include "run/final/metered.h"

#include <math.h>

#include "base/clock.h"
#include "base/process.h"
#include "run/final/samples.h"
#include "run/rating.h"
#include "run/trial.h"
#include "search/race.h"

enum { MOST_SCOUTED = 9, MOST_FINALISTS = 4, MOST_ROUNDS = 4, TIME_SAMPLES = 5 };

static const double warm_up_s = 0.6;
/* The winner may cost `margin` more than the cheapest. The noise includes that, so that whatever
 * another run may elect is a tie in this one, and since windows seconds apart agree better than
 * runs do. */
static const double margin = 0.01, unknown_noise = 0.05, time_noise = 0.003;

struct contest {
    struct session *session;
    struct entry **field; /* the scouted come first, and of those in the end the finalists */
    size_t count, scouted, finalists;
    struct entry *fastest;
    double deadline_s, window_s; /* the latter is what the latest took, all told */
    struct draw draws[MOST_ROUNDS][MOST_FINALISTS];
    int rounds;
    bool warm, cut_short, unexplored;
    double noise, drift; /* the finalists' energy in the rounds, over that in scouting */
};

static struct trial *trial_of(struct entry *entry) {
    return &entry->candidate.trial;
}

static bool has_time_for(struct contest *contest, size_t windows) {
    const bool has = clock_now_s() + (double)windows * contest->window_s <= contest->deadline_s;
    contest->cut_short |= !has;
    return has;
}

static bool take_window(struct contest *contest, struct entry *entry, struct draw *draw,
                        gt_error *err) {
    struct bench *bench = contest->session->bench;
    const double extra_s = contest->warm || contest->deadline_s < clock_now_s() + 3 ? 0 : warm_up_s;
    const double started_s = clock_now_s();
    if (trial_of(entry)->outcome != TRIAL_OK)
        return true;
    const bool ok =
        stop_check(err) && bench->calls->meter(bench, &entry->candidate, extra_s, draw, err);
    contest->window_s = clock_now_s() - started_s - extra_s;
    contest->warm = true;
    return ok;
}

/* One from an earlier run is verified again, as this run has compiled it. */
static bool scout(struct contest *contest, struct entry *entry, gt_error *err) {
    struct session *session = contest->session;
    struct candidate *candidate = &entry->candidate;
    struct runner runner = {0};
    session_progress(session, "metering", contest->scouted, MOST_SCOUTED + MOST_ROUNDS);
    if (!entry->checked && !trial_check(session, entry, err))
        return false;
    if (!samples_time(session, candidate, TIME_SAMPLES, &runner, err))
        return false;
    candidate->trial.spread = runner.spread;
    candidate->trial.samples = runner.samples;
    return take_window(contest, entry, &candidate->trial.draw, err) &&
           (candidate->trial.outcome != TRIAL_OK || rating_set(session, entry, err));
}

/* The least that it could cost, were its draw off by that share in either direction. */
static bool cost_at_best(const struct contest *contest, struct entry *entry, struct draw draw,
                         double share, double *least, gt_error *err) {
    *least = INFINITY;
    for (int corner = 0; corner < 4; corner++) {
        const double by = corner & 1 ? 1 + share : 1 / (1 + share);
        const double time_by = corner & 2 ? 1 + time_noise : 1 - time_noise;
        double cost = 0;
        if (!rating_cost(contest->session, entry, time_by * trial_of(entry)->time_us,
                         (struct draw){by * draw.energy_uj, by * draw.watts}, &cost, err))
            return false;
        *least = MIN(*least, cost);
    }
    return true;
}

/* The position of the next to scout, or `count` if none could beat those that were. */
static bool find_promising(const struct contest *contest, size_t *next, gt_error *err) {
    struct power_model model;
    double bar = INFINITY;
    rating_learn_power(contest->session, &model);
    for (size_t i = 0; i < contest->scouted; i++)
        bar = MIN(bar, trial_of(contest->field[i])->cost);
    *next = contest->count;
    for (size_t i = contest->scouted; i < contest->count; i++) {
        struct entry *entry = contest->field[i];
        const struct power_guess guess =
            power_predict(&model, entry->variant->point, trial_of(entry)->time_us);
        double hope = 0;
        if (!cost_at_best(contest, entry, guess.draw, guess.doubt, &hope, err))
            return false;
        if (hope < bar) {
            bar = hope;
            *next = i;
        }
    }
    return true;
}

static void swap(struct entry **a, struct entry **b) {
    struct entry *kept = *a;
    *a = *b;
    *b = kept;
}

/* The winner for time if there is one, so that what energy saves can be set against it. */
static size_t find_fastest(const struct contest *contest, int64_t time_winner_id) {
    size_t best = 0;
    for (size_t i = 0; i < contest->count; i++) {
        if (time_winner_id && contest->field[i]->variant->id == time_winner_id)
            return i;
        if (trial_of(contest->field[i])->time_us < trial_of(contest->field[best])->time_us)
            best = i;
    }
    return best;
}

static bool scout_field(struct contest *contest, gt_error *err) {
    struct session *session = contest->session;
    db_begin_read(session->db);
    const int64_t time_winner_id =
        db_time_winner(session->db, session->series, &session->stage->tuning);
    if (!db_end(session->db, err))
        return false;
    while (contest->scouted < contest->count) {
        size_t next = find_fastest(contest, time_winner_id);
        if (contest->scouted && !find_promising(contest, &next, err))
            return false;
        contest->unexplored = next < contest->count && contest->scouted == MOST_SCOUTED;
        if (next == contest->count || contest->unexplored ||
            (contest->scouted && !has_time_for(contest, MAX(1, 2 * contest->scouted - 2))))
            break;
        struct entry **place = &contest->field[contest->scouted];
        swap(place, &contest->field[next]);
        if (!scout(contest, *place, err))
            return false;
        if (trial_of(*place)->outcome != TRIAL_OK)
            swap(place, &contest->field[--contest->count]);
        else if (!contest->scouted++)
            contest->fastest = *place;
    }
    return true;
}

static int cheapest_first(const void *a, const void *b) {
    const struct entry *x = *(struct entry *const *)a, *y = *(struct entry *const *)b;
    const int order = ORDER(x->candidate.trial.cost, y->candidate.trial.cost);
    return order ? order : ORDER(x->variant->point, y->variant->point);
}

static void choose_finalists(struct contest *contest) {
    mem_sort(contest->field, contest->scouted, sizeof(struct entry *), cheapest_first);
    contest->finalists = MIN(contest->scouted, MOST_FINALISTS);
    for (size_t i = contest->finalists; i < contest->scouted; i++)
        if (contest->field[i] == contest->fastest)
            swap(&contest->field[i], &contest->field[contest->finalists - 1]);
}

/* Gives each finalist the mean of its windows. */
static bool tally(struct contest *contest, gt_error *err) {
    double logs[MOST_ROUNDS * MOST_FINALISTS], drift = 0;
    for (size_t i = 0; i < contest->finalists; i++) {
        struct draw *mean = &trial_of(contest->field[i])->draw;
        drift -= log(mean->energy_uj);
        *mean = (struct draw){0};
        for (int round = 0; round < contest->rounds; round++) {
            const struct draw draw = contest->draws[round][i];
            mean->energy_uj += draw.energy_uj / contest->rounds;
            mean->watts += draw.watts / contest->rounds;
            logs[(size_t)round * contest->finalists + i] = log(draw.energy_uj);
        }
        drift += log(mean->energy_uj);
        if (!rating_set(contest->session, contest->field[i], err))
            return false;
    }
    contest->drift *= exp(drift / (double)contest->finalists);
    if (contest->rounds > 1)
        contest->noise = margin + race_noise(logs, contest->rounds, contest->finalists);
    return true;
}

/* Sets the finalists' standings, and counts those that tie with the cheapest, itself included. */
static bool place_finalists(struct contest *contest, double *least, size_t *tied, gt_error *err) {
    *least = INFINITY;
    *tied = 0;
    for (size_t i = 0; i < contest->finalists; i++)
        *least = MIN(*least, trial_of(contest->field[i])->cost);
    for (size_t i = 0; i < contest->finalists; i++) {
        struct trial *trial = trial_of(contest->field[i]);
        double hope = 0;
        if (!cost_at_best(contest, contest->field[i], trial->draw, contest->noise, &hope, err))
            return false;
        trial->standing = MIN(hope, trial->cost) <= *least ? STANDING_TIED : STANDING_FINALIST;
        trial->noise = contest->noise;
        *tied += trial->standing == STANDING_TIED;
    }
    return true;
}

/* A finalist that fails leaves, and the rounds begin again without it. */
static bool run_round(struct contest *contest, gt_error *err) {
    const size_t count = contest->finalists;
    session_progress(contest->session, "metering", MOST_SCOUTED + (size_t)contest->rounds,
                     MOST_SCOUTED + MOST_ROUNDS);
    for (size_t turn = 0; turn < count; turn++) {
        const size_t i = contest->rounds % 2 ? count - 1 - turn : turn;
        if (!take_window(contest, contest->field[i], &contest->draws[contest->rounds][i], err))
            return false;
        if (trial_of(contest->field[i])->outcome != TRIAL_OK) {
            trial_of(contest->field[i])->standing = STANDING_DROPPED;
            swap(&contest->field[i], &contest->field[--contest->scouted]);
            swap(&contest->field[contest->scouted], &contest->field[--contest->count]);
            choose_finalists(contest);
            contest->rounds = 0;
            contest->noise = unknown_noise;
            return true;
        }
    }
    contest->rounds++;
    return tally(contest, err);
}

static bool run_rounds(struct contest *contest, double *least, gt_error *err) {
    choose_finalists(contest);
    for (size_t tied = 0; place_finalists(contest, least, &tied, err);) {
        if (!contest->finalists || contest->rounds == MOST_ROUNDS ||
            (contest->rounds == 2 && tied == 1) || !has_time_for(contest, contest->finalists))
            return true;
        if (!run_round(contest, err))
            return false;
    }
    return false;
}

/* The simplest of the ties that cost next to nothing more, so that reruns tend to agree. */
static struct entry *elect(const struct contest *contest, double least) {
    const struct job *job = contest->session->job;
    struct entry *winner = NULL;
    for (size_t i = 0; i < contest->finalists; i++) {
        struct entry *entry = contest->field[i];
        if (trial_of(entry)->standing == STANDING_TIED &&
            trial_of(entry)->cost <= least * (1 + margin) &&
            (!winner || job_complexity(job, entry->variant->point) <
                            job_complexity(job, winner->variant->point)))
            winner = entry;
    }
    return winner;
}

/* The others' costs are estimates, which must not displace the winner wherever costs are compared.
 * One that comes within twice the noise has not been told from it, and so is a tie. */
static bool place_others(struct contest *contest, const struct trial *winner, gt_error *err) {
    for (size_t i = contest->finalists; i < contest->scouted; i++) {
        trial_of(contest->field[i])->draw.energy_uj *= contest->drift;
        trial_of(contest->field[i])->draw.watts *= contest->drift;
    }
    struct power_model model;
    rating_learn_power(contest->session, &model);
    for (size_t i = contest->finalists; i < contest->count; i++) {
        struct entry *entry = contest->field[i];
        struct trial *trial = trial_of(entry);
        double hope = 0;
        const struct draw draw =
            i < contest->scouted
                ? trial->draw
                : power_predict(&model, entry->variant->point, trial->time_us).draw;
        if (!rating_set(contest->session, entry, err) ||
            !cost_at_best(contest, entry, draw, 2 * contest->noise, &hope, err))
            return false;
        trial->standing = hope <= winner->cost ? STANDING_TIED : STANDING_DROPPED;
        trial->cost = MAX(trial->cost, winner->cost * (1 + 2 * margin));
        trial->basis = BASIS_ESTIMATE;
        trial->noise = 0;
    }
    for (size_t i = contest->finalists; i < contest->scouted; i++)
        trial_of(contest->field[i])->draw = (struct draw){0};
    return true;
}

static void remark(const struct contest *contest) {
    struct session *session = contest->session;
    const struct label size = size_label(session->stage->tuning.size);
    bool busy = false;
    for (size_t i = 0; i < contest->finalists; i++)
        busy |= trial_of(contest->field[i])->conditions.busy;
    if (busy)
        session_notice(session,
                       "another program was on the GPU, and the energy at size %s includes "
                       "whatever that used; --force measures it again",
                       size.text);
    if (contest->unexplored)
        session_notice(session,
                       "at size %s the energy of %zu of %zu configs was measured; the others are "
                       "ranked by what similar ones draw",
                       size.text, contest->scouted, contest->count);
    if (contest->cut_short)
        session_notice(session,
                       "the time budget cut the energy measurements at size %s short, after %s "
                       "and %s; --force measures again",
                       size.text, label_count((long long)contest->scouted, "config").text,
                       label_count(contest->rounds, "round").text);
}

static double find_deadline(const struct session *session) {
    const struct pace *pace = &session->pace;
    return pace->deadline_s > 0 ? MIN(pace->size_ends_s, pace->cutoff_s) : INFINITY;
}

bool metered_final(struct session *session, struct stage *stage, struct entry **winner,
                   gt_error *err) {
    struct contest contest = {
        session, arena_alloc(&stage->arena, stage->entry_count, sizeof(struct entry *)),
        .deadline_s = find_deadline(session), .noise = unknown_noise, .drift = 1};
    for (size_t i = 0; i < stage->entry_count; i++) {
        struct entry *entry = stage->entries[i];
        struct trial *trial = trial_of(entry);
        if (trial->outcome != TRIAL_OK || entry->other_card)
            continue;
        contest.field[contest.count++] = entry;
        trial->draw = (struct draw){0}; /* of a card that was cooler or warmer */
        trial->noise = 0;
        trial->basis = BASIS_ESTIMATE;
        trial->standing = STANDING_DROPPED;
    }
    const size_t entrants = contest.count;
    double least = 0;
    if (!scout_field(&contest, err) || !run_rounds(&contest, &least, err))
        return false;
    for (size_t i = 0; i < entrants; i++) /* only now, since waiting for a window saves */
        contest.field[i]->unsaved = true;
    remark(&contest);
    *winner = elect(&contest, least);
    if (*winner)
        return place_others(&contest, trial_of(*winner), err);
    return !contest.count || metered_final(session, stage, winner, err);
}
