#include "base/mem.h"

#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local jmp_buf *escape;

bool mem_protect(void (*work)(void *), void *context) {
    jmp_buf here;
    jmp_buf *const outer = escape;
    escape = &here;
    if (setjmp(here)) {
        escape = outer;
        return false;
    }
    work(context);
    escape = outer;
    return true;
}

void mem_exhausted(void) {
    if (escape)
        longjmp(*escape, 1);
    __builtin_trap(); /* an entry point forgot mem_protect */
}

static void *checked(void *allocation) {
    if (!allocation)
        mem_exhausted();
    return allocation;
}

void *mem_alloc(size_t count, size_t size) {
    return checked(calloc(MAX(count, 1), size));
}

void *mem_resize(void *items, size_t count, size_t size) {
    return checked(reallocarray(items, MAX(count, 1), size));
}

void *mem_copy(const void *data, size_t bytes) {
    char *copy = checked(malloc(bytes + 1));
    if (bytes)
        memcpy(copy, data, bytes);
    copy[bytes] = '\0';
    return copy;
}

char *mem_string(const char *text) {
    return text ? mem_copy(text, strlen(text)) : NULL;
}

void *mem_grow(void *items, size_t count, size_t size) {
    if ((count & (count - 1)) == 0) /* the capacity is the next power of two, so it is not stored */
        items = mem_resize(items, 2 * count, size);
    memset((char *)items + count * size, 0, size);
    return items;
}

void mem_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *)) {
    if (count > 1)
        qsort(items, count, size, compare);
}

void *arena_own(struct arena *arena, void *allocation) {
    return *PUSH(arena->owned, arena->count) = allocation;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size) {
    return arena_own(arena, mem_alloc(count, size));
}

char *arena_string(struct arena *arena, const char *text) {
    return text ? arena_own(arena, mem_string(text)) : NULL;
}

void arena_free(struct arena *arena) {
    for (size_t i = 0; i < arena->count; i++)
        free(arena->owned[i]);
    free(arena->owned);
    *arena = (struct arena){0};
}
