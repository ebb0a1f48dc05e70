"""The irregular examples against PyTorch in f64. The calls allocate their outputs."""

import unittest
from pathlib import Path
from typing import Any

from torch_common import DEVICE, ON_GPU, load, randn, torch
from torch_indexed import agree, indices

import gridtune


def sparse(rows: int, entries: int, cols: int) -> list[Any]:
    """Half of the rows are empty, and one has half of the entries."""
    start = indices(entries // 2 + 1, rows + 1).sort().values.int()
    start[: rows // 2], start[-1] = 0, entries
    return [randn(entries), indices(cols, entries).int(), start, randn(cols)]


def product(value: Any, col: Any, start: Any, x: Any) -> Any:
    row = torch.repeat_interleave(start.diff().long())
    return x.new_zeros(len(start) - 1).double().index_add(0, row, value.double() * x[col])


def tuned(name: str, arguments: str, body: str) -> Any:
    Path(f"{name}.lua").write_text(f"""return {{
      name = "{name}", template = "array", dims = {{ "rows", "cols", "vocab" }},
      over = {{ "rows", "cols" }}, body = "{body}", sizes = {{ {{ 12, 8, 7 }} }},
      args = {{ input("id", "i64", {{ dims = {{ "rows" }} }}), {arguments} }},
    }}""")
    return gridtune.tune(f"{name}.lua", budget=1, progress=False)


class Examples(unittest.TestCase):
    def same_bits(self, call: Any) -> Any:
        first = call()
        for _ in range(99 * ON_GPU):
            torch.testing.assert_close(call(), first, rtol=0, atol=0)
        return first

    def test_embedding_backward(self) -> None:
        for shape, vocab in (((300, 64), 9), ((3, 50, 5), 1), ((0, 64), 4)):
            dy, ids, start = randn(*shape), indices(vocab, *shape[:-1]), randn(vocab, shape[-1])

            def call(dy: Any = dy, ids: Any = ids, start: Any = start) -> Any:
                load("embedding_backward")(dy, ids, table := start.clone())
                return table

            want = start.double().index_add(0, ids.flatten(), dy.flatten(0, -2).double())
            agree(self.same_bits(call), want)

    def test_cache_append(self) -> None:
        k, v, caches = randn(5, 64), randn(5, 64), randn(2, 30, 64)
        slot, want = torch.tensor([29, -1, 0, 30, 2**40], device=DEVICE), caches.clone()
        want[:, [29, 0]] = torch.stack([k, v])[:, [0, 2]]

        def call() -> Any:
            load("cache_append")(k, v, slot, *(filled := caches.clone()))
            return filled

        agree(self.same_bits(call), want.double())

    def test_histogram(self) -> None:
        for shape in ((4096,), (7, 333), (0,)):
            x = indices(256, *shape).byte()
            want = torch.bincount(x.flatten(), minlength=256).double()
            agree(self.same_bits(lambda x=x: load("histogram")(x)), want)

    def test_compaction(self) -> None:
        for x in (randn(4096), randn(1001), -randn(5).abs(), randn(0)):
            y, count = self.same_bits(lambda x=x: load("compaction")(x))
            agree(y[:count], x[x > 0].double())
            self.assertFalse(y[count:].any())

    def test_csr_product(self) -> None:
        for size in ((40, 900, 30), (1, 7, 1), (9, 0, 3)):
            matrix = sparse(*size)
            agree(self.same_bits(lambda m=matrix: load("csr_product")(*m)), product(*matrix))
        with self.assertRaisesRegex(ValueError, "besides its last element"):
            load("csr_product")(*matrix, randn(10))

    def test_causal_softmax(self) -> None:
        for shape in ((2, 40, 64), (1, 9, 5)):
            x = randn(*shape)
            hidden = x.new_ones(shape).triu(1).bool()
            want = x.double().masked_fill(hidden, -torch.inf).softmax(-1)
            x[hidden] = torch.nan
            agree(self.same_bits(lambda x=x: load("causal_softmax")(x)), want)

    def test_topk_routing(self) -> None:
        for shape in ((9, 64), (2, 3, 1001)):
            logit = randn(*shape)
            weight, expert = self.same_bits(lambda logit=logit: load("topk_routing")(logit))
            agree(weight, logit.double().topk(8).values.softmax(-1))
            agree(expert, logit.topk(8).indices.double())


class Operators(unittest.TestCase):
    def test_the_offsets_tell_the_rows(self) -> None:
        torch.library.opcheck(gridtune.torch_op(load("csr_product")), tuple(sparse(8, 64, 9)))

    def test_tuning_takes_the_callers_offsets(self) -> None:
        matrix = sparse(8, 64, 9)
        options: Any = {"budget": 1, "progress": False, "db": "like.db"}
        kernel = gridtune.tune(
            "csr_product.lua", like=[matrix], reference=lambda *m: product(*m).float(), **options
        )
        agree(kernel(*matrix), product(*matrix))

    def test_a_scatter_is_the_backward_of_a_gather(self) -> None:
        found = 'dims = { "vocab", "cols" }, at = { vocab = "id" }'
        table, dy = f'input("table", "f32", {{ {found} }})', 'input("dy", "f32")'
        dtable = f'output("dtable", "f32", {{ {found}, combine = "sum" }})'
        gather = tuned("gather", f'{table}, output("y", "f32")', "y = table;")
        bare = tuned("bare", f"{dy}, {dtable}", "dtable = dy;")
        told = tuned("told", f"{dy}, {table}, {dtable}", "dtable = dy;")
        ids, weights = indices(5, 12), randn(7, 8, grad=True)

        self.assertRaisesRegex(
            TypeError, "for each of the script's", bare, ids, randn(12, 8), size=7
        )
        self.assertRaisesRegex(ValueError, "give it 'table'", gridtune.torch_op, gather, bare)
        gridtune.torch_op(gather, told)(ids, weights).sum().backward()
        agree(weights.grad, torch.bincount(ids, minlength=7).double()[:, None].expand(7, 8))
