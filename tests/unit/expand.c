/* The directives, as the embedded templates use them. */
#include "base/expand.h"
#include "tests/support/unit.h"

static char *expanded(const char *file, struct scope *scope) {
    struct text out = {0};
    expand(file, scope, &out);
    scope_free(scope);
    return text_take(&out);
}

static void add_write(struct scope *scope, const char *name) {
    struct scope *item = scope_append(scope, "writes");
    scope_set(item, "arg", "%s", name);
    scope_set(item, "single_start", "0");
}

TEST(lists_repeat_in_order_and_see_the_outer_scope) {
    struct scope parent = {0}, scope = {.parent = &parent};
    scope_set(&parent, "computed", "float");
    scope_set(&parent, "single_arguments", "hidden");
    scope_set(&scope, "single_arguments", "inner");
    add_write(&scope, "a");
    add_write(&scope, "b");
    assert_taken_equal(expanded("single.cu", &scope), "float a_out = 0;\nfloat b_out = 0;\n"
                                                      "gt_element(inner);\n"
                                                      "a_ptr[i] = a_out;\nb_ptr[i] = b_out;\n");
    scope_free(&parent);
}

TEST(the_latest_setting_of_a_flag_picks_the_branch) {
    struct scope scope = {0};
    scope_set(&scope, "single_arguments", "x");
    scope_flag(&scope, "reduce", true);
    scope_flag(&scope, "reduce", false);
    assert_taken_equal(expanded("single.cu", &scope), "gt_element(x);\n");
}

TEST(a_value_is_not_expanded_again) {
    struct scope scope = {0};
    scope_set(&scope, "secret", "expanded");
    scope_set(&scope, "single_arguments", "$secret$\n//@end\n");
    assert_taken_equal(expanded("single.cu", &scope), "gt_element($secret$\n//@end\n);\n");
}

TEST(an_included_file_is_indented_like_its_directive) {
    struct scope scope = {0};
    scope_set(&scope, "single_arguments", "x");
    char *code = expanded("map_naive.cu", &scope);
    assert_non_null(strstr(code, "{\n        gt_element(x);\n    }"));
    assert_null(strstr(code, "//@"));
    free(code);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_repeat_in_order_and_see_the_outer_scope),
        cmocka_unit_test(the_latest_setting_of_a_flag_picks_the_branch),
        cmocka_unit_test(a_value_is_not_expanded_again),
        cmocka_unit_test(an_included_file_is_indented_like_its_directive),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
