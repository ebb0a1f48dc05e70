#include "lua/script.h"

#include <lualib.h>
#include <stdlib.h>

#include "base/file.h"
#include "lua/state.h"

extern const struct embedded embedded_prelude[];

static void *allocate(void *context, void *block, size_t old_bytes, size_t bytes) {
    struct script *script = context;
    const size_t others = script->bytes_in_use - (block ? old_bytes : 0);
    void *resized = NULL;
    if (bytes == 0)
        free(block);
    else if (bytes > ((size_t)MEMORY_LIMIT_MIB << 20) - others ||
             !(resized = realloc(block, bytes)))
        return NULL;
    script->bytes_in_use = others + bytes;
    return resized;
}

/* The prelude's `require`: each file is run once, with the host's functions and this one. */
static int need(lua_State *lua) {
    const char *file = lua_pushfstring(lua, "%s.lua", luaL_checkstring(lua, 1));
    if (lua_getfield(lua, LUA_REGISTRYINDEX, file) != LUA_TNIL)
        return 1;
    const char *text = embedded_text(embedded_prelude, file);
    if (luaL_loadbufferx(lua, text, strlen(text), lua_pushfstring(lua, "=%s", file), "t") != LUA_OK)
        return lua_error(lua);
    push_host(lua);
    lua_pushcfunction(lua, need);
    lua_call(lua, 2, 1);
    lua_pushvalue(lua, -1);
    lua_setfield(lua, LUA_REGISTRYINDEX, file);
    return 1;
}

static void open_libraries(lua_State *lua) {
    static const luaL_Reg libraries[] = {
        {LUA_GNAME, luaopen_base},        {LUA_MATHLIBNAME, luaopen_math},
        {LUA_STRLIBNAME, luaopen_string}, {LUA_TABLIBNAME, luaopen_table},
        {LUA_UTF8LIBNAME, luaopen_utf8},  {LUA_DBLIBNAME, luaopen_debug}, /* the prelude's alone */
    };
    for (size_t i = 0; i < LENGTH(libraries); i++)
        luaL_requiref(lua, libraries[i].name, libraries[i].func, true);
}

static int load_job(lua_State *lua) {
    struct script *script = script_of(lua);
    const struct script_request *request = script->request;
    const char *source = lua_touserdata(lua, 1);
    open_libraries(lua);
    lua_pushcfunction(lua, need);
    lua_pushliteral(lua, "main");
    lua_call(lua, 1, 1);
    lua_getfield(lua, -1, "explain");
    lua_setfield(lua, LUA_REGISTRYINDEX, "explain");
    lua_getfield(lua, -1, "load_job");
    lua_pushstring(lua, script->job->path);
    lua_pushstring(lua, source);
    lua_newtable(lua);
    for (size_t i = 0; i < request->definition_count; i++) {
        lua_pushstring(lua, request->definitions[i]);
        lua_seti(lua, -2, (lua_Integer)i + 1);
    }
    lua_pushstring(lua, request->types);
    lua_pushinteger(lua, (lua_Integer)request->combination + 1);
    lua_call(lua, 5, 1);
    read_job(lua, script->job);
    return 0;
}

const struct embedded *script_example(const char *path) {
    for (const struct embedded *example = embedded_examples; example->name; example++)
        if (text_ends_with(example->name, ".lua") && text_starts_with(example->name, path) &&
            (!example->name[strlen(path)] || text_equal(example->name + strlen(path), ".lua")))
            return file_exists(path) ? NULL : example;
    return NULL;
}

/* A script on stdin has no folder, so the files that it names are in the current one. */
static char *folder_of(const char *path) {
    return path_folder(text_equal(path, "/dev/stdin") ? "stdin" : path);
}

static bool read_source(const char *path, struct text *source, gt_error *err) {
    const struct embedded *example = script_example(path);
    if (example)
        text_add(source, example->text);
    return example || file_read_text(path, SCRIPT_MAX_BYTES, source, err);
}

bool script_load(const struct script_request *request, struct job *job, gt_error *err) {
    struct script *script = mem_alloc(1, sizeof *script);
    *job = (struct job){.calls = &script_calls, .state = script};
    job->path = arena_string(&job->arena, request->path);
    *script = (struct script){.job = job,
                              .request = request,
                              .print = request->is_again ? NULL : request->print,
                              .texts = hash_start(),
                              .folder = arena_own(&job->arena, folder_of(request->path)),
                              .bundled = script_example(request->path)};
    script->lua = lua_newstate(allocate, script);
    if (!script->lua)
        mem_exhausted();
    *(struct script **)lua_getextraspace(script->lua) = script;
    struct text source = {0};
    const bool ok = read_source(request->path, &source, err) &&
                    script_protect(script, load_job, source.data, SCRIPT_SECONDS, err);
    hash_string(&script->texts, source.data);
    job->texts = hash_digest(&script->texts);
    text_free(&source);
    script->print = request->print;
    script->request = NULL;
    return ok;
}

bool script_is_stuck(void) {
    return state_is_stuck();
}

void script_close(struct job *job) {
    struct script *script = job->state;
    if (script) {
        lua_close(script->lua);
        text_free(&script->scratch);
        error_clear(&script->trouble);
        free(script);
    }
    arena_free(&job->arena);
    *job = (struct job){0};
}
