//@note What comes before the kernels of an array script.

//@if naive
//@if halos
//@include array_reference_stencil.cu

//@end
//@end
//@if fast_math
using gt::gt_erff, gt::gt_expf;
#define erff gt_erff
#define expf gt_expf
//@end
//@if sines
using gt::gt_sinf, gt::gt_cosf;
#define sinf(...) gt_sinf(__VA_ARGS__)
#define cosf(...) gt_cosf(__VA_ARGS__)
//@end
//@include prologue.cu
//@if totals
#ifdef __CUDA_ARCH__ // nvcc's pass for the host cannot work out the totals' types
//@end
//@include array_element.cu
//@each macros
#undef $name$
//@end
//@include epilogue.cu
//@if totals

//@include array_totals.cu
#endif
//@end

