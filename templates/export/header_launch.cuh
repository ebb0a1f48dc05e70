//@note What tuner/runtime does through the driver, through the CUDA runtime.
// What a thread has found out about a GPU, and about each route on it.
struct Gpu {
    bool known;
    int ordinal, arch, sm_count, shared_per_block;
    const Tuned *tuned;
    struct host host;
    bool unfit[$most_routes$];
    struct Fit {
        bool known, can_wait;
        int64_t resident[$most_steps$];
    } fits[$most_routes$];
};

inline cudaError_t identify(int ordinal, Gpu &gpu) {
    cudaDeviceProp card;
    int memory_khz = 0;
    cudaError_t status = cudaGetDeviceProperties(&card, ordinal);
    if (status || (status = cudaDeviceGetAttribute(&memory_khz, cudaDevAttrMemoryClockRate, ordinal)))
        return status;
    const struct device model = {card.name, 10 * card.major + card.minor, card.multiProcessorCount,
                                 (int64_t)card.totalGlobalMem, card.l2CacheSize,
                                 card.integrated ? 0 : memory_khz / 4e6 * card.memoryBusWidth, 0, 0, ORIGIN_MEASURED, 0};
    const auto cost = [&](const Tuned &t) {
        return device_is_own(t.model, &model) ? -1 : borrowing_cost(t.model, &model) + 1e4 * t.outdated;
    };
    const Tuned *best = all_tuned;
    for (const Tuned &t : all_tuned)
        best = cost(t) < cost(*best) ? &t : best;
    const bool borrowed = !device_is_own(best->model, &model);
    gpu = {true, ordinal, model.arch, model.sm_count, (int)card.sharedMemPerBlockOptin, best,
           {borrowed, borrowed, !device_same_model(best->model, &model), gpu.unfit}, {}, {}};
    return cudaSuccess;
}

inline cudaError_t current_gpu(Gpu *&gpu) {
    static thread_local Gpu gpus[8];
    int ordinal = 0;
    const cudaError_t status = cudaGetDevice(&ordinal);
    gpu = &gpus[ordinal % 8];
    return status || (gpu->known && gpu->ordinal == ordinal) ? status : identify(ordinal, *gpu);
}

inline cudaError_t prepare(Gpu &gpu, int index) {
    const struct route &route = gpu.tuned->table->routes[index];
    Gpu::Fit &fit = gpu.fits[index];
    for (int i = 0; i < route.plan->step_count; i++) {
        const struct step &step = route.plan->steps[i];
        const void *function = gpu.tuned->kernels[route.contender][step.entry];
        cudaFuncAttributes kernel;
        int blocks_per_sm = 0;
        cudaError_t status = cudaFuncGetAttributes(&kernel, function);
        if (status)
            return status;
        if (step_threads(&step) > kernel.maxThreadsPerBlock || (step.cluster[0] && kernel.ptxVersion < 90) ||
            (int64_t)kernel.sharedSizeBytes + step.shared > gpu.shared_per_block) {
            gpu.unfit[index] = true;
            return cudaSuccess;
        }
        // Plans may share a function, so the limit is the card's, not this plan's.
        if (step.shared > kernel.maxDynamicSharedSizeBytes)
            status = cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                          gpu.shared_per_block - (int)kernel.sharedSizeBytes);
        if (!status && step.cluster[0] * step.cluster[1] * step.cluster[2] > 8)
            status = cudaFuncSetAttribute(function, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);
        if (!status && step.waves)
            status = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_per_sm, function, (int)step_threads(&step),
                                                                   (size_t)step.shared);
        if (status)
            return status;
        fit.resident[i] = (int64_t)blocks_per_sm * gpu.sm_count;
        // Built for an older architecture, a kernel does not wait for the one before it.
        fit.can_wait = kernel.ptxVersion >= 90;
    }
    fit.known = true;
    return cudaSuccess;
}

//@if wired
inline cudaError_t wire(const struct plan *plan, const struct call &call, cudaStream_t stream, char *workspace, struct wired &wired) {
    void *encoder = nullptr;
    cudaError_t status = cudaSuccess;
    //@if maps
#if CUDART_VERSION >= 12050
    status = cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &encoder, 12000, cudaEnableDefault, nullptr);
#else
    status = cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", &encoder, cudaEnableDefault, nullptr);
#endif
    //@end
    if (!status && wiring_pack(&the_contract, plan, &call, (uintptr_t)workspace, (map_encoder)encoder, &wired))
        status = cudaErrorInvalidValue;
    for (int i = 0; !status && i < MAX_SCRATCH; i++)
        if (plan->wiring.zeroed >> i & 1)
            status = cudaMemsetAsync(workspace + scratch_offset(&plan->wiring, i), 0, (size_t)scratch_used(&plan->wiring, i, wired.grids[0]), stream);
    return status;
}

//@end
inline cudaError_t submit(const Gpu &gpu, int index, const struct call &call, cudaStream_t stream, void *workspace) {
    const struct route &route = gpu.tuned->table->routes[index];
    struct parameters packed;
    call_pack(&the_contract, &call, (uintptr_t)workspace, &packed);
    struct list_table table;
    if (route.plan->steps[0].listed) {
        int64_t piece[1 + MAX_ARGUMENTS];
        struct list list = list_of_call(&the_contract, &call, piece);
        list_take(route.plan->steps, &list, &table);
        packed.addresses[packed.count] = &table;
    }
    struct wired wired;
    for (int i = 0; i < route.plan->step_count; i++) {
        call_grid(&the_contract, &route.plan->steps[i], &call, gpu.fits[index].resident[i], wired.grids[i]);
        wired.of_step[i] = packed.addresses;
    }
    cudaError_t status = cudaSuccess;
    //@if wired
    if (route.plan->wired)
        status = wire(route.plan, call, stream, (char *)workspace, wired);
    //@end
    for (int i = 0; !status && i < route.plan->step_count; i++) {
        const struct step &step = route.plan->steps[i];
        const int64_t *grid = wired.grids[i];
        cudaLaunchAttribute attributes[3] = {}, *next = attributes;
        if (step.cooperative) {
            next->id = cudaLaunchAttributeCooperative;
            next++->val.cooperative = 1;
        }
        if (gpu.fits[index].can_wait && ($chained$ || step.overlaps)) {
            next->id = cudaLaunchAttributeProgrammaticStreamSerialization;
            next++->val.programmaticStreamSerializationAllowed = 1;
        }
        if (step.cluster[0]) {
            next->id = cudaLaunchAttributeClusterDimension;
            next++->val.clusterDim = {(unsigned)step.cluster[0], (unsigned)step.cluster[1], (unsigned)step.cluster[2]};
        }
        const cudaLaunchConfig_t config = {dim3((unsigned)grid[0], (unsigned)grid[1], (unsigned)grid[2]),
                                           dim3((unsigned)step.block[0], (unsigned)step.block[1], (unsigned)step.block[2]),
                                           (size_t)step.shared, stream, attributes, (unsigned)(next - attributes)};
        status = cudaLaunchKernelExC(&config, gpu.tuned->kernels[route.contender][step.entry], wired.of_step[i]);
    }
    return status;
}
//@if workspace_bytes

__device__ __align__(256) char workspaces[$workspaces$][$workspace_bytes$];

// Asking for its id, or waiting for the GPU, would spoil a stream's capture.
inline cudaError_t lease_workspace(int ordinal, cudaStream_t stream, void **workspace) {
    static std::mutex lock;
    static struct lease of_gpus[64][$workspaces$];
    static thread_local char this_thread;
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
    stream = stream ? stream : cudaStreamPerThread;
#endif
    stream = stream ? stream : cudaStreamLegacy;
    const uintptr_t handle = stream == cudaStreamPerThread ? (uintptr_t)&this_thread : (uintptr_t)stream;
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    unsigned long long id = 0;
    cudaError_t status = stream == cudaStreamLegacy ? cudaSuccess : cudaStreamIsCapturing(stream, &capture);
    if (!status && stream != cudaStreamLegacy && !capture && !(status = cudaStreamGetId(stream, &id)))
        id++;
    if (status || (status = cudaGetSymbolAddress(workspace, workspaces)))
        return status;
    const std::lock_guard<std::mutex> held(lock);
    struct lease *leases = of_gpus[ordinal % 64];
    int slot = lease_find(leases, $workspaces$, handle, id);
    if (slot < 0 && !capture && leases_have_lapsed(leases, $workspaces$) && !(status = cudaDeviceSynchronize())) {
        leases_reclaim(leases, $workspaces$);
        slot = lease_find(leases, $workspaces$, handle, id);
    }
    if (slot < 0)
        return status ? status : cudaErrorInvalidValue;
    *workspace = (char *)*workspace + (size_t)slot * sizeof *workspaces;
    return cudaSuccess;
}
//@end

inline cudaError_t launch_call(struct size size, void **args, const int64_t *const *strides, bool has_constants, cudaStream_t stream, void *workspace) {
    if (!size_valid(size))
        return cudaErrorInvalidValue;
    void *fields[MAX_ARGUMENTS];
    if (the_contract.struct_bytes[0])
        call_spread(&the_contract, args, fields);
    struct call call = call_of(&the_contract, size, the_contract.struct_bytes[0] ? fields : args);
    call.strides = strides;
    if (!call.elements && !the_contract.runs_when_empty)
        return cudaSuccess;
    Gpu *gpu = nullptr;
    cudaError_t status = current_gpu(gpu); // with none, a bad call is still a bad call
    const struct routes *table = (status ? all_tuned : gpu->tuned)->table;
    const struct place place = routes_place(table, &call);
    const struct inspection found = routes_inspect(table, &call, place, status ? 0 : gpu->arch);
    const bool flawed = found.flaw || !has_constants;
    if (status || flawed)
        return flawed ? cudaErrorInvalidValue : status;
    struct decision decision;
    do {
        decision = dispatch(table, &gpu->host, &call, place, found.width);
        if (!trust_runs(decision.trust))
            return decision.trust == TRUST_NO_GRID ? cudaErrorInvalidValue : cudaErrorNotSupported;
        if (!gpu->fits[decision.route].known && (status = prepare(*gpu, decision.route)))
            return status;
    } while (gpu->unfit[decision.route]);
    //@if workspace_bytes
    if (!workspace && !table->routes[decision.route].plan->spares_scratch && (status = lease_workspace(gpu->ordinal, stream, &workspace)))
        return status;
    //@end
    return submit(*gpu, decision.route, call, stream, workspace);
}
