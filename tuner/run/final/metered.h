/* The final where the objective needs energy, of which only a few configs can be measured. */
#ifndef RUN_FINAL_METERED_H
#define RUN_FINAL_METERED_H

#include "run/session.h"

/* `winner` is NULL if all fail. */
bool metered_final(struct session *session, struct stage *stage, struct entry **winner,
                   gt_error *err);

#endif
