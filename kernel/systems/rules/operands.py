"""The parts that orders share, as the interpreter takes them."""

from collections.abc import Mapping
from typing import Any

from tickwork.content.rules.catalog import STEP_TAGS_MAX, Definition, Scope, Variable, packed
from tickwork.content.rules.operations import FOREVER
from tickwork.kernel.entity import Entities
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.rules.asking import Asking, Gone, number, whole
from tickwork.kernel.systems.rules.holdings import title_of
from tickwork.kernel.systems.rules.names import EFFECT_KINDS, Named, is_under
from tickwork.kernel.systems.rules.orders import Lasting
from tickwork.kernel.systems.rules.results import Reason
from tickwork.kernel.systems.rules.wording import Declined
from tickwork.messages.errors import suggest
from tickwork.messages.num import SCALE

STACKS_MAX = 10**9
LIST_MAX = 4096
_SCOPES = Named("scope", zip(("of holder", "by holder", "anyone"), Scope, strict=True))


def listed(values: Any, what: str) -> Any:
    if not isinstance(values, list | tuple | Entities) or len(values) > LIST_MAX:
        raise WorldError(f"{what} is a list of at most {LIST_MAX}, not {values!r:.80}")
    return values


def by_name(values: Any, what: str) -> list[tuple[str, Any]]:
    """Sorted, since a dict's order is the sender's whim."""
    if not isinstance(values, Mapping) or not all(type(name) is str for name in values):
        raise WorldError(f"{what} is a dict of names, not {values!r:.80}")
    return sorted(values.items())


def stacks_of(stacks: object, least: int = 0) -> int:
    return whole(stacks, "stacks", least, STACKS_MAX) * SCALE


def tags_of(ask: Asking, tags: Any) -> int:
    names = [tags] if isinstance(tags, str) else listed(tags, "tags")
    if len(names) > STEP_TAGS_MAX:
        raise WorldError(f"an order has {STEP_TAGS_MAX} tags at most, and this has {len(names)}")
    return packed([ask.names.tag(name) for name in names])


def lifetime_of(ask: Asking, lasts: Any) -> tuple[int, int, int]:
    """Its length, the event that it counts, and whose."""
    life = lasts if isinstance(lasts, Lasting) else Lasting(lasts)
    is_endless = life.count is None or life.count == float("inf")
    length = FOREVER if is_endless else number(life.count, "a time")
    if length < 0:
        raise WorldError(f"a time cannot be negative, as {life.count} is")
    return length, ask.names.event(life.event) if life.event else 0, int(_SCOPES(life.scope))


def effect_numbered(ask: Asking, given: object) -> int:
    instance, held = whole(given, "an instance"), ask.tables.instances[: ask.tables.instances_end]
    found = held["definition"][(held["number"] == instance) & (held["traits"] != 0)].tolist()
    if not found or ask.catalog.definitions[found[0]].kind not in EFFECT_KINDS:
        raise Gone
    return instance


def given_to(ask: Asking, own: Definition, values: Any, giver: str = "") -> list[int]:
    """A property and its value in turn. With a `giver`, only those that it is to give."""
    if type(values) is dict and not values:
        return []
    names = ask.catalog.properties
    taken = {names[each.name]: each for each in own.variables if giver in ("", each.taken_by)}
    words = []
    for name, value in by_name(values, "properties" if giver else "vars"):
        if name not in taken:
            remedy = suggest(name, taken)
            raise Declined(Reason.BadProperty, f"{title_of(own)} takes no {name!r:.80}. {remedy}")
        words += [taken[name].name, _word(ask, name, taken[name], value)]
    return words


def _word(ask: Asking, name: str, variable: Variable, value: Any) -> int:
    if variable.type == "number":
        return number(value, name)
    if variable.type == "actor":
        return ask.optional(value)
    under = ask.catalog.tags[variable.under]
    allowed = [tag for tag in ask.names.tag if not under or is_under(tag, under)]
    if type(value) is not str or value not in allowed:
        remedy = suggest(value, allowed)
        raise Declined(Reason.BadProperty, f"{name} cannot be {value!r:.80}. {remedy}")
    return ask.names.tag[value]
