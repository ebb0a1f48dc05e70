// Usage: picks CUBIN-FOLDER DATABASE...
// Re-times all 144 variants of vadd144.lua, built apart by nvcc, and says how much slower than the
// best each tuning's pick is. Databases whose names differ only in a number are averaged.
#include <cstring>
#include <map>
#include <numeric>
#include <string>

#include "stopwatch.cuh"

struct Variant {
    int width, elems, block;
    bool strides;
};

static std::vector<Variant> all_variants() {
    std::vector<Variant> variants;
    for (int width = 1; width <= 4; width *= 2)
        for (int elems = width; elems <= 8 * width; elems *= 2)
            for (int block = 32; block <= 1024; block *= 2)
                for (bool strides : {false, true})
                    variants.push_back({width, elems, block, strides});
    return variants;
}

static std::string config_of(const Variant &v) {
    return "block_size=" + std::to_string(v.block) +
           ",elems_per_thread=" + std::to_string(v.elems) +
           ",loop=" + (v.strides ? "grid_stride" : "one_shot") +
           ",vector_width=" + std::to_string(v.width);
}

static Launch load(const Variant &v, const std::string &folder) {
    cudaLibrary_t library;
    cudaKernel_t kernel;
    int sm_count, per_sm;
    CUDA(cudaLibraryLoadFromFile(&library, (folder + "/" + config_of(v) + ".cubin").c_str(), 0, 0,
                                 0, 0, 0, 0));
    CUDA(cudaLibraryGetKernel(&kernel, library, "vadd144_kernel"));
    CUDA(cudaDeviceGetAttribute(&sm_count, cudaDevAttrMultiProcessorCount, 0));
    CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_sm, (const void *)kernel, v.block, 0));
    return [=](void **args, cudaStream_t stream) {
        const long long tiles = (*(long long *)args[3] - 1) / (v.block * v.elems) + 1;
        const long long grid = v.strides ? std::min<long long>(tiles, sm_count * per_sm) : tiles;
        CUDA(cudaLaunchKernel((const void *)kernel, dim3(grid), dim3(v.block), args, 0, stream));
    };
}

static size_t pick_of(const char *database, long long n, const std::vector<Variant> &variants) {
    gt_db *db;
    gt_answer answer = GT_ANSWER_INIT;
    GT(gt_open(database, &db));
    GT(gt_query(db, "vadd144", n, nullptr, &answer));
    const Variant pick = {(int)gt_config_int(&answer, "vector_width", 0),
                          (int)gt_config_int(&answer, "elems_per_thread", 0),
                          (int)gt_config_int(&answer, "block_size", 0),
                          !strcmp(gt_config_text(&answer, "loop", ""), "grid_stride")};
    gt_close(db);
    size_t position = 0;
    while (config_of(variants.at(position)) != config_of(pick))
        position++;
    return position;
}

static std::string group_of(const char *path) {
    const std::string name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    return name.substr(0, name.find_first_of("0123456789."));
}

int main(int argc, char **argv) {
    const std::vector<Variant> variants = all_variants();
    if (argc == 1) { // for whoever builds the cubins
        for (const Variant &variant : variants)
            puts(config_of(variant).c_str());
        return 0;
    }
    Stopwatch stopwatch;
    std::vector<Launch> launches;
    for (const Variant &variant : variants)
        launches.push_back(load(variant, argv[1]));
    std::map<std::string, std::vector<double>> losses;
    for (int exponent = 10; exponent <= 24; exponent += 2) {
        const std::vector<double> us = stopwatch.time(launches, 1ll << exponent, 21);
        const double best = *std::min_element(us.begin(), us.end());
        printf("2^%d: best %8.3f us; the picks lose", exponent, best);
        for (int tuning = 2; tuning < argc; tuning++) {
            const double loss = us[pick_of(argv[tuning], 1ll << exponent, variants)] / best - 1;
            printf(" %4.1f%%", 100 * loss);
            losses[group_of(argv[tuning])].push_back(loss);
        }
        puts("");
    }
    for (const auto &[name, all] : losses)
        printf("picks of %s: %.2f%% from the best on average, %.2f%% at worst\n", name.c_str(),
               100 * std::accumulate(all.begin(), all.end(), 0.0) / all.size(),
               100 * *std::max_element(all.begin(), all.end()));
}
