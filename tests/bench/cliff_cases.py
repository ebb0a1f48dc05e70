"""The inputs of the scripts in cliffs/, and what each computes, in PyTorch.

A formula computes in f32 and rounds once, as its script does, unless it calls PyTorch's operator.
"""

import functools
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from array_cases import BF16, EPS, F32
from script_cases import Case, ask
from torch import Tensor
from torch.nn import functional

FOLDER = Path(__file__).parent / "cliffs"
TAPS = (-2.847222, 1.6, -0.2, 0.025397, -0.001786)
IGNORED = -100  # a target


def uniform(dtype: torch.dtype, *shape: int, low: float = -1, high: float = 1) -> Tensor:
    return torch.empty(shape, dtype=dtype, device="cuda").uniform_(low, high)


def integers(dtype: torch.dtype, *shape: int, low: int = 0, end: int) -> Tensor:
    return torch.randint(low, end, shape, device="cuda").to(dtype)


def one_array(*shape: int) -> list[Any]:
    return [uniform(F32, *shape)]


def whole_norm(x: Tensor) -> Tensor:
    return x / torch.linalg.vector_norm(x)


def gemv_batch_inputs(tokens: int, outputs: int, inputs: int) -> list[Any]:
    return [uniform(BF16, outputs, inputs), uniform(BF16, tokens, inputs)]


def gemv_batch(weight: Tensor, x: Tensor) -> Tensor:
    return functional.linear(x, weight)


def int4_weights(rows: int, groups: int, words: int) -> list[Any]:
    packed = integers(torch.int32, rows, groups, words, low=-(1 << 31), end=1 << 31)
    return [packed, uniform(BF16, rows, groups, low=0.5, high=2)]


def nibble_shifts(nibbles: int, device: torch.device | str) -> Tensor:
    return 4 * torch.arange(nibbles, dtype=torch.int32, device=device)


def unpack_int4(packed: Tensor, scale: Tensor, shift: Tensor) -> Tensor:
    return (((packed[..., None] >> shift) & 0xF) - 8) * scale.float()[..., None, None]


def gemv_int4_inputs(rows: int, groups: int, words: int, nibbles: int) -> list[Any]:
    return [*int4_weights(rows, groups, words), uniform(BF16, groups, words, nibbles)]


def gemv_int4(packed: Tensor, scale: Tensor, x: Tensor) -> Tensor:
    weights = unpack_int4(packed, scale, nibble_shifts(x.shape[-1], x.device))
    return (weights * x.float()).sum((1, 2, 3)).to(BF16)


def int4_dequant_inputs(rows: int, groups: int, words: int, nibbles: int) -> list[Any]:
    return [*int4_weights(rows, groups, words), nibble_shifts(nibbles, "cuda")]


def int4_dequant(packed: Tensor, scale: Tensor, shift: Tensor) -> Tensor:
    return unpack_int4(packed, scale, shift).to(BF16)


def grey_inputs(pixels: int, colours: int) -> list[Any]:
    return [integers(torch.uint8, pixels, colours, end=256)]


def grey(rgb: Tensor) -> Tensor:
    red, green, blue = rgb.int().unbind(1)
    return ((77 * red + 150 * green + 29 * blue) >> 8).to(torch.uint8)


def nvfp4_quant_inputs(tokens: int, groups: int, pairs: int) -> list[Any]:
    return [uniform(BF16, tokens, groups, pairs, 2, low=-4, high=4)]


def even_and_odd(x: Tensor) -> tuple[Tensor, ...]:
    return x.unbind(-1)


def e2m1_code(value: Tensor, unit: Tensor) -> Tensor:
    size, code = value.abs(), 8 * (value < 0).int()
    for midpoint in (0.25, 1.25, 2.5, 5.0):  # where a tie rounds down
        code = code + (size > midpoint * unit)
    for midpoint in (0.75, 1.75, 3.5):
        code = code + (size >= midpoint * unit)
    return code


def nvfp4_quant(x: Tensor) -> tuple[Tensor, Tensor]:
    largest = x.float().abs().amax((2, 3))
    scale = (largest / 6).clamp(2**-6, 448).to(torch.float8_e4m3fn)
    even, odd = (e2m1_code(half, scale.float()[..., None]) for half in even_and_odd(x.float()))
    return (even | (odd << 4)).to(torch.uint8), scale


def qk_norm_rope_inputs(tokens: int, heads: int, side: int, half: int) -> list[Any]:
    x, weight = uniform(BF16, tokens, heads, side, half), uniform(BF16, side, half)
    return [x, weight, uniform(F32, tokens, half), uniform(F32, tokens, half), 1e-6]


def qk_norm_rope(x: Tensor, weight: Tensor, cosine: Tensor, sine: Tensor, eps: float) -> Tensor:
    wide = x.float()
    normed = wide * torch.rsqrt(wide.square().mean((2, 3), keepdim=True) + eps) * weight.float()
    partner = torch.stack((-normed[:, :, 1], normed[:, :, 0]), 2)
    return (normed * cosine[:, None, None] + partner * sine[:, None, None]).to(BF16)


def kl_distill_inputs(rows: int, classes: int) -> list[Any]:
    return [uniform(BF16, rows, classes, low=-4, high=4) for _ in range(2)]


def kl_distill(student: Tensor, teacher: Tensor) -> tuple[Tensor, Tensor]:
    log_q, log_p = student.float().log_softmax(1), teacher.float().log_softmax(1)
    return (log_p.exp() * (log_p - log_q)).sum(1), (log_q.exp() - log_p.exp()).to(BF16)


def group_norm_silu_inputs(batch: int, groups: int, channels: int, pixels: int) -> list[Any]:
    weight, bias = uniform(BF16, groups, channels), uniform(BF16, groups, channels)
    return [uniform(BF16, batch, groups, channels, pixels), weight, bias, EPS]


def group_norm_silu(x: Tensor, weight: Tensor, bias: Tensor, eps: float) -> Tensor:
    images, groups = x.flatten(1, 2), x.shape[1]
    normed = functional.group_norm(images, groups, weight.flatten(), bias.flatten(), eps)
    return functional.silu(normed).view(x.shape)


def ce_loss_grad_inputs(rows: int, classes: int) -> list[Any]:
    target = integers(torch.int64, rows, end=classes)
    target[6::7] = IGNORED
    return [uniform(BF16, rows, classes, low=-8, high=8), target, 0.5]


def ce_loss_grad(logit: Tensor, target: Tensor, weight: float) -> tuple[Tensor, Tensor]:
    log_p = logit.float().log_softmax(1)
    loss = functional.nll_loss(log_p, target, ignore_index=IGNORED, reduction="none")
    is_target = torch.arange(logit.shape[1], device=logit.device) == target[:, None]
    grad = weight * (log_p.exp() - is_target.float())
    return loss, torch.where(target[:, None] >= 0, grad, 0).to(BF16)


def wave25_inputs(*shape: int) -> list[Any]:
    padded = [extent + 2 * (len(TAPS) - 1) for extent in shape]
    return [uniform(F32, *padded), uniform(F32, *shape), uniform(F32, *shape), 0.1]


def wave25(u: Tensor, speed: Tensor, v: Tensor, dt2: float) -> Tensor:
    radius, (depth, height, width) = len(TAPS) - 1, v.shape

    def at(z: int, y: int, x: int) -> Tensor:
        return u[radius + z :, radius + y :, radius + x :][:depth, :height, :width]

    laplacian = 3 * TAPS[0] * at(0, 0, 0)
    for k in range(1, radius + 1):
        ring = at(k, 0, 0) + at(-k, 0, 0) + at(0, k, 0) + at(0, -k, 0) + at(0, 0, k) + at(0, 0, -k)
        laplacian = laplacian + TAPS[k] * ring
    return v.copy_(2 * at(0, 0, 0) - v + dt2 * speed * laplacian)


def aos(interleaved: Tensor) -> Tensor:
    return interleaved.T.contiguous()


def group_norm_inputs(*shape: int) -> list[Any]:
    return [uniform(F32, *shape), EPS]


def group_norm(x: Tensor, eps: float) -> Tensor:
    return functional.group_norm(x.flatten(1, 2), x.shape[1], eps=eps).view(x.shape)


def batch_norm_inputs(batch: int, channels: int, height: int, width: int) -> list[Any]:
    return [uniform(BF16, batch, height, width, channels), EPS]


def batch_norm(x: Tensor, eps: float) -> Tensor:
    images = x.permute(0, 3, 1, 2)
    return functional.batch_norm(images, None, None, training=True, eps=eps).permute(0, 2, 3, 1)


def long_softmax_inputs(rows: int, cols: int) -> list[Any]:
    return [uniform(F32, rows, cols, low=-4, high=4)]


def long_softmax(x: Tensor) -> Tensor:
    return x.softmax(1)


def case(formula: Callable[..., Any], inputs: Callable[..., list[Any]], **more: Any) -> Case:
    """Of the script that has the formula's name. `inputs` takes the extents of its size."""
    script = FOLDER / f"{formula.__name__}.lua"
    try:
        size = ask("gridtune", "describe", script)["sizes"][0]
    except subprocess.SubprocessError:  # the tuner reports it, and the other cases go on
        size = []
    title = f"{script.stem} {'x'.join(map(str, size))}"
    return Case(script, title, functools.partial(inputs, *size), formula, **more)


def all_cases() -> list[Case]:
    return [
        case(whole_norm, one_array, races_eagerly=True),
        case(gemv_batch, gemv_batch_inputs, races_eagerly=True),
        case(gemv_int4, gemv_int4_inputs),
        case(grey, grey_inputs),
        case(nvfp4_quant, nvfp4_quant_inputs, arguments=even_and_odd),
        case(qk_norm_rope, qk_norm_rope_inputs),
        case(kl_distill, kl_distill_inputs),
        case(group_norm_silu, group_norm_silu_inputs, races_eagerly=True),
        case(ce_loss_grad, ce_loss_grad_inputs),
        case(wave25, wave25_inputs, inout=2),
        case(int4_dequant, int4_dequant_inputs),
        case(aos, one_array, races_eagerly=True),
        case(group_norm, group_norm_inputs, races_eagerly=True),
        case(batch_norm, batch_norm_inputs, races_eagerly=True),
        case(long_softmax, long_softmax_inputs, races_eagerly=True),
    ]
