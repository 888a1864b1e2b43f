"""What happens is shown once, whether it is first predicted, many times over, or first told."""

from collections import Counter
from collections.abc import Hashable

import numpy as np

from tickwork.content.rules.catalog import Happening
from tickwork.messages.orders import SOUND_EVENT, Event
from tickwork.messages.viewing import TELEPORT_EVENT, teleported

# How long after its tick a prediction may still be borne out, as when its order came late.
LATE_TICKS = 20
_OF_LIFE = (Happening.Created, Happening.Destroyed)


class Once:
    """Like things are matched in order and not by tick, since the server may take them later."""

    def __init__(self) -> None:
        # By key, the tick of each that was shown on a guess and is not yet told.
        self._shown: dict[Hashable, list[int]] = {}
        self._guessed: Counter[Hashable] = Counter()

    def guess_again(self, from_tick: int) -> None:
        self._guessed.clear()
        least = from_tick - LATE_TICKS
        kept = {key: [t for t in ticks if t >= least] for key, ticks in self._shown.items()}
        self._shown = {key: ticks for key, ticks in kept.items() if ticks}

    def is_new_guess(self, key: Hashable, tick: int) -> bool:
        ticks, place = self._shown.setdefault(key, []), self._guessed[key]
        self._guessed[key] += 1
        is_new = place >= len(ticks)
        ticks[place : place + 1] = [tick]
        return is_new

    def is_new_told(self, key: Hashable) -> bool:
        if ticks := self._shown.get(key):
            del ticks[0]
            return False
        return True


def event_key(event: Event) -> Hashable | None:
    """None for an event that only the server's word shows. A guess may have a gain or pan wrong."""
    if event.name == TELEPORT_EVENT:
        return tuple(teleported(event.data))
    if event.name == SOUND_EVENT:
        return repr([event.data.get(key) for key in ("name", "hertz", "loop", "mix")])
    return None


def row_key(row: np.void) -> Hashable:
    """That of a row of the rules' journal."""
    subject = 0 if row["kind"] in _OF_LIFE else int(row["subject"])
    return int(row["kind"]), int(row["name"]), int(row["origin"]), subject
