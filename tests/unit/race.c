#include "search/race.h"
#include "search/power.h"
#include "tests/support/unit.h"

/* What a runner really does, whatever its screening said. */
struct truth {
    double screened_us, us;
    int failing_sample; /* from 1, or 0 */
    int samples;
};

static bool run_round(void *context, struct runner *const *field, size_t count, gt_error *err) {
    (void)context, (void)err;
    for (size_t i = 0; i < count; i++) {
        struct truth *truth = field[i]->owner;
        field[i]->failed = ++truth->samples == truth->failing_sample;
        if (!field[i]->failed)
            runner_add_sample(field[i], truth->us);
    }
    return true;
}

static struct runner runners[100];

/* The earlier of two is the simpler. Returns the winner's position, or -1. */
static int race(struct truth *truths, size_t count) {
    struct runner *winner = NULL;
    for (size_t i = 0; i < count; i++)
        runners[i] =
            (struct runner){.owner = &truths[i], .time_us = truths[i].screened_us, .complexity = i};
    assert_true(race_run(runners, count, run_round, NULL, &winner, &(gt_error){0}));
    return winner ? (int)(winner - runners) : -1;
}

TEST(samples_give_a_median_and_a_spread_that_ignore_an_outlier) {
    const double samples_us[] = {11, 500, 9, 10, 8};
    struct runner runner = {0};
    for (size_t i = 0; i < LENGTH(samples_us); i++)
        runner_add_sample(&runner, samples_us[i]);
    assert_float_equal(runner.time_us, 10, 1e-6);
    assert_float_equal(runner.spread, 0.1, 1e-6);
}

TEST(noise_is_what_neither_the_round_nor_the_runner_explains) {
    const double drifting[] = {1.0, 2.0, 1.1, 2.1, 1.3, 2.3},
                 crossing[] = {0, 0.02, 0.02, 0, 0, 0.02, 0.02, 0};
    assert_float_equal(race_noise(drifting, 3, 2), 0, 1e-6);
    /* The differences have a standard error of 0.01155, and Student's t for them is 5.84. */
    assert_float_equal(race_noise(crossing, 4, 2), 0.0698, 0.01);
}

TEST(power_is_guessed_from_the_parameter_that_it_follows) {
    struct value values[] = {value_integer(1), value_integer(2), value_integer(4),
                             value_integer(8)};
    const struct space space = {{{"a", values, 4, 0}, {"b", values, 2, 0}}, 2};
    struct power_model model = {.space = &space};
    assert_float_equal(power_predict(&model, 0, 10).draw.watts, 0, 0);
    for (uint64_t point = 0; point < 5; point++) {
        const double watts = point < 2 ? 400 : point < 4 ? 350 : 300;
        power_learn(&model, point, 10, (struct draw){10 * watts, watts});
    }
    const struct power_guess beside = power_predict(&model, 5, 10),
                             beyond = power_predict(&model, 6, 10);
    assert_float_equal(beside.draw.energy_uj, 3000, 100);
    assert_true(beyond.draw.watts < beside.draw.watts && beyond.doubt > 2 * beside.doubt);
}

TEST(a_clear_loser_is_not_timed_again) {
    struct truth truths[] = {{.screened_us = 20, .us = 20}, {.screened_us = 10, .us = 10}};
    assert_int_equal(race(truths, 2), 1);
    assert_int_equal(truths[0].samples, 0);
    assert_int_equal(runners[0].standing, STANDING_DROPPED);
}

TEST(the_simplest_wins_a_tie_but_not_a_contest) {
    struct truth truths[] = {{.screened_us = 10, .us = 10.3},
                             {.screened_us = 10, .us = 10.01},
                             {.screened_us = 10, .us = 10}};
    assert_int_equal(race(truths, 3), 1);
    assert_int_equal(runners[2].standing, STANDING_TIED);
    assert_int_not_equal(runners[0].standing, STANDING_TIED);
}

TEST(the_simplest_wins_however_many_tie) {
    struct truth truths[LENGTH(runners)];
    for (size_t i = 0; i < LENGTH(truths); i++) {
        const double us = 10 - 1e-4 * (double)i;
        truths[i] = (struct truth){.screened_us = us, .us = us};
    }
    assert_int_equal(race(truths, LENGTH(truths)), 0);
}

TEST(a_flattering_screening_does_not_shut_out_the_fastest) {
    struct truth truths[] = {{.screened_us = 5, .us = 20}, {.screened_us = 10, .us = 10}};
    assert_int_equal(race(truths, 2), 1);
}

TEST(a_leader_that_fails_yields_to_one_that_was_dropped) {
    struct truth truths[] = {{.screened_us = 5, .us = 5, .failing_sample = 2},
                             {.screened_us = 10, .us = 10}};
    assert_int_equal(race(truths, 2), 1);
}

TEST(there_is_no_winner_if_all_fail) {
    struct truth truths[] = {{.screened_us = 5, .us = 5, .failing_sample = 1},
                             {.screened_us = 10, .us = 10, .failing_sample = 3}};
    assert_int_equal(race(truths, 2), -1);
    assert_int_equal(race(truths, 0), -1);
}

TEST(slow_kernels_get_fewer_samples) {
    struct truth quick = {.screened_us = 10, .us = 10}, slow = {.screened_us = 1e5, .us = 1e5};
    assert_int_equal(race(&quick, 1), 0);
    assert_int_equal(race(&slow, 1), 0);
    assert_in_range(slow.samples, 1, quick.samples / 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_give_a_median_and_a_spread_that_ignore_an_outlier),
        cmocka_unit_test(noise_is_what_neither_the_round_nor_the_runner_explains),
        cmocka_unit_test(power_is_guessed_from_the_parameter_that_it_follows),
        cmocka_unit_test(a_clear_loser_is_not_timed_again),
        cmocka_unit_test(the_simplest_wins_a_tie_but_not_a_contest),
        cmocka_unit_test(the_simplest_wins_however_many_tie),
        cmocka_unit_test(a_flattering_screening_does_not_shut_out_the_fastest),
        cmocka_unit_test(a_leader_that_fails_yields_to_one_that_was_dropped),
        cmocka_unit_test(there_is_no_winner_if_all_fail),
        cmocka_unit_test(slow_kernels_get_fewer_samples),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
