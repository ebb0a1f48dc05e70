#include "run/final/samples.h"

bool samples_time(struct session *session, struct candidate *candidate, int samples,
                  struct runner *runner, gt_error *err) {
    struct trial *trial = &candidate->trial;
    while (trial->outcome == TRIAL_OK && runner->samples < (runner->time_us < 2000 ? samples : 1)) {
        if (!session->bench->calls->sample(session->bench, &candidate, 1, err))
            return false;
        runner_add_sample(runner, candidate->sample_us);
    }
    trial->time_us = trial->outcome == TRIAL_OK ? runner->time_us : 0;
    return true;
}
