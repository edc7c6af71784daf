"""Random programs: functions of many variables, with loops, switches, irreducible flow, memory and recursion.

Each operation is guarded so that it is defined, and each cycle counts down, so every program ends with one result.
"""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from expressions import Expressions, interesting_integer
from flow import Flow, Label
from llvm_text import DOUBLE, FLOAT, I1, I8, I16, I32, I64, POINTER, VOID, Function, Module, Type, Value, constant
from memory import GLOBAL_SIZE, GLOBALS, Memory, define_buffers
from wide_expressions import WideExpressions, wide_types

MOST_STEPS = 20000  # Roughly, of the statements that one call may run.
MOST_DEPTH = 3
SUPPORT = f"""@format = private constant [6 x i8] c"%llx\\0A\\00"
@checksum = internal global i64 0
declare i32 @printf(ptr, ...)

define internal void @observe(i64 %value) {{
  %old = load i64, ptr @checksum
  %high = lshr i64 %old, 29
  %folded = xor i64 %old, %high
  %scaled = mul i64 %folded, 6364136223846793005
  %new = add i64 %scaled, %value
  store i64 %new, ptr @checksum
  ret void
}}

define internal void @report(ptr %buffer) noinline {{
entry:
  br label %loop
loop:
  %index = phi i64 [ 0, %entry ], [ %next, %loop ]
  %address = getelementptr i64, ptr %buffer, i64 %index
  %word = load i64, ptr %address
  call void @observe(i64 %word)
  %next = add i64 %index, 1
  %more = icmp ult i64 %next, {GLOBAL_SIZE // 8}
  br i1 %more, label %loop, label %done
done:
  %sum = load i64, ptr @checksum
  call i32 (ptr, ...) @printf(ptr @format, i64 %sum)
  ret void
}}"""


@dataclass
class Signature:
    name: str
    result: Type
    parameters: list[tuple[Type, str]]  # With their attributes.
    self_calls: int = 0  # If any, the first parameter counts down the depth.
    steps: int = 1


class Body:
    """Writes one function."""

    def __init__(
        self, module: Module, random: Random, types: list[Type], kind: type[Expressions], callees: list[Signature]
    ) -> None:
        self.random, self.types, self.callees = random, types, callees
        self.function = Function(module)
        self.flow = Flow(self.function)
        self.expressions = kind(self.function, random, types, self.leaf)
        self.memory = Memory(self.expressions, [])
        self.homes: dict[int, tuple[Type, Value]] = {}  # The variables that live in an alloca.
        self.writable: list[int] = []
        self.exits: list[Label] = []  # Where a break, a continue or a return may go.
        self.seeds: list[int] = []
        self.repeats = 1  # How often the current statement may run.
        self.steps = 0

    def type_of(self, variable: int) -> Type:
        return self.homes[variable][0] if variable in self.homes else self.flow.values[variable].type

    def read(self, variable: int) -> Value:
        return self.function.load(*self.homes[variable]) if variable in self.homes else self.flow.values[variable]

    def write(self, variable: int, value: Value) -> None:
        value = self.expressions.convert(value, self.type_of(variable))
        if variable in self.homes:
            self.function.store(value, self.homes[variable][1])
        else:
            self.flow.values[variable] = value

    def leaf(self, type: Type) -> Value:
        random = self.expressions.random
        if random.random() < 0.12 and type.bits > 1:
            return self.memory.load(type)
        variables = range(len(self.flow.values))
        matching = [variable for variable in variables if self.type_of(variable) == type]
        return self.read(random.choice(matching if matching and random.random() < 0.85 else variables))

    def expression(self, type: Type) -> Value:
        """Now and then replays an earlier expression's choices, which gives the optimiser something redundant."""
        if not self.seeds or self.random.random() < 0.8:
            self.seeds.append(self.random.getrandbits(32))
        self.expressions.random = Random(
            self.random.choice(self.seeds[-4:]) if self.random.random() < 0.25 else self.seeds[-1]
        )
        value = self.expressions.make(type, self.expressions.random.choice([1, 1, 2, 2, 3]))
        self.expressions.random = self.random
        return value

    def statements(self, budget: int) -> None:
        simple = [self.assign] * 8 + [self.store] * 3 + [self.rotate, self.observe, self.call, self.call, self.leave]
        compound: list[Callable[[int], None]] = [self.conditional, self.conditional, self.switch]
        if self.repeats < 100:
            compound += [self.loop, self.loop, self.tangle]
        while budget > 0:
            size = 1
            if budget > 1 and self.random.random() < 0.3:
                size = self.random.randint(2, budget)
                self.random.choice(compound)(size - 1)
            else:
                self.random.choice(simple)()
            self.steps += self.repeats
            budget -= size

    def assign(self) -> None:
        variable = self.random.choice(self.writable)
        type = self.type_of(variable)
        if self.random.random() < 0.3:
            operation = "fadd" if type.is_float else self.random.choice(["add", "sub", "xor"])
            self.write(
                variable, self.function.binary(operation, self.read(variable), self.expressions.operand(type, 1))
            )
        else:
            self.write(
                variable, self.expressions.literal(type) if self.random.random() < 0.1 else self.expression(type)
            )

    def rotate(self) -> None:
        """In a loop, this makes a cycle of phis."""
        type = self.type_of(self.random.choice(self.writable))
        variables = [variable for variable in self.writable if self.type_of(variable) == type]
        values = [self.read(variable) for variable in variables]
        self.random.shuffle(values)
        for variable, value in zip(variables, values, strict=True):
            self.write(variable, value)

    def store(self) -> None:
        if self.random.random() < 0.15:
            self.memory.block_operation()
        else:
            self.memory.store(self.expression(self.random.choice(self.types)))

    def observe(self) -> None:
        self.function.call(VOID, "observe", self.expressions.digest(self.expression(self.random.choice(self.types))))

    def call(self) -> None:
        affordable = [callee for callee in self.callees if self.steps + callee.steps * self.repeats < MOST_STEPS]
        if affordable:
            self.write(self.random.choice(self.writable), self.call_to(self.random.choice(affordable)))

    def call_to(self, callee: Signature, depth: Value | None = None) -> Value:
        self.steps += callee.steps * self.repeats
        arguments = []
        for type, attribute in callee.parameters:
            value = self.memory.pointer() if type == POINTER else self.expressions.operand(type, 0)
            arguments.append(f"{type} {attribute}{value.name}")
        if callee.self_calls:
            arguments[0] = str(depth or self.function.binary("and", self.expressions.operand(I32, 0), MOST_DEPTH))
        target = f"@{callee.name}"
        if self.random.random() < 0.1:
            self.function.module.add(f"{target}.address = global ptr {target}")
            target = self.function.load(POINTER, Value(POINTER, f"{target}.address")).name
        return self.function.value(callee.result, f"call {callee.result} {target}({', '.join(arguments)})")

    def leave(self) -> None:
        stay = self.flow.label()
        rarely = self.function.binary("and", self.expression(I1), self.expression(I1))
        self.flow.branch(rarely, self.random.choice(self.exits[-3:]), stay)
        self.flow.place(stay)

    def conditional(self, budget: int) -> None:
        join = self.flow.label()
        arms = [self.flow.label() for _ in range(self.random.randint(1, 2))]
        self.flow.branch(self.expression(I1), *self.random.sample([*arms, join][:2], 2))
        for arm in arms:
            self.flow.place(arm)
            self.statements(budget // len(arms))
            self.flow.jump(join)
        self.flow.place(join)

    def switch(self, budget: int) -> None:
        """Cases are dense or sparse, share blocks and fall through."""
        random, flow = self.random, self.flow
        type = random.choice([type for type in self.types if not type.is_float and not type.lanes and type.bits >= 8])
        base, step = interesting_integer(random, type.bits), random.choice([1, 1, 1, 2, 1001])
        span = random.choice([4, 8, 16, 32])
        selector = self.function.binary("and", self.expression(type), span - 1)
        selector = self.function.binary("add", self.function.binary("mul", selector, step), base)
        arms, join = [flow.label() for _ in range(random.randint(1, min(span, 6)))], flow.label()
        numbers = random.sample(range(span), random.randint(len(arms), span))
        targets = arms + random.choices([*arms, join], k=len(numbers) - len(arms))
        cases = [f"{constant(type, base + step * n)}, {flow.edge(to)}" for n, to in zip(numbers, targets, strict=True)]
        self.function.do(f"switch {selector}, {flow.edge(random.choice([*arms, join]))} [ {'  '.join(cases)} ]")
        variable = random.choice(self.writable)
        for arm, following in zip(arms, [*arms[1:], join], strict=True):
            flow.place(arm)
            self.write(variable, self.expressions.literal(self.type_of(variable)))
            self.statements(budget // len(arms))
            flow.jump(following if random.random() < 0.2 else join)
        flow.place(join)

    def cycle(self, start: Value, rounds: int, write_body: Callable[[int, list[int], Label], None]) -> None:
        """Adds a counter that only `write_body` changes, and leaves some variables invariant."""
        saved = self.writable, self.exits, self.repeats
        counter, done = len(self.flow.values), self.flow.label()
        self.flow.values.append(start)
        self.writable = self.random.sample(self.writable, self.random.randint(1, len(self.writable)))
        self.exits, self.repeats = [*self.exits, done], self.repeats * rounds
        write_body(counter, [counter, *(variable for variable in self.writable if variable not in self.homes)], done)
        self.writable, self.exits, self.repeats = saved
        self.place_outside(done, counter + 1)
        self.write(self.random.choice(self.writable), self.flow.values.pop())

    def place_outside(self, label: Label, variables: int) -> None:
        """Places a label that inner loops may have jumped to, forgetting their counters."""
        label.edges = [(block, values[:variables]) for block, values in label.edges]
        self.flow.place(label)

    def loop(self, budget: int) -> None:
        random, flow, function = self.random, self.flow, self.function
        type, rounds = random.choice([I8, I16, I32, I32, I32, I64]), random.choice([1, 2, 3, 4, 8, 9, 17])
        step, predicate = random.choice([1, 1, 1, -1, 2, 3, -4]), "ne"
        if random.random() < 0.3:  # The counter may wrap.
            start, add = self.expressions.operand(type, 0), "add"
        else:
            start, add = (
                constant(type, random.randint(0, 3) + (70 if step < 0 else 0)),
                random.choice(["add", "add nsw"]),
            )
            predicate = random.choice(["slt", "ult", "ne"] if step > 0 else ["sgt", "ugt", "ne"])
        trips = constant(type, rounds)
        if random.random() < 0.5:
            trips = function.binary("add", function.binary("urem", self.expression(type), rounds), 1)
        limit = function.binary("add", start, function.binary("mul", trips, step))

        def write_body(counter: int, changing: list[int], done: Label) -> None:
            header, body, latch = flow.label(), flow.label(), flow.label()
            tests_first = random.random() < 0.5
            flow.jump(header)
            flow.place(header, changing)
            if tests_first:
                flow.branch(function.compare(predicate, flow.values[counter], limit), body, done)
                flow.place(body)
            self.exits.append(latch)
            self.statements(budget)
            flow.jump(latch)
            self.place_outside(latch, counter + 1)
            flow.values[counter] = function.binary(add, flow.values[counter], step)
            if tests_first:
                flow.jump(header)
            else:
                flow.branch(function.compare(predicate, flow.values[counter], limit), header, done)

        self.cycle(start, rounds, write_body)

    def tangle(self, budget: int) -> None:
        """Blocks that jump to each other at random until the fuel runs out. Two are entries, so it is irreducible."""
        random, flow = self.random, self.flow
        fuel = random.randint(2, 12)

        def write_body(counter: int, changing: list[int], done: Label) -> None:
            blocks = [flow.label() for _ in range(random.randint(2, 4))]
            flow.branch(self.expression(I1), blocks[0], blocks[1])
            for index, block in enumerate(blocks):
                flow.place(block, changing)
                self.statements(budget // len(blocks))
                onward = flow.label()
                flow.values[counter] = self.function.binary("sub", flow.values[counter], 1)
                flow.branch(self.function.compare("sgt", flow.values[counter], 0), onward, done)
                flow.place(onward)
                flow.branch(self.expression(I1), blocks[(index + 1) % len(blocks)], random.choice(blocks))

        self.cycle(constant(I32, fuel), fuel, write_body)

    def start(self, arguments: list[Value]) -> None:
        random = self.random
        self.memory = Memory(self.expressions, [argument for argument in arguments if argument.type == POINTER])
        self.flow.values = [argument for argument in arguments if argument.type != POINTER]
        self.flow.values.append(self.function.load(I32, random.choice(GLOBALS)))
        if random.random() < 0.5:
            self.memory.add_local_buffer()
        for type in random.choices(self.types, k=random.choice([1, 3, 6, 12, 30])):
            self.flow.values.append(self.expressions.operand(type, 1))
        self.writable = list(range(len(self.flow.values)))
        share_in_memory = random.choice([0, 0, 0.3, 1])
        for variable, value in enumerate(self.flow.values):
            if random.random() < share_in_memory:
                self.homes[variable] = (value.type, self.function.alloca(value.type))
                self.write(variable, value)

    def finish(self, signature: Signature, result: Value) -> None:
        """Returns the result, or recurses: in a tail call, or with something left to accumulate."""
        function, depth = self.function, Value(I32, "%argument0")
        if signature.self_calls:
            function.branch(function.compare("sgt", depth, 0), "recurse", "base")
            function.start("recurse")
            total = self.random.choice([None, result])
            for _ in range(signature.self_calls):
                inner = self.call_to(signature, function.binary("sub", depth, 1))
                operation = "fadd" if inner.type.is_float else self.random.choice(["add", "add", "mul", "xor", "sub"])
                total = function.binary(operation, *self.random.sample([total, inner], 2)) if total else inner
            function.do(f"ret {total}")
            function.start("base")
        function.do(f"ret {result}")

    def define(self, signature: Signature) -> None:
        random, function = self.random, self.function
        self.start([Value(type, f"%argument{index}") for index, (type, _) in enumerate(signature.parameters)])
        self.exits = [self.flow.label()]
        self.statements(random.choice([1, 4, 10, 20, 40]))
        self.flow.jump(self.exits[0])
        self.place_outside(self.exits[0], len(self.writable))
        digest = constant(I64, 0)
        for variable in random.sample(self.writable, random.randint(len(self.writable) // 2, len(self.writable))):
            digest = self.expressions.mix(digest, self.expressions.digest(self.read(variable)))
        if random.random() < 0.6:
            function.call(VOID, "observe", digest)
        else:  # The function may be pure.
            self.write(0, digest)
        self.finish(signature, self.expressions.convert(self.read(0), signature.result))
        self.flow.complete_phis()
        signature.steps = (self.steps + len(self.writable)) * (signature.self_calls + 1) ** MOST_DEPTH
        parameters = (f"{type} {attribute}%argument{i}" for i, (type, attribute) in enumerate(signature.parameters))
        linkage, inlining = random.choice(["", "internal "]), random.choice(["", " noinline"])
        function.finish(f"{linkage}{signature.result} @{signature.name}({', '.join(parameters)}){inlining}")

    def define_main(self) -> None:
        self.start([])
        for callee in self.callees + self.callees[-2:]:
            self.function.call(VOID, "observe", self.expressions.digest(self.call_to(callee)))
            for buffer in GLOBALS:
                self.function.call(VOID, "report", buffer)
        self.function.do("ret i32 0")
        self.function.finish("i32 @main()")


def random_signature(random: Random, name: str, types: list[Type]) -> Signature:
    chosen = random.choices([*types, POINTER], k=random.choice([0, 1, 2, 3, 5, 9, 20]))
    attributes = [random.choice(["", "signext ", "zeroext "]) if type in (I8, I16) else "" for type in chosen]
    parameters, self_calls = list(zip(chosen, attributes, strict=True)), random.choice([0, 0, 0, 0, 1, 2])
    return Signature(name, random.choice(types), [(I32, "")] * bool(self_calls) + parameters, self_calls)


def write_program(random: Random, types: list[Type], kind: type[Expressions]) -> str:
    module = Module()
    define_buffers(module, random)
    module.add(SUPPORT)
    functions: list[Signature] = []
    for index in range(random.randint(1, 5)):
        signature = random_signature(random, f"function{index}", types)
        Body(module, random, types, kind, list(functions)).define(signature)
        functions.append(signature)
    Body(module, random, types, kind, functions).define_main()
    return str(module)


def scalar_program(random: Random) -> str:
    types = [I32, *random.sample([I1, I8, I16, I32, I32, I64, I64, FLOAT, DOUBLE], random.randint(1, 8))]
    return write_program(random, types, Expressions)


def wide_program(random: Random) -> str:
    types = [I32, *random.sample([I1, I8, I16, I64, FLOAT, DOUBLE], 2), *wide_types(random)]
    return write_program(random, types, WideExpressions)
