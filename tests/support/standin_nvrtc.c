/* An NVRTC that compiles with the real one ($STANDIN_REAL_NVRTC), so that its errors are real, but
 * hands out the source in place of machine code, for standin_driver.c to build for the host.
 *
 *   STANDIN_NVRTC_VERSION   what it claims to be, such as 13000
 *   STANDIN_NVRTC_NEWEST    the newest architecture that it claims to know
 *   STANDIN_NVRTC_LOG       a file that gets a line for each kernel that it is asked for
 * A copy named libnvrtc.so.12 claims to be 12.4 and to know sm_70; one named libnvrtc.so.13 starts
 * at sm_75. A config that sets the parameter CRASH to STANDIN_COMPILER_CRASH kills it, and a
 * program takes so many milliseconds longer for each "STANDIN_DELAY_MS 500" in its source. */
#include <dlfcn.h>
#include <nvrtc.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC visibility push(default)

#define REAL(name) ((__typeof__(&(name)))real_symbol(#name))

/* With its builtins, which it looks for only on the loader's path. */
static void *open_real(const char *path) {
    if (!path)
        abort();
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    int major = 0, minor = 0;
    char builtins[4200];
    ((__typeof__(&nvrtcVersion))dlsym(library, "nvrtcVersion"))(&major, &minor);
    snprintf(builtins, sizeof builtins, "%.*s/libnvrtc-builtins.so.%d.%d",
             (int)(strrchr(path, '/') - path), path, major, minor);
    dlopen(builtins, RTLD_LAZY);
    return library;
}

static void *real_symbol(const char *name) {
    static void *library;
    library = library ? library : open_real(getenv("STANDIN_REAL_NVRTC"));
    return dlsym(library, name);
}

static int setting(const char *variable) {
    const char *text = getenv(variable);
    return text ? (int)strtol(text, NULL, 10) : 0;
}

static int major_in_name(void) {
    static const char here = 0;
    Dl_info self;
    const char *name = dladdr(&here, &self) ? strstr(self.dli_fname, "libnvrtc.so.") : NULL;
    return name ? (int)strtol(name + strlen("libnvrtc.so."), NULL, 10) : 0;
}

/* A compiler process makes one program. */
static struct {
    char *source, *names[64], *bundle;
    int name_count;
    size_t bundle_bytes;
    char log[1 << 16];
    bool known; /* to compile, so that it was not done again */
} program;

nvrtcResult nvrtcVersion(int *major, int *minor) {
    const int claimed = major_in_name() == 12 ? 12040 : setting("STANDIN_NVRTC_VERSION");
    *major = claimed / 1000;
    *minor = claimed % 1000 / 10;
    return claimed ? NVRTC_SUCCESS : REAL(nvrtcVersion)(major, minor);
}

static int known_archs(int *archs) {
    int all[128], count = 0, kept = 0;
    const int newest = setting("STANDIN_NVRTC_NEWEST");
    REAL(nvrtcGetNumSupportedArchs)(&count);
    REAL(nvrtcGetSupportedArchs)(all);
    if (major_in_name() == 12)
        archs[kept++] = 70;
    for (int i = 0; i < count; i++)
        if ((!newest || all[i] <= newest) && (!major_in_name() || all[i] >= 75))
            archs[kept++] = all[i];
    return kept;
}

nvrtcResult nvrtcGetNumSupportedArchs(int *numArchs) {
    *numArchs = known_archs((int[128]){0});
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetSupportedArchs(int *supportedArchs) {
    known_archs(supportedArchs);
    return NVRTC_SUCCESS;
}

static void delay(const char *source) {
    static const char mark[] = "STANDIN_DELAY_MS ";
    for (const char *at = source; (at = strstr(at, mark)); at++)
        poll(NULL, 0, (int)strtol(at + strlen(mark), NULL, 10));
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram *prog, const char *src, const char *name,
                               int numHeaders, const char *const *headers,
                               const char *const *includeNames) {
    if (strstr(src, "#define CRASH STANDIN_COMPILER_CRASH")) {
        signal(SIGSEGV, SIG_DFL); /* past a sanitizer's handler */
        raise(SIGSEGV);
    }
    delay(src);
    program.source = strdup(src);
    return REAL(nvrtcCreateProgram)(prog, src, name, numHeaders, headers, includeNames);
}

nvrtcResult nvrtcAddNameExpression(nvrtcProgram prog, const char *const name_expression) {
    FILE *log = getenv("STANDIN_NVRTC_LOG") ? fopen(getenv("STANDIN_NVRTC_LOG"), "a") : NULL;
    if (log) {
        fprintf(log, "%s\n", name_expression);
        fclose(log);
    }
    int at = 0;
    while (at < program.name_count && strcmp(program.names[at], name_expression) != 0)
        at++;
    if (at == program.name_count)
        program.names[program.name_count++] = strdup(name_expression);
    return REAL(nvrtcAddNameExpression)(prog, name_expression);
}

static unsigned long hash_text(unsigned long hash, const char *text) {
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
    return hash * 31;
}

static bool is_check; /* whose whole result is the compiler's verdict */

__attribute__((constructor)) static void note_command(int count, char **words) {
    is_check = count > 1 && strcmp(words[1], "check") == 0;
}

static long shared_bytes(nvrtcProgram prog) {
    size_t size = 0;
    REAL(nvrtcGetPTXSize)(prog, &size);
    char *ptx = calloc(size + 1, 1);
    REAL(nvrtcGetPTX)(prog, ptx);
    long bytes = 0;
    for (const char *at = ptx; (at = strstr(at, ".shared .align")); at++)
        bytes += strtol(at + strcspn(at, "[;") + 1, NULL, 10);
    free(ptx);
    return bytes;
}

/* Optimising and assembling take most of the time, for code that nobody gets. So they are left out
 * unless `gridtune check` asks, the program fails, or it nears the limit on shared memory, which
 * only the assembler knows. */
static nvrtcResult compile_hastily(nvrtcProgram prog, int count, const char *const *options) {
    char arch[32];
    snprintf(arch, sizeof arch, "-arch=compute_%s", strchr(options[0], '_') + 1);
    const char *hasty[count + 1];
    memcpy(hasty, options, (size_t)count * sizeof *options);
    hasty[0] = arch;
    hasty[count] = "--Ofast-compile=max";
    if (!is_check && REAL(nvrtcCompileProgram)(prog, count + 1, hasty) == NVRTC_SUCCESS &&
        shared_bytes(prog) < 40 << 10)
        return NVRTC_SUCCESS;
    return REAL(nvrtcCompileProgram)(prog, count, options);
}

/* Each test has a cache of its own, and most compile the same few programs. One that needs no
 * header and has plain names leaves a mark in $STANDIN_MODULES once it has compiled. The mark
 * holds the log. */
static nvrtcResult compile_once(nvrtcProgram prog, int count, const char *const *options) {
    unsigned long hash = hash_text(1 + is_check, program.source);
    bool plain = getenv("STANDIN_MODULES") && !strstr(program.source, "include");
    for (int i = 0; i < count; i++) {
        hash = strstr(options[i], "/stand-ins-") ? hash : hash_text(hash, options[i]);
        plain &= !strstr(options[i], "-include=") || strstr(options[i], "gridtune_standard.h");
    }
    for (int i = 0; i < program.name_count; i++)
        hash = hash_text(hash, program.names[i]);
    char mark[4200];
    snprintf(mark, sizeof mark, "%s/%lx.compiles", plain ? getenv("STANDIN_MODULES") : "", hash);
    FILE *file = plain ? fopen(mark, "r") : NULL;
    if (file) {
        program.log[fread(program.log, 1, sizeof program.log - 1, file)] = 0;
        fclose(file);
        program.known = true;
        return NVRTC_SUCCESS;
    }
    const nvrtcResult result = compile_hastily(prog, count, options);
    for (int i = 0; plain && result == NVRTC_SUCCESS && i < program.name_count; i++) {
        const char *lowered = "";
        REAL(nvrtcGetLoweredName)(prog, program.names[i], &lowered);
        plain = strcmp(lowered, program.names[i] + (*program.names[i] == '&')) == 0;
    }
    size_t log_bytes = 0;
    REAL(nvrtcGetProgramLogSize)(prog, &log_bytes);
    plain &= result == NVRTC_SUCCESS && log_bytes <= sizeof program.log;
    if (plain && (file = fopen(mark, "w"))) {
        REAL(nvrtcGetProgramLog)(prog, program.log);
        fputs(program.log, file);
        fclose(file);
    }
    return result;
}

/* The bundle: a line with the form and the architecture, a line for each option, the source. */
nvrtcResult nvrtcCompileProgram(nvrtcProgram prog, int numOptions, const char *const *options) {
    const nvrtcResult result = compile_once(prog, numOptions, options);
    FILE *out = open_memstream(&program.bundle, &program.bundle_bytes);
    fprintf(out, "//??? %s\n", options[0] + strlen("-arch=sm_"));
    for (int i = 0; i < numOptions; i++)
        if ((strncmp(options[i], "-I", 2) == 0 || strncmp(options[i], "-D", 2) == 0) &&
            !strstr(options[i], "/stand-ins-")) /* the host has the real ones */
            fprintf(out, "//option %s\n", options[i]);
    bool fuses = true;
    for (int i = 0; i < numOptions; i++)
        fuses = strstr(options[i], "-fmad=") ? !strstr(options[i], "=false") : fuses;
    fputs(fuses ? "" : "//option -ffp-contract=off\n", out);
    fprintf(out, "%s\n", program.source);
    for (int i = 0; result == NVRTC_SUCCESS && i < program.name_count; i++) {
        const char *lowered = NULL;
        nvrtcGetLoweredName(prog, program.names[i], &lowered);
        fprintf(out, "SHIM_ENTRY(%s, %s)\n", lowered, program.names[i]);
    }
    fclose(out);
    return result;
}

static nvrtcResult hand_out(const char *form, char *image) {
    memcpy(image, program.bundle, program.bundle_bytes + 1);
    for (int i = 0; i < 3; i++)
        image[2 + i] = form[i];
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram prog, char *cubin) {
    (void)prog;
    return hand_out("bin", cubin);
}

nvrtcResult nvrtcGetPTX(nvrtcProgram prog, char *ptx) {
    (void)prog;
    return hand_out("ptx", ptx);
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram prog, size_t *cubinSizeRet) {
    (void)prog;
    *cubinSizeRet = program.bundle_bytes + 1;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetPTXSize(nvrtcProgram prog, size_t *ptxSizeRet) {
    return nvrtcGetCUBINSize(prog, ptxSizeRet);
}

nvrtcResult nvrtcGetLoweredName(nvrtcProgram prog, const char *const name_expression,
                                const char **lowered_name) {
    *lowered_name = name_expression + (*name_expression == '&');
    return program.known ? NVRTC_SUCCESS
                         : REAL(nvrtcGetLoweredName)(prog, name_expression, lowered_name);
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram prog, size_t *logSizeRet) {
    *logSizeRet = strlen(program.log) + 1;
    return program.known ? NVRTC_SUCCESS : REAL(nvrtcGetProgramLogSize)(prog, logSizeRet);
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram prog, char *log) {
    memcpy(log, program.log, program.known ? strlen(program.log) + 1 : 0);
    return program.known ? NVRTC_SUCCESS : REAL(nvrtcGetProgramLog)(prog, log);
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram *prog) {
    return REAL(nvrtcDestroyProgram)(prog);
}
