"""The Python package against the stand-in driver, whose device memory is the host's.

A mock stands for CuPy here. tests/gpu/apps/arrays.py uses the real PyTorch and CuPy.
"""

import array
import struct
import sys
import unittest
from types import ModuleType, SimpleNamespace

import gridtune
from gridtune._values import as_scalar

CODES = {"float32": "f", "float64": "d", "float16": "H", "bfloat16": "H", "uint8": "B"}


class MockArray:
    def __init__(self, values: list[float], dtype: str = "float32", device: int = 0) -> None:
        self.values = array.array(CODES[dtype], values)
        self.data = SimpleNamespace(ptr=self.values.buffer_info()[0])
        self.dtype = SimpleNamespace(name=dtype)
        self.size = len(values)
        self.nbytes = self.size * self.values.itemsize
        self.flags = SimpleNamespace(c_contiguous=True)
        self.device = SimpleNamespace(id=device)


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
            for size in (-1, 2**50, 2**64 + 1, (), (1, 1, 1, 1)):
                self.assertRaises(ValueError, db.query, "vadd", size)
        self.assertRaisesRegex(ValueError, "closed", db.query, "vadd", 1)
        self.assertRaises(gridtune.NotFoundError, gridtune.Database, "missing.db")


class Launches(unittest.TestCase):
    def setUp(self) -> None:
        cupy = sys.modules["cupy"] = ModuleType("cupy")
        self.addCleanup(sys.modules.pop, "cupy")
        cuda = SimpleNamespace(get_current_stream=lambda _device: SimpleNamespace(ptr=0))
        vars(cupy).update(ndarray=MockArray, cuda=cuda)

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
        for value, element, packed in (
            (True, "bool", b"\1"),
            (-1000, "e4m3", b"\xfe"),
            (1.1, "e5m2", b"\x3c"),
            (2, "complex64", struct.pack("2f", 2, 0)),
            (0.1 - 2j, "complex128", struct.pack("2d", 0.1, -2)),
            (2**64 - 1, "u64", b"\xff" * 8),
            (-2, "i16", b"\xfe\xff"),
        ):
            self.assertEqual(as_scalar("a", value, element), packed)
        for wrong in ((2, "bool"), (1j, "f32"), ("1", "complex64"), (-1, "u8"), (1.0, "i32")):
            self.assertRaisesRegex(ValueError, "'a' must be one", as_scalar, "a", *wrong)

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
        x, y, strided = MockArray([1, 2]), MockArray([3, 4]), MockArray([1, 2])
        strided.flags.c_contiguous = False
        for error, words, values in (
            (TypeError, "alpha, x, y", (x, y)),
            (TypeError, "not list", (2, [1, 2], y)),
            (TypeError, "float32, not float64", (2, MockArray([1, 2], "float64"), y)),
            (ValueError, "'y' has 2 elements, not 1", (2, MockArray([1]), y)),
            (ValueError, "'y' has 2 elements, not 3", (2, MockArray([1, 2, 3]), y)),
            (ValueError, "not contiguous", (2, strided, y)),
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


if __name__ == "__main__":
    unittest.main()
