/* Launches the script of lists.sh through gt_launch_lists.
 *
 *   calls NAME      several hundred arrays of awkward lengths and offsets, against sums of its own
 *   no_lists NAME   of a kernel that takes none */
#include <cuda.h>
#include <stdint.h>

#include "../client.h"

#define CU(call) CHECK((call) == CUDA_SUCCESS)

enum { ITEMS = 300, ROOM = 1 << 16, UNTOUCHED = -77 };

static int32_t x[ROOM], y[ROOM], got[ROOM];
static int64_t lengths[ITEMS], x_at[ITEMS], y_at[ITEMS];
static gt_array xs[ITEMS], ys[ITEMS], total, factor;
static gt_list lists[] = {{xs, ITEMS}, {&factor, 1}, {ys, ITEMS}, {&total, 1}};
static CUdeviceptr memory;

static gt_kernel *load(const char *name) {
    gt_db *db;
    gt_kernel *kernel;
    OK(gt_open(NULL, &db));
    OK(gt_load(db, name, NULL, &kernel));
    gt_close(db);
    return kernel;
}

static void *on_device(int64_t element) {
    const CUdeviceptr address = memory + 4 * (uint64_t)element;
    void *pointer;
    return memcpy(&pointer, &address, sizeof pointer), pointer;
}

/* The arrays of y lie in the opposite order, and those of both have gaps between them. */
static void lay_out(void) {
    static int32_t three = 3;
    CU(cuMemAlloc(&memory, sizeof x + sizeof y + 8));
    for (int i = 0; i < ROOM; i++)
        x[i] = i % 101 - 50, y[i] = UNTOUCHED;
    for (int64_t i = 0, up = 0, down = ROOM; i < ITEMS; i++) {
        lengths[i] = i == 150 ? 9001 : i * i % 67;
        x_at[i] = up, up += lengths[i] + i % 3;
        y_at[i] = down -= lengths[i] + i % 2;
        xs[i] = (gt_array){on_device(x_at[i]), "i32", 1, &lengths[i], NULL};
        ys[i] = (gt_array){on_device(ROOM + y_at[i]), "i32", 1, &lengths[i], NULL};
    }
    factor = (gt_array){&three, "i32", 0, NULL, NULL};
    total = (gt_array){on_device((int64_t)2 * ROOM), "i64", 0, NULL, NULL};
    CU(cuMemcpyHtoDAsync(memory, x, sizeof x, NULL));
    CU(cuMemcpyHtoDAsync(memory + sizeof x, y, sizeof y, NULL));
}

static void check_call(gt_kernel *kernel, size_t count) {
    int64_t sum = 0, index = 0, result = 0;
    for (size_t i = 0; i < count; i++)
        for (int64_t j = 0; j < lengths[i]; j++)
            sum += (int64_t)x[x_at[i] + j] * (index++ % 5);
    index = 0;
    for (size_t i = 0; i < count; i++)
        for (int64_t j = 0; j < lengths[i]; j++)
            y[y_at[i] + j] = (int32_t)((int64_t)x[x_at[i] + j] * 3 + sum % 1000 + index++);
    lists[0].count = lists[2].count = count;
    OK(gt_launch_lists(kernel, lists, COUNT(lists), NULL));
    CU(cuMemcpyDtoHAsync(got, memory + sizeof x, sizeof got, NULL));
    CU(cuMemcpyDtoHAsync(&result, memory + sizeof x + sizeof y, sizeof result, NULL));
    CU(cuCtxSynchronize());
    CHECK(result == sum);
    CHECK(memcmp(got, y, sizeof y) == 0);
}

static void refuse(gt_kernel *kernel, gt_array *changed, gt_array to, const char *words) {
    const gt_array kept = *changed;
    *changed = to;
    REFUSED(gt_launch_lists(kernel, lists, COUNT(lists), NULL), GT_INVALID_ARGUMENT, words);
    *changed = kept;
}

static void calls(char **words) {
    gt_kernel *kernel = load(words[0]);
    lay_out();
    check_call(kernel, 2);
    check_call(kernel, ITEMS);
    check_call(kernel, 1); /* which is empty */
    check_call(kernel, 0);
    lists[0].count = lists[2].count = ITEMS;
    refuse(kernel, &ys[7], ys[8], "y[7] has 64 elements, not 49");
    refuse(kernel, &ys[3], ys[70], "overlap, and one of them is written");
    refuse(kernel, &xs[3], (gt_array){xs[3].data, "f32", 1, &lengths[3], NULL},
           "x[3] must hold i32, not f32");
    refuse(kernel, &xs[3], (gt_array){xs[3].data, NULL, 1, &lengths[3], &(int64_t){2}},
           "x[3] must be dense");
    refuse(kernel, &xs[3], (gt_array){NULL, NULL, 1, &lengths[3], NULL}, "x[3] is a NULL pointer");
    lists[2].count--;
    REFUSED(gt_launch_lists(kernel, lists, COUNT(lists), NULL), GT_INVALID_ARGUMENT,
            "'y' lists 299 arrays, but 'x' lists 300");
    lists[2] = lists[0];
    OK(gt_launch_lists(kernel, lists, COUNT(lists), NULL)); /* in place */
    CU(cuCtxSynchronize());
    CU(cuMemFree(memory));
    gt_unload(kernel);
}

static void no_lists(char **words) {
    gt_kernel *kernel = load(words[0]);
    REFUSED(gt_launch_lists(kernel, lists, COUNT(lists), NULL), GT_INVALID_ARGUMENT,
            "has no variant for lists");
    gt_unload(kernel);
}

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {{"calls", calls}, {"no_lists", no_lists}};
    (void)argc;
    return run_scenario(scenarios, COUNT(scenarios), argv);
}
