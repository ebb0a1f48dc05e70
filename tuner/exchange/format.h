/* The formats of results files, one source file each, and the fields that they read alike. */
#ifndef EXCHANGE_FORMAT_H
#define EXCHANGE_FORMAT_H

#include <jansson.h>

#include "exchange/recording.h"

struct format {
    const char *mark;       /* a key that its top-level object has */
    const char *config_key; /* where an entry has its parameters; NULL if in the entry itself */
    /* Also lists the entries and the parameters' names. */
    bool (*read_header)(struct recording *, json_t *root, json_t *entries, json_t *names,
                        gt_error *);
    bool (*read_entry)(const struct recording *, const json_t *root, const json_t *entry,
                       struct recorded_config *, gt_error *);
};

extern const struct format format_own, format_cache, format_t4;

/* What is missing, empty or out of reach is NULL or zero: not known. */
const char *format_name(struct recording *recording, const json_t *json); /* as one safe line */
const char *format_text(struct recording *recording, const json_t *object, const char *key);
double format_number(const json_t *object, const char *key, double most);
bool format_size(const json_t *json, struct size *size);
void format_device(struct recording *recording, const json_t *json);
/* A finite number, which may be written as a string, or the mean of a list of them. */
bool format_real(const json_t *json, double *number);

/* `json` is a name or a list of names, of which the first counts. NULL if that means time. */
const char *format_objective_key(const json_t *json);
/* `maximised` may be missing, and the name then decides. */
bool format_set_objective(struct recording *recording, const char *key, const json_t *maximised,
                          gt_error *err);
/* KTT writes the value of every parameter as a string, and Kernel Tuner may. */
void format_unquote_numbers(json_t *config);
/* Leaves the objective's own value as the cost; read.c maps them once all are known. */
void format_set_score(struct recorded_cell *cell, const json_t *score, double time_us);

void format_add_keys(json_t *object, json_t *names);
void format_set_sizes(struct recording *recording, size_t count);
bool format_set_time(struct recorded_cell *cell, double time_us, gt_error *err);
void format_set_failure(struct recorded_cell *cell, const char *word);

#endif
