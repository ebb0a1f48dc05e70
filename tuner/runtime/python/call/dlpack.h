/* The parts of DLPack's binary interface, in its major version 1, that a consumer of arrays reads.
 */
#ifndef CALL_DLPACK_H
#define CALL_DLPACK_H

#include <stdint.h>

enum { DL_MAJOR = 1 };
enum { DL_ON_CUDA = 2, DL_ON_CUDA_MANAGED = 13 };
enum { DL_READ_ONLY = 1, DL_COPIED = 2 };

struct dl_view {
    char *data;
    int32_t device_kind, device;
    int32_t rank;
    uint8_t code, bits; /* of the element's type */
    uint16_t lanes;
    const int64_t *shape, *strides; /* strides count elements, and NULL is dense */
    uint64_t offset_bytes;
};

/* What a capsule named "dltensor_versioned" holds. One named "dltensor" begins with its view. */
struct dl_versioned {
    uint32_t major, minor;
    void *owner, *deleter;
    uint64_t flags;
    struct dl_view view;
};

/* What a capsule named "dlpack_exchange_api" holds. A function that fails sets a Python error. */
struct dl_exchange {
    uint32_t major, minor;
    const struct dl_exchange *older;
    void *allocate, *export_owned, *import_owned;
    int (*borrow)(void *array, struct dl_view *view); /* may be NULL */
    int (*current_stream)(int32_t device_kind, int32_t device, void **stream);
};

#endif
