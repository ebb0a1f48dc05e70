/* A job whose code has been read, as codegen.h opens it and as the generators get it. */
#ifndef GENERATE_OPENED_H
#define GENERATE_OPENED_H

#include "generate/generator.h"
#include "generate/source/headers.h"
#include "generate/source/macros.h"

struct codegen {
    const struct job *job;
    bool chained;
    /* The job's fingerprint, the headers that it includes and the code that its template gives. */
    struct digest definition;
    /* The same less the arguments' types, so that all signatures of one script share it. */
    struct digest lineage;
    struct digest system; /* the toolkit's and the host's headers that it reads; see outside.h */
    const char *expanded; /* an own kernel's source with its local headers in place */
    const char *expanded_reference;
    struct snippet forced; /* an #include for each --pre-include */
    struct text
        included; /* that, and a template's code that has local headers, with them in place */
    struct headers headers;
    struct macros macros; /* of an own kernel's source */
    char **notices;       /* about a script that works, but may not do what was meant */
    size_t notice_count;
};

#endif
