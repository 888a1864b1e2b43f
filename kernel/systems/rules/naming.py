"""The rules' stored state as plain values under their names, for comparing two worlds."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

from tickwork.content.rules.catalog import STEP_TAGS_MAX, Happening, Scope
from tickwork.content.rules.operations import FOREVER, Role
from tickwork.kernel.systems.rules.stored import WORDS, Packed, legend_in
from tickwork.messages.num import RAW_MAX, Num

_ACTOR_CELLS = frozenset(("ORIGIN", "TARGET", "ITEM"))
_PLAIN_CELLS = frozenset(("COUNT", "FLAGS", "HELD_BY"))


def named_state(
    tables: Mapping[int, bytes], word: Callable[[str], Any], entity: Callable[[int], Any]
) -> dict[Any, Any]:
    """`word` marks text that is no string, and `entity` names an id."""
    return _Naming(tables, word, entity).whole()


def _rows(table: Any) -> list[dict[str, Any]]:
    return [dict(zip(table.dtype.names, row, strict=True)) for row in table.tolist()]


class _Naming:
    def __init__(
        self, tables: Mapping[int, bytes], word: Callable[[str], Any], entity: Callable[[int], Any]
    ) -> None:
        self._legend = legend_in(tables)
        self._words = Packed.of(tables[WORDS], self._legend)
        self._word, self._entity = word, entity

    def whole(self) -> dict[Any, Any]:
        """What is likely a cause comes before the counters that follow from it."""
        words, legend, [head] = self._words, self._legend, _rows(self._words.head)
        actors = [self._actor(row, actor) for row, actor in enumerate(_rows(words.actors))]
        numbers = self._add_instances(actors)
        return {
            "now": head["now"],
            **dict(zip(map(self._entity, words.actors["id"].tolist()), actors, strict=True)),
            "turn": self._actor_named(head["current"]),
            "streams": dict(zip(legend.streams, _rows(words.streams), strict=True)),
            "journal": dict(
                enumerate(map(self._event, _rows(words.events)), head["events_before"] + 1)
            ),
            "instances": numbers,
            "counters": {name: head[name] for name in ("serial", "events_before", "advanced")},
            "declared": {
                name: dict.fromkeys(getattr(legend, name), self._word("present"))
                for name in ("definitions", "pools", "links", "piles", "tags", "events", "commands")
            },
        }

    def _number(self, raw: int) -> Any:
        return self._word("forever" if raw == FOREVER else str(Num.from_raw(max(raw, -RAW_MAX))))

    def _actor_named(self, actor: int) -> Any:
        return self._entity(actor) if actor else self._word("none")

    def _actor(self, row: int, actor: dict[str, int]) -> dict[str, Any]:
        legend, words = self._legend, self._words
        amounts = map(self._number, words.amounts[row, 1:].tolist())
        links = map(self._actor_named, words.links[row, 1:].tolist())
        return {
            "archetype": legend.definitions[actor["definition"]],
            "pools": dict(zip(legend.pools[1:], amounts, strict=True)),
            "links": dict(zip(legend.links[1:], links, strict=True)),
            "holds": {},
            **{
                name: self._number(actor[name]) for name in ("x", "y", "from_x", "from_y", "player")
            },
            "keeper": self._actor_named(actor["keeper"]),
            "pile": legend.piles[actor["pile"]],
            "placed": bool(actor["placed"]),
            "rank_in_pile": actor["order"],
            "activations": actor["count"],
        }

    def _add_instances(self, actors: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """It gives their order and numbers, which one missing instance changes for all after it."""
        words, legend, told, numbers = self._words, self._legend, [], []
        seen: Counter[tuple[int, str]] = Counter()
        for held, start in zip(_rows(words.instances), words.cell_starts(legend), strict=True):
            name, cells = legend.definitions[held["definition"]], legend.cells[held["definition"]]
            seen[held["holder"], name] += 1
            label = f"{name} {count}" if (count := seen[held["holder"], name]) > 1 else name
            values = words.cells[start : start + len(cells)].tolist()
            told.append(self._instance(held) | dict(map(self._cell, cells, values)))
            actors[held["holder"] - 1]["holds"][label] = told[-1]
            numbers.append({"of": name, "number": held["number"], "cause": held["cause"]})
        for instance, role, actor in words.members.tolist():
            told[instance - 1].setdefault(Role(role).name.lower(), []).append(self._entity(actor))
        return numbers

    def _instance(self, held: dict[str, int]) -> dict[str, Any]:
        counts = f"{self._legend.events[held['counts']]} {Scope(held['scope']).name.lower()}"
        return {
            **{name: self._number(held[name]) for name in ("stacks", "length", "elapsed")},
            "source": self._actor_named(held["source"]),
            "counts": self._word(counts if held["counts"] else "ticks"),
        }

    def _cell(self, cell: tuple[str, str], value: int) -> tuple[str, Any]:
        name, kind = cell
        if kind == "actor" or name in _ACTOR_CELLS:
            return name, self._actor_named(value)
        if kind == "tag":
            return name, self._legend.tags[value]
        if name == "CARRIED":
            return name, self._carried(value)
        return name, value if name in _PLAIN_CELLS else self._number(value)

    def _carried(self, bits: int) -> str:
        carried = enumerate(self._legend.carried)
        return ", ".join(self._legend.tags[tag] for bit, tag in carried if bits >> bit & 1)

    def _event(self, event: dict[str, Any]) -> dict[str, Any]:
        legend, kind, name = self._legend, event["kind"], event["name"]
        names = {Happening.Moved: legend.piles, Happening.Request: legend.commands}
        tags = (event["tags"] >> 16 * place & 0xFFFF for place in range(STEP_TAGS_MAX))
        return {
            **event,
            "kind": legend.events[kind],
            "name": legend.definitions[-name] if name <= 0 else names.get(kind, legend.pools)[name],
            "tags": ", ".join(legend.tags[tag] for tag in tags if tag),
            "carried": self._carried(event["carried"]),
            **{key: self._actor_named(event[key]) for key in ("subject", "source", "origin")},
            **{key: self._number(event[key]) for key in ("amount", "x", "y")},
            **{key: legend.definitions[event[key]] for key in ("by", "ability")},
        }
