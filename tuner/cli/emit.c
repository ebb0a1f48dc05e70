#include "cli/cli.h"
#include "lua/script.h"
#include "run/dry.h"

static bool run(struct args *args, gt_error *err) {
    struct target target = {0};
    struct job job = {0};
    const bool ok = args_arch(args, &target, err) && open_script(args, 0, &job, err) &&
                    dry_emit(&job, args->value[FLAG_CONFIG], target, args->value[FLAG_CHAINED],
                             &args->out, err);
    script_close(&job);
    return ok;
}

const struct command command_emit = {
    .name = "emit",
    .operands = "SCRIPT",
    .summary = "print one variant's stand-alone CUDA",
    .details =
        "Prints the CUDA of one variant, ready for nvcc or NVRTC. What --config leaves out is "
        "taken\nfrom the simplest variant that fits the rest.",
    .least_operands = 1,
    .most_operands = 1,
    .flags = {FLAG_CONFIG, FLAG_DEFINE, FLAG_TYPES, FLAG_CHAINED, FLAG_ARCH, FLAG_OUTPUT},
    .run = run,
};
