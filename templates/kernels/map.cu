// $config$
// Launch $grid$ blocks of $block_size$ threads.
extern "C" __global__ void __launch_bounds__($block_size$)
$entry$($parameters$) {
    //@include opening.cu
    //@if grid_stride
    // Grid-stride: the grid only fills the GPU, and each block takes every gridDim.x-th tile.
    do {
        //@include map_step.cu
        tile += (long long)gridDim.x * TILE;
    } while (tile < count);
    //@else
    //@include map_step.cu
    //@end
}
