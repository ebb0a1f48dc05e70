#include "cuda/driver.h"

#include <stdatomic.h>

#include "base/mem.h"

#define SYMBOL_ROW(name, suffix, parameters) {#name suffix, offsetof(struct driver, name)},
static const struct symbol symbols[] = {DRIVER_CALLS(SYMBOL_ROW)};

bool driver_fail(const struct driver *driver, int code, const char *call, gt_error *err) {
    const char *name = NULL, *meaning = NULL;
    driver->cuGetErrorName(code, &name);
    driver->cuGetErrorString(code, &meaning);
    return gt_fail_as(err, ERROR_DRIVER, "%s failed: %s (%s, %d)", call,
                      meaning ? meaning : "unknown error", name ? name : "code", code);
}

static atomic_bool started_here;

bool driver_take_start(void) {
    return atomic_exchange(&started_here, false);
}

static bool initialise(struct driver *driver, gt_error *err) {
    if (driver->cuDeviceGetCount(&(int){0}) != 0)
        started_here = true;
    const int code = driver->cuInit(0);
    if (code == DRIVER_STUB_LIBRARY)
        return gt_fail(err, "libcuda.so.1 is the toolkit's stub, not a driver; take its stubs "
                            "folder out of LD_LIBRARY_PATH");
    if (code == DRIVER_NO_DEVICE)
        return gt_fail(err, "the NVIDIA driver sees no device (check CUDA_VISIBLE_DEVICES)");
    return driver_check(driver, code, "cuInit", err) &&
           DRIVER(driver, err, cuDriverGetVersion, &driver->version);
}

static const char soname[] = "libcuda.so.1";

bool driver_is_started(void) {
    void *library = dlopen(soname, RTLD_LAZY | RTLD_NOLOAD);
    struct driver driver;
    int count = 0;
    return library && !symbols_bind(library, symbols, LENGTH(symbols), &driver) &&
           driver.cuDeviceGetCount(&count) == 0;
}

bool driver_open(struct driver *driver, gt_error *err) {
    void *library = dlopen(soname, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return gt_fail_as(err, ERROR_NO_GPU, "no GPU: cannot load the NVIDIA driver (%s)",
                          dlerror());
    const char *missing = symbols_bind(library, symbols, LENGTH(symbols), driver);
    if (missing)
        return gt_fail_as(err, ERROR_NO_GPU,
                          "the NVIDIA driver has no %s; gridtune needs version 525 or later",
                          missing);
    return initialise(driver, err) || gt_fail_as(err, ERROR_NO_GPU, "no GPU: %s", err->message);
}
