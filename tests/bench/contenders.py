"""Each library's way to compute the cases of peers.py.

A maker takes a case's name and returns functions of (a, b, out). Where it returns several, they are
configs of one kernel, and the fastest at each size is the one that competes.
"""

import ctypes
import functools
import itertools

import cupy
import torch
import triton
import triton.language as tl
from torch.nn.functional import gelu

REDUCTIONS = ("sum", "dot")


def exact(case, a, b):
    if case == "add_u8":
        return a + b
    a, b = a.double(), b.double()
    if case in REDUCTIONS:
        return (a if case == "sum" else a * b).sum().reshape(1)
    return gelu(a + b) if case == "bias_gelu" else a + b


def stream():
    return ctypes.c_void_p(torch.cuda.current_stream().cuda_stream)


def pytorch(case):
    special = {
        "bias_gelu": lambda a, b, out: torch.ops.aten.gelu_(torch.add(a, b, out=out)),
        "sum": lambda a, _, out: torch.sum(a, 0, keepdim=True, out=out),
        "dot": lambda a, b, out: torch.dot(a, b, out=out.view(())),
    }
    return [special.get(case, lambda a, b, out: torch.add(a, b, out=out))]


@functools.cache
def compiled(case):
    fused = {
        "bias_gelu": lambda a, b, out: out.copy_(gelu(a + b)),
        "sum": lambda a, _, out: out.copy_(a.sum(0, keepdim=True)),
        "dot": lambda a, b, out: out.copy_((a * b).sum(0, keepdim=True)),
    }
    torch._dynamo.config.recompile_limit = 64
    return [torch.compile(fused[case], dynamic=False)] if case in fused else []


def cub(case, library):
    function = getattr(ctypes.CDLL(library), f"cub_{case}")
    scratch = torch.empty(1 << 24, dtype=torch.uint8, device="cuda")

    def launch(*arrays):
        a, b, out, spare = (ctypes.c_void_p(array.data_ptr()) for array in (*arrays, scratch))
        assert function(a, b, out, len(arrays[0]), spare, ctypes.c_size_t(1 << 24), stream()) == 0

    return [launch]


@triton.jit
def map_kernel(a, b, out, n, GELU: tl.constexpr, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    x, y = tl.load(a + i, mask=i < n), tl.load(b + i, mask=i < n)
    if GELU:
        v = x.to(tl.float32) + y.to(tl.float32)
        tl.store(out + i, 0.5 * v * (1.0 + tl.erf(v * 0.70710678)), mask=i < n)
    else:
        tl.store(out + i, x + y, mask=i < n)


@triton.jit
def reduce_kernel(a, b, out, n, DOT: tl.constexpr, BLOCK: tl.constexpr):
    total = tl.zeros([BLOCK], tl.float32)
    for start in range(tl.program_id(0) * BLOCK, n, tl.num_programs(0) * BLOCK):
        i = start + tl.arange(0, BLOCK)
        x = tl.load(a + i, mask=i < n, other=0.0)
        if DOT:
            x *= tl.load(b + i, mask=i < n, other=0.0)
        total += x
    if tl.num_programs(0) == 1:
        tl.store(out, tl.sum(total))
    else:
        tl.atomic_add(out, tl.sum(total), sem="relaxed")


def triton_configs(case):
    def run_map(block, warps, a, b, out):
        grid = (triton.cdiv(len(a), block),)
        map_kernel[grid](a, b, out, len(a), case == "bias_gelu", block, num_warps=warps)

    def run_reduce(block, warps, per_sm, a, b, out):
        sm_count = torch.cuda.get_device_properties(0).multi_processor_count
        blocks = min(triton.cdiv(len(a), block), per_sm * sm_count)
        if blocks > 1:
            out.zero_()
        reduce_kernel[(blocks,)](a, b, out, len(a), case == "dot", block, num_warps=warps)

    if case in REDUCTIONS:
        shapes = itertools.product([(1024, 4), (2048, 8), (4096, 8), (16384, 32)], [2, 8, 32])
        return [functools.partial(run_reduce, *shape, per_sm) for shape, per_sm in shapes]
    shapes = [(256, 4), (512, 4), (1024, 4), (1024, 8), (2048, 4), (2048, 8), (4096, 8), (8192, 8)]
    return [functools.partial(run_map, *shape) for shape in shapes]


def as_cupy(tensor):
    """bfloat16 goes as its bits, which the kernels below convert."""
    dtype = {torch.float32: "f4", torch.bfloat16: "u2", torch.uint8: "u1"}[tensor.dtype]
    memory = cupy.cuda.UnownedMemory(tensor.data_ptr(), tensor.nbytes, tensor, 0)
    return cupy.ndarray(tensor.shape, dtype, cupy.cuda.MemoryPointer(memory, 0))


def cupy_kernels(case):
    widen = "__device__ float widen(unsigned short x) { return __uint_as_float(x << 16); }"
    mixed = cupy.ElementwiseKernel(
        "float32 a, uint16 b", "float32 c", "c = a + widen(b)", "mixed", preamble=widen
    )
    fused = cupy.ElementwiseKernel(
        "uint16 a, uint16 b",
        "uint16 c",
        """float v = widen(a) + widen(b); unsigned short bits;
        v = 0.5f * v * (1.0f + erff(v * 0.70710678f));
        asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(v)); c = bits""",
        "bias_gelu",
        preamble=widen,
    )
    function = {
        "mixed_add": mixed,
        "bias_gelu": fused,
        "sum": lambda a, _, out: a.sum(out=out.reshape(())),
        "dot": lambda a, b, out: cupy.dot(a, b, out=out.reshape(())),
    }.get(case, cupy.add)

    def launch(*arrays):
        with cupy.cuda.ExternalStream(torch.cuda.current_stream().cuda_stream):
            function(*map(as_cupy, arrays))

    return [launch]
