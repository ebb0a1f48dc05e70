"""All that touches Inductor's private interfaces. It changes only the objects of one compilation,
so plain torch.compile in the same process is as it was."""

from __future__ import annotations

import copy
import functools
import hashlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import sympy
from torch._inductor import compile_fx, config, custom_graph_pass
from torch._inductor.codegen.wrapper import KernelCallLine, pexpr
from torch._inductor.virtualized import V
from torch.fx import GraphModule
from torch.utils._sympy.functions import FloorDiv

from .._backend import Options
from .fused import Buffer, Expr, Fused, Part
from .script import write
from .translate import translate
from .values import CannotTranslateError

DEVICES = ("cuda",)


class SplitAfterAllError(Exception):
    """A reduction that was kept whole does not translate, and Triton is slow on it unsplit."""


class Chained:
    """A pass that runs the user's own first, and that puts `key` into the keys of the caches."""

    def __init__(
        self, theirs: Any, key: object, then: Callable[[Any], None] = lambda _: None
    ) -> None:
        self.theirs = list(theirs) if isinstance(theirs, list | tuple) else [theirs] * bool(theirs)
        self.key, self.then = key, then

    def __call__(self, subject: Any) -> Any:
        for other in self.theirs:
            subject = other(subject) or subject
        self.then(subject)
        return subject

    def uuid(self) -> object:
        """None turns the caches off, as a pass with no uuid does."""
        keys = [getattr(other, "uuid", lambda: None)() for other in self.theirs]
        return None if None in keys else (self.key, *keys)


class GraphPass(Chained, custom_graph_pass.CustomGraphPass):  # type: ignore[misc]
    pass


class SchedulerPass(Chained, getattr(custom_graph_pass, "CustomSchedulerPass", object)):  # type: ignore[misc]
    pass


def _hint(size: Expr) -> Expr:
    return sympy.sympify(size).xreplace(V.graph.sizevars.shape_env.backed_var_to_val)


def _hints(kernel: Any, lengths: list[Expr]) -> dict[Expr, int]:
    """The wrapper is sure to have the sizes of the kernel's own arguments, and of its buffers."""
    sizes = V.graph.sizevars
    passed = [sizes.inv_precomputed_replacements.get(s, s) for s in kernel.args.sizevars]
    symbols = set().union(
        *(sympy.sympify(e).free_symbols for e in (*passed, *kernel.numels.values(), *lengths))
    )
    values = sizes.shape_env.backed_var_to_val
    return {s: int(values[s]) for s in sorted(symbols, key=str) if s in values and s.is_integer}


def _describe(schedule: list[Any], kernel: Any) -> Fused:
    args, graph = kernel.args, V.graph
    order = [argument.name for argument in args.python_argdefs()[0]]
    simple = graph.sizevars.simplify
    # Inductor keeps an in-place argument even if it drops all the stores to it.
    dropped = set(kernel.inplaced_to_remove)
    in_place = [b for b in args.inplace_buffers.values() if hasattr(b, "inner_name")]
    written = {name for name in order if name.startswith("out_ptr")}
    written |= {b.inner_name for b in in_place if set(b.other_names[1:]) - dropped}

    def buffer(name: str) -> Buffer:
        real = graph.scheduler.mutation_real_name.get(name, name)
        inner = (
            args.inplace_buffers.get(real)
            or args.output_buffers.get(real)
            or args.input_buffers.get(real)
        )
        inner = getattr(inner, "inner_name", inner)
        if inner not in order or graph.is_unspec_arg(real) or name in dropped:
            return Buffer(None, None, 0)
        layout = graph.get_buffer(real).get_layout()
        length = 1 + sum(
            (n - 1) * stride for n, stride in zip(layout.size, layout.stride, strict=True)
        )
        return Buffer(order.index(inner), graph.get_dtype(name), simple(sympy.sympify(length)))

    def part(node: Any) -> Part:
        outer, inner = node.get_ranges()

        def run(handler: Any, indices: list[Expr]) -> None:
            with V.set_ops_handler(handler):
                node._body(indices[: len(outer)], indices[len(outer) :])

        return Part([simple(sympy.sympify(n)) for n in (*outer, *inner)], run)

    slab_count, slabs = len(getattr(kernel, "saved_partial_accumulate", ())), None
    if slab_count:
        (workspace,) = args.workspace_args
        slabs = Buffer(order.index(workspace.inner_name), workspace.dtype, simple(workspace.count))
    names = (*args.input_buffers, *args.output_buffers, *args.inplace_buffers)
    return Fused(
        rows=simple(sympy.sympify(kernel.features.numel)),
        length=simple(sympy.sympify(kernel.features.reduction_numel)),
        parts=[part(node) for node in schedule if hasattr(node, "_body")],
        buffer=buffer,
        written={p for p, name in enumerate(order) if name in written},
        hints=_hints(kernel, [buffer(name).length for name in names]),
        simplify=lambda expr, extents: graph.sizevars.simplify_with_ranges(
            graph.sizevars.remove_precomputed_replacements(expr), extents
        ),
        floor_divide=FloorDiv,
        in_python=lambda expr: pexpr(sympy.sympify(expr)),
        has_long_indices=kernel.index_dtype != "tl.int32",
        slabs=slabs,
        slab_count=slab_count,
    )


class Compilation:
    """Of one graph. `splits` has the shapes of the reductions that are left to Inductor."""

    def __init__(self, options: Options, splits: set[tuple[int, int]]) -> None:
        self.options, self.splits = options, splits
        self.kept_whole: set[tuple[int, int]] = set()
        self.count = 0

    def choices(self) -> Any:
        choices = copy.copy(V.choices)
        theirs, fuses = choices.reduction_split_factor, choices.can_fuse

        def split_factor(device: Any, length: int, rows: int, inner_reduction: bool) -> int:
            factor, shape = (
                int(theirs(device, length, rows, inner_reduction)),
                (int(rows), int(length)),
            )
            is_wanted = not self.options.split and 2 * rows * length >= self.options.min_bytes
            if factor == 1 or device.type not in DEVICES or not is_wanted or shape in self.splits:
                return factor
            self.kept_whole.add(shape)
            return 1

        def can_fuse(scheduler: Any, first: Any, second: Any, *rest: Any) -> bool:
            """What follows a whole reduction keeps its loops, unless it writes along the rows."""
            if first.is_reduction() and not second.is_reduction():
                shape, count = first.group[1], second.group[1][0]
                is_whole = tuple(map(_hint, shape)) in self.kept_whole and count != shape[0]
                if is_whole and not all(dep.is_contiguous() for dep in second.read_writes.writes):
                    return False
            return bool(fuses(scheduler, first, second, *rest))

        choices.reduction_split_factor, choices.can_fuse = split_factor, can_fuse
        return choices

    def after_fusion(self, nodes: list[Any]) -> None:
        for device in {node.get_device() for node in nodes} - {None}:
            if device.type in DEVICES:
                backend = V.graph.scheduler.get_backend(device)
                self._watch(getattr(backend, "_triton_scheduling", backend), device)

    def _watch(self, scheduling: Any, device: Any) -> None:
        define = scheduling.define_kernel

        def define_kernel(source: str, schedule: list[Any], kernel: Any, *rest: Any) -> str:
            name: str = define(source, schedule, kernel, *rest)
            callee = self._add_node(name, schedule, kernel, device)
            if callee:
                kernel.call_kernel = functools.partial(_call_instead, kernel.call_kernel, callee)
            return name

        scheduling.define_kernel = define_kernel

    def _add_node(self, triton: str, schedule: list[Any], kernel: Any, device: Any) -> str:
        """Puts it into the wrapper's header. Returns any callee for Triton's place."""
        nodes = [node for node in schedule if hasattr(node, "get_read_write_buffers_sizes")]
        origins = {
            origin.meta.get("original_aten")
            for n in nodes
            if n.node
            for origin in n.node.get_origins()
        }
        origin = ", ".join(sorted({str(op).split(".")[1] for op in origins if "." in str(op)}))
        facts: dict[str, object] = {"triton": triton, "device": device.index or 0}
        layout = callee = ""
        features = getattr(kernel, "features", None)
        shape = features and (_hint(features.numel), _hint(features.reduction_numel))
        is_whole = shape in self.kept_whole
        try:
            if type(kernel).__name__ != "TritonKernel" or config.triton.multi_kernel:
                raise CannotTranslateError("it is no plain loop")
            fused = _describe(schedule, kernel)
            done = translate(fused)
            facts |= {"bytes": _bytes(done), "is_whole": is_whole}
            written = write(done, f"The fused node of {origin or 'a loop'}.")
            if facts["bytes"] < self.options.min_bytes and not is_whole:  # type: ignore[operator]
                facts["reason"] = "it is too small to matter"
            else:
                facts |= {"name": written.name, "script": written.script}
                layout = f"layout={written.layout}, hints={list(fused.hints.values())}, "
                callee = f"gridtune_{self.count}.at({', '.join(map(str, fused.hints))})"
        except Exception as error:
            if is_whole and shape:
                self.splits.add(shape)
                raise SplitAfterAllError from None
            is_known = isinstance(error, CannotTranslateError)
            facts["reason"] = f"it does not translate: {error if is_known else repr(error)}"
        wrapper = V.graph.wrapper_code
        while hasattr(wrapper, "parent_wrapper"):
            wrapper = wrapper.parent_wrapper
        header = wrapper.header
        if not self.count:
            header.writeline("from gridtune._inductor.graph import Graph as GridtuneGraph")
            header.writeline(
                f"gridtune_graph = GridtuneGraph(globals(), **{self.options._asdict()!r})"
            )
        header.writeline(f"gridtune_{self.count} = gridtune_graph.add({layout}**{facts!r})")
        self.count += 1
        return callee


def _bytes(done: Any) -> int:
    """That it moves, roughly."""
    hint, buffers = done.loops.hint, dict[tuple[int, bool], float]()
    for array in done.arrays.values():
        count = min(
            hint(sympy.prod(axis.extent for axis in array.view.axes)), hint(done.loops.whole)
        )
        for stores in {bool(array.stored), not array.loaded}:
            key = array.view.position, stores
            buffers[key] = max(buffers.get(key, 0), count * array.dtype.itemsize)
    return int(sum(buffers.values()))


def _call_instead(
    call: Callable[..., None], callee: str, name: str, *rest: Any, **more: Any
) -> None:
    lines = V.graph.wrapper_code.lines
    start = len(lines)
    call(name, *rest, **more)
    for line in lines[start:]:
        if isinstance(line, KernelCallLine) and line.kernel_name == name:
            line.kernel_name = callee


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = getattr(error, "inner_exception", None) or error.__cause__


def _spare(module: Any) -> Any:
    """A copy that Inductor's passes leave as it was. It shares the constants."""
    spare = GraphModule(module, copy.deepcopy(module.graph))
    vars(spare).update(vars(module) | vars(spare), meta=dict(module.meta))
    for name, child in list(spare.named_children()):
        if isinstance(child, GraphModule):
            setattr(spare, name, _spare(child))
    return spare


def _compile_graph(options: Options, graph: Any, inputs: Any, **more: Any) -> Any:
    """Inductor calls this for the forward and, later, for the backward."""
    splits: set[tuple[int, int]] = set()
    while True:
        compilation, spare = Compilation(options, splits), _spare(graph)
        hook = SchedulerPass(config._post_fusion_custom_pass, "gridtune", compilation.after_fusion)
        try:
            with (
                V.set_choices_handler(compilation.choices()),
                config.patch(_post_fusion_custom_pass=hook),
            ):
                return compile_fx.compile_fx_inner(graph, inputs, **more)
        except Exception as error:
            if not any(isinstance(cause, SplitAfterAllError) for cause in _causes(error)):
                raise
        graph = spare


def compile_model(model: Any, inputs: Any, options: Options, inductor: Any) -> Any:
    """`inductor` is PyTorch's own back end, with the caller's mode and other options."""
    with config.patch(inductor.config):
        # These wrappers call no Python.
        if config.cpp_wrapper or config.fx_wrapper or config.triton.autotune_at_compile_time:
            return inductor(model, inputs)
        sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
        marker = GraphPass(
            config.post_grad_custom_post_pass,
            hashlib.sha256(sources + repr(options).encode()).hexdigest(),
        )
    patches = inductor.config | {"post_grad_custom_post_pass": marker}
    return compile_fx.compile_fx(model, inputs, functools.partial(_compile_graph, options), patches)
