#!/usr/bin/env python3
"""Builds a C package from Debian's sources file by file through clang's IR and lightc. It must use CMake.

debian_package.py test jansson --cmake=-DJANSSON_BUILD_SHARED_LIBS=ON     runs the package's own tests
debian_package.py ir libyaml --targets yaml run-emitter -o yaml.ll       links the targets' IR into one module
"""

import argparse
import os
import re
import tempfile
from pathlib import Path

from toolchain import ROOT, llvm_tool, must


def fetch_source(package: str, work: Path) -> Path:
    """apt gets a list of source repositories of its own, so the system's settings stay as they are and need no root."""
    repositories = must(
        "apt-get", "indextargets", "--format", "$(REPO_URI) $(RELEASE) main", "Created-By: Packages", "Origin: Debian"
    )
    (work / "sources.list").write_text("".join(f"deb-src {line}\n" for line in sorted(set(repositories.splitlines()))))
    (work / "lists/partial").mkdir(parents=True)
    (work / "source").mkdir()
    settings = {
        "Etc::SourceList": work / "sources.list",
        "Etc::SourceParts": "-",
        "State::Lists": work / "lists",
        "Cache": work,
    }
    apt = ["apt-get", "-qq", *(f"-oDir::{name}={value}" for name, value in settings.items())]
    must(*apt, "update")
    must(*apt, "source", package, folder=work / "source")
    return min((work / "source").rglob("CMakeLists.txt"), key=lambda path: len(path.parts)).parent


def link_targets(build: Path, targets: list[str], output: Path) -> None:
    modules = [file for target in targets for file in sorted(build.glob(f"**/CMakeFiles/{target}.dir/**/*.o.ll"))]
    text = must(llvm_tool("llvm-link"), "-S", *modules)
    # Without these, each compiler's own -march decides.
    output.write_text(re.sub(r' "(target-cpu|target-features|tune-cpu)"="[^"]*"', "", text))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("action", choices=["test", "ir"])
    parser.add_argument("package", help="the name of a source package")
    parser.add_argument("--clang", default="-O2 -Xclang -disable-llvm-passes", help="flags for making the IR")
    parser.add_argument("--flags", default="-O2", help="lightc's flags (write --flags=...)")
    parser.add_argument("--cmake", default="", help="the package's own options")
    parser.add_argument("--targets", nargs="+", default=["all"], help="CMake targets")
    parser.add_argument("--work", type=Path, help="a folder in which to keep the source and the build")
    parser.add_argument("-o", dest="output", type=Path, default=Path("program.ll"))
    options = parser.parse_args()
    os.environ.update(IR_FLAGS=options.clang, LIGHTC_FLAGS=options.flags)
    with tempfile.TemporaryDirectory() as scratch:
        work = (options.work or Path(scratch)).resolve()
        work.mkdir(parents=True, exist_ok=True)
        source, build = fetch_source(options.package, work), work / "build"
        must("cmake", "-S", source, "-B", build, f"-DCMAKE_C_COMPILER={ROOT}/bench/lightcc.py", *options.cmake.split())
        must("cmake", "--build", build, "--target", *options.targets)
        if options.action == "test":
            print(must("ctest", "--test-dir", build, "--output-on-failure", "--no-tests=error"))
        else:
            link_targets(build, options.targets, options.output)


if __name__ == "__main__":
    main()
