#!/usr/bin/env python3
"""Prints lightc's compile speed and code speed beside LLVM's.

Both compilers get the same IR and the same runtime, and their programs must give the same output and status.
A case is a .ll, .ll.xz, .c, .sy or .cminus file. NAME.in beside it is its standard input.
"""

import argparse
import lzma
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from toolchain import LIGHTC, ROOT, llvm_tool, must

SUFFIXES = (".ll", ".ll.xz", ".c", ".sy", ".cminus")


@dataclass
class Timing:
    seconds: float
    result: tuple[int, bytes]


def timed(command: list[str], stdin: bytes) -> Timing:
    start = time.perf_counter()
    done = subprocess.run(command, input=stdin, capture_output=True)
    return Timing(time.perf_counter() - start, (done.returncode, done.stdout))


def race(ours: list[str], theirs: list[str], rounds: int, stdin: bytes = b"") -> tuple[Timing, Timing]:
    """The fastest run of each. They take turns, so that a busy moment hurts both."""
    runs = [(timed(ours, stdin), timed(theirs, stdin)) for _ in range(rounds)]
    our_best, their_best = (min(side, key=lambda run: run.seconds) for side in zip(*runs, strict=True))
    return our_best, their_best


def write_module(case: Path, module: Path) -> None:
    if case.suffix == ".c":
        unoptimised = ["-O2", "-Xclang", "-disable-llvm-passes", "-ffp-contract=off", f"-I{ROOT}/runtime"]
        must(llvm_tool("clang"), *unoptimised, "-S", "-emit-llvm", case, "-o", module)
        # Each compiler's own -march decides.
        module.write_text(module.read_text().replace('"target-', '"unused-target-').replace('"tune-', '"unused-tune-'))
    elif case.suffix in (".sy", ".cminus"):
        must(LIGHTC, "-O0", "--emit=ir", case, "-o", module)
    else:
        module.write_bytes(lzma.decompress(case.read_bytes()) if case.suffix == ".xz" else case.read_bytes())


def measure(case: Path, options: argparse.Namespace, scratch: Path) -> tuple[float, float] | None:
    """Prints a row. Returns LLVM's compile time and run time over ours, or None for a wrong result."""
    module = scratch / "module.ll"
    write_module(case, module)
    flags = options.flags.split()
    # Without optimisation, llc is the quicker way through LLVM.
    llvm = [llvm_tool("llc"), "-O0", "-filetype=obj", "-relocation-model=pic"]
    if flags != ["-O0"]:
        llvm = [llvm_tool("clang"), "-w", "-c", *flags]
    ours = [LIGHTC, "-c", *flags, str(module), "-o", f"{scratch}/ours.o"]
    compiles = race(ours, [*llvm, str(module), "-o", f"{scratch}/llvm.o"], options.rounds)
    if any(timing.result[0] for timing in compiles):
        print(f"{case.name:28} does not compile")
        return None
    runtime = must(LIGHTC, "--print-runtime").strip()
    for name in ("ours", "llvm"):
        must("cc", scratch / f"{name}.o", runtime, "-lm", "-o", scratch / name)
    input_file = case.with_name(case.name.partition(".")[0] + ".in")
    stdin = input_file.read_bytes() if input_file.exists() else b""
    runs = race([f"{scratch}/ours"], [f"{scratch}/llvm"], options.rounds, stdin)
    if runs[0].result != runs[1].result:
        print(f"{case.name:28} gives another result than under LLVM")
        return None
    cells = (
        f"{a.seconds * 1e3:10.1f}{b.seconds * 1e3:10.1f}{b.seconds / a.seconds:8.2f}x" for a, b in (compiles, runs)
    )
    print(f"{case.name:28}{''.join(cells)}", flush=True)
    return compiles[1].seconds / compiles[0].seconds, runs[1].seconds / runs[0].seconds


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", type=Path, default=[ROOT / "bench/kernels"], help="files or folders")
    parser.add_argument("--flags", default="-O3 -march=native", help="for both compilers (write --flags=...)")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    files = [file for path in options.cases for file in (sorted(path.iterdir()) if path.is_dir() else [path])]
    print(f"{options.flags:28}{'compile, ms':>20}{'run, ms':>29}")
    print(f"{'':28}" + f"{'lightc':>10}{'LLVM':>10}{'ratio':>9}" * 2)
    with tempfile.TemporaryDirectory() as scratch:
        rows = [measure(file, options, Path(scratch)) for file in files if file.name.endswith(SUFFIXES)]
    means = [statistics.geometric_mean(column) for column in zip(*filter(None, rows), strict=True)]
    print(f"{'geometric mean':28}" + "".join(f"{mean:28.2f}x" for mean in means))
    return bool(rows) and None not in rows


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
