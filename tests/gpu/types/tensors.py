"""Holds the tuned scripts of tests/cli/generate/types/cases.lua against PyTorch."""

import torch
from torch.testing import assert_close

import gridtune

FP8 = {"e4m3": torch.float8_e4m3fn, "e5m2": torch.float8_e5m2}
COMPLEX = {"complex64": torch.complex64, "complex128": torch.complex128}
N = 100_003
torch.manual_seed(0)
torch.set_default_device("cuda")


def saturated(x, dtype):
    """PyTorch's own conversion overflows."""
    most = torch.finfo(dtype).max
    return x.float().clamp(-most, most).to(dtype)


def same(got, want):
    assert_close(got, want, rtol=0, atol=0, equal_nan=True)


def philox_bits(seed, count, stream=0):
    """Each product is taken in halves, since PyTorch has no unsigned 64-bit arithmetic."""

    def multiply(constant, x):
        low = (constant & 0xFFFF) * x
        high = (constant >> 16) * x + (low >> 16)
        return high >> 16, (high & 0xFFFF) << 16 | low & 0xFFFF

    x = torch.arange((count + 3) // 4)
    y, z, w = 0 * x, 0 * x + stream, 0 * x
    for step in range(10):
        keys = (seed + step * 0x9E3779B9) % 2**32, ((seed >> 32) + step * 0xBB67AE85) % 2**32
        a, b = multiply(0xD2511F53, x), multiply(0xCD9E8D57, z)
        x, y, z, w = b[0] ^ y ^ keys[0], b[1], a[0] ^ w ^ keys[1], a[1]
    return torch.stack((x, y, z, w), 1).flatten()[:count]


def uniform(seed, count):
    return (philox_bits(seed, count) >> 8) / 2**24


def check_convert(name, dtype):
    code = (torch.arange(N) % 256).to(torch.uint8).view(dtype)
    every_bf16 = torch.arange(-(2**15), 2**15).to(torch.int16).view(torch.bfloat16).float()
    x = torch.cat((every_bf16, 100 * torch.randn(N - 2**16)))
    for start in (0, 1):
        q, y = torch.empty(N, dtype=dtype)[start:], torch.empty(N)[start:]
        gridtune.load("convert", types={"T": name})(x[start:], code[start:], 1.51, q, y)
        same(q.float(), saturated(x[start:], dtype).float())
        same(y, 1.5 * code[start:].float())


def check_complex(name, dtype):
    x, y = torch.randn(2, N, dtype=dtype)
    mask, large = torch.rand(2, N) < 0.5
    want = torch.where(mask, y, y + (1 - 2j) * x / (1 + x.abs()))
    axpy = gridtune.load("axpy", types={"T": name})
    axpy(1 - 2j, True, x, mask, y, large)
    assert_close(y, want)
    same(large, x.real > 0)
    try:
        axpy(1, True, x.conj(), mask, y, large)
        raise AssertionError("a lazy conjugate was taken")
    except gridtune.InvalidArgumentError as error:
        assert "resolve_conj" in str(error)
    total = torch.empty(1, dtype=dtype)
    gridtune.load("vdot", types={"T": name})(x, y, mask, total)
    terms = x.cdouble().conj() * y.cdouble() + uniform(1, N)
    assert_close(total[0], terms[mask].sum().to(dtype))


def check_rows(rows, cols):
    x, y = (saturated(torch.randn(rows, cols), FP8[name]) for name in ("e5m2", "e4m3"))
    z, seed = torch.randn(rows, cols, dtype=torch.complex64), 0x123456789AB
    q, kept, w = (torch.empty(rows, cols, dtype=t) for t in (y.dtype, torch.bool, torch.complex128))
    mean = torch.empty(rows, dtype=z.dtype)
    gridtune.load("rows")(x, y, z, torch.tensor(seed).view(torch.uint64), q, kept, w, mean)
    product = x.float() * y.float()
    want = saturated(product * 448 / (product.abs().amax(1, keepdim=True) + 1), q.dtype)
    same(q.float(), want.float())
    same(kept.flatten(), uniform(seed, rows * cols) < 0.5)
    assert_close(mean, (z * x.float()).mean(1))
    assert_close(w.to(z.dtype), z - mean[:, None])


def check_turn(name, dtype):
    for rows, cols in ((256, 512), (37, 101)):
        x = torch.randn(cols, rows, dtype=dtype if dtype.is_complex else torch.float32)
        x = x > 0 if dtype == torch.bool else x.to(dtype)
        y = torch.empty(rows, cols, dtype=dtype)
        gridtune.load("turn", types={"T": name})(x, y)
        same(y.view(torch.uint8), x.T.contiguous().view(torch.uint8))


def check_noise(start):
    """The numbers must not depend on where the vectors start."""
    seed = torch.full((N + start,), 77)[start:].view(torch.uint64)
    bits, normal = torch.empty(N + start, dtype=torch.int32)[start:], torch.empty(N + start)[start:]
    gridtune.load("noise")(seed, bits.view(torch.uint32), normal)
    same(bits.long() % 2**32, philox_bits(77, N, stream=3))
    assert abs(normal.mean()) < 0.02 and abs(normal.std() - 1) < 0.02


for item in FP8.items():
    check_convert(*item)
for item in COMPLEX.items():
    check_complex(*item)
for shape in ((1, 1), (33, 197), (64, 4096), (2, 300000)):
    check_rows(*shape)
for item in {"bool": torch.bool, "e4m3": FP8["e4m3"], **COMPLEX}.items():
    check_turn(*item)
for offset in range(5):
    check_noise(offset)
print("all agree")
