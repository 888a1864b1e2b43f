"""A script's questions about the rules, which `tw.Rules` answers. Answers go packed, in batches."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from math import inf
from traceback import extract_tb
from typing import Any

from tickwork.content.rules.operations import FAR
from tickwork.kernel.entity import Entity
from tickwork.kernel.errors import WorldError
from tickwork.kernel.plain import from_plain, pack, unpack
from tickwork.kernel.systems.rules.asking import Asking
from tickwork.kernel.systems.rules.draft import ShortOfIds, draft_of
from tickwork.kernel.systems.rules.faults import RuleFault
from tickwork.kernel.systems.rules.for_scripts import for_script, packed
from tickwork.kernel.systems.rules.handle import READS, Rules
from tickwork.kernel.systems.rules.results import Entry
from tickwork.kernel.systems.rules.running import running_of
from tickwork.kernel.systems.rules.scripted import PASSED_EVENT, typed_order
from tickwork.kernel.systems.rules.telling import entry_of, numbered
from tickwork.kernel.world import World
from tickwork.messages.errors import TickworkError
from tickwork.messages.num import Num

# A script makes a table of each row, so a crowd's tick comes in pages.
ROWS_PER_PAGE = 1024


def _ask(
    world: World, known: int = 0, steps: Sequence[bytes] = (), questions: Sequence[bytes] = ()
) -> dict[str, Any]:
    """`steps` follow the `known` that were sent before. What the last one did is `told`."""
    draft, told = draft_of(world), None
    if not draft.go_back(known):
        return {"is_stale": True}
    try:
        for step in steps:
            told = draft.take(step)
    except Exception as error:
        draft.go_back(0)
        is_short = isinstance(error, ShortOfIds)
        return {"ids_needed": error.args[0]} if is_short else {"problem": _words(error)}
    with draft.entered(), _without_hindsight(world):
        answers = [_answer(world, question) for question in questions]
    return {"answers": answers} if questions else {"told": packed(told)}


@contextmanager
def _without_hindsight(world: World) -> Iterator[None]:
    """What a script reads decides its orders, so it must be the same after a load."""
    running = running_of(world)
    running.has_hindsight = False
    try:
        yield
    finally:
        running.has_hindsight = True


def _answer(world: World, question: bytes) -> bytes:
    """A list of the value, or of nothing and what is wrong. One mistake spoils no other answer."""
    try:
        name, arguments, options, side, sees = from_plain(unpack(question), world)
        rules = Rules(world).seen_by(side, sees) if side else Rules(world)
        if name in _ADAPTED:
            return packed([_ADAPTED[name](rules, *arguments, **options or {})])
        if name not in READS:
            raise WorldError(f"the rules have no read {name!r:.80}")
        found = getattr(rules, name)
        return packed([found(*arguments, **options or {}) if callable(found) else found])
    except Exception as error:
        return pack([None, _words(error)])


def _words(error: Exception) -> str:
    """Even a slip in one of the game's facts must not end the kernel."""
    if isinstance(error, RuleFault):
        return f"the rules faulted: {error}"
    if isinstance(error, TickworkError):
        return str(error)
    frame = extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} (in {frame.name}, line {frame.lineno})"


def _of_order(name: str) -> Callable[..., Any]:
    def preview(rules: Rules, order: str, given: Any, **options: Any) -> Any:
        return getattr(rules, name)(typed_order(rules.world, order, given), **options)

    return preview


def _entry(given: Any) -> Entry:
    if not isinstance(given, dict) or not {"number", "kind", "amount"} <= given.keys():
        raise WorldError("that is not a row of the journal")
    row: dict[str, Any] = {each.name: given.get(each.name) for each in fields(Entry)}
    row["amount"] = Num(row["amount"])
    return Entry(**row)


def _why(rules: Rules, entry: Any, among: list[Any] | None) -> list[str]:
    return rules.why(_entry(entry), None if among is None else list(map(_entry, among)))


def _around(name: str) -> Callable[..., Any]:
    def search(
        rules: Rules, place: Any, radius: Any, having: Any, among: list[Entity] | None = None
    ) -> Any:
        reach = Num.from_raw(FAR) if radius in (None, inf) else radius
        where = None if among is None else set(among).__contains__
        return getattr(rules, name)(place, reach, having or "", where)

    return search


def _get_many(rules: Rules, actors: list[Entity], names: list[str], most: bool = False) -> Any:
    return [rules.values(actors, name, most=most) for name in names]


def _heard(
    world: World, anchor: Entity | None = None, since: int = 0, kinds: Sequence[str] | None = None
) -> dict[str, Any]:
    """A page of the world's own rows. `since` counts only if the rules are still `anchor`'s."""
    ask = Asking(world)
    wanted = None if kinds is None else set(_kinds(world, kinds))
    since = since if anchor and anchor.id == ask.running.anchor else 1
    first, events = ask.running.events_since(since)
    if passed := _passed(world, since, first):
        rows = [row for kind, row in passed.values() if kinds is None or kind in kinds]
        following = max(passed) + 1
    else:
        page = numbered(first, events[:ROWS_PER_PAGE])
        rows = [packed(entry_of(ask, row)) for row in page if wanted is None or row.kind in wanted]
        following = first + len(page)
    is_last = following >= ask.running.next_event
    return {"rows": rows, "next": following, "is_last": is_last} | _end(world)


def _kinds(world: World, kinds: Sequence[str]) -> list[int]:
    return list(map(Asking(world).names.event, kinds))


def _passed(world: World, since: int, first_kept: int) -> dict[int, list[Any]]:
    """By number, a page of those that the script's own advance took out of the state."""
    found: dict[int, list[Any]] = {}
    for event in world.events(PASSED_EVENT) if since < first_kept else ():
        found |= enumerate(event["rows"], event["first"])
    numbers = sorted(number for number in found if since <= number < first_kept)
    return {number: found[number] for number in numbers[:ROWS_PER_PAGE]}


def _end(world: World) -> dict[str, Any]:
    """Which rules these are, where their journal ends, and the level of their scene."""
    running = running_of(world)
    if not running.anchor:
        return {}
    anchor = world.entity(running.anchor)
    return {"anchor": anchor, "ending": running.next_event, "level": running.host.level()}


def _sorts(world: World, keeps: bool | None = None) -> bytes:
    """Asking keeps them too, as a kernel that has restarted was never told to."""
    rules = Rules(world)
    rules.keep_sorts(keeps is not False)
    sorts = rules.sorts() if keeps is None else []
    return pack([for_script(each) | {"lines": each.lines()} for each in sorts])


_ADAPTED: dict[str, Callable[..., Any]] = {
    **{name: _of_order(name) for name in ("check", "price", "forecast")},
    **{name: _around(name) for name in ("within", "nearest")},
    "exact": lambda rules, actor, name: str(rules.get(actor, name)),
    "describe": lambda rules, entry: rules.describe(_entry(entry)),
    "why": _why,
    "get_many": _get_many,
}
ANSWERS = {"ask": _ask, "heard": _heard, "kinds": _kinds, "end": _end, "sorts": _sorts}
