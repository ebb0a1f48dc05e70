#include "run/final/samples.h"

bool laps_time(struct session *session, struct candidate *candidate, int laps,
               struct runner *runner, gt_error *err) {
    struct trial *trial = &candidate->trial;
    while (trial->outcome == TRIAL_OK && runner->laps < (runner->time_us < 2000 ? laps : 1)) {
        if (!session->bench->calls->sample(session->bench, &candidate, 1, err))
            return false;
        runner_lap(runner, candidate->sample_us);
    }
    trial->time_us = trial->outcome == TRIAL_OK ? runner->time_us : 0;
    return true;
}
