"""The last ticks before a fault, in words. The world's journal is the ring that they come from.

A kernel leaves them in its run's folder. If the run then fails, they are kept with the cause.
"""

import os
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import Struct

from tickwork.content.user_files import game_folder
from tickwork.hosts.supervision.plan import Plan
from tickwork.messages.errors import TickworkError
from tickwork.messages.local import folder_of
from tickwork.messages.orders import Event, Order, Outcome
from tickwork.messages.wording import escaped

if TYPE_CHECKING:
    from tickwork.hosts.ticking.session import Session

# For each game.
DUMPS_MAX = 10
TICKS_KEPT = 300
_LINES_A_TICK_MAX, _LETTERS_MAX, _ITEMS_MAX = 40, 300, 12


class LastTicks(Struct):
    game: str
    # The newest of them.
    tick: int
    lines: list[str]


def last_ticks_of(session: "Session") -> LastTicks:
    world, lines = session.simulation.world, []
    times = {tick: (began_s, spent_s) for tick, began_s, spent_s in session.times}
    to_wall_s = time.time() - time.perf_counter()
    journal = world.journal
    for entry in journal.ticks.since(journal.ticks.end - TICKS_KEPT):
        heading = f"tick {entry.tick}"
        if entry.tick in times:
            began_s, spent_s = times[entry.tick]
            heading += f"  {_time_of_day(began_s + to_wall_s)}  {spent_s * 1e3:.2f} ms"
        lines += [heading, *_lines(entry.orders, entry.outcomes, entry.events)]
    if session.attempted is not None:
        lines += [f"tick {journal.last.tick + 1}  did not end", *_lines(session.attempted)]
    return LastTicks(session.simulation.game.name, journal.last.tick, lines)


def keep(last: LastTicks, cause: str) -> Path | None:
    """Returns where, or None if the disk would not have it."""
    folder = game_folder(last.game) / "faults"
    heading = [f"The last ticks of {last.game}, oldest first. Times are UTC.", "", cause, ""]
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        for old in sorted(folder.glob("*.ticks.txt"))[: 1 - DUMPS_MAX]:
            old.unlink(missing_ok=True)
        seconds, nanoseconds = divmod(time.time_ns(), 10**9)
        stamp = time.strftime("%Y%m%d-%H%M%S", time.gmtime(seconds))
        path = folder / f"{stamp}.{nanoseconds // 1000:06}-{os.getpid()}.ticks.txt"
        path.write_text("\n".join([*heading, *last.lines, ""]), "utf-8", "backslashreplace")
        return path
    return None


def leave(session: "Session") -> None:
    """For `keep_what_was_left`. A kernel that has no ticks leaves its predecessor's."""
    if (last := last_ticks_of(session)).lines:
        with suppress(OSError):
            _left_path(session.link.plan).write_bytes(msgspec.msgpack.encode(last))


def keep_what_was_left(plan: Plan, cause: str, is_kernels: bool) -> Path | None:
    """A kernel that was killed outright left nothing, but its journal on disk has the orders."""
    last = None
    with suppress(OSError, msgspec.DecodeError):
        last = msgspec.msgpack.decode(_left_path(plan).read_bytes(), type=LastTicks)
    if not is_kernels and (folder := plan.settings.state or plan.scratch):
        with suppress(OSError, TickworkError):
            journalled = _journalled(Path(folder))
            if journalled and (last is None or journalled.tick > last.tick):
                last = journalled
    return keep(last, cause) if last else None


def _left_path(plan: Plan) -> Path:
    return folder_of(plan.address) / "last-ticks"


def _journalled(folder: Path) -> LastTicks | None:
    from tickwork.hosts.recordings.state_folder import (
        StateFolder,  # a supervisor has no kernel's code
    )

    state = StateFolder(folder, durable=False)
    try:
        if (journal := state.latest()) is None:
            return None
        stretch = journal.stretches[0]
        head = journal.keyframe(stretch, 0).head
        lines = [f"The kernel died. Its journal has the sources' orders since tick {head.tick}."]
        for position in range(max(stretch.end - TICKS_KEPT, 0), stretch.end):
            lines += [
                f"tick {head.tick + position + 1}",
                *_lines(journal.tick(stretch, position)[0]),
            ]
        return LastTicks(head.game, head.tick + stretch.end, lines)
    finally:
        state.close()


def _time_of_day(wall_s: float) -> str:
    return f"{time.strftime('%H:%M:%S', time.gmtime(wall_s))}.{int(wall_s % 1 * 1000):03}"


def _lines(
    orders: Sequence[Order], outcomes: Sequence[Outcome] = (), events: Sequence[Event] = ()
) -> list[str]:
    """Refusals come first where there is no room for every order."""
    refused = {index: each.refused for index, each in enumerate(outcomes) if each.refused}
    chosen = [*dict.fromkeys([*refused, *range(min(len(orders), _LINES_A_TICK_MAX))])]
    lines = []
    for index in sorted(chosen[:_LINES_A_TICK_MAX]):
        fields = msgspec.structs.asdict(order := orders[index])
        giver = f" by {by}" if (by := fields.pop("by")) else ""
        lines.append(f"  order    {type(order).__name__}{giver} {brief(fields)}")
        if index in refused:
            lines.append(f"  refused  {refused[index]}")
    lines += [f"  event    {each.name} {brief(each.data)}" for each in events[:_LINES_A_TICK_MAX]]
    for kind, count in (("orders", len(orders)), ("events", len(events))):
        if count > _LINES_A_TICK_MAX:
            lines.append(f"  and {count - _LINES_A_TICK_MAX} more {kind}")
    return [one_line(line) for line in lines]


def one_line(line: str) -> str:
    """Players' text must not pass for a line of its own."""
    return escaped(line if len(line) <= _LETTERS_MAX else f"{line[:_LETTERS_MAX]}...")


def brief(value: Any, depth: int = 4) -> str:
    """In a time that does not grow with the value, since an order may hold whole columns."""
    if isinstance(value, Struct):
        value = msgspec.structs.asdict(value)
    if isinstance(value, bytes | memoryview):
        return f"<{len(value)} bytes>"
    if isinstance(value, dict):
        items = (f"{key}: {brief(each, depth - 1)}" for key, each in value.items())
        return f"{{{_some(items, len(value), depth)}}}"
    if isinstance(value, list | tuple):
        return f"[{_some((brief(each, depth - 1) for each in value), len(value), depth)}]"
    return repr(value[:_LETTERS_MAX] if isinstance(value, str) else value)


def _some(texts: Iterable[str], count: int, depth: int) -> str:
    shown = list(islice(texts, _ITEMS_MAX if depth else 0))
    return ", ".join(shown + ["..."] * (count > len(shown)))
