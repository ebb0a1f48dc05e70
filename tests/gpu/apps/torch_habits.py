"""What people do with any model: copy it, save it, export it and run it under autocast."""

import copy
import pickle
import struct
import unittest
from typing import Any

from torch_common import DEVICE, EPS, close, load, needs_gpu, randn, rms_norm, torch
from torch_ops import add_rms, rms

import gridtune


class Copies(unittest.TestCase):
    def test_a_module_is_copied_and_pickled(self) -> None:
        model, a = torch.nn.Module(), randn(8)
        model.kernel, model.op = load("vadd"), rms
        for twin in (copy.deepcopy(model), pickle.loads(pickle.dumps(model))):
            close(twin.kernel(a, a), a + a)
            self.assertIs(twin.op, rms)

    def test_a_pickle_holds_the_constants(self) -> None:
        weigh, x = gridtune.load("weigh"), randn(1024)
        weigh.set_constant("weights", struct.pack("4f", 5, 5, 5, 5))
        saved = pickle.dumps(weigh)
        weigh.set_constant("weights", struct.pack("4f", 3, 3, 3, 3))
        close(pickle.loads(saved)(x, size=1024), 5 * x)
        self.assertIsNot(copy.deepcopy(weigh), weigh)

    @needs_gpu
    def test_a_copy_has_its_own_constants(self) -> None:
        weigh, x = gridtune.load("weigh"), randn(1024)
        weigh.set_constant("weights", struct.pack("4f", 2, 2, 2, 2))
        twin = copy.deepcopy(weigh)
        weigh.set_constant("weights", struct.pack("4f", 3, 3, 3, 3))
        close(twin(x, size=1024), 2 * x)
        close(weigh(x, size=1024), 3 * x)

    def test_an_exported_program_calls_the_operator(self) -> None:
        def forward(_self: Any, x: Any, w: Any) -> Any:
            return rms(x, w, EPS)[0]

        model = type("Norm", (torch.nn.Module,), {"forward": forward})()
        program = torch.export.export(model, (randn(5, 64), randn(64)))
        x, w = randn(5, 64), randn(64)
        close(program.module()(x, w), rms_norm(x, w))


class Autocast(unittest.TestCase):
    def test_mixed_types_become_float32(self) -> None:
        def norm(x: Any, w: Any) -> Any:
            return rms(x, w, EPS)[0]

        x, w = randn(5, 64).bfloat16().requires_grad_(), randn(64, grad=True)
        self.assertRaises(TypeError, norm, x, w)
        for function in (norm, torch.compile(norm, backend="aot_eager", fullgraph=True)):
            with torch.autocast(DEVICE, torch.bfloat16):
                y = function(x, w)
            results = y, rms_norm(x.float(), w)
            close(*results)
            grads = (torch.autograd.grad(result.sum(), (x, w)) for result in results)
            for got, want in zip(*grads, strict=True):
                close(got, want)

    def test_only_tuned_signatures_are_chosen(self) -> None:
        narrow = gridtune.torch_op(gridtune.load("rmsnorm", types="T=bf16"))
        x, w = randn(5, 64).bfloat16(), randn(64)
        with torch.autocast(DEVICE, torch.bfloat16):
            self.assertEqual(rms(x, w.bfloat16(), EPS)[0].dtype, torch.bfloat16)
            close(narrow(x, w, EPS)[0], rms_norm(x, w))
            self.assertRaisesRegex(TypeError, "float64", rms, x.double(), w, EPS)
            self.assertRaisesRegex(TypeError, "must hold", add_rms, x.float(), x, w, EPS)
        with torch.autocast(DEVICE, torch.float16):
            self.assertRaisesRegex(TypeError, "must hold", narrow, x, w, EPS)
