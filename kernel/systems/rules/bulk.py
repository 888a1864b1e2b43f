"""One stat, pool or count of many actors, in one call of the interpreter."""

import numpy as np

from tickwork.content.rules.operations import USUAL, Op
from tickwork.kernel.systems.rules.guests import as_instruction
from tickwork.kernel.systems.rules.machine import Machine

# The routine's locals. The loop's are four, and the last of them is the actor.
_ACTORS, _NAME, _FOUND, _LOOP, _ACTOR, _LOCALS = 0, 1, 2, 3, 6, 7
_NEXT = 7


def read_each(machine: Machine, op: Op, name: int, actors: list[int]) -> np.ndarray:
    """`USUAL` stands for an actor that is gone, and a pile for its count."""
    if machine.calls:  # the routine that is running may be another of these
        return np.array([_read_one(machine, op, name, each) for each in actors], np.int64)
    return np.array(
        machine.call_list(as_instruction(machine, _routine(op)), actors, name), np.int64
    )


def _read_one(machine: Machine, op: Op, name: int, actor: int) -> int:
    if not machine.row_of(actor):
        return USUAL
    if op is Op.PILE:
        return machine.call(Op.COUNT, machine.call_list(op, actor, name))
    return machine.call(op, actor, name)


def _routine(op: Op) -> list[tuple[int, int]]:
    read = [(Op.LOAD, _ACTOR), (Op.LOAD, _NAME), (op, 0), *[(Op.COUNT, 0)] * (op is Op.PILE)]
    gone = _NEXT + 7 + len(read)
    return [
        *((Op.ENTER, _LOCALS), (Op.LOAD, _ACTORS), (Op.LENGTH, 0), (Op.NEW_LIST, 0)),
        *((Op.STORE, _FOUND), (Op.LOAD, _ACTORS), (Op.FOR, _LOOP)),
        *((Op.NEXT, _LOOP), (Op.JUMP_UNLESS, gone + 4), (Op.LOAD, _FOUND)),
        *((Op.LOAD, _ACTOR), (Op.EXISTS, 0), (Op.JUMP_UNLESS, gone), *read, (Op.JUMP, gone + 1)),
        *((Op.CONSTANT, USUAL), (Op.APPEND, 0), (Op.DROP, 0), (Op.JUMP, _NEXT)),
        *((Op.LOAD, _FOUND), (Op.RETURN, 0)),
    ]
