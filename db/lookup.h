/* Which config to use. A lookup holds the dispatch table and all else that one kernel's answers on
 * one device depend on, so that once it is loaded an answer takes no SQL and no allocation. */
#ifndef DB_LOOKUP_H
#define DB_LOOKUP_H

#include "db/read.h"
#include "dispatch/dispatch.h"
#include "model/plans.h"

/* What is shown of a contender. */
struct variant_info {
    int64_t variant_id;
    const char *config;
    const struct setting *settings;
    size_t setting_count;
};

/* What is shown of an entry: a config, and how it fared at one tuned size. */
struct pick {
    const struct variant_info *variant;
    const struct size_info *size_info;
    struct trial trial;
};

/* What is shown of a tuned size. */
struct size_info {
    struct tuning tuning;
    const struct pick *winner;
};

struct lookup {
    struct series series;
    struct dispatch_table table;
    struct host host;
    int sm_count;        /* of the GPU that borrows it, or 0 */
    int64_t borrower_id; /* that GPU's row, if it has been measured */
    struct argument *arguments;
    size_t argument_count;
    /* These stand beside the arrays of `table`. */
    struct size_info *size_infos; /* at least one */
    size_t size_info_count;       /* of `table.tuned`; those of recorded strides may follow */
    struct pick *picks;
    struct variant_info *variants;
    size_t variant_count;
    struct plans plans;
    struct arena arena;
};

/* With neither `device` nor `device_name`, it is the device that was tuned last. */
struct lookup_request {
    struct series_filter filter;
    struct mode mode;
    const struct device *device; /* a real card: it borrows if it has no results of its own */
    const char *device_name;     /* part of the name of a device in the database */
    bool needs_code;
    size_t passed_over; /* so many of the series that could answer have been found wanting */
};

/* Inside a transaction. Free the lookup whether or not these succeed. */
bool lookup_find(struct db *db, const struct lookup_request *request, struct lookup *lookup,
                 gt_error *err);
bool lookup_load(struct db *db, const struct series *series, struct lookup *lookup, gt_error *err);
void lookup_free(struct lookup *lookup);

struct answer {
    const struct pick *pick;
    const struct size_info *size_info; /* the nearest */
    struct decision decision;
    enum match match, size_match;
    bool verified;
    double loss;     /* negative if it is not known */
    int64_t grid[3]; /* of the first step */
};

/* `width` is as for dispatch. */
struct answer lookup_answer_call(const struct lookup *lookup, const struct call *call, int width);

/* For arrays that are well aligned, and laid out as they were tuned. */
static inline struct answer lookup_answer(const struct lookup *lookup, struct size size) {
    const struct call call = call_of(lookup->table.contract, size, NULL);
    return lookup_answer_call(lookup, &call, INT32_MAX);
}

/* As the script has it; empty if it names none, or no array spans it. */
struct label lookup_dim_name(const struct lookup *lookup, int dim);
/* Whether a tuned size's winner is verified there. */
bool lookup_vouches(const struct lookup *lookup, const struct size_info *size_info);
/* Why the decision is not trusted in full, as a clause; "" if it is. */
const char *trust_reason(enum trust trust);
/* The contender for the sizes between a tuned size and the next, or NULL. */
const struct variant_info *lookup_onward(const struct lookup *lookup,
                                         const struct size_info *size_info, double *loss);

#endif
