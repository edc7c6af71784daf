"""Random loop nests over arrays that may overlap, as clang or a Cminusf front end would write them.

Every counter stays within LOWEST..HIGHEST, so each subscript's range is known and can be shifted into its array.
Kernels are called with trip counts round the vector widths, as constants or hidden behind input().
"""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from llvm_text import DOUBLE, FLOAT, I8, I16, I32, I64, POINTER, VOID, Function, Module, Type, Value, constant

TRIP_COUNTS = [0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 24, 31, 32, 33, 40]
LOWEST, HIGHEST = -3, 41
ROW = 64
SIZE = ROW * ROW  # Elements after any array pointer. The globals have a row more, for overlap.
SCALARS = ("%n", "%m", "%stride", "%divisor")  # A kernel's i32 parameters.


@dataclass
class Array:
    type: Type
    base: Value


@dataclass
class Counter:
    slot: Value
    bias: int  # What the slot holds beyond the counter's value. A large one makes the slot wrap.
    may_be_negative: bool


class Writer:
    """Statements in the front end's style: variables in allocas, and loops that test first."""

    def __init__(self, module: Module, light: bool) -> None:
        self.function = Function(module)
        self.light = light
        self.no_wrap = "" if light else " nsw"

    def variable(self, initial: Value) -> Value:
        slot = self.function.alloca(initial.type)
        self.function.store(initial, slot)
        return slot

    def test(self, predicate: str, left: Value, right: Value | float) -> Value:
        if left.type.is_float:
            predicate = ("u" if self.light else "o") + predicate[-2:]
        result = self.function.compare(predicate, left, right)
        return self.function.compare("ne", self.function.resize(result, I32), 0) if self.light else result

    def when(self, condition: Value, then: Callable[[], object], otherwise: Callable[[], object] | None = None) -> None:
        function = self.function
        first, second, join = function.fresh("then"), function.fresh("else"), function.fresh("join")
        function.branch(condition, first, second if otherwise else join)
        for block, write in ((first, then), (second, otherwise)):
            if write:
                function.start(block)
                write()
                function.jump(join)
        function.start(join)

    def repeat(
        self, slot: Value, more: Callable[[Value], Value], step: int, body: Callable[[str], object], wraps: bool = False
    ) -> None:
        """The body is given the block that a break goes to."""
        function = self.function
        header, inside, done = function.fresh("test"), function.fresh("body"), function.fresh("done")
        function.jump(header)
        function.start(header)
        function.branch(more(function.load(I32, slot)), inside, done)
        function.start(inside)
        body(done)
        function.store(function.binary("add" if wraps else "add" + self.no_wrap, function.load(I32, slot), step), slot)
        function.jump(header)
        function.start(done)

    def each_element(self, body: Callable[[Value], object]) -> None:
        slot = self.variable(constant(I32, 0))
        self.repeat(
            slot, lambda index: self.test("slt", index, SIZE + ROW), 1, lambda _: body(self.function.load(I32, slot))
        )

    def address(self, array: Array, index: Value) -> Value:
        function = self.function
        if not self.light:
            return function.element(array.type, array.base, function.resize(index, I64, True), flags="inbounds ")
        negative, fine = function.fresh("negative"), function.fresh("fine")
        function.branch(function.compare("sge", index, 0), fine, negative)
        function.start(negative)
        function.external(VOID, "neg_idx_except")
        function.do("ret void")
        function.start(fine)
        return function.element(array.type, array.base, index)

    def convert(self, value: Value, type: Type) -> Value:
        if type.is_float and not value.type.is_float:
            return self.function.cast("sitofp", value, type)
        return self.function.resize(value, type, value.type != I8)

    def print(self, value: Value) -> None:
        function = self.function
        function.external(VOID, "output", self.digest(value))

    def digest(self, value: Value) -> Value:
        function = self.function
        bits = function.cast("bitcast", function.without_nan(value), Type(f"i{value.type.bits}"))
        if bits.type == I64:
            bits = function.binary("xor", bits, function.binary("lshr", bits, 32))
        return function.resize(bits, I32)


class Kernel(Writer):
    def __init__(self, module: Module, light: bool, random: Random, arrays: list[Array]) -> None:
        super().__init__(module, light)
        self.random, self.arrays = random, arrays
        self.counters: list[Counter] = []
        self.indices = Array(I32, Value(POINTER, "@indices"))
        self.scalars = [(array.type, self.variable(constant(array.type, 1))) for array in random.choices(arrays, k=2)]
        # Most kernels are plain, as one awkward statement is enough to stop a transformation.
        self.oddness = random.choice([0, 0, 0.05, 0.15, 0.4])
        self.row_length = random.choice([constant(I32, ROW), Value(I32, "%stride")])
        self.outputs = random.sample(arrays, random.randint(1, 2))

    def odd(self) -> bool:
        return self.random.random() < self.oddness

    def count(self, counter: Counter) -> Value:
        value = self.function.load(I32, counter.slot)
        return self.function.binary("sub", value, counter.bias) if counter.bias else value

    def term(self, counter: Counter) -> Value:
        """Within 0 and ROW, unless Cminusf's check is meant to fire."""
        function, value = self.function, self.count(counter)
        if self.odd():
            return function.binary("sub" + self.no_wrap, constant(I32, HIGHEST), value)
        offset = self.random.choice([0, 0, 0, 0, 1, 1, 2, 4, 8]) + (-LOWEST if counter.may_be_negative else 0)
        if self.light and self.random.random() < 0.01:
            return function.binary("sub", constant(I32, 30), value)
        return function.binary("add" + self.no_wrap, value, offset) if offset else value

    def place(self, array: Array) -> Value:
        function, random = self.function, self.random
        counters = random.sample(self.counters, min(len(self.counters), random.choice([1, 2, 2])))
        if len(counters) == 1 and random.random() < 0.6:
            counters = self.counters[-1:]
        terms = [self.term(counter) for counter in counters] or [constant(I32, random.randrange(8))]
        if len(terms) == 2 and not self.light and self.row_length.name != "%stride":
            indices = (function.resize(term, I64, True) for term in terms)
            return function.element(f"[{ROW} x {array.type}]", array.base, *indices, flags="inbounds ")
        index = terms[0]
        if len(terms) == 2:
            row = index if self.odd() else function.binary("mul" + self.no_wrap, index, self.row_length)
            index = function.binary("add" + self.no_wrap, row, terms[1])
        elif self.odd():
            index = function.binary("mul" + self.no_wrap, index, random.choice([2, 3, 4]))
        elif self.odd():
            index = function.load(I32, self.address(self.indices, index))
        return self.address(array, index)

    def leaf(self, type: Type) -> Value:
        random = self.random
        if self.odd():
            scalar_type, slot = random.choice(self.scalars)
            if type.is_float or not scalar_type.is_float:
                return self.convert(self.function.load(scalar_type, slot), type)
        if random.random() < 0.75:
            array = random.choice([array for array in self.arrays if type.is_float or not array.type.is_float])
            return self.convert(self.function.load(array.type, self.place(array)), type)
        if self.counters and random.random() < 0.5:
            return self.convert(self.count(random.choice(self.counters)), type)
        return random.choice([constant(type, random.randint(-3, 9)), self.convert(Value(I32, "%divisor"), type)])

    def expression(self, type: Type, depth: int) -> Value:
        function, random = self.function, self.random
        if depth == 0 or random.random() < 0.2:
            return self.leaf(type)
        left = self.expression(type, depth - 1)
        if type.bits >= 32 and random.random() < 0.2:
            return self.divide(left, random.choice(["sdiv", "srem"] + ([] if self.light else ["udiv", "urem"])))
        if not type.is_float and not self.light and random.random() < 0.2:
            return function.binary(random.choice(["shl", "ashr", "lshr", "and", "xor"]), left, random.randint(1, 7))
        return self.combine(random.choice(["add", "add", "sub", "mul"]), left, self.expression(type, depth - 1))

    def combine(self, operation: str, left: Value, right: Value) -> Value:
        return self.function.binary("f" + operation if left.type.is_float else operation, left, right)

    def divide(self, value: Value, operation: str) -> Value:
        divisor = constant(I32, self.random.choice([2, 3, 7, 8, 10, 1000, 998244353]))
        divisor = self.convert(self.random.choice([divisor, Value(I32, "%divisor")]), value.type)
        return self.function.binary("fdiv" if value.type.is_float else operation, value, divisor)

    def condition(self) -> Value:
        predicate = self.random.choice(["slt", "sgt", "sle", "sge", "eq", "ne"])
        if self.counters and self.random.random() < 0.4:
            bounds = [constant(I32, self.random.randint(0, 5)), Value(I32, "%m"), self.count(self.counters[0])]
            return self.test(predicate, self.count(self.random.choice(self.counters)), self.random.choice(bounds))
        type = self.random.choice(self.arrays).type
        return self.test(predicate, self.expression(type, 1), self.leaf(type))

    def update(self, type: Type, address: Value) -> None:
        """A sum, a modular sum, a minimum or a maximum."""
        function, random = self.function, self.random
        old, value = function.load(type, address), self.expression(type, random.randint(0, 2))
        if random.random() < 0.2:
            self.when(self.test(random.choice(["slt", "sgt"]), value, old), lambda: function.store(value, address))
            return
        total = self.combine(random.choice(["add", "add", "add", "sub"]), old, value)
        function.store(self.divide(total, "srem") if type == I32 and random.random() < 0.2 else total, address)

    def statement(self) -> None:
        random, array = self.random, self.random.choice(self.outputs)
        choice = random.random()
        if self.odd():
            self.when(self.condition(), self.statement, random.choice([None, self.statement]))
        elif self.odd():
            type, slot = random.choice(self.scalars)
            self.function.store(self.expression(type, 1), slot)
        elif choice > 0.9:
            self.ragged(array)
        elif choice < 0.2:
            self.update(*random.choice(self.scalars))
        elif choice < 0.55:
            self.update(array.type, self.place(array))
        else:
            self.function.store(self.expression(array.type, random.randint(0, 2)), self.place(array))

    def ragged(self, array: Array) -> None:
        """A short loop whose length depends on the data, and which may break."""
        function, random = self.function, self.random
        total = self.variable(self.leaf(array.type))
        left = self.variable(function.binary("and", function.load(I32, self.place(self.indices)), 7))

        def body(done: str) -> None:
            self.update(array.type, total)
            if random.random() < 0.5:
                going_on = function.fresh("on")
                function.branch(self.condition(), done, going_on)
                function.start(going_on)
                self.update(array.type, total)

        self.repeat(left, lambda value: self.test("sgt", value, 0), -1, body)
        function.store(function.load(array.type, total), self.place(array))

    def bounds(self) -> tuple[Value, Value, bool]:
        """The first value, the one past the last, and whether a value may be negative."""
        random = self.random
        low = constant(I32, random.choice([0, 0, 0, 1]))
        high = random.choice(
            [Value(I32, "%n"), Value(I32, "%n"), Value(I32, "%m"), constant(I32, random.choice(TRIP_COUNTS))]
        )
        if self.counters and random.random() < 0.2:
            outer = random.choice(self.counters)
            if random.random() < 0.5:
                return low, self.count(outer), False
            return self.count(outer), high, outer.may_be_negative
        return (constant(I32, LOWEST), high, True) if self.odd() else (low, high, False)

    def loop(self, body: Callable[[], object]) -> None:
        function, random = self.function, self.random
        low, high, may_be_negative = self.bounds()
        step, predicate, bias = (
            random.choice([2, 3]) if self.odd() else 1,
            random.choice(["slt", "slt", "slt", "sle"]),
            0,
        )
        if random.random() < 0.15:
            low, high, step, predicate = function.binary("sub" + self.no_wrap, high, 1), low, -step, "sge"
        elif step == 1 and self.odd():
            high = function.select(function.compare("slt", high, low), low, high)
            predicate, bias = "ne", random.choice([2**31 - 9, -9])
            low, high = function.binary("add", low, bias), function.binary("add", high, bias)

        def write_body(done: str) -> None:
            if self.odd() and random.random() < 0.3:
                stay = function.fresh("stay")
                function.branch(self.condition(), stay, done)
                function.start(stay)
            body()

        counter = Counter(self.variable(low), bias, may_be_negative)
        self.counters.append(counter)
        self.repeat(counter.slot, lambda value: self.test(predicate, value, high), step, write_body, wraps=bias != 0)
        self.counters.pop()

    def reduction(self, depth: int) -> None:
        """sum = ...; for (...) sum += ...; array[...] = sum"""
        array = self.random.choice(self.outputs)
        total = self.variable(self.random.choice([constant(array.type, 0), self.leaf(array.type)]))
        self.loop(lambda: self.update(array.type, total) if depth == 1 else self.reduction(depth - 1))
        self.function.store(self.function.load(array.type, total), self.place(array))

    def nest(self, depth: int) -> None:
        random = self.random
        if depth == 0:
            for _ in range(random.choice([1, 1, 2, 3])):
                self.statement()
            return
        for _ in range(random.choice([1, 1, 1, 2])):
            if self.counters and random.random() < 0.15:
                self.statement()
            if self.counters and random.random() < 0.3:
                self.reduction(depth)
            else:
                self.loop(lambda: self.nest(depth - 1))

    def define(self, name: str, pointers: list[Array]) -> None:
        self.nest(self.random.choice([1, 1, 2, 2, 2, 3, 3]))
        for type, slot in self.scalars:
            self.print(self.function.load(type, slot))
        self.function.do("ret void")
        parameters = [str(array.base) for array in pointers] + [f"i32 {scalar}" for scalar in SCALARS]
        linkage, inlining = self.random.choice(["", "internal "]), self.random.choice(["", " noinline"])
        self.function.finish(f"{linkage}void @{name}({', '.join(parameters)}){inlining}")


def define_fill(module: Module, arrays: list[Array]) -> None:
    writer = Writer(module, light=False)
    function = writer.function

    def fill(index: Value) -> None:
        noise = function.binary("mul", function.binary("add", index, 77), 2654435761)
        function.store(
            function.binary("lshr", noise, 26), writer.address(Array(I32, Value(POINTER, "@indices")), index)
        )
        for array in arrays:
            noise = function.binary("mul", function.binary("xor", noise, function.binary("lshr", noise, 15)), 40503)
            value = writer.convert(function.binary("ashr", noise, Value(I32, "%shift")), array.type)
            function.store(
                function.binary("fmul", value, 0.013) if array.type.is_float else value, writer.address(array, index)
            )

    writer.each_element(fill)
    function.do("ret void")
    function.finish("internal void @fill(i32 %shift) noinline")


def define_report(module: Module, arrays: list[Array]) -> None:
    writer = Writer(module, light=False)
    function = writer.function
    total = writer.variable(constant(I32, 0))

    def add(index: Value) -> None:
        for array in arrays:
            old = function.load(I32, total)
            mixed = function.binary("mul", function.binary("xor", old, function.binary("lshr", old, 13)), 31)
            element = function.load(array.type, writer.address(array, index))
            function.store(function.binary("add", mixed, writer.digest(element)), total)

    writer.each_element(add)
    writer.print(function.load(I32, total))
    function.do("ret void")
    function.finish("internal void @report() noinline")


def call_kernel(main: Function, random: Random, name: str, pointers: list[Array], arrays: list[Array]) -> None:
    arguments = []
    overlapping = random.random() < 0.4
    for index, pointer in enumerate(pointers):
        array = (
            random.choice([array for array in arrays if array.type == pointer.type]) if overlapping else arrays[index]
        )
        offset = random.choice([0, 0, 1, 2, 3, 4, 7, 8, 9, ROW]) if overlapping else 0
        arguments.append(main.element(array.type, array.base, constant(I32, offset)))
    divisor = random.choice([1, 2, 7, 100, 65537, 1000000007, 2**31 - 1])
    for number in (*random.choices(TRIP_COUNTS, k=2), random.choice([ROW, ROW, 41, 16, 1, 0]), divisor):
        hidden = random.random() < 0.7
        arguments.append(main.binary("add", main.external(I32, "input"), number) if hidden else constant(I32, number))
    main.call(VOID, "fill", constant(I32, random.choice([0, 16, 24, 24, 29])))
    main.call(VOID, name, *arguments)
    main.call(VOID, "report")


def nest_program(random: Random, light: bool) -> str:
    module = Module()
    choices = [I32, I32, FLOAT] if light else [I8, I16, I32, I32, I32, I64, FLOAT, FLOAT, DOUBLE]
    types = random.choices(choices, k=random.choice([1, 1, 2]))
    arrays = [Array(types[index % len(types)], Value(POINTER, f"@array{index}")) for index in range(4)]
    for array in [*arrays, Array(I32, Value(POINTER, "@indices"))]:
        linkage = random.choice(["", "internal "])
        module.add(f"{array.base.name} = {linkage}global [{SIZE + ROW} x {array.type}] zeroinitializer")
    define_fill(module, arrays)
    define_report(module, arrays)
    main = Function(module)
    for number in range(random.randint(2, 4)):
        count = random.choice([0, 2, 3, 4])
        pointers = [Array(array.type, Value(POINTER, f"%pointer{i}")) for i, array in enumerate(arrays[:count])]
        Kernel(module, light, random, pointers + arrays[count:]).define(f"kernel{number}", pointers)
        for _ in range(random.choice([1, 3, 6])):
            call_kernel(main, random, f"kernel{number}", pointers, arrays)
    main.do("ret i32 0")
    main.finish("i32 @main()")
    return str(module)
