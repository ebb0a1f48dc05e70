"""Launches the kernels of huge.lua on arrays of more than 2^32 elements."""

import torch

import gridtune

SIDE = 65540
flat = torch.randint(100, (SIDE * SIDE,), dtype=torch.uint8, device="cuda")
out = torch.empty_like(flat)
add, turn, centre = (gridtune.load(name) for name in ("add", "turn", "centre"))


def pieces(*arrays):
    """PyTorch widens what it sums, so it gets a part at a time."""
    dim = int(arrays[0].shape[0] == 1)
    return zip(*(array.chunk(16, dim) for array in arrays), strict=True)


for shape in ((SIDE, SIDE), (1, SIDE * SIDE), (SIDE * SIDE // 16, 16)):
    x, y = flat.view(shape), out.view(shape).zero_()
    bias = flat[: shape[0]]
    add(x, bias, y)
    assert all(torch.equal(b, a + c) for a, b, c in pieces(x, y, bias[:, None].expand(shape))), (
        shape
    )
    sums = torch.empty(shape[0], dtype=torch.int64, device="cuda")
    centre(x, y.zero_(), sums)
    parts = [a.sum(1) for (a,) in pieces(x)]
    assert torch.equal(sums, sum(parts) if shape[0] == 1 else torch.cat(parts)), shape
    assert all(
        torch.equal(b, a + c) for a, b, c in pieces(x, y, sums.byte()[:, None].expand(shape))
    ), shape
x, y = flat.view(SIDE, SIDE), out.view(SIDE, SIDE)
turn(x, y)
assert all(torch.equal(a, b) for a, b in pieces(x, y.T))
add(x.T, flat[:SIDE], y)
assert all(
    torch.equal(b, a + c) for a, b, c in pieces(x.T, y, flat[:SIDE, None].expand(SIDE, SIDE))
)
print("all agree")
