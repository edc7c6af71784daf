"""Random expressions of any type whose results are defined for all operands."""

from collections.abc import Callable
from random import Random

from llvm_text import DOUBLE, FLOAT, I1, I8, I16, I32, I64, Function, Type, Value, constant, vector

INTEGER_PREDICATES = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]
FLOAT_PREDICATES = [order + test for order in "ou" for test in ("eq", "ne", "lt", "le", "gt", "ge")] + ["ord", "uno"]
FLOATS = [0.0, -0.0, 1.0, -1.0, 0.5, 2.0, 3.0, 0.1, -7.25, 1e-3, 255.0, 1e10, 2.0**31, 2.0**63, float("inf")]
Rule = Callable[[Type, int], Value]


def interesting_integer(random: Random, bits: int) -> int:
    power = 1 << random.randrange(bits)
    small = random.randint(-4, 12)
    edge = (1 << (bits - 1)) - random.randint(0, 1)
    return random.choice([0, 1, -1, small, small, small, power, power - 1, -power, edge, random.getrandbits(bits)])


class Expressions:
    """Scalar arithmetic, comparisons and casts. `leaf` gives an existing value, of the type asked for if it can."""

    def __init__(self, function: Function, random: Random, types: list[Type], leaf: Callable[[Type], Value]) -> None:
        self.function = function
        self.random = random
        self.types = types
        self.leaf = leaf

    def make(self, type: Type, depth: int) -> Value:
        if depth <= 0 or self.random.random() < 0.15:
            return self.convert(self.leaf(type), type)
        return self.random.choice(self.rules(type))(type, depth - 1)

    def operand(self, type: Type, depth: int) -> Value:
        return self.literal(type) if self.random.random() < 0.35 else self.make(type, depth)

    def rules(self, type: Type) -> list[Rule]:
        common: list[Rule] = [self.select, self.cast]
        if type.is_float:
            return common + [self.float_arithmetic] * 4 + [self.float_function, self.reinterpret]
        if type.bits == 1:
            return common + [self.comparison] * 6 + [self.arithmetic] * 2
        special: list[Rule] = [self.shift, self.shift, self.division, self.flagged, self.idiom, self.reinterpret]
        return common + [self.arithmetic] * 6 + special

    def literal(self, type: Type) -> Value:
        if type.lanes and self.random.random() < 0.5:
            return vector(type, [self.literal(type.element) for _ in range(type.lanes)])
        if type.is_float:
            number = self.random.choice(FLOATS) if self.random.random() < 0.6 else self.random.uniform(-100, 100)
            return self.function.resize_constant(type, number)
        return constant(type, interesting_integer(self.random, type.bits))

    def any_like(self, type: Type) -> Type:
        """A random type with the same number of lanes."""
        if type.lanes:
            return type.with_scalar(self.random.choice([I8, I16, I32, I32, I64, FLOAT, DOUBLE]).scalar)
        return self.random.choice(self.types).element

    def convert(self, value: Value, type: Type) -> Value:
        signed = self.random.random() < 0.5
        if value.type.is_float == type.is_float:
            return self.function.resize(value, type, signed)
        if type.is_float:
            return self.function.cast("sitofp" if signed else "uitofp", self.at_most_128_bits(value), type)
        return self.float_to_integer(value, type, signed)

    def at_most_128_bits(self, value: Value) -> Value:
        return self.function.resize(value, Type("i128")) if value.type.bits > 128 else value

    def float_to_integer(self, value: Value, type: Type, signed: bool) -> Value:
        """A value out of range would give poison, so it is replaced first."""
        function = self.function
        narrow = type if 1 < type.bits <= 128 else type.with_scalar("i32")
        limit = 2.0 ** (narrow.bits - signed)
        low = function.compare("ogt", value, function.resize_constant(value.type, -limit if signed else -1))
        high = function.compare("olt", value, function.resize_constant(value.type, min(limit, 2.0**127)))
        safe = function.select(function.binary("and", low, high), value, function.resize_constant(value.type, 1))
        return function.resize(function.cast("fptosi" if signed else "fptoui", safe, narrow), type, signed)

    def cast(self, type: Type, depth: int) -> Value:
        return self.convert(self.make(self.any_like(type), depth), type)

    def reinterpret(self, type: Type, depth: int) -> Value:
        twin = {"i32": "float", "i64": "double", "float": "i32", "double": "i64"}.get(type.scalar)
        if not twin:
            return self.cast(type, depth)
        return self.function.cast("bitcast", self.function.without_nan(self.make(type.with_scalar(twin), depth)), type)

    def select(self, type: Type, depth: int) -> Value:
        condition = self.make(type.with_scalar("i1") if self.random.random() < 0.8 else I1, max(depth, 1))
        return self.function.select(condition, self.operand(type, depth), self.operand(type, depth))

    def comparison(self, type: Type, depth: int) -> Value:
        compared = self.any_like(type)
        predicate = self.random.choice(FLOAT_PREDICATES if compared.is_float else INTEGER_PREDICATES)
        return self.function.compare(predicate, *self.pair(compared, depth))

    def pair(self, type: Type, depth: int) -> tuple[Value, Value]:
        first, second = self.make(type, depth), self.operand(type, depth)
        return (first, second) if self.random.random() < 0.8 else (second, first)

    def arithmetic(self, type: Type, depth: int) -> Value:
        operation = self.random.choice(["add", "add", "sub", "mul", "and", "or", "xor"])
        return self.function.binary(operation, *self.pair(type, depth))

    def shift_count(self, type: Type, depth: int) -> Value:
        if self.random.random() < 0.6:
            return constant(type, self.random.randrange(type.bits))
        return self.function.binary("and", self.make(type, depth), (1 << (type.bits.bit_length() - 1)) - 1)

    def shift(self, type: Type, depth: int) -> Value:
        operation = self.random.choice(["shl", "lshr", "ashr"])
        return self.function.binary(operation, self.make(type, depth), self.shift_count(type, depth))

    def division(self, type: Type, depth: int) -> Value:
        """The divisor is never 0 or -1."""
        function = self.function
        if self.random.random() < 0.6:
            number = interesting_integer(self.random, type.bits)
            divisor = constant(type, number if (number + 1) % (1 << type.bits) > 1 else 1)
        else:
            divisor = self.make(type, depth)
            safe = function.compare("ugt", function.binary("add", divisor, 1), 1)
            divisor = function.select(safe, divisor, constant(type, 1))
        return function.binary(self.random.choice(["sdiv", "udiv", "srem", "urem"]), self.make(type, depth), divisor)

    def flagged(self, type: Type, depth: int) -> Value:
        """Operations with nsw, nuw or exact, on operands that make the promise true."""
        function = self.function
        signed = self.random.random() < 0.5
        shift = "ashr" if signed else "lshr"
        left, right = (function.binary(shift, value, (type.bits + 1) // 2) for value in self.pair(type, depth))
        if self.random.random() < 0.2:
            count = self.random.randrange(type.bits)
            return function.binary(f"{shift} exact", function.binary("shl", left, count), count)
        operations = ["add nsw", "sub nsw", "mul nsw"] if signed else ["add nuw", "sub nsw", "mul nuw"]
        return function.binary(self.random.choice(operations), left, right)

    def idiom(self, type: Type, depth: int) -> Value:
        """Shapes that use a value twice, which optimisers look for and chance would seldom make."""
        function, random = self.function, self.random
        first, second = self.pair(type, depth)
        count = random.randrange(1, type.bits)
        match random.randrange(6):
            case 0:
                return function.select(
                    function.compare(random.choice(INTEGER_PREDICATES), first, second), first, second
                )
            case 1:
                return function.select(
                    function.compare("slt", first, 0), function.binary("sub", constant(type, 0), first), first
                )
            case 2:
                return function.binary(
                    "or", function.binary("shl", first, count), function.binary("lshr", first, type.bits - count)
                )
            case 3:  # The shift may be poison, but then it is not chosen.
                return function.select(
                    function.compare("ult", second, type.bits), function.binary("shl", first, second), first
                )
            case 4:
                return function.binary(random.choice(["ashr", "lshr"]), function.binary("shl", first, count), count)
        inner, outer = random.choices(["add", "sub", "and", "or", "xor", "mul"], k=2)
        return function.binary(outer, function.binary(inner, first, second), random.choice([first, second]))

    def float_arithmetic(self, type: Type, depth: int) -> Value:
        return self.function.binary(self.random.choice(["fadd", "fsub", "fmul", "fdiv"]), *self.pair(type, depth))

    def float_function(self, type: Type, depth: int) -> Value:
        value = self.make(type, depth)
        if self.random.random() < 0.4 or type.element not in (FLOAT, DOUBLE):
            return self.function.value(type, f"fneg {value}")
        name = self.random.choice(["fabs", "sqrt", "floor", "ceil", "trunc"])
        return self.function.external(type, f"llvm.{name}.{type.suffix}", value)

    def digest(self, value: Value) -> Value:
        """An i64 that depends on every bit of the value."""
        function = self.function
        value = function.without_nan(value)
        bits = function.cast("bitcast", value, Type(f"i{value.type.bits}"))
        result = function.resize(bits, I64)
        for offset in range(64, bits.type.bits, 64):
            result = self.mix(result, function.resize(function.binary("lshr", bits, offset), I64))
        return result

    def mix(self, first: Value, second: Value) -> Value:
        return self.function.binary("add", self.function.binary("mul", first, 1000003), second)
