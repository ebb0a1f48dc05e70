"""gridtune.tune, on PyTorch with a GPU, and else on NumPy arrays that pass for CuPy's."""

import contextlib
import ctypes
import importlib.util
import io
import os
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

import gridtune
from gridtune._reference import _judge

if os.environ["ON_GPU"] == "1":
    import torch

    def on_gpu(values: Any) -> Any:
        return torch.from_numpy(values).cuda()

else:

    class StandinArray(np.ndarray):  # type: ignore[misc]
        def __dlpack__(self, **_: object) -> object:
            capsule = super().__dlpack__()
            address = ctypes.pythonapi.PyCapsule_GetPointer
            address.restype, address.argtypes = ctypes.c_void_p, (ctypes.py_object, ctypes.c_char_p)
            ctypes.c_int32.from_address(address(capsule, b"dltensor") + 8).value = 2  # on CUDA
            return capsule

    def on_gpu(values: Any) -> Any:
        return values.view(StandinArray)

    sys.modules["cupy"] = SimpleNamespace(  # type: ignore[assignment]
        ndarray=StandinArray,
        empty=lambda shape, dtype: on_gpu(np.empty(shape, dtype)),
        cuda=SimpleNamespace(
            Device=contextlib.nullcontext,
            get_current_stream=lambda _device: SimpleNamespace(ptr=0),
            is_available=lambda: False,
        ),
    )

AXPY = """return {
  name = "axpy", template = "map", sizes = { 64 }, types = { T = { "f32", "f64" } },
  args = { scalar("a", "f32", 2), input("x", "T"), inout("y", "T") },
  body = options.body or "y += a * x;", space = { block_size = { 64, 128 } },
}"""
ROWS = """return {
  name = "rows", template = "array", dims = { "rows", "cols" }, along = "cols",
  args = { input("x", "f32"), input("w", "f32", { dims = { "cols" } }),
           output("y", "f32"), output("s", "f32", { dims = { "rows" } }) },
  totals = { total("t", "sum", "x") }, body = "y = x * w; s = t;", sizes = { { 2, 8 } },
}"""
WHOLE = """return {
  name = "whole", template = "array", dims = { "all" }, sizes = { 8 },
  args = { input("x", "f32"), output("y", "f32"), output("s", "f32", { dims = {} }) },
  totals = { total("t", "sum", "x") }, body = "y = x + t; s = t;",
}"""
SIX = """return {
  name = "six", template = "array", dims = { "a", "b", "c", "d", "e", "f" }, sizes = { 8 },
  args = { input("x", "f32"), output("y", "f32") }, body = "y = -x;",
}"""
OWN = """return {
  name = "flip", sizes = { 32 }, args = { output("y", "f32"), input("x", "f32") },
  source = [[__global__ void flip(float *y, const float *x) { y[blockIdx.x] = -x[blockIdx.x]; }]],
  launch = { block = 1 }, reference = false,
}"""
NIBBLES = """return {
  name = "nibbles", template = "array", dims = { "a", "b", "words", "nibble" }, sizes = { 8 },
  args = { input("w", "i32", { dims = { "a", "b", "words" } }), output("y", "i32") },
  body = "y = w >> 4 * (int)i_nibble & 15;",
}"""
# Nothing but a Python reference can tell that blocks of 2 are wrong. They are also faster.
UNCHECKED = """return {
  name = "twice", sizes = { 8 }, args = { output("y", "f32"), input("x", "f32") },
  source = [[__global__ void twice(float *y, const float *x) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (blockDim.x == 1) __nanosleep(100000);
    y[i] = (1 + blockDim.x) * x[i]; }]],
  space = { B = options.both and { 1, 2 } or { 1 } },
  launch = function(p) return { block = p.B } end, reference = false,
}"""


def ramp(*shape: int, dtype: str = "float32") -> Any:
    return on_gpu(np.arange(1, np.prod(shape) + 1, dtype=dtype).reshape(shape))


class Tuning(unittest.TestCase):
    def setUp(self) -> None:
        os.chdir(tempfile.mkdtemp(dir="."))
        self.addCleanup(os.chdir, "..")
        os.environ["GRIDTUNE_DB"] = os.path.abspath("results.db")

    def test_a_path_sizes_and_the_table(self) -> None:
        Path("axpy.lua").write_text(AXPY)
        with contextlib.redirect_stderr(io.StringIO()) as shown:
            axpy = gridtune.tune(
                Path("axpy.lua"), sizes=[100, 200], types={"T": "f32"}, db="a.db", progress=True
            )
        self.assertRegex(shown.getvalue(), r"\r\[[# ]{24}\] +\d+% .*\r$")
        self.assertEqual([(r.size, r.evaluated) for r in axpy.results], [((100,), 2), ((200,), 2)])
        self.assertRegex(repr(axpy), r"^axpy on .*\nsize +signature.*\n100 .* yes +block_size=")
        self.assertIn("<td>200</td>", axpy._repr_html_())
        y = ramp(3)
        axpy(2, ramp(3), y)
        self.assertEqual(y.tolist(), [3, 6, 9])
        again = gridtune.tune(AXPY, sizes=[100], types="T=f32", db="a.db")
        self.assertEqual(again.results[0].evaluated, 0)

    def test_text_names_files_in_the_current_folder(self) -> None:
        Path("body.cu").write_text("y += a * x;")
        script = AXPY.replace("options.body or", 'file("body.cu") or')
        self.assertEqual(len(gridtune.tune(script, budget=1).results), 2)

    def test_like_gives_shapes_and_strides(self) -> None:
        x, w = ramp(4, 32)[:, :16], ramp(16)
        rows = gridtune.tune(
            ROWS, like=[(x, w)], budget=1, reference=lambda x, w: (x * w, x.sum(1))
        )
        (result,) = rows.results
        self.assertEqual((result.size, (result.strides or [])[0]), ((4, 16), [32, 1]))
        self.assertEqual(rows(x, w)[1].tolist(), x.sum(1).tolist())

    def test_leading_dims_fold(self) -> None:
        x, w = ramp(2, 3, 32)[..., :16], ramp(16)
        rows = gridtune.tune(
            ROWS, like=[(x, w)], budget=1, reference=lambda x, w: (x * w, x.sum(-1))
        )
        (result,) = rows.results
        self.assertEqual((result.size, (result.strides or [])[0]), ((6, 16), [32, 1]))
        turned = [x[::-1, ::-1]] if isinstance(x, np.ndarray) else []  # PyTorch has no such view
        for given in (x, x[:1], x[:, :1], x[:, 3:], *turned, ramp(2, 1, 3, 1, 16)):
            y, s = rows(given, w)
            self.assertEqual((y.shape, s.shape), (given.shape, given.shape[:-1]))
            self.assertEqual(
                (y.tolist(), s.tolist()), ((given * w).tolist(), given.sum(-1).tolist())
            )
        for words, call in (
            ("strides", (x[:, :2], w)),
            ("strides", (x.swapaxes(0, 1), w)),
            (r"'y' has the leading shape \(3, 2\), but 'x' has \(2, 3\)", (x, w, ramp(3, 2, 16))),
            (r"'s' has the leading shape \(6", (x, w, None, ramp(6))),
            (r"'y' has the leading shape|'x' has the leading", (ramp(6, 16), w, ramp(2, 3, 16))),
            (r"'s' has the leading shape \(3", (x, w, None, ramp(3))),
            ("'w' .* dimension", (x, ramp(1, 16))),
        ):
            with self.subTest(words):
                self.assertRaisesRegex(ValueError, words, rows, *call)
                self.assertRaisesRegex(ValueError, words, gridtune.tune, ROWS, like=[call])

    def test_one_dim_takes_any_shape_unless_its_index_is_used(self) -> None:
        whole = gridtune.tune(WHOLE, like=[(ramp(2, 3),)], budget=1)
        for x in (ramp(2, 3), ramp(2, 1, 2, 2), ramp(5), ramp(1).reshape(())):
            y, s = whole(x)
            self.assertEqual((y.shape, y.tolist()), (x.shape, (x + x.sum()).tolist()))
            self.assertEqual(s.tolist(), x.sum().tolist())
        indexed = WHOLE.replace("x + t", "x + i")
        like = [(ramp(2, 3),)]
        self.assertRaisesRegex(ValueError, "just a batch", gridtune.tune, indexed, like=like)
        self.assertRaisesRegex(ValueError, "or index", gridtune.tune(indexed, budget=1), *like[0])

    def test_a_query_takes_six_dims(self) -> None:
        size = (2, 3, 2, 3, 2, 4)
        six = gridtune.tune(SIX, sizes=[size], budget=1)
        for answer in (six.query(size), gridtune.query("six", size)):
            self.assertEqual((answer.match, answer.tuned_size), ("exact", size))
        self.assertEqual(six.query(8).tuned_size, size)
        self.assertRaisesRegex(ValueError, "1 to 6 numbers", six.query, (*size, 1))

    def test_like_gives_types_and_its_arrays_are_left_alone(self) -> None:
        def in_place(a: float, x: Any, y: Any) -> None:
            y += a * x

        x, y = ramp(5, 2, dtype="float64"), ramp(10, dtype="float64").reshape(5, 2)
        axpy = gridtune.tune(AXPY, like=[(3, x, y)], reference=in_place)
        self.assertEqual([(r.signature, r.size) for r in axpy.results], [("f32,f64,f64", (10,))])
        self.assertEqual(y.tolist(), x.tolist())

    def test_a_kernel_of_ones_own_needs_sizes(self) -> None:
        like = [(ramp(6),), (ramp(4), ramp(4))]
        self.assertRaisesRegex(TypeError, "give sizes=", gridtune.tune, OWN, like=like)
        flip = gridtune.tune(OWN, like=like, sizes=[6, 4], reference=lambda x: -x)
        self.assertEqual(sorted(result.size for result in flip.results), [(4,), (6,)])

    def adds(self, kernel: gridtune.Kernel, dtype: str = "float32") -> Any:
        """What it adds to y where a is 3 and x is 1."""
        y = ramp(1, dtype=dtype)
        kernel(3, ramp(1, dtype=dtype), y)
        return y.tolist()[0] - 1

    def test_what_fails_the_reference_changes_nothing_for_callers(self) -> None:
        def right(a: float, x: Any, y: Any) -> Any:
            return y + a * x

        like, typo = [(3, ramp(10), ramp(10))], {"body": "y += 1.01f * a * x;"}
        with self.assertRaisesRegex(gridtune.MismatchError, r"10 of 10 .* 'y'.*\[0\]"):
            gridtune.tune(AXPY, like=like, reference=right, options=typo)
        self.assertRaises(gridtune.NotFoundError, gridtune.load, "axpy")
        good = gridtune.tune(AXPY, like=like, reference=right)
        for keywords in ({"reference": right, "options": typo}, {"reference": lambda a, x, y: x}):
            self.assertRaises(gridtune.MismatchError, gridtune.tune, AXPY, like=like, **keywords)
            self.assertEqual(gridtune.load("axpy").definition, good.definition)
            self.assertTrue(gridtune.query("axpy", 10).verified)
        loose = gridtune.tune(
            AXPY, like=like, reference=right, options=typo, tolerance={"rel": 0.1}
        )
        self.assertEqual(loose.results[0].evaluated, 0)
        self.assertEqual(gridtune.load("axpy").definition, loose.definition)

    def test_a_new_winner_that_fails_the_reference_leaves_the_old_one(self) -> None:
        call: dict[str, Any] = {"like": [(ramp(8),)], "sizes": [8], "reference": lambda x: 2 * x}
        gridtune.tune(UNCHECKED, **call)
        with self.assertRaises(gridtune.MismatchError):
            gridtune.tune(UNCHECKED, options={"both": True}, **call)
        self.assertEqual(gridtune.query("twice", 8).config, {"B": 1})

    def test_a_kernel_keeps_to_its_script_and_options_in_every_signature(self) -> None:
        first = gridtune.tune(AXPY, budget=1)
        loaded = gridtune.load("axpy")
        other = {"body": "y += 2 * a * x;"}
        second = gridtune.tune(AXPY, budget=1, options=other, types="T=f64")
        self.assertRaisesRegex(TypeError, "same script", self.adds, gridtune.load("axpy"))
        by_hash = gridtune.load("axpy", definition=first.definition)
        self.assertEqual(
            [self.adds(k, "float64") for k in (first, loaded, by_hash, second)], [3, 3, 3, 6]
        )
        self.assertNotEqual(first.lineage, second.lineage)
        self.assertRaisesRegex(
            gridtune.NotFoundError, "no definition", gridtune.load, "axpy", definition="0"
        )

    def test_a_reference_that_cannot_tell_is_refused(self) -> None:
        def right(a: float, x: Any, y: Any) -> Any:
            return y + a * x

        x = ramp(10)
        blind = {
            "only zeros": (1, x, -x),
            "changes nothing": (0, x, x + 1),
            "no finite": (1, x * np.nan, x),
        }
        for words, call in blind.items():
            with self.subTest(words), self.assertRaisesRegex(gridtune.InvalidArgumentError, words):
                gridtune.tune(AXPY, like=[call], reference=right)
        self.assertRaises(gridtune.NotFoundError, gridtune.load, "axpy")
        gridtune.tune(AXPY, like=[*blind.values(), (1, x, x + 1)], reference=right)

    def test_a_size_that_no_array_tells_may_have_more_than_three_numbers(self) -> None:
        w = ramp(2, 2, 3, dtype="int32") * 1000

        def unpack(w: Any) -> Any:
            return w[..., None] >> 4 * (ramp(8, dtype="int32") - 1) & 15

        kernel = gridtune.tune(
            NIBBLES, like=[(w,)], sizes=[(2, 2, 3, 8)], reference=unpack, budget=1
        )
        self.assertEqual(kernel(w, size=(2, 2, 3, 8)).tolist(), unpack(w).tolist())

    def test_nan_and_infinity_are_no_match_for_a_number(self) -> None:
        like = [(3, ramp(10), ramp(10))]
        with self.assertRaisesRegex(gridtune.MismatchError, "reference nan"):
            gridtune.tune(AXPY, like=like, reference=lambda a, x, y: y * np.nan)
        with self.assertRaisesRegex(gridtune.MismatchError, "reference inf"):
            gridtune.tune(AXPY, like=like, reference=lambda a, x, y: {"y": y * np.inf})

    def test_ctrl_c_keeps_the_finished_trials(self) -> None:
        def interrupt(fraction: float, _text: str) -> None:
            if fraction > 0.01:
                signal.raise_signal(signal.SIGINT)

        signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
        with self.assertRaises(KeyboardInterrupt):
            gridtune.tune(AXPY, sizes=range(1, 200), types="T=f32", progress=interrupt)
        self.assertRaises(ChildProcessError, os.waitpid, -1, os.WNOHANG)
        self.assertEqual(gridtune.tune(AXPY, sizes=[1], types="T=f32").results[0].evaluated, 0)

    def test_errors(self) -> None:
        def nothing(*_: object) -> None:
            pass

        x, invalid = ramp(8), gridtune.InvalidArgumentError
        cases: list[tuple[type[Exception], str, str, dict[str, Any]]] = [
            (invalid, "cannot read absent.lua", "absent.lua", {}),
            (invalid, "<script>:3:.*'inptu'", AXPY.replace("input", "inptu"), {}),
            (invalid, "--budget takes", AXPY, {"budget": "soon"}),
            (invalid, "none of them empty", AXPY, {"sizes": [0]}),
            (invalid, "no calls", AXPY, {"like": []}),
            (invalid, "'y' has 4 along its length", AXPY, {"like": [(1, x, x[:4])]}),
            (invalid, "'x' is not contiguous", AXPY, {"like": [(1, x[::2], x[:4])]}),
            (invalid, "'w' has 8 along cols, but 'x' has 4", ROWS, {"like": [(ramp(2, 4), x)]}),
            (invalid, "'x' has 1 dimensions, not 2", ROWS, {"like": [(x, x)]}),
            (TypeError, "sizes must be like", AXPY, {"sizes": 64}),
            (TypeError, "each a tuple", ROWS, {"like": (x, x)}),
            (TypeError, r"takes \(a, x, y\), but got 2", AXPY, {"like": [(x, x)]}),
            (TypeError, "'x' must be an array", AXPY, {"like": [(x, 1, x)]}),
            (TypeError, r"not \(x: int32", AXPY, {"like": [(1, ramp(8, dtype="int32"), x)]}),
            (TypeError, "needs like=", AXPY, {"reference": print}),
            (TypeError, "some of y, s", ROWS, {"like": [(ramp(2, 8), x)], "reference": nothing}),
            (gridtune.TuningError, "nothing", AXPY, {"options": {"body": "y = nothing;"}}),
        ]
        for error, message, script, keywords in cases:
            with self.subTest(message), self.assertRaisesRegex(error, message):
                gridtune.tune(script, **keywords)

    def test_no_gpu(self) -> None:
        code = "import gridtune; gridtune.tune('vadd.lua')"
        hidden = os.environ | {"STANDIN_DEVICES": "", "CUDA_VISIBLE_DEVICES": ""}
        done = subprocess.run([sys.executable, "-c", code], env=hidden, capture_output=True)
        self.assertIn(b"NoGpuError: no GPU", done.stderr)


class Rounding(unittest.TestCase):
    """Which results pass for a reference's value. NumPy has no fp8."""

    library: Any = importlib.import_module("torch") if importlib.util.find_spec("torch") else np

    def passes(self, dtype: str, exact: float, got: float, **tolerance: float | None) -> bool:
        library = self.library
        result = library.asarray([got], dtype=getattr(library, dtype))
        rel = {"float16": 2e-3, "int8": 0, "bool": 0}.get(dtype, 5e-5)
        allowed = {"abs": None, "rel": rel, **tolerance}
        return not _judge("y", result, None, library.asarray([exact]), allowed).mismatch

    def test_the_reference_is_rounded_and_a_step_needs_a_boundary(self) -> None:
        step = 2.0**-24
        cases = [
            ("float16", 1.4 * step, step, 2 * step),
            ("float16", 1e6, np.inf, 65504),
            ("int8", -2.7, -2, -3),
            ("int8", 3.0, 3, 2),
            ("bool", 0.001, True, False),
        ]
        boundaries = [("float16", 1.5001 * step, 2 * step, step), ("int8", 2.99999, 2, 3)]
        if self.library is not np:
            cases += [("float8_e4m3fn", 1.06, 1, 1.125), ("float8_e4m3fn", 1e4, 448, 416)]
            cases += [("float8_e5m2", -np.inf, -57344, -np.inf)]
            boundaries += [("float8_e4m3fn", 1.06251, 1.125, 1)]
        for dtype, exact, nearest, other in cases + boundaries:
            with self.subTest(dtype=dtype, exact=exact), np.errstate(all="ignore"):
                self.assertTrue(self.passes(dtype, exact, nearest, abs=0, rel=0))
                self.assertFalse(self.passes(dtype, exact, other, abs=0, rel=0))
                self.assertEqual(
                    self.passes(dtype, exact, other), (dtype, exact, nearest, other) in boundaries
                )


if __name__ == "__main__":
    unittest.main()
