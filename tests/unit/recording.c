/* Results files, read as the tools that write them mean them. */
#include "exchange/read.h"

#include "tests/support/unit.h"

/* The JSON is written with ' for ". It frees the text. */
static bool try_read(char *json, struct recording *recording, gt_error *err) {
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    const bool ok = recording_read("file", json, recording, err);
    free(json);
    return ok;
}

static struct recording read_json(char *json) {
    struct recording recording;
    gt_error err = {0};
    if (!try_read(json, &recording, &err))
        fail_msg("%s", err.message);
    return recording;
}

/* Each cell as TIME/COST, its failure, or - if it is absent. It frees the recording. */
static void assert_cells(struct recording recording, const char *objective, const char *expected) {
    struct text cells = {0};
    for (size_t i = 0; i < recording.config_count; i++)
        for (size_t s = 0; s < recording.size_count; s++) {
            const struct recorded_cell *cell = &recording.configs[i].cells[s];
            text_join(&cells, " ",
                      !cell->present  ? "-"
                      : cell->outcome ? outcome_names[cell->outcome]
                                      : label_format("%g/%g", cell->time_us, cell->cost).text);
        }
    assert_true(text_equal(recording.objective, objective));
    assert_taken_equal(text_take(&cells), expected);
    recording_free(&recording);
}

static void assert_config(const struct recording *recording, size_t position, const char *json) {
    struct config config;
    space_config(&recording->space, recording->configs[position].point, &config);
    assert_taken_equal(config_json(&config), json);
}

static struct recording cache_of(const char *name, const char *a, const char *b, const char *c) {
    return read_json(text_format("{'objective': '%1$s', 'tune_params_keys': ['p'], 'cache': {"
                                 "'1': {'p': 1, '%1$s': %2$s}, '2': {'p': 2, '%1$s': %3$s}, "
                                 "'3': {'p': 3, '%1$s': %4$s}}}",
                                 name, a, b, c));
}

TEST(the_best_value_has_the_lowest_cost) {
    assert_cells(cache_of("time", "1", "'2'", "null"), NULL, "1000/0 2000/0 -");
    assert_cells(cache_of("energy", "4", "2", "8"), "energy", "0/4 0/2 0/8");
    assert_cells(cache_of("score", "4", "2", "8"), "score", "0/0.25 0/0.5 0/0.125");
    assert_cells(cache_of("score", "0", "-3", "1"), "score", "0/1.25 0/2 0/1");
    assert_cells(cache_of("loss", "0", "-3", "1"), "loss", "0/1.75 0/1 0/2");
    assert_cells(cache_of("loss", "0", "0", "0"), "loss", "0/1 0/1 0/1");
}

TEST(the_name_says_which_way_is_better) {
    const char *const higher[] = {"GFLOP/s", "GFLOPS/W (system)", "gflops", "GB/s", "fitness"};
    const char *const lower[] = {"nvml_energy", "cost", "J/flop", "ms/step", "error"};
    for (size_t i = 0; i < LENGTH(higher); i++) {
        assert_cells(cache_of(higher[i], "1", "2", "4"), higher[i], "0/1 0/0.5 0/0.25");
        assert_cells(cache_of(lower[i], "1", "2", "4"), lower[i], "0/1 0/2 0/4");
    }
    assert_cells(read_json(mem_string("{'objective': 'score', 'objective_higher_is_better': false, "
                                      "'tune_params_keys': ['p'], "
                                      "'cache': {'1': {'p': 1, 'score': 2, 'time': 3}}}")),
                 "score", "3000/2");
}

TEST(a_name_that_says_neither_way_is_refused) {
    struct recording recording;
    gt_error err = {0};
    assert_false(recording_read("r.json",
                                "{\"objective\": \"psnr\", \"tune_params_keys\": [\"p\"], "
                                "\"cache\": {\"1\": {\"p\": 1, \"psnr\": 2}}}",
                                &recording, &err));
    assert_error(&err, ERROR_BAD_INPUT, "whether a higher 'psnr' is better");
    recording_free(&recording);
}

TEST(a_parameter_in_quotes_is_the_number) {
    struct recording recording =
        read_json(mem_string("{'tune_params_keys': ['p'], 'cache': {'8': {'p': '8', 'time': 1}}}"));
    assert_int_equal(recording.space.axes->values->kind, VALUE_INTEGER);
    recording_free(&recording);
}

TEST(a_failure_is_no_score) {
    assert_cells(cache_of("score", "'CompilationFailedConfig'", "'InvalidConfig'", "2"), "score",
                 "no_compile - 0/0.5");
    assert_cells(cache_of("score", "NaN", "-Infinity", "1e20"), "score",
                 "no_launch no_launch no_launch");
}

TEST(t4_names_its_objective) {
    assert_cells(read_json(mem_string(
                     "{'results': [{'configuration': {'p': 1}, 'invalidity': 'compile'}, "
                     "{'configuration': {'p': 2}, 'objectives': ['energy'], 'measurements': "
                     "[{'name': 'time', 'value': 1}, {'name': 'energy', 'value': [4, 6]}]}, "
                     "{'configuration': {'p': 3}, 'objectives': ['energy'], 'measurements': "
                     "[{'name': 'energy', 'value': '3.5'}]}]}")),
                 "energy", "no_compile 1000/5 0/3.5");
}

TEST(ktt_writes_numbers_and_the_device_as_strings) {
    const struct recording recording = read_json(mem_string(
        "{'metadata': {'device': 'Card', 'timeunit': 'microseconds'}, 'results': ["
        "{'configuration': {'a': '128', 'b': '0.500000', 'c': '1.0f'}, 'correctness': '1', "
        "'measurements': [{'name': 'time', 'value': '7.5', 'unit': ''}]}, "
        "{'configuration': {'a': '-4', 'b': '2.000000', 'c': 'x'}, 'objectives': "
        "['TotalDuration'], "
        "'measurements': [{'name': 'TotalDuration', 'value': 2, 'unit': 'Milliseconds'}]}]}"));
    assert_string_equal(recording.device.name, "Card");
    assert_config(&recording, 0, "{\"a\":128,\"b\":0.5,\"c\":\"1.0f\"}");
    assert_cells(recording, NULL, "7.5/0 2000/0");
}

TEST(a_string_in_our_own_t4_stays_one) {
    const struct recording recording =
        read_json(mem_string("{'metadata': {'origin': 'measured'}, 'results': ["
                             "{'configuration': {'a': '128'}, 'times': {'runtimes': [1]}}]}"));
    assert_config(&recording, 0, "{\"a\":\"128\"}");
    assert_cells(recording, NULL, "1000/0");
}

TEST(long_integers_keep_their_digits) {
    const struct recording recording = read_json(
        mem_string("{'tune_params_keys': ['p'], 'cache': {"
                   "'a': {'p': 9223372036854775807, 'time': 1, 'sum': -99999999999999999999999}, "
                   "'b': {'p': 9223372036854775808, 'time': 0.20000000000000000000000}, "
                   "'c': {'p': 18446744073709551615, 'time': 100000000000000000000}}}"));
    assert_config(&recording, 0, "{\"p\":9223372036854775807}");
    assert_config(&recording, 1, "{\"p\":\"9223372036854775808\"}");
    assert_cells(recording, NULL, "1000/0 200/0 no_launch");
}

static char *own_with(const char *variant) {
    return text_format("{'gridtune_recording': 1, 'mode': 'cold', 'objective': 'score', "
                       "'sizes': [{'size': 1}, {'size': 2}], "
                       "'variants': [{'config': {'p': 1}, %s}]}",
                       variant);
}

TEST(our_own_recording_has_costs) {
    assert_cells(read_json(own_with("'time_us': [1, 'wrong'], 'cost': [4, null]")), "score",
                 "1/4 wrong");
    assert_cells(read_json(own_with("'time_us': [null, null], 'cost': [4, null]")), "score",
                 "0/4 -");
    assert_cells(read_json(own_with("'cost': [4, 2]")), "score", "0/4 0/2");
    const char *const bad[][2] = {{"'time_us': [1, 2]", "one cost for each of the 2 sizes"},
                                  {"'cost': [4, -1]", "its cost is no positive number"}};
    for (size_t i = 0; i < LENGTH(bad); i++) {
        struct recording recording;
        gt_error err = {0};
        assert_false(try_read(own_with(bad[i][0]), &recording, &err));
        assert_error(&err, ERROR_BAD_INPUT, bad[i][1]);
        recording_free(&recording);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_best_value_has_the_lowest_cost),
        cmocka_unit_test(the_name_says_which_way_is_better),
        cmocka_unit_test(a_name_that_says_neither_way_is_refused),
        cmocka_unit_test(a_parameter_in_quotes_is_the_number),
        cmocka_unit_test(a_failure_is_no_score),
        cmocka_unit_test(t4_names_its_objective),
        cmocka_unit_test(ktt_writes_numbers_and_the_device_as_strings),
        cmocka_unit_test(a_string_in_our_own_t4_stays_one),
        cmocka_unit_test(long_integers_keep_their_digits),
        cmocka_unit_test(our_own_recording_has_costs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
