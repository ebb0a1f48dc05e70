#include "generate/generator.h"

#define GENERATORS(X) X(map) X(reduce) X(array) X(own)

#define DECLARATION(name) extern const struct generator generator_##name;
#define ROW(name) &generator_##name,
GENERATORS(DECLARATION)
const struct generator *const generators[] = {GENERATORS(ROW) NULL};

const struct generator *generator_named(const char *name) {
    const struct generator *const *row = generators;
    while (*row && !text_equal((*row)->name, name))
        row++;
    return *row;
}

bool job_needs_reference_kernel(const struct job *job) {
    bool ties = false;
    for (size_t i = 0; job->generator->tie_breaker && i < job->argument_count; i++)
        ties |= job->generator->tie_breaker(job, i) != 0;
    return job->reference == REFERENCE_FUNCTION
               ? ties
               : job->reference == REFERENCE_NAIVE || job->reference == REFERENCE_KERNEL;
}
