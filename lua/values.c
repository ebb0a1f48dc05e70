#include "lua/values.h"

void push_value(lua_State *lua, struct value value) {
    switch (value.kind) {
    case VALUE_INTEGER: lua_pushinteger(lua, value.integer); break;
    case VALUE_REAL: lua_pushnumber(lua, value.real); break;
    case VALUE_BOOLEAN: lua_pushboolean(lua, value.integer != 0); break;
    case VALUE_TEXT: lua_pushstring(lua, value.text); break;
    }
}

struct value read_value(lua_State *lua, int index) {
    switch (lua_type(lua, index)) {
    case LUA_TNUMBER:
        return lua_isinteger(lua, index) ? value_integer(lua_tointeger(lua, index))
                                         : value_real(lua_tonumber(lua, index));
    case LUA_TBOOLEAN: return value_boolean(lua_toboolean(lua, index));
    case LUA_TSTRING: return value_text(lua_tostring(lua, index));
    default: return value_text(luaL_typename(lua, index));
    }
}

void push_element(lua_State *lua, const struct type *type, const void *bytes) {
    if (!type->part) {
        push_value(lua, type_decode(type, bytes));
        return;
    }
    lua_createtable(lua, 2, 0);
    push_value(lua, type_decode(type, bytes));
    lua_rawseti(lua, -2, 1);
    lua_pushnumber(lua, type_decode_imaginary(type, bytes));
    lua_rawseti(lua, -2, 2);
}

bool read_element(lua_State *lua, int index, const struct type *type, void *bytes) {
    if (!type->part || !lua_istable(lua, index))
        return type_encode(type, read_value(lua, index), bytes);
    index = lua_absindex(lua, index);
    lua_rawgeti(lua, index, 1);
    lua_rawgeti(lua, index, 2);
    const bool fits = lua_rawlen(lua, index) == 2 &&
                      type_encode_parts(type, read_value(lua, -2), read_value(lua, -1), bytes);
    lua_pop(lua, 2);
    return fits;
}

void push_scalar(lua_State *lua, const struct argument *argument, const void *bytes) {
    if (argument->lanes == 1) {
        push_element(lua, argument->type, bytes);
        return;
    }
    lua_newtable(lua);
    for (int lane = 0; lane < argument->lanes; lane++) {
        push_element(lua, argument->type,
                     (const char *)bytes + (ptrdiff_t)lane * argument->type->bytes);
        lua_rawseti(lua, -2, lane + 1);
    }
}

void push_config(lua_State *lua, const struct config *config) {
    lua_createtable(lua, 0, (int)config->count);
    for (size_t i = 0; i < config->count; i++) {
        push_value(lua, config->settings[i].value);
        lua_setfield(lua, -2, config->settings[i].name);
    }
}

void read_config(lua_State *lua, struct arena *arena, struct config *config) {
    config->count = 0;
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        struct value value = read_value(lua, -1);
        value.text = arena_string(arena, value.text);
        config_set(config, arena_string(arena, lua_tostring(lua, -2)), value);
    }
}
