"""What the tests of the torch.compile back end share. Import it before PyTorch."""

import importlib
import os
import unittest
from collections.abc import Callable
from typing import Any

import gridtune

ON_GPU = os.environ.get("ON_GPU") != "0"
standin: Any = None if ON_GPU else importlib.import_module("inductor_standin")
torch: Any = importlib.import_module("torch")
functional = torch.nn.functional
DEVICE = "cuda" if ON_GPU else "cpu"
OPTIONS = {
    "gridtune.min_bytes": 0,
    "gridtune.budget": int(os.environ.get("CONFIGS") or 1 + 2 * ON_GPU),
}
torch.manual_seed(0)


def randn(*shape: int, dtype: Any = torch.float32, grad: bool = False) -> Any:
    return torch.randn(shape, device=DEVICE).to(dtype).requires_grad_(grad)


def randint(low: int, end: int, *shape: int, dtype: Any = torch.int64) -> Any:
    return torch.randint(low, end, shape, device=DEVICE).to(dtype)


def compiled(function: Any, options: dict[str, Any] | None = None, **more: Any) -> Any:
    more = {"dynamic": False, "fullgraph": True} | more
    return torch.compile(function, backend="gridtune", options=OPTIONS | (options or {}), **more)


def close(got: Any, want: Any, slack: float = 1e-4) -> None:
    torch.testing.assert_close(got, want, rtol=slack, atol=slack, equal_nan=True)


def with_gradients(function: Callable[..., Any], inputs: tuple[Any, ...]) -> list[Any]:
    """On copies, which come last, since the function may change them."""
    copies = [x.detach().clone().requires_grad_(x.requires_grad) for x in inputs]
    torch.manual_seed(1)
    results = function(*copies)
    results = list(results) if isinstance(results, tuple | list) else [results]
    leaves, ends = ([x for x in some if x.requires_grad] for some in (copies, results))
    weights = [torch.arange(y.numel(), device=DEVICE).view(y.shape).cos().to(y.dtype) for y in ends]
    return [*results, *(torch.autograd.grad(ends, leaves, weights) if leaves else ()), *copies]


class Case(unittest.TestCase):
    def setUp(self) -> None:
        torch.compiler.reset()
        self.before = len(gridtune.compiled_kernels())

    def nodes(self) -> list[gridtune.CompiledKernel]:
        return list(gridtune.compiled_kernels()[self.before :])

    def all_passed(self, *allowed: str) -> str:
        """Each node agreed with Triton's, unless its reason is `allowed`. Returns their scripts."""
        for node in self.nodes():
            if not node.gridtune_us and not any(
                word in node.reason for word in (*allowed, "one element")
            ):
                self.fail(f"{node.node}: {node.reason}\n{node.script}")
        self.assertTrue(any(node.gridtune_us for node in self.nodes()))
        return "".join(node.script or "" for node in self.nodes())

    def agrees(
        self, function: Any, *inputs: Any, slack: float = 1e-4, allowed: str = "\0", **more: Any
    ) -> str:
        """With eager PyTorch, and so do its gradients."""
        close(
            with_gradients(compiled(function, **more), inputs),
            with_gradients(function, inputs),
            slack,
        )
        return self.all_passed(allowed)
