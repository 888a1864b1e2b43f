"""The loop that runs a routine, and the one way in from Python."""

from typing import Any

from llvmlite import ir
from numba.core import types
from numba.extending import intrinsic

from tickwork.content.rules.catalog import OPERANDS_MAX
from tickwork.content.rules.operations import Op
from tickwork.kernel.systems.compiling.decorators import compile_callee
from tickwork.kernel.systems.rules import rows
from tickwork.kernel.systems.rules.engine import chance, refitting, sight, ticking
from tickwork.kernel.systems.rules.engine.calling import RUN, fail, run_keeping, spend
from tickwork.kernel.systems.rules.engine.compiled import OPERATIONS, entry, inner, operand_count
from tickwork.kernel.systems.rules.engine.heap import append, new_list
from tickwork.kernel.systems.rules.engine.layout import Tables
from tickwork.kernel.systems.rules.engine.settling import settle
from tickwork.kernel.systems.rules.rows import NESTING_MAX, Fault

# Each registers its instructions, and those of what it imports.
__all__ = ["chance", "refitting", "sight", "ticking"]

_WORD = ir.IntType(64)


@intrinsic
def _perform(typing: Any, m: Any, instruction: Any, stack: Any, top: Any) -> Any:
    """Pop its operands, call its function and push the result. It gives the stack's new top."""
    calls = {}
    for op, function in OPERATIONS.items():
        kind = typing.resolve_value_type(function)
        kinds = (m, *[types.int64] * operand_count(op))
        calls[op] = kind, typing.resolve_function_type(kind, kinds, {})

    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        words = context.make_array(stack)(context, builder, given[2]).data
        done, before = builder.append_basic_block(), builder.block
        switch = builder.switch(given[1], done)
        with builder.goto_block(done):
            after = builder.phi(_WORD)
        after.add_incoming(given[3], before)
        for op, (kind, called) in calls.items():
            builder.position_at_end(block := builder.append_basic_block())
            switch.add_case(_WORD(int(op)), block)
            base = builder.sub(given[3], _WORD(operand_count(op)))
            first = builder.gep(words, [base])
            operands = [
                builder.load(builder.gep(first, [_WORD(n)])) for n in range(operand_count(op))
            ]
            result = context.get_function(kind, called)(builder, [given[0], *operands])
            builder.store(context.cast(builder, result, called.return_type, types.int64), first)
            after.add_incoming(builder.add(base, _WORD(1)), builder.block)
            builder.branch(done)
        builder.position_at_end(done)
        return after

    return types.int64(m, types.int64, stack, types.int64), generate


def _run(m: Tables, place: int, doer: int, first: int, second: int) -> int:
    stack, code, base, outer, site = m.stack, m.code, m.stack_top, m.doer, m.site
    top = base + code[place].argument
    m.stack_top, m.doer, m.nesting = top + OPERANDS_MAX, doer, m.nesting + 1
    if m.nesting > NESTING_MAX:
        fail(m, Fault.NESTING)
    spend(m, 1)
    stack[base], stack[base + 1] = first, second
    while True:
        place += 1
        op, argument = code[place].op, code[place].argument
        if op > Op.NEXT:
            m.site = place
            top = _perform(m, op, stack, top)
        elif op == Op.CONSTANT:
            stack[top], top = argument, top + 1
        elif op == Op.RETURN:
            m.stack_top, m.doer, m.nesting, m.site = base, outer, m.nesting - 1, site
            return stack[top - 1]
        elif op == Op.LOAD:
            stack[top], top = stack[base + argument], top + 1
        elif op == Op.DROP:
            top -= 1
        elif op == Op.JUMP_UNLESS:
            top, place = top - 1, place if stack[top - 1] else argument - 1
        elif op == Op.STORE:
            stack[base + argument], top = stack[top - 1], top - 1
        elif op == Op.JUMP:
            m.site, place = place, argument - 1
            spend(m, 1)
        elif op == Op.LIST:
            values, top = new_list(m, argument), top - argument
            for each in range(top, top + argument):
                append(m, values, stack[each])
            stack[top], top = values, top + 1
        elif op == Op.FOR:
            loop, top = base + argument, top - 1
            stack[loop], stack[loop + 1], stack[loop + 2] = stack[top], 0, m.heap_top
        else:
            loop = base + argument
            stack[loop + 1], m.heap_top = stack[loop + 1] + 1, stack[loop + 2]
            stack[loop + 3] = m.heap[stack[loop] + stack[loop + 1]]
            stack[top], top = stack[loop + 1] <= m.heap[stack[loop]], top + 1


@intrinsic
def _address_of_run(_: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        compiled = compile_callee(_run, RUN.args, forceinline=False)
        context.add_linking_libs([compiled.library])
        return builder.ptrtoint(context.declare_function(builder.module, compiled.fndesc), _WORD)

    return types.int64(), generate


@inner
def _begin_call(m: Tables) -> None:
    """The limits count from where the tables are now, so ended rows make no difference to them."""
    m.room = room = rows.ROOM + rows.ROOM_PER_ACTOR * m.population
    m.actors_limit, m.instances_limit = m.actors_end + room, m.instances_end + room
    m.members_limit, m.events_limit = m.members_end + room, m.events_end + room
    m.cells_limit, m.work = m.cells_end + room * rows.CELLS_PER_ROOM, room * rows.WORK_PER_ROOM
    m.doer = m.event = m.nesting = m.proposing = m.stack_top = 0
    m.site = -1


@inner
def _is_crowded(m: Tables) -> bool:
    """Whether many rows have ended, or the next call might run off the end of an array."""
    size = m.actors_end + m.instances_end + m.members_end + m.events_end
    return (
        size > min(2 * m.tidy_size + 1024, len(m.instances) - len(m.actors) // 2)
        or m.actors_end >= m.actors_planned
        or m.cells_end > len(m.cells) - len(m.actors) // 2 * rows.CELLS_PER_ROOM
    )


@entry
def enter(m: Tables, op: int, heap_start: int, heap_top: int, is_nested: bool) -> int:
    """Its operands are on the stack. A list or a point that it gives lasts until the next call."""
    m.run_address, m.fault, m.refusal, m.heap_top = _address_of_run(), 0, 0, heap_top
    if not is_nested:
        _begin_call(m)
    first, second = m.stack[m.stack_top], m.stack[m.stack_top + 1]
    result = run_keeping(m, 2 * (m.stubs + 3 * op) + 1, m.doer, first, second)
    if result or op == Op.ADVANCE:
        m.refusal = 0
    if not is_nested and m.resolved < m.events_end:
        refusal, detail, needed, had = m.refusal, m.detail, m.needed, m.had
        settle(m)
        m.refusal, m.detail, m.needed, m.had = refusal, detail, needed, had
    m.heap_top, m.is_crowded = heap_start, _is_crowded(m)
    return result
