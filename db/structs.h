/* The structs of model/contract.h in the database. For the other files of this folder. */
#ifndef DB_STRUCTS_H
#define DB_STRUCTS_H

#include "db/statement.h"

void structs_read_contract(struct db *db, const char *json, struct contract *contract);
void structs_read_rule(struct db *db, const char *json, struct rule *rule);
char *structs_rule_json(const struct rule *rule); /* the caller frees it */
/* It lasts until db_close. */
const struct plan *structs_plan(struct db *db, int64_t id);
/* The plan must stay as it is, where it is, until the transaction ends. */
int64_t structs_put_plan(struct db *db, const struct plan *plan);
/* Between transactions, since the ids of deleted rows are given out again. */
void structs_forget_ids(struct db *db);
/* Whether the plan takes only arguments that the contract has. */
bool structs_agree(const struct contract *contract, const struct plan *plan);

#endif
