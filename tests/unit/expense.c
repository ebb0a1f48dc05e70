#include "search/expense.h"

#include <math.h>

#include "base/index.h"
#include "tests/support/unit.h"

static struct value tiles[8], blocks[4], words[3];
static const struct space space = {
    {{"block", blocks, 4, 0}, {"tile", tiles, 8, 0}, {"word", words, 3, 0}}, 3};

static uint64_t point_of(uint64_t block, uint64_t tile, uint64_t word) {
    return (block * 8 + tile) * 3 + word;
}

/* The tiles are listed from the largest down. */
static int fill_space(void **state) {
    (void)state;
    for (int i = 0; i < 8; i++)
        tiles[i] = value_integer(128 >> i);
    for (int i = 0; i < 4; i++)
        blocks[i] = value_integer(32 << i);
    for (int i = 0; i < 3; i++)
        words[i] = value_text((const char *[]){"a", "b", "c"}[i]);
    return 0;
}

static double ratio(const struct expense *expense, uint64_t a, uint64_t b) {
    return expense_of(expense, a) / expense_of(expense, b);
}

TEST(larger_values_cost_more_until_it_knows_better) {
    struct expense expense;
    expense_open(&expense, &space, 0.3, 2);
    assert_float_equal(ratio(&expense, point_of(0, 0, 0), point_of(0, 7, 0)), 2, 1e-5);
    assert_float_equal(ratio(&expense, point_of(3, 0, 0), point_of(0, 0, 2)), 2, 1e-5);
    assert_float_equal(expense_of(&expense, point_of(0, 0, 1)), 0.3, 1e-5);
    expense_close(&expense);
}

TEST(one_time_sets_the_level_and_leaves_the_slopes) {
    struct expense expense;
    expense_open(&expense, &space, 0.3, 2);
    expense_learn(&expense, point_of(0, 7, 0), 5);
    assert_float_equal(expense_of(&expense, point_of(0, 7, 0)), 5, 0.1);
    assert_float_equal(ratio(&expense, point_of(0, 0, 0), point_of(0, 7, 0)), 2, 0.1);
    expense_close(&expense);
}

/* Small tiles and one word are dear, against the prior, and the block does not matter. */
static double truth_s(uint64_t point) {
    return 0.2 * pow(1.6, (double)(point / 3 % 8)) * (point % 3 == 1 ? 3 : 1);
}

TEST(twenty_times_foretell_the_rest) {
    struct expense expense;
    expense_open(&expense, &space, 0.3, 2);
    for (uint64_t i = 0; i < 20; i++)
        expense_learn(&expense, scatter(i) % 96, truth_s(scatter(i) % 96));
    for (uint64_t point = 0; point < 96; point++)
        assert_true(fabs(log(expense_of(&expense, point) / truth_s(point))) < log(1.5));
    expense_close(&expense);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(larger_values_cost_more_until_it_knows_better),
        cmocka_unit_test(one_time_sets_the_level_and_leaves_the_slopes),
        cmocka_unit_test(twenty_times_foretell_the_rest),
    };
    return cmocka_run_group_tests(tests, fill_space, NULL);
}
