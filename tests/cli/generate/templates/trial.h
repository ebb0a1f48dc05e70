// Launches an emitted kernel on the host, at awkward sizes and offsets, on arrays that end exactly
// where their allocations do. It knows nothing of the templates but their launch rule.
#pragma once

struct Variant {
    const char *config;
    void (*kernel)(void **);
    unsigned block, elems_per_thread;
    bool strides;
};

static int *visits;

static void visit(long long i) {
    visits[i]++;
}

class Trial {
  public:
    const long long n;

    // The k-th array starts `offset + k * skew` elements into its allocation.
    Trial(const Variant &variant, long long n, int offset, int skew, unsigned max_blocks)
        : n(n), variant(variant), offset(offset), skew(skew), max_blocks(max_blocks) {
        visits = new int[n]();
    }

    ~Trial() {
        for (int k = 0; k < arrays; k++)
            free(memory[k]);
        delete[] visits;
    }

    template <typename T> T *array(long long count) {
        lead_bytes[arrays] = (offset + arrays * skew) * sizeof(T);
        const size_t bytes = lead_bytes[arrays] + count * sizeof(T);
        if (posix_memalign((void **)&memory[arrays], 256, bytes))
            abort();
        memset(memory[arrays], POISON, bytes);
        T *data = (T *)(memory[arrays] + lead_bytes[arrays]);
        arrays++;
        return scalar(data);
    }

    template <typename T> T scalar(T value) {
        memcpy(&values[value_count++], &value, sizeof value);
        return value;
    }

    void launch() {
        alignas(256) static double workspace[1 << 17]; // each launch must leave it ready
        scalar(n), scalar(&workspace[0]);
        void *parameters[MOST];
        for (int k = 0; k < MOST; k++)
            parameters[k] = &values[k];
        const unsigned tile = variant.block * variant.elems_per_thread;
        const unsigned tiles = (unsigned)((n + tile - 1) / tile);
        const unsigned grid[] = {variant.strides ? min(tiles, max_blocks) : tiles, 1, 1};
        const unsigned block[] = {variant.block, 1, 1};
        expect(shim::launch(variant.kernel, grid, block, parameters) >= 0, "it trapped", 0);
        for (long long i = 0; i < n; i++)
            expect(visits[i] == 1, "not computed exactly once", i);
        for (int k = 0; k < arrays; k++)
            for (size_t b = 0; b < lead_bytes[k]; b++)
                expect(memory[k][b] == POISON, "a write before the start of array", k);
    }

    void expect(bool holds, const char *what, long long where) const {
        if (holds)
            return;
        printf("%s: n=%lld offset=%d skew=%d max_blocks=%u: %s [%lld]\n", variant.config, n, offset,
               skew, max_blocks, what, where);
        exit(1);
    }

  private:
    enum { MOST = 10, POISON = 0xa5 };
    const Variant &variant;
    const int offset, skew;
    const unsigned max_blocks;
    unsigned char *memory[MOST];
    size_t lead_bytes[MOST];
    unsigned long long values[MOST] = {};
    int arrays = 0, value_count = 0;
};

// A reduction's last block loops over the partial totals only when there are more than four for
// each of its threads, so the smallest tile gets a size with that many.
static void try_variant(const Variant &variant, void (*check)(Trial &)) {
    const long long tile = variant.block * variant.elems_per_thread;
    const long long sizes[] = {1, 3, 7, 31, 129, 498, tile - 1, tile, tile + 1, 3 * tile + 131};
    const int placements[][2] = {{0, 0}, {1, 0}, {3, 0}, {127, 0}, {0, 1}, {2, 4}};
    unsigned turn = 0;
    for (const long long n : sizes) {
        turn++;
        for (const int *placement : placements) {
            Trial trial(variant, n, placement[0], placement[1], 1 + turn++ % 3);
            check(trial);
        }
    }
    if (tile == 32) {
        Trial trial(variant, 150 * tile + 5, 0, 0, 140);
        check(trial);
    }
    printf("passed %s\n", variant.config);
}
