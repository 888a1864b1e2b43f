"""`frames`: loading 10,000 WorldGen frame files from disk, and picking among them."""

import json
import random
import uuid
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import tickwork as tw
from tickwork.kernel.systems.worldgen.picking import pool_of
from tickwork.ops.bench.measure import Row, race, row

FRAME_COUNT = 10_000
_TAGS = ["space", "rocks", "enemies", "hazard", "calm", "boss"]


def _frame(dice: random.Random) -> dict[str, Any]:
    """About 3 KB, as large as those that people write."""

    def position() -> dict[str, int]:
        return {"x": dice.randrange(800), "y": dice.randrange(1000)}

    rock = {"type": "destructible", "sprite": "images/rock.png", "health": 20}
    rock |= {"size": {"width": 48, "height": 48}, "collision": {"enabled": True, "damage": 10}}
    return {
        "uuid": str(uuid.UUID(int=dice.getrandbits(128), version=4)),
        "name": "Rocks",
        "difficulty": dice.uniform(0, 10),
        "tags": dice.sample(_TAGS, 3),
        "spawn_rules": {
            "min_distance_from_last": dice.randrange(6),
            "max_frequency": dice.random(),
            "requires_tags": dice.sample(_TAGS, dice.randrange(2)),
        },
        "obstacles": [rock | {"position": position()} for _ in range(8)],
        "enemies": [{"tag": "drone", "position": position(), "spawn_delay": n} for n in range(4)],
        "background": {"layers": [{"sprite": "images/stars.png", "parallax_factor": 0.3}]},
    }


def _loading(game: Path, folder: Path, name: str) -> Row:
    """From the game's name to its library, beside no more than reading and parsing the files."""
    ours, theirs = [], []
    for _ in range(3):
        started = perf_counter()
        assert len(tw.worldgen.library(tw.load(game)).frames) >= FRAME_COUNT
        ours.append(perf_counter() - started)
        started = perf_counter()
        for file in sorted(folder.iterdir()):
            json.loads(file.read_bytes())
        theirs.append(perf_counter() - started)
    return row(name, median(ours) * 1000, "json", median(theirs) * 1000, limit_ms=2000)


def _picking(game: Path) -> Iterator[Row]:
    library, dice = tw.worldgen.library(tw.load(game)), random.Random(2)
    pool, recent = pool_of(library, ()), b""
    for frame in library.frames[:5]:
        recent = pool.after(recent, frame)
    tags, weights = frame.tags, [each.spawn_rules.max_frequency for each in library.frames]
    steady_ms, rising_ms, peer_ms = race(
        lambda: pool.pick(10.0, recent, tags, dice.getrandbits(32)),
        lambda: pool.pick(dice.uniform(0, 10), recent, tags, dice.getrandbits(32)),
        # It has its weights ready, and no rules.
        lambda: dice.choices(library.frames, weights),
    )
    yield row("frames-pick", steady_ms, "choices", peer_ms)
    yield row("frames-pick-rising", rising_ms, "choices", peer_ms)


def frames() -> Iterator[Row]:
    dice = random.Random(1)
    with TemporaryDirectory() as temporary:
        game = Path(temporary)
        (game / "main.py").write_text('import tickwork as tw\n\ngame = tw.Game("frames")\n')
        (core := game / "worldgen" / "core").mkdir(parents=True)
        for number in range(FRAME_COUNT):
            (core / f"{number}.wgf.json").write_text(json.dumps(_frame(dice), indent=2))
        yield _loading(game, core, "frames-load")
        yield from _picking(game)
        mods = core.rename(game / "mods")
        (game / "worldgen" / "config.json").write_text("{}")
        yield _loading(game, mods, "frames-load-mods")
