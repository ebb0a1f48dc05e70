"""Tunes the bundled RMSNorm for one tensor, checks it against PyTorch, and launches it."""

import torch

import gridtune


def torch_rmsnorm(x: torch.Tensor, w: torch.Tensor, eps: float) -> torch.Tensor:
    return torch.nn.functional.rms_norm(x.float(), w.shape, w.float(), eps)


x = torch.randn(4096, 768, device="cuda", dtype=torch.bfloat16)
w = torch.randn(768, device="cuda", dtype=torch.bfloat16)
rms = gridtune.tune("rmsnorm.lua", like=[(x, w, 1e-5)], reference=torch_rmsnorm)
print(rms)
y, rstd = rms(x, w, 1e-5)
