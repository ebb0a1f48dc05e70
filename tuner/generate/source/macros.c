#include "generate/source/macros.h"

#include <stdlib.h>
#include <string.h>

/* In this order, so that && is the lesser of two and || the greater. */
enum truth { NEVER, PERHAPS, ALWAYS };

struct branch {
    enum truth taken, any_taken; /* this one, and this or one before it */
};

/* The macros that stand before the source, and change with the config. */
static const char **tuned_names(const struct job *job, struct arena *arena) {
    struct config first, macros;
    gt_error reported_elsewhere = {0};
    space_config(&job->space, 0, &first);
    if (!job_macros(job, &first, arena, &macros, &reported_elsewhere))
        macros.count = 0;
    error_clear(&reported_elsewhere);
    const char **names = arena_alloc(arena, macros.count + 1, sizeof *names);
    for (size_t i = 0; i < macros.count; i++)
        names[i] = macros.settings[i].name;
    return names;
}

bool macros_is_flag(const char *flag) {
    return text_starts_with(flag, "-D") || text_starts_with(flag, "-U");
}

void macros_add_flag(const char *flag, struct text *out) {
    const char *equals = strchr(flag, '=');
    if (text_starts_with(flag, "-D"))
        text_addf(out, "#define %.*s %s\n", (int)strcspn(flag + 2, "="), flag + 2,
                  equals ? equals + 1 : "1");
    else
        text_addf(out, "#undef %s\n", flag + 2);
}

void macros_open(struct macros *macros, const struct job *job) {
    macros->names = tuned_names(job, &macros->arena);
    text_addf(&macros->sure, "__CUDACC__ __CUDA_ARCH__ %s",
              job->compiler ? "__NVCC__" : "__CUDACC_RTC__");
    for (const char **name = macros->names; *name; name++)
        text_join(&macros->sure, " ", *name);
    for (const char **flag = job->flags; flag && *flag; flag++)
        if (text_starts_with(*flag, "-D"))
            text_addf(&macros->sure, " %.*s", (int)scan_word_length(*flag + 2), *flag + 2);
        else
            text_join(&macros->maybe, " ", *flag); /* such as --define-macro=NAME */
}

void macros_close(struct macros *macros) {
    text_free(&macros->sure);
    text_free(&macros->maybe);
    free(macros->branches);
    free(macros->remarks);
    arena_free(&macros->arena);
}

static struct label word_at(const char *at) {
    return label_format("%.*s", (int)scan_word_length(at), at);
}

/* The compiler and the toolkit have macros of their own. */
static enum truth is_defined(const struct macros *macros, const char *at) {
    const struct label name = word_at(at);
    if (!*name.text)
        return PERHAPS;
    if (text_has_word(text_view(&macros->sure), name.text))
        return ALWAYS;
    const bool foreign =
        (*at == '_' && !scan_is_word(at, "__CUDACC_RTC__")) || text_starts_with(at, "CU");
    return foreign || text_has_word(text_view(&macros->maybe), name.text) ? PERHAPS : NEVER;
}

static enum truth negated(enum truth truth) {
    return ALWAYS - truth;
}

static bool accept(const char **at, const char *token) {
    *at = scan_skip_space(*at);
    const bool found = text_starts_with(*at, token);
    *at = found ? scan_skip_space(*at + strlen(token)) : *at;
    return found;
}

static enum truth read_either(const struct macros *macros, const char **at, int depth);

static enum truth read_term(const struct macros *macros, const char **at, int depth) {
    enum { MAX_NESTING = 64 };
    enum truth truth = PERHAPS;
    if (depth < MAX_NESTING && accept(at, "!"))
        return negated(read_term(macros, at, depth + 1));
    if (depth < MAX_NESTING && accept(at, "(")) {
        truth = read_either(macros, at, depth + 1);
        accept(at, ")");
    } else if (scan_is_word(*at, "defined") && accept(at, "defined")) {
        const bool enclosed = accept(at, "(");
        truth = is_defined(macros, *at);
        *at += scan_word_length(*at);
        if (enclosed)
            accept(at, ")");
    } else if (scan_word_length(*at)) {
        const bool is_number = **at >= '0' && **at <= '9';
        truth = is_number ? (strtoll(*at, NULL, 0) ? ALWAYS : NEVER)
                          : MIN(is_defined(macros, *at), PERHAPS);
        *at += scan_word_length(*at);
    }
    return truth;
}

/* Arithmetic and comparisons are not worked out. */
static enum truth read_both(const struct macros *macros, const char **at, int depth) {
    enum truth all = ALWAYS;
    do {
        enum truth truth = read_term(macros, at, depth);
        for (int open = 0; *(*at = scan_skip_space(*at)); *at = scan_token_end(*at)) {
            if (!open &&
                (**at == ')' || text_starts_with(*at, "&&") || text_starts_with(*at, "||")))
                break;
            open += (**at == '(') - (**at == ')');
            truth = PERHAPS;
        }
        all = MIN(all, truth);
    } while (accept(at, "&&"));
    return all;
}

static enum truth read_either(const struct macros *macros, const char **at, int depth) {
    enum truth any = NEVER;
    do {
        const enum truth truth = read_both(macros, at, depth);
        any = MAX(any, truth);
    } while (accept(at, "||"));
    return any;
}

static enum truth condition_of(const struct macros *macros, const struct line *line) {
    if (line_is(line, "else"))
        return ALWAYS;
    if (text_ends_with(line->directive.text, "ndef"))
        return negated(is_defined(macros, line->operand));
    if (text_ends_with(line->directive.text, "def"))
        return is_defined(macros, line->operand);
    char *condition = mem_copy(line->operand, strcspn(line->operand, "\n"));
    const char *at = condition;
    const enum truth truth = strchr(condition, '\\') ? PERHAPS : read_either(macros, &at, 0);
    free(condition);
    return truth;
}

static void follow_branch(struct macros *macros, const struct line *line) {
    if (text_starts_with(line->directive.text, "if")) {
        if (macros->depth == macros->capacity)
            PUSH(macros->branches, macros->capacity)->taken = NEVER;
        macros->branches[macros->depth++].any_taken = NEVER;
    } else if (!macros->depth || !text_starts_with(line->directive.text, "el")) {
        macros->depth -= macros->depth && line_is(line, "endif");
        return;
    }
    struct branch *branch = &macros->branches[macros->depth - 1];
    const enum truth holds = condition_of(macros, line);
    branch->taken = MIN(holds, negated(branch->any_taken));
    branch->any_taken = MAX(branch->any_taken, holds);
}

static enum truth is_reached(const struct macros *macros) {
    enum truth reached = ALWAYS;
    for (size_t i = 0; i < macros->depth; i++)
        reached = MIN(reached, macros->branches[i].taken);
    return reached;
}

static void add_remark(struct macros *macros, struct remark remark) {
    for (const struct remark *old = macros->remarks; old < macros->remarks + macros->remark_count;
         old++)
        if (old->line == remark.line && text_equal(old->name, remark.name) &&
            text_equal(old->file, remark.file))
            return;
    *PUSH(macros->remarks, macros->remark_count) = remark;
}

static const char *tuned_at(const struct macros *macros, const char *at) {
    const char **name = macros->names;
    while (*name && !scan_is_word(at, *name))
        name++;
    return *name;
}

/* A macro stands for a value or a type, so it is out of place after a type or a dot, or before =.
 */
static bool is_declared(const char *earlier, const char *before, const char *after) {
    static const char *const leads[] = {"return", "else",   "case", "do", "const", "volatile",
                                        "new",    "sizeof", "and",  "or", "not"};
    for (size_t i = 0; i < LENGTH(leads); i++)
        if (scan_is_word(before, leads[i]))
            return false;
    if (*after == '=')
        return after[1] != '=';
    if (*before == '*' || *before == '&')
        return scan_introduces_name(earlier);
    return *before == '.' || text_starts_with(earlier, "->") ||
           (text_is_word_char(*before) && !text_is_word_char(*after) && *after != '*');
}

static void follow_code(struct macros *macros, const struct line *line, struct remark place) {
    char *code = mem_copy(line->start, (size_t)line->length);
    for (const char *at = scan_skip_space(code), *before = "", *earlier = "", *next = NULL; *at;
         earlier = before, before = at, at = next) {
        next = scan_skip_space(scan_token_end(at));
        if ((place.name = tuned_at(macros, at)) && is_declared(earlier, before, next))
            add_remark(macros, place);
    }
    free(code);
}

void macros_follow(struct macros *macros, const struct line *line, const char *file, int number) {
    if (!macros->names)
        return;
    follow_branch(macros, line);
    const enum truth reached = is_reached(macros);
    const bool defines = line_is(line, "define");
    if (reached == NEVER)
        return;
    if (!*line->directive.text && !line->after_comment)
        follow_code(macros, line, (struct remark){REMARK_DECLARES, NULL, file, number});
    if (!defines && !line_is(line, "undef"))
        return;
    const char *name = tuned_at(macros, line->operand);
    if (name)
        add_remark(macros, (struct remark){defines ? REMARK_REDEFINES : REMARK_UNDEFINES, name,
                                           file, number});
    else if (defines)
        text_join(reached == ALWAYS ? &macros->sure : &macros->maybe, " ",
                  word_at(line->operand).text);
}

void macros_note_include(struct macros *macros, const char *spelled, const char *file, int number) {
    if (macros->names && is_reached(macros) != NEVER)
        add_remark(macros, (struct remark){REMARK_INCLUDES, spelled, file, number});
}

char *macros_notice(const struct remark *remark) {
    if (remark->kind == REMARK_UNDEFINES)
        return text_format("%s:%d: this #undef removes the parameter %s, so the code after it does "
                           "not see the values that are tuned",
                           remark->file, remark->line, remark->name);
    if (remark->kind == REMARK_REDEFINES)
        return text_format("%s:%d: this #define overrides the parameter %s, so the code after it "
                           "does not see the values that are tuned; put a default under #ifndef %s",
                           remark->file, remark->line, remark->name, remark->name);
    return NULL;
}
