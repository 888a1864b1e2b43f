"""`Sighted`: whose side the kit is on, and whom that side sees."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np

from tickwork.content.rules.catalog import Definition
from tickwork.content.rules.operations import Op
from tickwork.kernel.entity import Entity
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.net.roster import seat_count
from tickwork.kernel.systems.rules.asking import Asking, point
from tickwork.kernel.systems.rules.handle import Rules, View
from tickwork.kernel.systems.rules.names import names_of
from tickwork.kernel.systems.rules.running import running_of
from tickwork.kernel.world import World
from tickwork.messages.num import SCALE, raw_of

Sees = Callable[[Entity], object] | Iterable[Entity] | None


class Sighted:
    def __init__(
        self, world: World, side: Entity | None = None, player: int = 0, sees: Sees = None
    ) -> None:
        if type(player) is not int or not 0 <= player < world.blueprint.players:
            raise WorldError(f"this game's players count from 0, and it has no {player!r:.80}")
        self.world, self.player, rules = world, player, Rules(world)
        self.catalog = rules.catalog
        seat = rules.seated(player) if side is None else side
        self.side = rules.side(seat) if seat and rules.exists(seat) else None
        # The world's actor is on no side, and is told what a bystander is.
        viewer = self.side or rules.world_actor
        # Before the rules begin there is nothing to hide.
        self.view: Rules = rules.seen_by(viewer, sees) if viewer else rules

    @contextmanager
    def asking(self) -> Iterator[Asking]:
        """For many questions at the price of one. None of the game's code may run within it."""
        if isinstance(self.view, View):
            with self.view._looking(running_of(self.world)):
                yield Asking(self.world)
        else:
            yield Asking(self.world)

    def definition(self, name: str) -> Definition:
        return self.catalog.definitions[names_of(self.catalog).definition(name)]

    def sees(self, actor: Entity | None) -> bool:
        """Whether the side sees that actor. False for None."""
        return actor is not None and self.view.exists(actor)

    def owns(self, actor: Entity | None) -> bool:
        """In a game for one with no seat, every actor is the player's."""
        if actor is None or not self.sees(actor):
            return False
        if self.side is None:
            return seat_count(self.world) == 1 and self.view.player(actor) is None
        return not self.is_foe(actor)

    def is_foe(self, actor: Entity) -> bool:
        with self.asking() as ask:
            return self.side is not None and not ask.is_own(actor.id)

    def near(self, place: tuple[float, float], radius: float) -> Iterator[tuple[float, Entity]]:
        """Those that it sees there, each with its distance, from the nearest."""
        if max(abs(place[0]), abs(place[1]), radius) < 1e9:
            with self.asking() as ask:
                centre = point(place)
                found = ask.machine.call_list(Op.WITHIN, 0, centre, raw_of(radius))
                ids, apart = by_distance(ask, found, centre)
            for number, distance in zip(ids, apart.tolist(), strict=True):
                yield distance / SCALE, Entity(self.world, number)

    @cached_property
    def damage_pool(self) -> str:
        return self.catalog.pools[self.catalog.damage_pool].name

    @cached_property
    def bound_keys(self) -> set[str]:
        return {binding.key for binding in self.world.blueprint.bindings}

    @cached_property
    def bound_pads(self) -> set[str]:
        return {each.pad for each in self.world.blueprint.bindings if each.player == self.player}


def by_distance(ask: Asking, ids: list[int], centre: tuple[int, int]) -> tuple[list[int], Any]:
    """The older comes first on a tie, and those that stand nowhere last."""
    actors = ask.tables.actors[: ask.tables.actors_end]
    if len(ids) < 16:
        rows = np.array([ask.call(Op.ROW_OF, each) for each in ids], np.int64)
    else:
        rows = np.flatnonzero(np.isin(actors["id"], ids) & (actors["life"] != 0))
    rows = rows[actors["definition"][rows] != 0]
    apart = np.hypot(actors["x"][rows] - centre[0], actors["y"][rows] - centre[1])
    apart[actors["placed"][rows] == 0] = np.inf
    order = np.argsort(apart, kind="stable")
    return actors["id"][rows[order]].tolist(), apart[order]
