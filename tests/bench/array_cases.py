"""The row and layout cases: their scripts, their arrays and what they compute."""

import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import torch
from torch.nn import functional

HERE = Path(__file__).parent
EXAMPLES = HERE.parent.parent / "lua" / "examples"
BF16, F32, EPS = torch.bfloat16, torch.float32, 1e-5


class Kind(NamedTuple):
    name: str  # in the database
    inputs: Callable  # their shapes, from the case's
    eager: Callable
    arguments: Callable = lambda *arrays: arrays  # of gridtune's kernel, less the output
    size: Callable = lambda shape: shape


def with_weight(shape):
    return [shape, shape[-1:]]


def with_eps(x, weight):
    return x, weight, EPS


def swiglu(x):
    gate, up = x.chunk(2, -1)
    return functional.silu(gate) * up


KINDS = {
    "softmax": Kind("softmax", lambda s: [s], lambda x: torch.softmax(x, -1)),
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
    "swiglu": Kind(
        "swiglu", lambda s: [s], swiglu, lambda x: x.chunk(2, -1), lambda s: (s[0], s[1] // 2)
    ),
    "add transposed": Kind("add_transposed", lambda s: [s, s[::-1]], lambda x, t: x + t.T),
    "transpose": Kind("array_transpose", lambda s: [s], lambda x: x.T.contiguous()),
    "nchw to nhwc": Kind(
        "nchw_to_nhwc", lambda s: [s], lambda x: x.permute(0, 2, 3, 1).contiguous()
    ),
}


class Case(NamedTuple):
    kind: str
    shape: tuple
    dtype: torch.dtype = BF16

    @property
    def type(self):
        return "bf16" if self.dtype == BF16 else "f32"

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


def tune(cases, *options, env=None):
    """Of one kind and type. Returns the seconds that it took."""
    kind = KINDS[cases[0].kind]
    example = EXAMPLES / f"{kind.name}.lua"
    script = (
        [example, "-D", f"type={cases[0].type}"]
        if example.exists()
        else [HERE / "arrays.lua", "-D", f"case={kind.name}"]
    )
    sizes = ",".join("x".join(map(str, kind.size(case.shape))) for case in cases)
    started = time.monotonic()
    subprocess.run(["gridtune", "run", *script, "--sizes", sizes, *options], check=True, env=env)
    return time.monotonic() - started


def launcher(case, kernel):
    """Like the peers, it allocates its output."""
    kind = KINDS[case.kind]
    shape = kind.eager(
        *(torch.empty(s, dtype=case.dtype, device="meta") for s in kind.inputs(case.shape))
    ).shape

    def launch(*inputs):
        output = inputs[0].new_empty(shape)
        kernel(*kind.arguments(*inputs), output)
        return output

    return launch
