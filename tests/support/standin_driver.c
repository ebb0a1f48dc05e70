/* A libcuda.so.1 for tests. It runs kernels on the host (see standin_nvrtc.c and shim.h), and its
 * clock is scripted: a launch takes 1 us, 2 ns more per block, and its longest __nanosleep. It is
 * built against cuda.h, so it exports the driver's real names.
 *
 *   STANDIN_SUPPORT   this folder             STANDIN_MODULES   a folder for built modules
 *   STANDIN_DEVICES   name:arch:SMs;...       STANDIN_VERSION   the driver's, such as 12040
 *   STANDIN_MEMORY_MB device memory           STANDIN_REGISTERS of every kernel
 *   STANDIN_FAIL      call:nth:code           STANDIN_NOISE     of times, in percent
 *   STANDIN_CARD      a number for its UUID   STANDIN_FAIL_ONCE a new file: only one process fails
 *   STANDIN_SLOWNESS  a factor on all times   STANDIN_INTEGRATED 1: half of the memory looks taken
 *   STANDIN_LOG       a file that gets a line for each context, launch, module and allocation, and
 *                     at exit one for what was never released
 *   STANDIN_SHOW      the position of a kernel's parameter of 64 bits, which is logged too
 *   STANDIN_CLUSTER   the most blocks in one  STANDIN_BUSY      1: no event has happened yet */
#include <cuda.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <malloc.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#pragma GCC visibility push(default)
#pragma GCC diagnostic ignored "-Wunused-parameter"

static long setting(const char *variable, long otherwise) {
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 10) : otherwise;
}

__attribute__((format(printf, 1, 2))) static void note(const char *format, ...) {
    FILE *log = getenv("STANDIN_LOG") ? fopen(getenv("STANDIN_LOG"), "a") : NULL;
    if (!log)
        return;
    va_list args;
    va_start(args, format);
    vfprintf(log, format, args);
    va_end(args);
    fclose(log);
}

static CUresult fault; /* once a kernel has trapped, every call fails */
static _Thread_local CUcontext current;
static _Thread_local double clock_us;
static _Atomic size_t allocated;
static _Atomic int modules, open_streams;

__attribute__((destructor)) static void note_leaks(void) {
    note("left %zu bytes, %d modules, %d streams\n", (size_t)allocated, (int)modules,
         (int)open_streams);
}

static bool failure_is_due(void) {
    const char *marker = getenv("STANDIN_FAIL_ONCE");
    return !marker || close(open(marker, O_WRONLY | O_CREAT | O_EXCL, 0644)) == 0;
}

static CUresult injected(const char *call) {
    static _Atomic long calls;
    const char *plan = getenv("STANDIN_FAIL"), *colon = plan ? strchr(plan, ':') : NULL;
    const size_t length = colon ? (size_t)(colon - plan) : 0;
    char *code = NULL;
    if (!colon || strncmp(plan, call, length) != 0 || (call[length] && call[length] != '_') ||
        ++calls != strtol(colon + 1, &code, 10) || !failure_is_due())
        return fault;
    const CUresult result = (CUresult)strtol(code + 1, NULL, 10);
    return result == CUDA_ERROR_LAUNCH_FAILED ? fault = result : result;
}

#define ENTER                                                                                      \
    const CUresult failure = injected(__func__);                                                   \
    if (failure)                                                                                   \
    return failure

#define IN_CONTEXT                                                                                 \
    ENTER;                                                                                         \
    if (!current)                                                                                  \
    return CUDA_ERROR_INVALID_CONTEXT

/* A graph is only its duration, and what it holds: what its launches compute is checked apart. */
struct graph {
    double us;
    int threads; /* of its last block */
    cuuint64_t id;
    CUstreamCaptureMode mode;
    uintptr_t last_node; /* its launches are numbered from 1, and each follows the one before */
    size_t object_count;
    CUuserObject objects[64];
};

static _Thread_local struct graph *capture; /* of every stream that this thread uses */
static _Thread_local CUstreamCaptureMode capture_mode;
static _Atomic int global_captures;

static bool would_spoil_a_capture(void) {
    return capture_mode != CU_STREAM_CAPTURE_MODE_RELAXED &&
           ((capture && capture->mode != CU_STREAM_CAPTURE_MODE_RELAXED) ||
            (global_captures && capture_mode == CU_STREAM_CAPTURE_MODE_GLOBAL));
}

#define OUTSIDE_CAPTURES                                                                           \
    IN_CONTEXT;                                                                                    \
    if (would_spoil_a_capture())                                                                   \
    return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED

struct model {
    char name[128];
    int arch, sm_count;
};

static bool find_model(int ordinal, struct model *model) {
    const char *at = getenv("STANDIN_DEVICES") ? getenv("STANDIN_DEVICES") : "Stand-in GPU:90:2";
    for (; ordinal > 0 && at; ordinal--)
        at = strchr(at, ';') ? strchr(at, ';') + 1 : NULL;
    char *end = at ? strchr(at, ':') : NULL;
    if (!end || ordinal < 0)
        return false;
    snprintf(model->name, sizeof model->name, "%.*s", (int)(end - at), at);
    model->arch = (int)strtol(end + 1, &end, 10);
    model->sm_count = (int)strtol(end + 1, NULL, 10);
    return true;
}

static struct model model_of(int ordinal) {
    struct model model = {0};
    find_model(ordinal, &model);
    return model;
}

static char contexts[100];

static size_t memory_bytes(void) {
    return (size_t)setting("STANDIN_MEMORY_MB", 1024) << 20;
}

// clang-format off
static _Atomic bool started;
CUresult cuInit(unsigned Flags) { ENTER; note("init\n"); started = true; return find_model(0, &(struct model){0}) ? 0 : CUDA_ERROR_NO_DEVICE; }
CUresult cuDriverGetVersion(int *driverVersion) { ENTER; *driverVersion = (int)setting("STANDIN_VERSION", 99000); return 0; }
CUresult cuGetErrorName(CUresult error, const char **pStr) { *pStr = "STANDIN_ERROR"; return 0; }
CUresult cuGetErrorString(CUresult error, const char **pStr) { *pStr = "scripted failure"; return 0; }
CUresult cuDeviceGetCount(int *count) { ENTER; if (!started) return CUDA_ERROR_NOT_INITIALIZED; for (*count = 0; find_model(*count, &(struct model){0});) ++*count; return 0; }
CUresult cuDeviceGet(CUdevice *device, int ordinal) { ENTER; *device = ordinal; return model_of(ordinal).arch ? 0 : CUDA_ERROR_INVALID_DEVICE; }
CUresult cuDeviceGetName(char *name, int len, CUdevice dev) { ENTER; snprintf(name, (size_t)len, "%s", model_of(dev).name); return 0; }
CUresult cuDeviceTotalMem(size_t *bytes, CUdevice dev) { ENTER; *bytes = memory_bytes(); return 0; }
CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev) { ENTER; note("context in %d\n", getpid()); *pctx = (CUcontext)&contexts[dev]; return 0; }
CUresult cuCtxGetCurrent(CUcontext *pctx) { ENTER; *pctx = current; return 0; }
CUresult cuCtxSetCurrent(CUcontext ctx) { ENTER; current = ctx; return 0; }
CUresult cuCtxGetDevice(CUdevice *device) { IN_CONTEXT; *device = (int)((char *)current - contexts); return 0; }
CUresult cuMemGetInfo(size_t *free, size_t *total) { IN_CONTEXT; *total = memory_bytes(); *free = (*total - allocated) >> setting("STANDIN_INTEGRATED", 0); return 0; }
CUresult cuCtxGetId(CUcontext ctx, unsigned long long *ctxId) { IN_CONTEXT; *ctxId = (uintptr_t)current; return 0; }
_Atomic int standin_stream_waits;
CUresult cuCtxSynchronize(void) { OUTSIDE_CAPTURES; return 0; }
CUresult cuStreamSynchronize(CUstream hStream) { OUTSIDE_CAPTURES; standin_stream_waits++; return 0; }
CUresult cuModuleUnload(CUmodule hmod) { OUTSIDE_CAPTURES; modules--; return 0; }
// clang-format on

/* As in the real driver, a destroyed stream's handle is the next to be given out. */
static _Atomic unsigned long long stream_ids[1 << 12], last_stream_id;

CUresult cuStreamCreate(CUstream *phStream, unsigned Flags) {
    IN_CONTEXT;
    for (size_t i = 0; i < sizeof stream_ids / sizeof *stream_ids; i++)
        if (atomic_compare_exchange_strong(&stream_ids[i], &(unsigned long long){0},
                                           ++last_stream_id)) {
            *phStream = (CUstream)&stream_ids[i];
            open_streams++;
            return 0;
        }
    return CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuStreamDestroy(CUstream hStream) {
    IN_CONTEXT;
    *(_Atomic unsigned long long *)hStream = 0;
    open_streams--;
    return 0;
}

CUresult cuStreamGetId(CUstream hStream, unsigned long long *streamId) {
    IN_CONTEXT;
    if (capture)
        return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    static _Thread_local unsigned long long of_thread;
    of_thread = of_thread ? of_thread : ++last_stream_id;
    *streamId =
        hStream == CU_STREAM_PER_THREAD ? of_thread : *(_Atomic unsigned long long *)hStream;
    return 0;
}

CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice dev) {
    ENTER;
    *uuid = (CUuuid){{'t', 'e', 's', 't', (char)dev}};
    for (int i = 0; i < 4; i++)
        uuid->bytes[15 - i] = (char)(setting("STANDIN_CARD", 0) >> 8 * i);
    return 0;
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev) {
    ENTER;
    const struct model model = model_of(dev);
    switch (attrib) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: *pi = model.arch / 10; break;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: *pi = model.arch % 10; break;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: *pi = model.sm_count; break;
    case CU_DEVICE_ATTRIBUTE_INTEGRATED: *pi = (int)setting("STANDIN_INTEGRATED", 0); break;
    case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE: *pi = 64 << 10; break;
    case CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE: *pi = 1000000; break;
    case CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH: *pi = 4000; break;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR: *pi = 2048; break;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
        *pi = (model.arch < 90 ? 64 : 227) << 10;
        break;
    default: return CUDA_ERROR_INVALID_VALUE;
    }
    return 0;
}

#define HOST(address) ((void *)(uintptr_t)(address)) // NOLINT(performance-no-int-to-ptr)

CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize) {
    OUTSIDE_CAPTURES;
    void *memory = NULL;
    if (bytesize > memory_bytes() - allocated || posix_memalign(&memory, 512, bytesize) != 0)
        return CUDA_ERROR_OUT_OF_MEMORY;
    memset(memory, 0x5a, bytesize < 4096 ? bytesize : 4096); /* it does not come zeroed */
    allocated += malloc_usable_size(memory);
    note("allocated %zu\n", (size_t)allocated);
    *dptr = (uintptr_t)memory;
    return 0;
}

CUresult cuMemFree(CUdeviceptr dptr) {
    OUTSIDE_CAPTURES;
    allocated -= malloc_usable_size(HOST(dptr));
    free(HOST(dptr));
    return 0;
}

// clang-format off
CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount, CUstream hStream) { IN_CONTEXT; memcpy(HOST(dstDevice), srcHost, ByteCount); return 0; }
CUresult cuMemcpyDtoHAsync(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount, CUstream hStream) { IN_CONTEXT; memcpy(dstHost, HOST(srcDevice), ByteCount); return 0; }
CUresult cuMemcpyDtoDAsync(CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t ByteCount, CUstream hStream) { IN_CONTEXT; memcpy(HOST(dstDevice), HOST(srcDevice), ByteCount); return 0; }
CUresult cuMemsetD8Async(CUdeviceptr dstDevice, unsigned char uc, size_t N, CUstream hStream) { IN_CONTEXT; memset(HOST(dstDevice), uc, N); return 0; }
// clang-format on

/* A kernel can read the map as words: the address, two extents, a stride, the box, and the rest. */
CUresult cuTensorMapEncodeTiled(CUtensorMap *tensorMap, CUtensorMapDataType tensorDataType,
                                cuuint32_t tensorRank, void *globalAddress,
                                const cuuint64_t *globalDim, const cuuint64_t *globalStrides,
                                const cuuint32_t *boxDim, const cuuint32_t *elementStrides,
                                CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                CUtensorMapL2promotion l2Promotion,
                                CUtensorMapFloatOOBfill oobFill) {
    if (tensorRank != 2 || (uintptr_t)tensorMap % 64 ||
        ((uintptr_t)globalAddress | *globalStrides) % 16)
        return CUDA_ERROR_INVALID_VALUE;
    *tensorMap =
        (CUtensorMap){{(uintptr_t)globalAddress, globalDim[0], globalDim[1], *globalStrides,
                       boxDim[0], boxDim[1], tensorDataType, swizzle, l2Promotion, oobFill}};
    return 0;
}

static bool build_module(const char *bundle, const char *library) {
    char source[4200], script[4200];
    snprintf(source, sizeof source, "%s.%d.cu", library, getpid());
    snprintf(script, sizeof script, "%s/standin_module.sh", getenv("STANDIN_SUPPORT"));
    FILE *file = fopen(source, "w");
    if (!file || (fputs(bundle, file) < 0) | fclose(file))
        return false;
    int status = 1;
    const pid_t child = fork();
    if (child == 0)
        _exit(execlp("bash", "bash", script, source, library, NULL));
    waitpid(child, &status, 0);
    unlink(source);
    return status == 0;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    OUTSIDE_CAPTURES;
    const char *bundle = image;
    const bool ptx = strncmp(bundle, "//ptx ", 6) == 0;
    const int own = model_of((int)((char *)current - contexts)).arch;
    if (!ptx && strncmp(bundle, "//bin ", 6) != 0)
        return CUDA_ERROR_INVALID_IMAGE;
    const int arch = (int)strtol(bundle + 6, NULL, 10);
    if (arch > own || (!ptx && arch / 10 != own / 10))
        return CUDA_ERROR_NO_BINARY_FOR_GPU;
    note("module %s %d\n", ptx ? "ptx" : "cubin", arch);
    unsigned long hash = 0;
    for (const char *c = strchr(bundle, '\n'); *c; c++)
        hash = (hash ^ (unsigned char)*c) * 0x100000001b3;
    char library[4096];
    snprintf(library, sizeof library, "%s/%lx.so", getenv("STANDIN_MODULES"), hash);
    /* A bundle does not hold the headers that it includes, which may have changed. */
    if ((access(library, R_OK) != 0 || strstr(bundle, "#include \"")) &&
        !build_module(bundle, library))
        return CUDA_ERROR_INVALID_PTX;
    dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_GLOBAL); /* modules build faster without it */
    *module = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    modules += *module != NULL;
    return *module ? 0 : CUDA_ERROR_INVALID_IMAGE;
}

enum { REMEMBERED_LAUNCHES = 16 };

struct CUfunc_st {
    long (*run)(const unsigned *grid, const unsigned *block, void **parameters);
    char name[256];
    struct past_launch {
        double threads;
        long sleep_ns;
    } past[REMEMBERED_LAUNCHES]; /* the latest first */
    int max_shared;
};

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name) {
    IN_CONTEXT;
    static struct CUfunc_st functions[1 << 14];
    static _Atomic size_t count;
    struct CUfunc_st *function = *hfunc = &functions[count++ % (1 << 14)];
    snprintf(function->name, sizeof function->name, "shim_%s", name);
    *(void **)&function->run = dlsym(hmod, function->name);
    function->max_shared = 48 << 10;
    return function->run ? 0 : CUDA_ERROR_NOT_FOUND;
}

CUresult cuModuleGetGlobal(CUdeviceptr *dptr, size_t *bytes, CUmodule hmod, const char *name) {
    IN_CONTEXT;
    void *address = dlsym(hmod, name), *entry = NULL;
    if (!address || !dladdr1(address, &(Dl_info){0}, &entry, RTLD_DL_SYMENT))
        return CUDA_ERROR_NOT_FOUND;
    *dptr = (uintptr_t)address;
    *bytes = ((const ElfW(Sym) *)entry)->st_size;
    return 0;
}

CUresult cuFuncGetAttribute(int *pi, CUfunction_attribute attrib, CUfunction hfunc) {
    IN_CONTEXT;
    const int registers = (int)setting("STANDIN_REGISTERS", 32);
    switch (attrib) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
        *pi = registers > 64 ? 65536 / registers / 32 * 32 : 1024;
        break;
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: *pi = 0; break;
    case CU_FUNC_ATTRIBUTE_NUM_REGS: *pi = registers; break;
    default: return CUDA_ERROR_INVALID_VALUE;
    }
    return 0;
}

CUresult cuFuncSetAttribute(CUfunction hfunc, CUfunction_attribute attrib, int value) {
    IN_CONTEXT;
    if (attrib == CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED)
        return 0;
    hfunc->max_shared = value;
    return attrib == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES ? 0 : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *numBlocks, CUfunction func, int blockSize,
                                                     size_t dynamicSMemSize) {
    IN_CONTEXT;
    *numBlocks = blockSize > 512 ? 1 : 2;
    return 0;
}

CUresult cuOccupancyMaxActiveClusters(int *numClusters, CUfunction func,
                                      const CUlaunchConfig *config) {
    IN_CONTEXT;
    const CUlaunchAttribute *size = config->attrs;
    if (config->numAttrs != 1 || size->id != CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION ||
        config->gridDimX % size->value.clusterDim.x)
        return CUDA_ERROR_UNKNOWN;
    *numClusters = size->value.clusterDim.x <= setting("STANDIN_CLUSTER", 16);
    return 0;
}

_Atomic int standin_threads; /* of the graph that ran last, for standin_nvml.c */
static _Thread_local void *shown;

/* STANDIN_SHOW's parameter of this thread's latest launch, captured or not. */
void *standin_shown(void) {
    return shown;
}

/* A captured launch does not run, so it sleeps as long as the latest of its shape did. */
static long past_sleep_ns(CUfunction f, double threads) {
    for (int i = 0; i < REMEMBERED_LAUNCHES; i++)
        if (f->past[i].threads == threads)
            return f->past[i].sleep_ns;
    return f->past[0].sleep_ns;
}

static CUresult launch(CUfunction f, const unsigned *grid, const unsigned *block, unsigned shared,
                       void **parameters, bool chained) {
    const double blocks = (double)grid[0] * grid[1] * grid[2];
    const double threads = blocks * block[0] * block[1] * block[2];
    if (blocks == 0 || block[0] * block[1] * block[2] > 1024 || (int)shared > f->max_shared)
        return CUDA_ERROR_INVALID_VALUE;
    if (getenv("STANDIN_SHOW"))
        shown = *(void **)parameters[setting("STANDIN_SHOW", 0)];
    static pthread_mutex_t one_at_a_time = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&one_at_a_time);
    if (!capture) {
        note("launch %s grid %u %u %u block %u %u %u%s\n", f->name + strlen("shim_"), grid[0],
             grid[1], grid[2], block[0], block[1], block[2], chained ? " chained" : "");
        if (getenv("STANDIN_SHOW"))
            note("parameter %p\n", shown);
        const long sleep_ns = f->run(grid, block, parameters);
        memmove(f->past + 1, f->past, sizeof f->past - sizeof *f->past);
        f->past[0] = (struct past_launch){threads, sleep_ns};
        fault = sleep_ns < 0 ? CUDA_ERROR_LAUNCH_FAILED : fault;
    }
    if (capture) {
        capture->threads = (int)(block[0] * block[1] * block[2]);
        capture->last_node++;
    }
    *(capture ? &capture->us : &clock_us) +=
        1 + 0.002 * blocks + 0.001 * (double)past_sleep_ns(f, threads);
    pthread_mutex_unlock(&one_at_a_time);
    return 0;
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ,
                        unsigned sharedMemBytes, CUstream hStream, void **kernelParams,
                        void **extra) {
    IN_CONTEXT;
    return launch(f, (unsigned[]){gridDimX, gridDimY, gridDimZ, 1},
                  (unsigned[]){blockDimX, blockDimY, blockDimZ}, sharedMemBytes, kernelParams,
                  false);
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction f, void **kernelParams,
                          void **extra) {
    IN_CONTEXT;
    bool chained = false;
    unsigned cluster = 1;
    for (const CUlaunchAttribute *a = config->attrs; a < config->attrs + config->numAttrs; a++)
        if (a->id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION)
            chained = a->value.programmaticStreamSerializationAllowed == 1;
        else if (a->id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
            note("cooperative\n");
        else if (a->id != CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION ||
                 config->gridDimX % a->value.clusterDim.x ||
                 config->gridDimY % a->value.clusterDim.y ||
                 config->gridDimZ % a->value.clusterDim.z)
            return CUDA_ERROR_INVALID_VALUE;
        else
            cluster = a->value.clusterDim.x;
    if (cluster > setting("STANDIN_CLUSTER", 16))
        return CUDA_ERROR_INVALID_CLUSTER_SIZE;
    return launch(f, (unsigned[]){config->gridDimX, config->gridDimY, config->gridDimZ, cluster},
                  (unsigned[]){config->blockDimX, config->blockDimY, config->blockDimZ},
                  config->sharedMemBytes, kernelParams, chained);
}

struct CUuserObject_st {
    _Atomic unsigned references;
    CUhostFn destroy;
    void *data;
};

CUresult cuUserObjectCreate(CUuserObject *object_out, void *ptr, CUhostFn destroy,
                            unsigned initialRefcount, unsigned flags) {
    ENTER;
    *object_out = malloc(sizeof **object_out);
    **object_out = (struct CUuserObject_st){initialRefcount, destroy, ptr};
    return 0;
}

CUresult cuUserObjectRelease(CUuserObject object, unsigned count) {
    if (atomic_fetch_sub(&object->references, count) == count) {
        object->destroy(object->data);
        free(object);
    }
    return 0;
}

CUresult cuGraphRetainUserObject(CUgraph graph, CUuserObject object, unsigned count,
                                 unsigned flags) {
    ENTER;
    struct graph *holder = (struct graph *)graph;
    if (count != 1 || flags || holder->object_count == 64)
        return CUDA_ERROR_NOT_SUPPORTED;
    holder->objects[holder->object_count++] = object;
    object->references++;
    return 0;
}

static void *copy_graph(const void *original) {
    struct graph *copy = memcpy(malloc(sizeof *copy), original, sizeof *copy);
    for (size_t i = 0; i < copy->object_count; i++)
        copy->objects[i]->references++;
    return copy;
}

static CUresult destroy_graph(struct graph *graph) {
    for (size_t i = 0; graph && i < graph->object_count; i++)
        cuUserObjectRelease(graph->objects[i], 1);
    free(graph);
    return 0;
}

CUresult cuStreamBeginCapture(CUstream hStream, CUstreamCaptureMode mode) {
    IN_CONTEXT;
    static _Atomic cuuint64_t last_id;
    capture = copy_graph(&(struct graph){.id = ++last_id, .mode = mode});
    global_captures += mode == CU_STREAM_CAPTURE_MODE_GLOBAL;
    return 0;
}

CUresult cuStreamEndCapture(CUstream hStream, CUgraph *phGraph) {
    global_captures -= capture && capture->mode == CU_STREAM_CAPTURE_MODE_GLOBAL;
    *phGraph = (CUgraph)capture;
    capture = NULL;
    IN_CONTEXT;
    return 0;
}

CUresult cuStreamGetCaptureInfo_v2(CUstream hStream, CUstreamCaptureStatus *captureStatus_out,
                                   cuuint64_t *id_out, CUgraph *graph_out,
                                   const CUgraphNode **dependencies_out,
                                   size_t *numDependencies_out) {
    IN_CONTEXT;
    *captureStatus_out = capture ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
    if (capture && id_out) {
        *id_out = capture->id;
        *graph_out = (CUgraph)capture;
    }
    if (capture && dependencies_out) {
        *dependencies_out = (const CUgraphNode *)&capture->last_node;
        *numDependencies_out = capture->last_node > 0;
    }
    return 0;
}

#undef cuGraphNodeGetDependencies /* the header prefers _v2, which drivers before 12.3 lack */
CUresult cuGraphNodeGetDependencies(CUgraphNode node, CUgraphNode *dependencies, size_t *count) {
    ENTER;
    *dependencies = HOST((uintptr_t)node - 1);
    *count = *dependencies != NULL;
    return 0;
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
    const CUstreamCaptureMode before = capture_mode;
    capture_mode = *mode;
    *mode = before;
    return 0;
}

/* It gives the versions of CUDA 12.0. */
#undef cuGetProcAddress
CUresult cuGetProcAddress(const char *symbol, void **pfn, int cudaVersion, cuuint64_t flags,
                          CUdriverProcAddressQueryResult *symbolStatus) {
    char second[256];
    snprintf(second, sizeof second, "%s_v2", symbol);
    *pfn = dlsym(RTLD_DEFAULT, second) ? dlsym(RTLD_DEFAULT, second) : dlsym(RTLD_DEFAULT, symbol);
    return cudaVersion == 12000 && flags == CU_GET_PROC_ADDRESS_LEGACY_STREAM
               ? 0
               : CUDA_ERROR_INVALID_VALUE;
}

// clang-format off
CUresult cuGraphInstantiate(CUgraphExec *phGraphExec, CUgraph hGraph, unsigned long long flags) { IN_CONTEXT; *phGraphExec = copy_graph(hGraph); return 0; }
CUresult cuStreamIsCapturing(CUstream hStream, CUstreamCaptureStatus *captureStatus) { IN_CONTEXT; *captureStatus = capture != NULL; return 0; }
CUresult cuGraphUpload(CUgraphExec hGraphExec, CUstream hStream) { IN_CONTEXT; return 0; }
CUresult cuGraphDestroy(CUgraph hGraph) { return destroy_graph((struct graph *)hGraph); }
CUresult cuGraphExecDestroy(CUgraphExec hGraphExec) { return destroy_graph((struct graph *)hGraphExec); }
CUresult cuEventCreate(CUevent *phEvent, unsigned Flags) { IN_CONTEXT; double *us = calloc(1, sizeof *us); *phEvent = (CUevent)us; return 0; }
CUresult cuStreamWaitEvent(CUstream hStream, CUevent hEvent, unsigned Flags) { IN_CONTEXT; note("wait for an event\n"); return 0; }
CUresult cuEventDestroy(CUevent hEvent) { free(hEvent); return 0; }
CUresult cuEventQuery(CUevent hEvent) { OUTSIDE_CAPTURES; return setting("STANDIN_BUSY", 0) ? CUDA_ERROR_NOT_READY : 0; }
CUresult cuEventRecord(CUevent hEvent, CUstream hStream) { IN_CONTEXT; if (!hEvent) return CUDA_ERROR_INVALID_HANDLE; *(double *)hEvent = clock_us; return 0; }
// clang-format on

CUresult cuGraphLaunch(CUgraphExec hGraphExec, CUstream hStream) {
    IN_CONTEXT;
    static unsigned seed;
    const struct graph *graph = (const struct graph *)hGraphExec;
    standin_threads = graph->threads;
    seed = seed ? seed : (unsigned)getpid();
    const double chance = (double)rand_r(&seed) / RAND_MAX;
    clock_us += graph->us * (double)setting("STANDIN_SLOWNESS", 1) *
                (1 + chance * (double)setting("STANDIN_NOISE", 0) / 100);
    return 0;
}

#undef cuEventElapsedTime /* the header prefers _v2, which drivers before 12.8 lack */
CUresult cuEventElapsedTime(float *ms, CUevent start, CUevent end) {
    IN_CONTEXT;
    *ms = (float)((*(double *)end - *(double *)start) / 1000);
    return 0;
}
