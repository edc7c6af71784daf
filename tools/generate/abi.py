"""A C file of functions with random signatures, for two compilers to call each other with.

It is compiled twice, once with -DFIRST. Each half defines its own copy of every function and calls the other's.
Callees print their arguments, and callers the results.
"""

from dataclasses import dataclass, field
from random import Random

PRELUDE = """#include <stdarg.h>
#include <stdio.h>
#ifdef FIRST
#define MINE(name) first_##name
#define THEIRS(name) second_##name
#else
#define MINE(name) second_##name
#define THEIRS(name) first_##name
#endif
typedef float floats __attribute__((vector_size(16)));
typedef int ints __attribute__((vector_size(16)));
static void show(long double value) { printf("%La ", value); }
"""
MAIN = """#ifdef FIRST
void THEIRS(calls)(void);
int main(void) { MINE(calls)(); THEIRS(calls)(); return 0; }
#endif
"""
PROMOTED = ["int", "unsigned", "long", "double", "double", "long double", "__int128"]
SCALARS = [
    *PROMOTED,
    "_Bool",
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "float",
    "float",
    "int",
    "long",
]


@dataclass
class CType:
    name: str
    leaves: list[tuple[str, str]] = field(default_factory=list)  # The path to each scalar inside, and its type.


def scalar(name: str) -> CType:
    return CType(name, [("", name)])


class AbiWriter:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.lines = [PRELUDE]
        self.composites = [CType(f"{lane}s", [(f"[{i}]", lane) for i in range(4)]) for lane in ("float", "int")]

    def any_type(self, scalars: list[str]) -> CType:
        return (
            self.random.choice(self.composites) if self.random.random() < 0.3 else scalar(self.random.choice(scalars))
        )

    def define_struct(self) -> None:
        random = self.random
        result, members = CType(f"struct record{len(self.composites)}"), []
        for index in range(random.choice([1, 1, 2, 2, 3, 4])):
            member = self.any_type(SCALARS)
            length = random.choice([0, 0, 0, 2, 3, 11]) if len(member.leaves) == 1 else 0
            members.append(f"{member.name} member{index}{f'[{length}]' if length else ''};")
            for subscript in [f"[{i}]" for i in range(length)] or [""]:
                result.leaves += [(f".member{index}{subscript}{path}", name) for path, name in member.leaves]
        attribute = random.choice([""] * 8 + [" __attribute__((packed))", " __attribute__((aligned(32)))"])
        self.lines.append(f"{result.name} {{ {' '.join(members)} }}{attribute};")
        self.composites.append(result)

    def filled(self, type: CType, name: str) -> str:
        statements = [f"{type.name} {name};"]
        for path, leaf in type.leaves:
            number = f"{self.random.getrandbits(64):#x}UL"
            if leaf == "__int128":
                number = f"(__int128)(long){number} * {self.random.getrandbits(62)}"
            elif "float" in leaf or "double" in leaf:
                number = f"{self.random.uniform(-99, 99)}L"
            statements.append(f"{name}{path} = ({leaf})({number});")
        return " ".join(statements)

    def shown(self, type: CType, name: str) -> str:
        parts = [f"{name}{path}" for path, _ in type.leaves]
        parts += [f"(long){name}{path}" for path, leaf in type.leaves if leaf == "__int128"]
        return " ".join(f"show({part});" for part in parts)

    def define_function(self, name: str) -> str:
        """Returns a block that calls the other half's copy."""
        random = self.random
        result = self.any_type(SCALARS)
        fixed = [self.any_type(SCALARS) for _ in range(random.choice([0, 1, 3, 6, 9, 16]))]
        extra = [self.any_type(PROMOTED) for _ in range(random.choice([0, 0, 0, 2, 12]))]
        fixed += [scalar("int")] if extra else []
        names = [f"argument{index}" for index in range(len(fixed + extra))]
        arguments = list(zip(fixed + extra, names, strict=True))
        parameters = [f"{type.name} {argument}" for type, argument in arguments[: len(fixed)]] + ["..."] * bool(extra)
        signature = f"({name})({', '.join(parameters) or 'void'})"
        body = [f"va_list rest; va_start(rest, {names[len(fixed) - 1]});"] if extra else []
        body += [f"{type.name} {argument} = va_arg(rest, {type.name});" for type, argument in arguments[len(fixed) :]]
        body += ["va_end(rest);"] if extra else []
        body += [self.shown(*argument) for argument in arguments] + [self.filled(result, "result"), "return result;"]
        self.lines += [f"{result.name} THEIRS{signature};", f"{result.name} MINE{signature} {{", *body, "}"]
        call = f"{result.name} result = THEIRS({name})({', '.join(names)});"
        setup = [self.filled(*argument) for argument in arguments]
        return "\n".join(["{", *setup, call, self.shown(result, "result"), f'puts("{name}");', "}"])


def abi_program(random: Random) -> str:
    writer = AbiWriter(random)
    for _ in range(6):
        writer.define_struct()
    calls = [writer.define_function(f"function{index}") for index in range(8)]
    return "\n".join([*writer.lines, "void MINE(calls)(void) {", *calls, "}", MAIN])
