#include "db/strides.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/text.h"

static void add_strides(const struct call *call, const struct access *access, int passed,
                        struct text *out) {
    struct call dense = *call;
    bool differs = false;
    dense.strides = NULL;
    for (int d = 0; access->strided && d < access->rank; d++)
        differs |= call_stride(call, access, passed, d) != call_stride(&dense, access, passed, d);
    for (int d = 0; differs && d < access->rank; d++)
        text_addf(out, "%c%" PRId64, d ? ',' : '[', call_stride(call, access, passed, d));
    text_add(out, differs ? "]" : "null");
}

/* A kernel that takes extents has no constants, so every argument is passed. */
char *strides_json(const struct contract *contract, const struct call *call) {
    struct text out = {0};
    for (int i = 0; contract->takes_extents && i < contract->argument_count; i++) {
        text_add(&out, i ? "," : "[");
        add_strides(call, &contract->arguments[i], i, &out);
    }
    text_add(&out, out.length ? "]" : "");
    return text_take(&out);
}

struct marks strides_marks(const struct contract *contract, struct size size, const char *json) {
    int64_t values[MAX_ARGUMENTS][MAX_RANK] = {{0}};
    const int64_t *strides[MAX_ARGUMENTS] = {0};
    char *at = (char *)json;
    for (int i = 0; *at && i < contract->argument_count; i++) {
        strides[i] = *++at == '[' ? values[i] : NULL;
        for (int d = 0; strides[i] && d < MAX_RANK && *at && *at != ']'; d++)
            values[i][d] = strtoll(at + 1, &at, 10);
        at += strcspn(at, ",");
    }
    struct call call = call_of(contract, size, NULL);
    call.strides = strides;
    return call_marks(contract, &call);
}
