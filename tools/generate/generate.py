#!/usr/bin/env python3
"""Prints a random, well-defined program. The same mode and seed always give the same text."""

import argparse
from collections.abc import Callable
from random import Random

from abi import abi_program
from nests import nest_program
from operations import operations_program
from programs import scalar_program, wide_program

GENERATORS: dict[str, Callable[[Random], str]] = {
    "scalar": scalar_program,
    "wide": wide_program,
    "operations": operations_program,
    "nests": lambda random: nest_program(random, light=False),
    "light-nests": lambda random: nest_program(random, light=True),
    "abi": abi_program,
}


def generate(mode: str, seed: int) -> str:
    return GENERATORS[mode](Random(seed))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=GENERATORS, help="abi gives C, and the others LLVM IR")
    parser.add_argument("seed", type=int)
    options = parser.parse_args()
    print(generate(options.mode, options.seed), end="")
