// Usage: exercise NAME SIZE [NAME SIZE]...
// Launches tuned kernels on arrays that end exactly where their allocations do, for a sanitizer to
// watch. Integer scalars get the size's dimensions, in order.
#include <cstring>

#include "tuned.cuh"

static void launch(gt_kernel *kernel, const gt_launch_options &options, int shift, bool staggered) {
    std::vector<long long> values(gt_argument_count(kernel));
    std::vector<void *> args;
    std::vector<gt_array> arrays(values.size());
    std::vector<int64_t> shapes(values.size() * GT_MAX_RANK);
    int dimension = 0;
    for (size_t i = 0; i < values.size(); i++) {
        gt_argument argument = GT_ARGUMENT_INIT;
        GT(gt_argument_info(kernel, i, options.size, &argument));
        args.push_back(&values[i]);
        arrays[i].data = &values[i];
        if (!strcmp(argument.role, "scalar")) {
            values[i] = argument.type[0] == 'i' ? options.size[dimension++] : 0;
            continue;
        }
        const size_t bytes = atoi(strpbrk(argument.type, "123456789")) / 8,
                     offset = shift + staggered * i;
        char *array;
        OK(cudaMalloc(&array, (offset + argument.count) * bytes));
        OK(cudaMemset(array, 0x3c, (offset + argument.count) * bytes));
        values[i] = (long long)(array + offset * bytes);
        gt_extents extents = GT_EXTENTS_INIT;
        GT(gt_argument_extents(kernel, i, &extents));
        int64_t *const shape = &shapes[i * GT_MAX_RANK];
        for (size_t d = 0; d < extents.rank; d++)
            shape[d] = options.size[extents.dims[d]];
        arrays[i] = {array + offset * bytes, nullptr, extents.rank, shape, nullptr};
    }
    const gt_status status = gt_kernel_rank(kernel)
                                 ? gt_launch_arrays(kernel, arrays.data(), arrays.size(), &options)
                                 : gt_launch_ex(kernel, &options, args.data());
    GT(status == GT_UNVERIFIED && shift ? GT_OK : status); // own kernels refuse offset pointers
    OK(cudaDeviceSynchronize());
}

int main(int argc, char **argv) {
    gt_kernel *kernel = nullptr;
    for (int k = 1; k + 1 < argc; k += 2) {
        if (k == 1 || strcmp(argv[k], argv[k - 2]))
            kernel = load(argv[k]);
        const float filter[81] = {1};
        if (!strcmp(argv[k], "convolution"))
            GT(gt_set_constant(kernel, "filter", filter, sizeof filter));
        gt_launch_options options = GT_LAUNCH_OPTIONS_INIT;
        char *rest = argv[k + 1];
        for (int64_t &extent : options.size)
            extent = *rest ? strtoll(rest + (*rest == 'x'), &rest, 10) : 1;
        launch(kernel, options, 0, false);
        launch(kernel, options, 1, false);
        launch(kernel, options, 1, true);
    }
    printf("launched %d problems\n", argc / 2);
}
