"""Calls with PyTorch's tensors: outputs, signatures, version counters and streams."""

import importlib
import unittest
from unittest import mock

from torch_common import EPS, close, load, needs_gpu, randn, rms_norm, torch

import gridtune


class Calls(unittest.TestCase):
    def test_outputs_in_each_type_and_layout(self) -> None:
        rms = load("rmsnorm")
        for dtype in (torch.float32, torch.bfloat16):
            wide, w = randn(70, 70).to(dtype), randn(64).to(dtype)
            for x in (wide[:5, :64].contiguous(), wide[:5, 1:65], wide[:64, :3].T, wide[:0, :64]):
                y, rstd = rms(x, w, EPS)
                close(y, rms_norm(x, w))
                close(rstd, (x.float().square().mean(-1) + EPS).rsqrt())
                self.assertTrue(y.is_contiguous())
        self.assertRaisesRegex(TypeError, "not float16.*it has", rms, wide.half(), w.half(), EPS)

    def test_outputs_are_ordinary_tensors(self) -> None:
        a = randn(3, 5)
        c = load("vadd")(a, a)
        close(c, a + a)
        close(load("sum")(a), a.sum())
        self.assertEqual(c.resize_(1000).shape, (1000,))

    def test_a_write_is_seen_by_autograd(self) -> None:
        x, saved = randn(8, grad=True), randn(8)
        loss = (x * saved).sum()
        load("vadd")(saved, x.detach())
        self.assertEqual((x._version, saved._version), (0, 0))
        load("saxpy")(2, x.detach()[:4], saved[:4])
        self.assertRaisesRegex(RuntimeError, "modified by an inplace operation", loss.backward)
        with torch.no_grad():
            load("vadd")(x, x, saved)
        self.assertEqual(saved._version, 2)

    def test_lists_clip_and_step_as_pytorch_does(self) -> None:
        shapes = [(3, 5), (1,), (0,), (70, 33), *((7 + i,) for i in range(100))]
        theirs = [randn(*shape, grad=True) for shape in shapes]
        ours = [weight.detach().clone() for weight in theirs]
        means, variances = ([torch.zeros_like(weight) for weight in ours] for _ in range(2))
        optimizer = torch.optim.AdamW(theirs, lr=0.1, weight_decay=0.01)
        for step in (1, 2):
            gradients = [randn(*shape) for shape in shapes]
            for weight, gradient in zip(theirs, gradients, strict=True):
                weight.grad = gradient.clone()
            close(load("clip_norm")(gradients, 1), torch.nn.utils.clip_grad_norm_(theirs, 1))
            optimizer.step()
            settings = (0.1, 0.9, 0.999, 1e-8, 0.01, 1 - 0.9**step, 1 - 0.999**step)
            load("adamw")(ours, tuple(gradients), means, variances, *settings)
        for got, want in zip(ours, theirs, strict=True):
            close(got, want.detach())
            self.assertEqual(got._version, 2)

    def test_lists_are_checked(self) -> None:
        clip, a, b = load("clip_norm"), randn(8), randn(4, 4)
        for words, wrong in (
            ("is an empty list", []),
            (r"gradient\[1\] has another dtype", [a, b.double()]),
            (r"gradient\[1\] is not contiguous", [a, b.T]),
            (r"gradient\[\d\] and gradient\[\d\] overlap", [a, b, a[2:]]),
            ("must be a PyTorch tensor", [a, None]),
        ):
            self.assertRaisesRegex((TypeError, ValueError), words, clip, wrong, 1)
        self.assertRaisesRegex(TypeError, "'b' must be a list too", load("vadd"), [a], a)
        self.assertRaisesRegex(TypeError, "takes no lists", load("turn"), [a], [a])
        self.assertRaisesRegex(ValueError, "no variant for lists", load("vadd"), [a], [a], [a])

    def test_inference_mode(self) -> None:
        with torch.inference_mode():
            a = randn(8)
            c = load("vadd")(a, a)
            load("saxpy")(2, a, c)
            close(c, 4 * a)

    def test_refusals(self) -> None:
        vadd, a = load("vadd"), randn(8)
        z = torch.complex(a, a)
        for words, wrong in (
            ("resolve_neg", z.conj().imag),
            ("resolve_conj", z.conj()),
            ("must be dense|not on a GPU", a.to_sparse()),
            ("on meta, not on a GPU", a.to("meta")),
            ("not contiguous", a[:1].expand(8)),
        ):
            self.assertRaisesRegex(gridtune.InvalidArgumentError, words, vadd, a, wrong)

    def test_a_tensor_with_no_storage_is_refused(self) -> None:
        """A view's address is its offset, which is not null."""
        distributed = importlib.import_module("torch.distributed.tensor")
        fake = importlib.import_module("torch.testing._internal.distributed.fake_pg")
        torch.distributed.init_process_group("fake", rank=0, world_size=1, store=fake.FakeStore())
        self.addCleanup(torch.distributed.destroy_process_group)
        spread = distributed.DTensor.from_local(
            torch.ones(2, 8), distributed.DeviceMesh("cpu", [0])
        )
        with torch._subclasses.FakeTensorMode():
            unreal = torch.ones(2, 8)[1]
        a, whole = randn(8), randn(2, 8)
        first, second = whole
        whole.untyped_storage().resize_(0)
        for words, wrong in (
            ("is a DTensor", spread[1]),
            ("is a FakeTensor", unreal),
            ("has no storage; it was freed", first),
            ("has no storage; it was freed", second),
            ("must be dense, not nested", torch.nested.nested_tensor([a, a])),
        ):
            self.assertRaisesRegex(ValueError, f"'b' {words}", load("vadd"), a, wrong)
            self.assertRaisesRegex(ValueError, words, load("clip_norm"), [a, wrong], 1)
        for transform in (torch.vmap, torch.func.functionalize):
            inside = transform(lambda b: load("vadd")(a, b[1]))
            self.assertRaisesRegex(ValueError, "'b' has no storage inside", inside, randn(2, 2, 8))

    def test_a_trace_is_refused(self) -> None:
        """It would keep the output as a constant."""
        make_fx = importlib.import_module("torch.fx.experimental.proxy_tensor").make_fx
        vadd, a = load("vadd"), randn(8)
        for trace in (
            lambda: torch.jit.trace(lambda x: vadd(x, x), a),
            lambda: make_fx(lambda x: vadd(x, x))(a),
            lambda: make_fx(lambda x: vadd(x, x), pre_dispatch=True)(a),
        ):
            self.assertRaisesRegex(ValueError, "a trace would leave out", trace)
        with importlib.import_module("torch.utils.flop_counter").FlopCounterMode(display=False):
            close(vadd(a, a), a + a)

    def test_a_size_of_more_than_three_numbers(self) -> None:
        nibbles, w = load("nibbles"), torch.full_like(randn(2, 3, 2), 0x4321, dtype=torch.int32)
        want = [[[[1, 2, 3, 4]] * 2] * 3] * 2
        for size in ((2, 3, 2, 4), (2, 3, 2, 4, 1, 1)):
            self.assertEqual(nibbles(w, size=size).tolist(), want)
        op = gridtune.torch_op(nibbles, size=lambda w: (*w.shape, 4))
        self.assertEqual(torch.compile(op, backend="aot_eager", fullgraph=True)(w).tolist(), want)
        self.assertRaisesRegex(TypeError, "give size=", nibbles, w, size=(2, 3, 2))
        self.assertRaisesRegex(ValueError, "more dimensions", nibbles, w, size=(2, 3, 2, 4, 2))
        self.assertRaisesRegex(ValueError, "1 to 6 numbers", nibbles, w, size=(1,) * 7)

    @needs_gpu
    def test_a_pytorch_without_the_c_functions(self) -> None:
        older = type("Older", (torch.Tensor,), {"__dlpack_c_exchange_api__": None})
        a = randn(8)
        close(load("vadd")(a.as_subclass(older), a.as_subclass(older)), a + a)

    @needs_gpu
    def test_outputs_on_a_gpu_that_is_not_current(self) -> None:
        a, other = randn(8), type("Other", (torch.Tensor,), {})
        with mock.patch.object(torch._C, "_cuda_getDevice", lambda: 1):
            c = load("vadd")(a.as_subclass(other), a)
        close(c, a + a)

    @needs_gpu
    def test_outputs_in_a_graph(self) -> None:
        """Only a launch on the capturing stream gets into it."""
        rms, x, w = load("rmsnorm"), randn(8, 64), randn(64)
        rms(x, w, EPS)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            y, _ = rms(x, w, EPS)
        x.copy_(randn(8, 64))
        graph.replay()
        close(y, rms_norm(x, w))
