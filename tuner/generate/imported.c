/* Results from a file: a space and its times, with no code. */
#include "generate/generator.h"

/* Kernel Tuner's names give the block. Its caches do not say what the grid was. */
static bool plan_by_names(const struct job *job, bool of_reference, const struct config *config,
                          const struct device *device, struct size size, struct plan *plan,
                          gt_error *err) {
    (void)job, (void)of_reference, (void)device, (void)size, (void)err;
    for (int d = 0; d < 3 && config_find(config, "block_size_x"); d++) {
        const struct value *value =
            config_find(config, label_format("block_size_%c", 'x' + d).text);
        plan->steps[0].block[d] =
            value && value->integer > 0 && value->integer <= 1 << 20 ? value->integer : 1;
    }
    return true;
}

const struct generator generator_imported = {
    .name = "imported", .plan = plan_by_names, .chains = true};
