#include "model/device.h"

#include <stdlib.h>
#include <string.h>

#include "base/mem.h"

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

bool device_match_measured(const struct device *devices, size_t count, const char *name,
                           size_t *found, gt_error *err) {
    struct device *rivals = mem_copy(devices, count * sizeof *devices);
    bool measured = false;
    for (size_t i = 0; i < count; i++)
        measured |= devices[i].origin == ORIGIN_MEASURED &&
                    likeness(devices[i].name, name) >= LIKE_IN_WORDS;
    for (size_t i = 0; measured && i < count; i++)
        rivals[i].name = devices[i].origin == ORIGIN_MEASURED ? devices[i].name : "";
    const bool ok = device_match(rivals, count, name, found, err);
    free(rivals);
    return ok;
}
