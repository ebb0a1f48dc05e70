/* The fields of the structs of model/contract.h, by which they are stored, read and exported. A new
 * field is one row, and needs no migration: rows that lack it have zero. */
#ifndef MODEL_FIELDS_H
#define MODEL_FIELDS_H

#include "base/text.h"
#include "model/contract.h"

/* A list of them is in the struct's own order, and ends with a NULL name. */
struct field {
    const char *name;
    size_t offset, bytes;
    size_t item_bytes;         /* of an array's item, else 0 */
    const struct field *inner; /* of a struct, else NULL */
};

extern const struct field contract_fields[], plan_fields[], rule_fields[];

/* Canonical, and without the zeros. The caller frees it. */
char *fields_json(const struct field *fields, const void *data);
/* Sets what a path such as $.steps[0].block[1] names. False if there is no such field. */
bool fields_set(const struct field *fields, void *data, const char *path, int64_t value);
/* As an initializer in braces. */
void fields_code(const struct field *fields, const void *data, struct text *out);

#endif
