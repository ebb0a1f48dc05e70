/* The strategies and the pool, on synthetic spaces whose optimum is known. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "search/search.h"
#include "search/strategies.h"

struct fixture {
    struct arena arena;
    struct space space;
    struct pool pool;
    struct search search;
    double (*time_us)(const struct config *config);
    bool (*allows)(const struct config *config);
    bool filter_fails;
};

static int set_up(void **state) {
    *state = mem_alloc(1, sizeof(struct fixture));
    return 0;
}

static int tear_down(void **state) {
    struct fixture *f = *state;
    search_close(&f->search);
    pool_free(&f->pool);
    arena_free(&f->arena);
    free(f);
    return 0;
}

/* Returns the values of the last axis, which run from 1 to `length`. */
static struct value *add_axes(struct fixture *f, size_t count, size_t length) {
    struct value *values = NULL;
    gt_error err = {0};
    for (size_t a = 0; a < count; a++) {
        values = arena_alloc(&f->arena, length, sizeof *values);
        for (size_t i = 0; i < length; i++)
            values[i] = value_integer((int64_t)i + 1);
        const char *name = arena_own(&f->arena, text_format("p%02zu", f->space.count));
        assert_true(space_add(&f->space, (struct axis){name, values, length, 0}, &err));
    }
    return values;
}

static bool filter_point(void *context, uint64_t point, bool *allowed, gt_error *err) {
    const struct fixture *f = context;
    struct config config;
    space_config(&f->space, point, &config);
    *allowed = !f->allows || f->allows(&config);
    return !f->filter_fails || gt_fail(err, "the constraint broke");
}

static double time_at(const struct fixture *f, uint64_t point) {
    struct config config;
    space_config(&f->space, point, &config);
    return f->time_us(&config);
}

static void start(struct fixture *f, const char *strategy, uint64_t seed, size_t budget) {
    gt_error err = {0};
    search_close(&f->search);
    pool_free(&f->pool);
    assert_true(pool_build(&f->pool, &f->space, (struct filter){filter_point, f}, seed, &err));
    f->search = (struct search){.pool = &f->pool, .seed = seed, .budget = budget};
    assert_true(strategy_find(strategy, &f->search.strategy, &err));
}

static void assert_allowed_and_distinct(struct fixture *f) {
    struct index distinct = {0};
    gt_error err = {0};
    for (size_t i = 0; i < f->search.seen_count; i++) {
        bool allowed = false;
        assert_true(filter_point(f, f->search.seen[i].point, &allowed, &err) && allowed);
        index_put(&distinct, f->search.seen[i].point, 0);
    }
    assert_int_equal(distinct.count, f->search.seen_count);
    index_free(&distinct);
}

/* Proposes a batch ahead of the times, as a run does, and returns the best time. */
static double drive(struct fixture *f, size_t limit) {
    struct search *search = &f->search;
    const size_t batch = search->strategy->batch ? search->strategy->batch : limit;
    double best_us = INFINITY;
    gt_error err = {0};
    for (size_t tried = 0; tried < limit; tried++) {
        const size_t goal = MIN(limit, (tried / batch + 2) * batch);
        assert_true(search_propose(search, goal - search->proposed_count, &err));
        if (tried == search->proposed_count)
            break;
        const double time_us = time_at(f, search->proposed[tried]);
        search_observe(search, search->proposed[tried], time_us);
        best_us = time_us > 0 ? fmin(best_us, time_us) : best_us;
    }
    assert_allowed_and_distinct(f);
    return best_us;
}

static double run(struct fixture *f, const char *strategy, uint64_t seed, size_t budget) {
    start(f, strategy, seed, budget);
    return drive(f, budget);
}

/* Hints at every `step`th point, with the times raised to a power. */
static void give_hint(struct fixture *f, size_t step, double power) {
    struct observation *observations = NULL;
    size_t count = 0;
    for (uint64_t point = 0; point < space_points(&f->space); point += step)
        *PUSH(observations, count) = (struct observation){point, pow(time_at(f, point), power)};
    search_hint(&f->search, observations, count);
}

/* 1 at the optimum, where the parameters are 3, 5, 7, 3, 5, 7 and so on. */
static double bowl(const struct config *config) {
    double time_us = 1;
    for (size_t i = 0; i < config->count; i++)
        time_us += pow(config->settings[i].value.real - (double)(3 + i % 3 * 2), 2) / 10;
    return time_us;
}

static double bowl_by_a_cliff(const struct config *config) {
    return config->settings[0].value.real + config->settings[1].value.real > 9 ? 0 : bowl(config);
}

static double bowl_with_a_word(const struct config *config) {
    struct config numbers = *config;
    const char *word = config->settings[--numbers.count].value.text;
    return bowl(&numbers) * (text_equal(word, "tiled") ? 1 : 2);
}

static double always_fails(const struct config *config) {
    (void)config;
    return 0;
}

static double always_ties(const struct config *config) {
    (void)config;
    return 5;
}

static bool first_is_less(const struct config *config) {
    return config->settings[0].value.real < config->settings[1].value.real;
}

static void every_strategy_exhausts_a_small_pool(void **state) {
    struct fixture *f = *state;
    const char *const strategies[] = {"exhaustive", "model", "random"};
    double (*const timers[])(const struct config *) = {bowl, always_fails, always_ties};
    add_axes(f, 3, 6);
    f->allows = first_is_less;
    for (size_t i = 0; i < LENGTH(strategies) * LENGTH(timers); i++) {
        f->time_us = timers[i % LENGTH(timers)];
        run(f, strategies[i / LENGTH(timers)], 1, 1000);
        assert_int_equal(f->search.seen_count, 15 * 6);
    }
}

static void exhausts_more_than_the_model_holds(void **state) {
    struct fixture *f = *state;
    add_axes(f, 3, 7);
    f->time_us = bowl;
    start(f, "model", 1, 0);
    drive(f, 1000);
    assert_int_equal(f->search.seen_count, 7 * 7 * 7);
}

static void a_space_of_one_point_is_tried_once(void **state) {
    struct fixture *f = *state;
    add_axes(f, 2, 1);
    f->time_us = bowl;
    start(f, "model", 1, 10);
    give_hint(f, 1, 1);
    drive(f, 10);
    assert_int_equal(f->search.seen_count, 1);
}

static void earlier_trials_are_not_repeated(void **state) {
    struct fixture *f = *state;
    add_axes(f, 2, 8);
    f->time_us = bowl;
    start(f, "model", 1, 100);
    give_hint(f, 1, 1);
    for (uint64_t point = 0; point < 40; point++)
        search_observe(&f->search, point, time_at(f, point));
    drive(f, 100);
    assert_int_equal(f->search.proposed_count, 64 - 40);
}

static uint64_t trace(struct fixture *f, uint64_t seed) {
    uint64_t digest = 0;
    run(f, "model", seed, 40);
    for (size_t i = 0; i < f->search.proposed_count; i++)
        digest = scatter(digest ^ f->search.proposed[i]);
    return digest;
}

static void the_seed_decides_the_proposals(void **state) {
    struct fixture *f = *state;
    add_axes(f, 4, 10);
    f->time_us = bowl;
    assert_true(trace(f, 7) == trace(f, 7));
    assert_true(trace(f, 7) != trace(f, 8));
}

static void finds_an_optimum_beside_failures(void **state) {
    struct fixture *f = *state;
    add_axes(f, 4, 10);
    f->time_us = bowl_by_a_cliff;
    for (uint64_t seed = 0; seed < 3; seed++)
        assert_true(run(f, "model", seed, 100) < 1.15);
}

static void numbers_may_be_unsorted_and_values_text(void **state) {
    struct fixture *f = *state;
    const char *const words[] = {"naive", "shared", "tiled", "warp"};
    add_axes(f, 2, 12);
    struct value *values = add_axes(f, 1, 13);
    for (size_t i = 0; i < 13; i++)
        values[i] = value_real((double)(i * 5 % 13));
    values = add_axes(f, 1, LENGTH(words));
    for (size_t i = 0; i < LENGTH(words); i++)
        values[i] = value_text(words[i]);
    f->time_us = bowl_with_a_word;
    assert_true(run(f, "model", 1, 100) == 1);
}

static void leaves_the_sample_of_a_vast_space(void **state) {
    struct fixture *f = *state;
    add_axes(f, 9, 10);
    f->time_us = bowl;
    f->allows = first_is_less;
    start(f, "model", 1, 200);
    double sampled_us = INFINITY;
    const size_t sampled = f->pool.count;
    for (size_t i = 0; i < sampled; i++)
        sampled_us = fmin(sampled_us, time_at(f, f->pool.points[i]));
    assert_false(f->pool.complete);
    assert_true(drive(f, 200) < sampled_us);
    assert_true(f->pool.count <= sampled + 200);
}

static void copes_with_the_most_axes(void **state) {
    struct fixture *f = *state;
    add_axes(f, 62, 2);
    add_axes(f, CONFIG_MAX_SETTINGS - 62, 1);
    f->time_us = bowl;
    assert_true(run(f, "model", 1, 100) < run(f, "random", 1, 100));
}

static void copes_with_long_axes(void **state) {
    struct fixture *f = *state;
    add_axes(f, 3, 20000);
    f->time_us = bowl;
    assert_true(run(f, "model", 1, 100) < run(f, "random", 1, 100) / 100);
}

static void the_winner_of_a_hint_comes_first(void **state) {
    struct fixture *f = *state;
    add_axes(f, 4, 10);
    f->time_us = bowl;
    start(f, "model", 1, 1);
    give_hint(f, 1, 2);
    assert_true(drive(f, 1) == 1);
}

static void a_sparse_hint_leads_past_its_own_points(void **state) {
    struct fixture *f = *state;
    double hinted_us = INFINITY;
    add_axes(f, 4, 10);
    f->time_us = bowl;
    start(f, "model", 1, 24);
    give_hint(f, 251, 1);
    for (size_t i = 0; i < f->search.hints[0].count; i++)
        hinted_us = fmin(hinted_us, f->search.hints[0].observations[i].time_us);
    assert_true(drive(f, 24) < hinted_us);
}

static void a_misleading_hint_is_outgrown(void **state) {
    struct fixture *f = *state;
    add_axes(f, 4, 10);
    f->time_us = bowl;
    f->allows = first_is_less;
    start(f, "model", 1, 100);
    give_hint(f, 1, -1);
    assert_true(drive(f, 100) < 1.15);
}

/* From a third to three times the usual, and the optimum of the bowl is among the dearer. */
static double expense_at(void *context, uint64_t point) {
    const struct fixture *f = context;
    struct config config;
    space_config(&f->space, point, &config);
    return pow(3, (config.settings[2].value.real - 5.5) / 4.5);
}

struct spending {
    double evaluations, opening_expense, best_us; /* sums over the seeds */
};

/* Searches until the expenses reach `total`; only a `thrifty` search is told them. */
static void spend(struct fixture *f, uint64_t seed, double total, bool thrifty,
                  struct spending *sums) {
    struct search *search = &f->search;
    double best_us = INFINITY;
    gt_error err = {0};
    start(f, "model", seed, 0);
    search->expense = thrifty ? expense_at : NULL;
    search->expense_context = f;
    const size_t batch = search->strategy->batch;
    for (size_t tried = 0; search->time_spent < 1; tried++) {
        const size_t goal = (tried / batch + 2) * batch;
        assert_true(search_propose(search, goal - search->proposed_count, &err));
        const uint64_t point = search->proposed[tried];
        search_observe(search, point, time_at(f, point));
        search->time_spent += expense_at(f, point) / total;
        best_us = fmin(best_us, time_at(f, point));
        sums->opening_expense += tried < 2 * batch ? expense_at(f, point) : 0;
        sums->evaluations++;
    }
    sums->best_us += best_us;
}

static void known_expenses_buy_more_evaluations(void **state) {
    struct fixture *f = *state;
    struct spending blind = {0}, thrifty = {0};
    add_axes(f, 4, 10);
    f->time_us = bowl;
    for (uint64_t seed = 0; seed < 5; seed++) {
        spend(f, seed, 50, false, &blind);
        spend(f, seed, 50, true, &thrifty);
    }
    assert_true(thrifty.opening_expense < 0.7 * blind.opening_expense);
    assert_true(thrifty.evaluations > 1.2 * blind.evaluations);
    assert_true(thrifty.best_us < blind.best_us);
}

static void expense_counts_for_nothing_when_the_time_is_up(void **state) {
    struct fixture *f = *state;
    uint64_t last[2];
    add_axes(f, 4, 10);
    f->time_us = bowl;
    for (size_t thrifty = 0; thrifty < 2; thrifty++) {
        start(f, "model", 1, 0);
        f->search.expense = thrifty ? expense_at : NULL;
        f->search.expense_context = f;
        f->search.time_spent = 1.1;
        drive(f, 24);
        last[thrifty] = f->search.proposed[23];
    }
    assert_int_equal(last[0], last[1]);
}

static void powers_of_two_open_the_search_and_others_can_win(void **state) {
    struct fixture *f = *state;
    size_t round = 0;
    add_axes(f, 2, 10);
    add_axes(f, 1, 64);
    f->time_us = bowl;
    assert_true(run(f, "model", 1, 100) == 1);
    for (size_t i = 0; i < 12; i++) {
        const uint64_t value = f->search.proposed[i] % 64 + 1;
        round += (value & (value - 1)) == 0;
    }
    assert_true(round >= 8);
}

static void an_error_in_the_constraint_is_passed_on(void **state) {
    struct fixture *f = *state;
    gt_error err = {0};
    add_axes(f, 9, 10);
    f->time_us = bowl;
    run(f, "model", 1, 24);
    f->filter_fails = true;
    assert_false(search_propose(&f->search, 1, &err));
    assert_string_equal(err.message, "the constraint broke");
    error_clear(&err);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_strategy_exhausts_a_small_pool),
        TEST(exhausts_more_than_the_model_holds),
        TEST(a_space_of_one_point_is_tried_once),
        TEST(earlier_trials_are_not_repeated),
        TEST(the_seed_decides_the_proposals),
        TEST(finds_an_optimum_beside_failures),
        TEST(numbers_may_be_unsorted_and_values_text),
        TEST(leaves_the_sample_of_a_vast_space),
        TEST(copes_with_the_most_axes),
        TEST(copes_with_long_axes),
        TEST(the_winner_of_a_hint_comes_first),
        TEST(a_sparse_hint_leads_past_its_own_points),
        TEST(a_misleading_hint_is_outgrown),
        TEST(known_expenses_buy_more_evaluations),
        TEST(expense_counts_for_nothing_when_the_time_is_up),
        TEST(powers_of_two_open_the_search_and_others_can_win),
        TEST(an_error_in_the_constraint_is_passed_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
