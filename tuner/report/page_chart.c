/* The page's plot: each device's bandwidth against N, or its time where the bytes are not known. */
#include <math.h>

#include "report/page.h"

enum { MAX_X_TICKS = 7, MAX_NAMED_PEAKS = 4 }; /* what fits on a phone */

struct plot {
    struct survey *survey;
    bool bandwidth;
    double top, step; /* of the vertical axis */
};

static double height_of(const struct plot *plot, const struct site *site) {
    if (!site->winner)
        return 0;
    return plot->bandwidth ? site_gbps(site, site->winner) : site->winner->time_us;
}

static double peak_of(const struct plot *plot, size_t device) {
    return plot->bandwidth ? plot->survey->series[device].device.peak_gbps : 0;
}

static double log_size(const struct survey *survey, size_t size) {
    return log2(fmax(1, (double)size_elements(survey->sizes[size])));
}

static double x_percent(const struct survey *survey, size_t size) {
    const double low = log_size(survey, 0), high = log_size(survey, survey->size_count - 1);
    return high > low ? 100 * (log_size(survey, size) - low) / (high - low) : 50;
}

static double y_percent(const struct plot *plot, double height) {
    return 100 * (1 - height / plot->top);
}

/* In at most six steps of 1, 2 or 5 times a power of ten. False if there is nothing to draw. */
static bool choose_scale(struct plot *plot) {
    const struct survey *survey = plot->survey;
    double highest = 0;
    for (size_t i = 0; i < survey->size_count * survey->device_count; i++)
        highest = fmax(highest, fmax(height_of(plot, &survey->sites[i]),
                                     peak_of(plot, i % survey->device_count)));
    if (!isnormal(highest))
        return false;
    const double unit = pow(10, floor(log10(highest / 6))), units = highest / 6 / unit;
    plot->step = unit * (units <= 1 ? 1 : units <= 2 ? 2 : units <= 5 ? 5 : 10);
    plot->top = plot->step * ceil(highest / plot->step);
    return true;
}

static void add_ticks(const struct plot *plot, struct scope *section) {
    const struct survey *survey = plot->survey;
    for (int i = 0; i <= lround(plot->top / plot->step); i++) {
        struct scope *tick = scope_append(section, "y_ticks");
        scope_set(tick, "y", "%.2f", y_percent(plot, i * plot->step));
        scope_set(tick, "text", "%g", i * plot->step);
    }
    double free_from = 0;
    for (size_t s = 0; s < survey->size_count; s++) {
        if (x_percent(survey, s) < free_from)
            continue;
        struct scope *tick = scope_append(section, "x_ticks");
        scope_set(tick, "x", "%.2f", x_percent(survey, s));
        scope_set(tick, "text", "%s", size_label(survey->sizes[s]).text);
        free_from = x_percent(survey, s) + 100.0 / MAX_X_TICKS;
    }
}

static void add_point(const struct plot *plot, size_t size, const struct site *site,
                      struct scope *line, struct text *path) {
    const double x = x_percent(plot->survey, size), y = y_percent(plot, height_of(plot, site));
    struct scope *point = scope_append(line, "points");
    scope_set(point, "x", "%.2f", x);
    scope_set(point, "y", "%.2f", y);
    scope_set(point, "text", "%s: %.4g %s", size_label(site->tuning->size).text,
              height_of(plot, site), plot->bandwidth ? "GB/s" : "us");
    scope_set(line, "end_x", "%.2f", x); /* the last one set counts */
    scope_set(line, "end_y", "%.2f", y);
    text_join(path, " ", label_format("%.2f,%.2f", x, y).text);
}

static void add_line(const struct plot *plot, size_t device, struct scope *section) {
    struct scope *line = NULL;
    struct text path = {0};
    for (size_t s = 0; s < plot->survey->size_count; s++) {
        const struct site *site = survey_site(plot->survey, s, device);
        if (site->winner && !line)
            line = page_append_device(plot->survey, device, section, "lines");
        if (site->winner)
            add_point(plot, s, site, line, &path);
    }
    if (line)
        scope_set(line, "path", "%s", path.data);
    if (line && peak_of(plot, device) > 0) {
        scope_set(line, "peak_y", "%.2f", y_percent(plot, peak_of(plot, device)));
        scope_set(line, "peak", "%.0f GB/s", peak_of(plot, device));
    }
    text_free(&path);
}

void page_add_chart(struct survey *survey, struct scope *section) {
    struct plot plot = {.survey = survey};
    for (size_t i = 0; i < survey->size_count * survey->device_count; i++)
        plot.bandwidth |= survey->sites[i].tuning && survey->sites[i].tuning->bytes > 0;
    if ((!plot.bandwidth && survey->size_count < 2) || !choose_scale(&plot))
        return;
    scope_set(section, "chart_title", "%s against N",
              plot.bandwidth ? "Bandwidth in GB/s" : "Time in microseconds");
    scope_flag(section, "named_peaks", survey->device_count <= MAX_NAMED_PEAKS);
    add_ticks(&plot, section);
    for (size_t d = 0; d < survey->device_count; d++)
        add_line(&plot, d, section);
}
