#include "report/html/plot.h"

#include <math.h>
#include <string.h>

#include "report/html/markup.h"

/* In percent of a plot on a phone: the width of a letter, and the room to either side. */
static const double letter = 2.9, margin = 7;

struct plot plot_start(struct scope *owner, const char *list, const char *title) {
    const struct plot plot = {scope_append(owner, list), -INFINITY};
    page_set(plot.scope, "title", title);
    return plot;
}

void plot_x_tick(struct plot *plot, double x, const char *text) {
    const double width = letter * (double)strlen(text);
    const int side = x + width / 2 > 100 + margin ? 2 : x - width / 2 >= -margin;
    const double left = x - side * width / 2;
    if (left < plot->free_from)
        return;
    struct scope *tick = scope_append(plot->scope, "x_ticks");
    scope_set(tick, "x", "%.2f", x);
    scope_set(tick, "anchor", "%s", (const char *[]){"start", "middle", "end"}[side]);
    scope_set(tick, "text", "%s", text);
    plot->free_from = left + width + letter;
}

void plot_y_tick(struct plot *plot, double y, const char *text) {
    struct scope *tick = scope_append(plot->scope, "y_ticks");
    scope_set(tick, "y", "%.2f", y);
    scope_set(tick, "text", "%s", text);
}

double plot_step(double highest, int steps) {
    const double unit = pow(10, floor(log10(highest / steps))), units = highest / steps / unit;
    return unit * (units <= 1 ? 1 : units <= 2 ? 2 : units <= 5 ? 5 : 10);
}

double plot_y_axis(struct plot *plot, double highest, double least_step) {
    const double step = fmax(least_step, plot_step(highest, 6));
    const int steps = (int)ceil(highest / step);
    for (int i = 0; i <= steps; i++)
        plot_y_tick(
            plot, 100 - 100.0 * i / steps,
            (step >= 1e4 ? label_format("%gk", i * step / 1e3) : label_format("%g", i * step))
                .text);
    return steps * step;
}
