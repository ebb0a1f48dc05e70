/* Turns a compiler's log into what a user needs from it: the first errors, and a likely cure. */
#ifndef CODEGEN_DIAGNOSE_H
#define CODEGEN_DIAGNOSE_H

#include "cuda/nvrtc.h"

/* The first line says it all in short. The caller frees it. */
char *diagnose(const char *log, const struct nvrtc *nvrtc);

#endif
