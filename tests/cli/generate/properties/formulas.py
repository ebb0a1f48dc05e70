"""What each example computes, in f64, and the data and size at which examples.py tries it.

A formula gives each written argument's value, and the size of what cancels in it.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np
from dense import ON_GPU
from elements import Array
from hard import Shape
from values import random_floats

Answer = dict[str, tuple[Array, Array]]
ROWS, COLS = (24, 3000) if ON_GPU else (12, 70)
SQUARED, ANY = 1e17, 3e38  # the largest inputs: where squares are summed, and elsewhere


def total(terms: Array, axis: Any = -1) -> Array:
    return terms.sum(axis, keepdims=True)


def shares(x: Array) -> tuple[Array, Array]:
    """The softmax, and the size of its error, which grows with the distance that f32 rounds."""
    distance = x.max(-1, keepdims=True) - x
    y = np.exp(-distance) / total(np.exp(-distance))
    return y, y * (1 + np.minimum(distance, 100) / 10)


def cross_entropy_forward(a: Any) -> Answer:
    top, picked = a.logit.max(-1), np.take_along_axis(a.chosen, a.target[:, None], -1)[:, 0]
    terms = np.exp(a.logit - top[:, None]).sum(-1)
    loss = top - picked + np.log(terms)
    return {"loss": (loss, 1 + loss), "top": (top, 0), "sum": (terms, terms)}


def cross_entropy(a: Any) -> Answer:
    (y, size), hot = shares(a.logit), np.arange(a.logit.shape[-1]) == a.target[:, None]
    return {"loss": cross_entropy_forward(a)["loss"], "gradient": (y - hot, size + hot)}


def cross_entropy_backward(a: Any) -> Answer:
    distance, hot = a.top[:, None] - a.logit, np.arange(a.logit.shape[-1]) == a.target[:, None]
    y, scale = np.exp(-distance) / a.sum[:, None], a.dloss[:, None]
    return {"dlogit": (scale * (y - hot), scale * (y * (1 + np.minimum(distance, 100) / 10) + hot))}


def normalised(x: Array, axis: Any, eps: float) -> tuple[Array, Array, Array, Array]:
    """A flat row must give exactly 0. Elsewhere the mean is rounded to f32, as in PyTorch."""
    mean, variance = x.mean(axis, keepdims=True), x.var(axis, keepdims=True)
    is_flat = x.max(axis, keepdims=True) == x.min(axis, keepdims=True)
    mean, variance = np.where(is_flat, x.max(axis, keepdims=True), mean), variance * ~is_flat
    y = (x - mean) / np.sqrt(variance + eps)
    size = abs(y) + ~is_flat * (abs(mean) / 30 + np.sqrt(variance)) / np.sqrt(variance + eps)
    return y, size, mean, variance


def layernorm(a: Any) -> Answer:
    y, size, _, _ = normalised(a.x, -1, a.eps)
    return {"y": (y * a.w + a.b, size * abs(a.w) + abs(a.b))}


def batchnorm(a: Any) -> Answer:
    y, size, mean, variance = normalised(a.x, (0, 2, 3), a.eps)
    w, b, count = a.w[:, None, None], a.b[:, None, None], a.x.size / a.w.size
    new_var = a.running_var + a.momentum * (variance.ravel() * count / (count - 1) - a.running_var)
    new_mean = a.running_mean + a.momentum * (mean.ravel() - a.running_mean)
    return {
        "y": (y * w + b, size * abs(w) + abs(b)),
        "running_mean": (new_mean, abs(a.running_mean) + abs(a.x).mean((0, 2, 3))),
        "running_var": (new_var, abs(a.running_var) + variance.ravel()),
    }


def plain(**values: Array) -> Answer:
    """Nothing cancels."""
    return {name: (value, abs(value)) for name, value in values.items()}


def rmsnorm(a: Any) -> Answer:
    rstd = (np.mean(a.x**2, -1) + a.eps) ** -0.5
    return plain(rstd=rstd, y=a.x * rstd[:, None] * a.w)


def add_rmsnorm(a: Any) -> Answer:
    both = a.x + a.residual
    return plain(residual=both, y=both * (np.mean(both**2, -1)[:, None] + a.eps) ** -0.5 * a.w)


def rmsnorm_backward(a: Any) -> Answer:
    rstd = a.rstd[:, None]
    normed, scaled = a.x * rstd, a.dy * a.w
    size = abs(rstd) * (abs(scaled) + abs(normed) * np.mean(abs(normed * scaled), -1)[:, None])
    dx = rstd * (scaled - normed * np.mean(normed * scaled, -1)[:, None])
    return {"dx": (dx, size)} | summed("dw", normed * a.dy, 0)


def residual_norm(a: Any) -> Answer:
    h = a.x + a.result
    rstd = (np.mean(h**2, -1) + a.eps) ** -0.5
    return plain(h=h, y=h * rstd[:, None] * a.w, rstd=rstd)


def residual_norm_backward(a: Any) -> Answer:
    answer = rmsnorm_backward(SimpleNamespace(x=a.h, w=a.w, rstd=a.rstd, dy=a.dy))
    dx = a.dh + answer["dx"][0], abs(a.dh) + answer["dx"][1]
    return answer | {"dx": dx, "dresult": dx}


def summed(name: str, terms: Array, axis: Any) -> Answer:
    return {name: (terms.sum(axis), abs(terms).sum(axis))}


def gelu(a: Any) -> Answer:
    v = a.x + a.bias
    return {"y": (v * np.vectorize(math.erfc)(-v / 2**0.5) / 2, abs(v))}


def sigmoid(x: Array) -> tuple[Array, Array]:
    """exp(-x) leaves f32 at x = -88, where the sigmoid is still 1e-38."""
    y = 1 / (1 + np.exp(-x))
    return y, y * (1 + np.clip(-x, 0, 100) / 10) + 1e-32


def swiglu(a: Any) -> Answer:
    y, size = sigmoid(a.gate)
    return {"y": (a.gate * y * a.up, abs(a.gate * a.up) * size)}


def swiglu_backward(a: Any) -> Answer:
    y, size = sigmoid(a.gate)
    slope = y * (1 + a.gate * (1 - y))
    return {
        "dgate": (
            a.dy * a.up * slope,
            abs(a.dy * a.up) * size * (1 + np.minimum(abs(a.gate), 100)),
        ),
        "dup": (a.dy * a.gate * y, abs(a.dy * a.gate) * size),
    }


def rope(a: Any) -> Answer:
    (low, high), (cosine, sine) = np.split(a.q, 2, -1), np.split(a.angles[a.position, None], 2, -1)
    size = np.tile((abs(low) + abs(high)) * (abs(cosine) + abs(sine)), 2)
    return {"y": (np.dstack([low * cosine - high * sine, high * cosine + low * sine]), size)}


def windows(x: Array, axes: tuple[int, int], edge: float) -> Array:
    """Of 3 x 3, with a stride of 2 and a padding of 1. Their nine places come last."""
    padded = np.pad(
        x, [(d in axes,) * 2 for d in range(x.ndim)] * np.array(1), constant_values=edge
    )
    every = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), axes)
    some = every[tuple(slice(None, None, 1 + (d in axes)) for d in range(x.ndim))]
    return some.reshape(*some.shape[:-2], 9)


def max_pool(a: Any) -> Answer:
    taps = windows(a.x, (1, 2), -np.inf)
    return {"y": (taps.max(-1), 0), "tap": (taps.argmax(-1), 0)}


def max_pool_backward(a: Any) -> Answer:
    images, oh, ow, channels = a.dy.shape
    terms = np.zeros((9, images, 2 * oh + 1, 2 * ow + 1, channels))
    for tap in range(9):
        terms[tap, :, tap // 3 :: 2, tap % 3 :: 2][:, :oh, :ow] = np.where(a.tap == tap, a.dy, 0)
    return summed("dx", terms[:, :, 1 : 1 + a.dx.shape[1], 1 : 1 + a.dx.shape[2]], 0)


def restriction(a: Any) -> Answer:
    return summed(
        "coarse", windows(a.fine, (0, 1), 0) * np.outer([1, 2, 1], [1, 2, 1]).ravel() / 16, -1
    )


def causal_conv(a: Any) -> Answer:
    taps = np.lib.stride_tricks.sliding_window_view(np.pad(a.x, [(0, 0), (0, 0), (3, 0)]), 4, -1)
    t, size = summed("t", taps * a.w[:, None], -1)["t"]
    return {"y": (t * sigmoid(t)[0], size * 2)}


def fp8_groups(a: Any) -> Answer:
    normed = a.x * a.w * (np.mean(a.x**2, -1)[:, None] + a.eps) ** -0.5
    scale = np.maximum(abs(normed).reshape(len(normed), -1, 128).max(-1), 1e-12) / 448
    return plain(scale=scale, q=normed / scale.repeat(128, -1))


def nvfp4(a: Any) -> Answer:
    """The elements follow from the scale that was stored."""
    scale = np.minimum(abs(a.x).reshape(len(a.x), -1, 16).max(-1) / (6 * a.unit), 448)
    q = a.x / np.maximum(a.results["scale"].repeat(16, -1) * a.unit, 1e-30)
    return plain(scale=scale, q=q.clip(-6, 6))


def embedding_backward(a: Any) -> Answer:
    both = np.array([a.dtable, abs(a.dtable)])
    np.add.at(both, (slice(None), a.id), [a.dy, abs(a.dy)])
    return {"dtable": tuple(both)}


def cache_append(a: Any) -> Answer:
    a.k_cache[a.slot], a.v_cache[a.slot] = a.k, a.v
    return {"k_cache": (a.k_cache, 0), "v_cache": (a.v_cache, 0)}


def compaction(a: Any) -> Answer:
    kept = a.x[a.x > 0]
    return {"y": (np.pad(kept, (0, a.x.size - kept.size)), 0), "count": (kept.size, 0)}


def csr_product(a: Any) -> Answer:
    entry = np.arange(a.value.size)
    within = (a.start[:-1, None] <= entry) & (entry < a.start[1:, None])
    return summed("y", within * a.value * a.x[a.col], -1)


def causal_softmax(a: Any) -> Answer:
    return {"y": shares(np.where(np.tri(*a.x.shape[1:], dtype=bool), a.x, -np.inf))}


def topk_routing(a: Any) -> Answer:
    expert = np.argsort(-a.logit, kind="stable")[:, :8]
    return {"weight": shares(np.take_along_axis(a.logit, expert, -1)), "expert": (expert, 0)}


def neighbours(u: Array, **edge: Any) -> list[Array]:
    padded = np.pad(u, 1, **edge)
    return [np.roll(padded, by, axis)[1:-1, 1:-1, 1:-1] for axis in range(3) for by in (-1, 1)]


def heat3d(a: Any) -> Answer:
    differences = np.array(neighbours(a.u, mode="edge")) - a.u
    return {"next": (a.u + a.rate * differences.sum(0), abs(differences).sum(0))}


def adamw(a: Any) -> Answer:
    mean = a.mean + (1 - a.beta1) * (a.gradient - a.mean)
    variance = a.variance + (1 - a.beta2) * (a.gradient**2 - a.variance)
    step, size = (
        a.rate / a.bias1 / (np.sqrt(variance / a.bias2) + a.eps),
        abs(a.mean) + abs(a.gradient),
    )
    weight = a.weight * (1 - a.rate * a.decay) - step * mean
    return plain(variance=variance) | {
        "mean": (mean, size),
        "weight": (weight, abs(a.weight) + step * size),
    }


def clip_norm(a: Any) -> Answer:
    norm = np.sqrt(np.sum(a.gradient**2))
    return plain(norm=norm, gradient=a.gradient * min(a.limit / (norm + 1e-6), 1))


def quantize(a: Any) -> Answer:
    scale = np.maximum(abs(a.x).max(-1), 1e-12) / 448
    return plain(scale=scale, q=a.x / scale[:, None])


def dropout(a: Any) -> Answer:
    draws = random_floats(int(a.seed), np.arange(a.x.size).reshape(a.x.shape))
    return plain(y=np.where(draws < a.p, 0, a.x / (1 - a.p)))


def cg_apply(a: Any) -> Answer:
    around = np.array(neighbours(a.p))
    q, size = 6 * a.p - around.sum(0), 6 * abs(a.p) + abs(around).sum(0)
    curvature = np.sum(a.p * q)
    alpha = a.rr / curvature if curvature > 0 else np.zeros(())
    return {
        "q": (q, size),
        "alpha": (alpha, abs(alpha) * np.sum(abs(a.p) * size) / (curvature or 1)),
    }


def cg_residual(a: Any) -> Answer:
    r, size = a.r - a.alpha * a.q, abs(a.r) + abs(a.alpha * a.q)
    squares, spread = np.sum(r**2), np.sum(size**2)
    return {"r": (r, size), "rr": (squares, spread), "beta": (squares / a.rr, spread / a.rr)}


def linear(name: str, *terms: Array) -> Answer:
    return {name: (sum(terms), sum(abs(term) for term in terms))}


@dataclass
class Example:
    formula: Callable[[Any], Answer]
    hard: str  # the arguments that get hard data; the others get values from 0.5 to 2
    largest: float
    size: Shape = (ROWS, COLS)
    row_axis: int = -1  # each index along it gets a row of hard data, if it is not the last
    derived: Callable[[Any], dict[str, Array]] = lambda _: {}  # inputs that follow from others


FLAT, BOX = (ROWS * COLS,), (6, 7, COLS)
EXAMPLES = {
    "softmax": Example(lambda a: {"y": shares(a.x)}, "x", ANY),
    "cross_entropy": Example(cross_entropy, "logit", 1e38, derived=lambda a: {"chosen": a.logit}),
    "cross_entropy_forward": Example(
        cross_entropy_forward, "logit", 1e38, derived=lambda a: {"chosen": a.logit}
    ),
    "cross_entropy_backward": Example(
        cross_entropy_backward, "logit", ANY, derived=lambda a: {"top": a.logit.max(-1)}
    ),
    "softmax_backward": Example(
        lambda a: {
            "dx": (a.y * (a.dy - total(a.y * a.dy)), a.y * (abs(a.dy) + total(abs(a.y * a.dy))))
        },
        "dy",
        1e30,
    ),
    "layernorm": Example(layernorm, "x", SQUARED),
    "batchnorm": Example(batchnorm, "x", SQUARED, (3, ROWS, 5, COLS // 10), row_axis=1),
    "rmsnorm": Example(rmsnorm, "x", SQUARED),
    "add_rmsnorm": Example(add_rmsnorm, "x residual", SQUARED),
    "residual_norm": Example(residual_norm, "result x", SQUARED),
    "residual_norm_backward": Example(residual_norm_backward, "h", SQUARED),
    "rmsnorm_backward": Example(rmsnorm_backward, "x", SQUARED),
    "column_sum": Example(lambda a: summed("s", a.x, 0), "x", 1e30, (COLS, ROWS), 1),
    "cumsum": Example(lambda a: {"y": (a.x.cumsum(-1), abs(a.x).cumsum(-1))}, "x", 1e30),
    "argmax": Example(lambda a: {"index": (a.x.argmax(-1), 0)}, "x", ANY),
    "array_transpose": Example(lambda a: {"y": (a.x.T, 0)}, "x", ANY),
    "broadcast_gelu": Example(gelu, "x", ANY),
    "swiglu": Example(swiglu, "gate up", SQUARED),
    "swiglu_backward": Example(swiglu_backward, "gate up", SQUARED),
    "rope": Example(rope, "q", 1e37, (ROWS, 3, 64, 64)),
    "embedding": Example(lambda a: {"y": (a.table[a.id], 0)}, "table", ANY, (ROWS, 64, 64)),
    "max_pool": Example(max_pool, "x", ANY, (2, 7, 10, 16)),
    "max_pool_backward": Example(max_pool_backward, "dy", 1e37, (2, 4, 5, 16)),
    "restriction": Example(restriction, "fine", 1e37, (ROWS + 1, COLS + 1)),
    "causal_conv": Example(causal_conv, "x", 1e37, (2, ROWS, COLS)),
    "fp8_groups": Example(fp8_groups, "x", SQUARED, (ROWS, 384)),
    "nvfp4": Example(nvfp4, "x", 1e30, (ROWS, 384)),
    "embedding_backward": Example(embedding_backward, "dy", 1e30, (COLS, 64, 9)),
    "cache_append": Example(
        cache_append, "k v", ANY, (ROWS, 64, 64), derived=lambda _: {"slot": 2 * np.arange(ROWS)}
    ),
    "histogram": Example(lambda a: {"count": (np.bincount(a.x, minlength=256), 0)}, "", ANY, FLAT),
    "compaction": Example(compaction, "x", ANY, FLAT),
    "csr_product": Example(
        csr_product,
        "value",
        1e30,
        (ROWS, COLS, COLS),
        derived=lambda a: {"start": np.sort(a.start)},
    ),
    "causal_softmax": Example(causal_softmax, "x", ANY, (2, ROWS, COLS)),
    "topk_routing": Example(topk_routing, "logit", ANY),
    "heat3d": Example(heat3d, "u", 1e37, BOX, row_axis=0),
    "adamw": Example(adamw, "weight gradient mean", SQUARED, FLAT),
    "clip_norm": Example(clip_norm, "gradient", 1e16, FLAT),
    "quantize_fp8": Example(quantize, "x", ANY),
    "dropout": Example(dropout, "x", 1e38),
    "cg_apply": Example(cg_apply, "p", 1e100, BOX),
    "cg_residual": Example(cg_residual, "q r", 1e100, BOX),
    "cg_direction": Example(
        lambda a: linear("x", a.x, a.alpha * a.p) | linear("p", a.r, a.beta * a.p),
        "r x p",
        1e300,
        BOX,
    ),
    "vadd": Example(lambda a: {"c": (a.a + a.b, 0)}, "a b", 1e38, FLAT),
    "vsub": Example(lambda a: {"c": (a.a - a.b, 0)}, "a b", 1e38, FLAT),
    "mixed_add": Example(lambda a: {"c": (a.a + a.b, 0)}, "a b", 1e38, FLAT),
    "saxpy": Example(lambda a: linear("y", a.alpha * a.x, a.y), "x y", 1e38, FLAT),
    "triad": Example(lambda a: linear("a", a.b, a.q * a.c), "b c", 1e300, FLAT),
    "bias_gelu": Example(gelu, "x", ANY, FLAT),
    "sum": Example(lambda a: summed("s", a.x, None), "x", 1e30, FLAT),
    "dot": Example(lambda a: summed("s", a.a * a.b, None), "a b", 1e16, FLAT),
}
