#include <math.h>

#include "model/type.h"
#include "tests/support/unit.h"

static const char *const halves[] = {"f16", "bf16"};

static uint16_t encode(const char *type, double real) {
    uint16_t bits = 0;
    type_encode(type_named(type), value_real(real), &bits);
    return bits;
}

static double decode(const char *type, int bits) {
    return type_decode(type_named(type), &(uint16_t){(uint16_t)bits}).real;
}

TEST(spellings_name_a_type_and_its_lanes) {
    const struct {
        const char *spelling, *name;
        int lanes;
    } cases[] = {{"float", "f32", 1},  {"Float32", "f32", 1}, {"half", "f16", 1},
                 {"float4", "f32", 4}, {"u8x2", "u8", 2},     {"int64", "i64", 1}};
    const struct type *type = NULL;
    int lanes = 0;
    gt_error err = {0};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        assert_true(type_parse(cases[i].spelling, &type, &lanes, &err));
        assert_string_equal(type->name, cases[i].name);
        assert_int_equal(lanes, cases[i].lanes);
    }
    assert_false(type_parse("f33", &type, &lanes, &err));
    assert_error(&err, ERROR_BAD_INPUT, "choose from f16");
}

TEST(landmarks_have_their_standard_bits) {
    assert_int_equal(encode("f16", 1), 0x3c00);
    assert_int_equal(encode("f16", -65504), 0xfbff);
    assert_int_equal(encode("f16", 0x1p-24), 1);
    assert_int_equal(encode("f16", INFINITY), 0x7c00);
    assert_int_equal(encode("bf16", 1), 0x3f80);
    assert_int_equal(encode("bf16", -0.0), 0x8000);
    assert_int_equal(encode("bf16", 0x1p-133), 1);
    assert_true(isnan(decode("bf16", encode("bf16", NAN))));
}

TEST(every_16_bit_float_survives_a_round_trip) {
    for (size_t t = 0; t < LENGTH(halves); t++)
        for (int bits = 0; bits <= UINT16_MAX; bits++)
            if (!isnan(decode(halves[t], bits)))
                assert_int_equal(encode(halves[t], decode(halves[t], bits)), bits);
}

TEST(rounding_is_to_nearest_and_ties_go_to_even) {
    for (size_t t = 0; t < LENGTH(halves); t++)
        for (int below = 0; isfinite(decode(halves[t], below + 1)); below++) {
            const double middle = (decode(halves[t], below) + decode(halves[t], below + 1)) / 2;
            assert_int_equal(encode(halves[t], nextafter(middle, 0)), below);
            assert_int_equal(encode(halves[t], middle), below + below % 2);
            assert_int_equal(encode(halves[t], nextafter(middle, INFINITY)), below + 1);
        }
}

static bool holds(const char *type, struct value value) {
    return type_encode(type_named(type), value, &(uint64_t){0});
}

TEST(a_value_that_does_not_fit_is_refused) {
    assert_true(holds("f16", value_real(65519)));
    assert_false(holds("f16", value_real(65520)));
    assert_false(holds("f32", value_real(1e39)));
    assert_true(holds("i8", value_integer(-128)));
    assert_false(holds("i8", value_integer(128)));
    assert_false(holds("u32", value_integer(-1)));
    assert_true(holds("i32", value_real(3)));
    assert_false(holds("i32", value_real(0.5)));
    assert_false(holds("i64", value_real(NAN)));
    assert_false(holds("f64", value_text("1")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spellings_name_a_type_and_its_lanes),
        cmocka_unit_test(landmarks_have_their_standard_bits),
        cmocka_unit_test(every_16_bit_float_survives_a_round_trip),
        cmocka_unit_test(rounding_is_to_nearest_and_ties_go_to_even),
        cmocka_unit_test(a_value_that_does_not_fit_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
