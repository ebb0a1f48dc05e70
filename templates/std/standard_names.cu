#ifdef __CUDACC_RTC__ // NVRTC has no standard headers
$names$
#else
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
typedef unsigned char uchar;
#endif

