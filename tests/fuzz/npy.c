/* Files of values. */
#include "exchange/datafile.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const struct label path = as_file(data, size);
    const char *const types[] = {"f32", "u8", "bf16", "i64"};
    gt_error err = {0};
    for (size_t i = 0; i < LENGTH(types); i++)
        settle(datafile_digest(path.text, type_named(types[i]), &(struct digest){""}, &err), &err);
    return 0;
}
