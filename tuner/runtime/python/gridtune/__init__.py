"""Tune CUDA kernels, query the winners, and launch them on PyTorch tensors or CuPy arrays."""

from ._answer import Answer
from ._child import TuningError
from ._database import Database, load, query
from ._kernel import Argument, Kernel
from ._native import Error, InvalidArgumentError, NoGpuError, NotFoundError, UnverifiedError
from ._torch_op import torch_op
from ._tune import MismatchError, tune
from ._tuned import Result, TunedKernel

__all__ = [
    "Answer",
    "Argument",
    "Database",
    "Error",
    "InvalidArgumentError",
    "Kernel",
    "MismatchError",
    "NoGpuError",
    "NotFoundError",
    "Result",
    "TunedKernel",
    "TuningError",
    "UnverifiedError",
    "load",
    "query",
    "torch_op",
    "tune",
]
