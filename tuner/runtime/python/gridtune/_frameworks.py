"""What DLPack leaves unsaid about a library of arrays.

Whoever holds an array has imported its library, so this looks in sys.modules and imports none.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn, cast

from ._native import InvalidArgumentError
from ._values import FP8_CODES

Shape = tuple[int, ...]
Export = tuple[object, int]  # a capsule, and unless it is 0 the code of its true type
GPU_MEMORY = (2, 13)  # DLPack's kinds of device for CUDA's own and for managed memory
LEGACY_STREAM = 1


class Recorder(NamedTuple):
    """Of a library that records operations. recording.c calls `check` only if the rest say so."""

    module_globals: tuple[tuple[dict[str, Any], str, object], ...]  # each with its value at rest
    is_tracing: Callable[[], bool]
    any_requires_grad: Callable[..., bool]  # of values of any kind
    requires_grad: str  # the attribute that tells it sooner of one of its own arrays
    grad_enabled: Callable[[], bool]
    check: Callable[[str, str, Any], None]  # by the kernel's name, the argument's, and its value


class Shortcut(NamedTuple):
    """To allocate on the current GPU with no Python in between. outputs.c reads it by position."""

    current_device: Callable[[], int]
    allocate: Callable[[Shape, Shape, Any], object]
    dtypes: object  # which has each as an attribute


class Framework(NamedTuple):
    """The extension reads these by position; see `enum trait` in call.h."""

    exchange: object  # DLPack's C functions, which take the place of export and current_stream
    export: Callable[[str, Any, int], Export]  # by the argument's name, the array and the stream
    explain: Callable[[str, Any], None] | None = None  # raises why an array cannot be read
    lazy_flags: Callable[[Any], object] | None = None  # true if the memory is not the values
    storage_offset: Callable[[Any], int] | None = None  # in elements
    recorder: Recorder | None = None
    current_stream: Callable[[int], int] | None = None
    allocate: Callable[[Shape, str, int], object] | None = None  # dense, on that GPU
    shortcut: Shortcut | None = None
    note_write: Callable[[tuple[Any, ...]], None] | None = None
    immutable: bool = False


def refuse(name: str, value: object, where: str = "") -> NoReturn:
    raise TypeError(
        f"'{name}' must be a PyTorch tensor or a CuPy array, not {type(value).__name__}{where}"
    )


def export_any(name: str, array: Any, stream: int) -> Export:
    """Its library makes the stream wait for whatever still computes the array."""
    if not hasattr(array, "__dlpack_device__") or isinstance(array, type):
        refuse(name, array)
    if array.__dlpack_device__()[0] not in GPU_MEMORY:
        refuse(name, array, ", which is not on a CUDA GPU")
    try:
        return array.__dlpack__(stream=stream or LEGACY_STREAM, max_version=(1, 0)), 0
    except TypeError:  # from before DLPack 1
        return array.__dlpack__(stream=stream or LEGACY_STREAM), 0


def torch_shortcut(torch: Any) -> Shortcut | None:
    """Compiled code has a quicker way than torch.empty."""
    guards = getattr(getattr(torch._C, "_dynamo", None), "guards", None)
    quick = getattr(guards, "_empty_strided_cuda", None)
    current_device = getattr(torch._C, "_cuda_getDevice", None)
    return Shortcut(current_device, quick, torch) if quick and current_device else None


def refuse_tangent(torch: Any, kernel: str, name: str, value: Any) -> None:
    unpack = torch.autograd.forward_ad.unpack_dual
    if isinstance(value, torch.Tensor) and unpack(value).tangent is not None:
        raise InvalidArgumentError(
            f"'{name}' has a tangent, but '{kernel}' has no forward-mode derivative"
        )


def torch_recorder(torch: Any) -> Recorder:
    def check(kernel: str, name: str, value: Any) -> None:
        make_fx = sys.modules.get("torch.fx.experimental.proxy_tensor")
        if torch._C._is_tracing() or (make_fx and make_fx.get_proxy_mode()):
            raise InvalidArgumentError(
                f"a trace would leave out this call of '{kernel}'; use gridtune.torch_op"
            )
        for tensor in value if isinstance(value, tuple | list) else (value,):
            if getattr(tensor, "requires_grad", False) and torch.is_grad_enabled():
                raise InvalidArgumentError(
                    f"'{name}' requires a gradient, which a plain call of '{kernel}' does not "
                    "record; use gridtune.torch_op, call it under torch.no_grad(), or detach it"
                )
            refuse_tangent(torch, kernel, name, tensor)

    at_rest = (
        (vars(torch.autograd.forward_ad), "_current_level", -1),
        (vars(torch.utils._python_dispatch), "_is_in_torch_dispatch_mode", False),
    )
    quick = torch._C._is_tracing, torch._C._any_requires_grad, "requires_grad"
    return Recorder(at_rest, *quick, torch.is_grad_enabled, check)


def refuse_wrapper(name: str, tensor: Any, _stream: int) -> NoReturn:
    raise InvalidArgumentError(
        f"'{name}' is a {type(tensor).__name__}, whose values are in no storage of its own; pass "
        "a plain tensor, or use gridtune.torch_op if it is being traced"
    )


def describe_torch(torch: Any, exchange: object) -> Framework:
    def explain(name: str, tensor: Any) -> None:
        if torch._C._functorch.is_functorch_wrapped_tensor(tensor):
            raise InvalidArgumentError(
                f"'{name}' has no storage inside a transform of torch.func; use gridtune.torch_op"
            )
        if tensor.is_nested or tensor.layout != torch.strided:
            layout = "nested" if tensor.is_nested else tensor.layout
            raise InvalidArgumentError(f"'{name}' must be dense, not {layout}")
        if tensor.is_quantized or str(tensor.dtype).startswith("torch.bits"):
            raise TypeError(f"'{name}' holds {tensor.dtype}, which no kernel takes")
        if tensor.numel() and not tensor.untyped_storage().nbytes():
            raise InvalidArgumentError(f"'{name}' has no storage; it was freed, or never allocated")
        if not tensor.is_cuda:
            raise InvalidArgumentError(f"'{name}' is on {tensor.device}, not on a GPU")

    def export(name: str, tensor: Any, _stream: int) -> Export:
        """For a PyTorch without the C functions, which may not know DLPack's fp8 either."""
        explain(name, tensor)
        code = FP8_CODES.get(str(tensor.dtype).removeprefix("torch."), 0)
        plain = tensor.detach().view(torch.uint8) if code else tensor.detach()
        return torch.utils.dlpack.to_dlpack(plain), code

    def allocate(shape: Shape, dtype: str, device: int) -> object:
        return torch.empty(shape, dtype=getattr(torch, dtype), device=torch.device("cuda", device))

    def lazy_flags(tensor: Any) -> object:
        return tensor.is_conj() or tensor.is_neg()

    def note_write(tensors: tuple[Any, ...]) -> None:
        for tensor in tensors if hasattr(torch.autograd.graph, "increment_version") else ():
            torch.autograd.graph.increment_version(tensor)

    # A PyTorch with the C functions has quicker forms of those two. They also keep the
    # interpreter's lock, where is_neg() drops it and so aborts a daemon thread at exit.
    internal = torch._C if exchange else None
    return Framework(
        exchange,
        export,
        explain,
        lazy_flags=getattr(internal, "_get_tensor_metadata", lazy_flags),
        storage_offset=torch.Tensor.storage_offset,
        recorder=torch_recorder(torch),
        current_stream=lambda device: int(torch.cuda.current_stream(device).cuda_stream),
        allocate=allocate,
        shortcut=torch_shortcut(torch),
        note_write=getattr(internal, "_increment_version", note_write),
    )


def describe_cupy(cupy: Any) -> Framework:
    def export(name: str, array: Any, _stream: int) -> Export:
        """CuPy would round a stride that is not whole, and does not export fp8."""
        if not array.flags.c_contiguous and any(s % array.itemsize for s in array.strides):
            raise InvalidArgumentError(f"the strides of '{name}' are not whole elements")
        try:
            return array.__dlpack__(stream=-1), 0
        except BufferError:
            if array.dtype.name not in FP8_CODES:
                raise TypeError(f"'{name}' holds {array.dtype}, which CuPy cannot export") from None
        return array.view("uint8").__dlpack__(stream=-1), FP8_CODES[array.dtype.name]

    def allocate(shape: Shape, dtype: str, device: int) -> object:
        with cupy.cuda.Device(device):
            return cupy.empty(shape, dtype)

    return Framework(
        None,
        export,
        current_stream=lambda device: int(cupy.cuda.get_current_stream(device).ptr),
        allocate=allocate,
    )


class Frameworks(dict[type, Framework]):
    """By the class of an array. None is dropped or replaced, since the extension borrows them."""

    def __missing__(self, kind: type) -> Framework:
        torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
        exchange = getattr(kind, "__dlpack_c_exchange_api__", None)
        if torch and issubclass(kind, getattr(torch, "Tensor", ())):
            wraps = cast(Any, kind).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__
            found = Framework(None, refuse_wrapper) if wraps else describe_torch(torch, exchange)
        elif issubclass(kind, getattr(cupy, "ndarray", ())):
            found = describe_cupy(cupy)
        else:  # JAX does not mark its exports as read-only
            immutable = kind.__module__.partition(".")[0] in ("jax", "jaxlib")
            found = Framework(exchange, export_any, immutable=immutable)
        return self.setdefault(kind, found)
