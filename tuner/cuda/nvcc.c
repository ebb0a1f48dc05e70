#include "cuda/nvcc.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"

static _Noreturn void become(const char *const *words, const struct workshop *workshop, int log) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    if (workshop) {
        fcntl(workshop->janitor.socket, F_SETFD, 0); /* so that the janitor waits for it too */
        setenv("TMPDIR", ".", 1);
    }
    setenv("LC_ALL", "C", 1); /* diagnose.c reads the host compiler's words */
    if (!workshop || chdir(workshop->folder.data) == 0)
        execv(words[0], (char *const *)words);
    dprintf(log, "error: cannot run %s: %s\n", words[0], strerror(errno));
    _exit(1);
}

bool nvcc_run(const char *const *words, const struct workshop *workshop, struct text *log) {
    int ends[2] = {-1, -1}, status = 1;
    const pid_t pid = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (pid == 0)
        become(words, workshop, ends[1]);
    if (pid < 0)
        text_addf(log, "error: cannot start %s: %s\n", words[0], strerror(errno));
    close(ends[1]);
    char chunk[4096];
    for (ssize_t got = 0;
         (got = read(ends[0], chunk, sizeof chunk)) > 0 || (got && errno == EINTR);)
        text_append(log, chunk, (size_t)MAX(got, 0));
    close(ends[0]);
    while (pid > 0 && waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    return status == 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    remove(path);
    return 0;
}

/* It makes the folder only once it is out of reach, and says its name or why there is none. */
static void be_janitor(int socket, void *context) {
    (void)context;
    prctl(PR_SET_PDEATHSIG, 0);
    setsid();
    close(STDOUT_FILENO); /* whoever reads the program's output must not wait for this */
    close(STDERR_FILENO);
    const char *parent = env_value("TMPDIR") ? env_value("TMPDIR") : "/tmp";
    struct text folder = {0}, message = {0};
    text_addf(&folder, "%s/gridtune-nvcc-XXXXXX", parent);
    const bool made = mkdtemp(folder.data);
    if (!made)
        text_addf(&message, "cannot make a folder for nvcc in %s: %s", parent, strerror(errno));
    message_send(socket, &message);
    message_send(socket, &folder);
    message_receive(socket, &message);
    if (made)
        nftw(folder.data, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    text_free(&message);
    text_free(&folder);
}

bool workshop_open(struct workshop *workshop, gt_error *err) {
    *workshop = (struct workshop){0};
    if (!child_start(&workshop->janitor, be_janitor, NULL, err))
        return false;
    struct text trouble = {0};
    const bool ok = message_receive(workshop->janitor.socket, &trouble) && !trouble.length &&
                    message_receive(workshop->janitor.socket, &workshop->folder);
    if (!ok)
        error_set(err, ERROR_NO_RESULT, "%s",
                  trouble.length ? trouble.data : "cannot make a folder for nvcc");
    text_free(&trouble);
    return ok;
}

void workshop_close(struct workshop *workshop) {
    if (workshop->janitor.pid) {
        shutdown(workshop->janitor.socket, SHUT_WR);
        message_receive(workshop->janitor.socket, &workshop->folder); /* until it has gone */
    }
    child_stop(&workshop->janitor);
    text_free(&workshop->folder);
}

struct search {
    int driver_version;
    const char *too_new;
    struct text tried;
};

/* What shapes nvcc's code besides its arguments. */
static const char *identify(struct nvrtc *nvrtc, const char *path, const char *banner) {
    static const char *const variables[] = {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN",
                                            "CPATH", "CPLUS_INCLUDE_PATH"};
    struct text identity = {0};
    text_addf(&identity, "%s\n%s", path, banner);
    for (size_t i = 0; i < LENGTH(variables); i++)
        if (env_value(variables[i]))
            text_addf(&identity, "\n%s=%s", variables[i], env_value(variables[i]));
    return arena_own(&nvrtc->arena, text_take(&identity));
}

/* Its banner has "release 13.0, V13.0.88". It finds its own parts only under its real path. */
static bool try_program(struct nvrtc *nvrtc, struct search *search, const char *named) {
    text_join(&search->tried, ", ", named);
    const char *path = arena_own(&nvrtc->arena, realpath(named, NULL));
    struct text banner = {0};
    const bool runs = path && nvcc_run((const char *[]){path, "--version", NULL}, NULL, &banner);
    const char *mark = runs ? strstr(text_view(&banner), ", V") : NULL;
    const struct label version =
        label_format("%.*s", mark ? (int)strspn(mark + 3, "0123456789.") : 0, mark ? mark + 3 : "");
    if (search->driver_version && strtol(version.text, NULL, 10) > search->driver_version / 1000)
        search->too_new = arena_string(&nvrtc->arena, version.text);
    else if (*version.text)
        nvrtc->nvcc = (struct nvcc){path, identify(nvrtc, path, banner.data), version};
    text_free(&banner);
    return nvrtc->nvcc.path;
}

static bool try_toolkits(struct nvrtc *nvrtc, struct search *search) {
    struct arena *arena = &nvrtc->arena;
    const char *real = nvrtc->path ? arena_own(arena, realpath(nvrtc->path, NULL)) : NULL;
    const char *home =
        real ? arena_own(arena, path_folder(arena_own(arena, path_folder(real)))) : NULL;
    const char *targets = home ? strstr(home, "/targets/") : NULL;
    const char *const roots[] = {
        targets ? arena_own(arena, mem_copy(home, (size_t)(targets - home))) : home,
        env_value("CUDA_PATH"), env_value("CUDA_HOME"), toolkit_on_path(nvrtc), "/usr/local/cuda"};
    for (size_t i = 0; i < LENGTH(roots); i++)
        if (roots[i] &&
            try_program(nvrtc, search, arena_own(arena, path_join(roots[i], "bin/nvcc"))))
            return true;
    return false;
}

/* Or a missing host compiler would be stored as the failure of every variant. */
static bool try_empty_file(const struct nvcc *nvcc, gt_error *err) {
    struct workshop workshop;
    struct text log = {0};
    const char *const words[] = {nvcc->path, "-M", "-x", "cu", "/dev/null", NULL};
    const bool ok =
        workshop_open(&workshop, err) &&
        (nvcc_run(words, &workshop, &log) ||
         gt_fail(err,
                 "%s cannot compile an empty file; it needs a g++ that it supports, on PATH or in "
                 "NVCC_CCBIN. It says:\n%.*s",
                 nvcc->path, (int)MIN(log.length - (log.length > 0), 1000), text_view(&log)));
    if (!ok)
        err->kind = ERROR_NO_GPU;
    workshop_close(&workshop);
    text_free(&log);
    return ok;
}

bool nvcc_find(struct nvrtc *nvrtc, int driver_version, gt_error *err) {
    struct search search = {.driver_version = driver_version};
    const char *named = env_value("GRIDTUNE_NVCC");
    const bool ok = named ? try_program(nvrtc, &search, named) : try_toolkits(nvrtc, &search);
    if (!ok && search.too_new)
        error_set(err, ERROR_NO_GPU,
                  "nvcc %s is newer than the driver, which supports CUDA %s; update the driver, or "
                  "point CUDA_PATH at an older toolkit",
                  search.too_new, cuda_version_label(driver_version).text);
    else if (!ok)
        error_set(err, ERROR_NO_GPU,
                  "cannot find an nvcc that runs (tried %s%s); install the CUDA toolkit 12 or 13, "
                  "or set CUDA_PATH to it",
                  search.tried.data, named ? ", from GRIDTUNE_NVCC" : " and PATH");
    text_free(&search.tried);
    return ok && try_empty_file(&nvrtc->nvcc, err);
}
