"""One game's module state, divided into what each tick checks and what a sweep gets round to."""

import builtins
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from types import ModuleType
from typing import Any

from tickwork.hosts.guard.at_import import check_constants
from tickwork.hosts.guard.owning import Owner
from tickwork.hosts.guard.places import Place, variable
from tickwork.hosts.guard.reach import Reach, Swap
from tickwork.hosts.guard.rules import RULES
from tickwork.hosts.guard.sites import Sites
from tickwork.hosts.guard.stand_ins import stand_in_for
from tickwork.hosts.guard.watches import MISSING, Batch, Chosen, Closure, Named, Watch

# In the units of `Watch.cost`: what is checked around every tick, and what a sweep does in one.
EVERY_TICK_COST, SWEEP_COST = 1500, 1200


class Survey:
    def __init__(
        self,
        owner: Owner,
        deciding: Sequence[Any],
        drawing: Sequence[Any],
        unwatched: Sequence[int],
        excused: set[str],
    ) -> None:
        self._owner, self._drawing = owner, drawing
        self.reach = reach = Reach(owner, deciding, unwatched)
        check_constants(reach)
        # The game's modules that its functions have imported, and that are not yet surveyed.
        self.imported: list[ModuleType] = []
        self._swaps = list(reach.swaps)
        if reach.uses.imports:
            real, put = builtins.__import__, partial(setattr, builtins, "__import__")
            get = partial(getattr, builtins, "__import__")
            self._swaps.append(Swap(get, put, real, partial(self._import, real)))
        self._is_placed = False
        self._stand_ins: dict[int, Any] = {}
        self._known = {id(each) for each in deciding}
        watches = [w for w in reach.watches if not (excused and is_excused(w.place, excused))]
        often, seldom = self._divide(watches)
        self.often, self.seldom = Batch(often), list(map(Batch, _batches(seldom)))
        self._credit = self._next = 0
        self.sweep_ticks = sum(batch.cost for batch in self.seldom) // SWEEP_COST + 2
        # Whether any change is possible, so that it is worth keeping the means to find its line.
        self.is_exposed = bool(reach.uses.rebound or len(watches) > 1)
        self.added_to_world = sorted(b for a, b in reach.uses.stored_pairs if a == "world")

    @cached_property
    def sites(self) -> Sites:
        return Sites(self.reach.codes)

    @cached_property
    def drawing_sites(self) -> Sites:
        return Sites(Reach(self._owner, self._drawing).codes)

    def _divide(self, watches: list[Watch]) -> tuple[list[Watch], list[Watch]]:
        """The largest variables are left to the sweep, unless some line seems to change them."""
        if sum(watch.cost for watch in watches) <= EVERY_TICK_COST:
            return watches, []
        roots = [None if isinstance(w, Chosen | Closure) else _variable(w.place) for w in watches]
        costs: Counter[int] = Counter()
        places, counts = {id(root): root for root in roots}, Counter(map(id, roots))
        for root, watch in zip(roots, watches, strict=True):
            costs[id(root)] += watch.cost
        large, spent = set(), 0
        for number, cost in reversed(costs.most_common()):
            spent += cost
            if spent > EVERY_TICK_COST and (root := places[number]):
                large.add(number)
                if self._seems_changed(root, counts[number] > 1):
                    large.remove(number)
        pairs = list(zip(watches, roots, strict=True))
        return [w for w, r in pairs if id(r) not in large], [w for w, r in pairs if id(r) in large]

    def _seems_changed(self, root: Place, is_deep: bool) -> bool:
        return any(each.changing(root, is_deep) for each in (self.sites, self.drawing_sites))

    def sweep(self) -> list[Watch]:
        """This tick's share of the large variables, and of those, what has changed."""
        self._credit += SWEEP_COST
        batch = self.seldom[self._next]
        if self._credit < batch.cost:
            return []
        self._credit -= batch.cost
        self._next = (self._next + 1) % len(self.seldom)
        return batch.changed()

    def all_changed(self) -> list[Watch]:
        return [watch for batch in (self.often, *self.seldom) for watch in batch.changed()]

    def accept(self, watches: Sequence[Watch]) -> None:
        chosen = set(watches)
        for batch in (self.often, *self.seldom):
            if mine := [watch for watch in batch.watches if watch in chosen]:
                batch.accept(mine)

    def place_stand_ins(self) -> None:
        self._is_placed = True
        for get, put, real, stand_in in self._swaps:
            if real is MISSING or get() is real:
                put(stand_in)

    def lift_stand_ins(self) -> None:
        if self._is_placed:
            self._is_placed = False
            for get, put, real, stand_in in self._swaps:
                if get() is stand_in:
                    put(real)

    def _import(self, real: Any, name: str, *arguments: Any, **named: Any) -> Any:
        """An `import` inside one of the game's functions."""
        count, caller = len(sys.modules), sys._getframe(1)
        module = real(name, *arguments, **named)
        if caller.f_code.co_name == "<module>" or not self._owner.owns(caller.f_globals):
            return module
        if id(module) not in self._stand_ins or len(sys.modules) != count:
            RULES.catch_up()
            made = stand_in_for(module, variable(name), lambda _: True)
            self._stand_ins[id(module)] = module if made is None else made
            is_new = id(module) not in self._known or len(sys.modules) != count
            if is_new and self._owner.owns(getattr(module, "__dict__", {})):
                self._take_in(module)
        return self._stand_ins[id(module)]

    def _take_in(self, module: ModuleType) -> None:
        """Watch it for the rest of this tick. The next survey has it from the start."""
        self.imported.append(module)
        self.lift_stand_ins()
        reach = Reach(self._owner, [module], named=self.reach.uses)
        self.reach.codes += reach.codes
        self.often = Batch([*self.often.watches, *reach.watches])
        self._swaps += reach.swaps
        self.place_stand_ins()


def is_excused(place: Place, excused: set[str]) -> bool:
    return any(str(each) in excused for each in place.way())


def is_binding(watch: Watch) -> bool:
    """Whether a change to it is an assignment to a name, rather than a change inside a value."""
    return isinstance(watch, Named | Closure)


def _variable(place: Place) -> Place:
    """A class's attributes count as variables of their own."""
    way = list(place.way())
    return way[-2] if way[-1].sort == "class" and len(way) > 1 else way[-1]


def _batches(watches: list[Watch]) -> Iterator[list[Watch]]:
    batch: list[Watch] = []
    cost = 0
    for watch in watches:
        batch.append(watch)
        cost += watch.cost
        if cost >= SWEEP_COST:
            yield batch
            batch, cost = [], 0
    if batch:
        yield batch
