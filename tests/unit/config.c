#include "model/config.h"
#include "tests/support/unit.h"

TEST(a_config_has_one_spelling) {
    struct arena arena = {0};
    struct config config;
    assert_true(config_parse("z = 1, on=true,T=pair<int,int>,r=0.1,w=2.0", &config, &arena,
                             &(gt_error){0}));
    assert_taken_equal(config_label(&config), "T=pair<int,int>,on=true,r=0.1,w=2.0,z=1");
    assert_taken_equal(config_json(&config),
                       "{\"T\":\"pair<int,int>\",\"on\":true,\"r\":0.1,\"w\":2.0,\"z\":1}");
    arena_free(&arena);
}

TEST(malformed_configs_are_refused) {
    const char *const cases[][2] = {{"a", "not a config"},
                                    {"a=", "not a config"},
                                    {"=1", "not a config"},
                                    {"a=1,a=2", "twice"}};
    struct arena arena = {0};
    struct config config;
    gt_error err = {0};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        assert_false(config_parse(cases[i][0], &config, &arena, &err));
        assert_error(&err, ERROR_BAD_INPUT, cases[i][1]);
    }
    arena_free(&arena);
}

TEST(values_compare_by_number_or_by_text) {
    const struct value one = value_integer(1), real = value_real(1), text = value_text("1");
    const struct value large = value_integer(INT64_MAX), next = value_integer(INT64_MAX - 1);
    assert_true(value_equal(&one, &real));
    assert_false(value_equal(&one, &text));
    assert_false(value_equal(&large, &next));
}

TEST(points_and_configs_correspond) {
    struct value sizes[] = {value_integer(8), value_integer(4), value_integer(2)};
    struct value words[] = {value_text("x"), value_text("y")};
    struct space space = {.count = 0};
    struct config config;
    uint64_t found = 0;
    assert_true(space_add(&space, (struct axis){"word", words, 2, 0}, &(gt_error){0}));
    assert_true(space_add(&space, (struct axis){"size", sizes, 3, 0}, &(gt_error){0}));
    assert_int_equal(space_points(&space), 6);
    for (uint64_t point = 0; point < 6; point++) {
        space_config(&space, point, &config);
        assert_true(space_point(&space, &config, &found));
        assert_int_equal(found, point);
    }
    space_config(&space, 1, &config);
    assert_taken_equal(config_label(&config), "size=8,word=y");
    config_set(&config, "extra", value_integer(1));
    assert_false(space_point(&space, &config, &found));
    space_config(&space, 1, &config);
    config_set(&config, "size", value_integer(3));
    assert_false(space_point(&space, &config, &found));
}

TEST(a_space_cannot_be_empty_or_overflow) {
    struct space space = {.count = 0};
    gt_error err = {0};
    assert_false(space_add(&space, (struct axis){.name = "a"}, &err));
    assert_error(&err, ERROR_BAD_INPUT, "no values");
    assert_true(space_add(&space, (struct axis){.name = "a", .count = 1u << 31}, &err));
    assert_true(space_add(&space, (struct axis){.name = "b", .count = 1u << 31}, &err));
    assert_false(space_add(&space, (struct axis){.name = "c", .count = 2}, &err));
    assert_error(&err, ERROR_BAD_INPUT, "2^62");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_config_has_one_spelling),
        cmocka_unit_test(malformed_configs_are_refused),
        cmocka_unit_test(values_compare_by_number_or_by_text),
        cmocka_unit_test(points_and_configs_correspond),
        cmocka_unit_test(a_space_cannot_be_empty_or_overflow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
