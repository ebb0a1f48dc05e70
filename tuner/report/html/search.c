/* The page's two plots of a search: how its results are distributed, and how its best improved. */
#include <math.h>

#include "report/html/markup.h"
#include "report/html/plot.h"
#include "report/html/sections.h"

enum { BINS = 32, MAX_DOTS = 400, LEAST_PLOTTED = 3 };

static const double near_best = 1.05;
/* An axis reaches at least this far, so that noise does not fill a plot. */
static const double least_reach = 1.1;

/* The logarithm of the ratio at the far end of the axis. */
static double axis_end(const struct ranking *ranking) {
    return log(fmax(least_reach, ranking->entrants[ranking->count - 1].ratio));
}

/* The round ratio after `ratio`, for an axis of logarithms that has about five. */
static double next_tick(double ratio, double reach) {
    if (reach < log(4))
        return ratio + plot_step(exp(reach) - 1, 5);
    return ratio * (reach < log(64) ? 2 : reach < log(500) ? 4 : 10);
}

static struct label tick_label(double ratio) {
    return ratio < 1e4 ? label_format("%g×", ratio) : label_format("%gk×", ratio / 1e3);
}

static void add_bins(const struct ranking *ranking, struct plot *plot) {
    const double reach = axis_end(ranking);
    size_t counts[BINS] = {0}, most = 0;
    for (size_t i = 0; i < ranking->count; i++) {
        const int bin = (int)(BINS * log(ranking->entrants[i].ratio) / reach);
        const size_t count = ++counts[MIN(bin, BINS - 1)];
        most = MAX(most, count);
    }
    const double top = plot_y_axis(plot, (double)most, 1);
    for (int b = 0; b < BINS; b++) {
        if (!counts[b])
            continue;
        const double height = fmax(1, 100 * (double)counts[b] / top); /* a lone one shows too */
        struct scope *bar = scope_append(plot->scope, "bars");
        scope_set(bar, "box", "x=\"%.2f%%\" y=\"%.1f%%\" width=\"%.2f%%\" height=\"%.1f%%\"",
                  100.0 * b / BINS, 100 - height, 90.0 / BINS, height);
        scope_set(bar, "text", "%s from %s to %s", page_count(counts[b]).text,
                  page_ratio(exp(reach * b / BINS)).text,
                  page_ratio(exp(reach * (b + 1) / BINS)).text);
    }
}

void page_add_distribution(const struct ranking *ranking, struct scope *panel) {
    if (ranking->count < LEAST_PLOTTED)
        return;
    struct plot plot = plot_start(panel, "distribution", "The distribution of the results");
    const double reach = axis_end(ranking);
    const struct entrant *entrants = ranking->entrants;
    size_t near = 0;
    while (near < ranking->count && entrants[near].ratio <= near_best)
        near++;
    const double median =
        (entrants[(ranking->count - 1) / 2].ratio + entrants[ranking->count / 2].ratio) / 2;
    add_bins(ranking, &plot);
    for (double ratio = 1; log(ratio) <= reach + 1e-9;) {
        plot_x_tick(&plot, 100 * log(ratio) / reach, tick_label(ratio).text);
        ratio = next_tick(ratio, reach);
    }
    scope_set(plot.scope, "mark", "%.2f", 100 * log(median) / reach);
    scope_set(plot.scope, "near", "%s of %s", page_count(near).text,
              page_count(ranking->count).text);
    scope_set(plot.scope, "median", "%s", page_ratio(median).text);
    scope_set(plot.scope, "worst", "%s", page_ratio(entrants[ranking->count - 1].ratio).text);
}

static void add_progress_axes(const struct ranking *ranking, struct plot *plot) {
    const double reach = axis_end(ranking), count = (double)ranking->attempt_count;
    const size_t step = (size_t)fmax(1, plot_step(count, 5));
    for (double ratio = 1; log(ratio) <= reach + 1e-9;) {
        plot_y_tick(plot, 100 - 100 * log(ratio) / reach, tick_label(ratio).text);
        ratio = next_tick(ratio, reach);
    }
    for (size_t at = 0; at <= ranking->attempt_count; at += step)
        plot_x_tick(plot, 100 * (double)at / count, page_count(at).text);
}

void page_add_progress(const struct ranking *ranking, struct scope *panel) {
    bool ordered = ranking->count >= LEAST_PLOTTED;
    for (size_t i = 0; i < ranking->attempt_count; i++)
        ordered &= ranking->attempts[i].ordered;
    if (!ordered)
        return;
    struct plot plot = plot_start(panel, "progress", "The best result so far");
    const size_t stride = 1 + ranking->attempt_count / (MAX_DOTS + 1);
    const double reach = axis_end(ranking);
    struct text dots = {0}, steps = {0};
    double best = INFINITY;
    size_t near_at = 0, best_at = 0;
    for (size_t i = 0; i < ranking->attempt_count; i++) {
        const double ratio = fmax(1, ranking->attempts[i].cost / ranking->at_size->winner->cost);
        if (ranking->attempts[i].outcome != TRIAL_OK || ratio - 1 > COST_MOST_LOSS)
            continue;
        const double x = 100 * (double)(i + 1) / (double)ranking->attempt_count;
        const double y = 100 - 100 * log(ratio) / reach;
        if (i % stride == 0)
            text_addf(&dots, "M%.1f %.1fh0", x, y);
        if (ratio >= best)
            continue;
        text_addf(&steps, steps.length ? "H%.1fV%.1f" : "M%.1f %.1f", x, y);
        near_at = best > near_best ? i + 1 : near_at;
        best_at = i + 1;
        best = ratio;
    }
    add_progress_axes(ranking, &plot);
    scope_set(plot.scope, "dots", "%s", text_view(&dots));
    scope_set(plot.scope, "steps", "%sH100", text_view(&steps));
    scope_set(plot.scope, "stride", "%s", stride > 1 ? page_count(stride).text : "");
    scope_set(plot.scope, "near_at", "%s", page_count(near_at).text);
    scope_set(plot.scope, "best_at", "%s", page_count(best_at).text);
    text_free(&dots);
    text_free(&steps);
}
