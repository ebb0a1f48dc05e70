/* The C functions that the prelude calls. One that can fail returns nil and the reason. */
#include <math.h>

#include "base/clock.h"
#include "base/embedded.h"
#include "base/file.h"
#include "exchange/datafile.h"
#include "generate/generator.h"
#include "lua/state.h"
#include "lua/values.h"

static gt_error *trouble(lua_State *lua) {
    return &script_of(lua)->trouble;
}

static int complain(lua_State *lua) {
    lua_pushnil(lua);
    lua_pushstring(lua, trouble(lua)->message);
    return 2;
}

static struct text *fresh_scratch(lua_State *lua) {
    text_free(&script_of(lua)->scratch);
    return &script_of(lua)->scratch;
}

static int host_type(lua_State *lua) {
    const struct type *type = NULL;
    int lanes = 1;
    if (!type_parse(luaL_checkstring(lua, 1), &type, &lanes, trouble(lua)))
        return complain(lua);
    lua_pushstring(lua, type->name);
    lua_pushinteger(lua, lanes);
    lua_pushinteger(lua, type->bytes);
    lua_pushstring(lua, type_class_names[type->class]);
    lua_pushboolean(lua, type->packed);
    return 5;
}

static int host_fits(lua_State *lua) {
    char bytes[MAX_SCALAR_BYTES];
    lua_pushboolean(lua, read_element(lua, 2, type_named(luaL_checkstring(lua, 1)), bytes));
    return 1;
}

/* Of a type of up to eight bytes. */
static int host_bits(lua_State *lua) {
    int64_t bits[MAX_SCALAR_BYTES / 8] = {0};
    const bool fits = read_element(lua, 2, type_named(luaL_checkstring(lua, 1)), bits);
    lua_pushinteger(lua, *bits);
    return fits;
}

static int host_size(lua_State *lua) {
    struct size size;
    if (!size_parse(luaL_checkstring(lua, 1), &size, trouble(lua)))
        return complain(lua);
    lua_newtable(lua);
    for (int d = 0; d < size_rank(size); d++) {
        lua_pushinteger(lua, size.dim[d]);
        lua_seti(lua, -2, d + 1);
    }
    return 1;
}

static const char *const *read_names(lua_State *lua, int index) {
    const size_t count = lua_rawlen(lua, index);
    const char **names = lua_newuserdata(lua, (count + 1) * sizeof *names);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (lua_rawgeti(lua, index, (lua_Integer)i + 1) == LUA_TSTRING)
            names[kept++] = lua_tostring(lua, -1); /* the list keeps it alive */
        lua_pop(lua, 1);
    }
    names[kept] = NULL;
    return names;
}

static int host_unknown(lua_State *lua) {
    error_unknown(trouble(lua), luaL_checkstring(lua, 1), luaL_checkstring(lua, 2),
                  read_names(lua, 3));
    lua_pushstring(lua, trouble(lua)->message);
    return 1;
}

static int host_nearest(lua_State *lua) {
    lua_pushstring(lua, text_nearest(luaL_checkstring(lua, 1), read_names(lua, 2)));
    return 1;
}

/* Paths in a script are relative to the script. */
static int host_resolve(lua_State *lua) {
    struct text *scratch = fresh_scratch(lua);
    scratch->data = path_join(script_of(lua)->folder, luaL_checkstring(lua, 1));
    lua_pushstring(lua, scratch->data);
    return 1;
}

static int host_read(lua_State *lua) {
    const char *path = luaL_checkstring(lua, 1);
    const char *text = script_of(lua)->bundled ? embedded_text(embedded_examples, path) : NULL;
    struct text *scratch = fresh_scratch(lua);
    if (!text && !file_read_text(path, SCRIPT_MAX_BYTES, scratch, trouble(lua)))
        return complain(lua);
    hash_string(&script_of(lua)->texts, lua_pushstring(lua, text ? text : text_view(scratch)));
    return 1;
}

static int host_data_digest(lua_State *lua) {
    struct digest digest;
    const char *path = luaL_checkstring(lua, 1);
    const struct type *type = type_named(luaL_checkstring(lua, 2));
    double *deadline_s = &script_of(lua)->deadline_s;
    const double left_s = *deadline_s - clock_now_s();
    *deadline_s = HUGE_VAL; /* a large file is no endless loop */
    const bool ok = datafile_digest(path, type, &digest, trouble(lua));
    *deadline_s = clock_now_s() + left_s;
    if (!ok)
        return complain(lua);
    hash_string(&script_of(lua)->texts, lua_pushstring(lua, digest.hex));
    return 1;
}

static int host_print(lua_State *lua) {
    if (script_of(lua)->print)
        script_of(lua)->print(luaL_checkstring(lua, 1));
    return 0;
}

static void set_text(lua_State *lua, const char *name, const char *text) {
    lua_pushstring(lua, text);
    lua_setfield(lua, -2, name);
}

/* A list of { name, wraps_kernel, keys }, where each key is { name, kind, if_missing }. */
static int host_generators(lua_State *lua) {
    static const char *const kinds[] = {"code", "expression", "type", "switch", "of_prelude"};
    lua_newtable(lua);
    for (const struct generator *const *row = generators; *row; row++) {
        lua_newtable(lua);
        set_text(lua, "name", (*row)->name);
        lua_pushboolean(lua, (*row)->wraps_kernel);
        lua_setfield(lua, -2, "wraps_kernel");
        lua_newtable(lua);
        for (const struct key *key = (*row)->keys; key->name; key++) {
            lua_newtable(lua);
            set_text(lua, "name", key->name);
            set_text(lua, "kind", kinds[key->kind]);
            set_text(lua, "if_missing", key->if_missing);
            lua_seti(lua, -2, key - (*row)->keys + 1);
        }
        lua_setfield(lua, -2, "keys");
        lua_seti(lua, -2, row - generators + 1);
    }
    return 1;
}

void push_host(lua_State *lua) {
    static const luaL_Reg functions[] = {
        {"type", host_type},
        {"fits", host_fits},
        {"bits", host_bits},
        {"size", host_size},
        {"unknown", host_unknown},
        {"nearest", host_nearest},
        {"resolve", host_resolve},
        {"read", host_read},
        {"print", host_print},
        {"data_digest", host_data_digest},
        {"generators", host_generators},
        {NULL, NULL},
    };
    luaL_newlib(lua, functions);
}
