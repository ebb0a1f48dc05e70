/* Whether the grid of a user's own kernel leaves elements out. Only a run can prove that, so this
 * goes by the launch and by the words in the source, and in doubt says nothing. */
#ifndef RUN_DRY_GRID_H
#define RUN_DRY_GRID_H

#include "run/dry/space.h"

/* How many elements a thread may get to. */
enum reach {
    REACH_FEW,     /* the source has no loop */
    REACH_SEVERAL, /* it has one, but does not ask how large the grid is */
    REACH_ANY,
};

enum reach dry_reach(const struct dry *dry);
/* What is left out, in words; or NULL. */
const char *dry_shortfall(const struct dry *dry, enum reach reach, const struct config *config,
                          struct size size, const struct plan *plan, struct arena *arena);

#endif
