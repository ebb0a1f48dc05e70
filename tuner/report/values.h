/* The model's values as JSON and as short text, spelled alike in every report. */
#ifndef REPORT_VALUES_H
#define REPORT_VALUES_H

#include <jansson.h>

#include "db/lookup.h"

json_t *json_of_text(const char *text); /* NULL is null; bytes that are no UTF-8 become '?' */
json_t *json_of_number(double number);  /* to six digits; null if it is not above zero */
json_t *json_of_loss(double loss);      /* null if it is negative */
json_t *json_of_size(struct size size);
json_t *json_of_triple(const int64_t triple[3]);
json_t *json_of_config(const char *stored_json);
json_t *json_of_device(const struct device *device);
/* Adds the device's name, the timing mode and how far the results can be trusted. */
void json_add_series(json_t *object, const struct series *series);
/* Adds it as one line, and frees it. */
void json_finish(json_t *json, struct text *out);

double tuning_gbps(const struct tuning *tuning, double time_us);
double peak_share(const struct device *device, double gbps); /* 0 if the peak is not known */

struct label label_time(double us);
struct label label_triple(const int64_t triple[3]);
const char *mode_phrase(struct mode mode); /* "cold L2" */
/* "vadd on NVIDIA H200, cold L2", and whether it is replayed or unverified. */
void add_series_title(const struct series *series, struct text *out);
void add_settings(const struct setting *settings, size_t count, struct text *out);
void add_indented(const char *lines, int indent, struct text *out); /* NULL adds nothing */
/* Blanks every control character but the newline: stored names must not steer the terminal. */
void strip_controls(struct text *text);

#endif
