// The header's kernel neither fuses, flushes nor approximates, though this file is built to.
#include "unfused.cuh"

#include "device.cuh"

static float a_at(int i) {
    return i ? 1 + i / 4099.0f : 1e-39f;
}

static float b_at(int i) {
    return i ? a_at(i) * a_at(i) : 2;
}

int main() {
    const int n = 4096;
    float *a = upload(n, a_at), *b = upload(n, b_at), *y = filled(n, -1), *q = filled(n, -1);
    OK(gridtune::unfused::launch(a, b, y, q, n));
    CHECK(holds(y, n, [](int i) { return i ? 0 : -2; }));
    CHECK(holds(q, n, [](int i) { return a_at(i) / b_at(i); }));
}
