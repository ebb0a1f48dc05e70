#include "model/objective.h"

#include <math.h>

#include "base/text.h"

bool objective_is_function(const char *name) {
    return name && text_starts_with(name, "function:");
}

const char *objective_shown(const char *stored) {
    return *stored ? stored : "time";
}

bool objective_matches(const char *wanted, const char *stored) {
    return !wanted || text_equal(wanted, objective_shown(stored)) ||
           (text_equal(wanted, "function") && objective_is_function(stored));
}

double objective_cost(double value) {
    const double magnitude = fmin(fmax(fabs(value), 1e-40), 1e40);
    return value > 0 ? magnitude : value < 0 ? 1e-90 / magnitude : 1e-45;
}
