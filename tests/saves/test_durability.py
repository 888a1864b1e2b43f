"""Whatever stops a write, the old save or the new one loads."""

import os
import resource
import signal
import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest
from saves.kit import game_of

import tickwork as tw
from tickwork.content import user_files
from tickwork.hosts.saves import files


class Slot:
    def __init__(self, folder):
        self.game, self.path = game_of(folder, ""), folder / "saves/a.twsave"
        self.old, self.new = self.game.world(1), self.game.world(2)
        self.old.spawn_many(500, tw.Pos(list(range(500)), 0))
        self.write(self.old)

    def write(self, world):
        self.game.save(world, self.path)

    def holds(self):
        by_hash = {self.old.hash(): "old", self.new.hash(): "new"}
        return by_hash[self.game.load(self.path).hash()]

    def strays(self):
        return [path for path in self.path.parent.iterdir() if path != self.path]


@pytest.fixture
def slot(tmp_path):
    return Slot(tmp_path)


def dies_at_line(number, work):
    """Whether a copy of this process died before that line of the writing, or got to the end."""
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, 9)
        return status == 9
    lines = count()

    def trace(frame, event, _):
        if event == "line" and next(lines) == number:
            os._exit(9)
        return trace if frame.f_code.co_filename == user_files.__file__ else None

    try:
        sys.settrace(trace)
        work()
        os._exit(0)
    finally:
        os._exit(1)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_crash_at_each_line_leaves_a_save_and_no_pile_of_drafts(slot):
    held, drafts = [], []
    while dies_at_line(len(held), lambda: slot.write(slot.new)):
        held.append(slot.holds())
        drafts.append(len(slot.strays()))
    assert held == sorted(held, reverse=True)
    assert (set(held), max(drafts)) == ({"old", "new"}, 1)
    assert (slot.holds(), slot.strays()) == ("new", [])


def test_a_longer_draft_from_a_crash_leaves_nothing_in_the_next_save(slot):
    slot.path.with_name(".a.twsave.draft").write_bytes(bytes(100_000))
    slot.write(slot.new)
    assert (slot.holds(), slot.strays()) == ("new", [])


def test_a_power_cut_that_drops_unsynced_bytes_leaves_a_save(slot, monkeypatch):
    """A rename may reach the disk at once, and is sure to only when its folder is synced."""
    synced = {slot.path.stat().st_ino: slot.path.read_bytes()}
    sure_name = [slot.path.stat().st_ino]
    outcomes, real_fsync = set(), os.fsync

    def cut_power():
        outcomes.update(synced.get(inode, b"") for inode in (*sure_name, slot.path.stat().st_ino))

    def fsync(descriptor):
        cut_power()
        real_fsync(descriptor)
        status = os.fstat(descriptor)
        if stat.S_ISDIR(status.st_mode):
            sure_name[0] = slot.path.stat().st_ino
        else:
            (path,) = [p for p in slot.path.parent.iterdir() if p.stat().st_ino == status.st_ino]
            synced[status.st_ino] = path.read_bytes()

    old = slot.path.read_bytes()
    monkeypatch.setattr(os, "fsync", fsync)
    slot.write(slot.new)
    cut_power()
    assert outcomes == {old, slot.path.read_bytes()}
    assert synced[sure_name[0]] == slot.path.read_bytes() != old


@pytest.mark.parametrize("room_bytes", [0, 1, 200])
def test_a_full_disk_is_reported_and_leaves_the_old_save(slot, room_bytes):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    assert signal.getsignal(signal.SIGXFSZ) == signal.SIG_IGN
    with pytest.raises(tw.ContentError, match=r"cannot save: File too large.*as it was"):
        try:
            resource.setrlimit(resource.RLIMIT_FSIZE, (room_bytes, limits[1]))
            slot.write(slot.new)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (slot.holds(), slot.strays()) == ("old", [])


def test_writers_to_one_file_take_turns(slot):
    contents = [bytes([number]) * 10_000 * number for number in range(1, 5)]

    def write_and_read(data):
        files.write_save(slot.path, data)
        return slot.path.read_bytes()

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(write_and_read, contents * 20)) <= set(contents)
    assert slot.strays() == []
