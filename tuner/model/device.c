#include "model/device.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/mem.h"

bool device_same_model(const struct device *a, const struct device *b) {
    return text_equal(a->name, b->name) && a->arch == b->arch && a->sm_count == b->sm_count &&
           device_memory_gib(a) == device_memory_gib(b);
}

bool device_is_index(const char *selector) {
    const size_t digits = strspn(selector, "0123456789");
    return digits >= 1 && digits <= 2 && !selector[digits];
}

enum likeness { UNLIKE, LIKE_IN_PART, LIKE_IN_WORDS, LIKE_IN_WHOLE };

static enum likeness likeness(const char *name, const char *part) {
    if (strcasecmp(name, part) == 0)
        return LIKE_IN_WHOLE;
    enum likeness best = UNLIKE;
    for (const char *at = strcasestr(name, part); at && *part; at = strcasestr(at + 1, part)) {
        const bool words =
            (at == name || !text_is_word_char(at[-1])) && !text_is_word_char(at[strlen(part)]);
        best = MAX(best, words ? LIKE_IN_WORDS : LIKE_IN_PART);
    }
    return best;
}

/* Adds the different names that are as like `part` as `level`, and counts them. */
static size_t list_names(const struct device *devices, size_t count, const char *part,
                         enum likeness level, struct text *names) {
    size_t listed = 0;
    for (size_t i = 0; i < count; i++) {
        bool repeated = false;
        for (size_t j = 0; j < i; j++)
            repeated |= text_equal(devices[i].name, devices[j].name);
        if (!repeated && likeness(devices[i].name, part) == level) {
            text_join(names, ", ", devices[i].name);
            listed++;
        }
    }
    return listed;
}

bool device_match(const struct device *devices, size_t count, const char *name, size_t *found,
                  gt_error *err) {
    enum likeness best = UNLIKE;
    for (size_t i = 0; i < count; i++)
        if (likeness(devices[i].name, name) > best) {
            best = likeness(devices[i].name, name);
            *found = i;
        }
    struct text names = {0};
    const size_t listed = list_names(devices, count, name, best, &names);
    if (best == UNLIKE)
        error_set(err, ERROR_NO_RESULT, "no device is named like '%s'; there is %s", name,
                  listed ? names.data : "none");
    else if (listed > 1)
        error_set(err, ERROR_BAD_INPUT, "the device '%s' is ambiguous: it could be %s", name,
                  names.data);
    text_free(&names);
    return best != UNLIKE && listed == 1;
}

/* In doublings; not knowing counts as one. */
static double ratio_distance(double a, double b) {
    return a > 0 && b > 0 ? fabs(log2(a / b)) : 1;
}

double device_distance(const struct device *a, const struct device *b) {
    const double architecture =
        a->arch && b->arch ? 1.5 * abs(a->arch / 10 - b->arch / 10) + 0.5 * (a->arch != b->arch)
                           : 3;
    return architecture + ratio_distance(a->sm_count, b->sm_count) +
           ratio_distance(a->peak_gbps, b->peak_gbps) +
           0.5 * ratio_distance((double)a->l2_bytes, (double)b->l2_bytes);
}
