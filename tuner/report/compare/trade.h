/* The trade between time and energy: each objective's winner with both, and the finalists that no
 * other beats in both. */
#ifndef REPORT_COMPARE_TRADE_H
#define REPORT_COMPARE_TRADE_H

#include "report/values.h"

struct trade_row {
    const struct series *series;
    struct size size;
    const struct stored_trial *stored;
    const char *wins; /* the objectives that chose it, with commas between; or "" */
    bool on_front;
    double extra_time, extra_energy; /* over the least at that size; negative if not known */
};

/* Starts zeroed. */
struct trade {
    struct db *db;
    struct trade_row *rows; /* by device, size and time */
    size_t row_count;
    struct arena arena;
};

/* Of those in `all` that have the definition and the mode of `like`, at the size `only` or else at
 * all. A size with one objective and no energy has no rows. Inside a transaction. */
void trade_load(struct db *db, const struct series *all, size_t count, const struct series *like,
                const struct size *only, struct trade *trade);
void trade_text(struct trade *trade, struct text *out);
json_t *trade_json(const struct trade *trade);
void trade_free(struct trade *trade);

#endif
