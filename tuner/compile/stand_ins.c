#include "compile/stand_ins.h"

#include <stdlib.h>
#include <string.h>

#include "base/expand.h"
#include "base/file.h"
#include "compile/cache_folder.h"

// clang-format off
#define C_HEADER(name, file) {name ".h", file, false, true}, {"c" name, file, false, true}
#define CPP_HEADER(name) {name, "std_library.h", false, false}
#define CUDA_HEADER(name) {name, "std.h", true, true}
const struct stand_in stand_ins[MAX_STAND_INS] = {
    C_HEADER("assert", "std.h"), C_HEADER("float", "std_float.h"),
    C_HEADER("inttypes", "std_integer.h"), C_HEADER("limits", "std_integer.h"),
    C_HEADER("math", "std_math.h"), C_HEADER("stdbool", "std.h"),
    C_HEADER("stddef", "std_memory.h"), C_HEADER("stdint", "std_integer.h"),
    C_HEADER("stdio", "std.h"), C_HEADER("stdlib", "std_memory.h"),
    C_HEADER("string", "std_memory.h"), {"iostream", "std.h", false, true},
    {"gridtune_std.h", "std.h", true, false},
    CPP_HEADER("algorithm"), CPP_HEADER("array"), CPP_HEADER("limits"), CPP_HEADER("tuple"),
    CPP_HEADER("type_traits"), CPP_HEADER("utility"), CPP_HEADER("iterator"),
    CUDA_HEADER("cuda.h"), CUDA_HEADER("cuda_runtime.h"), CUDA_HEADER("cuda_runtime_api.h"),
    CUDA_HEADER("device_launch_parameters.h"), {"cub/cub.cuh", "std_cub.h", true, false},
    {"thrust/complex.h", "std_thrust_complex.h", false, false},
};
// clang-format on

struct digest stand_ins_digest(void) {
    struct hash hash = hash_start();
    hash_string(&hash, template_text("standard.h"));
    for (const struct stand_in *stand_in = stand_ins; stand_in->header; stand_in++)
        hash_string(&hash, template_text(stand_in->file));
    return hash_digest(&hash);
}

static bool ensure_file(const char *folder, const struct stand_in *stand_in) {
    const char *text = template_text(stand_in->file);
    char *path = path_join(folder, stand_in->header);
    struct text found = {0};
    gt_error ignored = {0};
    const bool intact =
        file_read(path, strlen(text), &found, &ignored) && text_equal(found.data, text);
    const bool ok = intact || (file_make_parents(path, &ignored) &&
                               file_write(path, text, strlen(text), &ignored));
    error_clear(&ignored);
    text_free(&found);
    free(path);
    return ok;
}

char *stand_ins_folder(void) {
    char *cache = cache_folder();
    char *folder = cache ? text_format("%s/stand-ins-%.12s", cache, stand_ins_digest().hex) : NULL;
    free(cache);
    for (const struct stand_in *stand_in = stand_ins; folder && stand_in->header; stand_in++)
        if (!stand_in->overrides && !ensure_file(folder, stand_in)) {
            free(folder);
            return NULL;
        }
    return folder;
}
