"""The Python package with the real PyTorch, CuPy and JAX. Name a class to run its tests alone."""

import importlib
import sys
import unittest
from typing import Any

import gridtune

N = 100_003


class PyTorch(unittest.TestCase):
    def setUp(self) -> None:
        self.torch: Any = importlib.import_module("torch")
        self.vadd = gridtune.load("vadd")
        self.a, self.b, self.c = (self.torch.rand(N, device="cuda") for _ in range(3))

    def test_views_and_empty_tensors(self) -> None:
        a, b, c = self.a, self.b, self.c
        self.vadd(a[1:], b[:-1], c[1:])
        self.assertTrue(self.torch.equal(c[1:], a[1:] + b[:-1]))
        with self.torch.no_grad():
            self.vadd(self.torch.nn.Parameter(a[:600].view(20, 30)), b[:600], c[:600])
        self.assertTrue(self.torch.equal(c[:600], a[:600] + b[:600]))
        self.vadd(a[:0], b[:0], c[:0])

    def test_sixteen_bit_floats(self) -> None:
        a, b = self.a.half(), self.b.bfloat16()
        halves, c = gridtune.load("halves"), self.torch.empty_like(b)
        halves(2, a, b, c)
        self.assertTrue(self.torch.equal(c, (2 * a.float() + b.float()).bfloat16()))
        self.assertRaisesRegex(TypeError, "'b' must hold bfloat16", halves, 2, a, a, c)

    def test_current_stream(self) -> None:
        """Only a launch on the capturing stream gets into the graph."""
        graph = self.torch.cuda.CUDAGraph()
        with self.torch.cuda.graph(graph):
            self.vadd(self.a, self.b, self.c)
        self.a += 1
        graph.replay()
        self.assertTrue(self.torch.equal(self.c, self.a + self.b))

    def test_reduction_with_a_workspace(self) -> None:
        total, s = gridtune.load("sum"), self.c[:1]
        workspace = self.torch.zeros(total.workspace_bytes, dtype=self.torch.uint8, device="cuda")
        total(self.torch.ones_like(self.a), s, workspace=workspace)
        self.assertEqual(s.item(), N)

    def test_refusals(self) -> None:
        a, b, c, before = self.a, self.b, self.c, self.c.clone()
        for error, words, values in (
            (TypeError, "float32, not float64", (a.double(), b, c)),
            (TypeError, "float32, not int32", (a, b.int(), c)),
            (TypeError, "not list", ([1.0], b, c)),
            (ValueError, "not on a GPU", (a.cpu(), b, c)),
            (ValueError, "'c' has 10 elements", (a, b, c[:10])),
            (ValueError, "not contiguous", (a[:20:2], b[:10], c[:10])),
            (ValueError, "not contiguous", (a[:6].view(2, 3).t(), b[:6], c[:6])),
            (ValueError, "overlap", (c[:-1], b[1:], c[1:])),
        ):
            self.assertRaisesRegex(error, words, self.vadd, *values)
        self.assertTrue(self.torch.equal(c, before))


class CuPy(unittest.TestCase):
    def setUp(self) -> None:
        self.cupy: Any = importlib.import_module("cupy")
        self.numpy: Any = importlib.import_module("numpy")
        self.vadd = gridtune.load("vadd")
        self.host = self.numpy.arange(N, dtype="float32")
        self.a, self.c = self.cupy.asarray(self.host), self.cupy.zeros(N, dtype="float32")
        self.cupy.cuda.Device().synchronize()

    def test_exact(self) -> None:
        self.vadd(self.a[1:], self.a[:-1], self.c[1:])
        self.assertTrue((self.c.get()[1:] == self.host[1:] + self.host[:-1]).all())
        self.assertNotIn("torch", sys.modules)

    def test_current_stream(self) -> None:
        with self.cupy.cuda.Stream(non_blocking=True) as stream:
            stream.begin_capture()
            self.vadd(self.a, self.a, self.c)
            graph = stream.end_capture()
        self.assertFalse(self.c.get().any())
        graph.launch(stream)
        stream.synchronize()
        self.assertTrue((self.c.get() == 2 * self.host).all())

    def test_outputs_and_strides(self) -> None:
        c = self.vadd(self.a[:600].reshape(20, 30), self.a[:600])
        self.assertTrue((c.get() == 2 * self.host[:600].reshape(20, 30)).all())
        self.assertEqual(self.vadd(self.a[:0], self.a[:0]).shape, (0,))
        x, host = (array[:600].reshape(20, 30)[::-1, ::2] for array in (self.a, self.host))
        y, s = gridtune.load("turn")(x, self.a[:17])
        self.assertTrue((y.get() == (host + self.host[:15]).T).all())
        self.assertTrue((s.get() == host.sum(1)).all())

    def test_refusals(self) -> None:
        a, c = self.a, self.c
        self.assertRaisesRegex(TypeError, "not int32", self.vadd, a.view("int32"), a, c)
        self.assertRaisesRegex(TypeError, "or a CuPy array", self.vadd, self.host, a, c)
        self.assertRaisesRegex(ValueError, "not contiguous", self.vadd, a[::-1], a, c)


class Jax(unittest.TestCase):
    def setUp(self) -> None:
        self.jax: Any = importlib.import_module("jax")
        self.vadd = gridtune.load("vadd")
        self.a = self.jax.numpy.arange(N, dtype="float32")
        self.c = importlib.import_module("cupy").zeros(N, dtype="float32")

    def test_a_result_comes_back_through_cupy(self) -> None:
        self.vadd(self.a, 2 * self.a, self.c)  # JAX gives that temporary's memory to the next array
        self.assertTrue(bool((self.jax.dlpack.from_dlpack(self.c) == 3 * self.a).all()))

    def test_refusals(self) -> None:
        a, c = self.a, self.c
        self.assertRaisesRegex(ValueError, "read-only", self.vadd, c, c, a)
        self.assertRaisesRegex(TypeError, "'c' cannot be left out", self.vadd, a, a)


if __name__ == "__main__":
    unittest.main()
