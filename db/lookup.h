/* Which config to use. A chart holds all that one kernel's answers on one device depend on, so that
 * once it is loaded an answer takes no SQL and no allocation. */
#ifndef DB_LOOKUP_H
#define DB_LOOKUP_H

#include "db/read.h"

/* A config, and how it fared at one tuned size. */
struct pick {
    int64_t variant_id; /* 0 if there is none */
    size_t slot;        /* numbers the chart's distinct variants */
    const char *config;
    const struct setting *settings;
    size_t setting_count;
    int width;
    bool failed_elsewhere; /* wrong at some size, so it is trusted only where it passed */
    struct trial trial;
    double loss; /* against the best; for `onward`, the worse of the two ends */
};

struct station {
    struct tuning tuning;
    int64_t elements;
    const int64_t *counts; /* by argument */
    struct pick winner;
    struct pick onward; /* for the sizes between this one and the next */
    struct pick pinned;
    struct pick *narrower; /* by ascending width */
    size_t narrower_count;
};

struct pin {
    struct size size;
    struct pick pick;
    const struct station *station;
};

struct chart {
    struct series series;
    bool borrowed; /* from another model of GPU, or from results that were not measured here */
    struct argument *arguments;
    size_t argument_count;
    struct station *stations; /* by ascending size; at least one */
    size_t station_count;
    bool linear; /* sizes differ only in their number of elements */
    struct pin *pins;
    size_t pin_count;
    struct pick **variants; /* by slot */
    size_t variant_count;
    struct arena arena;
};

/* With neither `device` nor `device_name`, it is the device that was tuned last. */
struct chart_request {
    const char *name;
    struct mode mode;
    const struct device *device; /* a real card: it borrows if it has no results of its own */
    const char *device_name;     /* part of the name of a device in the database */
    bool needs_code;
};

/* Inside a transaction. Free the chart whether or not these succeed. */
bool chart_find(struct db *db, const struct chart_request *request, struct chart *chart,
                gt_error *err);
bool chart_load(struct db *db, const struct series *series, struct chart *chart, gt_error *err);
void chart_free(struct chart *chart);

enum match { MATCH_EXACT, MATCH_NEAREST, MATCH_FAR, MATCH_BORROWED, MATCH_PINNED };
extern const char *const match_names[];

/* Beyond the tuned sizes by more than this factor is far. */
enum { FAR_FACTOR = 8 };

struct answer {
    const struct pick *pick;
    const struct station *station; /* the nearest */
    enum match match, size_match;
    bool covered;  /* whatever checks the kernel had hold at this size */
    bool verified; /* and it had a reference */
    double loss;   /* negative if it is not known */
};

struct answer chart_answer(const struct chart *chart, struct size size);
/* False if CUDA has no grid that large. */
bool chart_grid(const struct chart *chart, const struct plan *plan, struct size size,
                int64_t grid[3]);
/* How many values an argument has at a size, or -1 if that is not known. */
int64_t chart_values(const struct chart *chart, const struct answer *answer, size_t position,
                     struct size size);
/* The fastest variant at the answer's station that is at most `width` wide, else the answer's. */
const struct pick *answer_narrowed(const struct answer *answer, int width);

#endif
