"""Compares many random programs with gcc.

`python -m compute.fuzzing FIRST COUNT`, from tests/, takes those seeds. With a count of 1, a
program that disagrees is shrunk and printed.
"""

import sys
from dataclasses import replace

from compute.oracle import differences, under, under_gcc
from compute.programs import random_program

from tickwork.content.kernels.compiler import compile_source
from tickwork.messages.errors import ContentError
from tickwork.services.compute.wasm.machine import Machine

_BATCH = 50


def complaints(machine, programs):
    """For each program in turn, how it goes wrong: an empty list if it does not."""
    for program, expected in zip(programs, under_gcc(programs, "-O0"), strict=True):
        try:
            yield differences(under(machine, program), expected)
        except Exception as error:
            yield [f"{type(error).__name__}: {str(error)[:400]}"]


def _cuts(lines):
    """Each statement of each function, as a range of lines. A kernel's first one must stay."""
    depths = [len(line) - len(line.lstrip()) for line in lines]
    for start, line in enumerate(lines):
        if line.lstrip().startswith(("}", "#", "(b))", "int t =", "extern")) or line.startswith(
            "    return"
        ):
            continue
        end = start + 1
        while end < len(lines) and (
            depths[end] > depths[start]
            or (depths[end] == depths[start] and lines[end].lstrip().startswith("}"))
        ):
            end += 1
        yield start, end


def _compiles(source):
    try:
        compile_source(source, "program.cu")
    except ContentError:
        return False
    except Exception:
        # A crash of the compiler's may be the very thing being shrunk.
        pass
    return True


def shrunk(machine, program):
    lines = program.source.splitlines()
    while True:
        before = len(lines)
        start = 0
        while cut := next((cut for cut in _cuts(lines) if cut[0] >= start), None):
            fewer = lines[: cut[0]] + lines[cut[1] :]
            trial = replace(program, source="\n".join([*fewer, ""]))
            if _compiles(trial.source) and next(complaints(machine, [trial])):
                lines, start = fewer, cut[0]
            else:
                start = cut[0] + 1
        if len(lines) == before:
            return replace(program, source="\n".join([*lines, ""]))


def main(first, count):
    machine, wrong = Machine(), 0
    for start in range(first, first + count, _BATCH):
        seeds = range(start, min(start + _BATCH, first + count))
        programs = [random_program(seed) for seed in seeds]
        for seed, program, found in zip(
            seeds, programs, complaints(machine, programs), strict=True
        ):
            if found:
                wrong += 1
                print(f"seed {seed}, {program.launch}: {found[0]}", flush=True)
                if count == 1:
                    print(shrunk(machine, program).source)
    print(f"{wrong} of {count} disagree")
    return wrong > 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
