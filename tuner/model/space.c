#include <string.h>

#include "model/config.h"

const struct axis *space_find(const struct space *space, const char *name) {
    for (size_t i = 0; i < space->count; i++)
        if (text_equal(space->axes[i].name, name))
            return &space->axes[i];
    return NULL;
}

bool space_add(struct space *space, struct axis axis, gt_error *err) {
    if (space->count == CONFIG_MAX_SETTINGS)
        return gt_fail(err, "a space has at most %d parameters", CONFIG_MAX_SETTINGS);
    if (axis.count == 0)
        return gt_fail(err, "the parameter '%s' has no values", axis.name);
    if (space_points(space) > ((uint64_t)1 << 62) / axis.count)
        return gt_fail(err, "the space has more than 2^62 combinations, which is the limit");
    size_t at = space->count++;
    for (; at > 0 && parameter_order(space->axes[at - 1].name, axis.name) > 0; at--)
        space->axes[at] = space->axes[at - 1];
    space->axes[at] = axis;
    return true;
}

uint64_t space_points(const struct space *space) {
    uint64_t points = 1;
    for (size_t i = 0; i < space->count; i++)
        points *= space->axes[i].count;
    return points;
}

uint64_t space_twin(const struct space *space, uint64_t point) {
    const bool grows = space->count && text_equal(space->axes->name, EXACT_PARAMETER);
    return grows ? point % (space_points(space) / space->axes->count) : point;
}

void space_config(const struct space *space, uint64_t point, struct config *config) {
    config->count = space->count;
    for (size_t i = space->count; i-- > 0;) {
        const struct axis *axis = &space->axes[i];
        config->settings[i] = (struct setting){axis->name, axis->values[point % axis->count]};
        point /= axis->count;
    }
}

bool space_point(const struct space *space, const struct config *config, uint64_t *point) {
    *point = 0;
    for (size_t i = 0; i < space->count; i++) {
        const struct axis *axis = &space->axes[i];
        const struct value *value = config_find(config, axis->name);
        size_t position = 0;
        while (value && position < axis->count && !value_equal(value, &axis->values[position]))
            position++;
        if (!value || position == axis->count)
            return false;
        *point = *point * axis->count + position;
    }
    return config->count == space->count;
}

bool space_place(const struct space *space, const struct config *foreign, uint64_t *point) {
    struct config config;
    space_config(space, 0, &config);
    for (size_t i = 0; i < config.count; i++) {
        const struct value *value = config_find(foreign, config.settings[i].name);
        if (!value && space->axes[i].count > 1)
            return false;
        config.settings[i].value = value ? *value : config.settings[i].value;
    }
    return space_point(space, &config, point);
}
