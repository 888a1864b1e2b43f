"""What `tickwork check` says of a frame, a level or a config, beyond what loading it does."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from msgspec import inspect

from tickwork.content.files import Content
from tickwork.content.reading import Source
from tickwork.content.worldgen import documents
from tickwork.content.worldgen.definitions import Config, Frame, Level
from tickwork.content.worldgen.library import Problem
from tickwork.content.worldgen.loading import library_of
from tickwork.content.worldgen.paths import MISNAMED, Kind, is_misnamed, kind_by_name, kind_of
from tickwork.messages.errors import ContentError

NOTES_MAX = 10
_SHAPES: dict[Kind, type] = {"frame": Frame, "level": Level, "config": Config}
# The format has it, and gives it no effect.
_UNUSED = "difficulty_scaling"
_shape_of = cache(inspect.type_info)


class Checker:
    """Unless `alone`, a file is judged beside the others of its game, as it would load."""

    def __init__(self, content: Content, alone: bool) -> None:
        self._content, self._alone = content, alone

    @cached_property
    def _problems(self) -> dict[Path, list[Problem]]:
        found: dict[Path, list[Problem]] = defaultdict(list)
        if not self._alone:
            # One of its own, which takes the mods in the game's folder as a run would.
            content = Content(self._content.folder)
            content.game_name = ""
            for problem in library_of(content).problems:
                found[content.place(problem.file)].append(problem)
        return found

    def describe(self, source: Source) -> str | None:
        """None for a file that is not WorldGen's."""
        path, kind = source.path.lower(), kind_by_name(source.path)
        if is_misnamed(path):
            raise ContentError(MISNAMED)
        if not kind or (kind == "config" and not (self._alone or kind_of(path))):
            return None
        problems = self._problems.get(self._content.place(source.path), [])
        for problem in problems:
            if problem.skipped:
                raise ContentError(problem.detail)
        with source.blamed():
            data = source.read()
            summary = _summary(kind, data, source.path)
        # Pairs, so that a key that is given twice shows. Its numbers do not matter here.
        pairs = json.loads(
            data.decode("utf-8-sig", "replace"), object_pairs_hook=tuple, parse_int=float
        )
        notes = [each.detail for each in problems] + [*_slips(pairs, _shape_of(_SHAPES[kind]), "")]
        if not (self._alone or kind_of(path)):
            notes.append("it does not load from here. Move it into worldgen/.")
        if len(notes) > NOTES_MAX:
            notes[NOTES_MAX:] = [f"and {len(notes) - NOTES_MAX} more"]
        return "\n         note: ".join([summary, *notes])


def _summary(kind: Kind, data: bytes, path: str) -> str:
    if kind == "frame":
        frame = documents.read_frame(data, path, Config().frame_width_default)
        things = f"obstacles: {len(frame.obstacles)}, enemies: {len(frame.enemies)}"
        return f"frame {frame.name!r}, difficulty {frame.difficulty:g}, {things}"
    if kind == "level":
        level = documents.read_level(data, path)
        mode = "endless" if level.is_endless else "fixed"
        return f"{mode} level {level.name!r}, frames: {len(level.frames)}"
    config = documents.read_config(data)
    ramp = config.endless_mode
    return (
        f"WorldGen config, width {config.frame_width_default}, difficulty rises by "
        f"{ramp.difficulty_increase_rate:g} to {ramp.max_difficulty:g}"
    )


def _slips(value: Any, shape: inspect.Type, place: str) -> Iterator[str]:
    """Keys that are allowed, and that their author is unlikely to have meant."""
    if isinstance(shape, inspect.VarTupleType):
        for index, item in enumerate(value):
            yield from _slips(item, shape.item_type, f"{place}[{index}]")
    elif isinstance(shape, inspect.StructType):
        fields = {each.name: each.type for each in shape.fields if each.name == each.encode_name}
        counts = Counter(key for key, _ in value)
        for key, inner in dict(value).items():
            within = f"{place}.{repr(key[:80])[1:-1]}".removeprefix(".")
            if key in fields:
                if counts[key] > 1:
                    yield f"{within}: it is given {counts[key]} times, and the last counts."
                yield from _slips(inner, fields[key], within)
            elif key != _UNUSED and (meant := _meant(key, fields.keys() - counts.keys())):
                yield f"{within}: this key is ignored. Did you mean {meant!r}?"


def _meant(key: str, absent: set[str]) -> str:
    return next(iter(get_close_matches(key[:80].lower(), sorted(absent), n=1, cutoff=0.7)), "")
