#include "report/influence.h"

#include <math.h>

#include "base/index.h"
#include "tests/support/unit.h"

enum { MOST = 400, FACTORS = 4 };

static unsigned char levels[FACTORS][MOST];
static double results[MOST];
static struct factor factors[FACTORS];

static struct interaction weigh(size_t count, size_t level_count, double coverage) {
    for (int f = 0; f < FACTORS; f++)
        factors[f] = (struct factor){levels[f], level_count, 0};
    return influence_of(&(struct sample){results, count, coverage, factors, FACTORS});
}

static unsigned char draw(uint64_t *state, unsigned below) {
    return (unsigned char)((scatter(++*state) >> 20) % below);
}

/* With each factor at -1 or 1, a term's variance is the square of its weight. */
static void a_whole_space_gives_sobols_indices(void **state) {
    (void)state;
    for (int i = 0; i < 16; i++) {
        double x[FACTORS];
        for (int f = 0; f < FACTORS; f++) {
            levels[f][i] = i >> f & 1;
            x[f] = 2 * levels[f][i] - 1;
        }
        results[i] = 7 + x[0] + 4 * x[2] + 2 * x[1] * x[3] + x[0] * x[2];
    }
    const struct interaction pair = weigh(16, 2, 1);
    const double wanted[FACTORS] = {1.0 / 22, 0, 16.0 / 22, 0};
    for (int f = 0; f < FACTORS; f++)
        assert_true(fabs(factors[f].share - wanted[f]) < 1e-9);
    assert_int_equal(pair.first, 1);
    assert_int_equal(pair.second, 3);
    assert_true(fabs(pair.share - 4.0 / 22) < 1e-9);
}

/* Factor 0 copies factor 1 four times in five, so by itself it would explain about half. */
static void a_factor_that_only_went_along_gets_nothing(void **state) {
    (void)state;
    uint64_t seed = 0;
    for (int i = 0; i < MOST; i++) {
        for (int f = 0; f < FACTORS; f++)
            levels[f][i] = draw(&seed, 4);
        levels[0][i] = draw(&seed, 5) ? levels[1][i] : levels[0][i];
        results[i] = 2 * levels[1][i] + levels[2][i];
    }
    const struct interaction pair = weigh(MOST, 4, 0.01);
    assert_true(factors[0].share < 0.005 && factors[3].share < 0.005);
    assert_true(fabs(factors[1].share - 0.8) < 0.05 && fabs(factors[2].share - 0.2) < 0.05);
    assert_true(pair.share == 0);
}

/* With no allowance for chance, each factor would get 7/99 and the best pair about 0.4. */
static void noise_explains_next_to_nothing(void **state) {
    (void)state;
    enum { ROUNDS = 200, COUNT = 100 };
    uint64_t seed = 0;
    double shares = 0;
    int pairs = 0;
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < COUNT; i++) {
            for (int f = 0; f < FACTORS; f++)
                levels[f][i] = i < 8 ? (unsigned char)((i + f) % 8) : draw(&seed, 8);
            results[i] = draw(&seed, 200);
        }
        pairs += weigh(COUNT, 8, 0.01).share > 0;
        for (int f = 0; f < FACTORS; f++)
            shares += factors[f].share;
    }
    assert_true(shares / ROUNDS / FACTORS < 0.025);
    assert_in_range(pairs, 0, ROUNDS / 20);
}

static void equal_results_have_no_shares(void **state) {
    (void)state;
    for (int i = 0; i < 16; i++) {
        for (int f = 0; f < FACTORS; f++)
            levels[f][i] = i >> f & 1;
        results[i] = 0.1;
    }
    assert_true(weigh(16, 2, 1).share == 0);
    for (int f = 0; f < FACTORS; f++)
        assert_true(factors[f].share == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_whole_space_gives_sobols_indices),
        cmocka_unit_test(a_factor_that_only_went_along_gets_nothing),
        cmocka_unit_test(noise_explains_next_to_nothing),
        cmocka_unit_test(equal_results_have_no_shares),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
