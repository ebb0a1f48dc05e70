#include "codegen/diagnose.h"

#include <stdlib.h>

enum { MAX_ERRORS = 3 };

/* The failed assertions of templates/signature.cu. */
static bool add_mismatch(const char *log, struct text *out) {
    const char *claim = strstr(log, "\"gridtune: the script ");
    const char *takes = claim ? strstr(claim, "Takes=") : NULL;
    if (!takes)
        return false;
    claim += strlen("\"gridtune: ");
    takes += strlen("Takes=");
    text_addf(out, "%.*s %.*s", (int)strcspn(claim, "\"\n"), claim, (int)strcspn(takes, "]\n"),
              takes);
    return true;
}

/* "file(12): error: ..." becomes "file:12: error: ...", which editors and terminals link. */
static void add_located(const char *line, struct text *out) {
    const char *close = strstr(line, "): "),
               *open = close ? memrchr(line, '(', close - line) : NULL;
    if (text_starts_with(line, "the script's kernel name") && close)
        text_addf(out, "cannot find the kernel that the script names%s", close + 1);
    else if (open)
        text_addf(out, "%.*s:%.*s%s", (int)(open - line), line, (int)(close - open - 1), open + 1,
                  close + 1);
    else
        text_add(out, line);
}

static bool is_error(const char *line) {
    return line[0] != ' ' && (strstr(line, "error:") || strstr(line, "error #") ||
                              strstr(line, "error  ") || strstr(line, "fatal  "));
}

static void add_errors(const char *log, struct text *out) {
    char *copy = mem_string(log), *rest = copy;
    bool inside = false;
    for (int errors = 0; rest && errors <= MAX_ERRORS;) {
        const char *line = strsep(&rest, "\n");
        if (line[0] != ' ')
            inside = is_error(line) && !strstr(line, "__nv_name_map") && ++errors <= MAX_ERRORS;
        if (inside) {
            text_add(out, out->length ? "\n" : "");
            if (line[0] == ' ')
                text_add(out, line);
            else
                add_located(line, out);
        }
    }
    free(copy);
}

char *diagnose(const char *log, const struct nvrtc *nvrtc) {
    struct text out = {0};
    if (add_mismatch(log, &out))
        return text_take(&out);
    add_errors(log, &out);
    if (!out.length)
        text_add(&out, log);
    if (strstr(log, "open source file") && !nvrtc->headers)
        text_addf(&out,
                  "\nThe CUDA toolkit's headers were not found (looked in %s); set CUDA_PATH.",
                  nvrtc->header_search);
    else if (strstr(out.data, "expected a \";\""))
        text_add(&out, "\nIs a semicolon missing at the end of a statement?");
    else if (strstr(out.data, "host function"))
        text_add(&out, "\nFunctions that a kernel calls need __device__ in front.");
    return text_take(&out);
}
