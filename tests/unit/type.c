#include <math.h>

#include "model/type.h"
#include "tests/support/unit.h"

static const char *const narrow[] = {"f16", "bf16", "e4m3", "e5m2"};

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
    } cases[] = {{"float", "f32", 1},         {"Float32", "f32", 1}, {"half", "f16", 1},
                 {"float4", "f32", 4},        {"u8x2", "u8", 2},     {"int64", "i64", 1},
                 {"Bool", "bool", 1},         {"e5m2", "e5m2", 1},   {"float8_e4m3fn", "e4m3", 1},
                 {"cdouble", "complex128", 1}};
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
    assert_false(type_parse("bool4", &type, &lanes, &err));
    assert_error(&err, ERROR_BAD_INPUT, "no vectors of bool");
}

TEST(landmarks_have_their_standard_bits) {
    assert_int_equal(encode("f16", 1), 0x3c00);
    assert_int_equal(encode("f16", -65504), 0xfbff);
    assert_int_equal(encode("f16", 0x1p-24), 1);
    assert_int_equal(encode("f16", INFINITY), 0x7c00);
    assert_true(decode("f16", 0xfc00) == -INFINITY && decode("bf16", 0x7f80) == INFINITY);
    assert_int_equal(encode("bf16", 1), 0x3f80);
    assert_int_equal(encode("bf16", -0.0), 0x8000);
    assert_int_equal(encode("bf16", 0x1p-133), 1);
    assert_true(isnan(decode("bf16", encode("bf16", NAN))));
}

TEST(every_narrow_float_survives_a_round_trip) {
    for (size_t t = 0; t < LENGTH(narrow); t++)
        for (int bits = 0; bits < 1 << 8 * type_named(narrow[t])->bytes; bits++)
            if (isfinite(decode(narrow[t], bits)))
                assert_int_equal(encode(narrow[t], decode(narrow[t], bits)), bits);
}

TEST(rounding_is_to_nearest_and_ties_go_to_even) {
    for (size_t t = 0; t < LENGTH(narrow); t++)
        for (int below = 0; isfinite(decode(narrow[t], below + 1)); below++) {
            const double middle = (decode(narrow[t], below) + decode(narrow[t], below + 1)) / 2;
            assert_int_equal(encode(narrow[t], nextafter(middle, 0)), below);
            assert_int_equal(encode(narrow[t], middle), below + below % 2);
            assert_int_equal(encode(narrow[t], nextafter(middle, INFINITY)), below + 1);
        }
}

TEST(fp8_has_its_standard_bits_and_saturates) {
    assert_int_equal(encode("e4m3", 1), 0x38);
    assert_int_equal(encode("e4m3", 0x1p-9), 1);
    assert_int_equal(encode("e4m3", 448), 0x7e);
    assert_int_equal(encode("e4m3", -1e300), 0xfe);
    assert_int_equal(encode("e4m3", NAN), 0x7f);
    assert_int_equal(encode("e5m2", 1), 0x3c);
    assert_int_equal(encode("e5m2", 0x1p-16), 1);
    assert_int_equal(encode("e5m2", INFINITY), 0x7b);
    assert_true(decode("e5m2", 0x7b) == 57344 && decode("e5m2", 0xfc) == -INFINITY);
    assert_true(isnan(decode("e5m2", 0x7d)) && isnan(decode("e4m3", 0xff)));
}

TEST(a_complex_number_is_its_two_parts) {
    const struct type *type = type_named("complex64");
    float parts[2] = {0};
    assert_true(type_encode_parts(type, value_real(1.5), value_integer(-2), parts));
    assert_true(parts[0] == 1.5 && parts[1] == -2);
    assert_true(type_decode(type, parts).real == 1.5 && type_decode_imaginary(type, parts) == -2);
    assert_true(type_encode(type, value_real(3), parts) && parts[1] == 0);
    assert_false(type_encode_parts(type, value_real(0), value_real(1e39), parts));
    assert_false(type_encode_parts(type_named("f64"), value_real(0), value_real(1), parts));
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
    assert_true(holds("bool", value_boolean(true)));
    assert_false(holds("bool", value_integer(2)));
    assert_false(holds("f64", value_text("1")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spellings_name_a_type_and_its_lanes),
        cmocka_unit_test(landmarks_have_their_standard_bits),
        cmocka_unit_test(every_narrow_float_survives_a_round_trip),
        cmocka_unit_test(rounding_is_to_nearest_and_ties_go_to_even),
        cmocka_unit_test(fp8_has_its_standard_bits_and_saturates),
        cmocka_unit_test(a_complex_number_is_its_two_parts),
        cmocka_unit_test(a_value_that_does_not_fit_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
