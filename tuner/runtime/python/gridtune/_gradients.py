"""The backward of an operator. It names what it needs, and only that is saved."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any, NamedTuple

from ._kernel import Kernel
from ._native import Error, InvalidArgumentError


class Gradient(NamedTuple):
    title: str
    takes: list[str]  # the forward kernel's arguments, and "dy" for the gradient of its output "y"
    gives: list[str]  # the inputs whose gradients it returns
    compute: Callable[..., Any]


def names(kernel: Kernel, *roles: str) -> list[str]:
    return [argument.name for argument in kernel.arguments if argument.role in roles]


def flows(forward: Kernel) -> dict[str, str]:
    """From a gradient's name to its output. An argument that has the very name comes first."""
    own = {argument.name for argument in forward.arguments}
    return {f"d{name}": name for name in names(forward, "output") if f"d{name}" not in own}


def check_takes(forward: Kernel, title: str, takes: list[str]) -> None:
    known = [*(argument.name for argument in forward.arguments), *flows(forward)]
    for name in takes:
        if name not in known:
            raise InvalidArgumentError(
                f"{title} takes '{name}', but '{forward.name}' can give only {', '.join(known)}"
            )
    if not set(takes) & set(flows(forward)):
        raise InvalidArgumentError(
            f"{title} takes no gradient of an output, such as {' or '.join(flows(forward))}"
        )


def of_kernel(forward: Kernel, backward: Kernel, register: Callable[[Kernel], Any]) -> Gradient:
    title, takes = f"'{backward.name}'", names(backward, "input", "scalar")
    known = [f"d{name}" for name in names(forward, "input")]
    for name in names(backward, "output", "inout"):
        if name not in known or name in names(backward, "inout"):
            raise InvalidArgumentError(
                f"{title} writes '{name}', but as a backward it may have only the outputs "
                f"{', '.join(known)}; call it from a function instead"
            )
    check_takes(forward, title, takes)
    gives = [name[1:] for name in names(backward, "output")]
    return Gradient(title, takes, gives, register(backward))


def of_function(forward: Kernel, backward: Callable[..., Any]) -> Gradient:
    """A parameter with a default may have a name of its own."""
    title = f"the backward of '{forward.name}'"
    known = {argument.name for argument in forward.arguments} | set(flows(forward))
    parameters = inspect.signature(backward).parameters.values()
    takes = [p.name for p in parameters if p.name in known or p.default is p.empty]
    check_takes(forward, title, takes)

    def compute(*values: Any) -> Any:
        return backward(**dict(zip(takes, values, strict=True)))

    return Gradient(title, takes, names(forward, "input"), compute)


class Backward:
    """The two functions that torch.library.register_autograd takes."""

    def __init__(self, forward: Kernel, gradient: Gradient) -> None:
        self.gradient = gradient
        self.inputs, self.outputs = names(forward, "input", "scalar"), names(forward, "output")
        self.saved = [n for n in names(forward, "input", "output") if n in gradient.takes]
        self.scalars = [n for n in names(forward, "scalar") if n in gradient.takes]
        self.flows = {d: name for d, name in flows(forward).items() if d in gradient.takes}
        self.constant = [name for name in self.outputs if name not in self.flows.values()]

    def save(self, ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        outputs = output if len(self.outputs) > 1 else (output,)
        values = dict(zip(self.inputs + self.outputs, (*inputs, *outputs), strict=True))
        ctx.save_for_backward(*(values[name] for name in self.saved))
        ctx.scalars = {name: values[name] for name in self.scalars}
        ctx.mark_non_differentiable(*(values[name] for name in self.constant))
        ctx.set_materialize_grads(len(self.flows) > 1)  # each array of zeros costs a launch

    def run(self, ctx: Any, *grads: Any) -> tuple[Any, ...]:
        title, takes, gives, compute = self.gradient
        for name, needed in zip(self.inputs, ctx.needs_input_grad, strict=True):
            if needed and name not in gives:
                raise Error(
                    f"'{name}' requires a gradient, but {title} has no output 'd{name}'; give a "
                    "function as the backward, or detach it"
                )
        arrived = {d: grads[self.outputs.index(name)] for d, name in self.flows.items()}
        if all(grad is None for grad in arrived.values()):
            return (None,) * len(self.inputs)
        values = dict(zip(self.saved, ctx.saved_tensors, strict=True)) | ctx.scalars | arrived
        results = compute(*(values[name] for name in takes))
        results = results if isinstance(results, tuple | list) else (results,)
        if len(results) != len(gives):
            raise Error(
                f"{title} must return a gradient or None for each of ({', '.join(gives)}), but "
                f"returned {len(results)}"
            )
        found = dict(zip(gives, results, strict=True))
        return tuple(found.get(name) for name in self.inputs)


def attach(torch: Any, op: Any, library: Any, kernel: Kernel, gradient: Gradient | None) -> None:
    """With no gradient a backward pass fails, where PyTorch would only warn and leave it out."""

    def refuse(_ctx: Any, *_grads: Any) -> None:
        raise Error(f"'{kernel.name}' has no gradient; give torch_op a backward")

    if gradient is None:
        torch.library.register_autograd(op, refuse, lib=library)
    else:
        backward = Backward(kernel, gradient)
        torch.library.register_autograd(op, backward.run, setup_context=backward.save, lib=library)
