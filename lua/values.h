/* Values, elements and configs, to and from Lua's stack. */
#ifndef LUA_VALUES_H
#define LUA_VALUES_H

#include <lauxlib.h>

#include "model/job.h"

void push_value(lua_State *lua, struct value value);
void push_config(lua_State *lua, const struct config *config);
struct value read_value(lua_State *lua, int index); /* borrows a string from Lua */
/* A complex element is { re, im }. Reading is false if the type cannot hold the value. */
void push_element(lua_State *lua, const struct type *type, const void *bytes);
bool read_element(lua_State *lua, int index, const struct type *type, void *bytes);
/* A vector is a list. */
void push_scalar(lua_State *lua, const struct argument *argument, const void *bytes);
void read_config(lua_State *lua, struct arena *arena, struct config *config); /* the top table */

#endif
