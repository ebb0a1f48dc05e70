"""Whole models through the back end: what runs, what falls back, and what a user is shown."""

import os
import subprocess
import warnings
from pathlib import Path
from typing import Any
from unittest import mock, skipUnless

from backend_common import (
    DEVICE,
    ON_GPU,
    OPTIONS,
    Case,
    close,
    compiled,
    functional,
    randint,
    randn,
    torch,
    with_gradients,
)

import gridtune
from gridtune._inductor import graph, operations, trial


def scaled(x: Any) -> Any:
    return x.sin() * 2 + 1


class Block(torch.nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.norm, self.batch = torch.nn.LayerNorm(32), torch.nn.BatchNorm1d(32)
        self.up, self.down = torch.nn.Linear(32, 64), torch.nn.Linear(64, 32)

    def forward(self, x: Any, target: Any) -> Any:
        hidden = functional.dropout(functional.gelu(self.up(self.norm(x))), 0.2)
        return functional.cross_entropy(self.batch(x + self.down(hidden)), target)


def steps(compile: Any, count: int, autocast: bool = False) -> list[Any]:
    """The losses of a little training, and then the weights."""
    torch.manual_seed(3)
    model, x, target = Block().to(DEVICE), randn(24, 32), randint(0, 32, 24)
    fast, optimiser, losses = compile(model), torch.optim.SGD(model.parameters(), 0.1), []
    for _ in range(count):
        with torch.autocast(DEVICE, torch.bfloat16, autocast):
            loss = fast(x, target)
        loss.backward()
        losses.append(loss.item())
        optimiser.step()
        optimiser.zero_grad()
    return [losses, model.state_dict()]


class Training(Case):
    def setUp(self) -> None:
        super().setUp()
        # So that all are ours. A mock would keep the tensors, which CUDA graphs forbid.
        patch = mock.patch.object(trial, "race", lambda *_: [2.0, 1.0])
        patch.start()
        self.addCleanup(patch.stop)

    def test_it_trains_as_under_inductor_which_stays_as_it_was(self) -> None:
        ours = steps(compiled, 3)
        self.all_passed()
        count = len(self.nodes())
        close(ours, steps(torch.compile, 3))
        self.assertEqual(len(self.nodes()), count)

    @skipUnless(ON_GPU, "it needs a GPU")
    def test_autocast_and_graphs(self) -> None:
        ours = steps(lambda model: compiled(model, {"triton.cudagraphs": True}), 5, autocast=True)
        self.all_passed()
        self.assertEqual(torch._dynamo.utils.counters["inductor"]["cudagraph_skips"], 0)
        close(
            ours, steps(lambda model: torch.compile(model, mode="reduce-overhead"), 5, True), 0.03
        )

    def test_a_mode_is_inductors(self) -> None:
        x = randn(1 << 18)
        fast = torch.compile(scaled, backend="gridtune", mode="reduce-overhead")
        with mock.patch.object(graph.Graph, "_tune", return_value=[]):
            for _ in range(3):
                close(fast(x), scaled(x))
        self.assertEqual(len(self.nodes()), 1)


class Fallback(Case):
    def falls_back(self, reason: str, function: Any = scaled, *shape: int, **options: Any) -> None:
        x = randn(*shape)
        close(
            compiled(function, {f"gridtune.{key}": v for key, v in options.items()})(x), function(x)
        )
        self.assertEqual([node.runs for node in self.nodes()], ["triton"])
        self.assertRegex(self.nodes()[0].reason, reason)

    def test_a_small_node(self) -> None:
        self.falls_back("too small", scaled, 100, min_bytes=801)

    def test_a_node_that_is_small_beside_another(self) -> None:
        large, small = randn(20000), randn(100)
        both = compiled(lambda a, b: (a.sin(), b.cos()), {"gridtune.min_bytes": 1})
        close(both(large, small), (large.sin(), small.cos()))
        rows = sorted(self.nodes(), key=lambda row: row.bytes or 0)
        self.assertIn("beside the others", rows[0].reason)
        self.assertTrue(rows[1].gridtune_us)

    def test_an_unknown_operation(self) -> None:
        self.falls_back(
            "does not translate: the operation erfinv", lambda x: x.tanh().erfinv(), 101
        )

    def test_a_slower_kernel(self) -> None:
        with mock.patch.object(trial, "race", return_value=[1.0, 2.0]):
            self.falls_back("slower", scaled, 102)

    def test_a_long_reduction_can_be_left_split(self) -> None:
        x = randn(1 << 15)
        with (
            mock.patch.object(trial, "race", return_value=[1.0, 2.0]),
            self.assertWarnsRegex(UserWarning, "since it is slower.*gridtune.split"),
        ):
            close(compiled(torch.sum)(x), x.sum(), 1e-3)
        close(compiled(torch.sum, {"gridtune.split": True})(x), x.sum(), 1e-3)
        self.assertEqual(len(self.nodes()), 1 + 2)

    def test_a_wrong_kernel(self) -> None:
        with mock.patch.dict(operations.FUNCTIONS, sin="tanh"):
            self.falls_back("of 103 elements of its result 0 differ", scaled, 103)

    def test_a_script_that_does_not_compile(self) -> None:
        with mock.patch.dict(operations.FUNCTIONS, sin="sine"):
            self.falls_back("it was not tuned: ", scaled, 104)

    def test_no_compiler(self) -> None:
        with (
            mock.patch.dict(os.environ, GRIDTUNE_NVRTC="/nowhere"),
            self.assertWarnsRegex(UserWarning, "NVRTC"),
        ):
            self.falls_back("it was not tuned: .*NVRTC", scaled, 105)

    def test_an_unknown_pytorch(self) -> None:
        x = randn(106)
        with (
            mock.patch.object(torch, "__version__", "3.0.0"),
            warnings.catch_warnings(record=True) as said,
        ):
            warnings.simplefilter("always")
            close(compiled(scaled)(x), scaled(x))
        self.assertIn(
            "this is 3.0.0, so the model runs as Inductor", str([w.message for w in said])
        )
        self.assertEqual(self.nodes(), [])

    def test_a_sum_that_is_all_rounding_passes(self) -> None:
        x = randn(4, 3000) + 100
        compiled(lambda x: (x - x.mean(1, True)).sum(1))(x)
        compiled(lambda x: ((x.roll(1, 1) + x.roll(2, 1) + x.roll(3, 1)) / 3 - x).sum(1))(x - 100)
        self.all_passed()

    def test_a_norm_of_nearly_flat_rows_and_its_mean_pass(self) -> None:
        def function(x: Any) -> Any:
            y = functional.layer_norm(x, (96,))
            return y, *torch.var_mean(y, -1)

        compiled(function)(randn(1024, 96) * 0.1 ** randint(0, 4, 1024, 1) + randn(1024, 1))
        self.all_passed()

    def test_bad_options_are_named(self) -> None:
        for option, value, words in (
            ("gridtune.script", "out", "unknown option 'gridtune.script'; choose from"),
            ("gridtune.budget", "soon", "a time such as '30s'"),
            ("gridtune.min_bytes", "1M", "must be int"),
            ("max_autotun", True, "Unexpected optimization option"),
        ):
            self.assertRaisesRegex(Exception, words, compiled(scaled, {option: value}), randn(9))


class Shown(Case):
    def test_the_table_the_report_and_the_scripts(self) -> None:
        function = lambda x: x.softmax(1) @ scaled(x).T  # noqa: E731
        with_gradients(compiled(function, {"gridtune.scripts": Path("out")}), (randn(8, 48),))
        self.all_passed()
        table, node = gridtune.compiled_kernels(), self.nodes()[0]
        self.assertRegex(
            repr(table), rf"gridtune runs \d+ of \d+ nodes\nnode +kernel(.|\n)*{node.name} .* us "
        )
        self.assertIn(f"<td>{node.name}</td>", table._repr_html_())
        table.report("model.html")
        self.assertIn(f"<h1>{node.name} ", Path("model.html").read_text())
        self.assertEqual(Path(f"out/{node.name}.lua").read_text(), node.script)
        self.assertIn('space = { exact_shape = { "8x48" } }', str(node.script))
        run = ["run", f"out/{node.name}.lua", f"--budget={OPTIONS['gridtune.budget']}"]
        for words in (run, ["export", str(node.name), "-o", "node.cuh"]):
            subprocess.run(["gridtune", *words, "--db=own.db"], check=True, capture_output=True)
        self.assertIn(f"namespace {node.name}", Path("node.cuh").read_text())
