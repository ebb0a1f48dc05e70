/* Turns a compiler's log into what a user needs from it: the first errors, and a likely cure. */
#ifndef COMPILE_DIAGNOSE_H
#define COMPILE_DIAGNOSE_H

#include "cuda/nvrtc.h"
#include "generate/codegen.h"

/* The first line says it all in short. The caller frees it. */
char *diagnose(const char *log, const struct nvrtc *nvrtc, const struct codegen *codegen);

/* If NVRTC's first error is in the toolkit, a program of the user's #includes alone, or else NULL.
 * The caller frees it. */
char *diagnose_probe(const char *log, const struct nvrtc *nvrtc, const struct codegen *codegen);
/* Given the log of that program, replaces `log` with an error at the #include that is to blame. */
void diagnose_probed(const char *probed, const struct codegen *codegen, struct text *log);
/* Whether code that compiled with this log is sure to fail all the same. */
bool diagnose_is_fatal(const char *log);
/* Those that are about the user's own files, a line for each. The caller frees it. */
char *diagnose_warnings(const char *log, const struct codegen *codegen);

#endif
