"""A catalog's names, looked up with a suggestion for one that it lacks."""

from collections.abc import Iterable
from itertools import islice, takewhile
from weakref import WeakKeyDictionary

from tickwork.content.rules.catalog import STEP_TAGS_MAX, WORLD, Catalog, Happening, Kind, Rule
from tickwork.content.rules.operations import Op
from tickwork.kernel.errors import WorldError
from tickwork.messages.errors import suggest

EFFECT_KINDS = (Kind.EFFECT, Kind.COOLDOWN, Kind.CHOICE)
_NAMES: "WeakKeyDictionary[Catalog, Names]" = WeakKeyDictionary()


class Named(dict[str, int]):
    """The names of one sort, each to its place."""

    def __init__(self, sort: str, places: Iterable[tuple[str, int]]) -> None:
        super().__init__((name, place) for name, place in places if name)
        self.sort = sort

    def __call__(self, name: str) -> int:
        try:
            return self[name]
        except (KeyError, TypeError):
            remedy = suggest(name, self)
            raise WorldError(f"the rules have no {self.sort} {name!r:.80}. {remedy}") from None


def _listed(sort: str, names: Iterable[str], start: int = 1) -> Named:
    return Named(sort, ((name, place) for place, name in enumerate(names) if place >= start))


class Names:
    def __init__(self, catalog: Catalog) -> None:
        def defined(sort: str, *kinds: Kind) -> Named:
            places = list(enumerate(catalog.definitions))[2:]
            return Named(sort, ((each.name, at) for at, each in places if each.kind in kinds))

        self.stat = _listed("stat", (each.name for each in catalog.stats))
        self.pool = _listed("pool", (each.name for each in catalog.pools))
        self.pile = _listed("pile", (each.name for each in catalog.piles))
        self.value = Named("stat, pool or pile", (self.stat | self.pool | self.pile).items())
        self.tag, self.event = _listed("tag", catalog.tags), _listed("event", catalog.events)
        self.stream = _listed("stream", catalog.streams, 0)
        self.property = _listed("property", catalog.properties)
        links = _listed("link", catalog.links).items()
        self.link = Named("link", (pair for pair in links if pair[1] not in catalog.globals))
        self.global_link = Named("global", (pair for pair in links if pair[1] in catalog.globals))
        self.definition = defined("definition", *Kind)
        self.archetype = defined("archetype", Kind.ARCHETYPE)
        self.ability, self.table = defined("ability", Kind.ABILITY), defined("table", Kind.TABLE)
        self.effect = defined("effect", *EFFECT_KINDS)
        negated = ((name, -place) for name, place in self.definition.items())
        self.mark = Named("tag, archetype, effect or ability", (*self.tag.items(), *negated))
        # It is no mark, but whatever `archetype` answers can be asked about.
        self.definition[catalog.definitions[WORLD].name] = WORLD

        # By definition.
        self.tags_of = [
            tuple(dict.fromkeys(catalog.tags[mark] for mark in each.marks if mark > 0))
            for each in catalog.definitions
        ]
        self.countering = frozenset(
            place
            for place, each in enumerate(catalog.definitions)
            if any(_may_counter(catalog, rule) for rule in each.rules)
        )
        self.may_hold = any(each.holds for each in catalog.definitions)
        self.given = frozenset(effect for each in catalog.definitions for effect in each.gives)


def _may_counter(catalog: Catalog, rule: Rule) -> bool:
    if not (rule.is_before and rule.event in (Happening.Activate, Happening.Held)):
        return False
    ops = (op for op, _ in islice(catalog.code, (rule.steps >> 1) + 1, None))
    return Op.REFUSE in takewhile(lambda op: op != Op.ENTER, ops)


def names_of(catalog: Catalog) -> Names:
    names = _NAMES.get(catalog)
    return names or _NAMES.setdefault(catalog, Names(catalog))


def tags_among(catalog: Catalog, packed: int, carried: int) -> list[str]:
    """The names of a step's tags, and then of those that were carried to it."""
    own = (packed >> 16 * place & 0xFFFF for place in range(STEP_TAGS_MAX) if packed)
    passed = (tag for bit, tag in enumerate(catalog.carried) if carried >> bit & 1)
    return [catalog.tags[tag] for tag in (*own, *passed) if tag]


def is_under(tag: str, ancestor: str) -> bool:
    return tag == ancestor or tag.startswith(f"{ancestor}.")
