/* Compression for code, whose variants repeat each other over distances that zlib cannot reach. It
 * also spares the library a dependency.
 *
 * The packed form is a series of: a count of literal bytes, those bytes, the length of a repeat,
 * and how far back that starts. Each number has seven bits to a byte, the lowest first. */
#ifndef BASE_SQUEEZE_H
#define BASE_SQUEEZE_H

#include "base/text.h"

/* Of less than 4 GiB. */
void squeeze(const void *data, size_t bytes, struct text *packed);
/* Restores the first `bytes`. False if the packed form is damaged, or has fewer. */
bool unsqueeze(const void *packed, size_t packed_bytes, void *data, size_t bytes);

#endif
