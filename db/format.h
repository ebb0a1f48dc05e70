/* The file's format: whose it is, how an older one is read as it stands, and how it is upgraded.
 * For the other files of this folder. */
#ifndef DB_FORMAT_H
#define DB_FORMAT_H

#include "db/statement.h"

/* Inside a transaction. 0 for an empty file; a foreign or newer one fails the transaction. */
int64_t format_read(struct db *db);
/* Lets this connection read an older format as the present one, until format_follow finds that the
 * file was upgraded. */
void format_disguise(struct db *db);
void format_follow(struct db *db);
/* Inside a write transaction. */
void format_upgrade(struct db *db);

#endif
