#!/usr/bin/env python3
"""Compares lightc with LLVM on random programs, and keeps each case that fails.

For a failing case it finds the first faulty pass by bisection and, with --reduce, shrinks the case with llvm-reduce.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from generate import GENERATORS, generate

ROOT = Path(__file__).resolve().parents[2]
EVERY_LEVEL = "-O0,-O1,-O2,-O3,-O3 -march=native,-O0 --registers=few,-O2 --registers=few"
C_FORMS = ["-O0", "-O2 -Xclang -disable-llvm-passes", "-O1", "-O3"]
TIMED_OUT = 124


@dataclass(frozen=True)
class Outcome:
    status: int
    output: bytes
    errors: str

    def agrees_with(self, other: "Outcome") -> bool:
        return (self.status, self.output) == (other.status, other.output)


def run(*command: object, seconds: int = 20, folder: Path | None = None) -> Outcome:
    words = ["timeout", str(seconds), *map(str, command)]
    done = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, cwd=folder)
    return Outcome(done.returncode, done.stdout, done.stderr.decode(errors="replace"))


def must(*command: object, folder: Path | None = None) -> bytes:
    outcome = run(*command, seconds=120, folder=folder)
    if outcome.status != 0:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{outcome.errors}")
    return outcome.output


@dataclass(frozen=True)
class Trial:
    """One way to compile and run a module. An object file beside the module is linked with it."""

    build: Path
    llvm: Path
    via: str
    flags: str = ""

    @property
    def runtime(self) -> Path:
        return self.build / "lib/liblightc_runtime.a"

    def lli(self, module: Path, seconds: int = 5) -> Outcome:
        extra = [f"--extra-object={file}" for file in companions(module)]
        extra += ["-opaque-pointers"] if "llvm-14" in self.llvm.parts else []
        return run(self.llvm / "lli", "-O0", f"--extra-archive={self.runtime}", *extra, module, seconds=seconds)

    def compile(self, module: Path, output: Path) -> Outcome:
        flags = ["--verify", *self.flags.split(), f"--emit={self.via}"]
        extra = companions(module) if self.via == "exe" else []
        # A runaway compiler must not take the machine with it. Sanitizers set limits of their own.
        limit = [] if "ASAN_OPTIONS" in os.environ else ["prlimit", f"--as={4 << 30}"]
        return run(*limit, self.build / "bin/lightc", *flags, module, *extra, "-o", output)

    def fault(self, module: Path, expected: Outcome) -> str:
        """One line on what goes wrong, or nothing."""
        with tempfile.TemporaryDirectory() as scratch:
            code = Path(scratch, "code" + {"asm": ".s", "obj": ".o", "ir": ".ll", "exe": ""}[self.via])
            built, program = self.compile(module, code), code.with_suffix("")
            if built.status == 0 and self.via in ("asm", "obj"):
                built = run("cc", code, *companions(module), self.runtime, "-lm", "-o", program)
            if built.status != 0:
                message = re.search(r"(?i)error: .*|$", built.errors)
                return f"does not compile ({built.status}): {(message and message[0]) or built.errors[:200].strip()}"
            actual = self.lli(code, 20) if self.via == "ir" else run(program, seconds=10)
        return "" if actual.agrees_with(expected) else f"wrong result (status {actual.status})"


def companions(module: Path) -> list[Path]:
    return [file for file in [module.with_suffix(".o")] if file.exists()]


def write_case(mode: str, seed: int, module: Path, llvm: Path) -> None:
    source = module.with_suffix(".c")
    if mode == "csmith":
        source.write_bytes(must("csmith", "--seed", seed, folder=module.parent))
    elif mode == "abi":
        source.write_text(generate(mode, seed))
        must("gcc", "-w", "-Wno-psabi", "-O1", "-fPIC", "-c", source, "-o", module.with_suffix(".o"))
    else:
        module.write_text(generate(mode, seed))
        return
    form = C_FORMS[seed % len(C_FORMS)].split()
    must(llvm / "clang", "-w", *form, "-DFIRST", "-I/usr/include/csmith", "-S", "-emit-llvm", source, "-o", module)


def bisect(trial: Trial, module: Path, expected: Outcome) -> str:
    def limited(passes: int) -> Trial:
        return replace(trial, flags=f"{trial.flags} --bisect={passes}")

    if limited(0).fault(module, expected):
        return "it also fails with --bisect=0, so not in an optimisation pass"
    good, bad = 0, 1 << 16
    while bad - good > 1:
        middle = (good + bad) // 2
        good, bad = (good, middle) if limited(middle).fault(module, expected) else (middle, bad)
    log = limited(bad).compile(module, Path("/dev/null")).errors
    return f"first fails with --bisect={bad}: " + "".join(re.findall(rf"(?m)^bisect.*\b{bad}\b.*", log)[:1])


def kind_of(fault: str) -> str:
    """The message without the names and numbers that reduction changes."""
    return re.sub(r"'[^']*'|[%@][\w.]+|\d+", "", fault.partition("\n")[0])


def still_fails(trial: Trial, module: Path, kind: str) -> bool:
    """Reduction can make a program undefined. One whose result LLVM's optimiser changes is taken to be."""
    if kind.startswith("does not compile"):
        return kind_of(trial.fault(module, Outcome(0, b"", ""))) == kind
    expected = trial.lli(module, 2)
    if expected.status != 0 or kind_of(trial.fault(module, expected)) != kind:
        return False
    with tempfile.TemporaryDirectory() as scratch:
        optimised = Path(scratch, "optimised.bc")
        return run(trial.llvm / "opt", "-O2", module, "-o", optimised).status == 0 and trial.lli(
            optimised, 2
        ).agrees_with(expected)


def reduce(trial: Trial, module: Path, fault: str, seconds: int) -> Path:
    reduced = module.with_suffix(".reduced.ll")
    arguments = [
        f"--build={trial.build}",
        f"--llvm={trial.llvm}",
        f"--via={trial.via}",
        f"--flags={trial.flags}",
        f"--still-fails={kind_of(fault)}",
    ]
    run(trial.llvm / "llvm-reduce", f"--test={Path(__file__).resolve()}", *(f"--test-arg={word}" for word in arguments),
        "--skip-delta-passes=operands-poison,module-data", module, "-o", reduced, seconds=seconds)  # fmt: skip
    return reduced


def keep(module: Path, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for file in module.parent.glob(f"{module.stem}.*"):
        shutil.copy(file, folder)
    return folder / module.name


def check_case(module: Path, trials: list[Trial], options: argparse.Namespace) -> bool | None:
    """Whether lightc is right, or None where LLVM gives no result, as some Csmith programs never end."""
    expected = trials[0].lli(module, 2 if options.mode == "csmith" else 20)
    if options.mode in ("csmith", "abi") and expected.status != 0:
        return None
    lines = expected.output.splitlines()
    if options.mode == "abi" and lines[: len(lines) // 2] != lines[len(lines) // 2 :]:
        return None  # Both directions print the same, unless clang and gcc themselves disagree.
    if expected.errors or expected.status == TIMED_OUT:
        sys.exit(f"lli fails on {module.name}:\n{expected.errors}")
    for trial in trials:
        if fault := trial.fault(module, expected):
            kept = module if options.mode.endswith(".ll") else keep(module, options.keep)
            print(f"FAIL {kept} {trial.flags}: {fault}\n  {bisect(trial, module, expected)}", flush=True)
            if options.reduce:
                print(f"  reduced: {reduce(trial, kept, fault, options.reduce)}", flush=True)
            return False
    return True


def campaign(trials: list[Trial], options: argparse.Namespace) -> bool:
    results: list[bool | None] = []
    for seed in range(options.first, options.first + options.count):
        with tempfile.TemporaryDirectory() as scratch:
            module = Path(options.mode)
            if module.suffix != ".ll":
                module = Path(scratch, f"{options.mode}-{seed}.ll")
                write_case(options.mode, seed, module, options.llvm)
            results.append(check_case(module, trials, options))
        if results.count(False) >= options.most_failures:
            break
    print(
        f"{results.count(True)} right, {results.count(False)} wrong, {results.count(None)} without a result from LLVM"
    )
    return True in results and False not in results


def newest_llvm() -> Path:
    found = [shutil.which(f"lli-{version}") for version in range(22, 13, -1)] + [shutil.which("lli")]
    return Path(next(filter(None, found), "/usr/bin/lli")).resolve().parent


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", help=f"{', '.join(GENERATORS)}, csmith, or a .ll file to examine")
    parser.add_argument("first", type=int, nargs="?", default=1, help="the first seed")
    parser.add_argument("count", type=int, nargs="?", default=1)
    parser.add_argument(
        "--flags", default=EVERY_LEVEL, help="sets of lightc's flags, between commas (write --flags=...)"
    )
    parser.add_argument(
        "--via", choices=["exe", "asm", "obj", "ir"], default="exe", help="ir runs the optimised IR under lli"
    )
    parser.add_argument("--keep", type=Path, default=ROOT / "build/failures", help="the folder for failing cases")
    parser.add_argument(
        "--reduce", type=int, default=0, metavar="SECONDS", help="shrink each failing case for this long"
    )
    parser.add_argument("--most-failures", type=int, default=3, help="stop after this many")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="lightc's build folder")
    parser.add_argument("--llvm", type=Path, default=newest_llvm(), help="the folder of LLVM's programs")
    parser.add_argument("--still-fails", help=argparse.SUPPRESS)  # How llvm-reduce asks about a candidate.
    options = parser.parse_args()
    if options.mode not in [*GENERATORS, "csmith"] and not options.mode.endswith(".ll"):
        parser.error(f"there is no mode '{options.mode}'")
    trials = [Trial(options.build, options.llvm, options.via, flags) for flags in re.split(r",(?=-)", options.flags)]
    if options.still_fails:
        return still_fails(trials[0], Path(options.mode), options.still_fails)
    return campaign(trials, options)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
