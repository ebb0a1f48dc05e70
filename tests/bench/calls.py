"""What one call from Python costs the host, on arrays so small that the GPU keeps up."""

import importlib.util
import statistics
import timeit

import torch
import torch.nn.functional as F

import gridtune

CALLS, ROUNDS = 200, 60  # few enough calls in a row that the driver's queue never fills
PAIRS = {
    "add": ("vadd(a, b, c)", "torch.add(a, b, out=c)"),
    "add, allocating": ("vadd(a, b)", "torch.add(a, b)"),
    "RMSNorm, allocating": ("rms(x, w, 1e-5)", "F.rms_norm(x, (4096,), w, 1e-5)"),
    "RMSNorm as a torch_op": ("op(x, w, 1e-5)", "F.rms_norm(x, (4096,), w, 1e-5)"),
}
CUPY_PAIRS = {"add in CuPy": ("vadd(p, q, r)", "cupy.add(p, q, out=r)")}


def race(statements, names):
    """They take turns, so that a change in the host's speed falls on all alike."""
    timers = [timeit.Timer(statement, globals=names) for statement in statements]
    samples = [[] for _ in timers]
    for _ in range(ROUNDS):
        for timer, times in zip(timers, samples, strict=True):
            torch.cuda.synchronize()
            times.append(timer.timeit(CALLS) / CALLS * 1e6)
    return [statistics.median(times) for times in samples]


def main():
    vadd, rms = gridtune.load("vadd"), gridtune.load("rmsnorm")
    a, b, c = (torch.rand(1024, device="cuda") for _ in range(3))
    x, w = (torch.randn(shape, device="cuda").bfloat16() for shape in ((8, 4096), (4096,)))
    torch.testing.assert_close(vadd(a, b), a + b)
    torch.testing.assert_close(
        rms(x, w, 1e-5)[0], F.rms_norm(x, (4096,), w, 1e-5), rtol=0.03, atol=0.01
    )
    names = {"torch": torch, "F": F, "vadd": vadd, "rms": rms, "op": gridtune.torch_op(rms)}
    names |= {"a": a, "b": b, "c": c, "x": x, "w": w}
    pairs = PAIRS
    if importlib.util.find_spec("cupy"):
        cupy = names["cupy"] = importlib.import_module("cupy")
        names |= {name: cupy.zeros(1024, "float32") for name in "pqr"}
        pairs = PAIRS | CUPY_PAIRS
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}; microseconds for a call")
    print(f"{'':24}{'gridtune':>9}{'peer':>8}{'ratio':>7}")
    for title, statements in pairs.items():
        ours, theirs = race(statements, names)
        print(f"{title:24}{ours:9.2f}{theirs:8.2f}{ours / theirs:7.2f}  {statements[1]}")


main()
