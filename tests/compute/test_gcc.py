"""Random programs give the bits that gcc gives, and a fault planted in one is found."""

import re
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from compute.oracle import differences, under, under_gcc
from compute.programs import random_program
from compute.statements import SPOT

from tickwork.messages.compute import KernelFault
from tickwork.services.compute.wasm.machine import Machine

# Few and short programs that between them use every word and operator of the first 24.
SEEDS = (2, 3, 6, 10, 23, 65, 67, 75, 88, 105, 107, 108, 126, 127, 139, 157, 191)
FAULTS = [
    "hash += in_int[id == {victim} ? n + 3 : id];",
    "hash += in_float[id - (id == {victim}) * (id + 1)] > 0;",
    "if (id == {victim}) out_double[n * 6] = 1;",
    "if (id == {victim}) out_int[0x40000000u + id] = 1;",
    "if (id == {victim}) atomicAdd(&tally_int[24], 1);",
    "{{ int few[3] = {{1, 2, 3}}; hash += few[id == {victim} ? 3 : t % 3]; }}",
    "hash += TABLE[id == {victim} ? -1 : t & 3];",
    "hash += 1000 / (id - {victim});",
    "hash %= id ^ {victim};",
]


def words_of(programs):
    text = "".join(program.source for program in programs)
    return set(re.findall(r"[A-Za-z_]{2,}\b|[-+*/%&|^<>=!~?]{1,3}", text))


def test_random_programs_agree_with_gcc():
    machine, programs = Machine(), [random_program(seed) for seed in SEEDS]
    assert words_of(programs) >= words_of(map(random_program, range(24)))
    for seed, program, expected in zip(SEEDS, programs, under_gcc(programs), strict=True):
        repeat = f"from tests/: python -m compute.fuzzing {seed} 1"
        assert differences(under(machine, program), expected) == [], repeat


def planted(seed):
    """A program in which one thread fails if it comes to one line, and a twin for gcc.

    The twin's last argument says whether the thread came there, and where it is in the launch.
    """
    random = Random(seed)
    while SPOT not in (program := random_program(random.getrandbits(32))).source:
        pass
    lines = program.source.splitlines()
    at = random.choice([at for at, line in enumerate(lines) if SPOT in line])
    victim = random.randrange(program.arguments[0])

    def having(line):
        return "\n".join([*lines[:at], line, *lines[at + 1 :], ""])

    fault = FAULTS[seed % len(FAULTS)].format(victim=victim)
    places = [f"{name}.{axis}" for name in ("threadIdx", "blockIdx") for axis in "xyz"]
    notes = "".join(f"seen[{at}] = {place}; " for at, place in enumerate(places))
    twin = having(f"if (id == {victim}) {{ {notes}return; }} {fault}")
    twin = re.sub(r"(void run\(.*)\) \{", r"\1, int* seen) {", twin)
    seen = np.full(6, -1, np.int32)
    return (
        replace(program, source=having(fault)),
        replace(program, source=twin, arguments=[*program.arguments, seen]),
        at + 1,
    )


def check_planted(seeds):
    """Gives the number of programs in which the fault was reached."""
    machine, cases, reached = Machine(), [planted(seed) for seed in seeds], 0
    outcomes = under_gcc([twin for _, twin, _ in cases], "-O0")
    for seed, (program, _, line), (*expected, seen) in zip(seeds, cases, outcomes, strict=True):
        if seen[0] < 0:
            assert differences(under(machine, program), expected) == [], seed
            continue
        reached += 1
        arguments = program.fresh_arguments()
        with pytest.raises(KernelFault) as caught:
            under(machine, program, arguments)
        thread, block = map(tuple, seen.reshape(2, 3).tolist())
        place = f"program.cu:{line}: kernel 'run', thread {thread} of block {block}:"
        assert str(caught.value).startswith(place), seed
        assert differences(arguments, program.arguments) == [], seed
    return reached


def test_a_planted_fault_names_its_line_and_thread_if_it_is_reached():
    reaching, missing = (18, 64, 2, 39, 22, 5, 6, 16, 8), (0, 7)
    assert [seed % len(FAULTS) for seed in reaching] == [*range(len(FAULTS))]
    assert check_planted(reaching + missing) == len(reaching)
