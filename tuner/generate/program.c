#include "generate/program.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "generate/source/lexer.h"

void program_free(struct program *program) {
    text_free(&program->source);
    for (size_t i = 0; i < program->kernel_count; i++)
        free(program->kernels[i].name);
    free(program->kernels);
    *program = (struct program){0};
}

void program_add_kernel(struct program *program, const struct job *job, size_t variant,
                        const char *suffix, const char *file, struct scope *scope) {
    struct text entry = {0};
    text_add_identifier(&entry, job->name);
    text_add(&entry, suffix);
    scope_set(scope, "entry", "%s", entry.data);
    text_add(&program->source, program->kernel_count ? "\n" : "");
    expand(file, scope, &program->source);
    *PUSH(program->kernels, program->kernel_count) =
        (struct program_kernel){text_take(&entry), variant};
}

void program_include(const char *header, bool named, struct text *out) {
    char *file = text_format("%s.cuh", header);
    char *title = text_format(named ? "#include <gridtune/%s>\n" : "// gridtune/%s\n", file);
    const bool is_new = !strstr(text_view(out), title);
    text_add(out, is_new ? title : "");
    for (struct line line = {.next = is_new && !named ? template_text(file) : ""};
         scan_line(&line);) {
        char *included = line_header(&line);
        if (included)
            program_include(strsep(&(char *){included}, "."), false, out);
        else if (!line_is_pragma(&line, "once") && !text_starts_with(line.start, "//@"))
            text_addf(out, "%.*s\n", line.length, line.start);
        free(included);
    }
    free(title);
    free(file);
}

void add_literal(struct text *out, struct value value) {
    if (value.kind == VALUE_INTEGER && value.integer == INT64_MIN)
        text_add(out, "-9223372036854775807 - 1"); /* no signed literal is one more */
    else
        value_spell(&value, out);
}

int identity_limit(const char *identity) {
    if (text_equal(identity, "-INFINITY") || text_equal(identity, "INT64_MIN"))
        return -1;
    return text_equal(identity, "INFINITY") || text_equal(identity, "9223372036854775807");
}

void add_constant(struct scope *scope, const struct setting *setting) {
    struct value value = setting->value;
    if (value.kind == VALUE_BOOLEAN)
        value.kind = VALUE_INTEGER;
    struct text spelled = {0};
    add_literal(&spelled, value);
    struct scope *constant = scope_append(scope, "constants");
    scope_set(constant, "name", "%s", setting->name);
    scope_set(constant, "value", signbit(value.real) ? "(%s)" : "%s", text_view(&spelled));
    text_free(&spelled);
}

void add_snippet(struct text *out, const struct snippet *snippet, enum purpose purpose) {
    if (purpose == FOR_PEOPLE && snippet->expanded) { /* a directive needs a line to itself */
        text_addf(out, "\n%s", snippet->expanded);
        return;
    }
    if (purpose == FOR_PEOPLE) {
        const char *text = snippet->text + strspn(snippet->text, " \t\n");
        size_t length = strlen(text);
        while (length && isspace((unsigned char)text[length - 1]))
            length--;
        text_append(out, text, length);
        return;
    }
    text_addf(out, "\n#line %d ", MAX(snippet->line, 1));
    text_add_json(out, snippet->file);
    text_addf(out, "\n%s\n#line 1 \"generated code\"\n",
              snippet->located ? snippet->located : snippet->text);
}

void set_taken(struct scope *scope, const char *name, struct text *value) {
    scope_set(scope, name, "%s", text_view(value));
    text_free(value);
}

void set_snippet(struct scope *scope, const char *name, const struct snippet *snippet,
                 const char *otherwise, enum purpose purpose) {
    struct text code = {0};
    if (snippet->text)
        add_snippet(&code, snippet, purpose);
    else
        text_add(&code, otherwise);
    if (*otherwise && strstr(text_view(&code), "//"))
        text_add(&code, "\n");
    set_taken(scope, name, &code);
}

void describe_body(const struct snippet *body, enum purpose purpose, struct scope *scope) {
    set_snippet(scope, "body", body, "", purpose);
    if (purpose == FOR_PEOPLE)
        return;
    int line = MAX(body->line, 1);
    for (const char *c = body->text; *c; c++)
        line += *c == '\n' && c[strspn(c, " \t\n")];
    struct text place = {0};
    text_addf(&place, "%d ", line);
    text_add_json(&place, body->file);
    set_taken(scope, "body_end", &place);
}
