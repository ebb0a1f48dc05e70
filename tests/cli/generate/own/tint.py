"""From Python a struct's fields stand in its place, and a vector is a sequence."""

import unittest

from python_mocks import Foreign

import gridtune

check = unittest.TestCase()
tint = gridtune.load("tint")
source, target = Foreign([2] * 32), Foreign([0] * 32)
check.assertEqual(tint.arguments[2].name, "from.pixels")
tint(4, 2, source, 4, 2, target, (1, 2, 3, 4), size=(4, 2))
check.assertEqual(list(target.values), [2, 4, 6, 8] * 8)
with check.assertRaisesRegex(gridtune.InvalidArgumentError, "'colour' must be 4 numbers"):
    tint(4, 2, source, 4, 2, target, 1.0, size=(4, 2))
with check.assertRaisesRegex(gridtune.InvalidArgumentError, "'to.width' contradicts the size"):
    tint(4, 2, source, 5, 2, target, (1, 2, 3, 4), size=(4, 2))
