#include "report/html/markup.h"

#include <string.h>

static void set_escaped(struct scope *scope, const char *name, const char *text, char breaks) {
    struct text escaped = {0};
    for (const char *c = text; *c; c++)
        if (strchr("&<>\"'", *c))
            text_addf(&escaped, "&#%d;", *c);
        else if (*c == breaks && c[1] != ' ')
            text_addf(&escaped, "%c<wbr>", *c);
        else
            text_append(&escaped, c, 1);
    scope_set(scope, name, "%s", text_view(&escaped));
    text_free(&escaped);
}

void page_set(struct scope *scope, const char *name, const char *text) {
    set_escaped(scope, name, text, 0);
}

void page_set_wrapping(struct scope *scope, const char *name, const char *text) {
    set_escaped(scope, name, text, ',');
}

void page_set_name(struct scope *scope, const char *name, const char *text) {
    set_escaped(scope, name, text, '_');
}

struct scope *page_append_device(struct results *results, size_t device, struct scope *scope,
                                 const char *list) {
    struct scope *item = scope_append(scope, list);
    page_set(item, "device", results_device_label(results, &results->series[device]));
    scope_set(item, "key", "%s", device_key(device).text);
    scope_set(item, "colour", "%zu", device % COLOURS);
    return item;
}

struct label page_count(size_t count) {
    if (count < 1000)
        return label_format("%zu", count);
    return label_format("%s,%03zu", page_count(count / 1000).text, count % 1000);
}

struct label page_percent(double share) {
    return share > 0 ? label_format("%.1f%%", 100 * share) : label_format("-");
}

struct label page_loss(struct cost cost) {
    cost.close = cost.tie;
    return cost_label(cost);
}

struct label page_ratio(double ratio) {
    return label_format("%.*f×", ratio < 10 ? 2 : ratio < 100, ratio);
}
