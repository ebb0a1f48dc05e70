#include "compile/diagnose.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"

enum { MAX_ERRORS = 3 };

/* The compiler only warns of this, and puts a trap in its place. */
static const char local_atomic[] = "Cannot do atomic on local memory";

bool diagnose_is_fatal(const char *log) {
    return strstr(log, local_atomic);
}

/* The failed assertions of templates/verify/signature.cu. */
static bool add_mismatch(const char *log, struct text *out) {
    const char *claim = strstr(log, "\"gridtune: the script ");
    const char *takes = claim ? strstr(claim, "Takes=") : NULL;
    if (!takes)
        return false;
    claim += strlen("\"gridtune: ");
    takes += strlen("Takes=");
    int length = 0; /* up to the bracket that closes the note, past those of an array */
    for (int open = 1; takes[length] && takes[length] != '\n'; length++)
        if (!(open += (takes[length] == '[') - (takes[length] == ']')))
            break;
    text_addf(out, "%.*s %.*s", (int)strcspn(claim, "\"\n"), claim, length, takes);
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
    else if (text_starts_with(line, "the script's constant") && close)
        text_addf(out, "cannot fill the __constant__ that the script names%s", close + 1);
    else if (diagnose_is_fatal(line) && open) {
        line += text_starts_with(line, "warning: ") ? strlen("warning: ") : 0;
        text_addf(out, "%.*s:%.*s: error: %s", (int)(open - line), line, (int)(close - open - 1),
                  open + 1, local_atomic);
    } else if (open)
        text_addf(out, "%.*s:%.*s%s", (int)(open - line), line, (int)(close - open - 1), open + 1,
                  close + 1);
    else
        text_add(out, line);
}

static bool is_warning(const char *line) {
    return strstr(line, ": warning: ") || strstr(line, ": warning #");
}

static bool is_error(const char *line) {
    return diagnose_is_fatal(line) ||
           (!is_warning(line) && (strstr(line, "error:") || strstr(line, "error #") ||
                                  strstr(line, "error  ") || strstr(line, "fatal  ")));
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
        inside = is_error(line) && !(errors && (is_about_name(line) || diagnose_is_fatal(line))) &&
                 ++errors <= MAX_ERRORS;
        if (inside) {
            text_add(out, out->length ? "\n" : "");
            add_located(line, out);
        }
        inside = inside && !is_about_name(line);
    }
    free(copy);
}

enum audience { FOR_ALL, FOR_TEMPLATES, FOR_NVRTC, FOR_OWN_BY_NVRTC, FOR_NVCC };

#define HOST_CURE                                                                                  \
    "compiler = \"nvcc\" takes a file with host code and host headers as it stands; for NVRTC, "   \
    "they belong behind #ifndef __CUDACC_RTC__."

/* The first that fits is given. */
static const struct {
    const char *symptom;
    enum audience audience;
    const char *cure;
} cures[] = {
    {local_atomic, FOR_TEMPLATES,
     "In a template's code an argument is a copy of one element, which has no address in the "
     "array. "
     "Combine elements with a total or the reduce template, or write a kernel of your own."},
    {"to be for the host", FOR_ALL, HOST_CURE},
    {"open source file", FOR_OWN_BY_NVRTC, "Is its folder missing from include_paths? " HOST_CURE},
    {"open source file", FOR_ALL,
     "Is its folder missing from include_paths? Headers for the host belong behind #ifndef "
     "__CUDACC_RTC__."},
    {"undefined in device code", FOR_NVCC,
     "The script must name a __global__ function, and a kernel can use nothing of the host's."},
    {"' not found", FOR_NVCC, "The script must name a __global__ function."},
    {"fatal error: ", FOR_NVCC, "Is its folder missing from include_paths?"},
    {"host function", FOR_OWN_BY_NVRTC,
     "Functions that a kernel calls need __device__ in front. " HOST_CURE},
    {"host variable", FOR_OWN_BY_NVRTC, HOST_CURE},
    {"expected a \";\"", FOR_ALL, "Is a semicolon missing at the end of a statement?"},
    {"pointer-to-object type", FOR_TEMPLATES,
     "In a template's body an argument is one element, so write c = a + b, not c[i] = a[i] + "
     "b[i]."},
    {"host function", FOR_NVRTC,
     "Functions that a kernel calls need __device__ in front. Code for the host belongs behind "
     "#ifndef __CUDACC_RTC__."},
    {"of gridtune_standard.h)", FOR_OWN_BY_NVRTC,
     "gridtune defines that type for every kernel; remove yours, or use compiler = \"nvcc\"."},
    {"of gridtune_standard.h)", FOR_ALL,
     "gridtune defines that type for every kernel; remove yours."},
    {"which instance of function template", FOR_ALL,
     "Give the template's arguments, as in kernel = \"scale<float, WIDTH>\"."},
    {"which instance of overloaded", FOR_ALL, "Give the kernel a name that no other function has."},
    {"unrecognized option", FOR_NVRTC, "flags takes NVRTC's options, which are fewer than nvcc's."},
    {"grid_size_", FOR_ALL,
     "grid_size_x, _y and _z are read at launch, since a variant serves every size. Where one must "
     "be a constant, make it a parameter in space."},
    {"\"cudaError_t\" is undefined", FOR_OWN_BY_NVRTC, HOST_CURE},
};

static void add_cure(const struct job *job, struct text *out) {
    const bool own = job->generator->wraps_kernel, by_nvcc = job->compiler;
    const bool addressed[] = {true, !own, !by_nvcc, own && !by_nvcc, by_nvcc};
    for (size_t i = 0; i < LENGTH(cures); i++)
        if (addressed[cures[i].audience] && strstr(text_view(out), cures[i].symptom)) {
            text_addf(out, "\n%s", cures[i].cure);
            return;
        }
}

/* The compiler sees only the value, so its own words do not tell what went wrong. */
static void add_clash(const struct macros *macros, const char *errors, struct text *out) {
    const struct remark *first = NULL;
    struct text names = {0};
    for (const struct remark *r = macros->remarks; r < macros->remarks + macros->remark_count;
         r++) {
        if (r->kind != REMARK_DECLARES)
            continue;
        char *place = text_format("%s:%d:", path_base(r->file), r->line);
        const char *found = strstr(errors, place);
        if (found && found < strchrnul(errors, '\n') && (found == errors || found[-1] == '/')) {
            first = first ? first : r;
            text_join(&names, " and ", r->name);
        }
        free(place);
    }
    const bool several = first && !text_equal(names.data, first->name);
    if (first)
        text_addf(out,
                  "%s:%d: error: the parameter%s %s %s, but this line has %s of its own\n"
                  "Rename %s in space, or give the macros that the source needs, if any, with "
                  "defines = function(p) return { NAME = p.%s } end.",
                  first->file, first->line, several ? "s" : "", names.data,
                  several ? "are macros" : "is a macro", several ? "those names" : "that name",
                  several ? "them" : "it", first->name);
    text_free(&names);
}

/* nvcc knows the user's headers by their whole paths. */
static char *shorten_paths(const char *log, const char *anchor) {
    struct text plain = {0};
    for (const char *at = log; *at;) {
        if (anchor && anchor[1] && text_starts_with(at, anchor) && at[strlen(anchor)] == '/' &&
            (at == log || at[-1] == '\n' || text_ends_with(plain.data, " of ")))
            at += strlen(anchor) + 1;
        else
            text_append(&plain, at++, 1);
    }
    return text_take(&plain);
}

char *diagnose(const char *log, const struct nvrtc *nvrtc, const struct codegen *codegen) {
    struct text errors = {0}, out = {0};
    if (add_mismatch(log, &out))
        return text_take(&out);
    char *plain = shorten_paths(log, codegen->headers.anchor);
    add_errors(plain, &errors);
    add_clash(&codegen->macros, text_view(&errors), &out);
    const bool explained = out.length;
    if (!explained)
        text_add(&out, errors.length ? errors.data : log);
    if (strstr(log, "open source file") && !nvrtc->headers)
        text_addf(&out,
                  "\nThe CUDA toolkit's headers were not found (looked in %s); set CUDA_PATH, "
                  "or install the extra gridtune[cu12] or gridtune[cu13] with pip.",
                  nvrtc->header_search);
    else if (!explained)
        add_cure(codegen->job, &out);
    text_free(&errors);
    free(plain);
    return text_take(&out);
}

static bool is_in_file(const char *line, const char *path) {
    const char *end = line + strcspn(line, ":"), *name = path ? path_base(path) : NULL;
    const char *open = memrchr(line, '(', (size_t)(end - line));
    end = open && end[-1] == ')' ? open : end;
    const char *start = name && (size_t)(end - line) >= strlen(name) ? end - strlen(name) : NULL;
    return start && text_starts_with(start, name) && (start == line || start[-1] == '/');
}

static bool is_in_users_code(const char *line, const struct codegen *codegen) {
    const struct job *job = codegen->job;
    bool found = is_in_file(line, job->reference_source.file);
    for (size_t i = 0; i < job->key_count; i++)
        found |= is_in_file(line, job->keys[i].value.file);
    for (size_t i = 0; i < codegen->headers.file_count; i++)
        found |= is_in_file(line, codegen->headers.files[i].path);
    return found;
}

char *diagnose_warnings(const char *log, const struct codegen *codegen) {
    struct text warnings = {0};
    char *plain = shorten_paths(log, codegen->headers.anchor), *rest = plain;
    for (const char *line = NULL; (line = strsep(&rest, "\n"));)
        if (*line != ' ' && is_warning(line) && is_in_users_code(line, codegen)) {
            add_located(line, &warnings);
            text_add(&warnings, "\n");
        }
    free(plain);
    return text_take(&warnings);
}

static const char probe_mark[] = "gridtune_probe_";

char *diagnose_probe(const char *log, const struct nvrtc *nvrtc, const struct codegen *codegen) {
    const struct macros *macros = &codegen->macros;
    struct text errors = {0}, probe = {0};
    add_errors(log, &errors);
    bool in_toolkit = false;
    for (size_t i = 0; i < nvrtc->folder_count; i++)
        in_toolkit |= text_starts_with(text_view(&errors), nvrtc->folders[i]);
    for (size_t i = 0; in_toolkit && i < macros->remark_count; i++)
        if (macros->remarks[i].kind == REMARK_INCLUDES)
            text_addf(
                &probe,
                "#if __has_include(%s)\nstatic_assert(false, \"%s%zu\");\n#include %s\n#endif\n",
                macros->remarks[i].name, probe_mark, i, macros->remarks[i].name);
    text_free(&errors);
    return probe.data;
}

void diagnose_probed(const char *probed, const struct codegen *codegen, struct text *log) {
    const struct macros *macros = &codegen->macros;
    size_t marked = macros->remark_count;
    char *copy = mem_string(probed), *rest = copy;
    const char *cause = NULL;
    while (rest && !cause) {
        const char *line = strsep(&rest, "\n"), *mark = strstr(line, probe_mark);
        if (mark)
            marked = strtoul(mark + strlen(probe_mark), NULL, 10);
        else if (line[0] != ' ' && is_error(line))
            cause = line;
    }
    if (cause && marked < macros->remark_count && strstr(text_view(log), cause) &&
        (strstr(cause, "host") || strstr(cause, "open source file") ||
         strstr(cause, "is undefined"))) {
        const struct remark *include = &macros->remarks[marked];
        text_free(log);
        text_addf(log, "%s(%d): error: NVRTC cannot compile %s, which seems to be for the host\n  ",
                  include->file, include->line, include->name);
        add_located(cause, log);
    }
    free(copy);
}
