/* What the libFuzzer targets share. Each must end in a result or an error, never in a fault. */
#ifndef FUZZ_FUZZ_H
#define FUZZ_FUZZ_H

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void require(bool holds) {
    if (!holds)
        abort();
}

/* A failure must come with a message. */
static inline void settle(bool ok, gt_error *err) {
    require(ok || (err->kind && *err->message));
    error_clear(err);
}

/* The path of a file in memory that holds the input. */
static inline struct label as_file(const uint8_t *data, size_t size) {
    static int file;
    file = file ? file : memfd_create("input", 0);
    require(ftruncate(file, 0) == 0 && pwrite(file, data, size, 0) == (ssize_t)size);
    return label_format("/proc/self/fd/%d", file);
}

#endif
