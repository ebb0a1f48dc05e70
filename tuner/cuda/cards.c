#include "cuda/cards.h"

#include <stdlib.h>

static struct label uuid_label(const unsigned char uuid[16]) {
    struct text text = {0};
    for (int i = 0; i < 16; i++)
        text_addf(&text, "%s%02x", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", uuid[i]);
    const struct label label = label_format("GPU-%s", text.data);
    text_free(&text);
    return label;
}

static bool read_attributes(const struct driver *driver, int handle, struct device *model,
                            gt_error *err) {
    int major = 0, minor = 0, l2_bytes = 0, memory_khz = 0, bus_bits = 0, integrated = 0;
    const struct {
        int id, *value;
    } attributes[] = {
        {DEVICE_MAJOR, &major},
        {DEVICE_MINOR, &minor},
        {DEVICE_SM_COUNT, &model->sm_count},
        {DEVICE_L2_BYTES, &l2_bytes},
        {DEVICE_MEMORY_KHZ, &memory_khz},
        {DEVICE_BUS_BITS, &bus_bits},
        {DEVICE_INTEGRATED, &integrated},
        {DEVICE_THREADS_PER_SM, &model->threads_per_sm},
        {DEVICE_SHARED_PER_BLOCK, &model->shared_per_block},
    };
    for (size_t i = 0; i < LENGTH(attributes); i++)
        if (!DRIVER(driver, err, cuDeviceGetAttribute, attributes[i].value, attributes[i].id,
                    handle))
            return false;
    model->arch = 10 * major + minor;
    model->l2_bytes = l2_bytes;
    /* Two transfers per clock. What a GPU reports of memory that it shares with the host is off by
     * factors of two to five, either way. */
    model->peak_gbps = integrated ? 0 : 2.0 * memory_khz * bus_bits / 8 / 1e6;
    return true;
}

bool card_describe(const struct driver *driver, int ordinal, struct arena *arena, struct card *card,
                   gt_error *err) {
    enum { NAME_BYTES = 256 }; /* the driver's own limit */
    char *name = arena_alloc(arena, NAME_BYTES + 1, 1);
    unsigned char uuid[16];
    size_t memory_bytes = 0;
    int handle = 0;
    *card = (struct card){.model.name = name, .ordinal = ordinal};
    if (!DRIVER(driver, err, cuDeviceGet, &handle, ordinal) ||
        !DRIVER(driver, err, cuDeviceGetName, name, NAME_BYTES, handle) ||
        !DRIVER(driver, err, cuDeviceGetUuid, uuid, handle) ||
        !DRIVER(driver, err, cuDeviceTotalMem, &memory_bytes, handle))
        return false;
    card->uuid = uuid_label(uuid);
    card->model.memory_bytes = (int64_t)memory_bytes;
    return read_attributes(driver, handle, &card->model, err);
}

bool cards_list(const struct driver *driver, struct arena *arena, struct card **cards,
                size_t *count, gt_error *err) {
    int found = 0;
    if (!DRIVER(driver, err, cuDeviceGetCount, &found))
        return false;
    if (found <= 0)
        return gt_fail_as(err, ERROR_NO_GPU, "no GPU: the NVIDIA driver sees no device");
    *cards = arena_alloc(arena, (size_t)found, sizeof **cards);
    for (int i = 0; i < found; i++)
        if (!card_describe(driver, i, arena, &(*cards)[i], err))
            return false;
    *count = (size_t)found;
    return true;
}

bool cards_select(const struct card *cards, size_t count, const char *selector, size_t *chosen,
                  gt_error *err) {
    if (!selector || device_is_index(selector)) {
        *chosen = selector ? strtoul(selector, NULL, 10) : 0;
        return *chosen < count ||
               gt_fail_as(err, ERROR_NO_GPU, "there is no GPU %zu; this machine has %zu, from 0",
                          *chosen, count);
    }
    struct device *models = mem_alloc(count, sizeof *models);
    for (size_t i = 0; i < count; i++)
        models[i] = cards[i].model;
    const bool ok = device_match(models, count, selector, chosen, err);
    free(models);
    if (!ok && err->kind == ERROR_NO_RESULT)
        err->kind = ERROR_NO_GPU;
    return ok;
}
