/* The words that stand for the model's enums in the database, in JSON and in messages. */
#include "model/job.h"
#include "model/trial.h"

const char *const origin_names[] = {"measured", "replayed", "imported", NULL};
const char *const match_names[] = {"exact", "nearest", "far", "borrowed", "pinned"};
const char *const role_names[] = {"input", "output", "inout", "scalar", "constant", NULL};
const char *const outcome_names[] = {"ok",    "no_compile", "no_launch", "wrong",
                                     "crash", "timeout",    NULL};
const char *const outcome_phrases[] = {"ok",    "did not compile", "could not launch",
                                       "wrong", "crashed",         "timed out"};
static const char *const mode_names[] = {"cold", "warm", "cold-chained", "warm-chained", NULL};

int name_position(const char *const *names, const char *name) {
    for (int i = 0; names[i]; i++)
        if (text_equal(names[i], name))
            return i;
    return -1;
}

const char *mode_name(struct mode mode) {
    return mode_names[mode.warm + 2 * mode.chained];
}

bool mode_parse(const char *name, struct mode *mode) {
    const int position = name_position(mode_names, name);
    if (position >= 0)
        *mode = (struct mode){.warm = position & 1, .chained = position & 2};
    return position >= 0;
}
