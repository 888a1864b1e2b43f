"""The history of real runs and recordings, as a guest sees it."""

import msgspec
import pytest
from history.pasts import GAME, LAMP, lua_game

from tickwork.hosts.authoring import loading
from tickwork.messages import history, protocol
from tickwork.messages.history import FindChange, GoOn, ReadSearch, ReadTick, ReadTimeline, Visit

# A replay is paced only while something shows it.
WATCHED = 'extends = "server"\n[services.render]\nkind = "follower"\nhandler = "idle.py:Idle"\n'
IDLE = 'import tickwork as tw\nclass Idle(tw.Service):\n    kind = "follower"\n'


def recall(guest, request):
    answer = guest.ask(protocol.Recall(request))
    assert not answer.error
    return msgspec.convert(answer.value, history.answer_type(request))


def visit(guest, position):
    tick = recall(guest, Visit(position)).tick_at(position)
    guest.follow(lambda: guest.frame.tick == tick and not recall(guest, ReadTimeline()).is_seeking)


def last_change(run, guest, *field):
    recall(guest, FindChange(*field))
    run.until(lambda: recall(guest, ReadSearch()).is_done)
    return recall(guest, ReadSearch()).change


def test_a_server_ticks_on_silently_while_its_past_is_visited(lab):
    path = lab.write("lamps.py", GAME)
    run = lab.run(path, "server", "--seed", "3", "--record", "run.twrec")
    guest = run.guest("editor", "source", views={"all": ["Pos"]})
    guest.follow(lambda: guest.frame.tick > 15)
    visit(guest, 11)
    assert sorted(guest.mirror.views["all"]["Pos.x"]) == [5, 11]
    assert last_change(run, guest, "Lamp", "glow", LAMP).tick == 10
    was = recall(guest, ReadTimeline()).last
    run.until(lambda: recall(guest, ReadTimeline()).last > was + 5)
    assert guest.frame.tick == 11

    paused = run.act("pause")
    printed = (run.output + run.log).count("flash")
    recall(guest, GoOn())
    run.until(lambda: recall(guest, ReadTimeline()).last == 11)
    assert run.act("step", 4).tick == 15
    run.act("stop")
    assert run.wait().status == 0
    assert lab.call("replay", "run.twrec", "--json").result["tick"] == 15

    world = loading.load(path).world(3)
    for _ in range(paused.tick):
        world.step()
    assert paused.hash == world.hash()
    assert printed == sum(tick % 100 in (10, 12) for tick in range(paused.tick + 1))


def watched_replay(lab):
    lab.write("idle.py", IDLE)
    replay = lab.start("replay", "run.twrec", "--profile", lab.write("watched.toml", WATCHED))
    replay.act("pause")
    return replay, replay.guest("editor", "source", views={"all": ["Pos"]}, drawing=True)


def test_a_recording_with_a_reload_is_marked_and_visited_on_both_sides(lab):
    run = lab.run(lab.write("lamps.py", GAME), "server", "--watch", "--record", "run.twrec")
    before = run.step_to(run.act("pause").tick // 100 * 100 + 650).tick
    lab.write("lamps.py", GAME.replace("pos.x += 1", "pos.x += 10"))
    run.until_logged("Reloaded")
    run.act("step", 70)
    run.act("stop")
    assert run.wait().status == 0

    replay, guest = watched_replay(lab)
    assert recall(guest, ReadTimeline()).eras[1] == history.Era(before + 1, before, "reload")
    for position, x in (before + 21, before + 200), (before - 1, before - 1):
        visit(guest, position)
        assert max(guest.mirror.views["all"]["Pos.x"]) == x
    replay.until(lambda: recall(guest, ReadTimeline()).next_mark == before + 61, "the marks")


@pytest.mark.parametrize("flags", [(), ("--full",)])
def test_all_of_a_lua_recording_is_reached(lab, flags):
    game = lua_game(lab.folder / "walk")
    run = lab.run(game, "server", "--record", "run.twrec", *flags)
    before = run.act("pause").tick
    run.act("step", 1900)
    run.act("restart")
    run.act("pause")
    run.act("step", 30)
    run.act("stop")
    assert run.wait().status == 0

    replay, guest = watched_replay(lab)
    timeline = recall(guest, ReadTimeline())
    start, restart = timeline.eras
    assert (start.reason, restart) == ("start", history.Era(before + 1901, 0, "restart"))
    for position, shown, x in ((restart.position + 21, "21", 9), (1850, "1850", 1), (20, "20", 9)):
        visit(guest, position)
        assert (
            [each.text for each in guest.frame.drawing],
            *guest.mirror.views["all"]["Pos.x"],
        ) == (
            [shown],
            x,
        )
    assert any("Pos" in line.text for line in recall(guest, ReadTick("script")).lines)
    (walker,) = guest.ask(protocol.FindEntities(["Pos"])).value
    change = last_change(replay, guest, "Pos", "x", walker, 1850)
    assert (change.tick, change.old, change.new, change.writes[0].cause.by) == (22, 9, 1, "script")

    visit(guest, 1700)
    recall(guest, GoOn())
    replay.until(lambda: recall(guest, ReadTimeline()).now == 1700)
    replay.act("stop")
    assert replay.wait().status == 0
