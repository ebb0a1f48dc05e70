/* Completes a config that is given in part, and writes that variant out. */
#include "generate/axes.h"
#include "run/dry/dry.h"
#include "run/dry/space.h"

static bool takes_text(const struct axis *axis) {
    for (size_t i = 0; i < axis->count; i++)
        if (axis->values[i].text)
            return true;
    return false;
}

static bool check_names(const struct job *job, const struct config *given, gt_error *err) {
    const char *names[CONFIG_MAX_SETTINGS + 1] = {0};
    for (size_t i = 0; i < job->space.count; i++)
        names[i] = job->space.axes[i].name;
    for (size_t i = 0; i < given->count; i++) {
        const char *name = given->settings[i].name;
        const char *text = given->settings[i].value.text;
        const struct axis *axis = space_find(&job->space, name);
        if (axes_find(job, name))
            continue;
        if (!axis)
            return gt_fail_unknown(err, "parameter", name, names);
        if (text && !takes_text(axis))
            return gt_fail(err, "%s takes a number, not '%s'", name, text);
    }
    return true;
}

static size_t agreement(const struct config *config, const struct config *given) {
    size_t agreed = 0;
    for (size_t i = 0; i < given->count; i++) {
        const struct value *value = config_find(config, given->settings[i].name);
        agreed += value && value_equal(value, &given->settings[i].value);
    }
    return agreed;
}

/* The simplest of the variants that agree with most of the given settings, with the rest put in. */
static void complete_config(const struct dry *dry, const struct config *given,
                            struct config *config) {
    uint64_t best = dry->pool.points[0], least = UINT64_MAX;
    size_t most = 0;
    for (size_t i = 0; i < dry->pool.count; i++) {
        space_config(&dry->job->space, dry->pool.points[i], config);
        const size_t agreed = agreement(config, given);
        const uint64_t complexity = job_complexity(dry->job, dry->pool.points[i]);
        if (agreed > most || (agreed == most && complexity < least)) {
            best = dry->pool.points[i];
            most = agreed;
            least = complexity;
        }
    }
    space_config(&dry->job->space, best, config);
    for (size_t i = 0; i < given->count; i++)
        config_set(config, given->settings[i].name, given->settings[i].value);
}

bool dry_emit(struct job *job, const struct emit_options *options, struct text *source,
              gt_error *err) {
    struct dry dry = {.job = job};
    struct config given, config;
    struct program program = {0};
    const int arch = target_as_asked(job, options->target, DRY_DEFAULT_ARCH).arch;
    bool ok = config_parse(options->settings ? options->settings : "", &given, &job->arena, err) &&
              dry_open(&dry, arch, options->chained, 0, err) && check_names(job, &given, err) &&
              axes_check_config(job, &given, err);
    if (ok)
        complete_config(&dry, &given, &config);
    ok = ok && (!job->generator->adopt || job->generator->adopt(job, &given, &config, err));
    if (ok && options->plain)
        ok = codegen_plain(&dry.codegen, &config, &program, err);
    else if (ok)
        codegen_standalone(&dry.codegen, &config, !options->standalone, &program);
    text_add(source, text_view(&program.source));
    program_free(&program);
    dry_close(&dry);
    return ok;
}
