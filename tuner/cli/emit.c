#include "cli/cli.h"
#include "lua/script.h"
#include "run/dry/dry.h"

static bool run(struct args *args, gt_error *err) {
    struct emit_options options = {.settings = args->value[FLAG_CONFIG],
                                   .chained = args->value[FLAG_CHAINED],
                                   .plain = args->value[FLAG_PLAIN],
                                   .standalone = args->value[FLAG_STANDALONE]};
    struct job job = {0};
    const bool ok = args_arch(args, &options.target, err) && open_script(args, 0, &job, err) &&
                    dry_emit(&job, &options, &args->out, err);
    script_close(&job);
    return ok;
}

const struct command command_emit = {
    .name = "emit",
    .operands = "SCRIPT",
    .summary = "print one variant's CUDA",
    .details =
        "Prints the CUDA of one variant, ready for nvcc or NVRTC. Parameters that --config omits "
        "come from the simplest variant that matches. With --plain, a variant of the map template "
        "is printed as a textbook would write it, with its assumptions in comments. A variant of "
        "the array template includes headers from gridtune's include folder; --standalone prints "
        "their text instead.",
    .least_operands = 1,
    .most_operands = 1,
    .flags = {FLAG_CONFIG, FLAG_PLAIN, FLAG_STANDALONE, FLAG_DEFINE, FLAG_TYPES, FLAG_CHAINED,
              FLAG_ARCH, FLAG_OUTPUT},
    .run = run,
};
