#include "report/explain/explain.h"
#include "cli/cli.h"

static bool explain(struct args *args, struct db *db, const struct lookup *lookup, struct size size,
                    gt_error *err) {
    struct explanation why = {0};
    if (!args->value[FLAG_N])
        size = lookup->size_infos[lookup->size_info_count - 1].tuning.size;
    const char *config = args->value[FLAG_CONFIG];
    const bool found = explanation_load(db, lookup, size, &why, err) &&
                       (!config || explanation_choose(&why, config, err));
    if (found && args->value[FLAG_JSON])
        json_finish(explanation_json(&why), &args->out);
    else if (found)
        explanation_text(&why, &args->out);
    explanation_free(&why);
    return db_end(db, err) && found;
}

static bool run(struct args *args, gt_error *err) {
    struct size size = size_1d(0);
    struct db *db = NULL;
    struct lookup lookup = {0};
    const bool ok = args_size(args, &size, err) && open_lookup(args, false, &db, &lookup, err) &&
                    explain(args, db, &lookup, size, err);
    if (!ok)
        text_free(&args->out);
    lookup_free(&lookup);
    db_close(db);
    return ok;
}

const struct command command_explain = {
    .name = "explain",
    .operands = "NAME",
    .summary = "say why the winner won, or why another config lost",
    .details = "Shows the launch at a size, what limits the kernel, how each parameter affected "
               "the time and why, and why configs were rejected. The default size is the largest "
               "tuned one. With --config it compares that variant with the winner; omitted "
               "parameters keep the winner's values where possible.",
    .least_operands = 1,
    .most_operands = 1,
    .flags = {FLAG_N, FLAG_CONFIG, FLAG_DEVICE, FLAG_L2, FLAG_CHAINED, FLAG_TYPES, FLAG_OBJECTIVE,
              FLAG_ORIGIN, FLAG_DEFINITION, FLAG_DB, FLAG_JSON},
    .run = run,
};
