"""Variables in SSA form over arbitrary control flow."""

from dataclasses import dataclass, field

from llvm_text import Function, Value


@dataclass
class Label:
    name: str
    edges: list[tuple[str, list[Value]]] = field(default_factory=list)  # Each predecessor, with its variables.
    phis: dict[int, int] = field(default_factory=dict)  # For a variable, the line of its phi.


class Flow:
    """Tracks each variable's current value. Whatever it gives dominates the current block."""

    def __init__(self, function: Function) -> None:
        self.function = function
        self.values: list[Value] = []
        self.labels: list[Label] = []

    def label(self) -> Label:
        self.labels.append(Label(self.function.fresh("block")))
        return self.labels[-1]

    def edge(self, target: Label) -> str:
        """Records an edge from the current block, and gives its operand."""
        target.edges.append((self.function.block, list(self.values)))
        return f"label %{target.name}"

    def jump(self, target: Label) -> None:
        self.function.do(f"br {self.edge(target)}")

    def branch(self, condition: Value, if_true: Label, if_false: Label) -> None:
        self.function.do(f"br {condition}, {self.edge(if_true)}, {self.edge(if_false)}")

    def place(self, label: Label, changing: list[int] | None = None) -> None:
        """Starts a block that has an edge already. Edges still to come may differ only in the `changing` variables."""
        self.function.start(label.name)
        self.values = list(label.edges[0][1])
        for variable, value in enumerate(self.values):
            if variable in (changing or []) or any(values[variable] != value for _, values in label.edges):
                self.values[variable] = self.function.value(value.type, f"phi {value.type} ")
                label.phis[variable] = len(self.function.lines) - 1

    def complete_phis(self) -> None:
        for label in self.labels:
            for variable, line in label.phis.items():
                entries = (f"[ {values[variable].name}, %{block} ]" for block, values in label.edges)
                self.function.lines[line] += ", ".join(entries)
