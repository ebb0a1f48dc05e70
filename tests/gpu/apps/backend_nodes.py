"""The translator: each operation and kind of node, against Triton's kernel and eager PyTorch."""

import importlib
from typing import Any

from backend_common import DEVICE, Case, close, compiled, functional, randint, randn, torch

inductor_prims: Any = importlib.import_module("torch._inductor.inductor_prims")
UNARY = (
    "abs acos acosh asin asinh atan atanh ceil cos cosh erf erfc exp exp2 expm1 floor isinf isnan "
    "log log10 log1p log2 logical_not neg reciprocal relu round rsqrt sigmoid sign signbit sin "
    "sinh sqrt square tan tanh trunc"
)
BINARY = "add sub mul div eq ne lt le gt ge maximum minimum fmod remainder"
BINARY += " logical_and logical_or logical_xor"


def hard(*shape: int) -> Any:
    x = 2 * randn(*shape)
    special = torch.tensor(
        [0, -0.0, 0.5, 1, -1, 2.5, torch.inf, -torch.inf, torch.nan], device=DEVICE
    )
    x.view(-1)[torch.randperm(x.numel())[:63]] = special.repeat(7)
    return x


def each(names: str) -> Any:
    functions = [getattr(torch, name) for name in names.split()]
    return lambda *operands: tuple(function(*operands) for function in functions)


class Operations(Case):
    def test_of_one_float(self) -> None:
        self.agrees(each(UNARY), hard(200))

    def test_of_two_floats(self) -> None:
        a, b = hard(200), hard(200)
        a[a.isinf() & b.isinf()] = 1  # Triton's remainder of two infinities is not PyTorch's
        self.agrees(each(f"{BINARY} atan2 copysign hypot nextafter pow"), a, b)

    def test_of_integers(self) -> None:
        def function(a: Any, b: Any, small: Any) -> Any:
            bits = a & b, a | b, a ^ b, ~a, a << (b & 3), a >> (b & 3), ~(a > b) | (a == 3)
            quotients = a // b, torch.div(a, b, rounding_mode="trunc"), a.abs(), -a, a.sign()
            return *each(BINARY)(a, b), *bits, *quotients, small * small < 0

        b = randint(1, 9, 200) * (2 * randint(0, 2, 200) - 1)
        self.agrees(function, randint(-40, 40, 200), b, randint(-128, 128, 200, dtype=torch.int8))

    def test_integers_wrap_although_the_first_call_has_no_overflow(self) -> None:
        def function(a: Any, x: Any) -> Any:
            hashed = (a.long() & 0xFFFFFFFF) * 0x1E3779B97F4A7C15
            wide = (a * 40503).long(), (a * a).long(), a + 2**30 > a, -a < 0
            return hashed >> 40, hashed < 0, *wide, x.to(torch.uint8) * 1.0

        ours, a, x = compiled(function), randint(-(2**31), 2**31, 200).int(), 50 * randn(200)
        ours(0 * a, 0 * x)
        close(ours(a, x), function(a, x), 0)
        self.assertIn("(uint8_t)(int)", self.all_passed())

    def test_conversions_and_constants(self) -> None:
        def function(x: Any, wide: Any) -> Any:
            casts = x.int(), x.bool(), x.half(), x.double(), wide.float(), x.view(torch.int32) >> 3
            limits = x.clamp(min=torch.finfo(x.dtype).min), torch.where(x > 0, x, -torch.inf)
            return (
                *casts,
                *limits,
                wide.exp() * 0.1 - 1e-300,
                (x.long() + 2**40).clamp(min=-(2**63)),
            )

        self.agrees(function, 9 * randn(200), randn(200, dtype=torch.float64), slack=1e-3)

    def test_sixteen_bits_are_rounded_when_they_are_stored(self) -> None:
        x = randn(8, 64, dtype=torch.bfloat16)
        self.assertIn(
            "fast_math", self.agrees(lambda x: functional.gelu(x).softmax(-1), x, slack=0.02)
        )

    def test_a_quotient_that_is_rounded_down_stays_exact(self) -> None:
        x = randint(1, 200, 512).half()
        compiled(lambda x, y: (x / y).floor())(x, x.clone())  # Triton's own quotient is not exact
        self.assertRegex(self.nodes()[0].script or "", r"^(?!(.|\n)*fast_math)(.|\n)*floorf")

    def test_a_graph_with_constant_tensors(self) -> None:
        def function(x: Any) -> Any:
            inner = torch.where(x > 0, x, torch.tensor(torch.nan, device=DEVICE))
            return inner + torch.tensor([1.0, 4, 2] * 5, device=DEVICE)

        self.agrees(function, randn(8, 15))

    def test_a_concatenation_of_a_concatenation(self) -> None:
        def function(x: Any, angle: Any) -> Any:
            turned, rest = x[..., :8], x[..., 8:]
            swapped = torch.cat([-turned[..., 4:], turned[..., :4]], -1)
            return torch.cat([turned * torch.cat([angle, angle], -1).cos() + swapped, rest], -1)

        self.agrees(function, randn(3, 5, 16), randn(5, 4))

    def test_a_condition_inside_another(self) -> None:
        def function(p: Any, x: Any) -> Any:
            def inner(y: Any) -> Any:
                return torch.cond(p, lambda z: z.sin(), lambda z: z.cos(), (y,))

            return torch.cond(p, inner, lambda y: y.exp(), (x,))

        self.agrees(function, torch.tensor(True, device=DEVICE), randn(64), allowed="not run yet")

    def test_random_numbers_are_inductors(self) -> None:
        def function(x: Any) -> Any:
            whole = torch.randint(-5, 1000, x.shape, device=DEVICE)
            return functional.dropout(x, 0.3), torch.randn_like(x) + x, whole

        x, results = randn(6, 50), []
        for contender in (compiled(function), torch.compile(function)):
            torch.manual_seed(7)
            results.append(contender(x))
        close(*results)
        self.assertIn("philox", self.all_passed())


class Reductions(Case):
    def test_every_kind(self) -> None:
        def function(x: Any, spoilt: Any) -> Any:
            counts = (x > 0).sum(1), (x > 2).any(1), (x > -2).all(1)
            return (
                x.sum(1),
                x.prod(1),
                spoilt.amax(1),
                spoilt.amin(1),
                x.argmax(1),
                x.argmin(1),
                *x.max(0),
                *counts,
            )

        self.agrees(function, randn(17, 40).round(), hard(17, 40))

    def test_welford_and_online_softmax(self) -> None:
        def function(x: Any, w: Any) -> Any:
            y = functional.layer_norm(x, w.shape, w)
            top, total = inductor_prims.prepare_softmax_online(y, 1)  # as a softmax has on a GPU
            return (y - top).exp() / total

        scripts = self.agrees(function, randn(20, 2100), randn(2100))
        self.assertIn('"moments"', scripts)
        self.assertIn('"logsumexp"', scripts)

    def test_scans(self) -> None:
        self.assertIn(
            "running", self.agrees(lambda x: (x.cumsum(1) * 2, x.sign().cumprod(1)), randn(5, 70))
        )

    def test_rows_and_columns_together(self) -> None:
        function = lambda x, w, b: functional.layer_norm(x, w.shape, w, b)  # noqa: E731
        inputs = randn(5, 20, 48, grad=True), randn(48, grad=True), randn(48, grad=True)
        options = {"triton.mix_order_reduction_non_strict_mode": True}
        self.assertIn('{ along = { "d0" } }', self.agrees(function, *inputs, options=options))

    def test_a_window_that_no_array_spans(self) -> None:
        self.agrees(lambda x: functional.max_pool3d(x, 3, 2, 1), randn(2, 5, 6, 7))

    def test_what_inductor_would_split_is_one_node(self) -> None:
        self.agrees(lambda x: x.square().sum(1), randn(2, 70000))
        self.assertEqual(len(self.nodes()), 1)

    def test_what_needs_no_total_is_stored_before_it(self) -> None:
        def function(a: Any, b: Any) -> Any:
            other = a.sin()
            total = (a * a + other).sum(1)
            a.mul_(b)
            return total, other

        script = self.agrees(function, randn(8, 300), randn(8, 300))
        self.assertRegex(script, r"before = \[\[[^\]]* (out|io)\d = ")

    def test_one_that_does_not_translate_is_split_after_all(self) -> None:
        def function(x: Any) -> Any:
            return torch.erfinv(x.clamp(0, 0) * torch.tensor([[0.5] * 9000], device=DEVICE)).sum(1)

        self.agrees(function, randn(1, 9000), allowed="erfinv")
        self.assertEqual([node.reason.endswith("erfinv") for node in self.nodes()], [True, False])


class Indexing(Case):
    def test_gathers(self) -> None:
        def function(table: Any, ids: Any, x: Any) -> Any:
            return table[ids] * 2, functional.cross_entropy(
                x, ids.flatten().clamp(min=-1) * 1, ignore_index=-1
            )

        scripts = self.agrees(
            function, randn(30, 16), randint(-30, 30, 3, 4), randn(12, 30, grad=True)
        )
        self.assertIn('at = { k0 = "in0 < 0 ? in0 + 30 : in0" }', scripts)

    def test_a_masked_gather_keeps_its_assertion(self) -> None:
        def function(table: Any, ids: Any) -> Any:
            return functional.pad(table[ids], (1, 2)), table.sin()

        self.agrees(function, randn(30, 16), randint(0, 30, 5), allowed="masked index")
        self.assertNotIn("at = ", "".join(node.script or "" for node in self.nodes()))

    def test_masks_bound_what_is_read(self) -> None:
        def function(x: Any) -> Any:
            turned = torch.cat([-x[..., 8:], x[..., :8]], -1)
            return (
                x * 3 + turned,
                functional.pad(x, (2, 1, 1, 0), value=7.0),
                x.flip(1, 2),
                x[0].tril(),
            )

        scripts = self.agrees(function, randn(3, 5, 16, grad=True))
        self.assertRegex(scripts, r'"-\d \+ i_d\d"[^}]*}, edge = 0')

    def test_modular_indices(self) -> None:
        def function(x: Any, b: Any) -> Any:
            heads = x.view(3, 5, 4, 4).transpose(1, 2).reshape(12, 20) + b
            return heads, x.roll(3, 2), x.repeat_interleave(3, 1), x.flatten()[:235].view(5, 47) + 1

        self.agrees(function, randn(3, 5, 16), randn(20))

    def test_pools_and_their_gradients(self) -> None:
        x = randn(2, 10, 9, 8).permute(0, 3, 1, 2).requires_grad_()

        def pools(x: Any) -> Any:
            return functional.max_pool2d(x, 3, 2, 1), functional.avg_pool2d(x, 2)

        # Later releases scatter the gradient, at indices that no random fill keeps valid.
        self.agrees(pools, x, allowed="out of range" if torch.__version__ >= "2.12" else "\0")

    def test_scatters(self) -> None:
        ids, table = randint(0, 9, 5, 7), randn(9, 24, grad=True)
        self.assertIn(
            'combine = "sum"', self.agrees(lambda t: functional.embedding(ids, t) * 2, table)
        )
        slots = torch.randperm(9, device=DEVICE)[:4] - 2
        self.agrees(lambda t, x: t.index_put_((slots,), x.sin()) + 1, randn(9, 24), randn(4, 24))
        self.agrees(lambda x: x.new_zeros(5, 9).scatter_add(1, ids, x * x), randn(5, 7))

    def test_nodes_in_place(self) -> None:
        def function(x: Any, y: Any) -> Any:
            old = x.clone()
            x.mul_(y)
            y[:, 4:].copy_(old[:, 4:] + y[:, 4:])
            return (x @ y.T).relu().sum(1)

        self.assertIn("inout(", self.agrees(function, randn(6, 20), randn(6, 20)))

    def test_one_kernel_serves_all_sizes(self) -> None:
        def function(x: Any, w: Any) -> Any:
            y = functional.layer_norm(x, w.shape, w)
            return (
                torch.cat([y[:, 1:], y[:, :1] * 2], 1).transpose(0, 1).contiguous().mean(-1)
                + x.shape[1]
            )

        ours = compiled(function, dynamic=True)
        for shape in ((3, 7, 20), (5, 4, 33)):
            x, w = randn(*shape), randn(shape[-1])
            close(ours(x, w), function(x, w))
        self.assertIn("scalar(", self.all_passed())

    def test_a_size_that_is_one_at_first_keeps_its_loop(self) -> None:
        def function(x: Any, w: Any) -> Any:
            return x[::3].sin() * w, (x[: len(x) // 2] * w).amax()

        self.agrees(function, randn(2, 20), randn(20), dynamic=True)

    def test_a_fixed_part_of_an_array_whose_size_varies(self) -> None:
        ours = compiled(lambda x: x[:2].sin() * 2, dynamic=True)
        for shape in ((7, 20), (3, 20), (4, 9)):
            x = randn(*shape)
            close(ours(x), x[:2].sin() * 2)
        self.all_passed()

    def test_the_bounds_of_a_window_are_right_at_every_size(self) -> None:
        def function(x: Any) -> Any:
            return functional.pad(x, (0, 4))[:, 1::3] * 2, functional.pad(x, (len(x), 0)) + 1

        ours = compiled(function, dynamic=True)
        for length in (21, *range(5, 30)):
            x = randn(4, length)
            close(ours(x), function(x))
        self.all_passed()

    def test_a_seed_or_label_at_an_odd_place_leaves_the_shape_exact(self) -> None:
        script = self.agrees(lambda x, w: x * w[1:9, None] + w[9], randn(8, 64), randn(10))
        self.assertIn("exact_shape", script)
