/* The kinds of total, and the passes in which a script's totals are worked out. */
#include <stdlib.h>
#include <string.h>

#include "generate/array.h"

// clang-format off
static const struct total_kind kinds[] = {
    {"sum", "Sum", "Fold", {{"", "value"}}, {"uses_fold", "uses_sum"}, TERMS_ANY, 1},
    {"product", "Product", "Fold", {{"", "value"}}, {"uses_fold", "uses_product"}, TERMS_ANY, 1},
    {"max", "Max", "Fold", {{"", "value"}}, {"uses_fold", "uses_order", "uses_limits"}, TERMS_ORDERED, 1},
    {"min", "Min", "Fold", {{"", "value"}}, {"uses_fold", "uses_order", "uses_limits"}, TERMS_ORDERED, 1},
    {"argmax", "Max", "Pick", {{"", "place"}}, {"uses_pick", "uses_order", "uses_limits"}, TERMS_ORDERED, 2},
    {"argmin", "Min", "Pick", {{"", "place"}}, {"uses_pick", "uses_order", "uses_limits"}, TERMS_ORDERED, 2},
    {"logsumexp", NULL, "LogSumExp", {{"", "value()"}, {"_max", "max()"}, {"_sum", "shifted_sum()"}},
     {"uses_logsumexp", "uses_exp2", "uses_top"}, TERMS_REAL, 2},
    {"moments", NULL, "Moments", {{"_mean", "mean()"}, {"_var", "variance()"}},
     {"uses_moments", "uses_top"}, TERMS_REAL, 4},
    {NULL, NULL, "Fold", {{"", "value"}}, {"uses_fold", "uses_limits"}, TERMS_ANY, 1},
};
// clang-format on

const struct total_kind *total_kind(const struct total *total) {
    const struct total_kind *kind = kinds;
    while (kind->how && !text_equal(kind->how, total->how))
        kind++;
    return kind;
}

bool total_picks(const struct total *total) {
    return text_equal(total_kind(total)->state, "Pick");
}

bool total_gives(const struct total *total, const char *name) {
    for (const struct total_result *r = total_kind(total)->results; r->suffix; r++)
        if (text_starts_with(name, total->name) &&
            text_equal(name + strlen(total->name), r->suffix))
            return true;
    return false;
}

static bool uses(const struct job *job, const struct total *user, const struct total *used) {
    bool found = false;
    for (const struct total_result *r = total_kind(used)->results; r->suffix; r++) {
        char *name = text_format("%s%s", used->name, r->suffix);
        found |= snippet_names(total_code(job, user, "expression"), name);
        free(name);
    }
    return found;
}

static bool pass_suits(const struct job *job, int pass, const struct total *total) {
    for (const struct total *t = job->totals; t < job->totals + job->total_count; t++)
        if (t->pass == pass && (t->running != total->running || t->reverse != total->reverse))
            return false;
    return true;
}

/* The first pass that runs its way after all that it uses, or -1 while one of those has none. */
static int first_pass_for(const struct job *job, const struct total *total) {
    int pass = 0;
    for (const struct total *earlier = job->totals; earlier < total; earlier++) {
        if (!uses(job, total, earlier))
            continue;
        if (earlier->pass < 0)
            return -1;
        pass = MAX(pass, earlier->pass + 1);
    }
    while (!pass_suits(job, pass, total))
        pass++;
    return pass;
}

/* Those that need no scan go first. */
void totals_order(struct job *job) {
    struct total *const end = job->totals + job->total_count;
    for (struct total *t = job->totals; t < end; t++)
        t->pass = -1;
    for (int with_scans = 0; with_scans < 2; with_scans++)
        for (struct total *t = job->totals; t < end; t++)
            if (t->pass < 0 && (with_scans || !t->running))
                t->pass = first_pass_for(job, t);
}

int array_passes(const struct job *job) {
    int passes = 0;
    for (size_t i = 0; i < job->total_count; i++)
        passes = MAX(passes, job->totals[i].pass + 1);
    return passes;
}

const struct total *pass_total(const struct job *job, int pass) {
    const struct total *total = job->totals;
    while (total->pass != pass)
        total++;
    return total;
}

bool array_scans(const struct job *job) {
    bool scans = false;
    for (size_t i = 0; i < job->total_count; i++)
        scans |= job->totals[i].running;
    return scans;
}
