"""A server with --state resumes after its whole machine went down."""

import os
import resource
import shutil
import signal
import sys
import time
from itertools import pairwise

import pytest
from hosts.outfit import FAST_CLOCK
from live import until
from travel.kit import INLINE, MILL, Witness, copy_game, edit, profile, replayed, status

from tickwork.hosts.recordings import records
from tickwork.hosts.recordings.state_folder import StateFolder
from tickwork.messages import protocol


def serve(lab, game, *flags, **options):
    words = ("run", game, "--profile", "server", "--unpaced", "--json", *flags)
    return lab.call(*words, **options)


def straight_hash(lab, tick, game=MILL):
    return serve(lab, game, "--ticks", tick).result["hash"]


def crash(lab, game, tick, *flags):
    """Leaves the folder `state` as a server that was killed after `tick` does."""
    run = lab.run_paused(game, "server", "--state", "state", *flags, at=tick)
    run.process.kill()
    lab.assert_nothing_left()
    return max((lab.folder / "state").glob("*.journal"))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_killed_server_resumes_at_its_last_tick_and_records_on(lab):
    crash(lab, MILL, 200, "--record", "a.twrec")
    result = serve(lab, MILL, "--state", "state", "--ticks", 50, "--record", "a.twrec").result
    assert (result["tick"], result["hash"]) == (250, straight_hash(lab, 250))
    assert replayed(lab, "a.twrec")["verified"] == 250
    assert serve(lab, MILL, "--state", "state", "--ticks", 0).result["hash"] == result["hash"]


def test_a_power_cut_loses_only_what_had_not_reached_the_disk(lab):
    journal = crash(lab, MILL, 200)
    whole, newer = journal.read_bytes(), journal.with_stem(f"{int(journal.stem) + 1:012}")
    shutil.copytree(journal.parent, lab.folder / "kept")
    cuts = (
        {journal: whole[:-50]},
        {journal: whole[:-50] + bytes(4096)},
        {newer: whole[:300]},
        {newer: bytes(300)},
    )
    for files in cuts:
        shutil.rmtree(journal.parent)
        shutil.copytree(lab.folder / "kept", journal.parent)
        for path, data in files.items():
            path.write_bytes(data)
        result = serve(lab, MILL, "--state", "state", "--ticks", 0).result
        assert (result["tick"] == 200) if newer in files else (180 < result["tick"] < 200)
        assert result["hash"] == straight_hash(lab, result["tick"])


def test_the_folder_stays_bounded(lab):
    game, state = copy_game(lab), lab.folder / "state"
    run = lab.run(game, "server", "--state", "state", "--watch", "--unpaced")
    for step in range(1, 4):
        edit(game / "data/step.txt", str(step), str(step + 1))
        run.until(lambda step=step: run.log.count("Reloaded") == step, "a reload")
    run.until(lambda: int(max(state.glob("*.journal")).stem) > 7, "some checkpoints")
    run.act("stop")
    assert len(list(state.glob("*.journal"))) == 1
    assert len(list((state / "files").iterdir())) == 4


def test_the_journal_is_synced_within_a_second(tmp_path, monkeypatch):
    synced = []
    monkeypatch.setattr(
        os, "fsync", lambda fd: synced.append((os.fstat(fd).st_ino, time.monotonic()))
    )
    state = StateFolder(tmp_path, durable=True)
    began = time.monotonic()
    state.checkpoint(lambda journal: journal.record(records.NOTE, b"note"), ())
    inode = state.journal.path.stat().st_ino
    times = until(lambda: len(found := [at for i, at in synced if i == inode]) > 2 and found)
    state.close()
    assert max(later - earlier for earlier, later in pairwise([began, *times])) < 1


def test_a_folder_in_use_or_of_another_game_is_refused(lab):
    run = lab.run_paused(MILL, "server", "--state", "state", at=200)
    before = contents(lab.folder / "state")
    second = serve(lab, MILL, "--state", "state", "--ticks", 1)
    assert second.status == 2 and "another run is using" in second.log
    run.process.kill()
    lab.assert_nothing_left()
    other = serve(lab, "pong", "--state", "state", "--ticks", 1)
    assert other.status == 2 and "the state of 'mill', not of 'pong'" in other.log
    assert contents(lab.folder / "state") == before


def limited(size):
    """The command line, with writes failing once a file has `size` bytes."""
    limit = f"import resource; resource.setrlimit({resource.RLIMIT_FSIZE}, ({size}, {size}))"
    return (sys.executable, "-B", "-c", f"{limit}; from tickwork.ops.cli import main; exit(main())")


def test_a_full_disk_ends_a_server_and_loses_nothing_published(lab):
    full = serve(lab, MILL, "--state", "state", program=limited(4000))
    assert full.status == 1 and "cannot write the state" in full.log
    result = serve(lab, MILL, "--state", "state", "--ticks", 0).result
    assert result["tick"] == full.result["tick"] > 0
    assert result["hash"] == straight_hash(lab, result["tick"])


def test_a_recording_that_a_full_disk_stopped_outlasts_a_kernel(lab):
    path = profile(lab, INLINE, 'kernel.placement = "process"')
    run, recording = lab.run(MILL, path, "--record", "run.twrec"), lab.folder / "run.twrec"
    run.act("pause")
    run.act("step", 2000)  # so that it is larger than any journal
    run.act("rewind", 1)
    pid, unlimited = run.rows()["kernel"].pid, resource.RLIM_INFINITY
    kept = recording.read_bytes()
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (len(kept), unlimited))
    run.act("step", 2)
    run.until_logged("the recording stopped")
    run.act("rewind", 1)  # which takes a checkpoint
    assert lab.call("restart", "kernel").status == 0
    lab.call("stop")
    assert run.wait().status == 1, "the recording has a gap"
    assert recording.read_bytes().startswith(kept)
    assert lab.call("replay", recording).status == 0


def test_a_full_disk_costs_other_runs_only_their_kernels_restart(lab):
    path = profile(lab, INLINE, 'kernel.placement = "process"', FAST_CLOCK)
    run = lab.start("run", MILL, "--profile", path, "--json", program=limited(4000))
    run.until_logged("the kernel cannot be restarted")
    tick = run.act("pause").tick
    assert "cannot be restarted" in lab.call("restart", "kernel").log
    assert run.act("step").tick == status(run).tick == tick + 1
    run.signal("kernel", signal.SIGKILL)
    assert run.wait().status == 1


@pytest.mark.parametrize("killed", [True, False])
def test_a_game_that_changed_between_runs_is_carried_over(lab, killed):
    game = copy_game(lab)
    if killed:
        crash(lab, game, 200)
    else:
        serve(lab, game, "--state", "state", "--ticks", 200)
    edit(game / "data/step.txt", "1", "0")
    edit(game / "rules.py", "    sacks: int = 0\n", "    sacks: int = 0\n    mice: int = 3\n")
    witness = Witness(lab, lab.run(game, "server", "--state", "state"), states=["Store"])
    witness.follow(lambda: witness.frame.tick > 205)
    store = witness.ask(protocol.ReadState("Store")).value
    assert (store["sacks"], store["mice"]) == (200, 3)
