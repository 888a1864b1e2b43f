"""One machine as one seat: its devices, its picture, its sound and what its menus are told."""

import numpy as np
from input.rig import Desk, at
from input.test_gamepads import Pad, sdl2

import tickwork as tw
from tickwork.hosts.net.declaring import match_world
from tickwork.hosts.net.playing.answers import UNANSWERED, Answers
from tickwork.hosts.net.playing.screens import default_menus
from tickwork.hosts.ticking.inbox import Batch
from tickwork.hosts.ticking.seating import heard_by, local_grab, own_menus
from tickwork.kernel.journal import Entry
from tickwork.kernel.systems.extraction import Feed
from tickwork.messages.lobby import Attendee, NetStatus
from tickwork.messages.menus import Grab, Hold, Menu
from tickwork.messages.orders import Call, Outcome
from tickwork.messages.protocol import TICK_NS, Frame, Subscription
from tickwork.services.render import camera
from tickwork.services.render.playback import Playback
from tickwork.services.render.viewport import fit


class SeatedDesk(Desk):
    def publish(self, events=()):
        self.send(Frame(self._feed.changes(), seat=self.inbox.seat))

    def sit_at(self, seat):
        self.inbox.sit_at(seat)
        self.publish()


def two_players():
    game = tw.Game("two", players=2)
    game.button("jump", keys=["w", "up"])
    game.button("drop", keys="x", player=1)
    game.pointer()
    return game


def test_the_first_players_devices_work_the_seat_and_no_other():
    desk = SeatedDesk(two_players())
    first, second = desk.world.input
    desk.sit_at(1)
    desk.event("down", "up")
    assert desk.tick() == []
    for key in "wx":
        desk.event("down", key)
    desk.event("point", place=at(30, 40))
    assert {order.player for order in desk.tick()} == {1}
    assert (second.held("jump"), second.held("drop"), second.pointer.x) == (True, True, 30)
    assert not first.held("jump")


def test_any_pad_works_the_seat_and_lets_go_when_it_is_pulled_out(monkeypatch):
    monkeypatch.setenv("SDL_GAMECONTROLLER_IGNORE_DEVICES_EXCEPT", "0x1209/0x1,0x1209/0x2")
    sdl2.SDL_SetHint(b"SDL_NO_SIGNAL_HANDLERS", b"1")
    game = tw.Game("pads", players=2)
    game.button("jump", pad="a")
    desk = SeatedDesk(game, gamepads=True)
    try:
        sdl2.SDL_InitSubSystem(sdl2.SDL_INIT_JOYSTICK)
        first, second = Pad(1), Pad(2)
        desk.poll()
        desk.sit_at(1)
        for act, held in (
            (lambda: second.set("a", 1), True),
            (lambda: second.set("a", 0), False),
            (lambda: first.set("a", 1), True),
            (first.pull, False),
        ):
            act()
            desk.poll()
            desk.tick()
            assert [player.held("jump") for player in desk.world.input] == [False, held]
    finally:
        desk.service.close()
        sdl2.SDL_Quit()


def test_a_key_held_as_the_seat_changes_goes_on_counting():
    desk = SeatedDesk(two_players())
    desk.event("down", "w")
    desk.sit_at(1)
    desk.tick()
    assert [player.held("jump") for player in desk.world.input] == [False, True]
    desk.sit_at(None)
    desk.tick()
    assert desk.world.input[0].held("jump")


def test_a_spectator_orders_nothing_and_its_menus_are_told_so():
    desk, told = SeatedDesk(two_players()), []
    desk.sit_at(-1)
    desk.tap("w")
    desk.inbox.give([Call("buy")], told.extend)
    assert desk.tick() == []
    assert "own orders" in told[0].refused


def test_only_the_seats_menus_show_and_they_take_the_first_players_devices():
    declared = [Menu(key="all"), Menu(key="theirs", player=0), Menu(key="ours", player=1)]
    assert own_menus(declared, 1) == [Menu(key="all"), Menu(key="ours")]
    grab = Grab((Hold(0), Hold(1)), pads=((0, "a"), (1, "x")))
    assert local_grab(grab, 1) == Grab((Hold(0),), pads=((0, "x"),))


def test_a_split_screen_becomes_the_seats_whole_picture_under_the_shared_minimap():
    game = tw.Game("split", size=(100, 100), players=2)
    world, info = game.world(), game.info()
    for player in range(2):
        half = tw.Pane(left=player / 2, right=(player + 1) / 2, player=player)
        world.spawn(tw.Pos(1000 * player, 0), tw.Camera(), half)
    world.spawn(tw.Pos(5, 0), tw.Camera(), tw.Pane(right=0.2, bottom=0.2, layer=1))
    world.step()

    def shots(seat):
        playback = Playback(paced=False)
        changes = Feed(world, "render", Subscription(views=camera.VIEWS)).changes()
        playback.push(Frame(changes, seat=seat), 0)
        framing = camera.frame(playback.newest, info, fit(info, (100, 100)))
        return [(shot.box, shot.eye.x) for shot in framing.shots]

    assert shots(1) == [((0, 0, 100, 100), 1000), ((0, 0, 20, 20), 5)]
    assert len(shots(-1)) == 3
    assert shots(-1) == shots(None)


def test_motion_stays_even_through_a_matchs_rollbacks():
    def lags(rolls_back):
        playback, seen = Playback(paced=True), []
        for tick in range(1, 30):
            now_ns, timeline = tick * TICK_NS, tick // 3 * rolls_back
            is_new = rolls_back and not tick % 3
            frame = Frame(tick=tick, timeline=timeline, due_ns=now_ns, rolled_back=is_new, seat=0)
            playback.push(frame, now_ns)
            seen.append(playback.at(now_ns + TICK_NS // 2).exact_tick)
        return seen

    assert lags(True) == lags(False)
    assert np.allclose(np.diff(lags(True)[1:]), 1)


def test_each_panes_player_hears_a_sound_from_their_own_place():
    game = tw.Game("ears", size=(100, 100), players=2)
    world = match_world(game, 0, {0: "", 1: ""})
    for player in range(2):
        world.spawn(tw.Pos(1000 * player, 0), tw.SoundListener(), tw.Pane(player=player))
    world.step()
    tw.audio.play(world, "bang", at=(1025, 0))
    events = list(world.step().events)
    far, near = (heard_by(events, player)[0].data for player in range(2))
    assert far["gain"] == 0
    assert near == {"name": "bang", "gain": 0.75, "pitch": 1.0, "pan": 0.5}


def test_an_order_is_answered_by_its_own_tick_or_once_that_is_confirmed():
    answers, told = Answers(), []
    for name in ("buy", "buy", "unpredicted"):
        answers.expect([Batch(0, [Call(name, player=1)], answered=told.extend)], 5)
    orders = Call("buy", player=0), Call("buy", player=1), Call("buy", player=1)
    outcomes = Outcome(refused="theirs"), Outcome(), Outcome(refused="no gold")
    answers.hear([Entry(5, orders, outcomes, ())], confirmed_tick=2)
    assert [each.refused for each in told] == ["", "no gold"]
    answers.hear([], confirmed_tick=5)
    assert len(told) == 3


def test_a_call_waits_for_the_servers_word_and_is_refused_if_none_comes():
    answers, told = Answers(), []
    for name in ("buy", "dropped", "buy"):
        answers.expect([Batch(0, [Call(name)], answered=told.extend)], 5)
    answers.hear_server([], confirmed_tick=8)
    assert told == []
    answers.hear_server([("buy", Outcome()), ("buy", Outcome(refused="no gold"))], 11)
    answers.hear_server([], confirmed_tick=65)
    assert [each.refused for each in told] == ["", "no gold", UNANSWERED]


def test_the_default_screens_say_who_is_there_and_what_can_be_done():
    members = Attendee("Ann", 0, True, you=True), Attendee("Bo", 1, present=False), Attendee("Cy")
    room = {"code": "abc", "player": 0, "ready": True, "members": members, "least": 2}

    def shown(phase, **more):
        menus = default_menus(NetStatus(phase, **room | more), "Quit", has_world=True)
        return [text for m in menus for text in (m.title, *(each.label for each in m.widgets))]

    assert shown("lobby") == [
        "Lobby", "Ann (you): ready", "Bo: away", "Watching: Cy", "Waiting for 1 more player", "abc",
        "Not ready", "Copy code", "Quit",
    ]  # fmt: skip
    assert {"Bo wins", "Rematch"} <= set(shown("over", winners=(1,), ready=False))
    assert "Rematch" not in shown("over", player=None, ready=False)
    assert shown("failed", error="the files differ") == [
        "Not connected",
        "The files differ",
        "Quit",
    ]
    assert shown("playing") == []
