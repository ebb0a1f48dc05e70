/* Reads the values of flags. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"
#include "cuda/nvrtc.h"

bool args_integer(const struct args *args, enum flag flag, int64_t least, int64_t most,
                  int64_t *value, gt_error *err) {
    const char *text = args->value[flag];
    if (!text)
        return true;
    char *end = NULL;
    const double number = strtod(text, &end);
    if (*end || number != floor(number) || !(number >= (double)least && number <= (double)most))
        return gt_fail(err, "%s takes a whole number from %" PRId64 " to %" PRId64 ", not '%s'",
                       flag_name(flag), least, most, text);
    *value = (int64_t)number;
    return true;
}

/* Zero if it is no time. */
static double read_seconds(const char *text) {
    static const struct {
        const char *unit;
        double seconds;
    } units[] = {{"", 1}, {"ms", 1e-3}, {"s", 1}, {"sec", 1}, {"min", 60}, {"m", 60}, {"h", 3600}};
    char *end = NULL;
    const double number = strtod(text, &end);
    for (size_t i = 0; i < LENGTH(units); i++)
        if (text_equal(end + strspn(end, " "), units[i].unit) && number > 0 && number < 1e9)
            return number * units[i].seconds;
    return 0;
}

bool args_seconds(const struct args *args, enum flag flag, double *seconds, gt_error *err) {
    const char *text = args->value[flag];
    return !text || (*seconds = read_seconds(text)) > 0 ||
           gt_fail(err, "%s takes a time such as 500ms, 30s, 5min or 2h, not '%s'", flag_name(flag),
                   text);
}

bool args_budget(const struct args *args, struct budget *budget, gt_error *err) {
    const char *text = args->value[FLAG_BUDGET];
    int64_t evaluations = 0;
    if (!text)
        return true;
    const bool ok = strpbrk(text, "smh")
                        ? args_seconds(args, FLAG_BUDGET, &budget->seconds, err)
                        : args_integer(args, FLAG_BUDGET, 1, INT32_MAX, &evaluations, err);
    budget->evaluations = (size_t)evaluations;
    return ok || gt_fail(err,
                         "--budget takes a number of configs, such as 100, or a time, such as "
                         "30s, 5min or 2h; not '%s'",
                         text);
}

bool args_arch(const struct args *args, struct target *target, gt_error *err) {
    const char *text = args->value[FLAG_ARCH];
    return !text || target_parse(text, target) ||
           gt_fail(err, "--arch takes an architecture such as sm_90 or sm_90a, not '%s'", text);
}

bool args_mode(const struct args *args, struct mode *mode, gt_error *err) {
    const char *l2 = args->value[FLAG_L2];
    *mode =
        (struct mode){.warm = l2 && !strcasecmp(l2, "warm"), .chained = args->value[FLAG_CHAINED]};
    return !l2 || mode->warm || !strcasecmp(l2, "cold") ||
           gt_fail(err, "--l2 takes cold or warm, not '%s'", l2);
}

bool args_size(const struct args *args, struct size *size, gt_error *err) {
    return !args->value[FLAG_N] || size_parse(args->value[FLAG_N], size, err) ||
           gt_fail_within(err, "--n");
}

bool args_sizes(struct args *args, const struct size **sizes, size_t *count, gt_error *err) {
    struct size *list = NULL;
    const enum flag flag = args->value[FLAG_SIZES] ? FLAG_SIZES : FLAG_N;
    if (!args->value[flag])
        return true;
    const bool ok = (flag == FLAG_SIZES || size_parse(args->value[flag], &(struct size){0}, err)) &&
                    size_parse_list(args->value[flag], &list, count, err);
    *sizes = arena_own(&args->arena, list);
    return ok || gt_fail_within(err, "%s", flag_name(flag));
}

bool args_bench(struct args *args, struct run_options *options, gt_error *err) {
    enum { DEFAULT_TIMEOUT_S = 30 };
    int64_t jobs = 0;
    options->gpu =
        (struct remote_options){args->value[FLAG_DEVICE], .timeout_s = DEFAULT_TIMEOUT_S};
    if (args->value[FLAG_SIZES] && args->value[FLAG_N])
        return gt_fail(err, "give --sizes or --n, not both");
    const bool ok = args_sizes(args, &options->sizes, &options->size_count, err) &&
                    args_mode(args, &options->gpu.mode, err) &&
                    args_seconds(args, FLAG_TIMEOUT, &options->gpu.timeout_s, err) &&
                    args_integer(args, FLAG_JOBS, 1, 250, &jobs, err);
    options->jobs = (int)jobs;
    options->compile_timeout_s = args->value[FLAG_TIMEOUT] ? options->gpu.timeout_s : 0;
    return ok;
}

bool args_filter(const struct args *args, struct series_filter *filter, gt_error *err) {
    *filter = (struct series_filter){args->operand_count ? args->operands[0] : NULL,
                                     args->value[FLAG_TYPES], args->value[FLAG_ORIGIN],
                                     args->value[FLAG_OBJECTIVE], args->value[FLAG_DEFINITION]};
    if (filter->definition && args->operand_count != 1)
        return gt_fail(err, "--definition needs the name of one kernel");
    return !filter->origin || name_position(origin_names, filter->origin) >= 0 ||
           gt_fail_unknown(err, "origin", filter->origin, origin_names);
}

bool args_objective(const struct args *args, struct job *job, gt_error *err) {
    static const char *const names[] = {"time", "energy", "function", NULL};
    const char *wanted = args->value[FLAG_OBJECTIVE];
    if (!wanted || (job->objective && objective_matches(wanted, job->objective)))
        return true;
    if (text_equal(wanted, "function") || objective_is_function(wanted))
        return gt_fail(err, "--objective %s: the objective of %s is %s", wanted, job->path,
                       job->objective ? job->objective : "time");
    job->objective = wanted;
    return name_position(names, wanted) >= 0 || gt_fail_unknown(err, "objective", wanted, names);
}
