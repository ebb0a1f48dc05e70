"""Triton kernels for the row and layout cases, each with its configs."""

import functools
import itertools

import torch
import triton
import triton.language as tl
from array_cases import KINDS


@triton.jit
def held_rows(x, w, y, rows, cols, KIND: tl.constexpr, ROWS: tl.constexpr, COLS: tl.constexpr):
    row = tl.program_id(0) * ROWS + tl.arange(0, ROWS)[:, None]
    col = tl.arange(0, COLS)[None, :]
    live = (row < rows) & (col < cols)
    v = tl.load(x + row * cols + col, live, float("-inf") if KIND == "softmax" else 0.0).to(
        tl.float32
    )
    if KIND == "softmax":
        v = tl.exp(v - tl.max(v, 1)[:, None])
        v = v / tl.sum(v, 1)[:, None]
    else:
        weight = tl.load(w + col, col < cols).to(tl.float32)
        if KIND == "layer":
            v = tl.where(live, v - tl.sum(v, 1)[:, None] / cols, 0.0)
        v = v * tl.rsqrt(tl.sum(v * v, 1)[:, None] / cols + 1e-5) * weight
    tl.store(y + row * cols + col, v, live)


@triton.jit
def looped_rows(x, w, y, rows, cols, KIND: tl.constexpr, ROWS: tl.constexpr, COLS: tl.constexpr):
    start = tl.program_id(0) * cols
    top, total = tl.full((), -3e38, tl.float32), tl.zeros((COLS,), tl.float32)
    for first in range(0, cols, COLS):
        col = first + tl.arange(0, COLS)
        v = tl.load(x + start + col, col < cols, float("-inf") if KIND == "softmax" else 0.0).to(
            tl.float32
        )
        if KIND == "softmax":
            higher = tl.maximum(top, tl.max(v))
            total = total * tl.exp(top - higher) + tl.exp(v - higher)
            top = higher
        else:
            total += v * v
    scale = 1 / tl.sum(total) if KIND == "softmax" else tl.rsqrt(tl.sum(total) / cols + 1e-5)
    for first in range(0, cols, COLS):
        col = first + tl.arange(0, COLS)
        v = tl.load(x + start + col, col < cols).to(tl.float32)
        v = (
            tl.exp(v - top)
            if KIND == "softmax"
            else v * tl.load(w + col, col < cols).to(tl.float32)
        )
        tl.store(y + start + col, v * scale, col < cols)


@triton.jit
def strips(
    x,
    a,
    b,
    y,
    COLS: tl.constexpr,
    CHANNELS: tl.constexpr,
    count,
    KIND: tl.constexpr,
    BLOCK: tl.constexpr,
):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    live = i < count
    v = tl.load(x + (i + i // COLS * COLS if KIND == "swiglu" else i), live).to(tl.float32)
    if KIND == "swiglu":
        v = v * tl.sigmoid(v) * tl.load(x + i + i // COLS * COLS + COLS, live).to(tl.float32)
    elif KIND == "bias gelu":
        v += tl.load(a + i % COLS).to(tl.float32)
        v = 0.5 * v * (1 + tl.erf(v * 0.70710678))
    else:
        channel = i // COLS % CHANNELS
        v = tl.maximum(
            v * tl.load(a + channel).to(tl.float32) + tl.load(b + channel).to(tl.float32), 0.0
        )
    tl.store(y + i, v, live)


@triton.jit
def tiles(
    t,
    x,
    y,
    ROWS: tl.constexpr,
    COLS: tl.constexpr,
    ADDS: tl.constexpr,
    TALL: tl.constexpr,
    WIDE: tl.constexpr,
):
    """y is ROWS by COLS, and t the other way round, in each of a batch."""
    col = tl.program_id(0) * WIDE + tl.arange(0, WIDE)[None, :]
    row = tl.program_id(1) * TALL + tl.arange(0, TALL)[:, None]
    live, start = (row < ROWS) & (col < COLS), tl.program_id(2) * ROWS * COLS
    v = tl.load(t + start + col * ROWS + row, live)
    if ADDS:
        v += tl.load(x + start + row * COLS + col, live)
    tl.store(y + start + row * COLS + col, v, live)


def row_configs(case):
    rows, cols = case.shape
    width = triton.next_power_of_2(cols)

    def launch(kernel, together, block, warps, x, w=None):
        y = torch.empty_like(x)
        kernel[(triton.cdiv(rows, together),)](
            x, w, y, rows, cols, case.kind, together, block, num_warps=warps
        )
        return y

    configs = [
        (held_rows, together, width, warps)
        for together, warps in itertools.product((1, 2, 4, 16, 32, 64), (1, 2, 4, 8, 16, 32))
        if 8 <= together * width // (32 * warps) <= 64
        and (together == 1 or (warps in (2, 4, 8) and together * width <= 8192))
    ]
    if cols > 16384:
        configs += [
            (looped_rows, 1, block, warps)
            for block, warps in ((4096, 16), (8192, 16), (8192, 32), (16384, 32))
        ]
    return [functools.partial(launch, *config) for config in configs]


def strip_configs(case):
    shape = KINDS[case.kind].size(case.shape)
    cols, channels = (shape[2] * shape[3], shape[1]) if len(shape) == 4 else (shape[1], 1)

    def launch(block, warps, x, a=None, b=None):
        y = x.new_empty(shape)
        strips[(triton.cdiv(y.numel(), block),)](
            x, a, b, y, cols, channels, y.numel(), case.kind, block, num_warps=warps
        )
        return y

    return [
        functools.partial(launch, *config)
        for config in ((1024, 4), (2048, 4), (2048, 8), (4096, 4), (4096, 8))
    ]


def tile_configs(case):
    s, images = case.shape, len(case.shape) == 4
    batch, rows, cols = (s[0], s[2] * s[3], s[1]) if images else (1, s[1], s[0])

    def launch(tall, wide, warps, *inputs):
        y = inputs[0].new_empty((s[0], s[2], s[3], s[1]) if images else (rows, cols))
        grid = (triton.cdiv(cols, wide), triton.cdiv(rows, tall), batch)
        tiles[grid](
            inputs[-1], inputs[0], y, rows, cols, len(inputs) == 2, tall, wide, num_warps=warps
        )
        return y

    sides = (
        [(256, 4), (512, 4), (1024, 4)]
        if images
        else [(32, 32), (64, 64), (32, 128), (128, 32), (64, 128)]
    )
    return [functools.partial(launch, *side, warps) for side in sides for warps in (4, 8)]
