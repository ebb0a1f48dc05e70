/* A series size by size: the winner, how good it is, and what was rejected. */
#ifndef REPORT_SUMMARY_H
#define REPORT_SUMMARY_H

#include "report/values.h"

/* The caller sets the first three fields; summary_fill does the rest. */
struct summary_row {
    struct size size;
    const char *layout; /* a recorded call's strides, or NULL */
    size_t evaluated;
    const char *skipped;

    struct tuning tuning;
    const struct stored_trial *winner; /* or NULL */
    struct config *config;             /* the winner's */
    const struct stored_trial *trials;
    size_t trial_count;
    size_t outcomes[OUTCOME_COUNT], ties;
    bool verified; /* its winner, at this size */
    struct stored_toolchain *toolchains;
    size_t toolchain_count;
    size_t busy, throttled; /* trials that were timed on such a GPU */
};

/* Starts zeroed but for the series, and the rows if only some sizes are wanted. */
struct summary {
    struct series series;
    struct summary_row *rows;
    size_t row_count;
    bool of_run;
    struct size only; /* unless it is zero, the one size to show */
    struct arena arena;
};

/* Inside a transaction. */
void summary_fill(struct db *db, struct summary *summary);
const struct summary_row *summary_first_won(const struct summary *summary); /* or NULL */
/* Where no size has a winner: what went wrong first. */
const char *summary_first_trouble(const struct summary *summary);
/* Of a row that has a winner; 0 where it is not known. */
double summary_gbps(const struct summary_row *row);
double summary_peak_share(const struct summary *summary, const struct summary_row *row);
double summary_gain(const struct summary_row *row);
/* Whether configs of the space are left that were never tried. */
bool summary_is_incomplete(const struct summary_row *row);
bool summary_lost_to_reference(const struct summary_row *row);
void summary_text(const struct summary *summary, struct text *out);
json_t *summary_json(const struct summary *summary);
void summary_free(struct summary *summary);

#endif
