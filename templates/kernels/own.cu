//@note A user's own kernel. The toolkit's headers come first, so that no parameter's macro can
//@note rewrite a name inside them, as BLOCK_THREADS would in CUB.
//@if leading
$leading$
//@end
//@if tensor_maps
#ifdef __CUDACC_RTC__ // NVRTC has no cuda.h
typedef struct alignas(64) CUtensorMap_st { unsigned long long opaque[16]; } CUtensorMap;
#else
#include <cuda.h>
#endif
//@end
//@each aliases
//@if header
#include <$header$>
//@end
using $name$ = $type$;
//@end
//@each constants
#define $name$ $value$
//@end
//@if unrolls
#define GT_PRAGMA(...) _Pragma(#__VA_ARGS__) // nvcc expands no macro in a plain #pragma
#define GT_UNROLL(...) GT_PRAGMA(unroll __VA_ARGS__)
//@end

$source$

//@each constants
#undef $name$
//@end
//@each steps
//@if instance
#ifndef __CUDACC_RTC__ // nvcc compiles only the instances that something names
[[maybe_unused]] static const auto gt_instance$suffix$ = &$kernel$;
#endif
//@end
//@end
//@if checked
//@include signature.cu
//@end
