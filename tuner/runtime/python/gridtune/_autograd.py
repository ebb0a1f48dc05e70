"""Ties an operator to autograd. A derivative that its backward cannot give is an error."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

from ._compile_cache import add_to_key, dynamo_is_trying, traced
from ._frameworks import refuse_tangent
from ._gradients import Gradient, flows, names
from ._kernel import Kernel
from ._native import Error, InvalidArgumentError
from ._recompile import guard

NAMESPACE = "gridtune"


@functools.cache
def refusal(torch: Any) -> tuple[Any, object]:
    """An operator that stands for a missing gradient in compiled code, and its library.

    The compiler traces a backward pass whether or not one will run, so the error must wait. It also
    gives zeros to an output that the loss does not use, and for those the answer is known.
    """

    def run(grads: list[Any], why: str) -> Any:
        if any(grad.any() for grad in grads):
            raise Error(why)
        return zero(grads, why)

    def zero(grads: list[Any], _why: str) -> Any:
        return grads[0].new_zeros((), dtype=torch.float32)

    library = torch.library.Library(NAMESPACE, "FRAGMENT")
    tags = [torch.Tag.cudagraph_unsafe] if hasattr(torch.Tag, "cudagraph_unsafe") else []
    library.define("_refuse(Tensor[] grads, str why) -> Tensor", tags=tags)
    library.impl("_refuse", run, "CompositeExplicitAutograd")
    torch.library.register_fake(f"{NAMESPACE}::_refuse", zero, lib=library)
    return getattr(torch.ops, NAMESPACE)._refuse.default, library


class Autograd:
    """What an operator does at PyTorch's Autograd key.

    torch.library.register_autograd would drop a tangent without a word, and takes no operator that
    changes a tensor.
    """

    def __init__(self, torch: Any, op: Any, kernel: Kernel, gradient: Gradient | None) -> None:
        self.torch, self.op, self.name, self.gradient = torch, op, kernel.name, gradient
        self.refuse = refusal(torch)[0]
        self.inputs = names(kernel, "input", "inout", "scalar")
        self.outputs, self.changed = names(kernel, "output"), names(kernel, "inout")
        takes, gives = (gradient.takes, gradient.gives) if gradient else ([], [])
        self.saved = [name for name in names(kernel, "input", "output") if name in takes]
        self.scalars = [name for name in names(kernel, "scalar") if name in takes]
        self.flows = {d: name for d, name in flows(kernel).items() if d in takes}
        self.constant = [n for n in self.outputs if gradient and n not in self.flows.values()]
        self.missing = [name for name in names(kernel, "input") if name not in gives]
        # Zeros may have to stand for the gradients of these.
        self.measured = self.missing + (list(self.flows.values()) if len(self.flows) > 1 else [])
        methods = {"forward": staticmethod(self.forward), "backward": staticmethod(self.backward)}
        self.function: Any = type(op._opname, (torch.autograd.Function,), methods)

    def __call__(self, keys: Any, *values: Any) -> Any:
        torch = self.torch
        if torch.autograd.forward_ad._current_level >= 0:
            for name, value in zip(self.inputs, values, strict=True):
                refuse_tangent(torch, self.name, name, value)
        if not (torch.is_grad_enabled() and torch._C._any_requires_grad(*values)):
            return self.below(keys, values)
        if self.changed:
            raise InvalidArgumentError(
                f"'{self.name}' changes '{self.changed[0]}' in place and has no gradient; "
                "call it under torch.no_grad(), or detach its tensors"
            )
        if torch._C._are_functorch_transforms_active():
            raise Error(f"'{self.name}' has no gradient under torch.func; use torch.autograd.grad")
        result = self.function.apply(*values, keys)
        outputs = result if len(self.outputs) > 1 else (result,)
        if self.gradient and dynamo_is_trying():
            self.show_to_compiler(self.gradient, (*values, *outputs))
        if not self.constant:
            return result
        # The saved ones stay in the graph, so that a second derivative through them is noticed.
        pairs = zip(self.outputs, outputs, strict=True)
        return tuple(value.detach() if name in self.constant else value for name, value in pairs)

    def below(self, keys: Any, values: Sequence[Any]) -> Any:
        with self.torch._C._AutoDispatchBelowAutograd():
            return self.op.redispatch(keys & self.torch._C._after_autograd_keyset, *values)

    def show_to_compiler(self, gradient: Gradient, values: Sequence[Any]) -> None:
        named = dict(zip(self.inputs + self.outputs, values, strict=True))
        named |= {d: self.torch.empty_like(named[name]) for d, name in self.flows.items()}
        code = traced(self.torch, gradient.compute, [named[name] for name in gradient.takes])
        add_to_key(str(self.op), gradient.takes, gradient.gives, code)
        if gradient.function:
            guard(self.op._opname, gradient.function)

    def forward(self, ctx: Any, *given: Any) -> Any:
        *inputs, keys = given
        result = self.below(keys, inputs)
        outputs = result if len(self.outputs) > 1 else (result,)
        values = dict(zip(self.inputs + self.outputs, (*inputs, *outputs), strict=True))
        ctx.save_for_backward(*(values[name] for name in self.saved))
        ctx.scalars = {name: values[name] for name in self.scalars}
        ctx.forms = {name: (values[name].shape, values[name].dtype) for name in self.measured}
        ctx.set_materialize_grads(False)  # each array of zeros costs a launch
        return result

    def backward(self, ctx: Any, *grads: Any) -> tuple[Any, ...]:
        arrived = {n: grad for n, grad in zip(self.outputs, grads, strict=True) if grad is not None}
        for name in self.constant:
            if name in arrived:
                raise Error(
                    f"a second derivative of '{self.name}' passes through its output '{name}', "
                    f"but its backward takes no 'd{name}'"
                )
        found: dict[str, Any] = {}
        for name in self.missing if arrived else ():
            if ctx.needs_input_grad[self.inputs.index(name)]:
                found[name] = self.lack(name, list(arrived.values())).expand(ctx.forms[name][0])
        if self.gradient and arrived:
            found |= self.compute(self.gradient, ctx, arrived)
        return (*(found.get(name) for name in self.inputs), None)

    def lack(self, name: str, grads: list[Any]) -> Any:
        why = f"'{self.name}' has no gradient; give torch_op a backward"
        if self.gradient:
            why = (
                f"'{name}' requires a gradient, but {self.gradient.title} has no output 'd{name}'; "
                "give a function as the backward, or detach it"
            )
        if not self.torch._subclasses.fake_tensor.is_fake(grads[0]):
            raise Error(why)
        return self.refuse(grads, why)

    def compute(self, gradient: Gradient, ctx: Any, arrived: dict[str, Any]) -> dict[str, Any]:
        title, takes, gives, compute, _ = gradient
        values = dict(zip(self.saved, ctx.saved_tensors, strict=True)) | ctx.scalars
        for d, name in self.flows.items():
            if name not in arrived:
                shape, dtype = ctx.forms[name]
                arrived[name] = next(iter(arrived.values())).new_zeros(shape, dtype=dtype)
            values[d] = arrived[name]
        results = compute(*(values[name] for name in takes))
        results = results if isinstance(results, tuple | list) else (results,)
        if len(results) != len(gives):
            raise Error(
                f"{title} must return a gradient or None for each of ({', '.join(gives)}), but "
                f"returned {len(results)}"
            )
        return dict(zip(gives, results, strict=True))


def check_scalars(torch: Any, op: Any, kernel: Kernel) -> None:
    """The dispatcher would turn a tensor into a number, and so drop its gradient unseen."""
    inputs, scalars = names(kernel, "input", "inout", "scalar"), names(kernel, "scalar")
    positions = [inputs.index(name) for name in scalars]

    def check(name: str, value: Any) -> None:
        for part in value if isinstance(value, list | tuple) else (value,):
            if isinstance(part, torch.Tensor) and part.requires_grad and torch.is_grad_enabled():
                raise InvalidArgumentError(
                    f"'{name}' requires a gradient, but is a scalar of '{kernel.name}'; detach it, "
                    "or make it an input with dims = {}"
                )
            refuse_tangent(torch, kernel.name, name, part)

    def checked(dispatch: Any, *values: Any, **named: Any) -> Any:
        for i in positions:
            value = values[i] if i < len(values) else named.get(inputs[i])
            if type(value) is not float:
                check(inputs[i], value)
        return dispatch(*values, **named)

    for entry in (op, op.overloadpacket) if scalars else ():
        entry._op = functools.wraps(entry._op)(functools.partial(checked, entry._op))
        torch.jit._builtins._register_builtin(entry._op, op.name())  # as the one that it replaces
