/* Wrapping and tables at widths that no real result reaches. */
#include "report/text/table.h"
#include "report/text/wrap.h"
#include "tests/support/unit.h"

static void assert_wraps(const char *text, size_t columns, const char *wanted) {
    struct text out = {0};
    wrap_text(text, columns, &out);
    assert_string_equal(text_view(&out), wanted);
    text_free(&out);
}

TEST(prose_breaks_between_words_and_keeps_its_indent) {
    assert_wraps("  one two three four\n\nfive\n", 12, "  one two\n  three four\n\nfive\n");
    assert_wraps("key  one two three four", 18, "key  one two three\n     four");
    assert_wraps("key  a=1024,b=2048,c=4096", 18, "key  a=1024,\n     b=2048,c=4096");
    assert_wraps("it takes 12.5 us", 14, "it takes\n12.5 us");
    assert_wraps("a=1024,b=2048,c=1", 12, "a=1024,\nb=2048,c=1");
    assert_wraps("abcdefgh-1.25e-3", 12, "abcdefgh\n-1.25e-3");
    assert_wraps("行列の積です", 9, "行列の積\nです");
    assert_wraps("one two", 0, "one two");
}

TEST(figures_share_a_unit_and_values_stay_as_they_are) {
    const char *const rows[][3] = {{"time", "energy", "wait"},
                                   {"1.383 us", "2.5 J", "3 us"},
                                   {"10.25 ms", "12.34 mJ", "5 ms"}};
    struct table table = {0};
    struct text out = {0};
    for (size_t row = 0; row < 3; row++) {
        table_right(&table, "%s", rows[row][0]);
        table_right(&table, "%s", rows[row][1]);
        table_verbatim(&table, rows[row][2]);
        table_end_row(&table);
    }
    table_set_width(0);
    table_finish(&table, &out);
    assert_string_equal(out.data, "    time    energy  wait\n"
                                  "1.383 us   2500 mJ  3 us\n"
                                  "10250 us  12.34 mJ  5 ms\n");
    text_free(&out);
}

static void fill_table(struct table *table, int rows, int columns, unsigned *seed) {
    static const char *const words[] = {"",
                                        " ",
                                        "a",
                                        "of peak",
                                        "elems_per_thread",
                                        "   indented",
                                        "行列の積",
                                        "x,y z,w and more",
                                        "an_unbroken_name_that_is_longer_than_a_narrow_terminal"};
    for (int row = 0; row < rows; row++, table_end_row(table))
        for (int column = 0; column < columns; column++)
            if (row && column % 3 == 2)
                table_right(table, "%d.5 us", 1000 * row + column);
            else
                table_left(table, "%s", words[rand_r(seed) % 9]);
}

TEST(any_table_fits_and_keeps_its_figures) {
    for (unsigned round = 0, seed = 1; round < 1000; round++) {
        const size_t width = 30 + (size_t)rand_r(&seed) % 90;
        const int rows = rand_r(&seed) % 5, columns = rand_r(&seed) % 20;
        struct table table = {.keys = round % 3, .seam = round % 7};
        struct text out = {0};
        fill_table(&table, rows, columns, &seed);
        table_set_width(width);
        table_finish(&table, &out);
        for (const char *line = text_view(&out); *line; line = strchr(line, '\n') + 1)
            assert_in_range(wrap_width(line, strcspn(line, "\n")), 0, width);
        for (int row = 1; row < rows; row++)
            for (int column = 2; column < columns; column += 3)
                assert_non_null(
                    strstr(text_view(&out), label_format("%d.5", 1000 * row + column).text));
        text_free(&out);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(prose_breaks_between_words_and_keeps_its_indent),
        cmocka_unit_test(figures_share_a_unit_and_values_stay_as_they_are),
        cmocka_unit_test(any_table_fits_and_keeps_its_figures),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
