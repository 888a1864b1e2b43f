"""Running a routine that is no part of the catalog, as a play's formulas and steps are."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from tickwork.content.rules.operations import Op
from tickwork.kernel.systems.rules.machine import Machine

# The code ends with a routine of this length for each instruction, by which a host calls that.
_STUB_LENGTH = 3
_SPARE = 256


def as_instruction(machine: Machine, routine: Sequence[tuple[int, int]]) -> Op:
    """Until the next use, this machine has one more instruction. Jumps count from its ENTER."""
    tables = machine.tables
    start = tables.stubs + _STUB_LENGTH * len(Op)
    if len(tables.code) < start + len(routine):  # as the array that machines share always is
        room = np.zeros(len(routine) + _SPARE, tables.code.dtype)
        tables.attach("code", np.concatenate((tables.code[:start], room)))
    tables.code[start : start + len(routine)] = [
        (int(op), argument + start * (op in (Op.JUMP, Op.JUMP_UNLESS))) for op, argument in routine
    ]
    return cast(Op, len(Op))
