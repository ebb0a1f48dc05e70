/* Which config to use. A chart holds all that one kernel's answers on one device depend on, so that
 * once it is loaded an answer takes no SQL and no allocation. */
#ifndef DB_LOOKUP_H
#define DB_LOOKUP_H

#include "db/read.h"
#include "dispatch/dispatch.h"
#include "model/plans.h"

/* What is shown of a contender. */
struct charted {
    int64_t variant_id;
    const char *config;
    const struct setting *settings;
    size_t setting_count;
};

/* What is shown of a route: a config, and how it fared at one tuned size. */
struct pick {
    const struct charted *variant;
    const struct station *station;
    struct trial trial;
};

/* What is shown of a stop. */
struct station {
    struct tuning tuning;
    const struct pick *winner;
};

struct chart {
    struct series series;
    struct routes routes;
    struct host host;
    int sm_count;        /* of the GPU that borrows it, or 0 */
    int64_t borrower_id; /* that GPU's row, if it has been measured */
    struct argument *arguments;
    size_t argument_count;
    /* These stand beside the tables of `routes`. */
    struct station *stations; /* at least one */
    size_t station_count;     /* of `routes.tuned`; those of recorded strides may follow */
    struct pick *picks;
    struct charted *variants;
    size_t variant_count;
    struct plans plans;
    struct arena arena;
};

/* With neither `device` nor `device_name`, it is the device that was tuned last. */
struct chart_request {
    struct series_filter filter;
    struct mode mode;
    const struct device *device; /* a real card: it borrows if it has no results of its own */
    const char *device_name;     /* part of the name of a device in the database */
    bool needs_code;
    size_t passed_over; /* so many of the series that could answer have been found wanting */
};

/* Inside a transaction. Free the chart whether or not these succeed. */
bool chart_find(struct db *db, const struct chart_request *request, struct chart *chart,
                gt_error *err);
bool chart_load(struct db *db, const struct series *series, struct chart *chart, gt_error *err);
void chart_free(struct chart *chart);

struct answer {
    const struct pick *pick;
    const struct station *station; /* the nearest */
    struct decision decision;
    enum match match, size_match;
    bool verified;
    double loss;     /* negative if it is not known */
    int64_t grid[3]; /* of the first step */
};

/* `width` is as for dispatch. */
struct answer chart_answer_call(const struct chart *chart, const struct call *call, int width);

/* For arrays that are well aligned, and laid out as they were tuned. */
static inline struct answer chart_answer(const struct chart *chart, struct size size) {
    const struct call call = call_of(chart->routes.contract, size, NULL);
    return chart_answer_call(chart, &call, INT32_MAX);
}

/* As the script has it; empty if it names none, or no array spans it. */
struct label chart_dim_name(const struct chart *chart, int dim);
/* Whether a station's winner is verified at its size. */
bool chart_vouches(const struct chart *chart, const struct station *station);
/* Why the decision is not trusted in full, as a clause; "" if it is. */
const char *trust_reason(enum trust trust);
/* The contender for the sizes between a station and the next, or NULL. */
const struct charted *chart_onward(const struct chart *chart, const struct station *station,
                                   double *loss);

#endif
