/* A call over a list of arrays. A step that is `listed` takes a table of pieces as its last
 * parameter, and is launched once for each table. Any other call is a list of one. */
#ifndef DISPATCH_LIST_H
#define DISPATCH_LIST_H

#include "dispatch/call.h"

/* With the other parameters, a table stays within the 4 KiB that any GPU takes. */
enum { LIST_WORDS = 448, LIST_MOST_ARGUMENTS = 24 };

/* Each piece is its length, which is not 0, and then its address in each array that spans the dim.
 */
struct list {
    const int64_t *pieces;
    int64_t count;
    int64_t start; /* the index of its first element */
};

/* As templates/array/array_list_table.cu reads it. Each piece is the index of its first element,
 * its first tile and its addresses, and one more index ends the last. */
struct list_table {
    int64_t count, tiles, words[LIST_WORDS - 2];
};

static inline bool access_is_listed(const struct access *access) {
    return access->passing == PASS_POINTER && access->rank > 0;
}

/* Moves as many pieces as fit from the list to the table. */
static inline void list_take(const struct step *step, struct list *list, struct list_table *table) {
    const int64_t arrays = step->listed, room = (LIST_WORDS - 3) / (2 + arrays);
    int64_t *word = table->words;
    table->tiles = 0;
    for (table->count = 0; table->count < room && list->count; table->count++, list->count--) {
        const int64_t tiles = (list->pieces[0] - 1) / step->tile[0] + 1;
        if (table->count && table->tiles + tiles > INT32_MAX)
            break;
        *word++ = list->start;
        *word++ = table->tiles;
        memcpy(word, list->pieces + 1, (size_t)arrays * sizeof *word);
        word += arrays;
        table->tiles += tiles;
        list->start += list->pieces[0];
        list->pieces += 1 + arrays;
    }
    *word = list->start;
}

/* Writes the piece for some of a call's elements, and returns its end. */
static inline int64_t *list_cut(const struct contract *contract, const struct call *call,
                                int64_t start, int64_t length, int64_t *piece) {
    *piece++ = length;
    for (int i = 0; i < contract->argument_count; i++)
        if (access_is_listed(&contract->arguments[i]))
            *piece++ = (int64_t)call_address(call, i) + start * contract->arguments[i].bytes;
    return piece;
}

/* It points into `piece`. */
static inline struct list list_of_call(const struct contract *contract, const struct call *call,
                                       int64_t piece[1 + MAX_ARGUMENTS]) {
    const struct list list = {piece, 1, 0};
    list_cut(contract, call, 0, call->elements, piece);
    return list;
}

#endif
