"""One tick as each member sees it."""

from functools import partial

import numpy as np

from tickwork.content.rules.catalog import Cell
from tickwork.hosts.net.authority import ruled, wire
from tickwork.hosts.net.authority.census import Census, Stock
from tickwork.hosts.net.authority.labels import Labels
from tickwork.hosts.net.authority.plan import Plan
from tickwork.hosts.net.authority.ruled import RulesCensus
from tickwork.hosts.net.authority.scripted import SharedScript
from tickwork.hosts.net.authority.seeing import Seeing
from tickwork.hosts.net.authority.states import SharedStates, input_blob
from tickwork.hosts.net.authority.wire import Contents, Heading, Shape
from tickwork.kernel.plain import pack
from tickwork.kernel.systems.rules.rows import FACE_DOWN, OWN
from tickwork.kernel.systems.rules.running import running_of
from tickwork.kernel.world import World
from tickwork.messages.errors import ProtocolError

_COUNT = ruled.INSTANCE_WORDS + Cell.COUNT


def shape_of(plan: Plan, name: str) -> Shape:
    if not name.startswith("#"):
        layout = plan.layout_named(name)
        return layout.width, layout.text_columns
    widths = ruled.facts_of(plan.game.catalog).widths if plan.game.catalog else {}
    if name not in widths:
        raise ProtocolError(f"a view has the sheet {name!r:.80}, which the rules never make")
    return widths[name], []


class Moment:
    """The work that all members share. Make and use it while the world is only being read."""

    def __init__(self, world: World, plan: Plan, before: "Moment | None") -> None:
        self.census, self.rules = Census(world, plan), None
        if plan.game.catalog and (running := running_of(world)).anchor:
            self.rules = RulesCensus(running, self.census, before.rules if before else None)
        self.census.take_stock()
        self._seeing = Seeing(plan, self.census, self.rules)
        self._states, self._script = SharedStates(plan, self.census), None
        if plan.script_fields and (store := world.stores.get(wire.SCRIPT)) and store.tables:
            self._script = SharedScript(store.tables, plan.script_fields)

    def contents(self, heading: Heading, player: int | None, labels: Labels) -> Contents:
        """The labels are brought up to this tick."""
        levels = self._seeing.levels(player)
        labels.follow(self.census, self.rules, levels)
        view, codes = Contents(heading), labels.codes
        for stock in self.census.stocks:
            if len(picked := _picked(stock, codes)):
                view.sheets[stock.name] = rows = stock.sheet(picked, labels.by_place)
                for column, tuples in stock.tuples.items():
                    rows[:, column] = [self._tuple_word(each, labels) for each in tuples[picked]]
        view.blobs = self._states.blobs(player, labels.by_place)
        if self._script:
            view.blobs[wire.SCRIPT] = self._script.blob(partial(self._label, labels))
        if player is not None:
            view.blobs[wire.OWN] = labels.labels[labels.is_own].tobytes()
            view.blobs[wire.INPUT] = input_blob(self.census.world.input[player])
        if rules := self.rules:
            view.sheets[ruled.ACTORS] = _actors(rules, labels, codes, levels)
            self._add_instances(view, rules, labels, levels)
            now, current = rules.running.machine.tables.now, int(labels.by_place[rules.current])
            view.blobs[wire.RULES] = pack((now, current))
        return view

    def _label(self, labels: Labels, entity_id: int) -> int:
        return int(labels.by_place[self.census.place(entity_id)])

    def _tuple_word(self, ids: tuple[int, ...], labels: Labels) -> int:
        return self.census.word([self._label(labels, each) for each in ids])

    def _add_instances(
        self, view: Contents, rules: RulesCensus, labels: Labels, levels: np.ndarray
    ) -> None:
        for stock, activations in rules.instance_stocks:
            if len(picked := _picked(stock, labels.instances)):
                view.sheets[stock.name] = rows = stock.sheet(picked, labels.by_place)
                pairs = () if activations is None else activations[picked].tolist()
                for row, (origin, count) in enumerate(pairs):
                    if origin and levels[self.census.place(origin)] != OWN:
                        rows[row, _COUNT] = labels.foreign_count(origin, count)
        if len(rules.member_places) and len(members := _members(rules, labels)):
            view.sheets[ruled.MEMBERS] = members


def _picked(stock: Stock, codes: np.ndarray) -> np.ndarray:
    rows = stock.rows.take(codes)
    picked: np.ndarray = rows[rows >= 0]
    return picked


def _actors(
    rules: RulesCensus, labels: Labels, codes: np.ndarray, levels: np.ndarray
) -> np.ndarray:
    """A face-down item is only counted. With a label, it could be followed through a shuffle."""
    rows = rules.actor_stock.sheet(_picked(rules.actor_stock, codes), labels.by_place)
    if len(rules.items):
        keepers = labels.by_place.take(rules.keepers)
        is_counted = (levels.take(rules.items) == FACE_DOWN) & (keepers != 0)
        places = rows[:, 0].searchsorted(keepers[is_counted]), rules.piles[is_counted]
        np.add.at(rows[:, rules.facts.piles], places, 1)
    return rows


def _members(rules: RulesCensus, labels: Labels) -> np.ndarray:
    members = rules.packed.members
    numbers = labels.by_place.take(members["instance"] + (rules.first_instance - 1))
    actors = labels.by_place.take(rules.member_places)
    told = np.flatnonzero((numbers != 0) & (actors != 0))
    told = told[numbers[told].argsort(kind="stable")]
    ranks = np.arange(len(told)) - numbers[told].searchsorted(numbers[told])
    keys = numbers[told] << ruled.MEMBER_SHIFT | ranks
    return np.column_stack((keys, members["role"][told], actors[told]))
