"""Run `gridtune run vadd.lua` first."""

import torch

import gridtune

vadd = gridtune.load("vadd")

a = torch.rand(1_000_003, device="cuda")
b = torch.rand_like(a)
c = torch.empty_like(a)
vadd(a, b, c)  # the best variant for this GPU and length, on the current stream

print(vadd.query(len(a)).config)
print(f"{int((c != a + b).sum())} of {len(a)} sums are wrong")
