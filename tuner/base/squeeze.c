#include "base/squeeze.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/mem.h"

enum { HASH_BITS = 16, HASHED_BYTES = 4, MOST_PROBES = 256 };

/* Chains of the earlier places with the same hash, each counted from 1. */
struct finder {
    const unsigned char *data;
    size_t bytes, entered;
    uint32_t *latest, *before;
};

struct repeat {
    size_t length, distance;
    long gain; /* the bytes that it saves */
};

static uint32_t *chain_of(const struct finder *finder, size_t at) {
    uint32_t word = 0;
    memcpy(&word, finder->data + at, HASHED_BYTES);
    return &finder->latest[word * 2654435761U >> (32 - HASH_BITS)];
}

static struct repeat find_repeat(struct finder *finder, size_t at) {
    struct repeat best = {0};
    if (at + HASHED_BYTES > finder->bytes)
        return best;
    for (; finder->entered < at; finder->entered++) {
        finder->before[finder->entered] = *chain_of(finder, finder->entered);
        *chain_of(finder, finder->entered) = (uint32_t)finder->entered + 1;
    }
    uint32_t place = *chain_of(finder, at);
    for (int probe = 0; place && probe < MOST_PROBES; probe++, place = finder->before[place - 1]) {
        const size_t distance = at + 1 - place;
        size_t length = 0;
        while (at + length < finder->bytes &&
               finder->data[at + length] == finder->data[at + length - distance])
            length++;
        const long gain = (long)length - 3 - (distance >= 1 << 7) - (distance >= 1 << 14);
        if (gain > best.gain)
            best = (struct repeat){length, distance, gain};
    }
    return best;
}

static void put_number(size_t number, struct text *packed) {
    do {
        const unsigned char byte = (number & 127) | (number > 127 ? 128 : 0);
        text_append(packed, &byte, 1);
    } while (number >>= 7);
}

static void put_run(const unsigned char *literals, size_t count, struct repeat repeat,
                    struct text *packed) {
    put_number(count, packed);
    text_append(packed, literals, count);
    put_number(repeat.length, packed);
    put_number(repeat.distance, packed);
}

void squeeze(const void *data, size_t bytes, struct text *packed) {
    struct finder finder = {data, bytes, 0, mem_alloc(1 << HASH_BITS, sizeof(uint32_t)),
                            mem_alloc(bytes + 1, sizeof(uint32_t))};
    size_t done = 0;
    for (size_t at = 0; at < bytes;) {
        const struct repeat repeat = find_repeat(&finder, at);
        if (!repeat.gain || find_repeat(&finder, at + 1).gain > repeat.gain) {
            at++;
            continue;
        }
        put_run(finder.data + done, at - done, repeat, packed);
        done = at += repeat.length;
    }
    put_run(finder.data + done, bytes - done, (struct repeat){0}, packed);
    free(finder.latest);
    free(finder.before);
}

static bool get_number(const unsigned char **at, const unsigned char *end, size_t *number) {
    *number = 0;
    for (int shift = 0; *at < end && shift < 35; shift += 7) {
        *number |= (size_t)(**at & 127) << shift;
        if (*(*at)++ < 128)
            return true;
    }
    return false;
}

bool unsqueeze(const void *packed, size_t packed_bytes, void *data, size_t bytes) {
    const unsigned char *at = packed, *end = packed_bytes ? at + packed_bytes : at;
    unsigned char *out = data;
    for (size_t done = 0; done < bytes;) {
        size_t count = 0, length = 0, distance = 0;
        if (!get_number(&at, end, &count) || count > (size_t)(end - at))
            return false;
        memcpy(out + done, at, MIN(count, bytes - done));
        at += count;
        done += count;
        if (!get_number(&at, end, &length) || !get_number(&at, end, &distance) || distance > done ||
            (length && !distance))
            return false;
        for (; length && done < bytes; length--, done++)
            out[done] = out[done - distance];
    }
    return true;
}
