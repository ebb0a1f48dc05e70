#include "compile/target.h"

#include <string.h>

#include "cuda/nvcc.h"

bool target_of_flag(const char *flag, struct target *target) {
    return (text_starts_with(flag, "-arch=") || text_starts_with(flag, "--gpu-architecture=")) &&
           target_parse(strchr(flag, '=') + 1, target);
}

struct target target_for_gpu(const struct job *job, int arch) {
    struct target best = {.arch = arch}, named;
    for (const char **flag = job->flags; flag && *flag; flag++) {
        if (!target_of_flag(*flag, &named) || !named.suffix)
            continue;
        if (named.arch == arch)
            return named;
        if (named.suffix == 'f' && named.arch < arch && named.arch / 10 == arch / 10)
            best = named;
    }
    return best;
}

struct target target_as_asked(const struct job *job, struct target asked, int otherwise) {
    for (const char **flag = job->flags; !asked.arch && flag && *flag; flag++)
        target_of_flag(*flag, &asked);
    return asked.suffix ? asked : target_for_gpu(job, asked.arch ? asked.arch : otherwise);
}

char *target_notice(const struct job *job, struct target target) {
    const char *unused = NULL;
    struct target named;
    for (const char **flag = job->flags; flag && *flag; flag++) {
        if (!target_of_flag(*flag, &named))
            continue;
        if (named.arch == target.arch)
            return NULL;
        unused = *flag;
    }
    return unused ? text_format("%s in flags is for another GPU, so the code is compiled for %s",
                                unused, target_label(target).text)
                  : NULL;
}

bool compilers_open(struct nvrtc *nvrtc, const struct job *job, int driver_version, int arch,
                    gt_error *err) {
    return nvrtc_open(nvrtc, driver_version, arch, err) &&
           (!job->compiler || nvcc_find(nvrtc, driver_version, err) ||
            gt_fail_within(err, "%s has compiler = \"nvcc\"", job->path));
}

struct label compilers_version(const struct nvrtc *nvrtc) {
    return label_format("%s%s%s", cuda_version_label(nvrtc->version).text,
                        nvrtc->nvcc.path ? " with nvcc " : "", nvrtc->nvcc.version.text);
}
