/* The parameters of a plan whose steps each take their own: structs, scratch buffers, tensor maps
 * and numbers that follow from the size. */
#ifndef DISPATCH_BINDINGS_H
#define DISPATCH_BINDINGS_H

#include "dispatch/call.h"

/* Around each scratch buffer, where a trial has its guard bands. */
enum { SCRATCH_MARGIN = 4096, TENSOR_MAP_BYTES = 128 };

/* Where a scratch buffer starts in the workspace. */
static inline int64_t scratch_offset(const struct bindings *bindings, int buffer) {
    int64_t offset = SCRATCH_MARGIN;
    for (int i = 0; i < buffer && bindings->scratch[i]; i++)
        offset += ((bindings->scratch[i] - 1) / SCRATCH_MARGIN + 3) * SCRATCH_MARGIN;
    return offset;
}

/* How much of one a launch may use, given the grid of its first step. */
static inline int64_t scratch_used(const struct bindings *bindings, int buffer,
                                   const int64_t grid[3]) {
    const int64_t each = bindings->per_block[buffer], blocks = grid[0] * grid[1] * grid[2];
    return each && blocks < bindings->scratch[buffer] / each ? blocks * each
                                                             : bindings->scratch[buffer];
}

static inline int64_t bindings_workspace_bytes(const struct bindings *bindings) {
    return scratch_offset(bindings, MAX_SCRATCH) - SCRATCH_MARGIN;
}

/* The workspace that a plan needs for any call, in whole lines. With no `fits`, on any GPU. */
static inline size_t plan_workspace_bytes(const struct contract *contract, const struct plan *plan,
                                          const struct fit *fits) {
    int64_t most = bindings_workspace_bytes(&plan->bindings);
    for (int i = 0; !plan->spares_scratch && i < plan->step_count; i++) {
        const int64_t blocks = fits ? step_cap(&plan->steps[i], fits[i].resident) : 0;
        const int64_t bytes = blocks && contract->scratch_per_block
                                  ? blocks * contract->scratch_per_block
                                  : contract->scratch_bytes;
        most = bytes > most ? bytes : most;
    }
    return ((size_t)most + 255) / 256 * 256;
}

/* A caller passes a struct by one address, and a call has that of each field. */
static inline void call_spread(const struct contract *contract, void *const *given, void **args) {
    int64_t member_of = 0;
    for (int i = 0, at = -1; i < contract->argument_count; i++) {
        const struct access *access = &contract->arguments[i];
        if (access->passing == PASS_SYMBOL)
            continue;
        at += !access->member_of || access->member_of != member_of;
        member_of = access->member_of;
        *args++ = given[at] ? (char *)given[at] + access->offset : NULL;
    }
}

/* cuTensorMapEncodeTiled. */
typedef int (*map_encoder)(void *map, int type, unsigned rank, uint64_t address,
                           const uint64_t *extents, const uint64_t *strides, const unsigned *box,
                           const unsigned *steps, int interleave, int swizzle, int promotion,
                           int fill);

static inline uint64_t term_value(const struct term *term, const struct size *size) {
    return ((uint64_t)term->high << 32 | (uint64_t)term->low) *
           (uint64_t)size_product(size, term->dims);
}

static inline int map_encode(const struct tensor_map *map, const struct call *call,
                             map_encoder encode, void *encoded) {
    uint64_t extents[MAX_MAP_RANK], strides[MAX_MAP_RANK];
    unsigned box[MAX_MAP_RANK], steps[MAX_MAP_RANK];
    for (int d = 0; d < map->rank; d++) {
        extents[d] = term_value(&map->extents[d], &call->size);
        strides[d] = term_value(&map->strides[d], &call->size);
        box[d] = (unsigned)map->box[d];
        steps[d] = 1;
    }
    return encode(encoded, (int)map->type, (unsigned)map->rank, call_address(call, (int)map->array),
                  extents, strides + 1, box, steps, 0, (int)map->swizzle, (int)map->promotion,
                  (int)map->fill);
}

/* It points into itself. */
struct bound_steps {
    char maps[MAX_MAPS][TENSOR_MAP_BYTES] __attribute__((aligned(TENSOR_MAP_BYTES)));
    char structs[MAX_STRUCTS][MAX_STRUCT_BYTES];
    uint64_t numbers[MAX_TAKEN];
    void *addresses[MAX_TAKEN], **of_step[MAX_STEPS];
    int64_t grids[MAX_STEPS][3];
};

static inline void *struct_pack(const struct contract *contract, const struct call *call, int which,
                                char *packed) {
    memset(packed, 0, (size_t)contract->struct_bytes[which]);
    for (int i = 0, passed = -1; i < contract->argument_count; i++) {
        const struct access *access = &contract->arguments[i];
        passed += access->passing != PASS_SYMBOL;
        if (access->member_of == which + 1)
            memcpy(packed + access->offset, call->args[passed],
                   access->passing == PASS_VALUE ? (size_t)access->bytes : sizeof(uint64_t));
    }
    return packed;
}

/* Set the grids first. A kernel that takes a narrower number reads its low bytes. Returns the
 * driver's code. */
static inline int bindings_pack(const struct contract *contract, const struct plan *plan,
                                const struct call *call, uint64_t workspace, map_encoder encode,
                                struct bound_steps *bound) {
    const struct bindings *bindings = &plan->bindings;
    int count = 0, code = 0;
    for (int i = 0; i < plan->step_count; count += (int)bindings->counts[i++])
        bound->of_step[i] = bound->addresses + count;
    for (int i = 0; i < count; i++) {
        const int64_t source = bindings->taken[i] / MAX_ARGUMENTS;
        const int which = (int)(bindings->taken[i] % MAX_ARGUMENTS);
        bound->addresses[i] = &bound->numbers[i];
        if (source == FROM_ARGUMENT)
            bound->addresses[i] = call->args[which];
        else if (source == FROM_STRUCT)
            bound->addresses[i] = struct_pack(contract, call, which, bound->structs[which]);
        else if (source == FROM_MAP)
            bound->addresses[i] = bound->maps[which];
        else if (source == FROM_SCRATCH)
            bound->numbers[i] = workspace + (uint64_t)scratch_offset(bindings, which);
        else if (source == FROM_TERM)
            bound->numbers[i] = term_value(&bindings->terms[which], &call->size);
        else
            bound->numbers[i] = (uint64_t)(bound->grids[which][0] * bound->grids[which][1] *
                                           bound->grids[which][2]);
    }
    for (int i = 0; !code && i < MAX_MAPS && bindings->maps[i].rank; i++)
        code = map_encode(&bindings->maps[i], call, encode, bound->maps[i]);
    return code;
}

#endif
