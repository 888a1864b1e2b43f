"""When and where particles were born, kept as one record for each run of them.

A run is a burst, or a stretch of an emitter's flow over which its fields stayed the same. Its
particles are those numbered above `first`, up to `last`, which was born as tick `end` ended.
"""

import numpy as np

from tickwork.messages.notices import Notices
from tickwork.messages.viewing import (
    PARTICLES_MAX,
    births_a_tick,
    limited,
    longest_life_ticks,
)
from tickwork.services.render.playback import Columns, Moment

EMITTERS_MAX = 2**16
# Of those that have ended. Past it, the oldest are forgotten.
RUNS_MAX = 2**16
# `Look` in particles.wgsl.
LOOK = (
    *("life", "life_variation", "speed", "speed_variation", "spread", "width", "height"),
    *("gravity_x", "gravity_y", "drag", "spin", "size", "size_to", "color", "color_to"),
)
# What particles.wgsl finds an emitter's moves by: the part of its id that the living never share.
KEY_MASK = 2**32 - 1
_NEVER = 2**62

RUN = np.dtype(
    [
        ("id", "i8"),
        ("began", "i8"),
        ("first", "f8"),
        ("last", "f8"),
        ("end", "i8"),
        # Births a tick, or infinity for a burst.
        ("rate", "f8"),
        ("life_ticks", "f8"),
        # Births up to this tick were at `origin`. Later ones are looked up among the moves.
        ("still_until", "i8"),
        # Each is x, y and direction. `pose` is the latest, and `drift` its change in a tick.
        ("origin", "f4", 3),
        ("pose", "f4", 3),
        ("drift", "f4", 3),
        ("look", "u4", len(LOOK)),
        ("image", "u4"),
        # The layer, with the blend mode in its two lowest bits.
        ("group", "i4"),
    ]
)
# `Move` in particles.wgsl.
MOVE = np.dtype([("key", "u4"), ("from", "f4", 3), ("to", "f4", 3)])


class Births:
    def __init__(self, notices: Notices) -> None:
        self._notices = notices
        self.tick, self._era = 0, -1
        # One for each emitter, in the order of their keys; and the others that may still be seen.
        self._open = self._ended = np.empty(0, RUN)

    def __len__(self) -> int:
        return len(self._open) + len(self._ended)

    def advance(self, moment: Moment) -> tuple[int, np.ndarray]:
        """Catch up with the moment. Gives the tick that it came from, and the moves since."""
        if moment.era != self._era or moment.tick < self.tick:
            self._begin_era(moment)
        since, (runs, bursts) = self.tick, self._read(moment.views["Emitter"])
        self.tick, old, ended = moment.tick, self._open, [self._ended]
        is_new, moves = np.ones(len(runs), bool), np.empty(0, MOVE)
        if len(old) and len(runs):
            rows = np.searchsorted(old["id"] & KEY_MASK, runs["id"] & KEY_MASK)
            was = old.take(rows, mode="clip")
            is_new = (was["id"] != runs["id"]) | (was["began"] != runs["began"])
            goes_on = ~is_new & _goes_on(was, runs)
            moves = _carry_over(was, runs, ~is_new, goes_on, since, moment)
            is_over = np.ones(len(old), bool)
            is_over[rows[goes_on]] = False
            old = old.compress(is_over)
        ended += [old, _bursts(runs.compress(is_new), bursts[is_new])]
        self._open, self._ended = runs, self._still_seen(ended, moment)
        return since, moves

    def showing(self, moment: Moment) -> tuple[np.ndarray, np.ndarray]:
        """The runs in drawing order, and how many of the newest of each may be alive."""
        runs = _joined([self._ended, self._open])
        left = runs["life_ticks"] + moment.ticks - (moment.tick - runs["end"])
        born = np.floor(runs["last"]) - np.floor(runs["first"])
        alive = np.fmin(born, np.ceil(left * runs["rate"]))
        counts = np.where(left > 0, alive, 0).astype(np.int64)
        if counts.sum() > PARTICLES_MAX:
            self._notices.say(
                f"Only {PARTICLES_MAX} particles are drawn at once. Lower the rate, burst or life."
            )
            counts = _fair_shares(counts, PARTICLES_MAX)
        # The sort is stable, so an emitter's older runs come first.
        order = np.lexsort((runs["id"], runs["group"]))
        order = order[counts[order] > 0]
        return runs.take(order), counts[order]

    def _begin_era(self, moment: Moment) -> None:
        """After a late order, what was born before it stays. Any other jump begins afresh."""
        shared, is_next = moment.shared_tick, moment.era == self._era + 1
        is_next |= moment.seat is not None  # a match may correct itself twice between pictures
        self._era = moment.era
        if shared is None or not is_next or moment.tick < self.tick:
            self._open = self._ended = np.empty(0, RUN)
        elif shared < self.tick:
            self._open["pose"] -= self._open["drift"] * (self.tick - shared)
            self._open, self._ended = _until(self._open, shared), _until(self._ended, shared)
            self.tick = shared

    def _read(self, view: Columns) -> tuple[np.ndarray, np.ndarray]:
        """Each emitter's run as if it had always been as it is, and the size of its burst."""
        rows = np.flatnonzero(view["Emitter.began"])
        if len(rows) > EMITTERS_MAX:
            self._notices.say(f"Only {EMITTERS_MAX} emitters give off particles. Use fewer.")
        rows = rows[(view["id"][rows] & KEY_MASK).argsort(kind="stable")[:EMITTERS_MAX]]
        runs = np.zeros(len(view["id"]), RUN)
        runs["id"], runs["began"] = view["id"], view["Emitter.began"]
        runs["last"], runs["end"] = limited(view["Emitter.emitted"], 2**53), view["Emitter.flowed"]
        runs["rate"] = births_a_tick(view["Emitter.rate"])
        runs["life_ticks"] = longest_life_ticks(
            view["Emitter.life"], view["Emitter.life_variation"]
        )
        runs["still_until"] = _NEVER
        pose = np.array([view["Pos.x"], view["Pos.y"], view["Emitter.direction"]]).T
        runs["origin"] = runs["pose"] = pose
        runs["look"] = np.array([view[f"Emitter.{name}"].view("u4") for name in LOOK]).T
        runs["image"] = view["Emitter.image"]
        runs["group"] = view["Emitter.layer"].astype("i4") << 2 | view["Emitter.blend"]
        return runs.take(rows), view["Emitter.burst"][rows]

    def _still_seen(self, parts: list[np.ndarray], moment: Moment) -> np.ndarray:
        runs = _joined(parts)
        seen = moment.tick - runs["end"] < runs["life_ticks"] + moment.ticks
        seen &= (np.floor(runs["last"]) > np.floor(runs["first"])) & (runs["rate"] > 0)
        if seen.sum() > RUNS_MAX:
            self._notices.say(
                f"Only the particles of the last {RUNS_MAX} bursts and changes to emitters are "
                "drawn. Change emitters less often, or shorten their particles' life."
            )
        return (runs if seen.all() else runs.compress(seen))[-RUNS_MAX:]


def _goes_on(was: np.ndarray, runs: np.ndarray) -> np.ndarray:
    """Whether the flow has had no change and no gap."""
    same = (was["look"] == runs["look"]).all(axis=1)
    for name in ("rate", "image", "group"):
        same &= was[name] == runs[name]
    due = (runs["end"] - was["end"]) * runs["rate"]
    return np.asarray(same & (abs(runs["last"] - was["last"] - due) <= runs["rate"] / 2))


def _carry_over(
    was: np.ndarray,
    runs: np.ndarray,
    known: np.ndarray,
    goes_on: np.ndarray,
    since: int,
    moment: Moment,
) -> np.ndarray:
    """Give the runs of `known` emitters their past, and return the moves that they need."""
    start, pose = np.where(known[:, None], was["pose"], runs["pose"]), runs["pose"]
    moved = (start != pose).any(axis=1)
    runs["first"] = np.where(goes_on, was["first"], np.minimum(was["last"], runs["last"]) * known)
    runs["origin"] = np.where(goes_on[:, None], was["origin"], start)
    until = np.where(goes_on, was["still_until"], _NEVER)
    runs["still_until"] = until = np.where(moved, np.minimum(until, since), until)
    if ids := moment.teleported_since(since):
        start = np.where(np.isin(runs["id"], ids)[:, None], pose, start)
    runs["drift"] = (pose - start) / (moment.tick - since) if moment.tick > since else was["drift"]
    chosen = np.flatnonzero((until != _NEVER) & (runs["end"] > since))
    moves = np.empty(len(chosen), MOVE)
    moves["key"], moves["from"], moves["to"] = runs["id"][chosen], start[chosen], pose[chosen]
    return moves


def _bursts(emitters: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    runs: np.ndarray = emitters.compress(sizes > 0)
    runs["last"], runs["end"], runs["rate"] = sizes[sizes > 0], runs["began"] - 1, np.inf
    return runs


def _until(runs: np.ndarray, tick: int) -> np.ndarray:
    """The runs as they were after that tick."""
    runs = runs.compress(runs["began"] <= tick)
    undone = np.flatnonzero(runs["end"] > tick)
    runs["last"][undone] -= (runs["end"][undone] - tick) * runs["rate"][undone]
    runs["end"][undone] = tick
    runs["first"] = np.minimum(runs["first"], runs["last"])
    still = runs["still_until"] >= tick
    runs["still_until"][still], runs["pose"][still] = _NEVER, runs["origin"][still]
    return runs


def _fair_shares(counts: np.ndarray, total: int) -> np.ndarray:
    """Cuts down the largest, so that one flood does not put out every spark."""
    ranked = np.sort(counts)
    each = (total - (ranked.cumsum() - ranked)) // np.arange(len(ranked), 0, -1)
    shares: np.ndarray = np.minimum(counts, each[np.argmax(ranked > each)])
    return shares


def _joined(parts: list[np.ndarray]) -> np.ndarray:
    """As bytes, since numpy would copy records a field at a time."""
    return np.concatenate([part.view(np.uint8) for part in parts]).view(RUN)
