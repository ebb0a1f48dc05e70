/* For histories.sh: every answer that an application could get for dispatch/planted/k.lua at the
 * sizes that are its arguments, one to a line. */
#include "../client.h"

static void show(gt_db *db, const gt_options *options, const char *card, int64_t n) {
    gt_answer answer = GT_ANSWER_INIT;
    const gt_status status = gt_query(db, "k", n, options, &answer);
    CHECK(status == GT_OK || status == GT_NOT_FOUND);
    if (status == GT_OK)
        printf(
            "answer %lld %lld %s %s %lld %s %s\n", (long long)gt_config_int(&answer, "edition", -1),
            (long long)gt_config_int(&answer, "block", -1), card, options->warm ? "warm" : "cold",
            (long long)n, answer.verified ? "verified" : "unverified", gt_match_name(answer.match));
}

int main(int argc, char **argv) {
    static const char *const devices[][2] = {{"0", "A"},      {"1", "B"},      {"2", "C"},
                                             {"Card A", "A"}, {"Card B", "B"}, {"Card C", "C"}};
    gt_db *db = NULL;
    const gt_status status = gt_open(NULL, &db);
    CHECK(status == GT_OK || status == GT_NOT_FOUND);
    for (size_t i = 0; db && i < 2 * COUNT(devices); i++) {
        gt_options options = GT_OPTIONS_INIT;
        options.device = devices[i / 2][0];
        options.warm = i % 2 == 1;
        for (int word = 1; word < argc; word++)
            show(db, &options, devices[i / 2][1], strtoll(argv[word], NULL, 10));
    }
    gt_close(db);
    return 0;
}
