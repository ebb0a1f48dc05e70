#include "compile/cache_folder.h"

#include "base/file.h"
#include "base/mem.h"

char *cache_folder(void) {
    const char *chosen = env_value("GRIDTUNE_CACHE");
    return chosen ? mem_string(chosen) : path_xdg("XDG_CACHE_HOME", ".cache", "gridtune");
}
