/* Which files count as raw values. */
#include "exchange/datafile.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/index.h"
#include "tests/support/unit.h"

#define BYTES(literal) (literal), sizeof(literal) - 1

/* `refusal` is NULL if the contents, which it frees, must be accepted. */
static void judge(struct text contents, const char *type, const char *refusal) {
    const int file = memfd_create("fill", 0);
    assert_int_equal(write(file, contents.data, contents.length), contents.length);
    const struct label path = label_format("/proc/self/fd/%d", file);
    struct datafile data;
    gt_error err = {0};
    if (datafile_open(&data, path.text, type_named(type), &err) != !refusal)
        fail_msg("\"%.20s\" as %s: %s", contents.data, type, refusal ? "accepted" : err.message);
    if (refusal)
        assert_error(&err, ERROR_BAD_INPUT, refusal);
    datafile_close(&data);
    text_free(&contents);
    close(file);
}

static struct text repeated(const char *head, size_t head_bytes, const char *unit, size_t bytes) {
    struct text text = {0};
    text_append(&text, head, head_bytes);
    for (int i = 0; i < 64; i++)
        text_append(&text, unit, bytes);
    return text;
}

TEST(lists_of_numbers_are_refused_for_every_type) {
    const char *const types[] = {"u8", "f16", "f32", "i64"};
    for (size_t i = 0; i < LENGTH(types); i++) {
        judge(repeated(BYTES(""), BYTES("1.000000000000000000e+00\n")), types[i], "is text");
        judge(repeated(BYTES(""), BYTES("0\n")), types[i], "is text");
        judge(repeated(BYTES("\xef\xbb\xbfid,\xc2\xb5s\r\n"), BYTES("7,nan\r\n")), types[i],
              "is text");
        judge(repeated(BYTES("{\"a\": ["), BYTES("-0.5, ")), types[i], "is text");
        judge(repeated(BYTES("\xff\xfe"), BYTES("1\0\n\0")), types[i], "is text");
    }
}

TEST(words_are_data_only_as_bytes) {
    judge(repeated(BYTES(""), BYTES("the lazy dog ")), "f32", "is text");
    judge(repeated(BYTES(""), BYTES("name,colour\n")), "i16", "is text");
    judge(repeated(BYTES(""), BYTES("the lazy dog, 12 of them\n")), "u8", NULL);
    judge(repeated(BYTES(""), BYTES("GATTACA")), "u8", NULL);
}

TEST(containers_are_named) {
    judge(repeated(BYTES("PK\3\4"), BYTES("\0")), "f32", "zip");
    judge(repeated(BYTES("\x1f\x8b\x08\x08"), BYTES("\0")), "u8", "gzip");
    judge(repeated(BYTES("\x80\4\x95\0"), BYTES("\0.")), "f32", "pickle");
    judge(repeated(BYTES("\x80\2\x8a\x0a\x6c\xfc"), BYTES("\0")), "f16", "PyTorch");
    judge(repeated(BYTES("\x89HDF\r\n\x1a\n"), BYTES("\0")), "f64", "HDF5");
    judge(repeated(BYTES("\x40\0\0\0\0\0\0\0{\"a\""), BYTES("\0")), "f32", "safetensors");
}

TEST(values_that_look_like_something_else_are_values) {
    judge(repeated(BYTES(""), BYTES("\0\0\0\0")), "f32", NULL);
    judge(repeated(BYTES(""), BYTES("333?fff?")), "f32", NULL); /* 0.7 and 0.9 */
    judge(repeated(BYTES(""), BYTES("\n?")), "bf16", NULL);
    judge(repeated(BYTES("\x80\2"), BYTES("\0\1")), "i16", NULL); /* 640 starts as a pickle does */
    judge(repeated(BYTES("\xff\xfe"), BYTES("\0\0")), "i16", NULL);
    for (int byte = 0; byte < 256; byte++)
        judge(repeated(BYTES(""), &(char){(char)byte}, 1), "u8", NULL);
}

TEST(noise_in_any_range_is_values) {
    uint64_t counter = 0;
    for (uint64_t least = 0; least < 256; least += 2)
        for (uint64_t range = 16; least + range <= 256; range *= 2) {
            struct text noise = {0};
            while (noise.length < 4096)
                text_append(&noise, &(char){(char)(least + scatter(counter++) % range)}, 1);
            judge(noise, "u8", NULL);
        }
}

TEST(a_folder_is_called_one) {
    struct datafile data;
    gt_error err = {0};
    assert_false(datafile_open(&data, ".", type_named("f32"), &err));
    assert_error(&err, ERROR_BAD_INPUT, "is a folder");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_of_numbers_are_refused_for_every_type),
        cmocka_unit_test(words_are_data_only_as_bytes),
        cmocka_unit_test(containers_are_named),
        cmocka_unit_test(values_that_look_like_something_else_are_values),
        cmocka_unit_test(noise_in_any_range_is_values),
        cmocka_unit_test(a_folder_is_called_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
