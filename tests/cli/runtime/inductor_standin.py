"""Has Inductor write its Triton kernels for CPU tensors, and Triton's interpreter run them.

Import it before PyTorch. Together with the stand-in driver, both sides of a node then run here.
"""

import importlib
import inspect
import math
import os
import textwrap
from collections.abc import Callable
from typing import Any

import numpy as np

os.environ["TRITON_INTERPRET"] = "1"
torch: Any = importlib.import_module("torch")
tl: Any = importlib.import_module("triton.language")
interpreter: Any = importlib.import_module("triton.runtime.interpreter")
TIMES = [2.0, 1.0]  # that Triton's kernel and gridtune's are said to take
np.seterr(all="ignore")


def inductor(module: str) -> Any:
    return importlib.import_module(f"torch._inductor.{module}")


def on_blocks(function: Callable[..., Any]) -> Callable[..., Any]:
    def apply(*operands: Any) -> Any:
        blocks = [x for x in operands if isinstance(x, tl.tensor)]
        first = max(blocks, key=lambda x: x.handle.data.size)
        data = function(*(x.handle.data if isinstance(x, tl.tensor) else x for x in operands))
        dtype = tl.int1 if data.dtype == bool else first.dtype.scalar
        handle = interpreter.TensorHandle(
            data if data.dtype == bool else data.astype(first.handle.data.dtype), dtype
        )
        return tl.tensor(handle, tl.block_type(dtype, list(data.shape)) if first.shape else dtype)

    return apply


class Library:
    """The functions of CUDA's libdevice, which the interpreter lacks."""

    def __getattr__(self, name: str) -> Callable[..., Any]:
        own = {
            "rsqrt": lambda x: 1 / np.sqrt(x),
            "nearbyint": np.rint,
            "fma": lambda a, b, c: a * b + c,
        }
        own["erfinv"] = lambda x: torch.erfinv(torch.tensor(x)).numpy()
        function = own.get(name) or getattr(np, name, None) or np.vectorize(getattr(math, name))
        return on_blocks(function)


class Kernel:
    """What Inductor's decorator would make of a kernel, with one config."""

    def __init__(self, options: dict[str, Any], function: Any) -> None:
        self.options, self.function = options, function

    def run(self, *args: Any, stream: int) -> None:
        meta, names = self.options["inductor_meta"], self.function.arg_names
        most = inductor("runtime.hints").TRITON_MAX_BLOCK  # kernels drop masks that these allow
        hints = {prefix.upper(): n for prefix, n in self.options["size_hints"].items()}
        blocks = {f"{axis}BLOCK": min(n, most[axis], 1 << 12) for axis, n in hints.items()}
        if "RSPLIT_SIZE" in meta:
            blocks |= {
                "XBLOCK": meta["RSPLIT_SIZE"],
                "RSPLIT_SIZE": meta["RSPLIT_SIZE"],
                "NUM_STAGES": 1,
            }
        grid = inductor("runtime.triton_heuristics").GridExpr.from_meta(meta, blocks)
        extents = grid.eval_slow(dict(zip(names, args, strict=False)) | blocks)
        self.function[extents](*args, **{name: n for name, n in blocks.items() if name in names})


def compile_kernel(_: object, name: str, source: str, device_str: str = "") -> Any:
    return getattr(inductor("codecache").PyCodeCache.load(source), name)


def decorator(**options: Any) -> Callable[[Any], Kernel]:
    return lambda function: Kernel(options, function)


def reduce_by_halves(reduction: Any, blocks: tuple[Any, ...]) -> list[Any]:
    """The interpreter's own takes one element at a time."""
    blocks, axis = reduction.unravel(blocks, reduction.axis)
    arrays = [block.handle.data for block in blocks]

    def as_blocks(some: list[Any]) -> list[Any]:
        return [reduction.to_tensor(a, block.dtype) for a, block in zip(some, blocks, strict=True)]

    while arrays[0].shape[axis] > 1:
        left, right = zip(*(np.split(array, 2, axis) for array in arrays), strict=True)
        joined = reduction.combine_fn.fn(*as_blocks(list(left)), *as_blocks(list(right)))
        arrays = [x.handle.data for x in (joined if isinstance(joined, tuple) else (joined,))]
    return as_blocks([array if reduction.keep_dims else array.squeeze(axis) for array in arrays])


def allow_on_cpu(owner: Any, name: str, *checks: str) -> None:
    """A class method, in whose source those checks that this version has become False."""
    function = getattr(owner, name).__func__
    source, scope = textwrap.dedent(inspect.getsource(function)), dict[str, Any]()
    for check in checks:
        source = source.replace(check, "False")
    exec(source, function.__globals__, scope)
    setattr(owner, name, scope[name])


def install() -> None:
    config, helpers = inductor("config"), inductor("runtime.triton_helpers")
    config.cpu_backend, config.bundle_triton_into_fx_graph_cache = "triton", False
    helpers.libdevice, helpers.set_driver_to_cpu = Library(), lambda: None
    triton_utils = importlib.import_module("torch.utils._triton")
    vars(triton_utils).update(triton_hash_with_backend=lambda: "interpreter")
    interpreter.ReduceOps.generic_reduce = reduce_by_halves
    inductor("graph").GraphLowering.is_unspec_arg = lambda *_: False  # which takes them as numbers
    inductor("async_compile").AsyncCompile.triton = compile_kernel
    for kind in ("pointwise", "reduction", "persistent_reduction", "split_scan", "foreach"):
        setattr(inductor("runtime.triton_heuristics"), kind, decorator)
    card = inductor("runtime.hints").DeviceProperties("cpu", 0, 4, 90, 9, 65536, 2048, 1024, 32)
    inductor("runtime.hints").DeviceProperties.create = lambda _: card
    allow_on_cpu(
        inductor("scheduler").MixOrderReduction,
        "can_fuse",
        "not node1.is_gpu() or not node2.is_gpu()",
        'device_type not in ("cuda", "xpu")',
        "not _is_gpu_triton_backend(node1, node2)",
    )
    vars(importlib.import_module("gridtune._inductor.hooks")).update(DEVICES=("cpu",))
    trial = importlib.import_module("gridtune._inductor.trial")
    vars(trial).update(
        is_capturing=lambda: False, wait_for=lambda _: None, race=lambda *_: list(TIMES)
    )


install()
