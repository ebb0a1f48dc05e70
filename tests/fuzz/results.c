/* Recordings, Kernel Tuner caches and T4 results. */
#include <math.h>

#include "exchange/read.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const struct label path = as_file(data, size);
    struct recording recording;
    gt_error err = {0};
    const bool ok = recording_read(path.text, NULL, &recording, &err);
    settle(ok, &err);
    for (size_t i = 0; ok && i < recording.config_count; i++) {
        require(recording.configs[i].point < space_points(&recording.space));
        for (size_t s = 0; s < recording.size_count; s++) {
            const struct recorded_cell *cell = &recording.configs[i].cells[s];
            const double rank = recording.objective ? cell->cost : cell->time_us;
            require(!cell->present || (cell->outcome == TRIAL_OK) == (rank > 0 && isfinite(rank)));
        }
    }
    recording_free(&recording);
    return 0;
}
