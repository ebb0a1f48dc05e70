#include "report/values.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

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

json_t *json_of_size(struct size size) {
    json_t *dims = json_array();
    for (int d = 0; d < size_rank(size); d++)
        json_array_append_new(dims, json_integer(size.dim[d]));
    return dims;
}

json_t *json_of_triple(const int64_t triple[3]) {
    return json_pack("[III]", (json_int_t)triple[0], (json_int_t)triple[1], (json_int_t)triple[2]);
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

void json_add_series(json_t *object, const struct series *series) {
    json_object_set_new(object, "kernel", json_of_text(series->name));
    json_object_set_new(object, "device", json_of_text(series->device.name));
    json_object_set_new(object, "mode", json_string(mode_name(series->mode)));
    json_object_set_new(object, "verified", json_boolean(series->verified));
    json_object_set_new(object, "replayed", json_boolean(series->device.origin != ORIGIN_MEASURED));
    json_object_set_new(object, "origin", json_string(origin_names[series->device.origin]));
}

void json_finish(json_t *json, struct text *out) {
    char *line = json_dumps(json, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    if (!line)
        mem_exhausted();
    text_addf(out, "%s\n", line);
    free(line);
    json_decref(json);
}

double tuning_gbps(const struct tuning *tuning, double time_us) {
    return (double)tuning->bytes / time_us / 1e3;
}

double peak_share(const struct device *device, double gbps) {
    return device->peak_gbps > 0 ? gbps / device->peak_gbps : 0;
}

struct label label_time(double us) {
    if (us >= 1e4)
        return label_format("%.*f ms", us < 1e5 ? 2 : 1, us / 1000);
    return label_format("%.*f us", us < 10 ? 3 : us < 100 ? 2 : 1, us);
}

struct label label_triple(const int64_t triple[3]) {
    if (triple[1] == 1 && triple[2] == 1)
        return label_format("%" PRId64, triple[0]);
    return size_label((struct size){{triple[0], triple[1], triple[2]}});
}

const char *mode_phrase(struct mode mode) {
    static const char *const phrases[] = {"cold L2", "warm L2", "cold L2, chained launches",
                                          "warm L2, chained launches"};
    return phrases[mode.warm + 2 * mode.chained];
}

void add_series_title(const struct series *series, struct text *out) {
    const enum origin origin = series->device.origin;
    text_addf(out, "%s on %s", series->name, series->device.name);
    if (series->kind != KIND_IMPORTED)
        text_addf(out, ", %s", mode_phrase(series->mode));
    if (origin != ORIGIN_MEASURED)
        text_addf(out, " [%s from a file, not measured here]", origin_names[origin]);
    if (!series->verified)
        text_add(out, " [unverified]");
}

void add_settings(const struct setting *settings, size_t count, struct text *out) {
    struct config config = {.count = count};
    for (size_t i = 0; i < count; i++)
        config.settings[i] = settings[i];
    char *label = config_label(&config);
    text_add(out, count ? label : "(no parameters)");
    free(label);
}

void add_indented(const char *lines, int indent, struct text *out) {
    for (const char *line = lines; line && *line; line += *line == '\n') {
        const int length = (int)strcspn(line, "\n");
        text_addf(out, "%*s%.*s\n", indent, "", length, line);
        line += length;
    }
}

void strip_controls(struct text *text) {
    for (size_t i = 0; i < text->length; i++)
        if ((unsigned char)text->data[i] < ' ' && text->data[i] != '\n')
            text->data[i] = ' ';
}
