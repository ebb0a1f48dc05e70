/* Compiled code, and the one form in which it crosses from a compiler process and into the cache.
 */
#ifndef COMPILE_MODULE_H
#define COMPILE_MODULE_H

#include "cuda/nvrtc.h"
#include "generate/codegen.h"

struct module_entry {
    const char *key;  /* of the variant, whose kernels stand together */
    const char *name; /* as the driver knows the kernel */
};

struct module {
    uint64_t serial;    /* unlike its address, never another's in this process */
    struct text packed; /* the rest points into this */
    struct module_entry *entries;
    size_t entry_count;
    const char *image; /* a cubin, or PTX */
    size_t image_bytes;
    const char *warnings; /* about the user's code; see diagnose_warnings */
};

/* What either compiler gives. Starts zeroed. */
struct compiled {
    struct text image, log;
    const char **names; /* as the driver knows each of the program's kernels */
    struct arena arena;
};

/* The program with what the script's flags put before it. The caller frees it. */
char *module_source(const struct codegen *codegen, const struct program *program);
/* `keys` has one entry per variant. */
void module_pack(const struct compiled *compiled, const struct program *program,
                 const struct label *keys, const char *warnings, struct text *out);
/* Takes over `packed`. NULL if it is damaged. */
struct module *module_unpack(struct text *packed);
void module_free(struct module *module);

#endif
