#include "exchange/json.h"

#include <stdlib.h>

#include "base/mem.h"

json_t *json_of_text(const char *text) {
    json_t *json = text ? json_string(text) : json_null();
    if (json)
        return json;
    char *plain = mem_string(text);
    for (char *c = plain; *c; c++)
        if ((unsigned char)*c > 127)
            *c = '?';
    json = json_string(plain);
    free(plain);
    return json;
}

json_t *json_of_number(double number) {
    return number > 0 ? json_real(strtod(label_format("%.6g", number).text, NULL)) : json_null();
}

json_t *json_of_loss(double loss) {
    return loss < 0 ? json_null() : json_real(strtod(label_format("%.4f", loss).text, NULL));
}

json_t *json_of_integers(const int64_t *values, int64_t count) {
    json_t *list = json_array();
    for (int64_t i = 0; i < count; i++)
        json_array_append_new(list, json_integer(values[i]));
    return list;
}

json_t *json_of_size(struct size size) {
    return json_of_integers(size.dim, size_rank(size));
}

json_t *json_of_triple(const int64_t triple[3]) {
    return json_of_integers(triple, 3);
}

json_t *json_of_config(const char *stored_json) {
    json_t *config = stored_json ? json_loads(stored_json, 0, NULL) : NULL;
    return config ? config : json_null();
}

json_t *json_of_device(const struct device *d) {
    return json_pack("{so si si sI sI so si si}", "name", json_of_text(d->name), "arch", d->arch,
                     "sm_count", d->sm_count, "memory_bytes", (json_int_t)d->memory_bytes,
                     "l2_bytes", (json_int_t)d->l2_bytes, "peak_gbps", json_of_number(d->peak_gbps),
                     "threads_per_sm", d->threads_per_sm, "shared_per_block", d->shared_per_block);
}

void json_finish(json_t *json, struct text *out) {
    char *line = json_dumps(json, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    if (!line)
        mem_exhausted();
    text_addf(out, "%s\n", line);
    free(line);
    json_decref(json);
}
