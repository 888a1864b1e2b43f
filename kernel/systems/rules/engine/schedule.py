"""Which instances a tick must look at, so that one with nothing to do costs nothing.

None of this is state. To look at an instance too often changes nothing, so stale bits may stay.
"""

from collections.abc import Callable
from typing import Any, cast

from numba.core import cgutils, types
from numba.extending import intrinsic

from tickwork.content.rules.operations import FOREVER
from tickwork.kernel.systems.rules.engine.compiled import inline, inner
from tickwork.kernel.systems.rules.engine.layout import Tables
from tickwork.kernel.systems.rules.engine.reading import bearer_of, definition_of
from tickwork.kernel.systems.rules.rows import AUTOS, BEATS, DOZES, TIMED, WHEEL_TICKS
from tickwork.messages.num import SCALE


@intrinsic
def _trailing_zeros(_: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        return builder.cttz(given[0], cgutils.false_bit)

    return types.int64(types.int64), generate


lowest_bit = cast(Callable[[int], int], _trailing_zeros)


@inline
def slot_after(m: Tables, ticks: int) -> int:
    """Where that tick's bits begin in `m.wheel`."""
    return (m.now + ticks & WHEEL_TICKS - 1) * len(m.restless)


@inline
def call_on(m: Tables, instance: int, ticks: int) -> None:
    m.wheel[slot_after(m, ticks) + (instance >> 6)] |= 1 << (instance & 63)


@inner
def catch_up(m: Tables, instance: int) -> None:
    """Call it before reading or changing an instance's `elapsed`, its timers or how they run."""
    held = m.instances[instance]
    passed = (m.now - held.since) * SCALE
    if passed and held.traits & DOZES:
        held.since = m.now
        if held.traits & TIMED:
            held.elapsed += passed
        if held.traits & BEATS and not bearer_of(m, instance).keeper:
            definition = definition_of(m, instance)
            for place in range(definition.beats, definition.beats_end):
                m.cells[held.cell + m.beats[place].cell] -= passed


@inline
def doze(m: Tables, instance: int) -> bool:
    """Until it next has something to do. It gives whether that is now."""
    catch_up(m, instance)
    held, left = m.instances[instance], FOREVER
    if held.elapsed >= held.length or (held.traits & TIMED and held.length != FOREVER):
        left = held.length - held.elapsed
    if held.traits & BEATS and not bearer_of(m, instance).keeper:
        definition = definition_of(m, instance)
        for place in range(definition.beats, definition.beats_end):
            left = min(left, m.cells[held.cell + m.beats[place].cell])
    if left != FOREVER:
        call_on(m, instance, min(max(left // SCALE, 1), WHEEL_TICKS - 1))
    return left <= 0


@inner
def rouse(m: Tables, row: int) -> None:
    """Before the actor enters or leaves a pile, in which its beats stand still."""
    instance = m.actors[row].first
    while instance:
        catch_up(m, instance)
        call_on(m, instance, 1)
        instance = m.instances[instance].next


@inline
def stir(m: Tables, instance: int) -> None:
    """Its autos are tried on each tick, until all of them are cooling down."""
    m.restless[instance >> 6] |= (m.instances[instance].traits & AUTOS != 0) << (instance & 63)
