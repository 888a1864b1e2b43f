"""Writes the samples' pictures, models, maps and sounds, over those that are there."""

import argparse
from pathlib import Path

from tickwork.messages.errors import suggest
from tickwork.ops.assets import sokoban, swarm
from tickwork.ops.assets.arena import writing as arena
from tickwork.ops.assets.duel import writing as duel
from tickwork.ops.assets.platformer import writing as platformer
from tickwork.ops.assets.rooms import writing as rooms
from tickwork.ops.assets.shooter import writing as shooter
from tickwork.ops.assets.valley import writing as valley

_SAMPLES = Path(__file__).resolve().parents[2] / "content" / "games"
_WRITERS = {
    "arena": arena.write,
    "duel": duel.write,
    "platformer": platformer.write,
    "rooms": rooms.write,
    "shooter": shooter.write,
    "sokoban": sokoban.write,
    "swarm": swarm.write,
    "valley": valley.write,
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m tickwork.ops.assets", description=__doc__)
    parser.add_argument("games", nargs="*", metavar="GAME", help="all of them, if none is named")
    games = parser.parse_args().games or _WRITERS
    for name in games:
        if name not in _WRITERS:
            parser.error(f"no sample named {name!r} has a generator. {suggest(name, _WRITERS)}")
    for name in games:
        _WRITERS[name](_SAMPLES / name)


if __name__ == "__main__":
    main()
