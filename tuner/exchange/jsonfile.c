#include "exchange/jsonfile.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/file.h"
#include "base/mem.h"
#include "exchange/magic.h"

enum { MAX_BYTES = 512 << 20 };

static bool inflate_file(const char *path, struct text *contents, gt_error *err) {
    FILE *plain = NULL;
    if (!file_open(path, &plain, err))
        return false;
    gzFile file = gzdopen(dup(fileno(plain)), "rb");
    int got = 0, status = Z_ERRNO, cause = errno;
    fclose(plain);
    if (file) {
        char chunk[65536];
        while ((got = gzread(file, chunk, sizeof chunk)) > 0 && contents->length <= MAX_BYTES)
            text_append(contents, chunk, (size_t)got);
        cause = errno;
        gzerror(file, &status);
        gzclose(file);
    }
    if (status == Z_MEM_ERROR)
        mem_exhausted();
    if (status != Z_OK)
        return gt_fail(err, "cannot read %s: %s", path,
                       status == Z_ERRNO       ? strerror(cause)
                       : status == Z_BUF_ERROR ? "its compressed data is cut short"
                                               : "its compressed data is damaged");
    return contents->length <= MAX_BYTES ||
           gt_fail(err, "%s is larger than the limit of 512 MiB", path);
}

static bool check_format(const char *path, const struct text *contents, gt_error *err) {
    const char *data = text_view(contents);
    const char *format = magic_format(data, contents->length, data[MAX(contents->length, 1) - 1]);
    return !format || gt_fail(err, "%s is %s, not JSON", path, format);
}

static size_t token_length(const char *at) {
    size_t length = 0;
    if (*at != '"') {
        while (text_is_word_char(at[length]) || (at[length] && strchr("+-.", at[length])))
            length++;
        return MAX(length, 1);
    }
    for (length = 1; at[length] && at[length] != '"'; length++)
        length += at[length] == '\\' && at[length + 1];
    return length + (at[length] == '"');
}

/* Python writes NaN and Infinity, which JSON lacks, and integers that Jansson has no room for. */
static bool needs_quotes(const char *token, size_t length) {
    const char *magnitude = token + (*token == '-');
    if (text_starts_with(magnitude, "NaN") || text_starts_with(magnitude, "Infinity"))
        return true;
    if (magnitude + strspn(magnitude, "0123456789") != token + length)
        return false;
    errno = 0;
    (void)strtoll(token, NULL, 10);
    return errno == ERANGE;
}

/* Makes strings of those. If the text stops inside its top-level value, returns the end of the last
 * whole entry of the object or array that is two levels deep. */
static size_t repair(struct text *contents) {
    char *original = text_take(contents);
    size_t whole = 0, length = 0;
    int depth = 0;
    for (const char *at = original; *at; at += length) {
        length = token_length(at);
        if (needs_quotes(at, length))
            text_addf(contents, "\"%.*s\"", (int)length, at);
        else
            text_append(contents, at, length);
        if (*at == '{' || *at == '[')
            depth++;
        else if ((*at == '}' || *at == ']') && --depth == 2)
            whole = contents->length;
    }
    free(original);
    return depth > 0 ? whole : 0;
}

static bool parse(const char *path, struct text *contents, json_t **root, gt_error *err) {
    json_error_t problem;
    const size_t whole = repair(contents);
    /* Kernel Tuner closes its cache only when it ends well. */
    const bool reclosed = whole && memmem(contents->data, whole, "\"cache\"", 7);
    if (reclosed) {
        contents->length = whole;
        text_add(contents, "}}");
    }
    *root = json_loadb(text_view(contents), contents->length, 0, &problem);
    if (*root)
        return true;
    if (json_error_code(&problem) == json_error_premature_end_of_input ||
        (reclosed && (size_t)problem.position > whole))
        return gt_fail(err, "%s is %s", path, contents->length ? "cut short" : "empty");
    return gt_fail(err, "%s:%d: not valid JSON: %s", path, problem.line, problem.text);
}

bool json_read_file(const char *path, const char *text, json_t **root, struct digest *digest,
                    gt_error *err) {
    struct text contents = {0};
    *root = NULL;
    text_add(&contents, text ? text : "");
    bool ok = (text || inflate_file(path, &contents, err)) && check_format(path, &contents, err) &&
              file_clean_text(path, &contents, err);
    if (ok) {
        *digest = digest_of(contents.data, contents.length);
        ok = parse(path, &contents, root, err);
    }
    text_free(&contents);
    return ok;
}
