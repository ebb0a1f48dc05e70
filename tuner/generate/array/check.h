/* The mistakes in an array script that show in what its code names. */
#ifndef GENERATE_ARRAY_CHECK_H
#define GENERATE_ARRAY_CHECK_H

#include "generate/array/problem.h"

bool check_script(const struct job *job, const struct problem *problem, gt_error *err);

#endif
