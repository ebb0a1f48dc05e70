"""What a compiled graph's wrapper holds: its nodes, which are tuned when the first runs."""

from __future__ import annotations

import contextlib
import fcntl
import functools
import hashlib
import json
import os
import tempfile
import threading
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from torch._inductor.runtime.runtime_utils import cache_dir

from .. import _child, _compiled
from .._backend import Options
from .._compiled import CompiledKernel
from .._database import load
from .._kernel import Kernel
from .._native import Error
from . import trial
from .launch import Layout, Place, launcher

LAST_RESORT = 8  # configs for a reduction that the time did not reach, since Triton is slow on it
NEGLIGIBLE = 0.02  # of the bytes that a graph moves
LOCK = threading.RLock()


class Call:
    """A node at one size. After its first run, `run` is the very function that serves it."""

    def __init__(self, node: Node, *sizes: int) -> None:
        self.node, self.sizes = node, sizes
        self.run: Callable[..., object] = self._settle

    def _settle(self, *args: Any, stream: int) -> object:
        node, triton = self.node, self.node.graph.names[self.node.row.node].run
        if node.is_waiting and trial.is_capturing():
            return triton(*args, stream=stream)
        layout = node.layout_at(*self.sizes)
        with LOCK:
            if node.is_waiting and 0 not in layout.size:
                node.graph.prepare()
                node.try_out(triton, layout, args, stream)
                if node.is_whole and node.row.runs != "gridtune":
                    warnings.warn(
                        f"gridtune does not run the long reduction {node.row.node}, since "
                        f"{node.row.reason}. Triton is slow on it unsplit, so compile with "
                        'options={"gridtune.split": True}',
                        stacklevel=1,
                    )
        self.run = triton
        with contextlib.suppress(RuntimeError):
            if (
                node.kernel
                and node.row.runs == "gridtune"
                and all(p.view(args).numel() for p in layout.places)
            ):
                self.run = functools.partial(_launch_or, launcher(node.kernel, layout), triton)
        return self.run(*args, stream=stream)


def _launch_or(
    ours: Callable[..., None], triton: Callable[..., object], *args: Any, stream: int
) -> None:
    """The library refuses a call before it launches anything."""
    try:
        ours(*args, stream=stream)
    except Error:
        triton(*args, stream=stream)


class Node:
    def __init__(
        self,
        graph: Graph,
        row: CompiledKernel,
        device: int,
        is_whole: bool,
        layout: Any,
        hints: Sequence[int],
    ) -> None:
        self.graph, self.row, self.device, self.is_whole = graph, row, device, is_whole
        self._layout, self.hints = layout, hints
        self.kernel: Kernel | None = None
        self.is_waiting = True
        self.traffic = 0  # the bytes of all its calls
        self.at = functools.lru_cache(maxsize=256)(functools.partial(Call, self))

    def layout_at(self, *sizes: int) -> Layout:
        size, places, scalars, slabs = self._layout(*sizes)
        return Layout(size, [Place(*place) for place in places], scalars, slabs)

    def load(self) -> bool:
        """Whether it is tuned for this very GPU. If not, it may have borrowed another's results."""
        try:
            self.kernel = load(str(self.row.name), db=self.graph.options.db, device=self.device)
            self.row.db = self.kernel._source.db
            return self.kernel.query(self.layout_at(*self.hints).size).match != "borrowed"
        except Error:
            return False

    def try_out(
        self, triton: Callable[..., object], layout: Layout, args: tuple[Any, ...], stream: int
    ) -> None:
        row, self.is_waiting = self.row, False
        if not self.kernel:
            return
        try:
            for place in layout.places:
                place.view(args)
            ours = launcher(self.kernel, layout)
            row.reason, spare = trial.compare(triton, ours, layout, args, stream, self.is_whole)
            launches = [
                functools.partial(launch, *spare, stream=stream) for launch in (triton, ours)
            ]
            if not row.reason:
                row.triton_us, row.gridtune_us = times = trial.race(list(launches), self.device)
                row.runs, row.reason = (
                    ("gridtune", "") if times[1] < times[0] else ("triton", "it is slower")
                )
        except RuntimeError as error:  # as when the copies do not fit in memory
            row.reason = f"it could not be checked: {str(error).splitlines()[0]}"


class Graph:
    def __init__(self, names: dict[str, Any], **options: Any) -> None:
        """`names` are the wrapper's globals, among which Triton's kernels will be."""
        self.names, self.options = names, Options(**options)
        self.nodes: dict[object, Node] = {}
        self.is_prepared = False

    def add(
        self,
        triton: str,
        device: int,
        bytes: int | None = None,
        reason: str = "",
        name: str | None = None,
        script: str | None = None,
        is_whole: bool = False,
        layout: Any = None,
        hints: Sequence[int] = (),
    ) -> Node:
        """A kernel that the graph calls in several places is one node."""
        code = layout and (layout.__code__.co_code, layout.__code__.co_consts)
        if (key := (triton, name, code)) not in self.nodes:
            row = CompiledKernel(
                triton, bytes, name=name, script=script, reason=reason or "it has not run yet"
            )
            self.nodes[key] = Node(self, row, device, is_whole, layout, hints)
            _compiled.ROWS.append(row)
        self.nodes[key].traffic += bytes or 0
        if script and self.options.scripts:
            os.makedirs(self.options.scripts, exist_ok=True)
            Path(self.options.scripts, f"{name}.lua").write_text(script)
        return self.nodes[key]

    def _worthwhile(self) -> list[Node]:
        """The nodes to tune, largest first. Each takes about as long, however little it moves."""
        nodes = sorted((n for n in self.nodes.values() if n.row.script), key=lambda n: n.traffic)
        spare = NEGLIGIBLE * sum(node.traffic for node in nodes) if self.options.min_bytes else -1
        for node in [node for node in nodes if not node.is_whole]:
            if (spare := spare - node.traffic) >= 0:
                node.row.reason = "it is too small to matter beside the others"
                nodes.remove(node)
        return nodes[::-1]

    def prepare(self) -> None:
        """Processes that share a database take turns, so only one of them tunes."""
        if self.is_prepared:
            return
        self.is_prepared = True
        missing = [node for node in self._worthwhile() if not node.load()]
        if not missing:
            return
        db = self.options.db or os.environ.get("GRIDTUNE_DB", "")
        key = hashlib.sha256(os.fsencode(db and os.path.realpath(db))).hexdigest()[:16]
        with open(Path(cache_dir(), f"gridtune-{key}.lock"), "a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            missing = self._tune([node for node in missing if not node.load()], self.options.budget)
            if isinstance(self.options.budget, str):
                self._tune([node for node in missing if node.is_whole], LAST_RESORT)

    def _tune(self, nodes: list[Node], budget: int | str | None) -> list[Node]:
        """Returns those that still have no kernel."""
        for device in {node.device for node in nodes}:
            scripts = {str(n.row.name): str(n.row.script) for n in nodes if n.device == device}
            trial.wait_for(device)  # or the step's own work would be timed with the variants
            flags = [
                f"--{key}={value}"
                for key, value in {
                    "db": self.options.db,
                    "device": device,
                    "budget": budget,
                }.items()
                if value is not None
            ]
            failures = _run(scripts, flags, self.options.progress)
            for node in nodes:
                if node.device == device and not node.load() and not node.kernel:
                    why = failures.get(str(node.row.name), "its results do not load")
                    node.row.reason = f"it was not tuned: {why}"
        return [node for node in nodes if not node.kernel]


def _run(scripts: dict[str, str], flags: list[str], progress: bool | None) -> dict[str, str]:
    """One run of the tuner. Returns why each that failed did so."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{name}.lua") for name in scripts]
        for path in paths:
            path.write_text(scripts[path.stem])
        try:
            _child.run(
                ["run", *map(str, paths), *flags, "--json"], _child.Console(progress, quiet=True)
            )
        except Error as error:
            if not isinstance(error, _child.TuningError):
                warnings.warn(
                    f"gridtune cannot tune, so Inductor's kernels run: {error}", stacklevel=1
                )
            told = json.loads(getattr(error, "output", b"") or "{}").get("scripts", ())
            errors = {Path(item["script"]).stem: item["error"] for item in told}
            return {
                name: (errors.get(name) or str(error)).replace(f"{folder}/", "").splitlines()[0]
                for name in scripts
            }
    return {}
