/* Which variants answer at each tuned size and in the gaps. Call these inside a write
 * transaction. */
#ifndef DB_CHOOSE_H
#define DB_CHOOSE_H

#include <stdint.h>

#include "db/db.h"

/* Works out the choices at this size and in the gap below it, or with 0 at all sizes. */
void db_choose(struct db *db, int64_t series_id, int64_t tuning_id);
/* The same for every series of a definition, since a failure or a rule counts in them all. */
void db_choose_all(struct db *db, int64_t kernel_id);

#endif
