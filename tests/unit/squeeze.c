#include "base/squeeze.h"
#include "tests/support/unit.h"

enum { BYTES = 70000 };
static unsigned char data[BYTES], back[BYTES];

/* Noise, a run of zeros, and the noise again from far away. */
static void fill(void) {
    unsigned state = 1;
    for (size_t i = 0; i < 20000; i++) {
        state = state * 1103515245 + 12345;
        data[i] = data[i + 50000] = (unsigned char)(state >> 16);
    }
}

TEST(any_beginning_comes_back) {
    const size_t lengths[] = {0, 1, 3, 4, 5, 128, 20001, BYTES};
    fill();
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
        struct text packed = {0};
        squeeze(data, lengths[i], &packed);
        assert_true(packed.length < 20100);
        for (size_t j = 0; j <= i; j++) {
            assert_true(unsqueeze(packed.data, packed.length, back, lengths[j]));
            assert_memory_equal(back, data, lengths[j]);
        }
        assert_false(lengths[i] < BYTES && unsqueeze(packed.data, packed.length, back, BYTES));
        text_free(&packed);
    }
}

TEST(damage_is_refused) {
    assert_false(unsqueeze(NULL, 0, back, 1));
    assert_false(unsqueeze("\5ab", 3, back, 5));
    assert_false(unsqueeze("\1a\4\2", 4, back, 5));
    assert_false(unsqueeze("\1a\4\0", 4, back, 5));
    assert_false(unsqueeze("\xff\xff\xff\xff\xff\xff", 6, back, 5));
    assert_true(unsqueeze("\1a\4\1", 4, back, 5));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_beginning_comes_back),
        cmocka_unit_test(damage_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
