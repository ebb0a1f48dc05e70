/* The bytes that a launch has to move, for GB/s. */
#ifndef GENERATE_TRAFFIC_H
#define GENERATE_TRAFFIC_H

#include "generate/arrange.h"

/* How many of the inputs' bytes are in memory that another of their elements has too, by strides
 * that overlap or by views of one buffer. Written arrays cannot overlap. */
int64_t traffic_repeated_bytes(const struct job *job, const struct arrangement *arrangement);

#endif
