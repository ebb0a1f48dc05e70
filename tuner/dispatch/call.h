/* One call of a kernel: the checks of its arrays, its grid and its parameters.
 *
 * The library, the worker, `query` and exported headers all compile the files of this folder, so
 * they are C and C++ alike, allocate nothing, and use only model/contract.h. */
#ifndef DISPATCH_CALL_H
#define DISPATCH_CALL_H

#include <string.h>

#include "model/contract.h"

struct call {
    struct size size; /* as the kernel sees it */
    int64_t elements;
    /* The address of each argument but the constants. NULL asks about dense, aligned arrays. */
    void *const *args;
    /* For each of those, its strides in elements. NULL, at either level, is dense. */
    const int64_t *const *strides;
};

static inline struct call call_of(const struct contract *contract, struct size size,
                                  void *const *args) {
    const struct call call = {contract_size(contract, size), size_elements(size), args, NULL};
    return call;
}

static inline int64_t access_extent(const struct access *access, const struct size *size, int d) {
    return size->dim[access->dims[d]] + 2 * access->halo[d];
}

/* The elements of an array that is not counted. */
static inline int64_t access_elements(const struct access *access, const struct size *size) {
    int64_t elements = 1;
    for (int d = 0; d < access->rank; d++)
        elements *= access_extent(access, size, d);
    return elements;
}

/* `passed` is its position in call->args. */
static inline int64_t call_stride(const struct call *call, const struct access *access, int passed,
                                  int d) {
    if (call->strides && call->strides[passed])
        return call->strides[passed][d];
    int64_t stride = 1;
    while (++d < access->rank)
        stride *= access_extent(access, &call->size, d);
    return stride;
}

static inline uintptr_t call_address(const struct call *call, int passed) {
    uintptr_t address;
    memcpy(&address, call->args[passed], sizeof address);
    return address;
}

/* The memory from an array's first byte to its last. */
struct reach {
    uintptr_t address, begin, end;
    int position, passed; /* among the script's arguments, and in call->args */
};

static inline struct reach reach_of(const struct call *call, const struct access *access,
                                    int position, int passed, int64_t elements) {
    const uintptr_t address = call_address(call, passed);
    int64_t low = 0, high = elements;
    if (elements && call->strides && call->strides[passed]) {
        high = 1;
        for (int d = 0; d < access->rank; d++) {
            const int64_t last =
                (access_extent(access, &call->size, d) - 1) * call->strides[passed][d];
            *(last < 0 ? &low : &high) += last;
        }
    }
    const struct reach reach = {address, address + (uintptr_t)(low * access->bytes),
                                address + (uintptr_t)(high * access->bytes), position, passed};
    return reach;
}

/* A kernel may write an element where it has just read it, and nothing else may overlap. */
static inline bool reaches_clash(const struct contract *contract, const struct call *call,
                                 const struct reach *a, const struct reach *b) {
    const struct access *x = &contract->arguments[a->position],
                        *y = &contract->arguments[b->position];
    if (!(x->written || y->written) || a->begin >= b->end || b->begin >= a->end)
        return false;
    bool same = x->in_place && y->in_place && x->written != y->written &&
                a->address == b->address && x->bytes == y->bytes && x->rank == y->rank;
    for (int d = 0; same && d < x->rank; d++)
        same = x->dims[d] == y->dims[d] &&
               call_stride(call, x, a->passed, d) == call_stride(call, y, b->passed, d);
    return !same;
}

/* The widest vector, in elements, at which the arrays are all aligned alike. */
static inline int shared_width(const struct contract *contract, const struct reach *reaches,
                               int count, int widest_bytes) {
    uintptr_t lead = 0; /* the address of the array of the narrowest type, in its elements */
    int64_t least = INT64_MAX;
    for (const struct reach *r = reaches; r < reaches + count; r++) {
        const struct access *access = &contract->arguments[r->position];
        if (access->vectored && access->bytes < least) {
            least = access->bytes;
            lead = r->address >> __builtin_ctz((unsigned)least);
        }
    }
    int width = INT32_MAX;
    for (const struct reach *r = reaches; r < reaches + count; r++) {
        const struct access *access = &contract->arguments[r->position];
        const int shift = __builtin_ctz((unsigned)access->bytes);
        const unsigned apart =
            (unsigned)(r->address - (lead << shift)) & (unsigned)(widest_bytes - 1);
        if (access->vectored && apart && 1 << (__builtin_ctz(apart) - shift) < width)
            width = 1 << (__builtin_ctz(apart) - shift);
    }
    return width;
}

enum flaw { FLAW_NONE, FLAW_NO_ARGUMENT, FLAW_NULL, FLAW_MISALIGNED, FLAW_OVERLAP };

struct inspection {
    enum flaw flaw;
    int position, other; /* of the arguments to blame */
    int width;           /* wider variants are right too, but slow */
};

/* `counts` has the elements of each counted array, or -1 where that is not known. */
static inline struct inspection call_inspect(const struct contract *contract,
                                             const struct call *call, const int64_t *counts,
                                             int arch) {
    struct reach reaches[MAX_ARGUMENTS];
    struct inspection found = {FLAW_NONE, 0, 0, 1};
    int count = 0;
    for (int i = 0, passed = -1; i < contract->argument_count && !found.flaw; i++) {
        const struct access *access = &contract->arguments[i];
        if (access->passing == PASS_SYMBOL)
            continue;
        found.position = i;
        if (!call->args[++passed])
            found.flaw = FLAW_NO_ARGUMENT;
        if (found.flaw || access->passing == PASS_VALUE)
            continue;
        const int64_t elements = access->counted ? counts[i] : access_elements(access, &call->size);
        const struct reach *reach = &reaches[count];
        reaches[count++] = reach_of(call, access, i, passed, elements < 0 ? 1 : elements);
        if (!reach->address && elements)
            found.flaw = FLAW_NULL;
        else if (reach->address & (uintptr_t)(access->align - 1))
            found.flaw = FLAW_MISALIGNED;
        for (const struct reach *other = reaches; !found.flaw && other < reach; other++)
            if (reaches_clash(contract, call, reach, other)) {
                found.flaw = FLAW_OVERLAP;
                found.other = other->position;
            }
    }
    if (!found.flaw)
        found.width = shared_width(contract, reaches, count, arch >= 100 ? 32 : 16);
    return found;
}

/* The cap on a grid's x, or 0, on a card that holds `resident` of the step's blocks at once. With 0
 * it is that of the card that was tuned. */
static inline int64_t step_cap(const struct step *step, int64_t resident) {
    const int64_t blocks = step->waves * resident, most = MAX_STRIDING_BLOCKS;
    return !blocks ? step->max_blocks : blocks < most ? blocks : most;
}

/* False if CUDA has no grid that large. It is all zeros for imported results, which have no tile.
 */
static inline bool step_grid(const struct contract *contract, const struct step *step,
                             const struct size *size, int64_t resident, int64_t grid[3]) {
    for (int axis = 0; axis < 3; axis++) {
        const int64_t tile = step->tile[axis];
        int64_t n = 1;
        for (uint64_t dims = (uint64_t)step->covers[axis]; dims; dims &= dims - 1)
            n *= size->dim[__builtin_ctzll(dims)];
        grid[axis] = !tile ? 0 : n > tile ? (n + tile - 1) / tile : n || contract->runs_when_empty;
    }
    const int64_t cap = step_cap(step, resident);
    if (cap && grid[0] > cap)
        grid[0] = cap;
    for (int axis = 0; (step->grid[0] | step->cluster[0]) && axis < 3; axis++)
        grid[axis] = step->grid[0] ? step->grid[axis] : grid[axis] * step->cluster[axis];
    return grid[0] <= INT32_MAX && grid[1] <= 65535 && grid[2] <= 65535;
}

enum { MAX_HIDDEN = 2 + MAX_RANK + MAX_RANK * MAX_ARGUMENTS };

/* What cuLaunchKernel takes, for every step of a call. It points into itself. */
struct parameters {
    void *addresses[MAX_ARGUMENTS + MAX_HIDDEN];
    int64_t hidden[MAX_HIDDEN];
};

static inline void call_pack(const struct contract *contract, const struct call *call,
                             uint64_t scratch, struct parameters *parameters) {
    int64_t *hidden = parameters->hidden;
    if (contract->takes_elements)
        *hidden++ = call->elements;
    for (int d = 0; contract->takes_extents && d < contract->rank; d++)
        *hidden++ = call->size.dim[d];
    int passed = 0;
    for (int i = 0; i < contract->argument_count; i++) {
        const struct access *access = &contract->arguments[i];
        for (int d = 0; access->strided && d < access->rank; d++)
            *hidden++ = call_stride(call, access, passed, d);
        if (access->passing != PASS_SYMBOL) {
            parameters->addresses[passed] = call->args[passed];
            passed++;
        }
    }
    if (contract->scratch_bytes)
        *hidden++ = (int64_t)scratch;
    for (int64_t *value = parameters->hidden; value < hidden; value++)
        parameters->addresses[passed++] = value;
}

#endif
