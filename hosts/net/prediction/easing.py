"""Where each entity is drawn: ahead if it is predicted, and a little behind if it is not."""

from collections import deque
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from tickwork.kernel.identity import GENERATION_MAX, SLOT_MASK
from tickwork.kernel.snapshot import Snapshot
from tickwork.kernel.table import SLOT
from tickwork.messages.maths import tau

X, Y = "Pos.x", "Pos.y"
# What is left of an error after each tick: a tenth of it after 0.3 s.
ERROR_KEPT = 0.88
_ERROR_LEAST = 0.01
# An entity counts as predicted for so long after a guess last moved it.
_PREDICTED_TICKS = 60
BEHIND_TICKS_MAX = 30
# How many of the last waits for a view decide how far behind to stay, and the share that it covers.
_WAITS, _COVERED = 48, 0.95
# How the playhead's speed changes for each tick that it is off, and the most that it does.
_STEERING, _STEERING_MAX = 0.04, 0.25


class Space(NamedTuple):
    """The fields that place an entity, and the component with which a parent decides them."""

    keys: tuple[str, ...]
    carrier: str
    # How many of the keys, at the end, are angles.
    angles: int = 0

    def places(self, names: tuple[str, ...], table: Mapping[str, np.ndarray]) -> bool:
        return self.keys[0] in table and self.carrier not in names


FLAT = Space((X, Y), "Child")
DEEP = Space(
    tuple(f"Transform.{key}" for key in ("x", "y", "z", "yaw", "pitch", "roll")), "Mount", 3
)


class Places(NamedTuple):
    """By slot. The id is 0 where there is no place, or a parent decides it."""

    tick: int
    ids: np.ndarray
    values: np.ndarray
    angles: int

    @classmethod
    def of(cls, snapshot: Snapshot, space: Space) -> "Places":
        count = len(snapshot.generations)
        is_placed, values = np.zeros(count, bool), np.zeros((count, len(space.keys)))
        for names, table in snapshot.tables.items():
            if space.places(names, table):
                is_placed[slots := table[SLOT].astype(np.intp)] = True
                for column, key in enumerate(space.keys):
                    values[slots, column] = table[key]
        ids = (snapshot.generations.astype(np.int64) & GENERATION_MAX) << 32 | np.arange(count)
        return cls(snapshot.tick, ids * is_placed, values, space.angles)

    def over(self, other: "Places") -> np.ndarray:
        """Its places for the entities of `other`, and that one's for those that it lacks.

        Its angles are within half a turn of the other's, so that a blend goes the short way round.
        """
        is_same = _fitted(self.ids, len(other.ids)) == other.ids
        values = np.where(is_same[:, None], _fitted(self.values, len(other.ids)), other.values)
        if self.angles:
            own = values[:, -self.angles :]
            own -= np.nan_to_num(np.rint((own - other.values[:, -self.angles :]) / tau)) * tau
        return values


def _fitted(array: np.ndarray, count: int) -> np.ndarray:
    if len(array) >= count:
        return array[:count]
    return np.concatenate((array, np.zeros((count - len(array), *array.shape[1:]), array.dtype)))


def _slots(ids: Iterable[int], count: int) -> list[int]:
    return [slot for each in ids if (slot := each & SLOT_MASK) < count]


class Trail:
    """The last views' places, and a playhead that stays far enough behind to ride out loss."""

    def __init__(self, jump: float) -> None:
        self._jump = jump
        self._views: deque[Places] = deque(maxlen=BEHIND_TICKS_MAX + 2)
        self._waits: deque[int] = deque([4], maxlen=_WAITS)
        self._waited = 0
        self.playhead = 0.0

    @property
    def behind_ticks(self) -> float:
        return self._views[-1].tick + self._waited - self.playhead if self._views else 0

    def add(self, places: Places, teleported: Iterable[int]) -> None:
        jumped = _slots(teleported, len(places.ids))
        if self._views:
            self._waits.append(self._waited)
            last = self._views[-1]
            # Loss makes views further apart, and so what moves fast is further on.
            most = self._jump * max((places.tick - last.tick) / 4, 1)
            jumped += np.flatnonzero(
                np.abs(last.over(places) - places.values).max(1) > most
            ).tolist()
        else:
            self.playhead = places.tick - self._waits[0]
        for view in self._views if jumped else ():
            view.ids[_slots(jumped, len(view.ids))] = 0
        self._views.append(places._replace(ids=places.ids.copy()))
        self._waited = 0

    def advance(self, ticks: int) -> None:
        """It never passes the newest view, and makes up for a wait by running a little faster."""
        self._waited += ticks
        wanted = min(
            sorted(self._waits)[int(_COVERED * len(self._waits))] + 1, BEHIND_TICKS_MAX / 2
        )
        off = self.behind_ticks - ticks - wanted
        speed = 1 + min(max(_STEERING * off, -_STEERING_MAX), _STEERING_MAX)
        newest = self._views[-1].tick
        self.playhead = min(max(self.playhead + ticks * speed, newest - BEHIND_TICKS_MAX), newest)
        while len(self._views) > 1 and self._views[1].tick <= self.playhead:
            self._views.popleft()

    def places(self, now: Places) -> np.ndarray:
        """One that came into sight after the playhead waits where it was first seen."""
        views = list(self._views)
        for view in reversed(views[1:]):
            now = now._replace(values=view.over(now))
        before = views[0].over(now)
        if len(views) == 1:
            return before
        share = max(self.playhead - views[0].tick, 0) / (views[1].tick - views[0].tick)
        between: np.ndarray = before + (now.values - before) * share
        return between


class Easing:
    """`jump` is the distance beyond which a move is shown at once."""

    def __init__(self, space: Space, jump: float) -> None:
        self.space, self.trail, self._jump = space, Trail(jump), jump
        # Where the last view has each entity, and where the last picture's guess had it.
        self._told: Places | None = None
        self._guessed: Places | None = None
        # By slot: whose these are, the error that is still shown, and how long it is predicted.
        self._ids, self._errors = np.zeros(0, np.int64), np.zeros((0, len(space.keys)))
        self._until = np.zeros(0, np.int64)
        self._is_predicted = np.zeros(0, bool)
        self.last_error = 0.0

    def tell(self, view: Snapshot, teleported: Iterable[int]) -> None:
        self._told = Places.of(view, self.space)
        self.trail.add(self._told, teleported)

    def correct(self, again: Snapshot, teleported: Iterable[int]) -> None:
        """The last picture's tick, guessed again. The difference is shown away gradually."""
        if not (wrong := self._guessed):
            return
        self._follow(right := Places.of(again, self.space))
        errors = (wrong.over(right) - right.values) * self._is_predicted[:, None]
        self.last_error = float(np.abs(errors).max(initial=0))
        self._errors += errors
        self._errors[_slots(teleported, len(errors))] = 0

    def shown(self, snapshot: Snapshot, foreign: np.ndarray, ticks: int) -> np.ndarray:
        """`foreign` are the ids that are never predicted, whatever the guess did to them."""
        assert self._told
        view, guess = self._told, Places.of(snapshot, self.space)
        self._guessed = guess
        self._follow(guess)
        self.trail.advance(ticks)
        told, behind = view.over(guess), self.trail.places(guess)
        is_born = _fitted(view.ids, len(guess.ids)) != guess.ids
        self._until[is_born | (told != guess.values).any(1)] = guess.tick + _PREDICTED_TICKS
        self._until[foreign & SLOT_MASK] = 0
        was_predicted, self._is_predicted = self._is_predicted, self._until > guess.tick
        # One that changes between the two ways sets out from where the other had it.
        changed = self._is_predicted.astype(np.int8) - was_predicted
        errors = (self._errors + changed[:, None] * (behind - told)) * ERROR_KEPT**ticks
        size = np.abs(errors).max(1)
        errors[~((size > _ERROR_LEAST) & (size < self._jump))] = 0
        self._errors = errors
        places: np.ndarray = np.where(self._is_predicted[:, None], guess.values, behind) + errors
        return places

    def _follow(self, places: Places) -> None:
        """Forget those that have gone."""
        count = len(places.ids)
        is_same = _fitted(self._ids, count) == places.ids
        if count != len(self._ids) or not is_same.all():
            self._ids, self._errors = places.ids, _fitted(self._errors, count) * is_same[:, None]
            self._until = _fitted(self._until, count) * is_same
            self._is_predicted = _fitted(self._is_predicted, count) & is_same
