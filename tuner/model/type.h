/* Element types, and their values as bytes. */
#ifndef MODEL_TYPE_H
#define MODEL_TYPE_H

#include "model/config.h"

/* templates/verify/support.cu switches on these numbers. */
enum type_class { TYPE_SIGNED, TYPE_UNSIGNED, TYPE_FLOAT, TYPE_BFLOAT };

struct type {
    const char *name, *aliases;
    enum type_class class;
    int bytes;
    const char *stored, *computed; /* in CUDA: in memory, and as a body sees it */
    const char *accumulator;       /* the type that a reduction into this one adds up in */
    double tolerance;              /* relative */
    /* In a user's own CUDA: its name, the stem of its vectors' names, and its header or NULL. */
    const char *native, *vector, *header;
};

/* Reads any spelling. A vector type, such as f32x4 or float4, also sets `lanes`. */
bool type_parse(const char *spelling, const struct type **type, int *lanes, gt_error *err);
const struct type *type_named(const char *name);

static inline bool type_is_float(const struct type *type) {
    return type->class == TYPE_FLOAT || type->class == TYPE_BFLOAT;
}

/* Writes type->bytes bytes, rounding a float. False if the type cannot hold the value. */
bool type_encode(const struct type *type, struct value value, void *bytes);
struct value type_decode(const struct type *type, const void *bytes);

#endif
