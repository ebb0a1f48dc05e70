// Usage: smaller library|header clustered|together
// Launches that kernel once, and says if it was refused.
#include "both.h"

int main(int, char **argv) {
    alignas(256) static float memory[512];
    float *y = memory;
    void *args[] = {&y};
    gt_db *db = nullptr;
    gt_kernel *kernel = nullptr;
    start(argv[1]);
    const auto launch =
        strcmp(argv[2], "together") ? gridtune::clustered::launch : gridtune::together::launch;
    const bool refused = through_header
                             ? launch(y, 512, nullptr) != cudaSuccess
                             : gt_open(nullptr, &db) || gt_load(db, argv[2], nullptr, &kernel) ||
                                   gt_launch(kernel, 512, args, nullptr);
    puts(refused ? "refused" : "ran");
    REQUIRE(y[511] == !refused);
}
