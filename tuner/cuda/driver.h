/* The CUDA driver, opened at run time, so that gridtune builds and answers queries without one.
 */
#ifndef CUDA_DRIVER_H
#define CUDA_DRIVER_H

#include "cuda/calls.h"
#include "cuda/symbols.h"
#include "model/device.h"

/* Loads and initialises it. A process that has done so cannot fork children that use CUDA. */
bool driver_open(struct driver *driver, gt_error *err);
bool driver_is_started(void);
/* True once, if it was driver_open that started the driver and not the program around it. */
bool driver_take_start(void); /* by anyone in this process; asking does not start it */
bool driver_fail(const struct driver *driver, int code, const char *call, gt_error *err);

static inline bool driver_check(const struct driver *driver, int code, const char *call,
                                gt_error *err) {
    return code == 0 || driver_fail(driver, code, call, err);
}

#define DRIVER(driver, err, call, ...)                                                             \
    driver_check((driver), (driver)->call(__VA_ARGS__), #call, (err))

#endif
