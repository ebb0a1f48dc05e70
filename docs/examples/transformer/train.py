"""Trains a small transformer whose norms, activation, loss and optimiser are gridtune kernels.

The products and attention are PyTorch's. The first run tunes eight kernels. Later ones find them
in the database.
"""

import argparse
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import torch
from torch import Tensor
from torch.nn.functional import embedding, linear, scaled_dot_product_attention

import gridtune

NORM_EPS, MAX_NORM = 1e-5, 1.0
BETAS, ADAM_EPS, DECAY = (0.9, 0.95), 1e-8, 0.1
Weights = dict[str, Tensor]


@dataclass(frozen=True)
class Config:
    layers: int = 4
    width: int = 768
    heads: int = 12
    hidden: int = 2048
    words: int = 16384
    batch: int = 16
    length: int = 512
    rate: float = 1e-3
    dtype: torch.dtype = torch.bfloat16  # of the products; the weights and norms are float32
    device: str = "cuda"

    def shapes(self) -> dict[str, tuple[int, ...]]:
        width, hidden = self.width, self.hidden
        layer = {
            "attention_norm": (width,),
            "qkv": (3 * width, width),
            "out": (width, width),
            "mlp_norm": (width,),
            "gate": (hidden, width),
            "up": (hidden, width),
            "down": (width, hidden),
        }
        return {
            "words": (self.words, width),
            "places": (self.length, width),
            **{f"{name}{n}": shape for n in range(self.layers) for name, shape in layer.items()},
            "head_norm": (width,),
            "head": (self.words, width),
        }


def tune(config: Config, budget: int | None = None) -> dict[str, gridtune.Kernel]:
    """Tunes each kernel for the one call that the model makes of it."""

    def like(*shape: int, dtype: torch.dtype = torch.float32) -> Tensor:
        return torch.empty(shape, dtype=dtype, device="meta")

    rows = config.batch * config.length
    x, w, per_row = like(rows, config.width), like(config.width), like(rows)
    narrow, hidden = (like(rows, n, dtype=config.dtype) for n in (config.width, config.hidden))
    logits, targets = like(rows, config.words, dtype=config.dtype), like(rows, dtype=torch.int64)
    flat = like(sum(map(math.prod, config.shapes().values())))  # a list is tuned as one array
    calls: dict[str, tuple[Tensor | float, ...]] = {
        "residual_norm": (narrow, x, w, NORM_EPS),
        "residual_norm_backward": (narrow, x, x, w, per_row),
        "swiglu": (hidden, hidden),
        "swiglu_backward": (hidden, hidden, hidden),
        "cross_entropy_forward": (logits, logits, targets),
        "cross_entropy_backward": (logits, targets, per_row, per_row, per_row),
        "clip_norm": (flat, MAX_NORM),
        "adamw": (flat, flat, flat, flat, config.rate, *BETAS, ADAM_EPS, DECAY, 1, 1),
    }

    def tune_one(name: str) -> gridtune.Kernel:
        own = Path(__file__).with_name(f"{name}.lua")
        first: Tensor = calls[name][0]
        return gridtune.tune(
            own if own.exists() else own.name,  # a bare name is that of a bundled example
            like=[calls[name]],
            options={"type": first.dtype},
            budget=None if first is flat else budget,  # it might leave out the variants for lists
            progress=False,
        )

    with ThreadPoolExecutor(len(calls)) as pool:  # the tuners take turns at the GPU
        return dict(zip(calls, pool.map(tune_one, calls), strict=True))


class Parts(Protocol):
    """What the model leaves to kernels. Activations have a row for each token."""

    def add_norm(self, result: Tensor, x: Tensor, w: Tensor) -> tuple[Tensor, Tensor]: ...
    def swiglu(self, gate: Tensor, up: Tensor) -> Tensor: ...
    def loss(self, logits: Tensor, targets: Tensor) -> Tensor: ...
    def optimiser(self, weights: Sequence[Tensor], rate: float) -> Callable[[], None]: ...


class TunedParts:
    def __init__(self, kernels: Mapping[str, gridtune.Kernel]) -> None:
        self._norm = gridtune.torch_op(kernels["residual_norm"], kernels["residual_norm_backward"])
        self._swiglu = gridtune.torch_op(kernels["swiglu"], kernels["swiglu_backward"])
        self._loss = gridtune.torch_op(
            kernels["cross_entropy_forward"], kernels["cross_entropy_backward"]
        )
        self._clip, self._adamw = kernels["clip_norm"], kernels["adamw"]

    def add_norm(self, result: Tensor, x: Tensor, w: Tensor) -> tuple[Tensor, Tensor]:
        h, y, _rstd = self._norm(result, x, w, NORM_EPS)
        return h, y

    def swiglu(self, gate: Tensor, up: Tensor) -> Tensor:
        return self._swiglu(gate, up)

    def loss(self, logits: Tensor, targets: Tensor) -> Tensor:
        losses, _top, _sum = self._loss(logits, logits.detach(), targets)
        return losses.mean()

    def optimiser(self, weights: Sequence[Tensor], rate: float) -> Callable[[], None]:
        """Clipping and AdamW are one call each, over lists of all the weights."""
        means = [torch.zeros_like(weight) for weight in weights]
        variances = [torch.zeros_like(weight) for weight in weights]
        steps = 0

        def update() -> None:
            nonlocal steps
            steps += 1
            gradients = [weight.grad for weight in weights]
            settings = (rate, *BETAS, ADAM_EPS, DECAY, *(1 - beta**steps for beta in BETAS))
            with torch.no_grad():
                self._clip(gradients, MAX_NORM)
                self._adamw(weights, gradients, means, variances, *settings)

        return update


def forward(config: Config, parts: Parts, weights: Weights, text: Tensor) -> Tensor:
    """The loss of predicting each word of `text` from those before it."""

    def project(x: Tensor, name: str) -> Tensor:
        return linear(x, weights[name].to(config.dtype))

    x = (embedding(text[:, :-1], weights["words"]) + weights["places"]).flatten(0, 1)
    result = torch.zeros_like(x, dtype=config.dtype)  # of the layer before, which x still lacks
    for n in range(config.layers):
        x, y = parts.add_norm(result, x, weights[f"attention_norm{n}"])
        qkv = project(y, f"qkv{n}").view(config.batch, config.length, 3, config.heads, -1)
        q, k, v = (part.transpose(1, 2) for part in qkv.unbind(2))
        attended = scaled_dot_product_attention(q, k, v, is_causal=True)
        result = project(attended.transpose(1, 2).reshape(x.shape), f"out{n}")
        x, y = parts.add_norm(result, x, weights[f"mlp_norm{n}"])
        result = project(parts.swiglu(project(y, f"gate{n}"), project(y, f"up{n}")), f"down{n}")
    _, y = parts.add_norm(result, x, weights["head_norm"])
    return parts.loss(project(y, "head"), text[:, 1:].flatten())


def train(config: Config, parts: Parts, backend: str | None = None) -> Iterator[Tensor]:
    """Takes a step for each loss that is asked for. `backend` is one of torch.compile's."""
    device = config.device
    random = torch.Generator(device).manual_seed(0)

    def initial(shape: tuple[int, ...]) -> Tensor:
        if len(shape) == 1:
            return torch.ones(shape, device=device)
        return 0.02 * torch.randn(shape, generator=random, device=device)

    def draw(low: int, high: int) -> Tensor:
        return torch.randint(low, high, (config.batch, 1), generator=random, device=device)

    weights = {name: initial(shape).requires_grad_() for name, shape in config.shapes().items()}
    update = parts.optimiser(list(weights.values()), config.rate)
    model = torch.compile(forward, fullgraph=True, backend=backend) if backend else forward
    places = torch.arange(config.length + 1, device=device)
    while True:
        # Each text counts up from a random word, in ones, twos or threes.
        text = (draw(0, config.words) + draw(1, 4) * places) % config.words
        loss = model(config, parts, weights, text)
        loss.backward()
        update()
        for weight in weights.values():
            weight.grad = None
        yield loss.detach()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=200)
    parser.add_argument("--compile", action="store_true", help="run the model under torch.compile")
    arguments = parser.parse_args()
    config = Config()
    losses = train(config, TunedParts(tune(config)), "inductor" if arguments.compile else None)
    for step in range(1, arguments.steps + 1):
        loss = next(losses)
        if step == 1 or step % 20 == 0:
            print(f"step {step}: loss {loss.item():.4f}")


if __name__ == "__main__":
    main()
