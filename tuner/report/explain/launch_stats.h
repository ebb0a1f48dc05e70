/* What can be counted of one config's launch at one size: its grid, how it fills the GPU, and how
 * it asks for memory. None of it is measured but the registers and the blocks that an SM holds. */
#ifndef REPORT_EXPLAIN_LAUNCH_STATS_H
#define REPORT_EXPLAIN_LAUNCH_STATS_H

#include "db/lookup.h"
#include "report/explain/walk.h"

enum { WARP_THREADS = 32, SECTOR_BYTES = 32 };

/* docs/reports.md defines them. */
enum figure {
    FIGURE_BLOCKS,
    FIGURE_REGISTERS,
    FIGURE_BLOCKS_PER_SM,
    FIGURE_OCCUPANCY,
    FIGURE_WAVES,
    FIGURE_WIDTH,
    FIGURE_INSTRUCTIONS,
    FIGURE_SECTORS,
    FIGURE_SECTOR_USE,
    FIGURE_IN_FLIGHT,
    FIGURE_COUNT
};

struct figure_name {
    const char *key;     /* in JSON */
    const char *row;     /* at the start of a row */
    const char *heading; /* above a column */
};
extern const struct figure_name figure_names[FIGURE_COUNT];
struct label figure_label(enum figure figure, double value); /* 0 is "-" */

/* All is of the first step. What is not known is 0. */
struct launch_stats {
    struct settings settings;
    const struct trial *trial;
    struct size size;
    int64_t grid[3], blocks;
    bool has_grid, grid_fits, has_walk;
    struct walk walk;
    int64_t resident_per_sm, resident; /* threads */
    double rounds;     /* its tiles over the resident blocks: the waves, or the steps of its loop */
    const char *array; /* the one whose sectors are counted */
    double figures[FIGURE_COUNT];
};

/* `tuning` is where the trial was made. `sm_count` is of a GPU that borrows it, or 0. */
struct launch_stats launch_stats_of(const struct lookup *lookup, const struct tuning *tuning,
                                    struct settings settings, const struct trial *trial,
                                    struct size size, int sm_count);
/* How it shares out the work, where its generator tells; or NULL. The caller frees it. */
char *launch_story(const struct lookup *lookup, const struct launch_stats *stats);

#endif
