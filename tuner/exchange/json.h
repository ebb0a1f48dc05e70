/* The model's values as JSON, spelled alike in every report and results file. */
#ifndef EXCHANGE_JSON_H
#define EXCHANGE_JSON_H

#include <jansson.h>

#include "model/device.h"
#include "model/size.h"

json_t *json_of_text(const char *text); /* NULL is null; bytes that are no UTF-8 become '?' */
json_t *json_of_number(double number);  /* to six digits; null if it is not above zero */
json_t *json_of_loss(double loss);      /* null if it is negative */
json_t *json_of_integers(const int64_t *values, int64_t count);
json_t *json_of_size(struct size size);
json_t *json_of_triple(const int64_t triple[3]);
json_t *json_of_config(const char *stored_json);
json_t *json_of_device(const struct device *device);
/* Adds it as one line, and frees it. */
void json_finish(json_t *json, struct text *out);

#endif
