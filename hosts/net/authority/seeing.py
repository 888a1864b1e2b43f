"""How each player sees each entity: not at all, face down, or as seen or their own."""

from functools import cached_property, reduce
from typing import Any

import numpy as np

from tickwork.content.rules.operations import Op
from tickwork.hosts.net.authority.census import Census
from tickwork.hosts.net.authority.plan import Plan
from tickwork.hosts.net.authority.ruled import RulesCensus, listed
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.net.roster import roster_of
from tickwork.kernel.systems.routines import Routine
from tickwork.kernel.systems.rules.fog import hides_actors, sides_given
from tickwork.kernel.systems.rules.rows import OWN, SEEN, UNSEEN, Looking
from tickwork.kernel.systems.spatial.bodies import Mount, Orbit
from tickwork.messages.num import SCALE

# An entity with one of these fields would give away whatever the field names.
_ANCHORS = ("Child.parent", "Follow.target", "SoundLoop.source", "Tween.target", "Animator.target")
_ANCHORS_3D = {Mount: "Mount.parent", Orbit: "Orbit.target"}


def hides_entities(plan: Plan) -> bool:
    game = plan.game
    has_fog = game.catalog and (hides_actors(game.catalog) or game.space.fog)
    return bool(plan.shares.sights or has_fog)


class Seeing:
    """Use it while the world is only being read."""

    def __init__(self, plan: Plan, census: Census, rules: RulesCensus | None) -> None:
        self._plan, self._census, self._rules, self._world = plan, census, rules, census.world
        self._alive = np.where(census.ids != 0, SEEN, UNSEEN).astype(np.uint8)
        self._owned = [census.column(key) for key in plan.shares.owners]
        keys = (
            *_ANCHORS,
            *(key for kind, key in _ANCHORS_3D.items() if plan.game.met.get(kind.__name__) is kind),
        )
        pairs = [(places, census.places(ids)) for places, ids in map(census.column, keys)]
        pairs += [(rules.items, rules.keepers)] if rules else []
        anchored, anchors = map(np.concatenate, zip(*pairs, strict=True))
        self._anchored, self._anchors = anchored[anchors != 0], anchors[anchors != 0]
        self._levels: dict[int | None, np.ndarray] = {}

    def levels(self, player: int | None) -> np.ndarray:
        """By place. Do not change it."""
        if player not in self._levels:
            self._levels[player] = self._watched() if player is None else self._played(player)
        return self._levels[player]

    def _played(self, player: int) -> np.ndarray:
        levels = self._alive.copy()
        if self._rules:
            levels[self._rules.places] = self._actor_levels(self._rules, player)
        for sight, places in self._queries:
            denied = places[~self._asked(sight, player, len(places))]
            levels[denied[levels[denied] != OWN]] = UNSEEN
        for places, players in self._owned:
            own = places[players == player]
            levels[own[self._rules.ranks[own] == 0] if self._rules else own] = OWN
        return self._passed_down(levels)

    def _watched(self) -> np.ndarray:
        """By default, nothing that a spectator could pass on is news to any player."""
        if self._plan.shares.spectating == "all":
            levels = self._alive.copy()
            if rules := self._rules:
                levels[rules.places] = listed(rules.running, Op.SIGHTS, 0, Looking.ALL.value)
            return self._passed_down(levels)
        # A spectator may yet take an empty seat, if the game lets anyone.
        roster = None if self._plan.game.net.late_join else roster_of(self._world)
        players = roster.seats if roster and roster.seats else range(len(self._world.input))
        return reduce(np.minimum, map(self.levels, players), self._alive)

    def _actor_levels(self, rules: RulesCensus, player: int) -> np.ndarray:
        """One with no seat is blind. Only the seat makes anything a player's own."""
        running, fog = rules.running, self._plan.game.space.fog
        seat = running.machine.call(Op.SEATED, player * SCALE)
        sides: list[int] | None = None if fog is False else [seat]
        if isinstance(fog, Routine):
            sides = sides_given(fog.function(self._world, player), fog)
        if sides is None:
            return listed(running, Op.SIGHTS, seat, Looking.ALL.value)
        looking = Looking.BY_SIGHT if seat and seat in sides else Looking.NONE
        levels = listed(running, Op.SIGHTS, seat, looking.value).astype(np.uint8)
        for side in sides:
            if side != seat and running.machine.row_of(side):
                lent = listed(running, Op.SIGHTS, side, Looking.BY_SIGHT.value)
                levels = np.maximum(levels, np.minimum(lent, SEEN).astype(np.uint8))
        return levels

    @cached_property
    def _queries(self) -> list[tuple[Routine, np.ndarray]]:
        found = []
        for sight in self._plan.shares.sights:
            wants = sight.wants(self._world, (int,))
            having = tuple(want[1] for want in wants if len(want) > 1)
            if not having:
                raise WorldError(
                    f"{sight.name} must take the columns that it judges, such as "
                    "`pos: tw.Read[tw.Pos]`"
                )
            with self._world.scope.within(0, 0):
                tables = self._world.storage.matching(having)
            if tables:
                slots = np.concatenate([table.slots.data[: table.count] for table in tables])
                found.append((sight, slots.astype(np.intp) + 1))
        return found

    def _asked(self, sight: Routine, player: int, count: int) -> np.ndarray:
        with self._world.scope.within(0, 0):  # a frozen scene hides what it hid
            given: Any = sight.call(self._world, {int: player})
        mask = np.array(given)
        if mask.dtype != bool or mask.shape not in ((), (count,)):
            raise WorldError(
                f"{sight.name} must give True or False, or one for each of its {count} entities, "
                f"not {given!r:.80}"
            )
        return np.broadcast_to(mask, count)

    def _passed_down(self, levels: np.ndarray) -> np.ndarray:
        """What hangs on the unseen is unseen, unless it is the player's own."""
        anchored, anchors = self._anchored, self._anchors
        while len(anchored):
            own, above = levels.take(anchored), levels.take(anchors)
            hidden = anchored[(own == SEEN) & (above < SEEN)]
            if not len(hidden):
                break
            levels[hidden] = UNSEEN
        return levels
