"""Plain PyTorch in the place of the kernels of docs/examples/transformer."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor
from torch.nn import functional
from train import ADAM_EPS, BETAS, DECAY, MAX_NORM, NORM_EPS


class PlainParts:
    def add_norm(self, result: Tensor, x: Tensor, w: Tensor) -> tuple[Tensor, Tensor]:
        h = x + result
        return h, functional.rms_norm(h, w.shape, w, NORM_EPS).to(result.dtype)

    def swiglu(self, gate: Tensor, up: Tensor) -> Tensor:
        return functional.silu(gate) * up

    def loss(self, logits: Tensor, targets: Tensor) -> Tensor:
        return functional.cross_entropy(logits.float(), targets)

    def optimiser(self, weights: Sequence[Tensor], rate: float) -> Callable[[], None]:
        adamw = torch.optim.AdamW(weights, rate, BETAS, ADAM_EPS, DECAY, fused=True)

        def update() -> None:
            torch.nn.utils.clip_grad_norm_(weights, MAX_NORM, foreach=True)
            adamw.step()

        return update
