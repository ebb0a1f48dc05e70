"""Launches for compute-sanitizer, under which PyTorch is slow and its allocator hides overruns.

Usage: bare.py EXAMPLE:SCHEDULE:SIZE..., with each pinned in SCHEDULE.db, for f32
"""

import ctypes
import math
import sys
from ctypes import byref, c_float, c_int64, c_size_t, c_void_p

import gridtune
from gridtune import _native

BYTES = {"e4m3": 1, "f32": 4, "i64": 8, "u64": 8}
SPANS = {  # the arguments that do not span all dims
    **dict.fromkeys(("s", "w", "b", "running_mean", "running_var"), (1,)),
    **dict.fromkeys(("index", "scale"), (0,)),
    "seed": (),
}
SCALAR = c_float(0.125)
driver, context = ctypes.CDLL("libcuda.so.1"), c_void_p()


def cuda(name, *operands):
    status = getattr(driver, name)(*operands)
    assert status == 0, f"{name} gave {status}"


def describe(argument, size):
    if argument.role == "scalar":
        return _native.Array(ctypes.addressof(SCALAR))
    shape = [size[d] for d in SPANS.get(argument.name, range(len(size)))]
    memory, length = c_void_p(), c_size_t(math.prod(shape) * BYTES[argument.type])
    cuda("cuMemAlloc_v2", byref(memory), length)
    cuda("cuMemsetD8Async", memory, 0x3C, length, None)
    return _native.Array(memory, None, len(shape), (c_int64 * len(shape))(*shape))


cuda("cuInit", 0)
cuda("cuDevicePrimaryCtxRetain", byref(context), 0)
cuda("cuCtxSetCurrent", context)
for case in sys.argv[1:]:
    name, schedule, text = case.split(":")
    kernel = gridtune.load(name, db=f"{schedule}.db")
    first, *middle, last = map(int, text.split("x"))
    for size in (
        (first, *middle, last),
        (first - 1, *middle, last - 8),
        (first, *middle, last - 3),
    ):
        arrays = (_native.Array * len(kernel.arguments))(
            *(describe(a, size) for a in kernel.arguments)
        )
        _native.library().gt_launch_arrays(kernel._handle, arrays, len(arrays), None)
        cuda("cuCtxSynchronize")
print("all launched")
