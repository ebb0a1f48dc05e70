#include "model/device.h"
#include "tests/support/unit.h"

static const struct device devices[] = {
    {.name = "NVIDIA A100-SXM4-80GB", .arch = 80, .sm_count = 108, .peak_gbps = 2039},
    {.name = "NVIDIA A10", .arch = 86, .sm_count = 72, .peak_gbps = 600},
    {.name = "NVIDIA H100 80GB HBM3", .arch = 90, .sm_count = 132, .peak_gbps = 3352},
    {.name = "NVIDIA H200 NVL", .arch = 90, .sm_count = 132, .peak_gbps = 4800},
    {.name = "NVIDIA H200", .arch = 90, .sm_count = 132, .peak_gbps = 4800},
    {.name = "NVIDIA A10", .arch = 86, .sm_count = 72, .peak_gbps = 600},
};

static size_t match(const char *name) {
    size_t found = SIZE_MAX;
    assert_true(device_match(devices, LENGTH(devices), name, &found, &(gt_error){0}));
    return found;
}

TEST(a_whole_name_beats_whole_words_which_beat_a_part) {
    assert_int_equal(match("nvidia h200"), 4);
    assert_int_equal(match("a10"), 1);
    assert_int_equal(match("A100"), 0);
    assert_int_equal(match("hbm"), 2);
}

TEST(an_unclear_name_lists_the_candidates) {
    size_t found = 0;
    gt_error err = {0};
    assert_false(device_match(devices, LENGTH(devices), "H200", &found, &err));
    assert_error(&err, ERROR_BAD_INPUT, "it could be NVIDIA H200 NVL, NVIDIA H200");
    assert_false(device_match(devices, 2, "V100", &found, &err));
    assert_error(&err, ERROR_NO_RESULT, "NVIDIA A100-SXM4-80GB, NVIDIA A10");
    assert_false(device_match(devices, 1, "", &found, &err));
    assert_error(&err, ERROR_NO_RESULT, "no device");
}

TEST(an_index_has_one_or_two_digits) {
    assert_true(device_is_index("0") && device_is_index("15"));
    assert_false(device_is_index("4090") || device_is_index("1x") || device_is_index(""));
}

TEST(a_model_allows_for_memory_that_the_driver_sets_aside) {
    struct device a = devices[2], b = devices[2];
    a.memory_bytes = 85029158912;
    b.memory_bytes = a.memory_bytes - (100 << 20);
    assert_true(device_same_model(&a, &b));
    b.memory_bytes = a.memory_bytes / 2;
    assert_false(device_same_model(&a, &b));
}

TEST(kin_are_nearer_than_strangers) {
    const struct device *h100 = &devices[2], unknown = {.name = "?"};
    assert_true(device_distance(h100, &devices[4]) < device_distance(h100, &devices[0]));
    assert_true(device_distance(h100, &devices[0]) < device_distance(h100, &devices[1]));
    assert_true(device_distance(h100, &devices[0]) < device_distance(h100, &unknown));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_whole_name_beats_whole_words_which_beat_a_part),
        cmocka_unit_test(an_unclear_name_lists_the_candidates),
        cmocka_unit_test(an_index_has_one_or_two_digits),
        cmocka_unit_test(a_model_allows_for_memory_that_the_driver_sets_aside),
        cmocka_unit_test(kin_are_nearer_than_strangers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
