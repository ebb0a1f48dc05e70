#include "run/import.h"
#include "cli/cli.h"
#include "exchange/read.h"

/* Flags supply what a file lacks. They override what it says only if it is the only file, since one
 * flag for a gap must not relabel the results of every other GPU. */
static bool complete(struct args *args, struct recording *recording, struct size size,
                     gt_error *err) {
    const bool alone = args->operand_count == 1;
    if (args->value[FLAG_DEVICE] && (alone || !recording->names_device))
        recording->device.name = args->value[FLAG_DEVICE];
    if (size.dim[0] && alone && recording->size_count > 1)
        return gt_fail(err, "%s holds several sizes, so it takes no --n", recording->path);
    if (size.dim[0] && (alone || !recording->sizes[0].dim[0]))
        recording->sizes[0] = size;
    if (!recording->sizes[0].dim[0]) {
        console_noticef("%s names no size, so its results go under size 1; --n sets it",
                        recording->path);
        recording->sizes[0] = size_1d(1);
    }
    return (!args->value[FLAG_L2] && !args->value[FLAG_CHAINED]) ||
           args_mode(args, &recording->mode, err);
}

static void report(struct args *args, const struct import *imports, size_t count) {
    json_t *list = json_array();
    for (const struct import *import = imports; import < imports + count; import++) {
        const struct recording *recording = &import->recording;
        json_array_append_new(list,
                              json_pack("{so so so sI}", "file", json_of_text(recording->path),
                                        "kernel", json_of_text(import->job.name), "device",
                                        json_of_text(recording->device.name), "trials",
                                        (json_int_t)import->trial_count));
        if (!args->value[FLAG_JSON])
            text_addf(&args->out, "Imported %s of %s on %s from %s\n",
                      label_count((long long)import->trial_count, "trial").text, import->job.name,
                      recording->device.name, recording->path);
    }
    if (args->value[FLAG_JSON])
        json_finish(json_pack("{sO}", "imported", list), &args->out);
    json_decref(list);
}

static bool run(struct args *args, gt_error *err) {
    const size_t count = args->operand_count;
    struct import *imports = arena_alloc(&args->arena, count, sizeof *imports);
    struct size size = size_1d(0);
    bool ok = args_size(args, &size, err);
    for (size_t i = 0; ok && i < count; i++)
        ok = open_recording(args->operands[i], &imports[i].recording, err) &&
             recording_job(&imports[i].recording, args->value[FLAG_NAME], &imports[i].job, err) &&
             complete(args, &imports[i].recording, size, err);
    ok = ok && import_all(args->value[FLAG_DB], imports, count, err);
    if (ok)
        report(args, imports, count);
    for (size_t i = 0; i < count; i++)
        recording_free(&imports[i].recording);
    return ok;
}

const struct command command_import = {
    .name = "import",
    .operands = "FILE...",
    .summary = "store Kernel Tuner caches, T4 results or recordings",
    .details = "Stores each file's results under its kernel, device and size. The files may be "
               "gzipped. If one is bad, nothing is stored. --name, --device and --n supply what a "
               "file lacks. Queries can return imported results, labelled as such, and later "
               "searches of that kernel use them as starting points.",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .flags = {FLAG_NAME, FLAG_DEVICE, FLAG_N, FLAG_L2, FLAG_CHAINED, FLAG_DB, FLAG_JSON},
    .wordings = {{FLAG_DEVICE, "the name of the GPU on which the results were measured"}},
    .run = run,
};
