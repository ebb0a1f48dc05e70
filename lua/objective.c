/* A script's objective: its name, and the call into its function. See prelude/objective.lua. */
#include "lua/state.h"
#include "lua/values.h"

void read_objective(lua_State *lua, struct job *job) {
    size_t length = 0;
    lua_getfield(lua, -1, "objective");
    lua_getfield(lua, -2, "objective_identity");
    const char *identity = lua_tolstring(lua, -1, &length);
    job->objective =
        identity
            ? arena_own(&job->arena, text_format("function:%.8s", digest_of(identity, length).hex))
            : arena_string(&job->arena, lua_tostring(lua, -2));
    lua_pop(lua, 2);
}

struct scoring {
    const struct metrics *metrics;
    const struct config *config;
    struct score *score;
};

static void push_metrics(lua_State *lua, const struct metrics *m) {
    const struct {
        const char *name;
        double value;
    } rows[] = {{"time", m->time_us},        {"time_us", m->time_us},
                {"energy", m->energy_uj},    {"energy_uj", m->energy_uj},
                {"power", m->watts},         {"gbps", m->gbps},
                {"registers", m->registers}, {"shared", m->shared},
                {"occupancy", m->occupancy}, {"blocks_per_sm", m->blocks_per_sm}};
    lua_createtable(lua, 0, LENGTH(rows));
    for (size_t i = 0; i < LENGTH(rows); i++) {
        lua_pushnumber(lua, rows[i].value);
        lua_setfield(lua, -2, rows[i].name);
    }
}

static int call_objective(lua_State *lua) {
    const struct scoring *scoring = lua_touserdata(lua, 1);
    lua_getfield(lua, LUA_REGISTRYINDEX, "calls");
    lua_getfield(lua, -1, "score");
    push_metrics(lua, scoring->metrics);
    push_config(lua, scoring->config);
    for (int d = 0; d < MAX_RANK; d++)
        lua_pushinteger(lua, scoring->metrics->size.dim[d]);
    lua_call(lua, 2 + MAX_RANK, 1);
    *scoring->score = (struct score){lua_tonumber(lua, -1), lua_isnil(lua, -1)};
    return 0;
}

bool script_score(const struct job *job, const struct metrics *metrics, const struct config *config,
                  struct score *score, gt_error *err) {
    return script_protect(job->state, call_objective, &(struct scoring){metrics, config, score},
                          SCRIPT_SECONDS, err);
}
