/* Reads a file of results, in any of the formats, into a recording. */
#ifndef EXCHANGE_READ_H
#define EXCHANGE_READ_H

#include "exchange/recording.h"

/* Reads `text`, or if that is NULL the file. Free it whether or not this succeeds. */
bool recording_read(const char *path, const char *text, struct recording *recording, gt_error *err);
void recording_free(struct recording *recording);

#endif
