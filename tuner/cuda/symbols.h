/* Turns a list of X(name, version suffix, parameters) into function pointers that dlsym fills. */
#ifndef CUDA_SYMBOLS_H
#define CUDA_SYMBOLS_H

#include <dlfcn.h>
#include <stddef.h>
#include <string.h>

struct symbol {
    const char *name;
    size_t offset;
};

// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are parts of a declarator
#define SYMBOL_FIELD(name, suffix, parameters) int(*name) parameters;

/* Returns the first name that the library lacks, or NULL. */
static inline const char *symbols_bind(void *library, const struct symbol *symbols, size_t count,
                                       void *table) {
    for (size_t i = 0; i < count; i++) {
        void *address = dlsym(library, symbols[i].name);
        if (!address)
            return symbols[i].name;
        memcpy((char *)table + symbols[i].offset, &address, sizeof address);
    }
    return NULL;
}

#endif
