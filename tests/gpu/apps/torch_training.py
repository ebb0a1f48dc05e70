"""The transformer of docs/examples, tiny and in float32, against its twin in plain PyTorch."""

from itertools import islice

from plain_parts import PlainParts
from torch_common import DEVICE, ON_GPU, torch
from train import Config, Parts, TunedParts, train, tune

STEPS = 30
CONFIG = Config(
    layers=2,
    width=32,
    heads=2,
    hidden=48,
    words=24,
    batch=2,
    length=8,
    rate=5e-3,
    dtype=torch.float32,
    device=DEVICE,
)


def losses(parts: Parts, backend: str | None = None) -> list[float]:
    return [loss.item() for loss in islice(train(CONFIG, parts, backend), STEPS)]


plain, tuned = losses(PlainParts()), TunedParts(tune(CONFIG, budget=4 if ON_GPU else 1))
for backend in (None, "aot_eager"):  # which traces as the default does, but generates no code
    got = losses(tuned, backend)
    worst = max(abs(a - b) for a, b in zip(got, plain, strict=True))
    print(f"{backend or 'eager'}: from {got[0]:.3f} to {got[-1]:.3f}, within {worst:.1e}")
    torch.testing.assert_close(got, plain, rtol=0, atol=2e-4)
    assert sum(got[-5:]) < 0.85 * sum(got[:5]), f"the losses do not fall: {got}"
