"""Inductor's operations on elements, with the meaning that its Triton code gives them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .values import BY_WIDTH, REALS, CannotTranslateError, Value, Values, types_of

# CUDA has these for double, and with an f for float.
NAMED_ALIKE = (
    "acos acosh asin asinh atan atan2 atanh ceil copysign cos cosh erf erfc exp exp2 expm1 floor "
    "fma fmod hypot lgamma log log10 log1p log2 nextafter pow rsqrt sin sinh sqrt tan tanh trunc"
)
FUNCTIONS = {name: name for name in NAMED_ALIKE.split()}
FUNCTIONS |= {"round": "rint", "abs": "fabs", "mod": "fmod", "fmaximum": "fmax"}
FLOOR_DIVIDE = "{0} / {1} - ({0} % {1} != 0 && ({0} < 0) != ({1} < 0))"
FORMS = {
    "add": "{0} + {1}",
    "sub": "{0} - {1}",
    "mul": "{0} * {1}",
    "mul_rn": "{0} * {1}",
    "square": "{0} * {0}",
    "neg": "-{0}",
    "relu": "{0} < 0 ? 0 : {0}",
    "sign": "({0} > 0) - ({0} < 0)",
}
REAL_FORMS = {
    "maximum": "{0} > {1} || {0} != {0} ? {0} : {1}",
    "minimum": "{0} < {1} || {0} != {0} ? {0} : {1}",
    "truediv": "{0} / {1}",
    "int_truediv": "{0} / {1}",
    "reciprocal": "1 / {0}",
}
INTEGER_FORMS = {
    "maximum": "{0} > {1} ? {0} : {1}",
    "fmaximum": "{0} > {1} ? {0} : {1}",
    "minimum": "{0} < {1} ? {0} : {1}",
    "abs": "{0} < 0 ? -{0} : {0}",
    "truncdiv": "{0} / {1}",
    "floordiv": FLOOR_DIVIDE,
    "mod": "{0} % {1}",
    "fmod": "{0} % {1}",
    "bitwise_not": "~{0}",
    **dict.fromkeys(("and_", "bitwise_and"), "{0} & {1}"),
    **dict.fromkeys(("or_", "bitwise_or"), "{0} | {1}"),
    **dict.fromkeys(("xor", "bitwise_xor"), "{0} ^ {1}"),
    **dict.fromkeys(("lshift", "bitwise_left_shift"), "{0} << {1}"),
    **dict.fromkeys(("rshift", "bitwise_right_shift"), "{0} >> {1}"),
}
TESTS = {
    "eq": "{0} == {1}",
    "ne": "{0} != {1}",
    "lt": "{0} < {1}",
    "le": "{0} <= {1}",
    "gt": "{0} > {1}",
    "ge": "{0} >= {1}",
    "logical_and": "(bool){0} & (bool){1}",
    "logical_or": "(bool){0} | (bool){1}",
    "logical_xor": "!{0} != !{1}",
    "logical_not": "!{0}",
    "isnan": "{0} != {0}",
    "isinf": "{0} == INFINITY || {0} == -INFINITY",
}
BIT_CASTS = {
    ("f32", "i32"): "__float_as_int({0})",
    ("i32", "f32"): "__int_as_float({0})",
    ("f64", "i64"): "__double_as_longlong({0})",
    ("i64", "f64"): "__longlong_as_double({0})",
}
WRAPPING = {"add", "sub", "mul", "square", "neg", "lshift", "bitwise_left_shift"}
UNSIGNED = {"int": "unsigned", "int64_t": "uint64_t"}
APPROXIMATED = {"exp", "erf", "truediv", "int_truediv", "reciprocal"}  # by fast_math
ABRUPT = {*TESTS, "ceil", "floor", "round", "trunc", "fmod", "mod", "sign"} - {"isnan", "isinf"}

# The stream of Triton's tl.rand, tl.randn and randint64.
RANDOM_HELPERS = """\
__device__ uint2 philox(int64_t seed, unsigned offset) {
  unsigned a = offset, b = 0, c = 0, d = 0, low = seed, high = seed >> 32;
  for (int turn = 0; turn < 10; turn++, low += 0x9e3779b9, high += 0xbb67ae85) {
    const unsigned first = a, second = c;
    a = __umulhi(0xcd9e8d57, second) ^ b ^ low, b = 0xcd9e8d57 * second;
    c = __umulhi(0xd2511f53, first) ^ d ^ high, d = 0xd2511f53 * first;
  }
  return {a, b};
}
__device__ float unit(int bits) { return (bits < 0 ? ~bits : bits) * 4.6566127342e-10f; }
__device__ float uniform(uint2 bits) { return unit(bits.x); }
__device__ float normal(uint2 bits) {
  return sqrtf(-2 * logf(fmaxf(1e-7f, unit(bits.x)))) * cosf(6.2831853f * unit(bits.y));
}
__device__ int64_t below(uint2 bits, uint64_t end) {
  return (bits.x | (uint64_t)bits.y << 32) % end;
}"""


def widest(*operands: Value) -> str:
    return max((operand.type for operand in operands), key=BY_WIDTH.index)


class Operations:
    """Inductor calls these by name."""

    def __init__(self) -> None:
        self.values = Values()
        self.is_random = False
        self.needs_precision = False  # a last bit that fast_math changes could decide something

    def __getattr__(self, name: str) -> Callable[..., Value]:
        if not any(name in table for table in (FUNCTIONS, FORMS, REAL_FORMS, INTEGER_FORMS, TESTS)):
            raise CannotTranslateError(f"the operation {name}")
        return lambda *operands: self._wrapping(name, *self.lift(*operands))

    def _wrapping(self, name: str, *operands: Value) -> Value:
        """Integers wrap, as a hash needs them to, where C would assume that they never do."""
        type = widest(*operands)
        if name not in WRAPPING or type not in UNSIGNED or not any(x.is_data for x in operands):
            return self.apply(name, *operands)
        form = (FORMS | INTEGER_FORMS)[name].replace("{0}", f"({UNSIGNED[type]}){{0}}")
        return self.values.make(f"({type})({form})", type, *operands)

    def lift(self, *operands: Value | float) -> list[Value]:
        """Some of Inductor's lowerings pass plain numbers."""
        kinds = {bool: "bool", int: "int", float: "float"}
        return [
            x if isinstance(x, Value) else self.values.literal(x, kinds[x.__class__])
            for x in operands
        ]

    def apply(self, name: str, *operands: Value) -> Value:
        type, make = widest(*operands), self.values.make
        self.needs_precision |= name in ABRUPT and any(operand.is_rough for operand in operands)
        if name in TESTS:
            are_truths = all(operand.type == "bool" for operand in operands)
            return make(
                TESTS[name].replace("(bool)", "" if are_truths else "(bool)"), "bool", *operands
            )
        if type == "bool" and name == "bitwise_not":
            return make("!{0}", type, *operands)
        if type not in REALS and name in ("ceil", "floor", "round", "trunc"):
            return operands[0]
        if name in FORMS or (type not in REALS and name in INTEGER_FORMS):
            form = FORMS.get(name) or INTEGER_FORMS[name]
            # C would widen the result to an int.
            is_narrow = BY_WIDTH.index(type) < BY_WIDTH.index("int") and (
                type != "bool" or name in FORMS
            )
            return make(
                f"({type})({form})" if is_narrow or name == "sign" else form, type, *operands
            )
        if name not in REAL_FORMS and name not in FUNCTIONS:
            raise CannotTranslateError(f"the operation {name} on floats")
        if type not in REALS and name == "pow":
            raise CannotTranslateError("a power of integers")
        type = type if type in REALS else "float"
        slots = ", ".join(f"{{{n}}}" for n in range(len(operands)))
        form = REAL_FORMS.get(name) or f"{FUNCTIONS[name]}{'f' * (type == 'float')}({slots})"
        value = make(form, type, *(self.values.cast(operand, type) for operand in operands))
        value.is_rough |= name in APPROXIMATED and type == "float"
        return value

    def constant(self, number: float, dtype: Any) -> Value:
        return self.values.literal(number, types_of(dtype)[1])

    def div_rn(self, a: Value, b: Value) -> Value:
        self.needs_precision = True
        return self.apply("truediv", *self.lift(a, b))

    def identity(self, value: Value) -> Value:
        return value

    def where(self, condition: Value, yes: Value, no: Value) -> Value:
        condition, yes, no = self.lift(condition, yes, no)
        return self.values.make("{0} ? {1} : {2}", widest(yes, no), condition, yes, no)

    def sigmoid(self, x: Value) -> Value:
        one = self.values.literal(1, x.type)
        return self.apply(
            "truediv", one, self.apply("add", one, self.apply("exp", self.apply("neg", x)))
        )

    def signbit(self, x: Value) -> Value:
        return self.values.make(
            "copysign(1.0, (double){0}) < 0" if x.type in REALS else "{0} < 0", "bool", x
        )

    def remainder(self, a: Value, b: Value) -> Value:
        rest = self.apply("mod", a, b)
        strays = self.values.make("{0} != 0 && ({0} < 0) != ({1} < 0)", "bool", rest, b)
        return self.where(strays, self.apply("add", rest, b), rest)

    def to_dtype(
        self, x: Value, dtype: Any, src_dtype: Any = None, use_compute_types: bool = True
    ) -> Value:
        """A float of 16 bits stays unrounded until it is stored, unless Inductor asks otherwise."""
        stored, type = types_of(dtype)
        self.needs_precision |= x.is_rough and type not in REALS
        if type in REALS and dtype.itemsize <= (1 if use_compute_types else 2):
            return self.values.make(f"gt_round<{stored}>({{0}})", type, self.values.cast(x, type))
        return self.values.cast(x, type)

    def to_dtype_bitcast(self, x: Value, dtype: Any, src_dtype: Any) -> Value:
        (source, source_type), (target, type) = types_of(src_dtype), types_of(dtype)
        if (source, target) not in BIT_CASTS:
            raise CannotTranslateError(f"a view of {source} as {target}")
        self.needs_precision |= x.is_rough
        return self.values.make(BIT_CASTS[source, target], type, self.values.cast(x, source_type))

    def ceil_to_int(self, x: Value, dtype: Any) -> Value:
        return self.to_dtype(self.apply("ceil", x), dtype)

    def floor_to_int(self, x: Value, dtype: Any) -> Value:
        return self.to_dtype(self.apply("floor", x), dtype)

    def round_to_int(self, x: Value, dtype: Any) -> Value:
        return self.to_dtype(self.apply("round", x), dtype)

    def trunc_to_int(self, x: Value, dtype: Any) -> Value:
        return self.to_dtype(x, dtype)

    def _draw(self, form: str, type: str, *operands: Value) -> Value:
        self.is_random = True
        return self.values.make(form, type, *operands)

    def rand(self, seed: Value, offset: Value) -> Value:
        return self._draw("uniform(philox({0}, {1}))", "float", seed, offset)

    def randn(self, seed: Value, offset: Value) -> Value:
        return self._draw("normal(philox({0}, {1}))", "float", seed, offset)

    def randint64(self, seed: Value, offset: Value, low: Value, high: Value) -> Value:
        return self._draw(
            "{2} + below(philox({0}, {1}), {3} - {2})", "int64_t", seed, offset, low, high
        )
