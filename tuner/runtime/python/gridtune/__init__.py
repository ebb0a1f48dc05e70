"""Query the kernels that gridtune has tuned, and launch them on PyTorch tensors or CuPy arrays."""

from ._answer import Answer
from ._database import Database, load, query
from ._kernel import Argument, Kernel
from ._native import Error, InvalidArgumentError, NoGpuError, NotFoundError, UnverifiedError
from ._torch_op import torch_op

__all__ = [
    "Answer",
    "Argument",
    "Database",
    "Error",
    "InvalidArgumentError",
    "Kernel",
    "NoGpuError",
    "NotFoundError",
    "UnverifiedError",
    "load",
    "query",
    "torch_op",
]
