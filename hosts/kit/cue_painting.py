"""How the cues that come with the kit look and sound."""

import math

from tickwork.hosts.kit import words
from tickwork.hosts.kit.brush import Brush, Perch
from tickwork.hosts.kit.console import Console
from tickwork.hosts.kit.cues import Cues, Playing
from tickwork.hosts.kit.stage import Stage
from tickwork.hosts.menus.desk import sound_data
from tickwork.hosts.menus.layout import Box
from tickwork.hosts.menus.painting import faded
from tickwork.messages.drawing import WHITE
from tickwork.messages.game import TICKS_PER_SECOND

_SPARKS = 10
# Each spark is turned so far from the last, which spreads any number of them evenly.
_GOLDEN_ANGLE = 2.399963
_SOUNDS_MAX = 16
# A sound that is older than this when it is first read is not played, unless a rollback found it.
_LATE_S = 0.25


def sound_cues(console: Console, cues: Cues) -> None:
    console.undone += cues.undone
    heard = [each for each in cues.begun if each.cue.sound and (cues.was_cut or each.age < _LATE_S)]
    for playing in heard[-_SOUNDS_MAX:]:
        data = sound_data(playing.cue.sound)
        data["gain"] = data.get("gain", 1.0) * playing.cue.gain
        late = round(playing.age * TICKS_PER_SECOND)
        console.sounds.append(data | {"key": playing.key, "age": late})


def paint_cues(brush: Brush, stage: Stage, console: Console, playing: list[Playing]) -> None:
    worded: dict[object, Playing] = {}
    for each in playing:
        cue, is_new = each.cue, each.perch is None
        each.perch = each.perch or _perch(stage, console, each)
        if cue.numbers is not None or cue.text:
            # Several at once are read one over another.
            last = worded.get(each.actor)
            if is_new and last and last.age - each.age < 0.15:
                each.rank = (last.rank + 1) % 4
            worded[each.actor] = each
        if each.perch:
            with brush.on(each.perch, stage.zoom):
                _paint(brush, each)
        if cue.draw:
            cue.draw(brush.screen, each)


def _perch(stage: Stage, console: Console, playing: Playing) -> Perch | None:
    """One that has just gone was in the last picture."""
    number = playing.actor.id if playing.actor else 0
    if box := stage.boxes.get(number) or console.shown.boxes.get(number):
        return Perch(*box.center)
    return playing.place and Perch(*playing.place, in_world=True)


def _paint(brush: Brush, playing: Playing) -> None:
    cue, share = playing.cue, playing.share
    eased, whole = 1 - (1 - share) ** 3, cue.size or 1.9 * brush.size
    if cue.image:
        brush.image(
            cue.image, Box(-whole, -whole, 2 * whole, 2 * whole), faded(WHITE, 1 - share**2)
        )
    if isinstance(cue.ring, int):
        rim = max(whole * 0.12 * (1 - share), 0.5)
        brush.circle(0, 0, whole * (0.3 + 0.7 * eased), faded(cue.ring, 1 - share), rim)
    if isinstance(cue.burst, int):
        for spark in range(_SPARKS):
            angle = playing.key % 360 + spark * _GOLDEN_ANGLE
            reach = whole * eased * (0.55 + 0.45 * spark / _SPARKS)
            x, y = math.cos(angle) * reach, math.sin(angle) * reach
            brush.circle(x, y, whole * 0.11 * (1 - share), faded(cue.burst, 1 - share**2))
    if cue.numbers is not None or cue.text:
        color = cue.numbers if isinstance(cue.numbers, int) else brush.theme.text
        size = brush.size * (1.15 if brush.is_scalable else 1)
        drift = (playing.key % 21 - 10) / 10 * size * 0.5 * eased
        at = drift, -size * (0.6 + 2.2 * eased + 0.9 * playing.rank)
        ink = faded(color, min(3 * (1 - share), 1))
        brush.write(cue.text or _amount(playing), at, size, ink, "center", shadow=True)


def _amount(playing: Playing) -> str:
    entry = playing.entry
    is_gain = entry.kind in ("Heal", "Changed") and entry.amount > 0
    return "+" * is_gain + words.amount(entry.amount)
