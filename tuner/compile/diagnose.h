/* Turns a compiler's log into what a user needs from it: the first errors, and a likely cure. */
#ifndef COMPILE_DIAGNOSE_H
#define COMPILE_DIAGNOSE_H

#include "cuda/nvrtc.h"

/* The first line says it all in short. The caller frees it. */
char *diagnose(const char *log, const struct nvrtc *nvrtc);

#endif
