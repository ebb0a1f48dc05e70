"""The examples that read by index, against PyTorch in f64. The calls allocate their outputs."""

import unittest
from typing import Any

from torch_common import DEVICE, EPS, close, load, randn, torch

import gridtune

functional = torch.nn.functional
E2M1 = torch.tensor([0, 0.5, 1, 1.5, 2, 3, 4, 6], device=DEVICE)


def agree(got: Any, want: Any) -> None:
    torch.testing.assert_close(got.double(), want.detach(), rtol=1e-5, atol=1e-5)


def indices(end: int, *shape: int) -> Any:
    """The first and the last are at the ends."""
    ids = torch.randint(end, shape, device=DEVICE)
    ids.view(-1)[:1], ids.view(-1)[-1:] = 0, end - 1
    return ids


def pool(x: Any) -> Any:
    return functional.max_pool2d(x.permute(0, 3, 1, 2), 3, 2, 1).permute(0, 2, 3, 1)


class Examples(unittest.TestCase):
    def test_embedding(self) -> None:
        for table, shape in ((randn(50, 64), (8,)), (randn(7, 3).T, (2, 5)), (randn(1, 64), (0,))):
            ids = indices(len(table), *shape)
            agree(load("embedding")(table, ids), functional.embedding(ids, table.double()))

    def test_rope(self) -> None:
        for tokens, heads, half in ((8, 4, 32), (3, 1, 5)):
            q, angle = randn(tokens, 3, heads, 2 * half)[:, 1], randn(30, half)
            position, angles = indices(30, tokens), torch.cat([angle.cos(), angle.sin()], 1)
            want = (
                torch.complex(*q.double().chunk(2, -1))
                * (1j * angle.double()).exp()[position, None]
            )
            agree(load("rope")(q, angles, position), torch.cat([want.real, want.imag], -1))
        self.assertRaisesRegex(
            ValueError, "does not divide", load("rope"), q[..., 1:], angles[:, 1:], position
        )

    def test_cross_entropy(self) -> None:
        for rows, classes in ((8, 200), (6, 1), (5, 5003)):
            x, target = randn(rows, classes), indices(classes, rows)
            target[1:4] = torch.tensor([-100, classes, 2**40])
            x64, ignored = x.double().requires_grad_(), torch.where(target < classes, target, -100)
            want = functional.cross_entropy(x64, ignored, reduction="none")
            loss, gradient = load("cross_entropy")(x, x, target)
            agree(loss, want)
            agree(gradient, torch.autograd.grad(want.sum(), x64)[0])

    def test_norm_backward(self) -> None:
        for shape in ((40, 64), (3, 11, 64), (5, 1001), (0, 64)):
            x, w, dy = randn(*shape), randn(shape[-1]), randn(*shape)
            leaves = x.double().requires_grad_(), w.double().requires_grad_()
            y = functional.rms_norm(leaves[0], w.shape, leaves[1], EPS)
            got = load("rmsnorm_backward")(x, w, (x.square().mean(-1) + EPS).rsqrt(), dy)
            for one, want in zip(got, torch.autograd.grad(y, leaves, dy.double()), strict=True):
                agree(one, want)

    def test_fp8_in_groups(self) -> None:
        for rows, cols in ((8, 256), (3, 1152)):
            x, w = randn(rows, cols), randn(cols)
            want = functional.rms_norm(x.double(), w.shape, w.double(), EPS).view(rows, -1, 128)
            q, scale = load("fp8_groups")(x, w, EPS)
            agree(scale, want.abs().amax(2) / 448)
            quotient = (want / scale[..., None]).view(rows, cols)
            torch.testing.assert_close(q.double(), quotient, rtol=1 / 15.9, atol=2**-9.9)

    def test_nvfp4(self) -> None:
        for rows, cols in ((8, 64), (3, 16)):
            x = randn(rows, cols)
            q, scale = load("nvfp4")(x, 1 / 512)
            groups, codes = x.double().view(rows, -1, 16), torch.stack([q & 15, q >> 4], -1).int()
            agree(scale, (groups.abs().amax(2) * 512 / 6).clamp(max=448).to(scale.dtype).double())
            wanted = (groups * 512 / scale.double()[..., None]).view(codes.shape)
            self.assertTrue(
                torch.equal(codes & 7, (wanted.abs()[..., None] - E2M1).abs().argmin(-1))
            )
            self.assertTrue(torch.equal(codes > 7, wanted < 0))

    def test_max_pool_and_its_gradient(self) -> None:
        for shape in ((2, 9, 10, 16), (1, 1, 2, 3), (3, 4, 7, 5)):
            x = randn(*shape).round()  # so that there are ties
            x64, (y, tap) = x.double().requires_grad_(), load("max_pool")(x)
            dy = randn(*y.shape)
            agree(y, pool(x64))
            dx = load("max_pool_backward")(dy, tap)[:, : x.shape[1], : x.shape[2]]
            agree(dx, torch.autograd.grad(pool(x64), x64, dy.double())[0])

    def test_causal_convolution(self) -> None:
        for shape in ((2, 5, 64), (1, 3, 2), (3, 1, 1001)):
            x, w = randn(*shape), randn(shape[1], 4)
            want = functional.conv1d(x.double(), w.double()[:, None], padding=3, groups=len(w))
            agree(load("causal_conv")(x, w), functional.silu(want[..., :-3]))

    def test_restriction(self) -> None:
        side = torch.tensor([1.0, 2, 1], device=DEVICE).double() / 4
        for shape in ((17, 33), (1, 1), (6, 257)):
            fine = randn(*shape)
            want = functional.conv2d(fine.double()[None], side.outer(side)[None, None], None, 2, 1)
            agree(load("restriction")(fine), want[0])


class Operators(unittest.TestCase):
    def test_shapes_that_are_worked_out_stay_symbols(self) -> None:
        op = gridtune.torch_op(load("max_pool"))
        torch.library.opcheck(op, (randn(2, 9, 10, 16),))
        torch.library.opcheck(
            gridtune.torch_op(load("nvfp4")), (randn(8, 64), 0.5), test_utils="test_faketensor"
        )
        function = torch.compile(
            lambda x: op(x)[0], fullgraph=True, dynamic=True, backend="aot_eager"
        )
        x = randn(2, 9, 10, 16)
        close(function(x), pool(x))
        with torch.compiler.set_stance("fail_on_recompile"):
            x = randn(3, 12, 7, 5)
            close(function(x), pool(x))

    def test_a_size_that_no_input_tells_is_asked_for(self) -> None:
        x = randn(5)
        self.assertRaisesRegex((TypeError, ValueError), "size", load("stretch"), x)
        close(load("stretch")(x, size=(9,)), x.repeat_interleave(2)[:9])

    def test_tuning_takes_the_callers_indices(self) -> None:
        table, ids = randn(50, 64), indices(50, 8)
        options: Any = {"options": {"type": "f32"}, "budget": 1, "progress": False, "db": "like.db"}
        with self.assertRaisesRegex(gridtune.Error, "an index of 'table' is out of range"):
            gridtune.tune("embedding.lua", like=[(table, ids + 1)], **options)
        kernel = gridtune.tune(
            "embedding.lua", like=[(table, ids)], reference=lambda t, i: t[i], **options
        )
        close(kernel(table, ids), table[ids])
