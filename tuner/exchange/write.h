/* Writes one device's trials as a results file. Call these inside a transaction. */
#ifndef EXCHANGE_WRITE_H
#define EXCHANGE_WRITE_H

#include "db/read.h"

void write_t4(struct db *db, const struct series *series, const struct tuning *tuning,
              struct text *out);
/* At all sizes, for --replay. */
void write_recording(struct db *db, const struct series *series, struct text *out);

#endif
