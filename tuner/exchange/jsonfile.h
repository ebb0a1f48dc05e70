/* Reads a JSON file as tuners leave them: gzipped or not, cut short, or with Python's NaN and
 * integers of any length, which become strings. */
#ifndef EXCHANGE_JSONFILE_H
#define EXCHANGE_JSONFILE_H

#include <jansson.h>

#include "base/error.h"
#include "base/hash.h"

/* Reads `text`, or if that is NULL the file. */
bool json_read_file(const char *path, const char *text, json_t **root, struct digest *digest,
                    gt_error *err);

#endif
