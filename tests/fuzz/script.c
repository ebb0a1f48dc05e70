/* Scripts, from their tables through their functions to the expansion of the templates. */
#include "lua/script.h"
#include "run/dry/dry.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    enum { QUICK_POINTS = 500 };
    const struct label path = as_file(data, size);
    struct job job = {0};
    struct text source = {0};
    gt_error err = {0};
    settle(script_load(&(struct script_request){.path = path.text}, &job, &err) &&
               (space_points(&job.space) > QUICK_POINTS ||
                dry_emit(&job, &(struct emit_options){.chained = size % 2, .plain = size % 3 == 0},
                         &source, &err)),
           &err);
    text_free(&source);
    script_close(&job);
    return 0;
}
