#include "base/expand.h"

#include <stdlib.h>
#include <string.h>

#include "base/embedded.h"

extern const struct embedded embedded_templates[];

const char *template_text(const char *file) {
    return embedded_text(embedded_templates, file);
}

char *standard_name(const char *line) {
    if (text_starts_with(line, "#define "))
        return mem_copy(line + 8, strcspn(line + 8, " "));
    if (text_starts_with(line, "constexpr float "))
        return mem_copy(line + 16, strcspn(line + 16, " "));
    const char *space = memrchr(line, ' ', strcspn(line, "\n"));
    return text_starts_with(line, "typedef ") ? mem_copy(space + 1, strcspn(space + 1, ";")) : NULL;
}

void scope_set(struct scope *scope, const char *name, const char *format, ...) {
    struct text value = {0};
    va_list args;
    va_start(args, format);
    text_addv(&value, format, args);
    va_end(args);
    *PUSH(scope->variables, scope->count) = (struct variable){name, text_take(&value), NULL};
}

void scope_flag(struct scope *scope, const char *name, bool on) {
    scope_set(scope, name, "%s", on ? "on" : "");
}

struct scope *scope_append(struct scope *scope, const char *list) {
    struct scope *item = mem_alloc(1, sizeof *item);
    *PUSH(scope->variables, scope->count) = (struct variable){list, mem_string("on"), item};
    return item;
}

void scope_free(struct scope *scope) {
    for (size_t i = 0; i < scope->count; i++) {
        if (scope->variables[i].item)
            scope_free(scope->variables[i].item);
        free(scope->variables[i].item);
        free((char *)scope->variables[i].value);
    }
    free(scope->variables);
    *scope = (struct scope){0};
}

struct span {
    const char *begin, *end;
};

static bool span_is(struct span span, const char *word) {
    const size_t length = (size_t)(span.end - span.begin);
    return strncmp(word, span.begin, length) == 0 && !word[length];
}

static const char *lookup(const struct scope *scope, struct span name) {
    for (; scope; scope = scope->parent)
        for (size_t i = scope->count; i-- > 0;)
            if (span_is(name, scope->variables[i].name))
                return scope->variables[i].value;
    return NULL;
}

const char *scope_value(const struct scope *scope, const char *name) {
    const char *value = lookup(scope, (struct span){name, strchr(name, '\0')});
    return value ? value : "";
}

struct line {
    struct span text, directive, operand;
    int indent;
    const char *next;
};

static struct line read_line(const char *at) {
    struct line line = {.text = {at, strchrnul(at, '\n')}, .indent = (int)strspn(at, " ")};
    line.next = line.text.end + (*line.text.end == '\n');
    line.directive = (struct span){at, at};
    if (text_starts_with(at + line.indent, "//@")) {
        const char *word = at + line.indent + 3, *end = word + strcspn(word, " \n");
        line.directive = (struct span){word, end};
        line.operand = (struct span){end + (*end == ' '), line.text.end};
    }
    return line;
}

/* The //@else or //@end that belongs to the block whose first line is at `at`. */
static struct line block_end(const char *at) {
    for (int depth = 0;;) {
        const struct line line = read_line(at);
        const bool ends = span_is(line.directive, "end");
        if (!*at || (depth == 0 && (ends || span_is(line.directive, "else"))))
            return line;
        depth += (span_is(line.directive, "if") || span_is(line.directive, "each")) - ends;
        at = line.next;
    }
}

struct writer {
    struct text *out;
    int shift; /* columns by which an included file moves */
};

static void write_line(struct writer to, const struct line *line, const struct scope *scope) {
    const char *at = line->text.begin + line->indent;
    if (at < line->text.end && *at != '#')
        text_addf(to.out, "%*s", MAX(0, line->indent + to.shift), "");
    while (at < line->text.end) {
        const char *close = *at == '$' ? strchr(at + 1, '$') : NULL;
        const char *value = close ? lookup(scope, (struct span){at + 1, close}) : NULL;
        const size_t plain = 1 + strcspn(at + 1, "$\n");
        text_append(to.out, value ? value : at, value ? strlen(value) : plain);
        at = value ? close + 1 : at + plain;
    }
    text_add(to.out, "\n");
}

static void expand_span(struct writer to, struct span span, const struct scope *scope);

static const char *expand_if(struct writer to, const struct line *line, const struct scope *scope) {
    const bool negated = *line->operand.begin == '!';
    const char *value =
        lookup(scope, (struct span){line->operand.begin + negated, line->operand.end});
    const struct line middle = block_end(line->next);
    const bool has_else = span_is(middle.directive, "else");
    const struct line end = has_else ? block_end(middle.next) : middle;
    if ((value && *value) != negated)
        expand_span(to, (struct span){line->next, middle.text.begin}, scope);
    else if (has_else)
        expand_span(to, (struct span){middle.next, end.text.begin}, scope);
    return end.next;
}

static const char *expand_each(struct writer to, const struct line *line,
                               const struct scope *scope) {
    const struct line end = block_end(line->next);
    for (const struct scope *owner = scope; owner; owner = owner->parent)
        for (size_t i = 0; i < owner->count; i++) {
            if (!owner->variables[i].item || !span_is(line->operand, owner->variables[i].name))
                continue;
            struct scope item = *owner->variables[i].item;
            item.parent = scope; /* so that a list within a list sees both items */
            expand_span(to, (struct span){line->next, end.text.begin}, &item);
        }
    return end.next;
}

static void expand_include(struct writer to, const struct line *line, const struct scope *scope) {
    const struct span operand = line->operand;
    const char *named = *operand.begin == '$'
                            ? lookup(scope, (struct span){operand.begin + 1, operand.end - 1})
                            : NULL;
    const struct span name = named ? (struct span){named, strchr(named, '\0')} : operand;
    const struct embedded *file = embedded_templates;
    while (file->name && !span_is(name, file->name))
        file++;
    if (!file->name) {
        text_addf(to.out, "#error there is no template %.*s\n", (int)(name.end - name.begin),
                  name.begin);
        return;
    }
    to.shift += line->indent - read_line(file->text).indent;
    expand_span(to, (struct span){file->text, strchr(file->text, '\0')}, scope);
}

static void expand_span(struct writer to, struct span span, const struct scope *scope) {
    for (const char *at = span.begin; at < span.end;) {
        const struct line line = read_line(at);
        at = line.next;
        if (span_is(line.directive, "if"))
            at = expand_if(to, &line, scope);
        else if (span_is(line.directive, "each"))
            at = expand_each(to, &line, scope);
        else if (span_is(line.directive, "include"))
            expand_include(to, &line, scope);
        else if (!span_is(line.directive, "note"))
            write_line(to, &line, scope);
    }
}

void expand(const char *file, const struct scope *scope, struct text *out) {
    const char *text = template_text(file);
    expand_span((struct writer){out, 0}, (struct span){text, strchr(text, '\0')}, scope);
}
