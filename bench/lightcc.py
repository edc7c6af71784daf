#!/usr/bin/env python3
"""A C compiler for build systems: clang makes each file's IR, and lightc compiles that. Use it as CC.

IR_FLAGS goes to clang after the build's own flags, and LIGHTC_FLAGS to lightc. The IR of OBJECT stays as OBJECT.ll.
Whatever compiles no C to code, such as linking and preprocessing, is passed on to clang.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from toolchain import LIGHTC, llvm_tool, must


def compile_file(clang: str, source: str, flags: list[str], output: str) -> None:
    module = f"{output}.ll"
    extra = os.environ.get("IR_FLAGS", "").split()
    must(clang, "-Qunused-arguments", *flags, *extra, "-S", "-emit-llvm", source, "-o", module)
    must(LIGHTC, *os.environ.get("LIGHTC_FLAGS", "").split(), "-c", module, "-o", output)


def main(arguments: list[str]) -> int:
    clang = llvm_tool("clang")
    sources = [word for word in arguments if word.endswith(".c")]
    if not sources or {"-E", "-S", "-M", "-MM", "-fsyntax-only"} & set(arguments):
        return subprocess.call([clang, *arguments])
    flags = [word for word in arguments if word not in sources and word != "-c"]
    output = None
    if "-o" in flags:
        position = flags.index("-o")
        output = flags[position + 1]
        del flags[position : position + 2]
    if "-c" in arguments:
        for source in sources:
            compile_file(clang, source, flags, output or Path(source).stem + ".o")
        return 0
    with tempfile.TemporaryDirectory() as scratch:
        objects = {source: f"{scratch}/{index}.o" for index, source in enumerate(sources)}
        for source, object_file in objects.items():
            compile_file(clang, source, flags, object_file)
        return subprocess.call([clang, "-Qunused-arguments", *(objects.get(word, word) for word in arguments)])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
