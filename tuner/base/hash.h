/* 128-bit FNV-1a, which names kernel definitions and compiled code. It guards against accident, not
 * attack: scripts and databases are trusted like programs. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

struct hash {
    uint64_t high, low;
};

struct digest {
    char hex[33];
};

struct hash hash_start(void);
void hash_bytes(struct hash *hash, const void *data, size_t bytes);
void hash_string(struct hash *hash, const char *string); /* delimited; NULL counts as "" */
struct digest hash_digest(const struct hash *hash);
struct digest digest_of(const void *data, size_t bytes);

#endif
