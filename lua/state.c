#include "lua/state.h"

#include "base/clock.h"
#include "base/process.h"

enum { INSTRUCTIONS_PER_CHECK = 10000 };

/* The deadline of the call that is running, if any. */
static volatile const double *volatile running_deadline_s;

bool state_is_stuck(void) {
    volatile const double *deadline_s = running_deadline_s;
    return deadline_s && clock_now_s() > *deadline_s + 1;
}

static bool must_stop(const struct script *script) {
    return stop_requested() || clock_now_s() > script->deadline_s;
}

static void watch_clock(lua_State *lua, lua_Debug *frame) {
    const struct script *script = script_of(lua);
    if (!must_stop(script))
        return;
    lua_sethook(lua, watch_clock, LUA_MASKCOUNT, 1); /* or a loop around pcall would outlast it */
    int line = 1;
    for (int level = 0; level < 100 && lua_getstack(lua, level, frame); level++)
        if (lua_getinfo(lua, "Sl", frame) && text_equal(frame->source, "=script")) {
            line = frame->currentline;
            break;
        }
    lua_pushfstring(lua, "script:%d: stopped at the limit of %d s; is there an endless loop?", line,
                    (int)script->seconds);
    lua_error(lua);
}

static int explain_error(lua_State *lua) {
    lua_sethook(lua, NULL, 0, 0); /* so that this is not stopped in turn */
    if (lua_getfield(lua, LUA_REGISTRYINDEX, "explain") != LUA_TFUNCTION) {
        lua_pop(lua, 1);
        return 1;
    }
    lua_pushstring(lua, script_of(lua)->job->path);
    lua_pushvalue(lua, 1);
    lua_call(lua, 2, 1);
    return 1;
}

bool script_protect(struct script *script, lua_CFunction work, void *context, double seconds,
                    gt_error *err) {
    lua_State *lua = script->lua;
    script->seconds = seconds;
    script->deadline_s = clock_now_s() + seconds;
    lua_sethook(lua, watch_clock, LUA_MASKCOUNT, INSTRUCTIONS_PER_CHECK);
    lua_pushcfunction(lua, explain_error);
    lua_pushcfunction(lua, work);
    lua_pushlightuserdata(lua, context);
    running_deadline_s = &script->deadline_s;
    const int status = lua_pcall(lua, 1, 0, 1);
    running_deadline_s = NULL;
    if (status == LUA_ERRMEM)
        error_set(err, ERROR_BAD_INPUT, "%s: the script needs more than the limit of %d MiB",
                  script->job->path, MEMORY_LIMIT_MIB);
    else if (status != LUA_OK && stop_check(err))
        error_set(err, ERROR_BAD_INPUT, "%s", lua_isstring(lua, -1) ? lua_tostring(lua, -1) : "?");
    lua_settop(lua, 0);
    return status == LUA_OK;
}

void *begin_call(lua_State *lua, const char *name) {
    lua_getfield(lua, LUA_REGISTRYINDEX, "calls");
    lua_getfield(lua, -1, name);
    return lua_touserdata(lua, 1);
}
