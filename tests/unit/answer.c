/* Answers from charts that are put together here, with no database. */
#include "base/index.h"
#include "db/lookup.h"
#include "tests/support/unit.h"

enum { STATIONS = 5, WINNER = 10, ONWARD = 20, PINNED = 30 };
static struct station stations[STATIONS];

/* Tuned at 100, 400, 1600 and so on. A pick's id is its role plus its station's position. */
static struct chart line_chart(enum kind kind, size_t count) {
    for (int i = 0; i < STATIONS; i++)
        stations[i] =
            (struct station){.tuning.size = size_1d(100 << 2 * i),
                             .elements = 100 << 2 * i,
                             .winner = {.variant_id = WINNER + i, .width = 4, .trial.time_us = 10},
                             .onward = {.variant_id = ONWARD + i, .loss = 0.02}};
    return (struct chart){.series = {.kind = kind, .size_multiple = 1, .verified = true},
                          .stations = stations,
                          .station_count = count,
                          .linear = true};
}

static void assert_answer(const struct chart *chart, int64_t n, enum match match, int variant_id) {
    const struct answer answer = chart_answer(chart, size_1d(n));
    assert_string_equal(match_names[answer.match], match_names[match]);
    assert_int_equal(answer.pick->variant_id, variant_id);
}

TEST(every_station_and_gap_is_found) {
    for (int count = 1; count <= STATIONS; count++) {
        const struct chart chart = line_chart(KIND_MAP, (size_t)count);
        for (int i = 0; i < count; i++) {
            const int64_t n = stations[i].tuning.size.dim[0];
            assert_answer(&chart, n, MATCH_EXACT, WINNER + i);
            assert_answer(&chart, n - 1, MATCH_NEAREST, i ? ONWARD + i - 1 : WINNER);
            assert_answer(&chart, n + 1, MATCH_NEAREST, (i + 1 < count ? ONWARD : WINNER) + i);
        }
    }
}

TEST(far_begins_beyond_the_factor) {
    const struct chart chart = line_chart(KIND_MAP, 2);
    assert_answer(&chart, 400 * FAR_FACTOR, MATCH_NEAREST, WINNER + 1);
    assert_answer(&chart, 400 * FAR_FACTOR + 1, MATCH_FAR, WINNER + 1);
    assert_answer(&chart, 100 / FAR_FACTOR + 1, MATCH_NEAREST, WINNER);
    assert_answer(&chart, 100 / FAR_FACTOR, MATCH_FAR, WINNER);
    assert_answer(&chart, SIZE_MAX_ELEMENTS, MATCH_FAR, WINNER + 1);
}

TEST(a_gap_with_no_common_config_splits_by_ratio) {
    const struct chart chart = line_chart(KIND_MAP, 2);
    stations[0].onward = (struct pick){0};
    assert_answer(&chart, 199, MATCH_NEAREST, WINNER);
    assert_answer(&chart, 201, MATCH_NEAREST, WINNER + 1);
    assert_true(chart_answer(&chart, size_1d(201)).loss < 0);
}

TEST(shapes_are_compared_in_each_dimension) {
    struct chart chart = line_chart(KIND_OWN, 2);
    chart.linear = false;
    stations[0].tuning.size = (struct size){{16, 1024, 1}};
    stations[1].tuning.size = (struct size){{1024, 16, 1}};
    const struct answer wide = chart_answer(&chart, (struct size){{512, 32, 1}});
    assert_int_equal(wide.pick->variant_id, WINNER + 1);
    assert_int_equal(wide.match, MATCH_NEAREST);
    assert_int_equal(chart_answer(&chart, (struct size){{4096, 4096, 1}}).match, MATCH_FAR);
}

TEST(a_pin_for_the_size_beats_one_for_all_sizes) {
    struct chart chart = line_chart(KIND_MAP, 2);
    struct pin pin = {size_1d(101), {.variant_id = PINNED + 1}, &stations[0]};
    stations[0].pinned = (struct pick){.variant_id = PINNED, .trial.time_us = 12};
    chart.pins = &pin;
    chart.pin_count = 1;
    assert_answer(&chart, 101, MATCH_PINNED, PINNED + 1);
    assert_answer(&chart, 100, MATCH_PINNED, PINNED);
    assert_float_equal(chart_answer(&chart, size_1d(100)).loss, 0.2, 1e-6);
}

TEST(a_pin_does_not_apply_where_its_config_failed) {
    struct chart chart = line_chart(KIND_MAP, 2);
    struct pin passed_elsewhere = {size_1d(400), {.variant_id = PINNED}, &stations[0]};
    chart.pins = &passed_elsewhere;
    chart.pin_count = 1;
    assert_answer(&chart, 400, MATCH_EXACT, WINNER + 1);
}

static bool is_verified(const struct chart *chart, int64_t n) {
    return chart_answer(chart, size_1d(n)).verified;
}

TEST(an_own_kernel_is_verified_only_where_it_was_promised) {
    struct chart chart = line_chart(KIND_OWN, 1);
    chart.series.size_multiple = 0;
    assert_true(is_verified(&chart, 100) && !is_verified(&chart, 104));
    chart.series.size_multiple = 4;
    assert_true(is_verified(&chart, 104) && !is_verified(&chart, 105));
    stations[0].winner.trial.plan.grid[0] = 1;
    assert_false(is_verified(&chart, 104));
    chart.series.verified = false;
    assert_false(is_verified(&chart, 100));
}

TEST(narrowing_takes_the_fastest_that_is_narrow_enough) {
    const struct chart chart = line_chart(KIND_MAP, 1);
    struct pick narrower[] = {{.width = 1, .loss = 0.1}, {.width = 2, .loss = 0.3}};
    stations[0].narrower = narrower;
    stations[0].narrower_count = LENGTH(narrower);
    const struct answer answer = chart_answer(&chart, size_1d(100));
    assert_ptr_equal(answer_narrowed(&answer, 4), &stations[0].winner);
    assert_ptr_equal(answer_narrowed(&answer, 2), &narrower[0]);
}

TEST(only_a_reduction_launches_at_size_zero) {
    const struct plan plan = {.tile = {1, 1, 1}};
    const struct chart map = line_chart(KIND_MAP, 1), reduce = line_chart(KIND_REDUCE, 1);
    int64_t grid[3];
    assert_true(chart_grid(&map, &plan, size_1d(0), grid) && grid[0] == 0);
    assert_true(chart_grid(&reduce, &plan, size_1d(0), grid) && grid[0] == 1);
    assert_false(chart_grid(&map, &plan, size_1d(1ll << 31), grid));
}

TEST(any_grid_covers_its_size_with_no_block_to_spare) {
    struct chart chart = line_chart(KIND_OWN, 1);
    for (uint64_t seed = 0; seed < 600000; seed += 6) {
        struct plan plan = {0};
        struct size size;
        int64_t grid[3];
        for (int d = 0; d < 3; d++) {
            plan.tile[d] = 1 + (int64_t)(scatter(seed + d) % 5000);
            size.dim[d] = 1 + (int64_t)(scatter(seed + 3 + d) >> (d ? 57 : 30 + seed % 31));
        }
        const bool fits = chart_grid(&chart, &plan, size, grid);
        assert_int_equal(fits, grid[0] <= INT32_MAX);
        for (int d = 0; d < 3; d++)
            assert_in_range(size.dim[d], (grid[d] - 1) * plan.tile[d] + 1, grid[d] * plan.tile[d]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_station_and_gap_is_found),
        cmocka_unit_test(far_begins_beyond_the_factor),
        cmocka_unit_test(a_gap_with_no_common_config_splits_by_ratio),
        cmocka_unit_test(shapes_are_compared_in_each_dimension),
        cmocka_unit_test(a_pin_for_the_size_beats_one_for_all_sizes),
        cmocka_unit_test(a_pin_does_not_apply_where_its_config_failed),
        cmocka_unit_test(an_own_kernel_is_verified_only_where_it_was_promised),
        cmocka_unit_test(narrowing_takes_the_fastest_that_is_narrow_enough),
        cmocka_unit_test(only_a_reduction_launches_at_size_zero),
        cmocka_unit_test(any_grid_covers_its_size_with_no_block_to_spare),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
