#include "base/hash.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

__extension__ typedef unsigned __int128 u128;

struct hash hash_start(void) {
    return (struct hash){0x6c62272e07bb0142, 0x62b821756295c58d};
}

void hash_bytes(struct hash *hash, const void *data, size_t bytes) {
    const u128 prime = (u128)1 << 88 | 0x13b;
    u128 state = (u128)hash->high << 64 | hash->low;
    for (size_t i = 0; i < bytes; i++)
        state = (state ^ ((const unsigned char *)data)[i]) * prime;
    *hash = (struct hash){(uint64_t)(state >> 64), (uint64_t)state};
}

void hash_string(struct hash *hash, const char *string) {
    string = string ? string : "";
    hash_bytes(hash, string, strlen(string) + 1);
}

struct digest hash_digest(const struct hash *hash) {
    /* FNV's last bytes reach few bits, and people read only the first digits: stir them in. */
    struct hash stirred = *hash;
    hash_string(&stirred, "a tail that spreads the last bytes");
    struct digest digest;
    snprintf(digest.hex, sizeof digest.hex, "%016" PRIx64 "%016" PRIx64, stirred.high, stirred.low);
    return digest;
}

struct digest digest_of(const void *data, size_t bytes) {
    struct hash hash = hash_start();
    hash_bytes(&hash, data, bytes);
    return hash_digest(&hash);
}
