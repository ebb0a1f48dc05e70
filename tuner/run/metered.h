/* The final where the objective needs energy, of which only a few configs can be measured. */
#ifndef RUN_METERED_H
#define RUN_METERED_H

#include "run/session.h"

/* Whether the stage's costs depend on energy. */
bool metered_is_due(const struct stage *stage);
/* How much of a size's share of a time budget its heats should leave to this final. */
double metered_reserve_s(const struct stage *stage, double share_s);
/* `winner` is NULL if all fail. */
bool metered_final(struct session *session, struct stage *stage, struct entry **winner,
                   gt_error *err);

#endif
