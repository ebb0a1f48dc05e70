/* Strings that grow as needed, and the small text questions that several layers ask. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

/* Starts zeroed. May hold any bytes; once anything was added, a NUL follows them. */
struct text {
    char *data;
    size_t length, capacity;
};

void text_append(struct text *text, const void *data, size_t bytes);
void text_add(struct text *text, const char *string);
void text_addf(struct text *text, const char *format, ...) PRINTF_LIKE(2);
void text_addv(struct text *text, const char *format, va_list args);
/* Adds `item`, after `separator` unless it is the first. */
void text_join(struct text *text, const char *separator, const char *item);
void text_add_json(struct text *text, const char *string);
/* Spells out as \u001b each control character that is not in `kept`, so that a terminal shows it
 * and does not obey it. That is JSON's own spelling, so JSON keeps its meaning. */
void text_add_visible(struct text *text, const char *string, const char *kept);
/* Each replaces what would end a // comment, or what cannot be in a C name. */
void text_add_comment(struct text *text, const char *string);
void text_add_identifier(struct text *text, const char *string);
const char *text_view(const struct text *text); /* never NULL */
char *text_take(struct text *text);             /* the caller frees it; `text` starts over */
void text_free(struct text *text);

char *text_format(const char *format, ...) PRINTF_LIKE(1);

/* For text of bounded length that is handed around by value, such as a formatted number. */
struct label {
    char text[80];
};
struct label label_format(const char *format, ...) PRINTF_LIKE(1);
struct label label_bytes(double bytes);
struct label label_count(long long count, const char *noun); /* "1 block", "2 blocks" */

bool text_equal(const char *a, const char *b); /* NULL equals only NULL */
bool text_starts_with(const char *string, const char *prefix);
bool text_ends_with(const char *string, const char *suffix);
bool text_is_word_char(char c);
/* Whether `word` stands in `string` with no letter, digit or underscore on either side. */
bool text_has_word(const char *string, const char *word);
/* The closest of `names` (NULL-terminated) if it is close enough to be what was meant. */
const char *text_nearest(const char *word, const char *const *names);

#endif
