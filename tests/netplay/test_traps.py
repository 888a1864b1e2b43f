"""The mistakes that rollback invites, each set up on purpose."""

import numpy as np
import pytest
import soundfile
from netplay.rolling import Bench, follow

import tickwork as tw
from tickwork.hosts.playtest.unsupervised import open_session
from tickwork.messages.orders import SOUND_EVENT, Emit, ReleaseControls, SetControl

RANGE = """
import tickwork as tw

game = tw.Game("range", players=3)
for name in ("fire", "jam", "duck", "hit", "hold"):
    game.button(name, keys=name[0] if name != "hold" else "o")

class Target(tw.Component):
    pass

class Thing(tw.Component):
    kind: int

class Run(tw.State):
    jammed: bool = False
    ducked: bool = False
    held: bool = False
    effort: int = 0
    music: tw.Entity | None = None

@game.start
def start(world: tw.World, run: Run):
    world.spawn(Target(), tw.Pos(50, 50), tw.Box(8, 8))
    run.music = tw.audio.stream(world, "calm", gain=0.5)

@game.system
def play(world: tw.World, run: Run):
    for player in world.input:
        run.jammed |= player.pressed("jam")
        run.ducked |= player.pressed("duck")
        run.held |= player.pressed("hold")
        run.effort += player.held("fire")
        if player.pressed("fire") and not run.jammed:
            world.spawn(Thing(0), tw.Pos(0, 0), tw.Box(1, 1))
        if player.pressed("hit"):
            world.beep(2000, seconds=2)
    if world.tick == 25:
        world.beep(1000, seconds=2)
        if not run.ducked:
            for target, _ in world.each(tw.Entity, Target):
                world.destroy(target)
        if not run.held:
            tw.audio.stop(run.music)
            run.music = tw.audio.stream(world, "battle", gain=0.5)
    if world.tick == 40:
        for kind in (1, 2, 3):
            world.spawn(Thing(kind), tw.Pos(kind, 0), tw.Box(1, 1))
"""
CALM, BATTLE, HIT, LATE_HIT = 300, 600, 1000, 2000


@pytest.fixture
def game(tmp_path):
    (tmp_path / "sounds").mkdir()
    for name, hertz in (("calm", CALM), ("battle", BATTLE)):
        tone = 0.5 * np.sin(2 * np.pi * hertz * np.arange(48_000) / 48_000)
        soundfile.write(tmp_path / f"sounds/{name}.wav", tone, 48_000)
    (tmp_path / "range.py").write_text(RANGE)
    return tw.load(tmp_path / "range.py")


def things(game, world):
    return [(e.id, t.kind) for e, t in world.each(tw.Entity, game.type_named("Thing"))]


def test_a_bullet_that_one_peer_alone_predicted_leaves_no_mark_on_later_ids(game):
    bench = Bench(game)
    shooter, jammer = bench.sides
    jammer.tap("jam")
    bench.run(1)
    shooter.tap("fire")
    bench.run(2)
    assert (len(things(game, shooter.world)), len(things(game, jammer.world))) == (1, 0)
    bench.run(33)
    assert shooter.follower.confirmed_tick < 40 < shooter.world.tick
    spawned = things(game, shooter.world)
    assert [kind for _, kind in spawned] == [1, 2, 3] and spawned == things(game, jammer.world)
    bench.run(10)
    assert spawned == things(game, bench.world)
    bench.finish()


def test_a_predicted_death_that_is_undone_is_drawn_again(game):
    bench = Bench(game)
    watcher = follow(bench.sides[0].session)
    bench.run(12)
    (target,) = watcher.boxes
    bench.sides[1].tap("duck")
    bench.run(5)
    assert watcher.boxes == []
    bench.run(6)
    assert watcher.boxes == [target] and any(frame.rolled_back for frame in watcher.frames)
    assert watcher.mirror.views["boxes"]["Pos.x"].tolist() == [50]


def test_a_wrong_first_guess_at_300_ms_is_no_desync_but_a_corrupted_field_is(game):
    bench = Bench(game, lead=18)
    side = bench.sides[0]
    bench.orders[1] = [SetControl(2, "fire", 1.0, by="input")]
    assert side.world.tick == 18
    bench.run(60)
    assert (side.follower.rollbacks, side.follower.desyncs, bench.log) == (1, [], [])

    side.world[game.type_named("Run")].effort += 1000
    bad_tick = side.world.tick + 2  # the next whose hash is compared
    bench.run(30)
    (desync,) = side.follower.desyncs
    assert str(desync) == f"tick {bad_tick}: Run.effort: {1000 + bad_tick} against {bad_tick}"
    assert not bench.sides[1].follower.desyncs
    bench.finish()


def test_survivors_agree_on_a_leavers_last_tick_though_only_one_had_heard_its_inputs(game):
    bench = Bench(game, players=3)
    hearing, cut_off, leaver = bench.sides
    cut_off.down.loses = True
    pressed = leaver.give(SetControl(2, "fire", 1.0))
    bench.run(14)
    leaver.tap("jam")  # which never arrives
    bench.leave(leaver)
    bench.orders[15] = [ReleaseControls(2, by="host")]
    run = game.type_named("Run")
    assert hearing.world[run].effort and not cut_off.world[run].effort
    bench.run(40)
    cut_off.down.loses = False
    bench.run(10)
    bench.finish()
    for side in (hearing, cut_off):
        assert (side.world[run].effort, side.world[run].jammed) == (15 - pressed, False)


def levels(path, after, until):
    """The loudness of each tone between two ticks, with 1 for one voice."""
    signal = soundfile.read(path)[0][after * 800 : until * 800, 0]
    phases = 2j * np.pi * np.arange(len(signal)) / 48_000
    found = {
        hertz: 2 * abs(np.mean(signal * np.exp(phases * hertz)))
        for hertz in (CALM, BATTLE, HIT, LATE_HIT)
    }
    voice = {CALM: 0.25, BATTLE: 0.25, HIT: 0.5, LATE_HIT: 0.5}
    return {hertz: round(level / voice[hertz] / 0.5**0.5) for hertz, level in found.items()}


def listen(side, path):
    follow(side.session, "tickwork.services.audio.service:Audio", "audio", wav=str(path))
    return follow(side.session)


def stop_listening(session):
    session.lockstep.finish(session.hub.seats["audio"], session.publisher.send_last_frame)
    session.hub.close()


def test_a_hit_that_is_simulated_five_times_has_one_onset(game, tmp_path):
    bench = Bench(game)
    side = bench.sides[0]
    watcher = listen(side, tmp_path / "a.wav")
    for tick in (18, 20, 22, 24):
        bench.orders[tick] = [SetControl(2, "jam", float(tick % 4 == 2), by="input")]
    bench.run(60)
    stop_listening(side.session)
    assert side.follower.rollbacks == 4
    assert [e.data["hertz"] for e in watcher.heard(SOUND_EVENT) if "hertz" in e.data] == [HIT]
    assert not any(frame.undone for frame in watcher.frames)
    assert levels(tmp_path / "a.wav", 40, 46) == {CALM: 0, BATTLE: 1, HIT: 1, LATE_HIT: 0}


def test_a_late_input_adds_its_hit_once_and_brings_back_the_old_track(game, tmp_path):
    bench = Bench(game, lead=18)
    side, other = bench.sides
    watcher = listen(side, tmp_path / "a.wav")
    bench.run(5)
    assert other.tap("hit") == other.tap("hold") == 24
    bench.run(70)
    stop_listening(side.session)
    assert levels(tmp_path / "a.wav", 30, 36) == {CALM: 0, BATTLE: 1, HIT: 1, LATE_HIT: 0}
    assert levels(tmp_path / "a.wav", 70, 76) == {CALM: 1, BATTLE: 0, HIT: 1, LATE_HIT: 1}
    tones = [e.data["hertz"] for e in watcher.heard(SOUND_EVENT) if "hertz" in e.data]
    assert tones == [HIT, LATE_HIT]


def test_right_predictions_make_as_many_sounds_as_offline():
    game = tw.load("pong")
    bench, offline = Bench(game, players=1), open_session(game, game.world(0))
    side = bench.sides[0]
    online, alone = follow(side.session), follow(offline)
    for tick in range(10, 400):
        orders = [SetControl(0, "move", float(tick % 3 - 1))] * (tick % 20 == 0)
        side.give(*orders)
        bench.run(1)
    for tick in range(1, side.world.tick + 1):
        offline.advance([order for each in side.pending[tick] for order in each.orders])
        offline.publish()
    assert side.follower.rollbacks == 0 and side.world.hash() == offline.simulation.world.hash()
    assert len(alone.heard(SOUND_EVENT)) > 2
    assert online.heard(SOUND_EVENT) == alone.heard(SOUND_EVENT)


def test_a_rules_games_cues_sound_as_often_as_offline_however_often_they_are_remade():
    game = tw.load("duel")
    bench, offline = Bench(game, players=1), open_session(game, game.world(0))
    side = bench.sides[0]
    online, alone = follow(side.session), follow(offline)
    for tick in range(1, 181):
        offline.advance([Emit("nothing")] * (tick <= 9) or offline.autopilot_orders())
        offline.publish()
        if tick > 9:
            side.give(*offline.simulation.world.journal.last.orders)
            bench.orders[tick] = [Emit("nothing", by="host")]
            bench.run(1)
    heard, wanted = (
        [sound["name"] for frame in each.frames for sound in frame.sounds]
        for each in (online, alone)
    )
    assert side.follower.rollbacks > 70 and len(wanted) > 2
    assert heard == wanted and not any(frame.undone for frame in online.frames)
