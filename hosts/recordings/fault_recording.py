"""The recording that a run leaves when a tick fails, though nobody asked it to record."""

import os
import time
from pathlib import Path

from tickwork.content.user_files import game_folder
from tickwork.hosts.recordings import records, trust
from tickwork.hosts.recordings.writer import Writer
from tickwork.hosts.saves.save import Save
from tickwork.hosts.ticking.session import Session

# For each game. A server that is restarted into the same fault must not fill the disk.
FAULT_RECORDINGS_MAX = 10


def write_fault_recording(session: Session, fault: records.Fault) -> Path:
    """From the oldest snapshot that the ring has. Raises `OSError`."""
    simulation = session.simulation
    game, world, start = simulation.game, simulation.world, simulation.ring.oldest()
    assert start
    folder = game_folder(game.name) / "faults"
    folder.mkdir(parents=True, exist_ok=True)
    for old in sorted(folder.glob("*.twrec"))[: 1 - FAULT_RECORDINGS_MAX]:
        old.unlink()
    path = folder / f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{os.getpid()}.twrec"
    writer = Writer(path)
    try:
        writer.segment("start", game, session.services, Save.of(game, start, "").encode())
        for entry in world.journal.ticks.since(start.tick):
            writer.tick(session.from_sources(entry.orders), "", game.content)
        writer.fault(fault, game.content)
        writer.close()
    finally:
        writer.abandon()
    trust.remember(game)
    return path
