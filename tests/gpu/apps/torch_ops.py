"""gridtune.torch_op."""

import struct
import unittest
from typing import Any

from torch_common import EPS, close, load, needs_gpu, randn, rms_norm, torch

import gridtune
from gridtune import torch_op

input_gradient = torch_op(load("rmsnorm_dx"))


def both_gradients(x: Any, w: Any, rstd: Any, dy: Any) -> Any:
    return input_gradient(x, w, rstd, dy), (dy * x * rstd[..., None]).sum_to_size(w.shape)


rms = torch_op(load("rmsnorm"), backward=both_gradients)
rms_of_x = torch_op(load("rmsnorm"), backward=load("rmsnorm_dx"), name="rms_of_x")
rms_of_both = torch_op(load("rmsnorm"), backward=load("rmsnorm_backward"), name="rms_of_both")
add = torch_op(load("vadd"), backward=lambda dc: (dc, dc))
saxpy, total, turn = (torch_op(load(name)) for name in ("saxpy", "sum", "turn"))
add_rms = torch_op(load("add_rmsnorm"))


def check_gradients(function: Any, x: Any, w: Any) -> None:
    wanted = [tensor for tensor in (x, w) if tensor.requires_grad]
    dy, y, plain = randn(*x.shape), function(x, w), rms_norm(x, w)
    close(y, plain)
    grads = [torch.autograd.grad(result, wanted, dy) for result in (y, plain)]
    for got, want in zip(*grads, strict=True):
        close(got, want)


class Eager(unittest.TestCase):
    def test_opcheck(self) -> None:
        for op, values in (
            (rms, (randn(5, 64, grad=True), randn(64, grad=True), EPS)),
            (rms, (randn(64, 5).bfloat16().T, randn(64).bfloat16(), EPS)),
            (rms_of_x, (randn(5, 64, grad=True), randn(64), EPS)),
            (rms, (randn(2, 3, 64, grad=True), randn(64, grad=True), EPS)),
            (rms, (randn(3, 2, 64).transpose(0, 1), randn(64), EPS)),
            (add, (randn(3, 5, grad=True), randn(5, 3).T)),
            (saxpy, (2.0, randn(9), randn(9))),
            (total, (randn(9),)),
            (turn, (randn(3, 5), randn(7))),
        ):
            with self.subTest(op=op):
                torch.library.opcheck(op, values)

    def test_gradients(self) -> None:
        x, w = randn(5, 64, grad=True), randn(64, grad=True)
        check_gradients(lambda x, w: rms(x, w, EPS)[0], x, w)
        check_gradients(lambda x, w: rms_of_x(x, w, EPS)[0], x, w.detach())
        check_gradients(lambda x, w: rms_of_both(x, w, EPS)[0], randn(2, 3, 64, grad=True), w)
        self.assertFalse(rms(x, w, EPS)[1].requires_grad)

    def test_a_missing_gradient_is_an_error(self) -> None:
        x, w = randn(5, 64, grad=True), randn(64, grad=True)
        one = torch_op(load("vadd"), backward=lambda dc: dc)
        for words, result in (
            ("no output 'dw'", rms_of_x(x, w, EPS)[0]),
            ("'sum' has no gradient", total(x)),
            ("each of .a, b., but returned 1", one(x, x)),
        ):
            self.assertRaisesRegex(RuntimeError, words, result.sum().backward)
        self.assertRaisesRegex(ValueError, "no_grad", saxpy, 2, w, randn(64))
        with torch.no_grad():
            saxpy(2, randn(64), w)

    def test_own_kernel(self) -> None:
        weigh, x = load("weigh"), randn(1024)
        weigh.set_constant("weights", struct.pack("4f", 2, 2, 2, 2))
        self.assertRaisesRegex(TypeError, "give size=", torch_op, weigh)
        op = torch_op(weigh, size=lambda x: x.numel())
        close(op(x), 2 * x)
        torch.library.opcheck(op, (x,))

    def test_tensors_that_are_not_plain(self) -> None:
        x, w, residual = randn(5, 64), randn(64), randn(5, 64)
        want = residual - x
        close(add_rms(torch._neg_view(x), residual, w, EPS), rms_norm(want, w))
        close(residual, want)
        flagged = torch._neg_view(residual)
        self.assertRaisesRegex(ValueError, "'residual' is changed", add_rms, x, flagged, w, EPS)
        close(add(torch._neg_view(x), want), want - x)
        for wrong in (x.to_sparse(), x.to_sparse_csr(), torch.nested.nested_tensor([w, w])):
            self.assertRaisesRegex(ValueError, "'a' must be dense", add, wrong, wrong)

    def test_refusals(self) -> None:
        vadd = load("vadd")
        self.assertIs(torch.ops.gridtune.rmsnorm.default, rms)
        for words, kernel, backward in (
            ("takes 'grad', but 'vadd' can give only a, b, c, dc", vadd, lambda grad: grad),
            ("takes no gradient", vadd, lambda a: a),
            ("writes 'dx'", vadd, load("rmsnorm_backward")),
            ("in place", load("saxpy"), lambda dy: dy),
        ):
            self.assertRaisesRegex(gridtune.InvalidArgumentError, words, torch_op, kernel, backward)
        self.assertRaisesRegex(TypeError, "not str", torch_op, "vadd")
        self.assertRaisesRegex(TypeError, "a Kernel or a function", torch_op, vadd, 1)
        self.assertRaisesRegex(ValueError, "exists", torch_op, vadd, name="rms_of_x")
        self.assertRaisesRegex(ValueError, "identifier", torch_op, vadd, name="a b")


class Compiled(unittest.TestCase):
    def test_one_graph_serves_all_shapes(self) -> None:
        function = torch.compile(lambda x, w: rms(x, w, EPS)[0], fullgraph=True, dynamic=True)
        check_gradients(function, randn(5, 64, grad=True), randn(64, grad=True))
        with torch.compiler.set_stance("fail_on_recompile"):
            check_gradients(function, randn(9, 40, grad=True), randn(40, grad=True))

    def test_leading_dims_are_dynamic_too(self) -> None:
        function = torch.compile(lambda x, w: rms(x, w, EPS)[0], fullgraph=True, dynamic=True)
        check_gradients(function, randn(2, 5, 64, grad=True), randn(64, grad=True))
        with torch.compiler.set_stance("fail_on_recompile"):
            check_gradients(function, randn(3, 9, 40, grad=True), randn(40, grad=True))

    def test_leading_dims_that_do_not_fold_are_copied(self) -> None:
        x, w = randn(4, 6, 128), randn(64)
        for view in (x[..., :64], x[:, :3, :64], x[..., 64:].transpose(0, 1)):
            close(rms(view, w, EPS)[0], rms(view.contiguous(), w, EPS)[0])

    def test_inductor_does_not_spell_out_what_comes_before_an_operator(self) -> None:
        """That text doubles with each square here, as with each layer of a transformer."""
        op, x = torch_op(load("vadd")), randn(4, 4) / 4

        def function(x: Any) -> Any:
            for _ in range(4):
                x = x @ x
            return op(x, x)

        with self.assertLogs("torch._inductor.graph", "INFO") as logs:
            close(torch.compile(function, options={"fx_graph_cache": False})(x), function(x))
        fallbacks = [line for line in logs.output if op.name().replace("::", ".") in line]
        self.assertEqual([line.count("\n") for line in fallbacks], [1])

    def test_a_scalar_may_change(self) -> None:
        op = torch_op(load("rmsnorm"), backward=lambda eps, dy: (dy * eps, None))
        function = torch.compile(lambda x, w, eps: op(x, w, eps)[0], fullgraph=True, dynamic=True)
        x, w = randn(5, 64, grad=True), randn(64)
        for eps in (0.5, 3.0):
            close(function(x, w, eps), op(x, w, eps)[0])

    def test_a_change_in_place(self) -> None:
        def step(x: Any, y: Any) -> Any:
            saxpy(2.0, add(x, x), y)
            return total(y)

        x, y = randn(9), randn(9)
        want = y + 4 * x
        close(torch.compile(step, fullgraph=True)(x, y), want.sum())
        close(y, want)


@needs_gpu
class Graphs(unittest.TestCase):
    def test_a_captured_operator(self) -> None:
        x, w = randn(8, 64), randn(64)
        total(rms(x, w, EPS)[0])
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            s = total(rms(x, w, EPS)[0])
        x.copy_(randn(8, 64))
        graph.replay()
        close(s, rms_norm(x, w).sum())

    def test_reduce_overhead(self) -> None:
        """The first call warms up, the second records, and the others replay."""
        function = torch.compile(
            lambda x, w: rms_of_x(x, w, EPS)[0], fullgraph=True, mode="reduce-overhead"
        )
        for _ in range(4):
            torch.compiler.cudagraph_mark_step_begin()
            check_gradients(function, randn(8, 64, grad=True), randn(64))
        self.assertEqual(torch._dynamo.utils.counters["inductor"]["cudagraph_skips"], 0)
