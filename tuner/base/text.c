#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/mem.h"

static void reserve(struct text *text, size_t more) {
    if (text->data && text->length + more < text->capacity)
        return;
    text->capacity = MAX(2 * text->capacity, text->length + more + 32);
    text->data = mem_resize(text->data, text->capacity, 1);
}

void text_append(struct text *text, const void *data, size_t bytes) {
    reserve(text, bytes);
    if (bytes)
        memcpy(text->data + text->length, data, bytes);
    text->length += bytes;
    text->data[text->length] = '\0';
}

void text_add(struct text *text, const char *string) {
    text_append(text, string, strlen(string));
}

void text_addv(struct text *text, const char *format, va_list args) {
    char *formatted = NULL;
    const int length = vasprintf(&formatted, format, args);
    if (length < 0)
        mem_exhausted();
    text_append(text, formatted, (size_t)length);
    free(formatted);
}

void text_addf(struct text *text, const char *format, ...) {
    va_list args;
    va_start(args, format);
    text_addv(text, format, args);
    va_end(args);
}

void text_join(struct text *text, const char *separator, const char *item) {
    if (text->length)
        text_add(text, separator);
    text_add(text, item);
}

void text_add_json(struct text *text, const char *string) {
    text_add(text, "\"");
    for (const char *c = string; *c; c++) {
        if (*c == '"' || *c == '\\')
            text_addf(text, "\\%c", *c);
        else if ((unsigned char)*c < ' ')
            text_addf(text, "\\u%04x", (unsigned)*c);
        else
            text_append(text, c, 1);
    }
    text_add(text, "\"");
}

void text_add_visible(struct text *text, const char *string, const char *kept) {
    int owed = 0; /* bytes that remain of a character; they may have the values of C1 controls */
    text_add(text, "");
    for (const unsigned char *c = (const unsigned char *)string; *c; c++) {
        const bool c1 = c[0] == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0;
        const bool continues = owed > 0 && (*c & 0xc0) == 0x80;
        c += c1;
        owed = continues ? owed - 1 : (*c >= 0xc2) + (*c >= 0xe0) + (*c >= 0xf0);
        if (!continues && (*c < ' ' || (*c >= 0x7f && *c < 0xa0)) && !strchr(kept, *c))
            text_addf(text, "\\u%04x", *c);
        else
            text_append(text, c, 1);
    }
}

void text_add_comment(struct text *text, const char *string) {
    text_add(text, "");
    for (const char *c = string; *c; c++)
        text_append(text, *c == '\\' || (unsigned char)*c < ' ' ? "_" : c, 1);
}

void text_add_identifier(struct text *text, const char *string) {
    text_add(text, text_is_word_char(*string) && !isdigit((unsigned char)*string) ? "" : "k");
    for (const char *c = string; *c; c++)
        text_append(text, text_is_word_char(*c) ? c : "_", 1);
}

const char *text_view(const struct text *text) {
    return text->data ? text->data : "";
}

char *text_take(struct text *text) {
    char *taken = text->data ? text->data : mem_string("");
    *text = (struct text){0};
    return taken;
}

void text_free(struct text *text) {
    free(text->data);
    *text = (struct text){0};
}

char *text_format(const char *format, ...) {
    struct text text = {0};
    va_list args;
    va_start(args, format);
    text_addv(&text, format, args);
    va_end(args);
    return text_take(&text);
}

struct label label_format(const char *format, ...) {
    struct label label;
    va_list args;
    va_start(args, format);
    vsnprintf(label.text, sizeof label.text, format, args);
    va_end(args);
    return label;
}

struct label label_count(long long count, const char *noun) {
    return label_format("%lld %s%s", count, noun, count == 1 ? "" : "s");
}

struct label label_bytes(double bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
    size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < LENGTH(units); unit++)
        bytes /= 1024;
    return label_format("%.*f %s", unit ? 1 : 0, bytes, units[unit]);
}

bool text_equal(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool text_starts_with(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *string, const char *suffix) {
    const size_t length = strlen(string), tail = strlen(suffix);
    return length >= tail && strcmp(string + length - tail, suffix) == 0;
}

bool text_is_word_char(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

bool text_has_word(const char *string, const char *word) {
    if (!string || !*word)
        return false;
    for (const char *at = strstr(string, word); at; at = strstr(at + 1, word))
        if ((at == string || !text_is_word_char(at[-1])) && !text_is_word_char(at[strlen(word)]))
            return true;
    return false;
}

static size_t edit_distance(const char *a, const char *b) {
    const size_t width = strlen(b);
    size_t *row = mem_alloc(width + 1, sizeof *row);
    for (size_t j = 0; j <= width; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= width; j++) {
            const bool differs = tolower((unsigned char)*a) != tolower((unsigned char)b[j - 1]);
            const size_t replaced = diagonal + differs;
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    const size_t distance = row[width];
    free(row);
    return distance;
}

const char *text_nearest(const char *word, const char *const *names) {
    const char *nearest = NULL;
    size_t least = strlen(word) / 3 + 2;
    for (; *names; names++) {
        size_t distance = edit_distance(word, *names);
        if (strlen(word) >= 3 && (strcasestr(*names, word) || text_has_word(word, *names)))
            distance = MIN(distance, 2); /* an abbreviation, such as "block" */
        if (distance < least && distance < strlen(word)) {
            least = distance;
            nearest = *names;
        }
    }
    return nearest;
}
