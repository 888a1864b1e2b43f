"""Saying why the rules stopped, and by what chain of events they came there."""

from typing import TYPE_CHECKING

from tickwork.kernel.systems.rules import rows
from tickwork.kernel.systems.rules.rows import Fault
from tickwork.messages.errors import GameFault

if TYPE_CHECKING:
    from tickwork.kernel.systems.rules.machine import Machine

_SHOWN_AT_EACH_END = 6
_CAUSES = {
    Fault.OVERFLOW: "a number is past 9,223,372,036,854. Bound it with min.",
    Fault.DIVISION: "a division by zero. Test the divisor first, or bound it with max.",
    Fault.ROOT: "the square root of a negative number. Bound it with max.",
    Fault.DEPTH: f"rules set each other off more than {rows.DEPTH_MAX} deep. End the loop with a "
    "`when`, for instance on a carried tag.",
    Fault.NESTING: f"formulas or steps call on each other more than {rows.NESTING_MAX} deep. "
    "Does a stat depend on itself?",
    Fault.ROOM: f"one order or tick made more than {rows.ROOM:,} events, effects or actors, plus "
    f"{rows.ROOM_PER_ACTOR} for each actor. Spread the work over ticks, or end the loop.",
    Fault.WORK: f"loops went round more than {rows.ROOM * rows.WORK_PER_ROOM:,} times in one order "
    "or tick. Narrow their sets, or spread the work over ticks.",
    Fault.PLACE: "a place is more than 1,000,000,000 from the origin. Keep it nearer.",
    Fault.DAMAGED: "the rules' stored state is damaged. Load an earlier save.",
    Fault.HOST: "the game's space failed. See its error.",
}


class RuleFault(GameFault):
    """The rules could not go on. After a write, only a restore gives a usable world."""


def describe_fault(machine: "Machine", fault: Fault, is_running: bool = True) -> str:
    if fault == Fault.DAMAGED or not is_running:
        return _CAUSES[fault]
    tables = machine.tables
    site = machine.site(tables.site)
    doer = int(tables.instances[tables.doer]["definition"])
    where = f"in {machine.catalog.definitions[doer].name}: " if doer else ""
    lines = _chain(machine, tables.event)
    if len(lines) > 2 * _SHOWN_AT_EACH_END + 1:
        left_out = f"... {len(lines) - 2 * _SHOWN_AT_EACH_END} more ..."
        lines[_SHOWN_AT_EACH_END:-_SHOWN_AT_EACH_END] = [left_out]
    chain = "\nThe chain, from its start:\n  " + "\n  ".join(lines) if lines else ""
    return f"{f'{site}: ' if site else ''}{where}{_CAUSES[fault]}{chain}"


def _chain(machine: "Machine", row: int) -> list[str]:
    catalog, tables, lines = machine.catalog, machine.tables, []
    while row > 0:
        event = tables.events[row]
        name = f" {catalog.definitions[-event['name']].name}" if event["name"] < 0 else ""
        by = f", by {catalog.definitions[event['by']].name}" if event["by"] else ""
        site = machine.site(event["site"])
        lines.append(f"{catalog.events[event['kind']]}{name}{by}{f' at {site}' if site else ''}")
        row = int(event["cause"]) - tables.events_before if event["depth"] > 1 else 0
    return lines[::-1]
