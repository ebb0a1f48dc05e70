/* What the worker hands to the kernels of support.cu, and gets back. Compiled as C and as CUDA. */
#ifndef TEMPLATES_SUPPORT_ABI_H
#define TEMPLATES_SUPPORT_ABI_H

enum { GUARD_BYTES = 4096 };
enum { SUPPORT_SIGNED, SUPPORT_UNSIGNED, SUPPORT_FLOAT, SUPPORT_BFLOAT }; /* as enum type_class */
enum { START_CONSTANT, START_RANDOM, START_COPY };

struct support_buffer {
    unsigned long long data; /* with a guard band on either side */
    long long count;
    int type_class, bytes;
    int position; /* among the arguments */

    int start;                 /* what it holds before a launch */
    unsigned long long bits;   /* the constant, or the lowest random integer */
    unsigned long long span;   /* how many random integers there are; 0 for all */
    unsigned long long seed;   /* of random values */
    double low, high;          /* of random floats */
    unsigned long long master; /* what to copy */

    unsigned long long want; /* the reference's result; 0 if it must still hold its start */
    int poisoned;            /* its start is a value that stands for "never written" */
    int unchecked;           /* there is no reference, so only its guard bands count */
    double abs_tolerance, rel_tolerance;
};

/* Starts zeroed, so a minimum is kept as the maximum of its complement. */
struct support_report {
    unsigned long long wrong, unwritten, not_first, last;
    unsigned long long stray_before, stray_after; /* bytes changed in the guard bands */
    /* Of the reference's values. The last four say whether any was written, is no NaN, is finite,
     * and is finite and beyond the tolerance of zero. */
    unsigned long long exponent_sum, exponent_count, written, numbers, finite, distinct;
};

enum { EXPONENT_BIAS = 1100 };

#endif
