"""The Python package against the stand-in driver, whose device memory is the host's.

Mocks stand for the libraries of arrays here. tests/gpu/apps has the tests with real ones.
"""

import ctypes
import os
import struct
import sys
import threading
import unittest

from python_mocks import Exchanged, Foreign, MockArray, mock_cupy

import gridtune

CUPY = mock_cupy()


class Queries(unittest.TestCase):
    def test_answer(self) -> None:
        answer = gridtune.query("vadd", 4000)
        self.assertEqual((answer.match, answer.size_match), ("nearest", "nearest"))
        self.assertEqual((answer.grid, answer.block), ((16, 1, 1), (64, 1, 1)))
        self.assertEqual((answer.config["vector_width"], answer.config["loop"]), (4, "one_shot"))
        self.assertEqual((answer.source_device, answer.tuned_size), ("Stand-in GPU", (4096, 1, 1)))
        self.assertEqual((answer.verified, answer.replayed, answer.loss), (True, False, None))
        self.assertEqual(gridtune.query("vadd", (64, 64), device="stand-in").loss, 0)
        self.assertFalse({"torch", "cupy", "numpy"} & set(sys.modules))

    def test_errors(self) -> None:
        with gridtune.Database() as db:
            self.assertRaisesRegex(gridtune.NotFoundError, "vadd", db.query, "vad", 1)
            self.assertRaises(gridtune.NotFoundError, db.query, "vadd", 1, warm=True)
            self.assertRaisesRegex(ValueError, "NUL", db.query, "vadd\0x", 1)
            self.assertRaises(TypeError, db.query, "vadd", 1.5)
            for size in (-1, 2**50, 2**64 + 1, (), (1,) * 7):
                self.assertRaises(ValueError, db.query, "vadd", size)
        self.assertRaisesRegex(ValueError, "closed", db.query, "vadd", 1)
        self.assertRaises(gridtune.NotFoundError, gridtune.Database, "missing.db")


class WithCuPy(unittest.TestCase):
    def setUp(self) -> None:
        sys.modules["cupy"], CUPY.stream.ptr = CUPY, 0
        self.addCleanup(sys.modules.pop, "cupy")


class Launches(WithCuPy):
    def test_map(self) -> None:
        saxpy = gridtune.load("saxpy")
        x, y = MockArray([1, 2, 3]), MockArray([10, 20, 30])
        self.assertEqual(saxpy.arguments[0], ("alpha", "scalar", "f32"))
        saxpy(2, x, y)
        saxpy(0.5, x, y, size=2)
        saxpy(2, MockArray([]), MockArray([]))
        self.assertEqual(list(y.values), [12.5, 25, 36])
        self.assertEqual(saxpy.query(4096).match, "exact")
        saxpy.close()
        self.assertRaisesRegex(ValueError, "closed", saxpy, 2, x, y)

    def test_sixteen_bit_floats(self) -> None:
        one, zero = MockArray([0x3C00], "float16"), MockArray([0], "bfloat16")
        halves, c = gridtune.load("halves"), MockArray([0], "bfloat16")
        for scale, bits in ((3, 0x4040), (1 + 2**-8, 0x3F80), (1 + 3 * 2**-8, 0x3F82)):
            halves(scale, one, zero, c)
            self.assertEqual(c.values[0], bits)
        self.assertRaisesRegex(TypeError, "'b' must hold bfloat16", halves, 1, one, one, c)

    def test_scalars(self) -> None:
        """The kernel copies out the bytes of each."""
        echo, out = gridtune.load("echo"), MockArray([0] * 64, "uint8")
        good = {"b": True, "q": -1000, "c": 0.1 - 2j, "u": 2**64 - 1, "s": -2}
        echo(*good.values(), out, size=64)
        packed = b"\1\xfe" + struct.pack("2d", 0.1, -2) + b"\xff" * 8 + b"\xfe\xff"
        self.assertEqual(out.values.tobytes()[: len(packed)], packed)
        for name, values in {
            "b": (2, None),
            "q": (1j, "1"),
            "c": ("1", [1]),
            "u": (-1, 2**64),
            "s": (1.0, 2**15, -(2**15) - 1, 2**70),
        }.items():
            for wrong in values:
                with self.assertRaisesRegex(ValueError, f"'{name}' must be one"):
                    echo(*(good | {name: wrong}).values(), out, size=64)
        for edge in (2**15 - 1, -(2**15)):
            echo(*(good | {"s": edge}).values(), out, size=64)

    def test_types(self) -> None:
        self.assertEqual(gridtune.load("twice").arguments[0].type, "f32")
        with gridtune.Database() as db:
            for types in ("T=f64", {"T": "double"}, {"x": "f64"}):
                x = MockArray([0.1], "float64")
                db.load("twice", types=types)(x)
                self.assertEqual(x.values[0], 0.2)
                self.assertEqual(db.query("twice", 64, types=types).block, (128, 1, 1))
            self.assertEqual(db.query("twice", 64, types={}).block, (64, 1, 1))
        self.assertEqual(gridtune.query("twice", 64, types="T=f64").block, (128, 1, 1))
        self.assertRaisesRegex(
            gridtune.NotFoundError, "T=f64", gridtune.load, "twice", types="T=i8"
        )
        self.assertRaisesRegex(ValueError, "T=f16", gridtune.query, "twice", 1, types="f64")
        self.assertRaisesRegex(TypeError, "T=f16", gridtune.query, "twice", 1, types=["f64"])

    def test_refusals(self) -> None:
        saxpy = gridtune.load("saxpy")
        x, y = MockArray([1, 2]), MockArray([3, 4])
        strided = MockArray([1, 0, 2], shape=[2], strides=[2])
        uneven, on_host = MockArray([1, 2], strides=[1]), Foreign([1, 2])
        uneven.strides, on_host.held.view.device_kind = [5], 1
        for error, words, values in (
            (TypeError, "alpha, x, y", (x, y)),
            (TypeError, "not list", (2, [1, 2], y)),
            (TypeError, "float32, not float64", (2, MockArray([1, 2], "float64"), y)),
            (ValueError, "'y' has 2 elements, not 1", (2, MockArray([1]), y)),
            (ValueError, "'y' has 2 elements, not 3", (2, MockArray([1, 2, 3]), y)),
            (ValueError, "not contiguous", (2, strided, y)),
            (ValueError, "not whole elements", (2, uneven, y)),
            (TypeError, "not Foreign, which is not on a CUDA GPU", (2, on_host, y)),
            (TypeError, "not NoneType", (2, x, None)),
            (TypeError, "but got 4", (2, x, y, y)),
            (TypeError, "float32, not DLPack's type 7", (2, MockArray([1, 2], "float8_e3m4"), y)),
            (ValueError, "device=1", (2, MockArray([1, 2], device=1), y)),
            (ValueError, "'alpha' must be one f32", ("2", x, y)),
            (ValueError, "'alpha' must be one f32", (1e300, x, y)),
        ):
            self.assertRaisesRegex(error, words, saxpy, *values)
        self.assertRaisesRegex(ValueError, "'x' has 2 elements, not 3", saxpy, 2, x, y, size=3)
        self.assertEqual(list(y.values), [3, 4])

    def test_reduction(self) -> None:
        total, s = gridtune.load("sum"), MockArray([-1])
        total(MockArray([1] * 999), s)
        self.assertEqual(s.values[0], 999)
        total(MockArray([]), s)
        self.assertEqual(s.values[0], 0)
        small = MockArray([0] * 8, "uint8")
        self.assertRaisesRegex(ValueError, "workspace", total, MockArray([1]), s, workspace=small)

    def test_own_kernel(self) -> None:
        weigh, x, y = gridtune.load("weigh"), MockArray([1] * 2048), MockArray([0] * 2048)
        weigh.set_constant("weights", struct.pack("4f", 2, 3, 4, 5))
        self.assertRaisesRegex(TypeError, "size=", weigh, y, x)
        self.assertRaises(gridtune.UnverifiedError, weigh, y, x, size=2048)
        weigh(y, x, size=1024)
        self.assertEqual(list(y.values), [2, 3, 4, 5] * 256 + [0] * 1024)
        self.assertEqual(list(weigh(x, size=1024).values), [2, 3, 4, 5] * 256)


class Outputs(WithCuPy):
    def test_flat(self) -> None:
        vadd, a = gridtune.load("vadd"), MockArray([1, 2, 3, 4], shape=[2, 2])
        for c in (vadd(a, a), vadd(a, a, None)):
            self.assertEqual((c.shape, list(c.values)), ((2, 2), [2, 4, 6, 8]))
        self.assertIsNone(vadd(a, a, c))
        self.assertEqual(list(vadd(a, a, size=3).values), [2, 4, 6])
        self.assertEqual(vadd(MockArray([]), MockArray([])).shape, (0,))
        total = gridtune.load("sum")(a)
        self.assertEqual((total.shape, total.values[0]), ((), 10))
        self.assertRaisesRegex(ValueError, "only on the current stream", vadd, a, a, stream=2)
        self.assertRaisesRegex(
            TypeError, "'c' cannot be left out", vadd, Foreign([1]), Foreign([1])
        )

    def test_shapes_and_strides(self) -> None:
        """It has x[rows, cols], a padded u[cols], and the outputs y[cols, rows] and s[rows]."""
        turn, u = gridtune.load("turn"), MockArray([10, 20, 30, 40, 50])
        x = MockArray([1, 2, 3, 0, 4, 5, 6], shape=[2, 3], strides=[4, -1], first=2)
        y, s = turn(x, u)
        self.assertEqual((y.shape, list(y.values)), ((3, 2), [13, 16, 22, 25, 31, 34]))
        self.assertEqual((s.shape, list(s.values)), ((2,), [6, 15]))
        as_cupy_gives_it = MockArray(x.values, shape=[2, 3], strides=[4, 2**62 - 1], first=2)
        self.assertEqual(turn(as_cupy_gives_it, u)[0].values, y.values)
        self.assertEqual(turn(x, u, y).shape, (2,))
        self.assertEqual(turn(x, u, None, s).shape, (3, 2))
        for _ in range(2):  # a refusal is not remembered as an answer
            self.assertRaisesRegex(ValueError, "'x' must have 2 dimensions", turn, u, u)
        self.assertRaisesRegex(ValueError, "'u' has 0 along cols", turn, x, MockArray([1, 2]))
        self.assertRaisesRegex(TypeError, "but got 1", turn, x)

    def test_no_references_are_kept(self) -> None:
        vadd, a, short = gridtune.load("vadd"), MockArray([1, 2]), MockArray([1])
        before = sys.getrefcount(a)
        for _ in range(10):
            c = vadd(a, a)
            self.assertRaises(ValueError, vadd, a, short)
        self.assertEqual((sys.getrefcount(a), sys.getrefcount(c)), (before, 2))


class Signatures(WithCuPy):
    def test_the_dtypes_pick_one(self) -> None:
        twice = gridtune.load("twice", db="results.db")
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir("..")
        for dtype in ("float64", "float32", "float64"):
            x = MockArray([1.5], dtype)
            twice(x)
            self.assertEqual(x.values[0], 3)
        whole = MockArray([1], "int32")
        self.assertRaisesRegex(TypeError, "float32, not int32.*it has T=f", twice, whole)
        twice.close()
        twice.close()
        self.assertRaisesRegex(ValueError, "closed", twice, x)
        self.assertRaisesRegex(ValueError, "closed", twice.query, 1)

    def test_named_types_are_the_only_ones(self) -> None:
        twice = gridtune.load("twice", types="T=f32")
        self.assertRaisesRegex(TypeError, "float32, not float64", twice, MockArray([1], "float64"))

    def test_closing_during_a_call(self) -> None:
        twice, started = gridtune.load("twice"), threading.Barrier(2)
        errors = list[str]()

        def call() -> None:
            x = MockArray([0] * 4096)
            twice(x)
            started.wait()
            try:
                while True:
                    twice(x)
            except ValueError as error:
                errors.append(str(error))

        thread = threading.Thread(target=call)
        thread.start()
        started.wait()
        twice.close()
        thread.join()
        self.assertEqual(errors, ["the kernel 'twice' is closed"])


class OtherLibraries(WithCuPy):
    def test_they_are_told_the_stream(self) -> None:
        vadd, a, c = gridtune.load("vadd"), Foreign([1, 2]), Foreign([0, 0])
        vadd(a, a, c)
        vadd(a, a, c, stream=2)
        CUPY.stream.ptr = 2
        self.assertEqual(list(vadd(c, MockArray([1, 1])).values), [3, 5])
        self.assertEqual(c.streams, [1, 2, 2])
        self.assertRaises(TypeError, vadd, a, a, c, stream=1.5)

    def test_only_a_call_with_one_of_them_waits_for_its_launch(self) -> None:
        waits = ctypes.c_int.in_dll(ctypes.CDLL("libcuda.so.1"), "standin_stream_waits")
        vadd, c = gridtune.load("vadd"), MockArray([0, 0])
        for kind, wanted in ((MockArray, 0), (Foreign, 1)):
            before = waits.value
            vadd(c, kind([1, 2]), c)
            self.assertEqual(waits.value - before, wanted)

    def test_the_c_functions_come_first(self) -> None:
        vadd, a, c = gridtune.load("vadd"), Exchanged([1, 2]), MockArray([0, 0])
        vadd(a, a, c)
        self.assertEqual((list(c.values), a.streams), ([2, 4], []))
        CUPY.stream.ptr = 2
        self.assertRaisesRegex(ValueError, "different streams", vadd, a, a, c)
        vadd(a, a, c, stream=0)

    def test_what_is_immutable_is_only_read(self) -> None:
        vadd, frozen = gridtune.load("vadd"), Foreign([1])
        frozen.held.flags = 1
        of_jax = type("ArrayImpl", (Foreign,), {"__module__": "jaxlib._jax"})([2])
        c = MockArray([0])
        vadd(frozen, of_jax, c)
        self.assertEqual(c.values[0], 3)
        for array in (frozen, of_jax):
            self.assertRaisesRegex(ValueError, "'c' is written, but.*read-only", vadd, c, c, array)


if __name__ == "__main__":
    unittest.main()
