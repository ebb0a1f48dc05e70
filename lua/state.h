/* What the files of this folder share: one interpreter, and the one protected way into it. */
#ifndef LUA_STATE_H
#define LUA_STATE_H

#include <lauxlib.h>

#include "model/job.h"

enum { SCRIPT_SECONDS = 5, REFERENCE_SECONDS = 120, SCRIPT_MAX_BYTES = 16 << 20 };
enum { MEMORY_LIMIT_MIB = 1024 };

struct script {
    lua_State *lua;
    struct job *job;
    const struct script_request *request; /* while loading */
    void (*print)(const char *line);
    const char *folder;
    struct hash texts; /* that were read so far */
    bool bundled, constrained;
    bool may_read; /* the constraint or the launch function takes more than the config */
    struct device latest_device; /* that a function was given */
    size_t bytes_in_use;
    double seconds, deadline_s;
    /* Lua's errors jump past C's cleanup, so what a C function holds meanwhile is kept here. */
    struct text scratch;
    gt_error trouble;
    const struct exhibit *exhibit; /* while `verify` runs */
};

static inline struct script *script_of(lua_State *lua) {
    return *(struct script **)lua_getextraspace(lua);
}

/* Runs `work` with `context` as its first argument, for at most `seconds`. */
bool script_protect(struct script *script, lua_CFunction work, void *context, double seconds,
                    gt_error *err);
/* Pushes a function of prelude/calls.lua, and returns the context of script_protect. */
void *begin_call(lua_State *lua, const char *name);
bool state_is_stuck(void); /* see script_is_stuck */

void push_host(lua_State *lua);
/* Copies the table on top of the stack, which the prelude has checked. */
void read_job(lua_State *lua, struct job *job);
void read_objective(lua_State *lua, struct job *job);
bool script_score(const struct job *job, const struct metrics *metrics, const struct config *config,
                  struct score *score, gt_error *err);
extern const struct job_calls script_calls;

/* own.c */
bool own_defines(const struct job *job, const struct config *config, struct arena *arena,
                 struct config *macros, gt_error *err);
bool own_bytes(const struct job *job, struct size size, int64_t *bytes, gt_error *err);
bool own_verify(const struct job *job, const struct exhibit *exhibit, struct text *objection,
                gt_error *err);

#endif
