"""`tickwork diff`: the first tick, entity, component and field in which two files differ."""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Iterator
from itertools import dropwhile, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from tickwork.hosts.recordings import records
from tickwork.hosts.recordings.reader import Recording, Stretch
from tickwork.hosts.saves.compare import Difference, first_difference
from tickwork.hosts.saves.quicksaves import read_save
from tickwork.hosts.saves.save import Save
from tickwork.hosts.supervision.starting import python_module
from tickwork.messages.errors import ContentError


class Finding(Struct):
    tick: int
    difference: Difference | None
    remark: str = ""

    def __str__(self) -> str:
        said = "; ".join(filter(None, (self.remark, str(self.difference or ""))))
        return f"tick {self.tick}: {said}"

    def as_json(self) -> dict[str, Any]:
        difference = msgspec.to_builtins(self.difference) or {}
        return {"tick": self.tick, **difference, "remark": self.remark}


def world_after(*words: str) -> tuple[Save, bool]:
    """The world at the end of `tickwork WORDS` in a new process, and whether that ended well."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "world.twsave")
        command = python_module("tickwork.ops.cli", *words, "--save", str(path))
        done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
        if not path.exists():
            raise ContentError(done.stderr.strip().removeprefix("tickwork: "))
        return read_save(path), done.returncode == 0


def _open(name: str) -> Recording | Save:
    path = Path(name)
    try:
        with path.open("rb") as file:
            is_recording = file.read(len(records.MAGIC)) == records.MAGIC
    except OSError as error:
        raise ContentError(f"{path}: {error.strerror}") from None
    return Recording(path) if is_recording else read_save(path)


class Moment(NamedTuple):
    """A world that a recording passes through."""

    stretch: Stretch
    position: int
    tick: int
    hash: str

    @property
    def is_jump(self) -> bool:
        return self.position == self.stretch.start


def moments(recording: Recording, from_tick: int = 0) -> Iterator[Moment]:
    """Where it jumps, both the world before and the one after."""
    every = (moment for each in recording.stretches for moment in _moments_in(recording, each))
    return dropwhile(lambda moment: moment.tick < from_tick, every)


def _moments_in(recording: Recording, stretch: Stretch) -> Iterator[Moment]:
    head = recording.keyframe(stretch, stretch.start).head
    yield Moment(stretch, stretch.start, head.tick, head.hash)
    for tick, position in enumerate(range(stretch.start, stretch.end), head.tick + 1):
        yield Moment(stretch, position + 1, tick, recording.tick(stretch, position).hash)


def _game_of(source: Recording | Save) -> str:
    save = source if isinstance(source, Save) else source.keyframe(source.stretches[0], 0)
    return save.head.game


class Comparison:
    def __init__(self, flags: argparse.Namespace) -> None:
        self._flags = ["--profile", flags.profile, *["--trust"] * flags.trust]
        self._flags += ["--game", flags.game] if flags.game else []

    def compare(self, left: Recording | Save, right: Recording | Save) -> Finding | None:
        names = [_game_of(left), _game_of(right)]
        if names[0] != names[1]:
            return Finding(0, None, f"they are of different games: {names[0]!r} and {names[1]!r}")
        if isinstance(left, Recording) and isinstance(right, Recording):
            return self._recordings(left, right)
        tick = next(each.head.tick for each in (left, right) if isinstance(each, Save))
        ours, theirs = (self._at_tick(each, tick) for each in (left, right))
        difference = first_difference(ours, theirs)
        return Finding(min(ours.head.tick, theirs.head.tick), difference) if difference else None

    def _at_tick(self, source: Recording | Save, tick: int) -> Save:
        if isinstance(source, Save):
            return source
        for moment in moments(source):
            if moment.tick == tick and (world := self.world_at(source, moment)):
                return world
        raise ContentError(f"{source.path}: it has no tick {tick} that replays as it was recorded")

    def world_at(self, recording: Recording, moment: Moment) -> Save | None:
        """None if it does not come out as it was recorded."""
        if moment.position in moment.stretch.keyframes:
            return recording.keyframe(moment.stretch, moment.position)
        seek = ("--seek", str(moment.position), "--ticks", "0", "--unpaced")
        with tempfile.TemporaryDirectory() as folder:
            path = recording.path
            if recording.stretch_at(moment.position) is not moment.stretch:  # it would jump on
                path = Path(folder, path.name)
                path.write_bytes(recording.cut_at(moment.stretch, moment.position))
            world, _ = world_after("replay", str(path.absolute()), *seek, *self._flags)
        return world if world.head.hash == moment.hash or not moment.hash else None

    def _recordings(self, left: Recording, right: Recording) -> Finding | None:
        """From the first tick that both have, as one may have begun from a save."""
        if left.simulation != right.simulation:
            raise ContentError(
                f"{left.path} is from simulation {left.simulation} and {right.path} from "
                f"{right.simulation}, so their hashes cannot be compared. Compare saves instead."
            )
        start = max(next(moments(each)).tick for each in (left, right))
        last = None
        for ours, theirs in zip_longest(moments(left, start), moments(right, start)):
            if not (ours and theirs):
                if last is None:
                    break
                ended = right if ours else left
                return Finding(last, None, f"alike until {ended.path} ends")
            if last is not None and ours.is_jump != theirs.is_jump:
                return Finding(last, None, "one of them loads, reloads or restarts here")
            if ours.tick != theirs.tick or len({ours.hash, theirs.hash} - {""}) > 1:
                return self._explain(left, right, ours, theirs)
            last = ours.tick
        return Finding(start, None, "they have no tick in common") if last is None else None

    def _explain(self, left: Recording, right: Recording, ours: Moment, theirs: Moment) -> Finding:
        tick = min(ours.tick, theirs.tick)
        a, b = self.world_at(left, ours), self.world_at(right, theirs)
        if a and b:
            difference = first_difference(a, b)
            remark = "" if difference else "only the types or the order of fields differ"
            return Finding(tick, difference, remark)
        # A game that is not deterministic cannot be made again, but keyframes are as it was.
        remark = "the hashes differ, and a replay does not repeat them"
        for position in (each for each in ours.stretch.keyframes if each >= ours.position):
            other = position - ours.position + theirs.position
            if other in theirs.stretch.keyframes:
                a, b = left.keyframe(ours.stretch, position), right.keyframe(theirs.stretch, other)
                if difference := first_difference(a, b):
                    return Finding(tick, difference, f"{remark}; by tick {a.head.tick}")
        return Finding(tick, None, remark)


def run(flags: argparse.Namespace) -> int:
    finding = Comparison(flags).compare(*map(_open, flags.files))
    if flags.json:
        print(json.dumps({"same": finding is None, **(finding.as_json() if finding else {})}))
    else:
        print(finding or "they are the same")
    return 1 if finding else 0
