"""Programs that try single operations on edge values. Each prints a line, so a difference names its operation."""

import math
from collections.abc import Callable
from random import Random

from llvm_text import DOUBLE, FLOAT, I1, I32, I64, POINTER, VOID, Function, Module, Type, Value, constant, vector

CASES = 120
ROUNDS = 150
POOL = 211  # A prime, so that every stride meets every value.
MOST_LANES = 40
RESULT_BYTES = 1024
LANES = ["i8", "i16", "i32", "i64", "float", "double"]
ODD_WIDTHS = [1, 2, 5, 7, 9, 24, 31, 33, 48, 63, 65, 80, 127, 128, 128, 129, 192, 255, 640]
INTEGER_PREDICATES = "eq ne ugt uge ult ule sgt sge slt sle".split()
FLOAT_PREDICATES = "false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true".split()
REALS = [0, 0.3, 0.49999999999999994, 0.5, 1, 1.5, 2.5, 3, 127.5, 255, 65504, 1e-40, 5e-324, 1e30, math.inf, math.nan]
REALS += [2.0**power + step for power in (15, 23, 24, 31, 32, 52, 53, 63, 64, 100) for step in (-1, -0.5, 0, 1)]

SUPPORT = f"""
@result = internal global [{RESULT_BYTES} x i8] zeroinitializer, align 64
@format = private constant [9 x i8] c"%s %llx\\0A\\00"
declare i32 @printf(ptr, ...)

define internal void @report(ptr %name, ptr %case) noinline {{
entry:
  br label %round
round:
  %number = phi i64 [0, %entry], [%next_number, %next]
  %start = phi i64 [0, %entry], [%mixed, %next]
  call void %case(i64 %number)
  br label %word
word:
  %index = phi i64 [0, %round], [%next_index, %word]
  %hash = phi i64 [%start, %round], [%mixed, %word]
  %address = getelementptr i64, ptr @result, i64 %index
  %bits = load volatile i64, ptr %address
  store volatile i64 %number, ptr %address
  %sum = add i64 %hash, %bits
  %product = mul i64 %sum, -7046029254386353131
  %top = lshr i64 %product, 29
  %mixed = xor i64 %product, %top
  %next_index = add i64 %index, 1
  %more_words = icmp ult i64 %next_index, {RESULT_BYTES // 8}
  br i1 %more_words, label %word, label %next
next:
  %next_number = add i64 %number, 1
  %more_rounds = icmp ult i64 %next_number, {ROUNDS}
  br i1 %more_rounds, label %round, label %done
done:
  %printed = call i32 (ptr, ...) @printf(ptr @format, ptr %name, i64 %mixed)
  ret void
}}"""


def edge_integer(random: Random, bits: int) -> int:
    near_power = (1 << random.choice([0, bits - 1, random.randrange(bits)])) + random.randint(-2, 1)
    return random.choice([near_power, -near_power, random.getrandbits(bits), random.getrandbits(bits), -1, 0, 7])


def edge_real(random: Random) -> float:
    return random.choice([1, -1]) * random.choice(
        [random.choice(REALS), random.random() * 2.0 ** random.randint(0, 70)]
    )


class Case:
    """One function, which applies an operation to values from the pools and stores the result."""

    def __init__(self, random: Random, module: Module, pools: dict[Type, str]) -> None:
        self.random = random
        self.function = Function(module)
        self.pools = pools
        self.words: list[str] = []

    def choose(self, names: str | list[str]) -> str:
        self.words.append(self.random.choice(names.split() if isinstance(names, str) else names))
        return self.words[-1]

    def scalar(self, is_float: bool, usual: bool) -> str:
        if is_float:
            return self.random.choice(LANES[4:] if usual else ["half", "x86_fp80", "fp128"])
        return self.random.choice(LANES[:4]) if usual else f"i{self.random.choice(ODD_WIDTHS)}"

    def type(self, is_float: bool, is_vector: bool = False) -> Type:
        random = self.random
        if not is_vector and random.random() < 0.4:
            return Type(self.scalar(is_float, random.random() < 0.4))
        lane = Type(self.scalar(is_float, True))
        if random.random() < 0.1:
            return Type(random.choice(["half", "fp128"] if is_float else ["i1", "i1", "i5", "i24", "i128"]), 4)
        whole = [bits // lane.bits for bits in (128, 128, 256, 256)]
        return Type(
            lane.scalar, random.choice([*whole, 1, 2, 3, 4, 7, 8, 13, 16, 32, 33][: 10 if lane.bits > 32 else 14])
        )

    def pool(self, lane: Type) -> Value:
        if lane not in self.pools:
            self.pools[lane] = f"@pool.{lane}"
            count = POOL + MOST_LANES
            numbers = [
                edge_real(self.random) if lane.is_float else edge_integer(self.random, lane.bits) for _ in range(count)
            ]
            items = ", ".join(str(constant(lane, number)) for number in numbers)
            self.function.module.add(f"{self.pools[lane]} = internal global [{count} x {lane}] [{items}]")
        return Value(POINTER, self.pools[lane])

    def input(self, type: Type) -> Value:
        function = self.function
        if type.is_float and type.element not in (FLOAT, DOUBLE):
            value = function.resize(self.input(type.with_scalar("double")), type)
            return function.binary("fmul", value, value) if self.random.random() < 0.3 else value
        if type.lanes and type.bits == 1:
            wider = type.with_scalar(self.scalar(False, True))
            return function.compare(self.random.choice(INTEGER_PREDICATES), self.input(wider), self.input(wider))
        if type.lanes and type.scalar not in LANES:
            return function.resize(self.input(type.with_scalar("i64")), type, signed=True)
        step = function.binary("mul", Value(I64, "%round"), self.random.randrange(1, POOL))
        address = function.element(type.element, self.pool(type.element), function.binary("urem", step, POOL))
        return function.value(type, f"load {type}, {address}, align 1")

    def known(self, type: Type, number: Callable[[], int]) -> Value:
        if type.lanes and self.random.random() < 0.3:
            return vector(type, [constant(type.element, number()) for _ in range(type.lanes)])
        return constant(type, number())

    def operand(self, type: Type) -> Value:
        """An input, or a value of which the legaliser knows something."""
        kind = self.random.randrange(8)
        if kind == 0 and not type.is_float:
            return self.known(type, lambda: edge_integer(self.random, type.bits))
        if kind == 1 and not type.is_float and type.bits >= 16:
            narrow = type.with_scalar(f"i{self.random.choice([8, type.bits // 2])}")
            return self.function.resize(self.input(narrow), type, self.random.random() < 0.5)
        if kind == 2 and type.lanes:
            first = self.function.value(type, f"insertelement {type} undef, {self.input(type.element)}, i32 0")
            return self.shuffled(first, first, [0] * type.lanes)
        return self.input(type)

    def shuffled(self, first: Value, second: Value, lanes: list[int]) -> Value:
        mask = vector(Type("i32", len(lanes)), [constant(I32, lane) for lane in lanes])
        return self.function.value(Type(first.type.scalar, len(lanes)), f"shufflevector {first}, {second}, {mask}")

    def intrinsic(self, name: str, *arguments: Value, result: Type | None = None) -> Value:
        suffix = (f"{result.suffix}." if result else "") + arguments[0].type.suffix
        return self.function.external(result or arguments[0].type, f"llvm.{name}.{suffix}", *arguments)

    def amount(self, type: Type) -> Value:
        if self.random.random() < 0.5:
            return self.known(type, lambda: self.random.choice([type.bits - 1, self.random.randrange(type.bits)]))
        if type.lanes and self.random.random() < 0.5:
            first = self.function.value(type, f"insertelement {type} undef, {self.amount(type.element)}, i32 0")
            return self.shuffled(first, first, [0] * type.lanes)
        return self.function.binary("and", self.input(type), (1 << (type.bits.bit_length() - 1)) - 1)

    def arithmetic(self) -> Value:
        type = self.type(False)
        return self.function.binary(self.choose("add sub mul mul and or xor"), self.operand(type), self.operand(type))

    def shift(self) -> Value:
        type = self.type(False)
        name = self.choose("shl lshr ashr shl lshr ashr sshl.sat ushl.sat")
        operands = self.operand(type), self.amount(type)
        return self.intrinsic(name, *operands) if "." in name else self.function.binary(name, *operands)

    def division(self) -> Value:
        function, type = self.function, self.type(False)
        name, dividend = self.choose("sdiv udiv srem urem"), self.operand(type)
        if type.bits < 3:
            return dividend
        if self.random.random() < 0.6 and type.bits <= 128:
            number = self.random.choice([edge_integer(self.random, type.bits), self.random.randint(-20, 100)])
            divisor = constant(type, 3 if (number + 1) % (1 << type.bits) < 2 else number)
        else:
            divisor = self.input(type)
            harmless = function.compare("ugt", function.binary("add", divisor, 1), 1)
            divisor = function.select(harmless, divisor, constant(type, 1))
        if name.endswith("div") and self.random.random() < 0.2:
            dividend = function.binary("sub", dividend, function.binary(name[0] + "rem", dividend, divisor))
            name += " exact"
        return function.binary(name, dividend, divisor)

    def integer_intrinsic(self) -> Value:
        type = self.type(False)
        name = self.choose("abs ctlz cttz ctpop bitreverse bswap fshl fshr smin smax umin umax scmp ucmp"
                           " sadd.sat uadd.sat ssub.sat usub.sat")  # fmt: skip
        first = self.operand(type)
        if name in ("abs", "ctlz", "cttz"):
            return self.intrinsic(name, first, constant(I1, 0))
        if name in ("ctpop", "bitreverse", "bswap"):
            return first if name == "bswap" and type.bits % 16 else self.intrinsic(name, first)
        if name.startswith("fsh") and type.bits > 128:  # LLVM lacks these.
            return first
        if name.startswith("fsh"):
            return self.intrinsic(name, first, self.random.choice([first, self.input(type)]), self.operand(type))
        return self.intrinsic(name, first, self.operand(type), result=type.with_scalar("i8") if "cmp" in name else None)

    def overflow(self) -> Value:
        type = self.type(False)
        name = f"llvm.{self.choose('sadd uadd ssub usub smul umul')}.with.overflow.{type.suffix}"
        flag = type.with_scalar("i1")
        pair = self.function.external(Type(f"{{{type}, {flag}}}"), name, self.operand(type), self.operand(type))
        result = self.function.value(type, f"extractvalue {pair}, 0")
        return self.function.select(self.function.value(flag, f"extractvalue {pair}, 1"), self.input(type), result)

    def comparison(self) -> Value:
        type = self.type(self.random.random() < 0.4)
        left, right = self.operand(type), self.operand(type)
        mask = self.function.compare(
            self.choose(FLOAT_PREDICATES if type.is_float else INTEGER_PREDICATES), left, right
        )
        if self.random.random() < 0.3:
            return self.function.select(mask, *self.random.sample([left, right], 2))
        chosen = type.with_scalar(self.random.choice(LANES))
        return self.function.select(mask, self.operand(chosen), self.operand(chosen))

    def conversion(self) -> Value:
        function, source = self.function, self.type(self.random.random() < 0.4)
        is_float = self.random.random() < 0.4
        type = source.with_scalar(self.scalar(is_float, self.random.random() < (0.9 if source.lanes else 0.4)))
        if type.total_bits > 4096 or (type.lanes and type.bits == 80):
            return self.input(source)
        if source.bits > 128 and is_float:  # LLVM gets these wrong.
            return self.input(source)
        self.words.append(f"from {source}")
        sign, value = self.choose("s u"), self.operand(source)
        if source.is_float == is_float:
            return function.resize(value, type, sign == "s")
        if is_float:
            return function.cast(f"{sign}itofp", value, type)
        if type.bits <= 64 and self.random.random() < 0.4:
            return self.intrinsic(self.choose([f"fpto{sign}i.sat"]), value, result=type)
        size = self.intrinsic("fabs", value)
        fits = function.compare("olt", size, function.resize_constant(source, 2.0 ** (type.bits - (sign == "s"))))
        safe = function.select(fits, value if sign == "s" else size, function.resize_constant(source, 0.0))
        return function.cast(f"fpto{sign}i", safe, type)

    def narrowing(self) -> Value:
        """The idioms that become packs, averages and high products."""
        function, type = self.function, Type(self.random.choice(LANES[:3]), self.random.choice([4, 8, 16, 32]))
        wide = type.with_scalar(f"i{min(64, type.bits * self.random.choice([2, 4]))}")
        signed = self.choose("signed unsigned") == "signed"
        left, right = (function.resize(self.input(type), wide, signed) for _ in range(2))
        idiom = self.choose("clamp average product")
        if idiom == "clamp":
            high = (1 << (type.bits - signed)) - 1
            value = self.intrinsic("smax", self.input(wide), constant(wide, -high - 1 if signed else 0))
            value = self.intrinsic(self.choose("smin umin"), value, constant(wide, high))
        elif idiom == "average":
            value = function.binary("lshr", function.binary("add", function.binary("add", left, 1), right), 1)
        else:
            value = function.binary(self.choose("lshr ashr"), function.binary("mul", left, right), type.bits)
        return function.resize(value, type)

    def float_operation(self) -> Value:
        function, type = self.function, self.type(True)
        name = self.choose("fadd fsub fmul fdiv frem fneg fabs sqrt floor ceil trunc rint nearbyint round roundeven"
                           " copysign minnum maxnum minimum maximum fma is.fpclass")  # fmt: skip
        first, second = self.operand(type), self.operand(type)
        if name in ("fadd", "fsub", "fmul", "fdiv", "frem"):
            return function.binary(name, first, second)
        if name == "fneg":
            return function.value(type, f"fneg {first}")
        if name == "is.fpclass":
            classes = constant(I32, self.random.getrandbits(8) << 2 | self.random.choice([0, 3]))
            return function.external(type.with_scalar("i1"), f"llvm.{name}.{type.suffix}", first, classes)
        if name == "fma":
            return self.intrinsic(name, first, second, self.input(type))
        if name == "copysign":
            return self.intrinsic(name, first, function.without_nan(second))
        if name.endswith("num"):  # Either zero may come of two.
            return function.binary("fadd", self.intrinsic(name, first, second), function.resize_constant(type, 0.0))
        if name.endswith("imum"):  # LLVM lacks these for x86_fp80 and fp128.
            return first if type.bits > 64 else self.intrinsic(name, first, second)
        return self.intrinsic(name, first)

    def shuffle(self) -> Value:
        random, type = self.random, self.type(self.random.random() < 0.2, is_vector=True)
        count, size = type.lanes, random.choice([type.lanes] * 4 + [2, 4, 8, 16, 2 * type.lanes])
        start, group, half = random.randrange(count), random.choice([1, 2, 4]), max(1, 128 // type.bits)
        picks = [random.randrange(2 * count) for _ in range(size)]
        patterns: dict[str, Callable[[int], int]] = {
            "any": lambda i: picks[i],
            "unary": lambda i: picks[i] % count,
            "groups": lambda i: picks[i // group] // group * group + i % group,
            "repeated": lambda i: picks[i % half] // count * count + picks[i % half] % half + i // half * half,
            "blend": lambda i: picks[i // group] % 2 * count + i,
            "rotate": lambda i: start + i,
            "reverse": lambda i: count - 1 - i,
            "splat": lambda _: start,
            "interleave": lambda i: i // group % 2 * count + i // (2 * group) * group + i % group + start // 2 * 2,
            "stride": lambda i: (group + picks[0] % 2) * i + start % group,
        }
        pattern = patterns[self.choose(list(patterns))]
        second = Value(type, "zeroinitializer") if random.random() < 0.15 else self.input(type)
        return self.shuffled(self.input(type), second, [pattern(i) % (2 * count) for i in range(size)])

    def lane_access(self) -> Value:
        function, type = self.function, self.type(self.random.random() < 0.3, is_vector=True)

        def index() -> Value:
            variable = function.binary("urem", Value(I64, "%round"), type.lanes)
            return variable if self.random.random() < 0.15 else constant(I32, self.random.randrange(type.lanes))

        value = self.random.choice([self.operand(type), Value(type, "zeroinitializer")])
        for _ in range(self.random.choice([0, 1, 2, 2 * type.lanes])):
            value = function.value(type, f"insertelement {value}, {self.operand(type.element)}, {index()}")
        if self.choose("insert extract") == "insert":
            return value
        return function.value(type.element, f"extractelement {value}, {index()}")

    def bitcast(self) -> Value:
        source = self.type(self.random.random() < 0.3)
        lanes = [Type(name) for name in [*LANES, "i1", "i4", "half", "fp128", f"i{source.total_bits}"]]
        lane = self.random.choice([lane for lane in lanes if source.total_bits % lane.bits == 0])
        count = source.total_bits // lane.bits
        self.words.append(f"from {source}")
        value = self.function.without_nan(self.input(source))
        if count > 16 and count & (count - 1) or count > 128:  # LLVM crashes on some of these.
            return value
        return self.function.cast("bitcast", value, Type(lane.scalar, count * (count > 1)))

    def reduction(self) -> Value:
        type = self.type(self.random.random() < 0.2, is_vector=True)
        if self.random.random() < 0.3:
            type = type.with_scalar("i1")
        name = self.choose("fadd fmul" if type.is_float else "add mul and or xor smin smax umin umax")
        start = [self.input(type.element)] if type.is_float else []
        return self.function.external(
            type.element, f"llvm.vector.reduce.{name}.{type.suffix}", *start, self.input(type)
        )

    def masked(self) -> Value:
        function, type = self.function, Type(self.random.choice(LANES), self.random.choice([2, 3, 4, 8, 16]))
        name, mask, value = (
            self.choose("load store gather scatter"),
            self.input(type.with_scalar("i1")),
            self.input(type),
        )
        reads = name in ("load", "gather")
        address = self.pool(type.element) if reads else Value(POINTER, "getelementptr (i8, ptr @result, i64 512)")
        suffix = "p0"
        if name in ("gather", "scatter"):
            indices = function.binary("and", self.input(type.with_scalar("i32")), 31)
            address = Value(type.with_scalar("ptr"), function.element(type.element, address, indices).name)
            suffix = f"v{type.lanes}p0"
        name = f"llvm.masked.{name}.{type.suffix}.{suffix}"
        if reads:
            return function.external(type, name, address, constant(I32, 1), mask, value)
        function.external(VOID, name, value, address, constant(I32, 1), mask)
        return mask

    def through_call(self) -> Value:
        """Through arguments, a result and a phi."""
        types = [self.type(self.random.random() < 0.3) for _ in range(self.random.randint(1, 6))]
        type = self.random.choice(types)
        name = f"pass{len(self.function.module.entities)}"
        callee = Function(self.function.module)
        callee.branch(Value(I1, "%first"), "join", "other")
        callee.start("other")
        callee.jump("join")
        callee.start("join")
        callee.do(f"ret {callee.value(type, f'phi {type} [%a{types.index(type)}, %entry], [%a{len(types)}, %other]')}")
        parameters = ", ".join(f"{each} %a{i}" for i, each in enumerate([*types, type]))
        callee.finish(f"{type} @{name}(i1 %first, {parameters}) noinline")
        return self.function.call(type, name, *map(self.input, [I1, *types, type]))

    def write(self, name: str) -> str:
        """Returns what it tries."""
        rules = [self.arithmetic, self.shift, self.division, self.integer_intrinsic, self.comparison, self.conversion]
        rules += [self.float_operation, self.shuffle] * 2 + rules
        rules += [self.overflow, self.narrowing, self.lane_access, self.bitcast, self.reduction, self.masked]
        rule = self.random.choice([*rules, self.through_call])
        function = self.function
        result = rule()
        type = result.type
        if type.is_float:
            result = function.without_nan(result)
        elif type.total_bits % 8 or (type.lanes and type.bits % 8 and self.random.random() < 0.7):
            width = self.random.choice([8, 16, 32, 64]) if type.bits == 1 else (type.bits + 7) // 8 * 8
            result = function.resize(result, type.with_scalar(f"i{width}"), self.random.random() < 0.5)
        function.do(f"store {result}, ptr @result")
        function.do("ret void")
        function.finish(f"internal void @{name}(i64 %round)")
        return " ".join([name, rule.__name__, *self.words, str(type)])


def operations_program(random: Random) -> str:
    module = Module()
    module.add(SUPPORT)
    main = Function(module)
    pools: dict[Type, str] = {}
    for number in range(CASES):
        name = f"case{number}"
        text = Case(random, module, pools).write(name)
        module.add(f'@{name}.text = private constant [{len(text) + 1} x i8] c"{text}\\00"')
        main.do(f"call void @report(ptr @{name}.text, ptr @{name})")
    main.do("ret i32 0")
    main.finish("i32 @main()")
    return str(module)
