"""Registers a kernel as an operator of PyTorch, which torch.compile can then trace."""

from __future__ import annotations

import functools
import importlib
import itertools
import keyword
import re
import threading
import uuid
from collections.abc import Callable, Sequence
from typing import Any

from ._autocast import attach_autocast, dtype_text
from ._autograd import NAMESPACE, Autograd, check_scalars
from ._compile_cache import add_to_key
from ._gradients import Gradient, of_function, of_kernel
from ._kernel import Kernel
from ._native import InvalidArgumentError, Size
from ._signatures import Argument, Signature
from ._values import element_type

# Not Scalar, of which compiled code may keep the first value that it saw.
SCALARS = {
    "signed": "SymInt",
    "unsigned": "SymInt",
    "bool": "bool",
    "float": "float",
    "complex": "complex",
}
NOT_DENSE = [
    f"{kind}{on}" for kind in ("Sparse", "SparseCsr", "NestedTensor") for on in ("CUDA", "CPU")
]
# By a token that its pickles carry. An operator lasts only as long as the library that defined it.
OPERATORS: dict[str, tuple[Any, object]] = {}
LOCK = threading.RLock()


def identifier(name: str) -> str:
    plain = re.sub(r"\W", "_", name, flags=re.ASCII)
    plain = plain if plain[:1].isalpha() else f"k{plain}"
    return f"{plain}_" if keyword.iskeyword(plain) else plain


def declare(argument: Argument, position: int, lanes: int) -> str:
    kind = "Tensor" if argument.role == "input" else f"Tensor(a{position}!)"
    if argument.role == "scalar":
        kind = SCALARS[element_type(argument.type).kind] + "[]" * (lanes > 1)
    return f"{kind} {identifier(argument.name)}"


@functools.cache
def shorten_inductors_log() -> None:
    """PyTorch 2.11 spells out the arguments of an operator that Inductor first meets, even with the
    log off. That text doubles with each residual connection before it, and so seems to hang."""
    issue: Any = importlib.import_module("torch._inductor.exc").OperatorIssue
    in_full = issue.operator_str

    def describe(target: Any, args: Any, kwargs: Any) -> Any:
        is_ours = getattr(target, "namespace", None) == NAMESPACE
        return in_full(target, [], {}) if is_ours else in_full(target, args, kwargs)

    issue.operator_str = staticmethod(describe)


class Operator:
    """A kernel as PyTorch sees it: it takes all arguments but the outputs, and returns those."""

    def __init__(self, torch: Any, kernel: Kernel, size: Callable[..., Size] | None) -> None:
        self.torch, self.kernel, self.size = torch, kernel, size
        self.name = ""  # until it is registered
        self.inputs = [argument for argument in kernel.arguments if argument.role != "output"]
        self.outputs = [argument for argument in kernel.arguments if argument.role == "output"]
        self.changed = [argument.name for argument in self.inputs if argument.role == "inout"]
        if all(argument.role == "scalar" for argument in self.inputs):
            raise TypeError(f"'{kernel.name}' takes no tensor, which an operator needs")
        pairs = zip(kernel.arguments, kernel._signatures.first.extents, strict=True)
        given = [extents for argument, extents in pairs if argument.role != "output"]
        self.counted = any(extents.counted for extents in kernel._signatures.first.extents)
        self.lanes = [extents.lanes for extents in given]
        self.folding = [  # each input's position, and how many dimensions follow its leading ones
            (i, len(extents.dims) - 1)
            for i, extents in enumerate(given)
            if extents.folds and self.inputs[i].role == "input"
        ]
        if not kernel._signatures.first.inputs_tell_size and not size:
            raise TypeError(
                f"the inputs of '{kernel.name}' do not tell its size, so give size=, a function of "
                "the operator's arguments"
            )

    @property
    def schema(self) -> str:
        parameters = ", ".join(declare(a, i, self.lanes[i]) for i, a in enumerate(self.inputs))
        results = ", ".join("Tensor" for _ in self.outputs)
        return f"({parameters}) -> " + (results if len(self.outputs) == 1 else f"({results})")

    def run(self, *values: Any) -> Any:
        """A caller cannot choose the layout of a gradient, so inputs become dense if they must."""
        if not self.kernel.rank:
            pairs = zip(self.inputs, values, strict=True)
            values = tuple(v.contiguous() if a.role == "input" else v for a, v in pairs)
        for i, trailing in self.folding:
            value = values[i]
            if not value.is_contiguous() and value.dim() > trailing + 1:
                flat = value.flatten(0, -1 - trailing)  # a copy only if a view cannot be had
                if flat.data_ptr() != value.data_ptr():
                    values = (*values[:i], flat.view_as(value), *values[i + 1 :])
        return self.kernel(*values, size=self.size(*values) if self.size else None)

    def run_resolved(self, op: Any, *values: Any) -> Any:
        """Given conj(), PyTorch would take an output for the changed tensor, and copy it there."""
        pairs = list(zip(self.inputs, values, strict=True))
        for argument, value in pairs:
            if argument.role == "inout" and (value.is_conj() or value.is_neg()):
                raise InvalidArgumentError(
                    f"'{argument.name}' is changed in place, but is conjugated or negated only by "
                    "a flag; call resolve_conj() and resolve_neg() on it"
                )
        return op(*(v.resolve_conj().resolve_neg() if a.role == "input" else v for a, v in pairs))

    def trace(self, *values: Any) -> Any:
        """Gives empty outputs, whose extents may be symbols. It also loads the signature."""
        named = dict(zip((argument.name for argument in self.inputs), values, strict=True))
        arrays = [None if a.role == "scalar" else named.get(a.name) for a in self.kernel.arguments]
        signature = self.kernel._signatures.choose(
            tuple(None if a is None else dtype_text(a.dtype) for a in arrays)
        )
        size: Any = self.size(*values) if self.size else None
        size = size if size is None or isinstance(size, Sequence) else (size,)
        like = next(array for array in arrays if array is not None)
        outputs = tuple(
            like.new_empty(
                self._shape(signature, position, arrays, size),
                dtype=getattr(self.torch, element_type(argument.type).dtype),
            )
            for position, argument in enumerate(signature.arguments)
            if argument.role == "output"
        )
        # A function or a table may give these shapes. The others follow from the extents.
        told = self.size or self.counted
        shapes = [getattr(v, "shape", v) for v in (*values, *outputs)] if told else None
        add_to_key(self.name, signature.arguments, signature.extents, shapes)
        shorten_inductors_log()
        return outputs[0] if len(outputs) == 1 else outputs or None

    @staticmethod
    def _shape(signature: Signature, position: int, arrays: list[Any], size: Any) -> Sequence[Any]:
        extents = signature.extents[position]
        if not (extents.counted or (extents.gives_size and size is not None)):
            shapes = [None if array is None else array.shape for array in arrays]
            return signature.shape(position, shapes, size or ())
        length = signature.length(position, [int(extent) for extent in size])
        if length < 0:
            name = signature.arguments[position].name
            raise InvalidArgumentError(f"the length of '{name}' is known only at the tuned sizes")
        return (length,)


def free_name(torch: Any, kernel: Kernel, name: str | None) -> str:
    """A notebook's cell may run twice, so a kernel's own name gets a number if it is taken."""
    taken = getattr(torch.ops, NAMESPACE)
    if name is None:
        stem = identifier(kernel.name)
        names = itertools.chain([stem], (f"{stem}_{n}" for n in itertools.count(2)))
        return next(candidate for candidate in names if not hasattr(taken, candidate))
    if not isinstance(name, str) or name != identifier(name):
        raise InvalidArgumentError(f"an operator's name is an identifier, not {name!r}")
    if hasattr(taken, name):
        raise InvalidArgumentError(f"torch.ops.{NAMESPACE}.{name} exists; choose another name")
    return name


def find_gradient(operator: Operator, backward: object) -> Gradient | None:
    if backward is None:
        return None
    if operator.changed:
        raise InvalidArgumentError(
            f"'{operator.kernel.name}' changes '{operator.changed[0]}' in place, and PyTorch takes "
            "no backward for such an operator; make the result an output"
        )
    if isinstance(backward, Kernel):
        return of_kernel(operator.kernel, backward, torch_op)
    if callable(backward):
        return of_function(operator.kernel, backward)
    raise TypeError(f"backward must be a Kernel or a function, not {type(backward).__name__}")


def torch_op(
    kernel: Kernel,
    backward: Kernel | Callable[..., Any] | None = None,
    *,
    name: str | None = None,
    size: Callable[..., Size] | None = None,
) -> Any:
    """Returns torch.ops.gridtune.NAME.default, which takes the arguments that are not outputs.

    `backward` asks by name for the kernel's arguments, and as `dy` for the gradient of an output
    `y`. A kernel gives the gradient of an input `x` as its output `dx`. A function returns one for
    each input tensor, in order. `size` works out the size from the operator's arguments, for a
    kernel whose inputs do not tell it.
    """
    if not isinstance(kernel, Kernel):
        raise TypeError(f"torch_op takes a Kernel from load(), not {type(kernel).__name__}")
    if size is not None and not callable(size):
        raise TypeError(f"size must be a function of the operator's arguments, not {size!r}")
    kernel._signatures.check_open()
    return register(uuid.uuid4().hex, kernel, backward, name, size)


def register(
    token: str, kernel: Kernel, backward: object, name: str | None, size: Callable[..., Size] | None
) -> Any:
    torch: Any = importlib.import_module("torch")
    operator = Operator(torch, kernel, size)
    with LOCK:
        gradient = find_gradient(operator, backward)
        operator.name = name = free_name(torch, kernel, name)
        library = torch.library.Library(NAMESPACE, "FRAGMENT")
        library.define(name + operator.schema, tags=(torch.Tag.pt2_compliant_tag,))
        op = getattr(getattr(torch.ops, NAMESPACE), name).default
        # For every device, so that a tensor on the wrong one gets the kernel's own error.
        library.impl(name, operator.run, "CompositeExplicitAutograd")
        for key in NOT_DENSE:
            library.impl(name, kernel, key)
        for key in ("Conjugate", "Negative") if operator.changed else ():
            library.impl(name, functools.partial(operator.run_resolved, op), key)
        library.impl(name, Autograd(torch, op, kernel, gradient), "Autograd", with_keyset=True)
        torch.library.register_fake(op, operator.trace, lib=library)
        check_scalars(torch, op, kernel)
        attach_autocast(torch, op, library, kernel)
        op.__reduce_ex__ = lambda _protocol: (restore, (token, kernel, backward, name, size))
        OPERATORS[token] = op, library
    return op


def restore(
    token: str, kernel: Kernel, backward: object, name: str, size: Callable[..., Size] | None
) -> Any:
    """Unpickles an operator. Its name may be another's in this process."""
    with LOCK:
        if token in OPERATORS:
            return OPERATORS[token][0]
        taken = hasattr(getattr(importlib.import_module("torch").ops, NAMESPACE), name)
        return register(token, kernel, backward, None if taken else name, size)
