"""What the tests with PyTorch share. With the stand-in driver they use CPU tensors."""

import functools
import importlib
import os
import unittest
from typing import Any

import gridtune

torch: Any = importlib.import_module("torch")
ON_GPU = os.environ.get("ON_GPU") != "0"
DEVICE = "cuda" if ON_GPU else "cpu"
EPS = 1e-5
if not ON_GPU:
    importlib.import_module("python_mocks").disguise_torch()

load = functools.cache(gridtune.load)
needs_gpu = unittest.skipUnless(ON_GPU, "it needs a GPU")
torch.manual_seed(0)


def randn(*shape: int, grad: bool = False) -> Any:
    return torch.randn(shape, device=DEVICE, requires_grad=grad)


def rms_norm(x: Any, w: Any) -> Any:
    wide = x.float()
    return (wide * (wide.square().mean(-1, keepdim=True) + EPS).rsqrt() * w).to(x.dtype)


def close(got: Any, want: Any) -> None:
    slack = 2e-2 if got.dtype == torch.bfloat16 else 1e-4
    torch.testing.assert_close(got, want, rtol=slack, atol=slack)
