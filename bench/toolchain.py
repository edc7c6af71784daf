"""Where the benchmarks' scripts find lightc and LLVM. The variable LIGHTC names another build of lightc."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LIGHTC = os.environ.get("LIGHTC", str(ROOT / "build/bin/lightc"))


def llvm_tool(name: str) -> str:
    """The newest installed version."""
    candidates = [f"{name}-{version}" for version in range(22, 13, -1)] + [name]
    return next(filter(None, map(shutil.which, candidates)), None) or sys.exit(f"LLVM's {name} is not installed")


def must(*command: object, folder: Path | None = None) -> str:
    """Runs the command and returns its standard output, or exits with that output if it fails."""
    words = list(map(str, command))
    done = subprocess.run(words, cwd=folder, stdout=subprocess.PIPE, text=True, errors="replace")
    if done.returncode != 0:
        sys.exit(f"{done.stdout}{' '.join(words)} ended with status {done.returncode}")
    return done.stdout
