#include "exchange/jsonfile.h"

#include <errno.h>
#include <string.h>
#include <zlib.h>

#include "base/file.h"
#include "base/mem.h"

enum { MAX_BYTES = 512 << 20 };

static bool inflate_file(const char *path, struct text *contents, gt_error *err) {
    gzFile file = gzopen(path, "rbe");
    if (!file)
        return gt_fail(err, "cannot read %s: %s", path, strerror(errno));
    char chunk[65536];
    int got = 0, status = Z_OK;
    while ((got = gzread(file, chunk, sizeof chunk)) > 0 && contents->length <= MAX_BYTES)
        text_append(contents, chunk, (size_t)got);
    const char *cause = gzerror(file, &status);
    if (status != Z_OK)
        error_set(err, ERROR_BAD_INPUT, "cannot read %s", cause);
    gzclose(file);
    return status == Z_OK && (contents->length <= MAX_BYTES ||
                              gt_fail(err, "%s is larger than the limit of 512 MiB", path));
}

/* Python writes NaN and Infinity, which JSON lacks; each becomes a string of the same length.
 * Returns the end of the last whole entry of the object or array that is two levels deep. */
static size_t scan(struct text *contents) {
    const char *const words[] = {"NaN", "Infinity", "-Infinity"};
    size_t whole = 0;
    int depth = 0;
    char *data = contents->data;
    for (size_t i = 0; i < contents->length; i++) {
        for (size_t w = 0; w < LENGTH(words); w++)
            if (data[i] == words[w][0] && text_starts_with(data + i, words[w]))
                data[i] = data[i + strlen(words[w]) - 1] = '"';
        if (data[i] == '"')
            for (i++; i < contents->length && data[i] != '"'; i++)
                i += data[i] == '\\';
        else if (data[i] == '{' || data[i] == '[')
            depth++;
        else if ((data[i] == '}' || data[i] == ']') && --depth == 2)
            whole = i + 1;
    }
    return depth > 0 ? whole : 0;
}

bool json_read_file(const char *path, const char *text, json_t **root, struct digest *digest,
                    gt_error *err) {
    struct text contents = {0};
    json_error_t problem;
    *root = NULL;
    text_add(&contents, text ? text : "");
    if ((text || inflate_file(path, &contents, err)) && file_clean_text(path, &contents, err)) {
        *digest = digest_of(contents.data, contents.length);
        const size_t whole = scan(&contents);
        /* Kernel Tuner closes its cache only when it ends well. */
        if (whole && memmem(contents.data, whole, "\"cache\"", 7)) {
            contents.length = whole;
            text_add(&contents, "}}");
        }
        *root = json_loadb(contents.data, contents.length, 0, &problem);
        if (!*root && json_error_code(&problem) == json_error_premature_end_of_input)
            error_set(err, ERROR_BAD_INPUT, "%s is %s", path,
                      contents.length ? "cut short" : "empty");
        else if (!*root)
            error_set(err, ERROR_BAD_INPUT, "%s:%d: not valid JSON: %s", path, problem.line,
                      problem.text);
    }
    text_free(&contents);
    return *root;
}
