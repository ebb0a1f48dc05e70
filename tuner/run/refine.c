#include "run/refine.h"

#include <math.h>

#include "db/lookup.h"

static const double tolerated_loss = 0.03;
/* Closer sizes than this differ by noise, or by a step that no further size would remove. */
static const double least_ratio = 1.05;

static bool was_tried(const struct run_result *result, struct size size) {
    for (size_t i = 0; i < result->size_count; i++)
        if (size_equal(result->sizes[i].size, size))
            return true;
    return false;
}

/* The geometric mean, rounded so that it looks like a size that someone would use. */
static int64_t middle(int64_t low, int64_t high, int64_t multiple) {
    const double mean = sqrt((double)low * (double)high);
    const int64_t step = multiple > 1 ? multiple : (int64_t)fmax(1, exp2(floor(log2(mean)) - 6));
    return llround(mean / (double)step) * step;
}

static struct size worst_gap(const struct session *session, const struct chart *chart) {
    struct size worst = size_1d(0);
    double most = tolerated_loss;
    for (size_t i = 0; i + 1 < chart->station_count; i++) {
        const struct station *station = &chart->stations[i];
        const int64_t low = size_elements(station->tuning.size);
        const int64_t high = size_elements(station[1].tuning.size);
        const int64_t n = middle(low, high, chart->routes.contract->multiple[0]);
        double loss = 0;
        if (!chart_onward(chart, station, &loss))
            loss = 1;
        if (loss > most && (double)high > least_ratio * (double)low && low < n && n < high &&
            !was_tried(session->result, size_1d(n))) {
            most = loss;
            worst = size_1d(n);
        }
    }
    return worst;
}

bool refine_next(struct session *session, struct size *size, gt_error *err) {
    struct chart chart = {0};
    gt_error no_winner = {0};
    *size = size_1d(0);
    db_begin_read(session->db);
    if (chart_load(session->db, session->series, &chart, &no_winner)) {
        if (chart.routes.tuned.linear)
            *size = worst_gap(session, &chart);
        else
            session_notice(session, "--refine needs sizes of one dimension, so it adds none");
    }
    error_clear(&no_winner);
    chart_free(&chart);
    return db_end(session->db, err);
}
