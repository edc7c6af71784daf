"""Random accesses that stay inside initialised objects."""

from random import Random

from expressions import Expressions
from llvm_text import I1, I8, I32, I64, POINTER, VOID, Module, Type, Value, constant

BUFFER_SIZE = 256  # Every pointer in a program has this many bytes after it, aligned to 8.
GLOBAL_SIZE = BUFFER_SIZE + 64  # So that pointers into a global can overlap in part.
GLOBALS = [Value(POINTER, f"@buffer{index}") for index in range(3)]
RECORD_FIELDS = ["i8", "i32", "double", "i16", "i64", "float"]
RECORD = "{" + ", ".join(RECORD_FIELDS) + "}"


def define_buffers(module: Module, random: Random) -> None:
    for buffer in GLOBALS:
        content = "".join(f"\\{random.choice([0, 1, 64, 255, random.randrange(256)]):02X}" for _ in range(GLOBAL_SIZE))
        linkage = random.choice(["", "internal "])
        module.add(f'{buffer.name} = {linkage}global [{GLOBAL_SIZE} x i8] c"{content}", align 16')


class Memory:
    def __init__(self, expressions: Expressions, arguments: list[Value]) -> None:
        self.expressions = expressions
        self.function = expressions.function
        self.buffers = GLOBALS + arguments * 2

    @property
    def random(self) -> Random:
        return self.expressions.random

    def add_local_buffer(self) -> None:
        buffer = self.function.alloca(f"[{BUFFER_SIZE} x i8]", self.random.choice([8, 16, 64]))
        if self.random.random() < 0.5:
            self.transfer("memcpy", buffer, self.random.choice(GLOBALS), constant(I64, BUFFER_SIZE))
        else:
            self.fill(buffer, self.expressions.literal(I8), constant(I64, BUFFER_SIZE))
        self.buffers += [buffer] * 3

    def transfer(self, name: str, target: Value, source: Value, size: Value) -> None:
        self.function.external(VOID, f"llvm.{name}.p0.p0.i64", target, source, size, constant(I1, 0))

    def fill(self, target: Value, byte: Value, size: Value) -> None:
        self.function.external(VOID, "llvm.memset.p0.i64", target, byte, size, constant(I1, 0))

    def pointer(self) -> Value:
        """A pointer to pass to another function."""
        if self.random.random() < 0.3:
            return self.function.element(I64, self.random.choice(GLOBALS), self.index(8))
        if self.random.random() < 0.1:
            return self.function.select(self.expressions.make(I1, 1), *self.random.sample(self.buffers, 2))
        return self.random.choice(self.buffers)

    def index(self, count: int) -> Value:
        """An index below `count`. Constants are mostly small, so that accesses meet."""
        type = self.random.choice([I32, I64])
        if self.random.random() < 0.6:
            return constant(type, self.random.randrange(min(count, self.random.choice([3, count]))))
        value = self.expressions.make(type, 0)
        if count.bit_count() == 1:
            return self.function.binary("and", value, count - 1)
        return self.function.binary("urem", value, count)

    def address(self, type: Type) -> tuple[Value, int]:
        """A place for a value of the type, and its alignment."""
        function, random = self.function, self.random
        size = type.total_bits // 8
        if type.total_bits % 8 or size & (size - 1):
            # Its padding bits are not defined, so it is kept where no other type reads it.
            function.module.add(f"@cells.{type.suffix} = internal global [4 x {type}] zeroinitializer")
            return function.element(type, Value(POINTER, f"@cells.{type.suffix}"), self.index(4)), 1
        base, flags = self.pointer(), random.choice(["", "inbounds "])
        if random.random() < 0.15:
            return function.element(I8, base, self.index(BUFFER_SIZE - size + 1), flags=flags), 1
        if str(type) in RECORD_FIELDS and random.random() < 0.3:
            field = constant(I32, RECORD_FIELDS.index(str(type)))
            return function.element(RECORD, base, self.index(4), field, flags=flags), size
        return function.element(type, base, self.index(BUFFER_SIZE // size), flags=flags), min(size, 8)

    def volatile(self) -> str:
        return "volatile " if self.random.random() < 0.04 else ""

    def load(self, type: Type) -> Value:
        address, alignment = self.address(type)
        return self.function.value(type, f"load {self.volatile()}{type}, {address}, align {alignment}")

    def store(self, value: Value) -> None:
        """Stores the value, or combines it with what is there."""
        function, type = self.function, value.type
        address, alignment = self.address(type)
        if self.random.random() < 0.3:
            old = function.value(type, f"load {type}, {address}, align {alignment}")
            value = function.binary(
                "fadd" if type.is_float else self.random.choice(["add", "sub", "or", "xor"]), old, value
            )
        function.do(f"store {self.volatile()}{function.without_nan(value)}, {address}, align {alignment}")

    def block_operation(self) -> None:
        function, random = self.function, self.random
        target, source = (function.element(I8, self.pointer(), self.index(128)) for _ in range(2))
        size = constant(I64, random.choice([0, 1, 3, 4, 7, 8, 12, 16, 24, 33, 64, 100]))
        if random.random() < 0.2:
            size = function.resize(self.index(128), I64)
        match random.randrange(3):
            case 0:
                self.fill(target, self.expressions.operand(I8, 0), size)
            case 1:
                self.transfer("memmove", target, source, size)
            case _:
                record = function.value(
                    Type("{i32, [2 x i16], i64}"), f"load {{i32, [2 x i16], i64}}, {source}, align 1"
                )
                changed = function.value(record.type, f"insertvalue {record}, {self.expressions.make(I32, 1)}, 0")
                function.do(f"store {changed}, {target}, align 1")
