/* Lays out the arrays of a script with dims for one call, before there is any memory. */
#ifndef GENERATE_ARRANGE_H
#define GENERATE_ARRANGE_H

#include "dispatch/call.h"
#include "generate/generator.h"

/* It points into itself. Each buffer has an address of its own that is as aligned as can be. */
struct arrangement {
    struct layout layouts[MAX_ARGUMENTS];
    size_t owners[MAX_ARGUMENTS]; /* the argument in whose buffer each lies */
    uint64_t addresses[MAX_ARGUMENTS];
    void *args[MAX_ARGUMENTS];
    const int64_t *strides[MAX_ARGUMENTS];
    struct call call;
};

/* Fails, with the script's line, if its strides and views make an output overlap something. */
bool arrange(const struct job *job, const struct edge_case *wanted, struct arrangement *arrangement,
             gt_error *err);

/* How far the buffer of an argument starts from a well aligned address. */
size_t arrange_lead_bytes(const struct argument *argument, size_t position, enum shift shift);

#endif
