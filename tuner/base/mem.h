/* Allocation that never returns NULL, growable arrays, and arenas that free many things at once. */
#ifndef BASE_MEM_H
#define BASE_MEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

static inline int64_t ceiling_of(int64_t a, int64_t b) {
    return (a + b - 1) / b;
}

/* Runs `work`, and returns false if memory ran out in it. Every entry point goes through here, so
 * no caller checks an allocation and the library never ends its host. */
bool mem_protect(void (*work)(void *), void *context);
_Noreturn void mem_exhausted(void);

void *mem_alloc(size_t count, size_t size); /* zeroed */
void *mem_resize(void *items, size_t count, size_t size);
void *mem_copy(const void *data, size_t bytes); /* with a NUL after the copy */
char *mem_string(const char *text);             /* NULL stays NULL */

/* Makes room for one more zeroed item in an array that only ever grew through this function. */
void *mem_grow(void *items, size_t count, size_t size);
#define PUSH(items, count)                                                                         \
    ((items) = mem_grow((items), (count), sizeof(__typeof__(*(items)))), &(items)[(count)++])

/* qsort, but an empty array may be NULL. */
void mem_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

struct arena {
    void **owned;
    size_t count;
};

void *arena_own(struct arena *arena, void *allocation);
void *arena_alloc(struct arena *arena, size_t count, size_t size);
char *arena_string(struct arena *arena, const char *text);
void arena_free(struct arena *arena);

#endif
