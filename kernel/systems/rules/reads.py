"""Reading actors: their values, links, piles and places."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from tickwork.content.rules import operations
from tickwork.content.rules.catalog import Catalog
from tickwork.content.rules.operations import FAR, Op
from tickwork.kernel.entity import Entities, Entity, own
from tickwork.kernel.errors import WorldError
from tickwork.kernel.identity import describe
from tickwork.kernel.systems.routines import Handle
from tickwork.kernel.systems.rules.asking import Asking, bounded, number, ticks, whole
from tickwork.kernel.systems.rules.bulk import read_each
from tickwork.kernel.systems.rules.machine import Point as RawPoint
from tickwork.kernel.systems.rules.results import Point
from tickwork.kernel.systems.rules.telling import sighted
from tickwork.messages.num import SCALE, Num, NumLike

Place = Entity | tuple[NumLike, NumLike]
Filter = Callable[[Entity], object]


class ActorReads(Handle):
    @property
    def catalog(self) -> Catalog:
        """The compiled rules."""
        return Asking(self.world).catalog

    @property
    def has_begun(self) -> bool:
        """Whether `Begin` has been given."""
        return bool(Asking(self.world).tables.world)

    @property
    def world_actor(self) -> Entity | None:
        """What content calls `world`."""
        ask = Asking(self.world)
        return ask.entity(ask.tables.world)

    @property
    def now(self) -> int:
        """The rules' own tick, which is 0 as they begin."""
        return Asking(self.world).tables.now

    @property
    def current(self) -> Entity | None:
        """Whose turn it is."""
        ask = Asking(self.world)
        return ask.entity(ask.call(Op.CURRENT))

    @property
    def waits(self) -> bool:
        """Whether nothing is running, and the content's `waits` holds."""
        return bool(Asking(self.world).call(Op.WAITS))

    def exists(self, actor: Entity | None) -> bool:
        """Whether that is an actor of the rules. False for None."""
        ask = Asking(self.world)
        return actor is not None and ask.knows(ask.id_of(actor))

    def knows(self, actor: Entity | None, name: str = "") -> bool:
        """Whether it exists, and `get` would tell this stat, pool or pile of it."""
        ask = Asking(self.world)
        if name:
            ask.names.value(name)
        return self.exists(actor) and not _is_hidden(ask, ask.id_of(actor), name)

    def archetype(self, actor: Entity) -> str:
        """It is empty for one that is gone."""
        ask = Asking(self.world)
        return ask.catalog.definitions[int(ask.row(ask.id_of(actor))["definition"])].name

    def get(self, actor: Entity, name: str) -> Num:
        """A stat as it works out now, a pool's amount, or how many items a pile holds."""
        ask = Asking(self.world)
        place, op = ask.names.value(name), _reading(ask, name)
        if op is Op.PILE:
            return Num(len(ask.machine.call_list(op, ask.actor(actor), place)))
        return Num.from_raw(ask.call(op, _told(ask, actor, name), place))

    def max_of(self, actor: Entity, pool: str) -> Num | None:
        """The most that the actor's pool can hold, or None if it has no bound."""
        ask = Asking(self.world)
        place = ask.names.pool(pool)
        return bounded(ask.call(Op.POOL_MAX, _told(ask, actor, pool), place))

    def values(
        self, actors: Iterable[Entity], name: str, *, most: bool = False, raw: bool = False
    ) -> np.ndarray:
        """`get` or, with `most`, `max_of` for each. NaN, or if `raw` 0, is what cannot be told."""
        ask = Asking(self.world)
        if isinstance(actors, Entities):
            own(self.world, actors)
        ids = actors.ids.tolist() if isinstance(actors, Entities) else list(map(ask.id_of, actors))
        place = ask.names.pool(name) if most else ask.names.value(name)
        words = read_each(ask.machine, Op.POOL_MAX if most else _reading(ask, name), place, ids)
        is_untold = words == operations.USUAL
        if ask.side:
            is_open = name not in ask.names.pool or not ask.catalog.pools[place].hidden
            is_untold |= ~np.isin(
                ids, [each for each, is_own in sighted(ask).items() if is_own or is_open]
            )
        if raw:
            return np.where(is_untold, 0, words)
        told = np.where(words == operations.FOREVER, np.inf, words / SCALE)
        return np.where(is_untold, np.nan, told)

    def stacks(self, actor: Entity, mark: str) -> int:
        """How many stacks of a mark the actor has."""
        ask = Asking(self.world)
        return ask.call(Op.STACKS, ask.actor(actor), ask.names.mark(mark)) // SCALE

    def remaining(self, actor: Entity, mark: str) -> float:
        """Ticks: 0 if it holds none, and `FOREVER` if time will not end it."""
        ask = Asking(self.world)
        return ticks(ask.call(Op.REMAINING, ask.actor(actor), ask.names.mark(mark)))

    def link(self, actor: Entity, link: str) -> Entity | None:
        """The actor that one of this actor's links points to, or None."""
        ask = Asking(self.world)
        return ask.entity(ask.call(Op.LINK, ask.actor(actor), ask.names.link(link)))

    def global_link(self, link: str) -> Entity | None:
        """The actor that a global link points to, or None."""
        ask = Asking(self.world)
        return ask.entity(ask.call(Op.LINK, ask.tables.world, ask.names.global_link(link)))

    def side(self, actor: Entity) -> Entity:
        """What its allegiance points at, or else itself."""
        ask = Asking(self.world)
        return ask.entity(ask.call(Op.SIDE, ask.actor(actor))) or actor

    def foe(self, a: Entity, b: Entity) -> bool:
        """Whether the two are not allies."""
        return not self.ally(a, b)

    def ally(self, a: Entity, b: Entity) -> bool:
        """Whether the two are allies, as the language judges it."""
        ask = Asking(self.world)
        return bool(ask.call(Op.ALLY, ask.actor(a), ask.actor(b)))

    def sees(self, side: Entity, actor: Entity) -> bool:
        """By the content's `sight`. Nobody sees what is gone."""
        ask = Asking(self.world)
        return bool(ask.call(Op.SEES, ask.actor(side), ask.id_of(actor)))

    def player(self, actor: Entity) -> int | None:
        """The player who is seated at it, or else at its side."""
        ask = Asking(self.world)
        player = ask.call(Op.PLAYER, ask.actor(actor))
        return player // SCALE if player >= 0 else None

    def seated(self, player: int) -> Entity | None:
        """The actor in that player's seat, or None."""
        ask = Asking(self.world)
        return ask.entity(ask.call(Op.SEATED, whole(player, "a player", most=2**31) * SCALE))

    def actors(self, *, items: bool = False) -> list[Entity]:
        """Those in play, and with `items` those in piles too."""
        ask = Asking(self.world)
        return ask.entities(ask.machine.call_list(Op.ALL, 0, int(items)))

    def having(self, mark: str, *, items: bool = False) -> list[Entity]:
        """The actors in play that have a mark. With `items`, those in piles too."""
        ask = Asking(self.world)
        return ask.entities(ask.machine.call_list(Op.ALL, ask.names.mark(mark), int(items)))

    def pile(self, keeper: Entity, pile: str) -> list[Entity]:
        """From the top."""
        ask = Asking(self.world)
        return ask.entities(ask.machine.call_list(Op.PILE, ask.actor(keeper), ask.names.pile(pile)))

    def pile_of(self, item: Entity) -> tuple[Entity, str] | None:
        """Its keeper, and the pile's name."""
        ask = Asking(self.world)
        row = ask.row(ask.actor(item))
        keeper = ask.entity(int(row["keeper"]))
        return (keeper, ask.catalog.piles[row["pile"]].name) if keeper else None

    def place(self, actor: Entity) -> Point | None:
        """Where the actor is, or None if it has no place."""
        ask = Asking(self.world)
        row = ask.row(ask.actor(actor))
        return (Num.from_raw(row["x"]), Num.from_raw(row["y"])) if row["placed"] else None

    def distance(self, a: Place, b: Place) -> Num | None:
        """Between two actors or points, or None if one of them has no place."""
        ask = Asking(self.world)
        apart = ask.call(Op.DISTANCE, ask.place(a), ask.place(b))
        return Num.from_raw(apart) if apart < FAR else None

    def within(
        self, place: Place, radius: NumLike, having: str = "", where: Filter | None = None
    ) -> list[Entity]:
        """The actors within `radius` of a place, less those that fail `having` or `where`."""
        ask = Asking(self.world)
        found = ask.entities(_near(ask, ask.place(place), radius, having))
        return list(filter(where, found)) if where else found

    def nearest(
        self,
        place: Place,
        radius: "NumLike | None" = None,
        having: str = "",
        where: Filter | None = None,
    ) -> Entity | None:
        """Never the place itself, and the older on a tie."""
        ask = Asking(self.world)
        centre = ask.place(place)
        found = [each for each in _near(ask, centre, radius, having) if each != centre]
        nearest = ask.entity(ask.call(Op.NEAREST, found, centre))
        if where and nearest and not where(nearest):
            admitted = [each.id for each in ask.entities(found) if where(each)]
            return ask.entity(ask.call(Op.NEAREST, admitted, centre))
        return nearest


def _reading(ask: Asking, name: str) -> Op:
    return Op.POOL if name in ask.names.pool else Op.STAT if name in ask.names.stat else Op.PILE


def _near(ask: Asking, centre: int | RawPoint, radius: Any, having: str) -> list[int]:
    reach = FAR if radius is None else number(radius, "a radius")
    return ask.machine.call_list(Op.WITHIN, ask.names.mark(having) if having else 0, centre, reach)


def _is_hidden(ask: Asking, actor: int, name: str) -> bool:
    pool = ask.side and ask.names.pool.get(name)
    return bool(pool and ask.catalog.pools[pool].hidden and not ask.is_own(actor))


def _told(ask: Asking, actor: Entity, name: str) -> int:
    actor_id = ask.actor(actor)
    if ask.side and _is_hidden(ask, actor_id, name):
        raise WorldError(
            f"the {name} of {describe(actor_id)} is hidden from this side. Ask `knows` first."
        )
    return actor_id
