/* Reads a Lua script into a job. Nothing outside this folder sees Lua. */
#ifndef LUA_SCRIPT_H
#define LUA_SCRIPT_H

#include "base/embedded.h"
#include "model/job.h"

struct script_request {
    const char *path;
    const char *const *definitions; /* key=value, for the script's `options` */
    size_t definition_count;
    const char *types;  /* keeps the combinations of the script's types that have these; or NULL */
    size_t combination; /* which of them to load, from 0 */
    void (*print)(const char *line); /* where the script's print goes; may be NULL */
    bool is_again;                   /* so that what it prints while it loads is not repeated */
};

/* The bundled example that `path` stands for, if it is no file; else NULL. */
const struct embedded *script_example(const char *path);
/* Close the job whether or not this succeeds. */
bool script_load(const struct script_request *request, struct job *job, gt_error *err);
void script_close(struct job *job);
/* Whether a script is well past its deadline, which means inside one of Lua's C functions, where
 * only ending the process stops it. Safe in a signal handler. */
bool script_is_stuck(void);

#endif
