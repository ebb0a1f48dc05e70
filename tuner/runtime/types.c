/* The table of element types, for bindings. */
#include "runtime/runtime.h"

static const struct type *find_type(const char *spelling) {
    const struct type *type = spelling ? type_named(spelling) : NULL;
    if (!type)
        status_fail(GT_INVALID_ARGUMENT, "unknown type '%s'", spelling ? spelling : "NULL");
    return type;
}

gt_status gt_type_info(const char *spelling, gt_type *result) {
    const struct type *type = find_type(spelling);
    if (!type)
        return GT_INVALID_ARGUMENT;
    gt_type ours = {.name = type->name,
                    .dtype = type->dtype,
                    .kind = type_class_names[type->class],
                    .bytes = (size_t)type->bytes};
    return struct_export(result, &ours, sizeof ours);
}

gt_status gt_type_encode(const char *spelling, double real, double imaginary, void *value) {
    const struct type *type = find_type(spelling);
    char bytes[MAX_SCALAR_BYTES];
    if (!type)
        return GT_INVALID_ARGUMENT;
    if (!value)
        return status_fail(GT_INVALID_ARGUMENT, "gt_type_encode: the value is NULL");
    /* Only in Lua, which has no unsigned integers, does a negative one stand for a large u64. */
    if ((type->class == TYPE_UNSIGNED && real < 0) ||
        !type_encode_parts(type, value_real(real), value_real(imaginary), bytes))
        return status_fail(GT_INVALID_ARGUMENT,
                           imaginary != 0 ? "%s cannot hold %g%+gi" : "%s cannot hold %g",
                           type->name, real, imaginary);
    memcpy(value, bytes, (size_t)type->bytes);
    return GT_OK;
}
