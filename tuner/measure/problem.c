#include "measure/problem.h"

#include <stdlib.h>

#include "dispatch/inspect.h"
#include "exchange/datafile.h"
#include "generate/arrange.h"

enum {
    CHUNK_VALUES = 1 << 16, /* host data is streamed, so that host memory does not grow with N */
    MAX_LAUNCHES = 32,
    TRAIN_BYTES = 1 << 30, /* enough to make the cost of starting a train negligible */
    POOL_L2_MULTIPLE = 8,  /* so that not even a cache hint can keep much of a set until its turn */
};

_Static_assert((int)SUPPORT_CELL_BYTES == CELL_BYTES && (int)SUPPORT_OFFSETS == INDEX_OFFSETS &&
                   (int)SUPPORT_ALL_EQUAL == SKEW_ALL_EQUAL,
               "the support kernels must agree");

static size_t claim(size_t *used, size_t bytes) {
    const size_t at = *used;
    *used += (bytes + GUARD_BYTES - 1) / GUARD_BYTES * GUARD_BYTES;
    return at;
}

static void describe_start(const struct argument *argument, size_t position,
                           struct support_buffer *buffer) {
    const struct fill *fill = &argument->fill;
    const struct type *type = type_part(argument->type);
    if (argument->role ==
        ROLE_OUTPUT) { /* a NaN that no arithmetic gives, or an unlikely integer */
        buffer->poisoned = true;
        memset(&buffer->bits, type_is_float(type) ? 0xff : 0xa5, (size_t)type->bytes);
        buffer->imaginary = buffer->bits;
    } else if (fill->kind != FILL_RANGE) {
        buffer->start = START_COPY;
    } else {
        unsigned long long highest = 0;
        type_encode(type, fill->low, &buffer->bits);
        type_encode(type, fill->high, &highest);
        type_encode(type, fill->imaginary, &buffer->imaginary);
        buffer->start = highest == buffer->bits ? START_CONSTANT : START_RANDOM;
        buffer->span = (unsigned long long)type_decode(type, &highest).integer -
                       (unsigned long long)type_decode(type, &buffer->bits).integer + 1;
        buffer->low = fill->low.real;
        buffer->high = fill->high.real;
        buffer->seed = scatter(fill->seed ? (size_t)fill->seed - 1 : position);
        buffer->bits *= type->packed && buffer->start == START_CONSTANT ? 0x11 : 1;
    }
}

/* Whether its indices may be the script's or the caller's. */
static bool takes_given(const struct problem *problem) {
    return problem->made_for.spacing == SPACING_SCRIPT && !problem->made_for.skew;
}

static struct fill fill_of(const struct job *job, const struct problem *problem, size_t position) {
    const struct argument *argument = &job->arguments[position];
    for (const struct given_values *given = job->values; given < job->values + job->value_count;
         given++)
        if (argument->is_index && takes_given(problem) && size_equal(given->size, problem->size) &&
            text_equal(given->name, argument->name))
            return (struct fill){FILL_FILE, .path = given->path};
    return argument->fill;
}

/* An input that holds indices gets valid ones, unless the script gives its own for the tuned size.
 * At other sizes those would be out of range, or else never near the ends. */
static bool fill_with_indices(const struct job *job, const struct problem *problem, size_t position,
                              struct argument *argument, struct support_buffer *buffer,
                              gt_error *err) {
    const struct type *type = argument->type;
    struct index_range range;
    argument->fill = fill_of(job, problem, position);
    if (!argument->is_index || (takes_given(problem) && !argument->fill.is_default))
        return true;
    if (!job->calls->indices(job, position, problem->size, &range, err))
        return false;
    const int bits =
        type->class == TYPE_BOOL
            ? 1
            : MIN((8 * type->bytes >> type->packed) - (type->class == TYPE_SIGNED), 62);
    const int64_t most = ((int64_t)1 << bits) - 1,
                  least = type->class == TYPE_SIGNED ? -most - 1 : 0;
    const int64_t low = MIN(MAX(range.low, least), most), high = MIN(MAX(range.high, least), most);
    if (!range.is_index)
        return true;
    argument->fill = (struct fill){FILL_RANGE, value_integer(low), value_integer(high),
                                   value_integer(0), .seed = argument->fill.seed};
    buffer->use = (int)range.use;
    buffer->skew = (int)problem->made_for.skew;
    buffer->has_ends = true;
    buffer->ends[0] = range.may_stray ? MAX(low - 1, least) : low;
    buffer->ends[1] = high;
    buffer->ends[2] = range.may_stray ? MIN(high + 1, most) : high;
    buffer->ends[3] = low;
    return true;
}

static bool plan_argument(struct gpu *gpu, struct problem *problem, size_t position,
                          gt_error *err) {
    const struct job *job = gpu->job;
    const struct argument *argument = &job->arguments[position];
    if (argument->role == ROLE_SCALAR)
        return job->calls->scalar(job, position, problem->size, problem->scalars[position], err);
    int64_t count = 0;
    if (!job_count(job, position, problem->size, &count, err))
        return false;
    struct support_buffer *buffer = &problem->buffers[position];
    *buffer = (struct support_buffer){.count = count * argument->lanes,
                                      .type_class = (int)argument->type->class,
                                      .position = (int)position,
                                      .bytes = argument->type->bytes,
                                      .fraction_bits = argument->type->fraction_bits,
                                      .largest = argument->type->largest,
                                      .saturates = argument->type->saturates,
                                      .packed = argument->type->packed,
                                      .abs_tolerance = argument->abs_tolerance,
                                      .rel_tolerance = argument->rel_tolerance};
    struct argument filled = *argument;
    if (!fill_with_indices(job, problem, position, &filled, buffer, err))
        return false;
    describe_start(&filled, position, buffer);
    return true;
}

static void describe_layout(const struct job *job, const struct arrangement *arrangement,
                            size_t position, struct support_buffer *buffer) {
    const struct access *access = &job->contract.arguments[position];
    struct call dense = arrangement->call;
    dense.strides = NULL;
    buffer->owner = (int)arrangement->owners[position];
    for (int d = 0; access->strided && buffer->count && d < access->rank; d++) {
        buffer->extents[d] = access_extent(access, &dense.extents, d);
        buffer->strides[d] = call_stride(&arrangement->call, access, (int)position, d);
        if (buffer->strides[d] != call_stride(&dense, access, (int)position, d))
            buffer->rank = (int)access->rank;
    }
}

/* Claims memory for an array and its views, at the same distance from a page as their arrangement.
 */
static void plan_memory(const struct job *job, const struct arrangement *arrangement, size_t owner,
                        struct problem *problem) {
    uintptr_t begin = UINTPTR_MAX, end = 0;
    size_t members = 0;
    bool written = false;
    for (size_t i = 0; i < job->argument_count; i++) {
        const struct support_buffer *buffer = &problem->buffers[i];
        if (arrangement->owners[i] != owner)
            continue;
        const struct reach reach = reach_of(&arrangement->call, &job->contract.arguments[i], (int)i,
                                            (int)i, buffer->count / job->arguments[i].lanes);
        begin = MIN(begin, reach.begin);
        end = MAX(end, reach.end);
        members += 1 + (buffer->rank > 0);
        written |= role_is_written(job->arguments[i].role);
    }
    const size_t lead = GUARD_BYTES + begin % GUARD_BYTES, bytes = end - begin;
    const size_t at = claim(&problem->set_bytes, lead + bytes + GUARD_BYTES) + lead;
    for (size_t i = 0; i < job->argument_count; i++)
        if (arrangement->owners[i] == owner) {
            problem->buffers[i].data = at + (arrangement->addresses[i] - begin);
            problem->buffers[i].has_gaps = members > 1 && written;
            problem->shares[i] = members > 1;
        }
    problem->buffers[owner].memory = at;
    problem->buffers[owner].memory_bytes = (long long)bytes;
}

static void plan_timing(const struct gpu *gpu, struct problem *problem) {
    const size_t set_bytes = MAX(problem->set_bytes, 1);
    const size_t pool_bytes = POOL_L2_MULTIPLE * (size_t)gpu->card.model.l2_bytes;
    problem->launches = (int)MAX(2, MIN(MAX_LAUNCHES, TRAIN_BYTES / set_bytes));
    if (!gpu->mode.warm) /* a shorter train needs no more, since L2 is flushed before it */
        problem->sets = (int)MIN((size_t)problem->launches, pool_bytes / set_bytes + 1);
    for (size_t i = 0; !gpu->mode.warm && i < gpu->job->argument_count; i++)
        problem->skews |= problem->buffers[i].use >= INDEX_COMBINED;
    problem->sets += problem->skews && problem->sets % 2;
    problem->launches += problem->skews && problem->launches % 2;
}

/* Addresses are offsets until problem_create has the memory. */
bool problem_plan(struct gpu *gpu, const struct edge_case *wanted, bool timed,
                  struct problem **result, gt_error *err) {
    const struct job *job = gpu->job;
    struct problem *problem = *result = mem_alloc(1, sizeof *problem);
    struct arrangement arrangement;
    *problem = (struct problem){wanted->size, *wanted, .sets = 1};
    if (!arrange(job, wanted, &arrangement, err))
        return false;
    for (size_t i = 0; i < job->argument_count; i++) {
        if (!plan_argument(gpu, problem, i, err))
            return false;
        problem->layouts[i] = arrangement.layouts[i];
        describe_layout(job, &arrangement, i, &problem->buffers[i]);
    }
    for (size_t i = 0; i < job->argument_count; i++)
        if (job->arguments[i].role != ROLE_SCALAR && arrangement.owners[i] == i)
            plan_memory(job, &arrangement, i, problem);
    if (timed)
        plan_timing(gpu, problem);
    problem->total_bytes = (size_t)problem->sets * problem->set_bytes;
    for (size_t i = 0; i < job->argument_count; i++) {
        struct support_buffer *buffer = &problem->buffers[i];
        if (role_is_written(job->arguments[i].role) && job->reference != REFERENCE_NONE)
            buffer->want = claim(&problem->total_bytes, buffer_bytes(buffer));
        if (job_may_step(job, &job->arguments[i]))
            buffer->differs = claim(&problem->total_bytes, (size_t)buffer->count);
        if (buffer->start == START_COPY ||
            (problem->shares[i] && job->arguments[i].role == ROLE_INPUT))
            buffer->master = claim(&problem->total_bytes, buffer_bytes(buffer));
    }
    size_t cells[MAX_ARGUMENTS] = {0};
    if (job->generator->notes &&
        (problem->note_bytes = job->generator->notes(job, wanted->size, cells)))
        problem->notes = claim(&problem->total_bytes, problem->note_bytes);
    for (size_t i = 0; i < job->argument_count; i++)
        problem->buffers[i].cells = cells[i] ? problem->notes + cells[i] : 0;
    return true;
}

bool problem_upload(struct gpu *gpu, const struct problem *problem, size_t position, bool answer,
                    gt_error *err) {
    const struct job *job = gpu->job;
    const struct support_buffer *buffer = &problem->buffers[position];
    struct argument argument = job->arguments[position];
    argument.fill = answer ? argument.answer : fill_of(job, problem, position);
    const gpu_address to = answer ? buffer->want : buffer->master;
    const bool from_file = argument.fill.kind == FILL_FILE;
    const bool is_edge = !problem->launches; /* those sizes are ours, so the file may repeat */
    struct datafile data = {0};
    void *chunk = mem_alloc(CHUNK_VALUES, (size_t)buffer->bytes);
    bool ok = !from_file || datafile_open_fill(&data, job, &argument, is_edge ? 0 : buffer->count,
                                               problem->size, err);
    for (int64_t first = 0; ok && first < buffer->count; first += CHUNK_VALUES) {
        const int64_t count = MIN(CHUNK_VALUES, buffer->count - first);
        ok = (from_file ? datafile_read(&data, first, count, chunk, err)
                        : job->calls->fill(job, position, answer, problem->size, first, count,
                                           chunk, err)) &&
             gpu_upload(gpu, to + (gpu_address)(first * buffer->bytes), chunk,
                        (size_t)(count * buffer->bytes), err);
    }
    datafile_close(&data);
    free(chunk);
    return ok;
}

/* Inputs may overlap, and then what counts is what their memory came to hold. */
static bool remember_inputs(struct gpu *gpu, struct problem *problem, gt_error *err) {
    for (size_t i = 0; i < gpu->job->argument_count; i++) {
        struct support_buffer *buffer = &problem->buffers[i];
        if (!problem->shares[i] || gpu->job->arguments[i].role != ROLE_INPUT)
            continue;
        if (!problem_gather(gpu, buffer, buffer->master, err))
            return false;
        buffer->start = START_COPY;
    }
    return true;
}

/* Gathers are skewed too, or their misses in L1 would hide all else. */
static bool skew_set(struct gpu *gpu, const struct problem *problem, int set, gt_error *err) {
    bool ok = true;
    for (size_t i = 0; ok && i < gpu->job->argument_count; i++) {
        struct support_buffer buffer = problem->buffers[i];
        buffer.data += (size_t)set * problem->set_bytes;
        buffer.memory = 0;
        buffer.skew = SKEW_ZIPF;
        ok = !buffer.has_ends || buffer.use == INDEX_DISTINCT ||
             problem_support(gpu, SUPPORT_RESTORE, buffer, 0, err);
    }
    return ok;
}

bool problem_create(struct gpu *gpu, struct problem *problem, gt_error *err) {
    if (!GPU(gpu, err, cuMemAlloc, &problem->memory, problem->total_bytes))
        return false;
    problem->notes += problem->notes ? problem->memory : 0;
    for (size_t i = 0; i < gpu->job->argument_count; i++) {
        struct support_buffer *buffer = &problem->buffers[i];
        buffer->data += problem->memory;
        buffer->memory += buffer->memory ? problem->memory : 0;
        buffer->want += buffer->want ? problem->memory : 0;
        buffer->differs += buffer->differs ? problem->memory : 0;
        buffer->cells += buffer->cells ? problem->memory : 0;
        buffer->master += problem->memory;
        if (buffer->start == START_COPY && !problem_upload(gpu, problem, i, false, err))
            return false;
    }
    bool ok = problem_restore(gpu, problem, err) && remember_inputs(gpu, problem, err);
    for (int set = 1; ok && set < problem->sets; set++)
        ok = GPU(gpu, err, cuMemcpyDtoDAsync, problem->memory + (size_t)set * problem->set_bytes,
                 problem->memory, problem->set_bytes, gpu->stream) &&
             (!problem->skews || set % 2 == 0 || skew_set(gpu, problem, set, err));
    problem->inputs_intact = true;
    return ok;
}

void problem_free(struct gpu *gpu, struct problem *problem) {
    if (problem && problem->memory)
        gpu->driver.cuMemFree(problem->memory);
    for (size_t i = 0; problem && i < problem->workspace_count; i++)
        gpu->driver.cuMemFree(problem->workspaces[i]);
    free(problem ? problem->workspaces : NULL);
    free(problem);
}

bool problem_support(struct gpu *gpu, enum support_entry entry, struct support_buffer buffer,
                     gpu_address report, gt_error *err) {
    const int64_t blocks =
        MIN(buffer.count / 256 + 8, 8 * (int64_t)MAX(gpu->card.model.sm_count, 1));
    const struct launch_config config = {
        .grid = {(unsigned)blocks, 1, 1}, .block = {256, 1, 1}, .stream = gpu->stream};
    void *parameters[] = {&buffer, &report};
    const int code = driver_launch(&gpu->driver, gpu->kernels[KERNEL_SUPPORT].functions[entry],
                                   &config, parameters);
    return driver_check(&gpu->driver, code, "cuLaunchKernel", err);
}

bool problem_gather(struct gpu *gpu, const struct support_buffer *buffer, gpu_address to,
                    gt_error *err) {
    if (buffer->rank)
        return problem_support(gpu, SUPPORT_GATHER, *buffer, to, err);
    return !buffer->count ||
           GPU(gpu, err, cuMemcpyDtoDAsync, to, buffer->data, buffer_bytes(buffer), gpu->stream);
}

bool problem_restore(struct gpu *gpu, struct problem *problem, gt_error *err) {
    for (size_t i = 0; !problem->inputs_intact && i < gpu->job->argument_count; i++)
        if (problem->shares[i] && problem->buffers[i].memory &&
            !problem_support(gpu, SUPPORT_PAVE, problem->buffers[i], 0, err))
            return false;
    for (size_t i = 0; i < gpu->job->argument_count; i++) {
        const bool stale = !problem->inputs_intact || role_is_written(gpu->job->arguments[i].role);
        if (problem->buffers[i].bytes && stale &&
            !problem_support(gpu, SUPPORT_RESTORE, problem->buffers[i], 0, err))
            return false;
    }
    return true;
}

bool problem_restore_inouts(struct gpu *gpu, const struct problem *problem, gt_error *err) {
    for (size_t i = 0; i < gpu->job->argument_count; i++) {
        struct support_buffer buffer = problem->buffers[i];
        for (int set = 0; gpu->job->arguments[i].role == ROLE_INOUT && set < problem->sets; set++) {
            if (!problem_support(gpu, SUPPORT_RESTORE, buffer, 0, err))
                return false;
            buffer.data += problem->set_bytes;
            buffer.memory += buffer.memory ? problem->set_bytes : 0;
        }
    }
    return true;
}

bool problem_inspect(struct gpu *gpu, const struct problem *problem, enum support_entry entry,
                     struct support_report *reports, gt_error *err) {
    const size_t count = gpu->job->argument_count, bytes = count * sizeof *reports;
    if (!GPU(gpu, err, cuMemsetD8Async, gpu->reports, 0, bytes, gpu->stream))
        return false;
    for (size_t i = 0; i < count; i++) {
        struct support_buffer buffer = problem->buffers[i];
        if (!buffer.bytes || (entry == SUPPORT_SURVEY && !buffer.want))
            continue;
        buffer.unchecked = role_is_written(gpu->job->arguments[i].role) && !buffer.want;
        const gpu_address report = gpu->reports + i * sizeof *reports;
        if (!problem_support(gpu, entry, buffer, report, err) ||
            (entry == SUPPORT_COMPARE && buffer.has_gaps &&
             !problem_support(gpu, SUPPORT_COUNT_CHANGES, buffer, report, err)))
            return false;
    }
    return gpu_download(gpu, reports, gpu->reports, bytes, err);
}
