/* Answers from a loaded chart. This is on the path of every launch. */
#include "db/lookup.h"

const char *const match_names[] = {"exact", "nearest", "far", "borrowed", "pinned"};

static int64_t station_elements(const struct station *station) {
    return station->elements;
}

/* Sets the station, the size's match and the pick, for sizes that lie on one line. */
static void place_on_line(const struct chart *chart, int64_t n, struct answer *answer) {
    const struct station *low = chart->stations, *last = low + chart->station_count - 1;
    for (size_t span = chart->station_count; span > 1; span -= span / 2)
        low += station_elements(low + span / 2) <= n ? span / 2 : 0;
    const int64_t below = station_elements(low);
    answer->station = low;
    answer->pick = &low->winner;
    answer->size_match = n == below ? MATCH_EXACT : MATCH_NEAREST;
    if (n < below || (n > below && low == last)) {
        if (n > FAR_FACTOR * below || n * FAR_FACTOR < below)
            answer->size_match = MATCH_FAR;
    } else if (n > below) {
        answer->station +=
            (double)n * (double)n > (double)below * (double)station_elements(low + 1);
        answer->pick = low->onward.variant_id ? &low->onward : &answer->station->winner;
        answer->loss = low->onward.variant_id ? low->onward.loss : -1;
    }
}

/* The product of the ratios in each dimension; 1 for the same size. */
static double size_distance(struct size a, struct size b) {
    double distance = 1;
    for (int d = 0; d < 3; d++) {
        const double x = (double)MAX(a.dim[d], 1), y = (double)MAX(b.dim[d], 1);
        distance *= x > y ? x / y : y / x;
    }
    return distance;
}

static void place_in_space(const struct chart *chart, struct size size, struct answer *answer) {
    double least = size_distance(chart->stations->tuning.size, size);
    answer->station = chart->stations;
    for (size_t i = 1; i < chart->station_count; i++) {
        const double distance = size_distance(chart->stations[i].tuning.size, size);
        if (distance < least) {
            least = distance;
            answer->station = &chart->stations[i];
        }
    }
    const struct size tuned = answer->station->tuning.size;
    answer->pick = &answer->station->winner;
    answer->size_match = size_equal(tuned, size)                 ? MATCH_EXACT
                         : least > FAR_FACTOR * size_rank(tuned) ? MATCH_FAR
                                                                 : MATCH_NEAREST;
}

/* A pin for this very size, with its trial at the nearest size; else one for all sizes. */
static void apply_pins(const struct chart *chart, struct size size, struct answer *answer) {
    const struct pick *pinned =
        answer->station->pinned.variant_id ? &answer->station->pinned : NULL;
    const struct station *station = answer->station;
    double least = 0;
    for (size_t i = 0; i < chart->pin_count; i++) {
        const struct pin *pin = &chart->pins[i];
        if (!size_equal(kind_size(chart->series.kind, pin->size), size))
            continue;
        const double distance =
            size_distance(kind_size(chart->series.kind, pin->station->tuning.size), size);
        const bool failed_here = answer->size_match == MATCH_EXACT && distance > 1;
        if (!failed_here && (least == 0 || distance < least)) {
            least = distance;
            pinned = &pin->pick;
            station = pin->station;
        }
    }
    if (!pinned)
        return;
    answer->pick = pinned;
    answer->station = station;
    answer->match = MATCH_PINNED;
    answer->loss = MAX(0, pinned->trial.time_us / station->winner.trial.time_us - 1);
}

static bool is_covered(const struct chart *chart, struct size size, const struct answer *answer) {
    const int64_t multiple = chart->series.size_multiple;
    if (answer->size_match == MATCH_EXACT)
        return true;
    if (multiple < 1 || answer->pick->trial.plan.grid[0] || answer->pick->failed_elsewhere)
        return false;
    const int rank = size_rank(answer->station->tuning.size);
    for (int d = 0; multiple > 1 && d < rank; d++)
        if (size.dim[d] % multiple)
            return false;
    return size_rank(size) <= rank;
}

struct answer chart_answer(const struct chart *chart, struct size size) {
    struct answer answer = {.loss = -1};
    size = kind_size(chart->series.kind, size);
    if (chart->linear && size_rank(size) == 1)
        place_on_line(chart, size.dim[0], &answer);
    else
        place_in_space(chart, size, &answer);
    if (answer.size_match == MATCH_EXACT)
        answer.loss = 0;
    answer.match = chart->borrowed ? MATCH_BORROWED : answer.size_match;
    apply_pins(chart, size, &answer);
    answer.covered = is_covered(chart, size, &answer);
    answer.verified = answer.covered && chart->series.verified;
    return answer;
}

bool chart_grid(const struct chart *chart, const struct plan *plan, struct size size,
                int64_t grid[3]) {
    for (int d = 0; d < 3; d++)
        grid[d] = plan_blocks(plan, kind_size(chart->series.kind, size), d);
    if (chart->series.kind == KIND_REDUCE) /* of nothing, it still writes the identity */
        grid[0] = MAX(grid[0], 1);
    return plan_grid_fits(grid);
}

const struct pick *answer_narrowed(const struct answer *answer, int width) {
    const struct station *station = answer->station;
    const struct pick *best = answer->pick->width <= width ? answer->pick : NULL;
    for (size_t i = 0; best != answer->pick && i < station->narrower_count; i++) {
        const struct pick *pick = &station->narrower[i];
        if (pick->width <= width && !pick->failed_elsewhere && (!best || pick->loss < best->loss))
            best = pick;
    }
    return best ? best : answer->pick;
}

/* A count is a function in the script, so at an untuned size it is known only where it was the size
 * itself at every tuned one. */
int64_t chart_values(const struct chart *chart, const struct answer *answer, size_t position,
                     struct size size) {
    const struct argument *argument = &chart->arguments[position];
    const enum kind kind = chart->series.kind;
    if (argument->role == ROLE_SCALAR || (kind == KIND_REDUCE && argument->role == ROLE_OUTPUT))
        return 1;
    if (kind == KIND_OWN && answer->size_match == MATCH_EXACT)
        return answer->station->counts[position] * argument->lanes;
    for (size_t i = 0; kind == KIND_OWN && i < chart->station_count; i++)
        if (chart->stations[i].counts[position] != size_elements(chart->stations[i].tuning.size))
            return -1;
    return size_elements(size) * argument->lanes;
}
