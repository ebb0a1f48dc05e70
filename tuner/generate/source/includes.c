#include "generate/source/includes.h"

#include <stdlib.h>
#include <string.h>

#include "compile/stand_ins.h"
#include "generate/source/lexer.h"

enum { MAX_EXPANDED_BYTES = 64 << 20, MAX_DEPTH = 200 };

/* A header that is certainly in already, or is being read. */
struct settled {
    char *path;
    int conditions; /* it is certain only until this many #ifs are no longer open */
};

struct expansion {
    struct headers *headers;
    struct macros *macros;
    bool for_nvcc;   /* which has the host's headers, and does not run in the current folder */
    int line_offset; /* of the script's own code in its file */
    struct text out;
    struct text located; /* the script's own lines, for the compiler */
    bool is_local;       /* it depends on some local file */
    struct settled *settled;
    size_t settled_count;
    int depth, conditions;
};

static int number_of(const struct expansion *expansion, const struct line *line) {
    return line->number + (expansion->depth ? 0 : expansion->line_offset);
}

static const struct stand_in *stand_in_for(const char *spelled) {
    const size_t length = strlen(spelled) - 2;
    for (const struct stand_in *stand_in = stand_ins; stand_in->header; stand_in++)
        if (strlen(stand_in->header) == length && text_starts_with(spelled + 1, stand_in->header))
            return stand_in;
    return NULL;
}

/* Where the script's own code can mean only one header, the compiler is told the path. Otherwise it
 * searches as if that code stood in the current folder. */
static const char *find(struct expansion *expansion, const char *includer, const char *spelled,
                        bool is_only, bool next) {
    const char *path =
        expansion->depth ? headers_find(expansion->headers, spelled, includer, next)
        : is_only        ? headers_find_for_script(expansion->headers, spelled, includer)
                  : headers_find(expansion->headers, spelled, "./script", expansion->for_nvcc);
    expansion->is_local |= path != NULL;
    return path;
}

static bool is_settled(const struct expansion *expansion, const char *path) {
    for (size_t i = 0; i < expansion->settled_count; i++)
        if (text_equal(expansion->settled[i].path, path))
            return true;
    return false;
}

static void unsettle(struct settled *settled) {
    free(settled->path);
    settled->path = NULL;
}

static bool opens_condition(const struct line *line) {
    return text_starts_with(line->directive.text, "if");
}

static void follow_conditions(struct expansion *expansion, const struct line *line) {
    const bool ends_branch = line_is(line, "endif") || text_starts_with(line->directive.text, "el");
    for (size_t i = 0; ends_branch && i < expansion->settled_count; i++)
        if (expansion->settled[i].conditions >= expansion->conditions)
            unsettle(&expansion->settled[i]);
    expansion->conditions += opens_condition(line) - line_is(line, "endif");
}

/* The line of the #endif that closes an include guard around all the directives, or 0. */
static int guard_end(const char *text) {
    int depth = 0, end = 0;
    for (struct line line = {.next = text}; scan_line(&line);) {
        if (!depth && *line.directive.text && (end || !line_opens_guard(&line)))
            return 0;
        depth += opens_condition(&line) - line_is(&line, "endif");
        end = line_is(&line, "endif") ? line.number : end;
    }
    return end;
}

static bool says_once(const char *text) {
    for (struct line line = {.next = text}; scan_line(&line);)
        if (line_is_pragma(&line, "once"))
            return true;
    return false;
}

static bool expand_text(struct expansion *expansion, const char *path, const char *text,
                        gt_error *err);

/* `#pragma once` means nothing once a header is pasted in, so it becomes a guard. */
static bool expand_header(struct expansion *expansion, const char *path, const char *real,
                          const char *text, gt_error *err) {
    const bool once = says_once(text);
    const size_t entry = expansion->settled_count;
    *PUSH(expansion->settled, expansion->settled_count) =
        (struct settled){mem_string(real), expansion->conditions};
    const struct digest guard = digest_of(text, strlen(text));
    if (once)
        text_addf(&expansion->out, "#ifndef GT_%.12s\n#define GT_%.12s\n", guard.hex, guard.hex);
    expansion->depth++;
    const bool ok = expand_text(expansion, path, text, err);
    expansion->depth--;
    text_add(&expansion->out, once ? "#endif\n" : "");
    if (!once && !guard_end(text))
        unsettle(&expansion->settled[entry]);
    return ok;
}

static bool read_header(struct expansion *expansion, const char *path, gt_error *err) {
    const char *real = arena_own(&expansion->headers->arena, realpath(path, NULL)), *text = NULL;
    if (real && is_settled(expansion, real))
        return true;
    if (expansion->depth >= MAX_DEPTH || expansion->out.length > MAX_EXPANDED_BYTES)
        return gt_fail(err, "%s: the local headers pass the limit of 64 MiB or %d levels", path,
                       MAX_DEPTH);
    return headers_read(expansion->headers, path, &text, err) &&
           expand_header(expansion, path, real, text, err);
}

/* Of a header's name, or of the macro that stands for one. */
static size_t operand_length(const char *operand) {
    return MAX(scan_header_length(operand), scan_word_length(operand));
}

static void keep_line(const struct line *line, struct text *out) {
    text_addf(out, "%.*s\n", line->length, line->start);
}

/* The line stays, and the headers that it may choose follow it unused, so that they count. */
static bool expand_choice(struct expansion *expansion, const char *path, const char **meant,
                          gt_error *err) {
    bool ok = true;
    for (; ok && *meant; meant++) {
        const char *local = find(expansion, path, *meant, false, false);
        if (!local)
            continue;
        text_add(&expansion->out, "#if 0\n");
        expansion->conditions++;
        ok = read_header(expansion, local, err);
        follow_conditions(expansion, &(struct line){.directive = {"endif"}});
        text_add(&expansion->out, "#endif\n");
    }
    return ok;
}

static void locate_include(const struct line *line, const char *local, struct text *out) {
    const char *rest = line->operand + operand_length(line->operand);
    text_addf(out, "%.*s \"%s\"%.*s\n", (int)(line->operand - line->start), line->start, local,
              (int)(line->start + line->length - rest), rest);
}

static bool expand_include(struct expansion *expansion, const char *path, const struct line *line,
                           gt_error *err) {
    const char **meant = headers_meant(expansion->headers, line->operand);
    if (!meant)
        return gt_fail(err,
                       "%s: '%.*s' names its header by a macro that is not defined as a plain "
                       "\"name\" or <name>, so edits to it would go unnoticed",
                       path, line->length, line->start);
    const bool next = line_is(line, "include_next");
    const bool is_only = meant[0] && !meant[1];
    const char *local = is_only ? find(expansion, path, *meant, true, next) : NULL;
    const struct stand_in *stand_in = is_only && !expansion->for_nvcc ? stand_in_for(*meant) : NULL;
    const char *told =
        local ? headers_anchored(expansion->headers, local, &expansion->headers->arena) : NULL;
    if (is_only && !local)
        macros_note_include(expansion->macros, *meant, path, number_of(expansion, line));
    if (!expansion->depth && told && !(stand_in && stand_in->overrides) && !strpbrk(told, "\"\n"))
        locate_include(line, told, &expansion->located);
    else if (!expansion->depth)
        keep_line(line, &expansion->located);

    bool ok = true;
    text_add(&expansion->out, line->after_comment ? "*/\n" : "");
    if (local)
        ok = read_header(expansion, local, err);
    else if (stand_in && stand_in->is_basic)
        text_addf(&expansion->out, "#ifndef __CUDACC_RTC__\n#include <%s>\n#endif\n",
                  stand_in->header);
    else if (is_only && !line->after_comment) {
        keep_line(line, &expansion->out);
        return true;
    } else {
        text_addf(&expansion->out, "#%s %.*s\n", line->directive.text,
                  (int)operand_length(line->operand), line->operand);
        ok = is_only || expand_choice(expansion, path, meant, err);
    }
    text_add(&expansion->out, line->in_comment ? "/*\n" : ""); /* the replaced line opened it */
    return ok;
}

/* Answers a __has_include of a local header, and returns what follows that. Of several headers that
 * a macro may mean, it notes those that exist. */
static const char *answer_question(struct expansion *expansion, const char *path, const char *at,
                                   struct text *answer) {
    const char *open = scan_skip_space(scan_token_end(at));
    const char *operand = *open == '(' ? scan_skip_space(open + 1) : "";
    const char **meant = headers_meant(expansion->headers, operand);
    const char *close = operand + operand_length(operand);
    close += strspn(close, " \t");
    const bool is_plain = *close == ')' && close < strchrnul(at, '\n');
    const bool next = scan_is_word(at, "__has_include_next");
    for (const char **header = meant; header && *header; header++) {
        const bool is_only = is_plain && !meant[1];
        if (!find(expansion, path, *header, is_only, next))
            continue;
        if (is_only) {
            text_add(answer, "1");
            return close + 1;
        }
        text_addf(answer, "/* %s exists */ ", *header);
    }
    text_append(answer, at, scan_word_length(at));
    return scan_token_end(at);
}

static void expand_other(struct expansion *expansion, const char *path, const struct line *line) {
    struct text answered = {0};
    const char *at = line->start, *end = at + line->length;
    for (const char *question = NULL;
         (question = memmem(at, (size_t)(end - at), "__has_include", strlen("__has_include")));) {
        text_append(&answered, at, (size_t)(question - at));
        at = answer_question(expansion, path, question, &answered);
    }
    text_addf(&answered, "%.*s\n", (int)(end - at), at);
    if (!expansion->depth)
        text_add(&expansion->located, answered.data);
    if (line_is(line, "define"))
        text_addf(&expansion->headers->macros, "%.*s\n", (int)(end - line->operand), line->operand);
    if (!line_is_pragma(line, "once"))
        text_add(&expansion->out, answered.data);
    else
        text_addf(&expansion->out, "%s%s", line->after_comment ? "*/\n" : "",
                  line->in_comment ? "/*\n" : "");
    text_free(&answered);
}

static bool expand_text(struct expansion *expansion, const char *path, const char *text,
                        gt_error *err) {
    const int guard_line = guard_end(text);
    bool at_guard = guard_line;
    for (struct line line = {.next = text}; scan_line(&line);) {
        if (!at_guard && line.number != guard_line)
            follow_conditions(expansion, &line);
        macros_follow(expansion->macros, &line, path, number_of(expansion, &line));
        at_guard = at_guard && !*line.directive.text;
        if (!line_is(&line, "include") && !line_is(&line, "include_next"))
            expand_other(expansion, path, &line);
        else if (!expand_include(expansion, path, &line, err))
            return false;
    }
    return true;
}

/* Sets what the code lacks. `expanded` is set even if it includes nothing local. */
static bool expand_code(struct codegen *codegen, struct arena *arena, struct snippet *code,
                        const char **expanded, gt_error *err) {
    if (!code->text)
        return true;
    const struct job *job = codegen->job;
    struct expansion expansion = {.headers = &codegen->headers,
                                  .macros = code == &job->reference_source ? &(struct macros){0}
                                                                           : &codegen->macros,
                                  .for_nvcc = job->compiler,
                                  .line_offset = MAX(code->line, 1) - 1};
    const bool ok = expand_text(&expansion, code->file, code->text, err);
    *expanded = arena_string(arena, text_view(&expansion.out));
    code->expanded = expansion.is_local ? *expanded : NULL;
    code->located = expansion.is_local ? arena_string(arena, text_view(&expansion.located)) : NULL;
    for (size_t i = 0; i < expansion.settled_count; i++)
        free(expansion.settled[i].path);
    free(expansion.settled);
    text_free(&expansion.out);
    text_free(&expansion.located);
    return ok;
}

const char *includes_forced_by(const char *flag) {
    static const char option[] = "--pre-include=";
    return text_starts_with(flag, option) ? flag + strlen(option) : NULL;
}

static bool expand_forced(struct codegen *codegen, struct job *job, gt_error *err) {
    struct text lines = {0};
    for (const char **flag = job->flags; flag && *flag; flag++)
        if (includes_forced_by(*flag))
            text_addf(&lines, "#include \"%s\"\n", includes_forced_by(*flag));
    codegen->forced = (struct snippet){arena_string(&job->arena, lines.data), job->path, .line = 1};
    text_free(&lines);
    const char *expanded = NULL;
    return expand_code(codegen, &job->arena, &codegen->forced, &expanded, err);
}

/* Those headers stand before the tuned macros, so they can do them no harm. */
static void forgive_forced(struct macros *macros) {
    size_t kept = 0;
    for (size_t i = 0; i < macros->remark_count; i++)
        if (macros->remarks[i].kind == REMARK_INCLUDES)
            macros->remarks[kept++] = macros->remarks[i];
    macros->remark_count = kept;
}

static void add_notices(struct codegen *codegen) {
    for (size_t i = 0; i < codegen->macros.remark_count; i++) {
        char *notice = macros_notice(&codegen->macros.remarks[i]);
        if (notice)
            *PUSH(codegen->notices, codegen->notice_count) = notice;
    }
}

bool includes_open(struct codegen *codegen, struct job *job, gt_error *err) {
    const bool whole = job->generator->wraps_kernel;
    headers_open(&codegen->headers, job);
    if (whole)
        macros_open(&codegen->macros, job);
    bool ok = expand_forced(codegen, job, err);
    forgive_forced(&codegen->macros);
    if (codegen->forced.expanded)
        text_add(&codegen->included, codegen->forced.expanded);
    /* The helpers stand first in a program, so their macros are known to the rest. */
    const struct snippet *helpers = job_key(job, "helpers");
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; ok && i <= job->key_count; i++) {
            const bool is_key = i < job->key_count;
            struct snippet *code = is_key ? &job->keys[i].value : &job->reference_source;
            const char *expanded = NULL;
            if ((code == helpers) != (pass == 0))
                continue;
            ok = expand_code(codegen, &job->arena, code, &expanded, err);
            if (whole)
                *(is_key ? &codegen->expanded : &codegen->expanded_reference) = expanded;
            else if (code->expanded)
                text_add(&codegen->included, code->expanded);
        }
    add_notices(codegen);
    return ok;
}

/* A macro that may be meant for the headers after it. */
static bool configures_headers(const struct line *line) {
    static const char *const prefixes[] = {
        "_", "CUB_", "CCCL_", "CUDA_", "LIBCUDACXX_", "THRUST_", "CURAND", "NDEBUG", "QUALIFIERS"};
    for (size_t i = 0; i < LENGTH(prefixes); i++)
        if (text_starts_with(line->operand, prefixes[i]))
            return line_is(line, "define") || line_is(line, "undef");
    return false;
}

void includes_leading(const struct job *job, const char *expanded, bool if_found,
                      struct text *out) {
    /* Once gcc has been asked about a missing header, it passes over an #include of that name. */
    const char *alias = job->compiler ? "./" : "";
    int conditions = 0; /* those open, less the include guards around them all */
    for (struct line line = {.next = expanded}; scan_line(&line) && !configures_headers(&line);) {
        char *name = conditions ? NULL : line_header(&line);
        if (name && if_found)
            text_addf(out, "#if __has_include(<%s%s>)\n#include <%s>\n#endif\n", alias, name, name);
        else if (name)
            text_addf(out, "#include <%s>\n", name);
        free(name);
        if (!conditions && line_opens_guard(&line) && !text_starts_with(line.operand, "NDEBUG"))
            scan_line(&line);
        else
            conditions = MAX(conditions + opens_condition(&line) - line_is(&line, "endif"), 0);
    }
}
