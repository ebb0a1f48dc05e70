/* The callbacks that only a script with a kernel of its own has: its macros, its traffic and its
 * comparison. */
#include "lua/state.h"
#include "lua/values.h"

struct defining {
    const struct config *config;
    struct config *macros;
    struct arena *arena;
};

static int call_defines(lua_State *lua) {
    const struct defining *call = begin_call(lua, "defines");
    push_config(lua, call->config);
    lua_call(lua, 1, 1);
    read_config(lua, call->arena, call->macros);
    return 0;
}

bool own_defines(const struct job *job, const struct config *config, struct arena *arena,
                 struct config *macros, gt_error *err) {
    return script_protect(job->state, call_defines, &(struct defining){config, macros, arena},
                          SCRIPT_SECONDS, err);
}

struct weighing {
    struct size size;
    int64_t *bytes;
};

static int call_bytes(lua_State *lua) {
    const struct weighing *call = begin_call(lua, "bytes");
    for (int d = 0; d < 3; d++)
        lua_pushinteger(lua, call->size.dim[d]);
    lua_call(lua, 3, 1);
    if (!lua_isnil(lua, -1))
        *call->bytes = lua_tointeger(lua, -1);
    return 0;
}

bool own_bytes(const struct job *job, struct size size, int64_t *bytes, gt_error *err) {
    return script_protect(job->state, call_bytes, &(struct weighing){size, bytes}, SCRIPT_SECONDS,
                          err);
}

/* An array's __index. Its upvalues are its position and whether it is the reference's. */
static int index_array(lua_State *lua) {
    struct script *script = script_of(lua);
    const struct exhibit *exhibit = script->exhibit;
    const size_t position = (size_t)lua_tointeger(lua, lua_upvalueindex(1));
    const struct argument *argument = &script->job->arguments[position];
    int is_whole = 0;
    const lua_Integer i = lua_tointegerx(lua, 2, &is_whole);
    if (!exhibit || !is_whole || i < 0 || i >= exhibit->counts[position])
        return luaL_error(lua, "verify reads %s[%s], which is not there; indices start at 0",
                          argument->name, luaL_tolstring(lua, 2, NULL));
    const char *values =
        exhibit->fetch(exhibit->context, position, lua_toboolean(lua, lua_upvalueindex(2)));
    if (!values)
        return luaL_error(lua, "the GPU failed");
    push_element(lua, argument->type, values + i * argument->type->bytes);
    return 1;
}

static int array_length(lua_State *lua) {
    lua_pushvalue(lua, lua_upvalueindex(1));
    return 1;
}

/* Arrays are read as they are indexed, so their size costs nothing. */
static void push_side(lua_State *lua, const struct job *job, const struct exhibit *exhibit,
                      bool wanted) {
    lua_newtable(lua);
    for (size_t i = 0; i < job->argument_count; i++) {
        const struct argument *argument = &job->arguments[i];
        if (argument->role == ROLE_SCALAR) {
            push_scalar(lua, argument, exhibit->fetch(exhibit->context, i, wanted));
        } else {
            lua_newtable(lua);
            lua_newtable(lua);
            lua_pushinteger(lua, (lua_Integer)i);
            lua_pushboolean(lua, wanted);
            lua_pushcclosure(lua, index_array, 2);
            lua_setfield(lua, -2, "__index");
            lua_pushinteger(lua, exhibit->counts[i]);
            lua_pushcclosure(lua, array_length, 1);
            lua_setfield(lua, -2, "__len");
            lua_setmetatable(lua, -2);
        }
        lua_setfield(lua, -2, argument->name);
    }
}

static int call_verify(lua_State *lua) {
    struct text *objection = begin_call(lua, "verify");
    const struct script *script = script_of(lua);
    push_side(lua, script->job, script->exhibit, false);
    push_side(lua, script->job, script->exhibit, true);
    push_config(lua, script->exhibit->config);
    for (int d = 0; d < 3; d++)
        lua_pushinteger(lua, script->exhibit->size.dim[d]);
    lua_call(lua, 6, 1);
    if (!lua_isnil(lua, -1))
        text_add(objection, lua_tostring(lua, -1));
    return 0;
}

bool own_verify(const struct job *job, const struct exhibit *exhibit, struct text *objection,
                gt_error *err) {
    struct script *script = job->state;
    script->exhibit = exhibit;
    const bool ok = script_protect(script, call_verify, objection, REFERENCE_SECONDS, err);
    script->exhibit = NULL;
    return ok;
}
