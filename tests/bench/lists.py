"""Times AdamW and gradient clipping over the tensors of a model, against PyTorch's forms.

A sample is the wall time of STEPS calls and the wait for them, so the host's time counts.
"""

import statistics
import time

import torch

import gridtune

LAYERS, WIDTH, WORDS, PLACES = 24, 576, 50257, 1024
STEPS, ROUNDS = 20, 7


def shapes():
    """Those of GPT-2, with 125 million elements in 292 tensors."""
    norm = [(WIDTH,), (WIDTH,)]
    sides = [(3 * WIDTH, WIDTH), (WIDTH, WIDTH), (4 * WIDTH, WIDTH), (WIDTH, 4 * WIDTH)]
    layer = [*norm, *norm, *sides, *((rows,) for rows, _ in sides)]
    return [(WORDS, WIDTH), (PLACES, WIDTH), *layer * LAYERS, *norm]


def sample_us(call):
    torch.cuda.synchronize()
    started = time.perf_counter()
    for _ in range(STEPS):
        call()
    torch.cuda.synchronize()
    return (time.perf_counter() - started) / STEPS * 1e6


def race(title, field):
    rounds = [{name: sample_us(call) for name, call in field.items()} for _ in range(ROUNDS + 1)]
    us = {name: statistics.median(times[name] for times in rounds[1:]) for name in field}
    peer = min(time for name, time in us.items() if name != "gridtune")
    listed = ", ".join(f"{name} {time:.0f} us" for name, time in us.items())
    print(f"{title}: {peer / us['gridtune']:.3f}x the peer; {listed}")


@torch.no_grad()
def main():
    weights = [torch.randn(shape, device="cuda", requires_grad=True) for shape in shapes()]
    for weight in weights:
        weight.grad = torch.randn_like(weight)
    means, variances = ([torch.zeros_like(weight) for weight in weights] for _ in range(2))
    adamw, clip = gridtune.load("adamw"), gridtune.load("clip_norm")
    settings = (1e-3, 0.9, 0.999, 1e-8, 0.01, 0.5, 0.5)
    print(f"{len(weights)} tensors, {sum(weight.numel() for weight in weights)} elements")
    race(
        "AdamW",
        {
            "gridtune": lambda: adamw(
                weights, [w.grad for w in weights], means, variances, *settings
            ),
            "fused": torch.optim.AdamW(weights, fused=True).step,
            "foreach": torch.optim.AdamW(weights, foreach=True).step,
        },
    )
    race(
        "clipping",
        {
            "gridtune": lambda: clip([w.grad for w in weights], 1),
            "foreach": lambda: torch.nn.utils.clip_grad_norm_(weights, 1, foreach=True),
        },
    )


if __name__ == "__main__":
    main()
