#include <stdlib.h>

#include "base/file.h"
#include "cli/cli.h"
#include "compile/cache_folder.h"
#include "cuda/cards.h"
#include "cuda/nvcc.h"
#include "cuda/nvml.h"

struct findings {
    struct driver driver;
    struct card *cards;
    size_t card_count;
    struct nvrtc nvrtc;
    struct nvml nvml;
    bool has_nvml;
    gt_error no_gpu, no_nvrtc, no_nvcc, bad_db;
    const char *db_path, *cache;
};

static void examine(struct args *args, struct findings *found) {
    if (driver_open(&found->driver, &found->no_gpu))
        cards_list(&found->driver, &args->arena, &found->cards, &found->card_count, &found->no_gpu);
    found->has_nvml = found->card_count && nvml_open(&found->nvml);
    struct target target;
    const int arch = found->card_count ? found->cards[0].model.arch : 0;
    if (nvrtc_open(&found->nvrtc, found->driver.version, arch, &found->no_nvrtc) && arch)
        nvrtc_target(&found->nvrtc, (struct target){.arch = arch}, true, &target, &found->no_nvrtc);
    nvcc_find(&found->nvrtc, found->driver.version, &found->no_nvcc);
    struct db *db = NULL;
    if (!db_open(args->value[FLAG_DB], DB_READ, &db, &found->bad_db) &&
        found->bad_db.kind == ERROR_NO_RESULT)
        error_clear(&found->bad_db);
    db_close(db);
    found->db_path = arena_own(&args->arena, db_path(args->value[FLAG_DB]));
    found->cache = arena_own(&args->arena, cache_folder());
}

static void add_toolkit(const struct findings *found, struct text *out) {
    const struct nvrtc *nvrtc = &found->nvrtc;
    if (found->no_nvrtc.kind) {
        text_addf(out, "NVRTC     %s\n", found->no_nvrtc.message);
        return;
    }
    text_addf(out, "NVRTC     %s, for sm_%d to sm_%d, from %s\n",
              cuda_version_label(nvrtc->version).text, nvrtc->archs[0],
              nvrtc->archs[nvrtc->arch_count - 1], nvrtc->path);
    if (nvrtc->headers)
        text_addf(out, "headers   %s\n", nvrtc->headers);
    else
        text_addf(out, "headers   none in %s; only kernels that include them need them\n",
                  nvrtc->header_search);
}

static void add_text(const struct findings *found, struct text *out) {
    text_addf(out, "gridtune  %s, with SQLite %s\n", GRIDTUNE_VERSION, db_library_version());
    if (found->no_gpu.kind)
        text_addf(out, "driver    %s\n", found->no_gpu.message);
    else
        text_addf(out, "driver    for CUDA %s\n", cuda_version_label(found->driver.version).text);
    for (size_t i = 0; i < found->card_count; i++) {
        const struct device *d = &found->cards[i].model;
        text_addf(out, "GPU %-5zu %s: sm_%d, %d SMs, %s%s, %s of L2\n", i, d->name, d->arch,
                  d->sm_count, label_bytes((double)d->memory_bytes).text,
                  d->peak_gbps > 0 ? label_format(" at %.0f GB/s", d->peak_gbps).text : "",
                  label_bytes((double)d->l2_bytes).text);
    }
    if (found->has_nvml)
        text_addf(out, "NVML      of driver %s\n", found->nvml.driver_release.text);
    else if (found->card_count)
        text_add(out, "NVML      none, so trials on a busy or throttled GPU are not flagged\n");
    add_toolkit(found, out);
    if (found->no_nvcc.kind)
        text_addf(out, "nvcc      only scripts with compiler = \"nvcc\" need it: %s\n",
                  found->no_nvcc.message);
    else
        text_addf(out, "nvcc      %s, from %s\n", found->nvrtc.nvcc.version.text,
                  found->nvrtc.nvcc.path);
    if (found->bad_db.kind)
        text_addf(out, "database  %s\n", found->bad_db.message);
    else
        text_addf(out, "database  %s%s\n", found->db_path,
                  file_exists(found->db_path) ? "" : " (not created yet)");
    text_addf(out, "cache     %s\n", found->cache ? found->cache : "none; set GRIDTUNE_CACHE");
}

static json_t *to_json(const struct findings *found) {
    const bool has_nvrtc = !found->no_nvrtc.kind;
    const gt_error *const troubles[] = {&found->no_gpu, &found->no_nvrtc, &found->bad_db};
    json_t *devices = json_array(), *problems = json_array();
    for (size_t i = 0; i < found->card_count; i++) {
        json_t *device = json_of_device(&found->cards[i].model);
        json_object_set_new(device, "uuid", json_string(found->cards[i].uuid.text));
        json_array_append_new(devices, device);
    }
    for (size_t i = 0; i < LENGTH(troubles); i++)
        if (troubles[i]->kind)
            json_array_append_new(problems, json_of_text(troubles[i]->message));
    return json_pack(
        "{ss so so so so so so so so so so so}", "version", GRIDTUNE_VERSION, "driver",
        json_of_text(found->driver.version ? cuda_version_label(found->driver.version).text : NULL),
        "devices", devices, "nvml",
        json_of_text(found->has_nvml ? found->nvml.driver_release.text : NULL), "nvrtc",
        json_of_text(has_nvrtc ? cuda_version_label(found->nvrtc.version).text : NULL),
        "nvrtc_path", json_of_text(has_nvrtc ? found->nvrtc.path : NULL), "headers",
        json_of_text(has_nvrtc ? found->nvrtc.headers : NULL), "nvcc",
        json_of_text(found->no_nvcc.kind ? NULL : found->nvrtc.nvcc.version.text), "nvcc_path",
        json_of_text(found->nvrtc.nvcc.path), "database", json_of_text(found->db_path), "cache",
        json_of_text(found->cache), "problems", problems);
}

static bool run(struct args *args, gt_error *err) {
    struct findings found = {0};
    examine(args, &found);
    if (args->value[FLAG_JSON])
        json_finish(to_json(&found), &args->out);
    else
        add_text(&found, &args->out);
    if (found.no_gpu.kind || found.no_nvrtc.kind)
        error_set(
            err, ERROR_NO_GPU, "this machine cannot tune, for want of %s; it can still %squery",
            found.no_gpu.kind ? "a GPU" : "NVRTC", found.no_nvrtc.kind ? "" : "check, replay and ");
    nvrtc_close(&found.nvrtc);
    error_clear(&found.no_gpu);
    error_clear(&found.no_nvrtc);
    error_clear(&found.no_nvcc);
    error_clear(&found.bad_db);
    return !err->kind;
}

const struct command command_doctor = {
    .name = "doctor",
    .operands = "",
    .summary = "show the GPUs, driver, compilers and headers that were found",
    .details = "Shows the GPUs, driver, compilers, headers and database that gridtune finds on "
               "this machine. It exits 3 if it cannot tune here.",
    .flags = {FLAG_DB, FLAG_JSON},
    .run = run,
};
