"""Types, values and a writer for LLVM text. It shares nothing with the library, so that it shares no fault either."""

import struct
from dataclasses import dataclass, replace

FLOAT_BITS = {"half": 16, "float": 32, "double": 64, "x86_fp80": 80, "fp128": 128}
TARGET = """target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
"""


@dataclass(frozen=True)
class Type:
    scalar: str
    lanes: int = 0  # 0 for a scalar.

    def __str__(self) -> str:
        return f"<{self.lanes} x {self.scalar}>" if self.lanes else self.scalar

    @property
    def is_float(self) -> bool:
        return self.scalar in FLOAT_BITS

    @property
    def bits(self) -> int:
        """The width of one lane."""
        return FLOAT_BITS.get(self.scalar) or int(self.scalar[1:])

    @property
    def total_bits(self) -> int:
        return self.bits * max(self.lanes, 1)

    @property
    def element(self) -> "Type":
        return Type(self.scalar)

    @property
    def suffix(self) -> str:
        """The type as the names of intrinsics spell it."""
        return (f"v{self.lanes}" if self.lanes else "") + f"{'f' if self.is_float else 'i'}{self.bits}"

    def with_scalar(self, scalar: str) -> "Type":
        return replace(self, scalar=scalar)


I1, I8, I16, I32, I64 = (Type(f"i{bits}") for bits in (1, 8, 16, 32, 64))
FLOAT, DOUBLE, POINTER, VOID = Type("float"), Type("double"), Type("ptr"), Type("void")


@dataclass(frozen=True)
class Value:
    type: Type
    name: str

    def __str__(self) -> str:
        return f"{self.type} {self.name}"


def constant(type: Type, number: float) -> Value:
    """The number, wrapped or rounded to the type, in every lane. Floats are float or double."""
    if type.lanes:
        return vector(type, [constant(type.element, number)] * type.lanes)
    if type.is_float:
        rounded = struct.unpack("f", struct.pack("f", number))[0] if type == FLOAT else number
        return Value(type, "0x" + struct.pack(">d", rounded).hex().upper())
    half = 1 << (type.bits - 1)
    return Value(type, str((int(number) + half) % (2 * half) - half))


def vector(type: Type, elements: list[Value]) -> Value:
    return Value(type, f"<{', '.join(map(str, elements))}>")


class Module:
    def __init__(self) -> None:
        self.entities: dict[str, None] = {TARGET: None}  # An ordered set.

    def add(self, text: str) -> None:
        self.entities[text] = None

    def __str__(self) -> str:
        return "\n".join(self.entities) + "\n"


class Function:
    """Appends instructions to a function's text."""

    def __init__(self, module: Module) -> None:
        self.module = module
        self.allocas: list[str] = []
        self.lines: list[str] = []
        self.block = "entry"
        self.names = 0

    def fresh(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def do(self, text: str) -> None:
        self.lines.append(f"  {text}")

    def value(self, type: Type, text: str) -> Value:
        name = self.fresh("%v")
        self.do(f"{name} = {text}")
        return Value(type, name)

    def start(self, block: str) -> None:
        self.block = block
        self.lines.append(f"{block}:")

    def alloca(self, type: object, alignment: int = 0) -> Value:
        name = self.fresh("%slot")
        self.allocas.append(f"  {name} = alloca {type}" + (f", align {alignment}" if alignment else ""))
        return Value(POINTER, name)

    def load(self, type: Type, address: Value) -> Value:
        return self.value(type, f"load {type}, {address}")

    def store(self, value: Value, address: Value) -> None:
        self.do(f"store {value}, {address}")

    def element(self, type: object, base: Value, *indices: Value, flags: str = "") -> Value:
        return self.value(POINTER, f"getelementptr {flags}{type}, {base}, {', '.join(map(str, indices))}")

    def binary(self, operation: str, left: Value, right: Value | float) -> Value:
        other = right if isinstance(right, Value) else constant(left.type, right)
        return self.value(left.type, f"{operation} {left}, {other.name}")

    def compare(self, predicate: str, left: Value, right: Value | float) -> Value:
        operation = f"{'fcmp' if left.type.is_float else 'icmp'} {predicate}"
        return Value(left.type.with_scalar("i1"), self.binary(operation, left, right).name)

    def select(self, condition: Value, if_true: Value, if_false: Value) -> Value:
        return self.value(if_true.type, f"select {condition}, {if_true}, {if_false}")

    def cast(self, operation: str, value: Value, type: Type) -> Value:
        return value if value.type == type else self.value(type, f"{operation} {value} to {type}")

    def resize(self, value: Value, type: Type, signed: bool = False) -> Value:
        """From integer to integer, or from float to float."""
        if type.bits < value.type.bits:
            return self.cast("fptrunc" if type.is_float else "trunc", value, type)
        return self.cast("fpext" if type.is_float else "sext" if signed else "zext", value, type)

    def without_nan(self, value: Value) -> Value:
        """A NaN's sign and payload are not defined, so none may reach anything that reads its bits."""
        if not value.type.is_float:
            return value
        return self.select(self.compare("uno", value, value), self.resize_constant(value.type, 1.5), value)

    def resize_constant(self, type: Type, number: float) -> Value:
        """A float constant of any format."""
        if type.element in (FLOAT, DOUBLE):
            return constant(type, number)
        return self.resize(constant(type.with_scalar("double"), number), type)

    def external(self, result: Type, name: str, *arguments: Value) -> Value:
        """Declares and calls an intrinsic or a library function."""
        self.module.add(f"declare {result} @{name}({', '.join(str(argument.type) for argument in arguments)})")
        return self.call(result, name, *arguments)

    def call(self, result: Type, name: str, *arguments: Value) -> Value:
        text = f"call {result} @{name}({', '.join(map(str, arguments))})"
        if result != VOID:
            return self.value(result, text)
        self.do(text)
        return Value(VOID, "")

    def branch(self, condition: Value, if_true: str, if_false: str) -> None:
        self.do(f"br {condition}, label %{if_true}, label %{if_false}")

    def jump(self, target: str) -> None:
        self.do(f"br label %{target}")

    def finish(self, header: str) -> None:
        self.module.add("\n".join([f"\ndefine {header} {{", "entry:", *self.allocas, *self.lines, "}"]))
