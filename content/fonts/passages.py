"""Many plain texts at once, where some wrap or have several lines. Each line becomes a label."""

from collections.abc import Callable, Sequence
from math import inf
from typing import NamedTuple

import numpy as np

from tickwork.content.fonts.breaks import classes_of, last_break
from tickwork.content.fonts.face import Face
from tickwork.content.fonts.labels import Labels, PairTable
from tickwork.content.fonts.paragraphs import SLACK_EMS, as_line, end_of_fit
from tickwork.messages.drawing import ANCHORS, Text

_ALIGNS = {"left": 0.0, "center": 0.5, "right": 1.0}


class Passages(NamedTuple):
    """`labels.widths` are those of the boxes. `depths` are the glyphs', under the first line's."""

    labels: Labels
    depths: np.ndarray
    line_widths_max: np.ndarray
    heights: np.ndarray


def align_share(text: Text) -> float | None:
    """How much of a line's spare room lies to its left. None leaves that to its direction."""
    return _ALIGNS[text.align] if text.align else ANCHORS[text.anchor][0] or None


def lay_out(
    texts: Sequence[Text], table: PairTable, face: Face, beat: Callable[[], None]
) -> Passages:
    limits = np.array([text.width / text.size or inf for text in texts])
    split = [text.text.split("\n") for text in texts]
    owners = np.arange(len(texts)).repeat(list(map(len, split)))
    paragraphs = [paragraph for each in split for paragraph in each]
    lines = table.lay_out(paragraphs, beat)
    rooms = limits.take(owners) + SLACK_EMS
    if (are_long := lines.are_plain & (lines.widths > rooms)).any():
        broken = _wrapped(paragraphs, lines.reach, np.where(are_long, rooms, inf))
        owners = owners.repeat(list(map(len, broken)))
        lines = table.lay_out([line for each in broken for line in each], beat)

    are_plain, counts = np.ones(len(texts), bool), np.bincount(owners)
    # A line that is still too long needs a word broken, or an earlier end.
    are_plain[owners[~lines.are_plain | (lines.widths > limits.take(owners) + SLACK_EMS)]] = False
    firsts = counts.cumsum() - counts
    widest = np.maximum.reduceat(lines.widths, firsts)
    widths = np.where(limits < inf, limits, widest)
    shares = np.array([align_share(text) or 0.0 for text in texts])
    pitches = face.line_height * np.array([text.spacing for text in texts])
    indents = (widths.take(owners) - lines.widths) * shares.take(owners)
    depths = (np.arange(len(owners)) - firsts.take(owners)) * pitches.take(owners)

    kept = slice(None) if are_plain.all() else are_plain.take(owners).take(lines.owners)
    rows = lines.owners[kept]
    pens = lines.pens[kept] + indents.take(rows)
    labels = Labels(owners.take(rows), lines.glyphs[kept], pens, widths, are_plain, lines.reach)
    return Passages(labels, depths.take(rows), widest, face.line_height + (counts - 1) * pitches)


def _wrapped(paragraphs: list[str], reach: np.ndarray, rooms: np.ndarray) -> list[list[str]]:
    all_classes, all_reach = classes_of("".join(paragraphs)), reach.tolist()
    broken, last = [], 0
    for text, room in zip(paragraphs, rooms.tolist(), strict=True):
        first, last = last, last + len(text)
        classes = all_classes[first:last]
        is_whole = room == inf or "m" in classes  # marks are left for `paragraphs`
        broken.append(
            [text] if is_whole else _lines(text, classes, all_reach[first : last + 1], room)
        )
    return broken


def _lines(text: str, classes: str, reach: list[float], room: float) -> list[str]:
    lines: list[str] = []
    start = 0
    while start < len(text):
        end = last_break(classes, start, end_of_fit(text, reach, start, room))
        if end is None:
            return [*lines, text[start:]]
        lines.append(as_line(text[start:end]))
        start = end
    return lines
