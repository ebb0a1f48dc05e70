/* How a problem is computed. A schedule is a tiling, which says what elements each thread has, a
 * residency, which says where they stay between passes, and a combiner, which says how the threads'
 * totals meet. */
#ifndef GENERATE_ARRAY_SCHEDULE_H
#define GENERATE_ARRAY_SCHEDULE_H

#include "base/expand.h"
#include "generate/array/problem.h"

enum { LINE_BYTES = 128 }; /* of the caches */
enum { MAX_LINES = 16, MAX_GRID_BLOCKS = 2048 };
enum { MAX_VECTORS = 16, MAX_CLUSTER = 16, MAX_PARTS = 4096, MAX_BLOCK = 1024, WARP = 32 };
/* Up to this length, places within a row can be ints, which take half the registers. */
enum { LONGEST_BRIEF_ROW = 1 << 30 };
/* What each dim group of a domain is about. */
enum { GROUP_ROW, GROUP_VECTORS, GROUP_REST, GROUP_HALOS, GROUP_ALL };

/* In the order of preference among ties. */
#define PRESETS(X)                                                                                 \
    X(rows)                                                                                        \
    X(strips)                                                                                      \
    X(bins)                                                                                        \
    X(ragged)                                                                                      \
    X(tiles)                                                                                       \
    X(stencil)                                                                                     \
    X(scan) X(looped) X(columns) X(segments) X(split) X(relay) X(list) X(phases) X(general)
#define PRESET_NUMBER(name) PRESET_##name,
enum { PRESETS(PRESET_NUMBER) PRESET_COUNT };

enum residency { RESIDENCY_RELOAD, RESIDENCY_SHARED, RESIDENCY_REGISTERS };

enum combiner {
    COMBINER_NONE,
    COMBINER_BLOCK,
    COMBINER_CLUSTER,
    COMBINER_LAUNCH,   /* blocks leave their totals in the workspace for the next launch */
    COMBINER_LOOKBACK, /* they wait for those of the blocks that started earlier */
};

enum edges {
    EDGES_NONE,   /* rows are whole, aligned vectors */
    EDGES_PEELED, /* the elements before and after a row's whole vectors go one by one */
    EDGES_PACKED, /* a tile or a thread has all of the short dims */
};

struct schedule {
    /* A config's settings, in the order of the parameters. */
    int preset, width, vectors, row_threads, block, row_blocks, edges;
    int apart;  /* no dims are merged */
    int turned; /* it is the first output that passes through the tile */
    int capped; /* its threads get few more registers than their vectors take */
    int planes; /* through which a thread of a stencil marches */
    int lead;   /* how many blocks ahead a block of a relay prefetches */
    int residency;
    int looks_ahead; /* a loop asks L2 for its next round */
    int lines;       /* the rows that a thread works on at once */
    int grid_blocks; /* that take the rows in turn, and keep totals across them */
    /* The extents of the size that are constants, and 0 for the others. */
    struct size exact;

    /* What follows from those. */
    struct extents known; /* the same of all dims, with those that are fixed */
    const struct tiling *tiling;
    enum combiner combiner;
    bool any_call;    /* it assumes nothing of extents, strides or alignment */
    bool deals;       /* a row's blocks take whole segments of it, and not parts of each */
    bool takes_turns; /* one wave of blocks takes all the strips */
};

struct loop_nest;
struct writer;

struct tiling {
    const char *file;   /* in templates/array */
    const char *header; /* in include/gridtune, if it needs one of its own */
    bool is_skeleton;   /* its file is a whole kernel, and not a part of array_kernel.cu */
    /* Adds the groups of dims that lie within a thread's row, the one with the vectors last. */
    void (*nest)(const struct problem *, const struct schedule *, struct loop_nest *);
    /* The plan comes with the block, and with the domain that the nest needs. */
    void (*plan)(const struct problem *, const struct schedule *, const struct loop_nest *,
                 struct plan *);
    void (*describe)(struct writer *, struct scope *); /* sets what only its file needs */
    void (*narrate)(const struct schedule *, const struct plan *, const struct extents *,
                    struct text *);
    /* Whether a place in a row needs 64 bits. */
    bool (*has_long_places)(const struct schedule *, const struct loop_nest *);
    /* How a thread's elements get their values, if not from vectors. May be left out. */
    void (*describe_part)(const struct writer *, struct scope *);
    /* Why it cannot be built so, or NULL. May be left out. */
    const char *(*refuses)(const struct problem *, const struct schedule *,
                           const struct loop_nest *);
};

/* The least power of two that is at least `value`, within these bounds. */
static inline int doubling_for(int64_t value, int least, int most) {
    while (least < most && least < value)
        least *= 2;
    return least;
}

/* The threads that share out one run of a row's vectors. */
static inline int schedule_sharers(const struct schedule *s) {
    return s->row_threads * (s->deals ? 1 : s->row_blocks);
}

/* The kernel's constant for the threads of a block that have their totals in common. */
static inline const char *schedule_sharers_name(const struct schedule *s) {
    return s->combiner == COMBINER_LAUNCH ? "BLOCK" : "ROW_THREADS";
}

static inline bool schedule_is_exact(const struct schedule *s) {
    return !size_equal(s->exact, (struct size){{0}});
}

#endif
