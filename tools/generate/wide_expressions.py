"""Expressions over vectors, odd and wide integers and the rarer floats, with intrinsics."""

from random import Random

from expressions import Expressions, Rule
from llvm_text import DOUBLE, FLOAT, I1, I8, I16, I32, I64, Type, Value, constant, vector

LANE_TYPES = [I8, I16, I32, I32, I64, FLOAT, DOUBLE]


def wide_types(random: Random) -> list[Type]:
    widths = [2, 3, 7, 9, 17, 24, 31, 33, 40, 48, 63, 65, 96, 127, 128, 128, 128, 129, 200, 256]
    integers = [Type(f"i{bits}") for bits in random.sample(widths, random.randint(0, 3))]
    vectors = []
    for lane in random.choices(LANE_TYPES, k=random.randint(0, 3)):
        lanes = random.choice([128 // lane.bits, 128 // lane.bits, 256 // lane.bits, 1, 2, 3, 4, 5, 8, 16])
        vectors.append(Type(lane.scalar, lanes))
    floats = [Type(name) for name in ("half", "x86_fp80", "fp128") if random.random() < 0.12]
    return integers + vectors + floats


class WideExpressions(Expressions):
    def rules(self, type: Type) -> list[Rule]:
        rules = super().rules(type)
        if type.lanes:
            rules += [self.insert, self.shuffle, self.shuffle, self.regroup]
        elif type in LANE_TYPES:
            rules += [self.extract, self.reduce]
        if type.element in (FLOAT, DOUBLE):
            rules += [self.float_intrinsic] * 2
        elif type == I1:
            rules += [self.overflow, self.mask_test]
        elif not type.is_float and type.bits > 1:
            rules += [self.unary_intrinsic, self.binary_intrinsic, self.binary_intrinsic, self.funnel, self.overflow]
        return rules

    def convert(self, value: Value, type: Type) -> Value:
        function = self.function
        if value.type.lanes == type.lanes:
            return super().convert(value, type)
        if not type.lanes:
            return super().convert(self.lane(value, constant(I32, self.random.randrange(value.type.lanes))), type)
        if value.type.lanes:
            return super().convert(self.permute(value, value, type.lanes), type)
        scalar = super().convert(value, type.element)
        first = function.value(type, f"insertelement {type} zeroinitializer, {scalar}, i32 0")
        return function.value(type, f"shufflevector {first}, {first}, {type.with_scalar('i32')} zeroinitializer")

    def digest(self, value: Value) -> Value:
        if not value.type.lanes:
            return super().digest(value)
        result = constant(I64, 0)
        for index in range(value.type.lanes):
            result = self.mix(result, super().digest(self.lane(value, constant(I32, index))))
        return result

    def intrinsic(self, name: str, first: Value, *rest: Value) -> Value:
        return self.function.external(first.type, f"llvm.{name}.{first.type.suffix}", first, *rest)

    def some_lanes(self) -> int:
        return self.random.choice([type.lanes for type in self.types if type.lanes] or [4])

    def lane(self, value: Value, index: Value) -> Value:
        return self.function.value(value.type.element, f"extractelement {value}, {index}")

    def lane_index(self, lanes: int) -> Value:
        if self.random.random() < 0.7:
            return constant(I32, self.random.randrange(lanes))
        return self.function.binary("urem", self.make(I32, 0), lanes)

    def extract(self, type: Type, depth: int) -> Value:
        lanes = self.some_lanes()
        return self.lane(self.make(Type(type.scalar, lanes), depth), self.lane_index(lanes))

    def insert(self, type: Type, depth: int) -> Value:
        operands = f"{self.operand(type, depth)}, {self.make(type.element, depth)}, {self.lane_index(type.lanes)}"
        return self.function.value(type, f"insertelement {operands}")

    def permute(self, first: Value, second: Value, lanes: int) -> Value:
        count = first.type.lanes
        start = self.random.randrange(count)
        pattern = self.random.choice([
            [self.random.randrange(2 * count) for _ in range(lanes)],
            [start + index for index in range(lanes)],
            [count - 1 - index for index in range(lanes)],
            [index // 2 + index % 2 * count for index in range(lanes)],
            [index + count * self.random.randrange(2) for index in range(lanes)],
            [2 * index + start % 2 for index in range(lanes)],
        ])  # fmt: skip
        mask = vector(Type("i32", lanes), [constant(I32, index % (2 * count)) for index in pattern])
        return self.function.value(Type(first.type.scalar, lanes), f"shufflevector {first}, {second}, {mask}")

    def shuffle(self, type: Type, depth: int) -> Value:
        source = Type(type.scalar, self.random.choice([type.lanes, self.some_lanes()]))
        return self.permute(*self.pair(source, depth), type.lanes)

    def regroup(self, type: Type, depth: int) -> Value:
        """A bitcast from lanes of another width."""
        bits = self.random.choice([8, 16, 32, 64])
        if type.bits == 1 or type.total_bits % bits or type.total_bits // bits > 32:
            return self.shuffle(type, depth)
        return self.function.cast("bitcast", self.make(Type(f"i{bits}", type.total_bits // bits), depth), type)

    def mask_test(self, type: Type, depth: int) -> Value:
        lanes = self.some_lanes()
        mask = self.function.cast("bitcast", self.comparison(Type("i1", lanes), depth), Type(f"i{lanes}"))
        return self.function.compare(self.random.choice(["eq", "ne", "ult"]), mask, self.literal(mask.type))

    def reduce(self, type: Type, depth: int) -> Value:
        value = self.make(Type(type.scalar, self.some_lanes()), depth)
        names = (
            ["fadd", "fmul"] if type.is_float else ["add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"]
        )
        name = f"llvm.vector.reduce.{self.random.choice(names)}.{value.type.suffix}"
        return self.function.external(type, name, *([self.literal(type)] if type.is_float else []), value)

    def unary_intrinsic(self, type: Type, depth: int) -> Value:
        name = self.random.choice(["ctpop", "bitreverse", "ctlz", "cttz", "abs"] + ["bswap"] * (type.bits % 16 == 0))
        never_poison = [constant(I1, 0)] if name in ("ctlz", "cttz", "abs") else []
        return self.intrinsic(name, self.make(type, depth), *never_poison)

    def binary_intrinsic(self, type: Type, depth: int) -> Value:
        name = self.random.choice("su") + self.random.choice(["min", "max", "add.sat", "sub.sat"])
        return self.intrinsic(name, *self.pair(type, depth))

    def funnel(self, type: Type, depth: int) -> Value:
        if type.bits > 128:  # LLVM cannot compile it.
            return self.shift(type, depth)
        first, second = self.pair(type, depth)
        name = self.random.choice(["fshl", "fshr"])
        return self.intrinsic(name, first, self.random.choice([first, second]), self.operand(type, depth))

    def overflow(self, type: Type, depth: int) -> Value:
        operand = self.any_like(type) if type == I1 else type
        if operand.is_float or operand.lanes or operand.bits == 1:
            return self.arithmetic(type, depth)
        name = f"llvm.{self.random.choice('su')}{self.random.choice(['add', 'sub', 'mul'])}.with.overflow"
        both = self.function.external(Type(f"{{{operand}, i1}}"), f"{name}.{operand}", *self.pair(operand, depth))
        return self.function.value(type, f"extractvalue {both}, {int(type == I1)}")

    def float_intrinsic(self, type: Type, depth: int) -> Value:
        function = self.function
        first, second = (function.without_nan(value) for value in self.pair(type, depth))
        match self.random.randrange(6):
            case 0:  # Either zero may be the result, until adding +0 settles it.
                return function.binary(
                    "fadd", self.intrinsic(self.random.choice(["minnum", "maxnum"]), first, second), 0
                )
            case 1:
                return self.intrinsic("copysign", first, second)
            case 2:
                return self.intrinsic("fma", first, second, self.operand(type, depth))
            case 3:
                return function.binary("frem", first, second)
            case 4:
                return function.value(type, f"freeze {first}")
        return self.intrinsic(self.random.choice(["round", "rint", "nearbyint"]), first)
