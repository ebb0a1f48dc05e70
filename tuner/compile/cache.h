/* Compiled modules on disk, under the key of each variant in them. It is only ever a shortcut: a
 * damaged entry is a miss, and a folder that cannot be written costs time and nothing else.
 *
 * A key is two digests. The first, the slot, names the file. The second is of the variant's source,
 * so a module from other source has no entry with that key, and the new one takes its place. */
#ifndef COMPILE_CACHE_H
#define COMPILE_CACHE_H

#include "compile/module.h"

struct cache {
    char *folder; /* NULL if there is no place for one */
    bool grown;
    gt_error trouble; /* why the last write failed */
};

void cache_open(struct cache *cache);
bool cache_has(const struct cache *cache, const char *key);
struct module *cache_load(const struct cache *cache, const char *key);
void cache_store(struct cache *cache, const struct module *module);
/* Deletes the entries used longest ago, down to $GRIDTUNE_CACHE_MB. */
void cache_close(struct cache *cache);

#endif
