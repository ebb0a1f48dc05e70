//@note What a kernel's comment ends with, and its first lines.
//@if step
// Step $step$ of $step_count$: $step_purpose$
//@end
//@each assumptions
// $sentence$
//@end
// $launch$
extern "C" __global__ void __launch_bounds__($bounds$)
$entry$($parameters$$more_parameters$) {
//@if totals
#ifdef __CUDA_ARCH__
//@end
    //@include array_opening.cu
