"""The cases of arrays.py: their scripts, their arrays and what they compute."""

import functools
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import torch
from torch.nn import functional

HERE = Path(__file__).parent
BF16, F32, F64 = torch.bfloat16, torch.float32, torch.float64
EPS, DROPPED = 1e-5, 0.1


class Kind(NamedTuple):
    name: str  # in the database
    inputs: Callable  # their shapes, from the case's
    eager: Callable
    arguments: Callable = lambda *arrays: arrays  # of gridtune's kernel, less the output
    size: Callable = lambda shape: shape


def alone(shape):
    return [shape]


def padded(shape):
    return [tuple(extent + 2 for extent in shape)]


def with_weight(shape):
    return [shape, shape[-1:]]


def with_eps(x, weight):
    return x, weight, EPS


def swiglu(x):
    gate, up = x.chunk(2, -1)
    return functional.silu(gate) * up


def star5(x):
    return x[:-2, 1:-1] + x[2:, 1:-1] + x[1:-1, :-2] + x[1:-1, 2:] - 4 * x[1:-1, 1:-1]


def star7(x):
    m = slice(1, -1)
    across = x[:-2, m, m] + x[2:, m, m] + x[m, :-2, m] + x[m, 2:, m]
    return across + x[m, m, :-2] + x[m, m, 2:] - 6 * x[m, m, m]


def dropout(x):
    return functional.dropout(x, DROPPED)


@functools.cache
def seed():
    return torch.tensor([20261225], device="cuda").view(torch.uint64)


def with_mask(x):
    return x, seed(), DROPPED, torch.empty_like(x, dtype=torch.bool)


KINDS = {
    "softmax": Kind("softmax", alone, lambda x: torch.softmax(x, -1)),
    "rms": Kind("rms", with_weight, lambda x, w: functional.rms_norm(x, w.shape, w, EPS), with_eps),
    "layer": Kind(
        "layer", with_weight, lambda x, w: functional.layer_norm(x, w.shape, w, None, EPS), with_eps
    ),
    "bias gelu": Kind("broadcast_gelu", with_weight, lambda x, b: functional.gelu(x + b)),
    "nchw scale": Kind(
        "nchw_scale",
        lambda s: [s, s[1:2], s[1:2]],
        lambda x, s, b: torch.relu(x * s[:, None, None] + b[:, None, None]),
    ),
    "swiglu": Kind("swiglu", alone, swiglu, lambda x: x.chunk(2, -1), lambda s: (s[0], s[1] // 2)),
    "add transposed": Kind("add_transposed", lambda s: [s, s[::-1]], lambda x, t: x + t.T),
    "transpose": Kind("array_transpose", alone, lambda x: x.T.contiguous()),
    "nchw to nhwc": Kind("nchw_to_nhwc", alone, lambda x: x.permute(0, 2, 3, 1).contiguous()),
    "column sum": Kind("column_sum", alone, lambda x: x.sum(0)),
    "channel sum": Kind("channel_sum", alone, lambda x: x.sum((0, 2, 3))),
    "argmax": Kind("argmax", alone, lambda x: x.argmax(-1)),
    "cumsum": Kind("flat_cumsum", alone, lambda x: x.cumsum(0)),
    "row cumsum": Kind("cumsum", alone, lambda x: x.cumsum(1)),
    "column cumsum": Kind("column_cumsum", alone, lambda x: x.cumsum(0)),
    "star5": Kind("star5", padded, star5),
    "star7": Kind("star7", padded, star7),
    "dropout": Kind("dropout", alone, dropout, lambda x: (x, seed(), DROPPED)),
    # PyTorch always stores a mask, so this is the one that moves the same bytes.
    "masked dropout": Kind("masked_dropout", alone, dropout, with_mask),
}


class Case(NamedTuple):
    kind: str
    shape: tuple
    dtype: torch.dtype = BF16

    @property
    def type(self):
        return {BF16: "bf16", F32: "f32", F64: "f64"}[self.dtype]

    def __str__(self):
        return f"{self.kind} {self.type} {'x'.join(map(str, self.shape))}"

    def make_inputs(self):
        shapes = KINDS[self.kind].inputs(self.shape)
        return [torch.empty(s, dtype=self.dtype, device="cuda").normal_() for s in shapes]


SHAPES = [
    (8, 4096),
    (128, 4096),
    (4096, 768),
    (262144, 64),
    (16384, 4096),
    (4096, 16384),
    (32, 131072),
    (1024, 131072),
]
ROW_CASES = [
    *(Case(kind, shape) for kind in ("softmax", "rms") for shape in SHAPES),
    Case("softmax", (65536, 197)),
    Case("softmax", (2048, 50257)),
    Case("softmax", (16384, 4096), F32),
    *(Case("layer", shape) for shape in SHAPES[2:5]),
]
SMALLEST = [case for case in ROW_CASES if case.shape in SHAPES[:2]]
LAYOUT_CASES = [
    Case("bias gelu", (16384, 4096)),
    Case("nchw scale", (128, 256, 55, 55)),
    Case("swiglu", (4096, 22016)),
    Case("add transposed", (8192, 8192)),
    Case("transpose", (8191, 8193), F32),
    Case("nchw to nhwc", (256, 3, 224, 224)),
]
SCAN_CASES = [
    Case("cumsum", (67108864,), F32),
    Case("row cumsum", (8192, 4096), F32),
    Case("row cumsum", (32, 131072), F32),
    Case("column cumsum", (8192, 4096), F32),
]
AXIS_CASES = [
    *(Case("column sum", shape) for shape in ((16384, 4096), (1048576, 64), (4096, 768))),
    Case("column sum", (16777216, 3), F32),
    Case("channel sum", (128, 256, 55, 55)),
    Case("argmax", (32, 131072)),
    Case("argmax", (2048, 50257)),
    *SCAN_CASES,
    Case("star5", (8192, 8192), F32),
    Case("star7", (512, 512, 512), F32),
    Case("star7", (384, 384, 384), F64),
]
DROPOUT_CASES = [
    Case(kind, (16384, 4096), dtype)
    for kind in ("dropout", "masked dropout")
    for dtype in (BF16, F32)
]
GROUPS = {"row": ROW_CASES, "layout": LAYOUT_CASES, "axis": AXIS_CASES, "dropout": DROPOUT_CASES}


class Version(NamedTuple):
    """A way to build the cases' kernels."""

    program: str = "gridtune"
    root: Path = HERE.parent.parent  # the checkout whose scripts it takes
    fast_math: str = "nil"
    db: str | None = None


DEFAULT = Version()


def versions():
    """BASELINE is the program in the build folder of another checkout, with its own defaults."""
    folder, baseline = Path(os.environ["GRIDTUNE_DB"]).parent, os.environ.get("BASELINE")
    found = {"gridtune": DEFAULT, "fast_math": Version(fast_math="true", db=f"{folder}/fast.db")}
    if baseline:
        root = Path(baseline).parents[1]
        found["baseline"] = Version(baseline, root, "script.fast_math", f"{folder}/baseline.db")
    return found


def from_empty_caches(folder: str | Path) -> dict[str, str]:
    """The environment of a tuner that finds no compiled code and no results."""
    empty = tempfile.mkdtemp(dir=folder)
    return os.environ | {
        "GRIDTUNE_CACHE": f"{empty}/cache",
        "GRIDTUNE_DB": f"{empty}/results.db",
        "CUDA_CACHE_PATH": f"{empty}/cuda",
    }


def tune(cases, *options, env=None, version=DEFAULT):
    """Of one kind and type. Returns the seconds that it took."""
    kind = KINDS[cases[0].kind]
    example = version.root / "lua" / "examples" / f"{kind.name}.lua"
    source = (example if example.exists() else version.root / "tests/bench/arrays.lua").read_text()
    sizes = ",".join("x".join(map(str, kind.size(case.shape))) for case in cases)
    words = ["-D", f"type={cases[0].type}", "--sizes", sizes, *options]
    words += ["-D", f"case={kind.name}"] * (not example.exists())
    words += ["--db", version.db] * bool(version.db)
    with tempfile.NamedTemporaryFile("w", suffix=".lua") as script:
        script.write(f"local script = (function() {source} end)()\n")
        script.write(f"script.fast_math = {version.fast_math}\nreturn script\n")
        script.flush()
        started = time.monotonic()
        subprocess.run([version.program, "run", script.name, *words], check=True, env=env)
        return time.monotonic() - started


def launcher(case, kernel):
    """Like the peers, it allocates its output."""
    kind = KINDS[case.kind]
    like = kind.eager(
        *(torch.empty(s, dtype=case.dtype, device="meta") for s in kind.inputs(case.shape))
    )

    def launch(*inputs):
        output = inputs[0].new_empty(like.shape, dtype=like.dtype)
        kernel(*kind.arguments(*inputs), output)
        return output

    return launch
