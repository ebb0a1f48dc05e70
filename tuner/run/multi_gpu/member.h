/* One card's part in a multi-GPU run, in a process of its own, which reports back by messages. */
#ifndef RUN_MULTI_GPU_MEMBER_H
#define RUN_MULTI_GPU_MEMBER_H

#include <sys/time.h>

#include "base/process.h"
#include "cuda/cards.h"
#include "run/run.h"

struct member {
    struct card card;
    struct job *job;
    const char *db_path;
    struct run_options options;
    struct child child;        /* none once it has ended */
    struct itimerval watchdog; /* over the script; a fork does not inherit it */
    struct run_result result;
    gt_error failure;
};

/* Asks a child, since a process that has started the driver cannot fork workers. */
bool member_list_cards(struct arena *arena, struct card **cards, size_t *count, gt_error *err);
void member_start(struct member *member);
/* Takes one message. The last one sets the result or the failure. */
void member_listen(struct member *member, struct run_listener listener);

#endif
