"""Saves, rewinds, late orders and previews in a live run, and what followers make of them."""

import os
import sys

import numpy as np
import pytest
import soundfile
from hosts.outfit import FAST_CLOCK
from travel.kit import HEADLESS, INLINE, MILL, Witness, profile, replayed, status

import tickwork as tw
from tickwork.hosts.playtest.unsupervised import open_session
from tickwork.hosts.recordings.chronicle import Chronicle
from tickwork.hosts.recordings.state_folder import StateFolder
from tickwork.hosts.supervision import plan
from tickwork.hosts.ticking.recovery import open_world
from tickwork.launch.profile import load_profile
from tickwork.messages import orders, protocol
from tickwork.messages.endpoints import Client

WHEELS = {"wheels": ["Wheel", "Pos", "Box"]}


def at_the_start(lab, text, *flags, **subscription):
    """A run that is paused at tick 0, and a guest in it."""
    slow = "clock.rate = 1"
    run = lab.run(MILL, profile(lab, text, slow), *flags)
    run.act("pause")
    run.act("rewind", run.act("pause").tick)
    return run, Witness(lab, run, **subscription)


def test_save_load_and_rewind_from_the_command_line(lab):
    run = lab.run_paused(MILL, "server", "--record", "a.twrec", at=200)
    saved = lab.call("save", "--json").result
    assert lab.call("save", "b.twsave", "--json").result == saved
    for words in (["load"], ["load", "b.twsave"], ["rewind", 33]):
        assert run.act("step", 33).hash != saved["hash"]
        assert lab.call(*words, "--json").result == saved
    lab.write("torn.twsave", "not a save")
    for words, cause in ((["load", "torn.twsave"], "torn.twsave"), (["rewind", 1], "back 0 ticks")):
        refused = lab.call(*words)
        assert refused.status == 2 and cause in refused.log
    assert run.act("stop").hash == saved["hash"] == replayed(lab, "a.twrec")["hash"]


def test_ticks_go_on_while_a_save_waits_for_the_disk(lab):
    os.mkfifo(gate := lab.folder / "gate")
    main = "from tickwork.ops.cli import main; exit(main())"
    slow_disk = f"import os; os.fsync = lambda _: open({str(gate)!r}).close(); {main}"
    path = profile(lab, INLINE, FAST_CLOCK)
    run = lab.start("run", MILL, "--profile", path, program=(sys.executable, "-c", slow_disk))
    run.until(lambda: status(run).tick, "a tick")
    client = Client(plan.Reply)
    client.connect(run.folder.control_address)
    client.send(plan.Act("save", target=str(lab.folder / "a.twsave")))
    run.until(lambda: list(lab.folder.glob(".a.twsave*")), "the save to begin")
    tick = status(run).tick
    run.until(lambda: status(run).tick > tick + 500, "more ticks")
    assert client.receive(0) is None
    client.close()


@pytest.mark.parametrize(
    ("text", "flags"), [(HEADLESS, ()), (INLINE, ("--autopilot",))], ids=["process", "inline"]
)
def test_a_late_order_gives_the_hash_of_one_on_time(lab, text, flags):
    run, witness = at_the_start(lab, text, "--record", "a.twrec", *flags, drawing=True)
    given = [orders.Emit("prop"), orders.Spawn({"Wheel": {}})]
    given += [] if flags else [orders.SetControl(0, "lean", 1.0)]
    run.act("step", 9)
    witness.submit(*given, wait=False)
    on_time = run.act("step", 21)
    run.act("rewind", 30)
    assert run.act("step", 30).hash != on_time.hash
    witness.until_text("lua 30, props 0")
    witness.send(protocol.Submit(given, ticket=2, for_tick=10))
    while (answer := witness.expect(protocol.Outcomes)).ticket != 2:
        pass
    assert answer.outcomes[1].entity
    witness.until_text("lua 30, props 1")
    for tick in (31, 2**40):
        assert "ticks 1 to 30" in witness.emit("prop", for_tick=tick)[0].refused
    witness.close()
    assert run.act("stop").hash == on_time.hash
    replay = replayed(lab, "a.twrec")
    assert (replay["hash"], replay["verified"]) == (on_time.hash, 30)


def test_a_preview_changes_nothing(lab):
    run, witness = at_the_start(lab, HEADLESS, events=["*"], drawing=True)
    straight = run.act("step", 30).hash
    run.act("rewind", 25)
    wheels = protocol.FindEntities(["Wheel"])
    for given, left in (([], 0), ([orders.Emit("prop")], 1)):
        foreseen = witness.ask(protocol.Preview(given, 20, [wheels])).value
        assert len(foreseen["answers"][0]) == left
        assert sum(event["name"] == "turn" for event in foreseen["events"]) == 20
    assert "jammed" in witness.ask(protocol.Preview([orders.Emit("spanner")])).error
    assert run.act("step", 25).hash == straight
    witness.until_text("python 30; lua 30, props 0")
    assert "prop" not in {event.name for event in witness.events}


def level(signal, hertz):
    """The amplitude of one tone in `signal`."""
    phases = 2j * np.pi * hertz * np.arange(len(signal)) / 48_000
    return 2 * abs(np.mean(signal * np.exp(phases)))


def test_a_correction_repeats_nothing_and_takes_back_what_did_not_happen(lab):
    run, witness = at_the_start(lab, HEADLESS, "--wav", "a.wav", events=["sound"], views=WHEELS)
    run.act("step", 29)
    # The file is written only up to the last sound.
    witness.submit(orders.Emit("sound", {"hertz": 1, "seconds": 0.01, "gain": 0}), wait=False)
    witness.catch_up(run.act("step"))
    assert not len(witness.mirror.views["wheels"]["id"])
    bell, crash, _ = witness.events
    run.until(lambda: soundfile.info(lab.folder / "a.wav").frames == 30 * 800, "its sound")
    timeline = witness.frame.timeline
    witness.emit("prop", for_tick=10)
    witness.follow(lambda: witness.frame.timeline > timeline, "the correction")
    assert (witness.frame.rolled_back, witness.frame.undone) == (True, [crash.key])
    assert [(event.tick, event.data["hertz"]) for event in witness.events[3:]] == [(10, 2000)]
    assert len(witness.mirror.views["wheels"]["id"]) == 1
    for tick in range(5, 9):  # four more times over the same ticks
        witness.emit("nothing", for_tick=tick)
    witness.catch_up(run.act("step", 170))
    assert len(witness.events) == 4 and sum(len(frame.undone) for frame in witness.frames) == 1
    witness.close()
    run.act("stop")

    left, one_voice = soundfile.read(lab.folder / "a.wav")[0][:, 0], 0.5 * 0.5**0.5

    def voices(after, until):
        signal = left[after * 800 : until * 800]
        return [round(level(signal, hertz) / one_voice, 1) for hertz in (1000, 500, 2000)]

    assert bell.data["hertz"] == 1000
    assert voices(21, 27) == [1, 1, 0]
    assert voices(32, 38) == voices(122, 128) == [1, 0, 1]
    # Two seconds after tick 10, though it was first heard at tick 30.
    assert voices(129, 132) == [1, 0, 0]
    assert not left[134 * 800 :].any()


@pytest.mark.parametrize("ending", ["release", "tick", "close"])
def test_a_held_rewind_of_a_large_world_puts_off_its_checkpoint(tmp_path, ending):
    (path := tmp_path / "large.py").write_text("import tickwork as tw\ngame = tw.Game('large')")
    world = tw.load(path).world()
    world.spawn_many(100_000, tw.Pos(0, 0))
    session, state = open_session(world.blueprint, world), StateFolder(tmp_path / "s", True)
    chronicle = session.chronicle = Chronicle(session.simulation, [], b"run", state)
    chronicle.checkpoint()

    def recovered_tick():
        resumed = plan.Plan(plan.Settings(), load_profile("server"), "", b"run")
        opening = open_world(resumed, None, state)
        return opening.world.tick + len(opening.ticks)

    for _ in range(8):
        session.advance([])
    for tick in (6, 4):
        session.rollback(tick, more_follow=True)
    assert recovered_tick() == 8
    endings = {"release": chronicle.catch_up, "close": chronicle.close}
    endings.get(ending, lambda: session.advance([]))()
    assert recovered_tick() == world.tick == 4 + (ending == "tick")
    state.close()
