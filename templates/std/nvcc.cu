//@note What nvcc is given. tuner/compile/offline.c reads the pointers' values from the PTX.
#line 1 "generated code"
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
typedef unsigned char uchar;
$macros$

$source$
//@each kernels
#line 1 "the script's kernel name"
__device__ auto gt_kernel_$number$ = &$kernel$;
//@end
