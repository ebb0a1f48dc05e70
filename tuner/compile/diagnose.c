#include "compile/diagnose.h"

#include <stdlib.h>
#include <string.h>

#include "base/mem.h"

enum { MAX_ERRORS = 3 };

/* The failed assertions of templates/verify/signature.cu. */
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

/* Such a line is about gridtune's own use of the kernel's name, so its place means nothing. */
static bool is_about_name(const char *line) {
    return text_starts_with(line, "the script's kernel name") ||
           text_starts_with(line, "__nv_name_map");
}

/* "file(12): error: ..." becomes "file:12: error: ...", which editors and terminals link. */
static void add_located(const char *line, struct text *out) {
    const char *close = strstr(line, "): "),
               *open = close ? memrchr(line, '(', (size_t)(close - line)) : NULL;
    if (is_about_name(line) && close)
        text_addf(out, "cannot use the kernel that the script names%s", close + 1);
    else if (open)
        text_addf(out, "%.*s:%.*s%s", (int)(open - line), line, (int)(close - open - 1), open + 1,
                  close + 1);
    else
        text_add(out, line);
}

static bool is_error(const char *line) {
    return strstr(line, "error:") || strstr(line, "error #") || strstr(line, "error  ") ||
           strstr(line, "fatal  ");
}

/* An error is a line and the indented ones below it. One about the name that follows another is
 * only an echo of it. */
static void add_errors(const char *log, struct text *out) {
    char *copy = mem_string(log), *rest = copy;
    bool inside = false;
    for (int errors = 0; rest && errors <= MAX_ERRORS;) {
        const char *line = strsep(&rest, "\n");
        if (line[0] == ' ') {
            if (inside)
                text_addf(out, "\n%s", line);
            continue;
        }
        inside = is_error(line) && !(errors && is_about_name(line)) && ++errors <= MAX_ERRORS;
        if (inside) {
            text_add(out, out->length ? "\n" : "");
            add_located(line, out);
        }
        inside = inside && !is_about_name(line);
    }
    free(copy);
}

static void add_cure(struct text *out) {
    static const struct {
        const char *symptom, *cure;
    } cures[] = {
        {"open source file", "Is its folder missing from include_paths? Headers for the host "
                             "belong behind #ifndef __CUDACC_RTC__."},
        {"expected a \";\"", "Is a semicolon missing at the end of a statement?"},
        {"pointer-to-object type", "In a template's body an argument is one element, so write "
                                   "c = a + b, not c[i] = a[i] + b[i]."},
        {"host function", "Functions that a kernel calls need __device__ in front. Code for the "
                          "host belongs behind #ifndef __CUDACC_RTC__."},
        {"of gridtune_standard.h)", "gridtune defines that type for every kernel; remove yours."},
        {"which instance of function template",
         "Give the template's arguments, as in kernel = \"scale<float, WIDTH>\"."},
        {"which instance of overloaded", "Give the kernel a name that no other function has."},
        {"unrecognized option", "flags takes NVRTC's options, which are fewer than nvcc's."},
        {"grid_size_", "grid_size_x, _y and _z are read at launch, since a variant serves every "
                       "size. Where one must be a constant, make it a parameter in space."},
    };
    for (size_t i = 0; i < LENGTH(cures); i++)
        if (strstr(text_view(out), cures[i].symptom)) {
            text_addf(out, "\n%s", cures[i].cure);
            return;
        }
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
                  "\nThe CUDA toolkit's headers were not found (looked in %s); set CUDA_PATH, "
                  "or install the extra gridtune[cu12] or gridtune[cu13] with pip.",
                  nvrtc->header_search);
    else
        add_cure(&out);
    return text_take(&out);
}
