/* Says what wins at a size once databases are merged, without a GPU. */
#ifndef RUN_FINAL_JUDGE_H
#define RUN_FINAL_JUDGE_H

#include "db/merge.h"

/* It reads nothing that it sets, so merging in steps ends the same as merging at once. */
merge_judge judge_merged;

#endif
