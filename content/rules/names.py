"""Numbering all that the files declare. Each list is sorted, so no order of text shows in it."""

from collections import defaultdict
from typing import NamedTuple

from tickwork.content.rules.catalog import CARRIED_MAX, TAGS_MAX, Happening, Pile, Pool, Stat
from tickwork.content.rules.functions import FUNCTIONS
from tickwork.content.rules.program import Program
from tickwork.content.rules.readings import RESERVED
from tickwork.content.rules.syntax import NESTING_MAX, Mistake, Node, noting
from tickwork.content.rules.values import Type

WORLD_NAME = "World"
_TRAITS = {
    "tag": ("carried",),
    "link": ("allegiance",),
    "pile": ("grants", "shown"),
    "stat": ("=", "min", "max"),
    "pool": ("max", "start", "damage", "hidden"),
}
# These have names of their own. To declare one twice does no harm.
_LISTED = ("event", "fact", "command", "stream", "emit")


class Declared(NamedTuple):
    name: Node
    traits: dict[str, Node]


class Declarations:
    def __init__(self, nodes: list[Node], program: Program) -> None:
        self._program = program
        self._taken: dict[str, tuple[str, Node]] = {}
        # By keyword, and then by name.
        self.found: dict[str, dict[str, Declared]] = defaultdict(dict)
        self.definitions: dict[str, Node] = {}
        # The world's own rules, beats and settings.
        self.rest: list[Node] = []
        for node in nodes:
            with noting(program.mistakes):
                self._add(node)
        self._number()

    def _add(self, node: Node) -> None:
        keyword = node.words[0]
        if node.kind == "declaration":
            traits = node.operands(*_TRAITS.get(keyword, ()))
            for name in node.parts:
                self._declare(keyword, name, traits)
        elif node.kind == "definition":
            self._take(node.words[1], keyword, node)
            self.definitions[node.words[1]] = node
        elif node.kind == "macro":
            self._take(node.words[1], keyword, node)
            self._program.macros[node.words[1]] = node
            _check_macro(node)
        else:
            self.rest.append(node)

    def _declare(self, keyword: str, node: Node, traits: dict[str, Node]) -> None:
        parts = node.written.replace(" ", "").split(".")
        if len(parts) > (NESTING_MAX if keyword == "tag" else 1):
            raise Mistake(f"only a tag's name can have dots, and fewer than {NESTING_MAX}.", node)
        if keyword not in _LISTED:
            self._take(parts[0], keyword, node)
        found = self.found[keyword]
        for length in range(1, len(parts)):
            found.setdefault(".".join(parts[:length]), Declared(node, {}))
        earlier = found.get(name := ".".join(parts))
        found[name] = Declared(node, earlier.traits | traits if earlier else traits)

    def _take(self, name: str, keyword: str, node: Node) -> None:
        if name in RESERVED or name == WORLD_NAME:
            raise Mistake(f"`{name}` is the language's own name. Choose another.", node)
        other, first = self._taken.setdefault(name, (keyword, node))
        if first is not node and not keyword == other == "tag":
            raise Mistake(f"{name} is already the {other} at {first.site}. Rename one.", node)

    def _number(self) -> None:
        program, found = self._program, self.found
        catalog = program.catalog
        catalog.tags += sorted(found["tag"], key=lambda name: name.split("."))
        catalog.links += sorted(found["link"] | found["global"])
        catalog.stats += map(Stat, sorted(found["stat"]))
        catalog.pools += map(Pool, sorted(found["pool"]))
        catalog.piles += map(Pile, sorted(found["pile"]))
        catalog.events += [*Happening.__members__]
        catalog.events += sorted(found["event"].keys() - Happening.__members__.keys())
        catalog.facts += sorted(found["fact"])
        catalog.commands += sorted(found["command"])
        catalog.streams += sorted(found["stream"].keys() - {"main"})
        for type, names in (
            (Type.TAG, catalog.tags),
            (Type.LINK, catalog.links),
            (Type.STAT, [each.name for each in catalog.stats]),
            (Type.POOL, [each.name for each in catalog.pools]),
            (Type.PILE, [each.name for each in catalog.piles]),
        ):
            program.names |= {name: (type, place) for name, place in places(names).items()}
        for name in sorted(found["global"]):
            program.names[name] = Type.GLOBAL, program.names[name][1]
            catalog.globals.append(program.names[name][1])
        program.places["event"] = places(catalog.events)
        program.places["fact"] = places(catalog.facts)
        program.places["command"] = places(catalog.commands)
        program.places["stream"] = places(catalog.streams)
        catalog.carried = self._marked("tag", "carried", CARRIED_MAX)
        catalog.allegiance = sum(self._marked("link", "allegiance", 1))
        catalog.damage_pool = sum(self._marked("pool", "damage", 1))
        self._check_lists()

    def _marked(self, keyword: str, trait: str, most: int) -> list[int]:
        marked = {name: each for name, each in self.found[keyword].items() if trait in each.traits}
        if len(marked) > most:
            message = f"only {most} of the {keyword}s can be `{trait}`, and {len(marked)} are."
            self._program.mistakes.append(Mistake(message, [*marked.values()][most].name))
        return sorted(self._program.names[name][1] for name in marked)[:most]

    def _check_lists(self) -> None:
        mistakes, tags = self._program.mistakes, self.found["tag"]
        if len(tags) > TAGS_MAX:
            message = f"there are over {TAGS_MAX:,} tags, which is the limit. Use fewer."
            mistakes.append(Mistake(message, [*tags.values()][TAGS_MAX].name))
        for name in sorted(self.found["event"].keys() & Happening.__members__.keys()):
            message = f"{name} is a built-in event. Choose another name, or leave this out."
            mistakes.append(Mistake(message, self.found["event"][name].name))


def places(names: list[str]) -> dict[str, int]:
    return {name: place for place, name in enumerate(names) if name}


def _check_macro(macro: Node) -> None:
    keyword, name = macro.words[:2]
    if keyword == "define" and name in FUNCTIONS:
        raise Mistake(f"{name} is a built-in function. Choose another name.", macro)
    listing, seen = macro.part("parameters"), set()
    for parameter in listing.parts if listing else ():
        parameter.options("=")
        if (word := parameter.words[0]) in seen or word in RESERVED - {"source", "target"}:
            raise Mistake(f"the name `{word}` is taken here. Choose another.", parameter)
        seen.add(word)
