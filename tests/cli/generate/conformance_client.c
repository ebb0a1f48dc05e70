/* Usage: conformance_client NAME NX NY NZ
 * Launches any kernel from what the library says of it, on the stand-in driver, whose device memory
 * is the host's. It prints the first grid, and a checksum of the outputs. */
#include <stdbool.h>

#include "../client.h"

enum { GUARD = 256, MOST = 64 };

static struct array {
    unsigned char *memory, *start;
    size_t bytes, element;
    bool scalar, read, written;
} arrays[MOST];
static void *args[MOST];
static size_t count;
static gt_launch_options launch = GT_LAUNCH_OPTIONS_INIT;

/* As floats of any width these bytes are small and positive. */
static unsigned char byte_at(const struct array *a, size_t i, unsigned char poison) {
    return a->read && i >= GUARD && i < GUARD + a->bytes ? (unsigned char)(0x38 + i % 7) : poison;
}

static void allocate(const gt_kernel *kernel) {
    count = gt_argument_count(kernel);
    for (size_t i = 0; i < count; i++) {
        struct array *a = &arrays[i];
        gt_argument info = GT_ARGUMENT_INIT;
        OK(gt_argument_info(kernel, i, launch.size, &info));
        a->scalar = strcmp(info.role, "scalar") == 0;
        a->read = strcmp(info.role, "output") != 0;
        a->written = !a->read || strcmp(info.role, "inout") == 0;
        const size_t bits = strtoul(info.type + strcspn(info.type, "123456789"), NULL, 10);
        a->element = bits < 8 ? 1 : bits / 8;
        CHECK(a->scalar || info.count >= 0);
        a->bytes = a->scalar ? 16 : (size_t)info.count * a->element;
        a->memory = aligned_alloc(GUARD, (a->bytes / GUARD + 3) * GUARD);
        a->start = a->memory + GUARD;
        args[i] = a->scalar ? (void *)a->start : &a->start;
    }
}

/* It may change nothing but its outputs. */
static unsigned long run(gt_kernel *kernel, unsigned char poison) {
    unsigned long checksum = 0;
    for (struct array *a = arrays; a < arrays + count; a++)
        for (size_t i = 0; i < GUARD + a->bytes + GUARD; i++)
            a->memory[i] = byte_at(a, i, poison);
    OK(gt_launch_ex(kernel, &launch, args));
    for (struct array *a = arrays; a < arrays + count; a++)
        for (size_t i = 0; i < GUARD + a->bytes + GUARD; i++)
            if (a->written && i >= GUARD && i < GUARD + a->bytes)
                checksum = 31 * checksum + a->memory[i];
            else
                CHECK(a->memory[i] == byte_at(a, i, poison));
    return checksum;
}

static void refused_at(gt_kernel *kernel, struct array *a, unsigned char *start, const char *why) {
    a->start = start;
    CHECK(gt_launch_ex(kernel, &launch, args) != GT_OK && strstr(gt_last_error(), why));
    a->start = a->memory + GUARD;
}

static void refusals(gt_kernel *kernel) {
    for (struct array *a = arrays; a < arrays + count; a++) {
        if (a->scalar || !a->bytes)
            continue;
        refused_at(kernel, a, NULL, "NULL");
        if (a->element > 1)
            refused_at(kernel, a, a->start + 1, "aligned");
        for (struct array *b = arrays; a->written && b < arrays + count; b++)
            if (b != a && !b->scalar && b->bytes > 16)
                refused_at(kernel, a, b->start + 16, "overlap");
    }
}

int main(int argc, char **argv) {
    gt_db *db = NULL;
    gt_kernel *kernel = NULL;
    gt_answer answer = GT_ANSWER_INIT;
    CHECK(argc == 5);
    for (int d = 0; d < 3; d++)
        launch.size[d] = strtoll(argv[2 + d], NULL, 10);
    OK(gt_open(NULL, &db));
    OK(gt_load(db, argv[1], NULL, &kernel));
    OK(gt_kernel_query(kernel, launch.size, &answer));
    allocate(kernel);
    /* An element that it leaves unwritten, or scratch memory that it spoils, would differ. */
    const unsigned long checksum = run(kernel, 0xff);
    CHECK(run(kernel, 0x55) == checksum);
    refusals(kernel);
    printf("grid %u %u %u block %u\n%lx\n", answer.grid[0], answer.grid[1], answer.grid[2],
           answer.block[0], checksum);
    for (size_t i = 0; i < count; i++)
        free(arrays[i].memory);
    gt_unload(kernel);
    gt_close(db);
    return 0;
}
