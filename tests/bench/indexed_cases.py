"""The cases that read by index, with their formulas in PyTorch. Their scripts are examples, or are
in indexed/. A formula computes in f32 and rounds once, unless it calls PyTorch's operator.
"""

import functools
import importlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from array_cases import BF16, EPS, F32
from cliff_cases import integers, uniform
from script_cases import Case
from torch import Tensor
from torch.nn import functional

FOLDERS = Path(__file__).parent / "indexed", Path(__file__).parents[2] / "lua/examples"
FP8, POOL = torch.float8_e4m3fn, ([3, 3], [2, 2], [1, 1])
FP8_SLACK = 0.05  # one step, which a quotient near a rounding boundary may be off
aten = torch.ops.aten


def distinct(end: int, *shape: int) -> Tensor:
    return torch.randperm(end, device="cuda")[: torch.Size(shape).numel()].reshape(shape).clone()


def one_array(dtype: torch.dtype, *shape: int) -> list[Any]:
    return [uniform(dtype, *shape)]


def rmsnorm_backward_inputs(rows: int, cols: int) -> list[Any]:
    rstd = uniform(F32, rows, low=0.5, high=2)
    return [uniform(BF16, rows, cols), uniform(BF16, cols), rstd, uniform(BF16, rows, cols)]


def rmsnorm_backward(x: Tensor, w: Tensor, rstd: Tensor, dy: Tensor) -> tuple[Tensor, ...]:
    normed, scaled = x * rstd[:, None], dy.float() * w
    dx = rstd[:, None] * (scaled - normed * (normed * scaled).mean(1, True))
    return dx.to(BF16), (normed * dy).sum(0).to(BF16)


def fused_rmsnorm_backward(x: Tensor, w: Tensor, rstd: Tensor, dy: Tensor) -> Any:
    return aten._fused_rms_norm_backward(dy, x, w.shape, rstd[:, None], w, [True, True])


def liger_rmsnorm_backward(x: Tensor, w: Tensor, rstd: Tensor, dy: Tensor) -> Any:
    ops = importlib.import_module("liger_kernel.ops.rms_norm")
    mode, settings = ops._str_to_casting_mode["gemma"], ops.calculate_settings(len(w))
    return ops.rms_norm_backward(dy, x, w, rstd, 0.0, mode, *settings, False, None)


def layernorm_backward_inputs(rows: int, cols: int) -> list[Any]:
    x, w, rstd, dy = rmsnorm_backward_inputs(rows, cols)
    return [x, w, uniform(F32, rows), rstd, dy]


def layernorm_backward(x: Tensor, w: Tensor, mean: Tensor, rstd: Tensor, dy: Tensor) -> Any:
    normed, scaled = (x - mean[:, None]) * rstd[:, None], dy.float() * w
    dx = rstd[:, None] * (scaled - scaled.mean(1, True) - normed * (normed * scaled).mean(1, True))
    return dx.to(BF16), (normed * dy).sum(0).to(BF16), dy.float().sum(0).to(BF16)


def fused_layernorm_backward(x: Tensor, w: Tensor, mean: Tensor, rstd: Tensor, dy: Tensor) -> Any:
    statistics = mean[:, None], rstd[:, None]
    return aten.native_layer_norm_backward(dy, x, w.shape, *statistics, w, w, [True] * 3)


def liger_layernorm_backward(x: Tensor, w: Tensor, mean: Tensor, rstd: Tensor, dy: Tensor) -> Any:
    ops = importlib.import_module("liger_kernel.ops.layer_norm")
    return ops.layer_norm_backward(dy, x, w, w, mean, rstd)


def fp8_groups_inputs(rows: int, cols: int) -> list[Any]:
    return [uniform(BF16, rows, cols), uniform(BF16, cols), EPS]


def fp8_groups(x: Tensor, w: Tensor, eps: float) -> tuple[Tensor, ...]:
    rstd = (x.float().square().mean(1, True) + eps).rsqrt()
    groups = (x.float() * w * rstd).unflatten(1, (-1, 128))
    scale = groups.abs().amax(2) / 448
    return (groups / scale[..., None]).to(FP8).flatten(1), scale


def fp8_blocks(x: Tensor) -> tuple[Tensor, ...]:
    blocks = x.float().view(len(x) // 128, 128, -1, 128)
    scale = blocks.abs().amax((1, 3)) / 448
    return (blocks / scale[:, None, :, None]).to(FP8).view(x.shape), scale


def max_pool_last(x: Tensor) -> Tensor:
    return functional.max_pool2d(x.permute(0, 3, 1, 2), *POOL).permute(0, 2, 3, 1)


def max_pool_planes(x: Tensor) -> Tensor:
    return functional.max_pool2d(x, *POOL)


def window_corners(pooled: Tensor) -> tuple[Tensor, Tensor]:
    down, across = (2 * torch.arange(n, device=pooled.device) - 1 for n in pooled.shape[1:3])
    return down[:, None, None], across[:, None]


def max_pool_backward_inputs(images: int, oh: int, ow: int, channels: int) -> list[Any]:
    h, w = 2 * oh, 2 * ow
    x = uniform(BF16, images, h, w, channels).permute(0, 3, 1, 2)
    place = aten.max_pool2d_with_indices(x, *POOL)[1].permute(0, 2, 3, 1)
    top, left = window_corners(place)
    tap = 3 * (place // w - top) + place % w - left
    return [uniform(BF16, *tap.shape), tap.to(torch.uint8).contiguous()]


def max_pool_backward(dy: Tensor, tap: Tensor) -> Tensor:
    images, oh, ow, channels = dy.shape
    (top, left), x = window_corners(tap), dy.new_empty(images, 2 * oh, 2 * ow, channels)
    place = (top + tap // 3) * x.shape[2] + left + tap % 3
    dy, x, place = (array.permute(0, 3, 1, 2) for array in (dy, x, place))
    dx = aten.max_pool2d_with_indices_backward(dy, x, *POOL, [1, 1], False, place)
    return dx.permute(0, 2, 3, 1)


def average_pool(x: Tensor) -> Tensor:
    return functional.avg_pool3d(x, 2)


def bilinear(x: Tensor) -> Tensor:
    planes = x.unflatten(0, (-1, 64))
    return functional.interpolate(planes, scale_factor=2, mode="bilinear").flatten(0, 1)


def causal_conv_inputs(batch: int, channels: int, time: int) -> list[Any]:
    return [uniform(BF16, batch, channels, time), uniform(BF16, channels, 4)]


def causal_conv(x: Tensor, w: Tensor) -> Tensor:
    padded, time = functional.pad(x.float(), (3, 0)), x.shape[-1]
    terms = [padded[..., tap : tap + time] * w[:, tap, None] for tap in range(4)]
    return functional.silu(sum(terms[1:], terms[0])).to(BF16)


def fused_causal_conv(x: Tensor, w: Tensor) -> Tensor:
    return functional.silu(functional.conv1d(x, w[:, None], padding=3, groups=len(w))[..., :-3])


def embedding_inputs(dtype: torch.dtype, tokens: int, cols: int, vocab: int) -> list[Any]:
    return [uniform(dtype, vocab, cols), distinct(vocab, tokens)]


def embedding(table: Tensor, ids: Tensor) -> Tensor:
    return table[ids]


def fused_embedding(table: Tensor, ids: Tensor) -> Tensor:
    return functional.embedding(ids, table)


def rope_inputs(tokens: int, heads: int, width: int, positions: int) -> list[Any]:
    angles = uniform(F32, positions, width)
    return [uniform(BF16, tokens, heads, width), angles, distinct(positions, tokens)]


def rope(q: Tensor, angles: Tensor, position: Tensor) -> Tensor:
    (cosine, sine), (a, b) = angles[position][:, None].chunk(2, -1), q.float().chunk(2, -1)
    return torch.cat([a * cosine - b * sine, b * cosine + a * sine], -1).to(BF16)


def expert_combine_inputs(tokens: int, cols: int, slots: int) -> list[Any]:
    return [uniform(BF16, slots, cols), distinct(slots, tokens, 8), uniform(F32, tokens, 8)]


def expert_combine(made: Tensor, slot: Tensor, weight: Tensor) -> Tensor:
    return (made[slot] * weight[..., None]).sum(1).to(BF16)


def fused_expert_combine(made: Tensor, slot: Tensor, weight: Tensor) -> Tensor:
    return functional.embedding_bag(slot, made, mode="sum", per_sample_weights=weight.to(BF16))


def int4_product_inputs(rows: int, cols: int) -> list[Any]:
    scale = uniform(BF16, rows, cols // 128, low=0.5, high=2)
    return [integers(torch.uint8, rows, cols // 2, end=256), scale, uniform(BF16, cols)]


def int4_product(q: Tensor, scale: Tensor, x: Tensor) -> Tensor:
    weights = torch.stack([q & 15, q >> 4], -1).view(len(q), -1, 128).float() - 8
    return (weights * scale[..., None] * x.view(-1, 128)).sum((1, 2)).to(BF16)


def case(formula: Callable[..., Any], size: str, inputs: Any = None, **more: Any) -> Case:
    """Of the script that has the formula's name. Its inputs and peers are found by that too."""
    name, extents = formula.__name__, map(int, size.split("x"))
    script = next(path for folder in FOLDERS if (path := folder / f"{name}.lua").exists())
    make = functools.partial(inputs or globals()[f"{name}_inputs"], *extents)
    ways = {"fused": f"fused_{name}", "Liger": f"liger_{name}"}
    peers = tuple((peer, globals()[way]) for peer, way in ways.items() if way in globals())
    words = ("--sizes", size, *more.pop("words", ()))
    return Case(script, f"{name} {size}", make, formula, True, words=words, peers=peers, **more)


def all_cases() -> list[Case]:
    """The last is not one of the 17."""
    bf16, f32 = (functools.partial(one_array, dtype) for dtype in (BF16, F32))
    narrow, wide = (functools.partial(embedding_inputs, dtype) for dtype in (BF16, F32))
    return [
        *(case(rmsnorm_backward, size) for size in ("16384x4096", "8192x768", "4096x16384")),
        *(case(layernorm_backward, size) for size in ("16384x1024", "802816x96")),
        case(fp8_groups, "16384x4096", fp8_slack=FP8_SLACK),
        case(fp8_blocks, "8192x7168", bf16, fp8_slack=FP8_SLACK),
        case(max_pool_last, "256x112x112x64", bf16),
        case(max_pool_planes, "4096x224x224", f32),
        case(average_pool, "128x128x128x128", f32),
        case(bilinear, "2048x128x128", f32),
        case(causal_conv, "8x4096x4096"),
        case(embedding, "16384x4096x128256", narrow, table=0),
        case(embedding, "2097152x32x8388608", wide, table=0, words=("-D", "type=f32")),
        case(rope, "8192x32x128x32768", table=1),
        case(expert_combine, "8192x4096x65536"),
        case(int4_product, "28672x8192"),
        case(max_pool_backward, "256x56x56x64"),
    ]
