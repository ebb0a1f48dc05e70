#include "cli/notices.h"

/* A listener has no context, and the JSON repeats what was said. */
static json_t *notices;

void notices_begin(void) {
    notices = json_array();
}

json_t *notices_end(void) {
    return notices;
}

void notices_add(const char *text) {
    json_array_append_new(notices, json_of_text(text));
    console_notice(text);
}

void notices_addf(const char *format, ...) {
    struct text text = {0};
    va_list values;
    va_start(values, format);
    text_addv(&text, format, values);
    va_end(values);
    notices_add(text.data);
    text_free(&text);
}
