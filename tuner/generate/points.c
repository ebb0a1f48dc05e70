#include "generate/points.h"

#include "generate/axes.h"

enum { MOST_POINTS = 1 << 20 };

struct listing {
    const struct job *job;
    const struct config *centre;
    uint64_t **points;
    size_t *count;
};

static void list_from(const struct listing *listing, struct config *config, size_t position) {
    const struct space *space = &listing->job->space;
    while (position < space->count && axes_find(listing->job, space->axes[position].name))
        position++;
    uint64_t point = 0;
    if (position == space->count && space_point(space, config, &point))
        *PUSH(*listing->points, *listing->count) = point;
    for (size_t i = 0; position < space->count && i < space->axes[position].count &&
                       *listing->count <= MOST_POINTS;
         i++) {
        config_set(config, space->axes[position].name, space->axes[position].values[i]);
        list_from(listing, config, position + 1);
    }
}

static void list_setting(void *context, const struct config *setting) {
    const struct listing *listing = context;
    struct config config = listing->centre ? *listing->centre : *setting;
    for (size_t i = 0; i < setting->count; i++)
        config_set(&config, setting->settings[i].name, setting->settings[i].value);
    list_from(listing, &config, listing->centre ? listing->job->space.count : 0);
}

bool points_list(const struct job *job, const struct device *device, struct size size,
                 const struct config *centre, uint64_t **points, size_t *count, gt_error *err) {
    return job->generator->shortlist(job, device, size, centre, list_setting,
                                     &(struct listing){job, centre, points, count}, err) &&
           (*count <= MOST_POINTS || gt_fail(err,
                                             "%s: with the script's own parameters, the space has "
                                             "more than the limit of 2^20 configs",
                                             job->path));
}
