"""Times gridtune's kernels against PyTorch, CUB, Triton and CuPy, on the same buffers.

Usage: peers.py CUB-LIBRARY RESULTS.json CASE...

A sample is a CUDA graph of 2 to 32 launches over rotating buffers, with L2 flushed before it. The
contenders take turns, and each gets the median of 15.
"""

import json
import multiprocessing
import sys
import warnings
from pathlib import Path

import contenders
import torch
from graphs import capture, race, train_length

import gridtune

EXPONENTS = [10, 14, 18, 20, 22, 24, 26, 28]
F32, BF16, U8 = torch.float32, torch.bfloat16, torch.uint8
TYPES = {
    "add_f32": (F32, F32, F32),
    "mixed_add": (F32, BF16, F32),
    "add_u8": (U8, U8, U8),
    "bias_gelu": (BF16, BF16, BF16),
    "sum": (F32, F32, F32),
    "dot": (F32, F32, F32),
}


def make_set(case, n):
    def values(dtype, count):
        if dtype == U8:  # a view that starts one element in
            return torch.randint(1, 100, (count + 1,), dtype=dtype, device="cuda")[1:]
        return torch.empty(count, dtype=dtype, device="cuda").uniform_(-1, 1)

    counts = (n, n, 1 if case in contenders.REDUCTIONS else n)
    return [values(dtype, count) for dtype, count in zip(TYPES[case], counts, strict=True)]


def moved_bytes(case, arrays):
    return sum(array.nbytes for array in arrays) - (arrays[1].nbytes if case == "sum" else 0)


def tuned(case, **options):
    kernel = gridtune.load(case, **options)
    if case == "sum":
        return lambda a, _, out: kernel(a, out)
    return kernel


def check(case, launch, arrays, want):
    arrays[2].fill_(0 if case == "add_u8" else float("nan"))
    launch(*arrays)
    slack = 1e-5 * len(arrays[0]) ** 0.5 if case in contenders.REDUCTIONS else 0
    tolerance = {"bias_gelu": 1.6e-2, "add_u8": 0}.get(case, 1e-6)
    torch.testing.assert_close(
        arrays[2], want.to(arrays[2].dtype), rtol=tolerance, atol=tolerance + slack
    )


def fastest_graph(case, configs, sets, length, want):
    for launch in configs:
        check(case, launch, sets[0], want)
    graphs = [capture([launch], sets, length) for launch in configs]
    times = race(graphs, length, 5) if len(graphs) > 1 else [0]
    return graphs[times.index(min(times))]


def measure(case, field, n):
    sets = [make_set(case, n)]
    size = moved_bytes(case, sets[0])
    length = train_length(size)
    sets += [make_set(case, n) for _ in range(min(length, (1 << 30) // size + 1) - 1)]
    want = contenders.exact(case, *sets[0][:2])
    graphs = {}
    for name, configs in field.items():
        try:
            graphs[name] = fastest_graph(case, configs, sets, length, want)
        except (
            RuntimeError,
            NotImplementedError,
        ) as error:  # such as a call that cannot be captured
            if name.startswith("gridtune"):
                raise
            print(f"{name} is left out of {case} at {n}: {str(error)[:200]}")
    if "gridtune chained" in field:
        for name in ("gridtune", "gridtune chained"):
            graphs[f"{name} alternating"] = capture(field[name] + field["PyTorch"], sets, length)
    times = dict(zip(graphs, race(list(graphs.values()), length, 15), strict=True))
    return {"case": case, "n": n, "bytes": size, "us": times}


def make_field(case, cub_library):
    field = {
        "gridtune": [tuned(case)],
        "PyTorch": contenders.pytorch(case),
        "torch.compile": contenders.compiled(case),
        "CUB": contenders.cub(case, cub_library),
        "Triton": contenders.triton_configs(case),
        "CuPy": contenders.cupy_kernels(case),
    }
    if case == "add_f32":
        field["gridtune chained"] = [tuned(case, chained=True)]
        bulk = gridtune.load("bulk")
        field["gridtune bulk copy"] = [lambda a, b, out: bulk(a, b, out, len(a), size=len(a))]
    return {name: configs for name, configs in field.items() if configs}


def compile_ahead(case, exponent):
    """Fills the peers' disk caches, in another process, before anything is timed."""
    arrays = make_set(case, 1 << exponent)
    launches = contenders.compiled(case)
    if exponent == EXPONENTS[0]:
        launches = launches + contenders.triton_configs(case) + contenders.cupy_kernels(case)
    for launch in launches:
        launch(*arrays)
    torch.cuda.synchronize()


def show(row):
    peers = {name: us for name, us in row["us"].items() if not name.startswith("gridtune")}
    ours = row["us"]["gridtune"]
    listed = ", ".join(f"{name} {us:.2f}" for name, us in row["us"].items())
    print(
        f"{row['case']} 2^{row['n'].bit_length() - 1}: {min(peers.values()) / ours:.3f}x, "
        f"{row['bytes'] / ours / 1e3:.0f} GB/s; {listed}",
        flush=True,
    )


def main(cub_library, output, *cases):
    warnings.simplefilter("ignore", DeprecationWarning)
    with multiprocessing.get_context("spawn").Pool(min(14, multiprocessing.cpu_count())) as pool:
        pool.starmap(compile_ahead, [(case, k) for k in EXPONENTS for case in cases], chunksize=1)
    rows = []
    with torch.cuda.stream(torch.cuda.Stream()):
        for case in cases:
            field = make_field(case, cub_library)
            for exponent in EXPONENTS:
                rows.append(measure(case, field, 1 << exponent))
                show(rows[-1])
                Path(output).write_text(
                    json.dumps({"device": torch.cuda.get_device_name(), "rows": rows})
                )


if __name__ == "__main__":
    main(*sys.argv[1:])
