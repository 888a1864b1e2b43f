"""`tickwork diff`: the first tick, entity, component and field in which two files differ."""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from tickwork.hosts.quicksaves import read_save
from tickwork.hosts.recordings import records
from tickwork.hosts.recordings.reader import Recording
from tickwork.hosts.saves.compare import Difference, first_difference
from tickwork.hosts.saves.save import Save
from tickwork.hosts.starting import python_module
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


def world_after(*words: str, environment: dict[str, str] | None = None) -> tuple[Save, bool]:
    """The world at the end of `tickwork WORDS` in a new process, and whether that ended well."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "world.twsave")
        command = python_module("tickwork.ops.cli", *words, "--save", str(path))
        done = subprocess.run(command, capture_output=True, text=True, env=environment)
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


def _moments(recording: Recording) -> Iterator[tuple[int, int, str]]:
    """The position, tick and hash of each world that it passes through, a jump's both included."""
    for stretch in recording.stretches:
        head = recording.keyframe(stretch, stretch.start).head
        yield stretch.start, head.tick, head.hash
        for position in range(stretch.start, stretch.end):
            tick = head.tick + position - stretch.start + 1
            yield position + 1, tick, recording.tick(stretch, position).hash


class _Comparison:
    def __init__(self, flags: argparse.Namespace) -> None:
        self._flags = ["--profile", flags.profile, *["--trust"] * flags.trust]
        self._flags += ["--game", flags.game] if flags.game else []

    def compare(self, left: Recording | Save, right: Recording | Save) -> Finding | None:
        if isinstance(left, Recording) and isinstance(right, Recording):
            return self._recordings(left, right)
        tick = next(each.head.tick for each in (left, right) if isinstance(each, Save))
        ours, theirs = (self._at_tick(each, tick) for each in (left, right))
        difference = first_difference(ours, theirs)
        return Finding(min(ours.head.tick, theirs.head.tick), difference) if difference else None

    def _at_tick(self, source: Recording | Save, tick: int) -> Save:
        if isinstance(source, Save):
            return source
        for position, found, recorded in _moments(source):
            if found == tick and (world := self._world(source, position, recorded)):
                return world
        raise ContentError(f"{source.path}: it has no tick {tick} that replays as it was recorded")

    def _world(self, recording: Recording, position: int, recorded: str) -> Save | None:
        """None if it does not come out as it was recorded."""
        for stretch in recording.stretches:
            if position in stretch.keyframes:
                keyframe = recording.keyframe(stretch, position)
                if keyframe.head.hash == recorded:
                    return keyframe
        seek = ("--seek", str(position), "--ticks", "0", "--unpaced")
        world, _ = world_after("replay", str(recording.path), *seek, *self._flags)
        return world if world.head.hash == recorded or not recorded else None

    def _recordings(self, left: Recording, right: Recording) -> Finding | None:
        tick = 0
        for ours, theirs in zip(_moments(left), _moments(right), strict=False):
            tick = ours[1]
            if ours[:2] != theirs[:2] or (ours[2] and theirs[2] and ours[2] != theirs[2]):
                return self._explain(left, right, ours, theirs)
        if left.length == right.length:
            return None
        return Finding(
            tick, None, f"alike until one ends: {left.length} ticks against {right.length}"
        )

    def _explain(
        self,
        left: Recording,
        right: Recording,
        ours: tuple[int, int, str],
        theirs: tuple[int, int, str],
    ) -> Finding:
        tick = min(ours[1], theirs[1])
        if ours[0] != theirs[0]:
            return Finding(tick, None, "one of them loads, reloads or restarts here")
        a, b = self._world(left, ours[0], ours[2]), self._world(right, theirs[0], theirs[2])
        if a and b:
            return Finding(tick, first_difference(a, b))
        # A game that is not deterministic cannot be made again, but keyframes are as it was.
        remark = "the hashes differ, and a replay does not repeat them"
        for stretch in left.stretches:
            for position in sorted(stretch.keyframes):
                other = right.stretch_at(position)
                if position >= ours[0] and position in other.keyframes:
                    a, b = left.keyframe(stretch, position), right.keyframe(other, position)
                    if difference := first_difference(a, b):
                        return Finding(tick, difference, f"{remark}; by tick {a.head.tick}")
        return Finding(tick, None, remark)


def run(flags: argparse.Namespace) -> int:
    finding = _Comparison(flags).compare(*map(_open, flags.files))
    if flags.json:
        print(json.dumps({"same": finding is None, **(finding.as_json() if finding else {})}))
    else:
        print(finding or "they are the same")
    return 1 if finding else 0
