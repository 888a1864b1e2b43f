"""What a game declares of netplay, and what its world and its menus are told, with no network."""

import random
from collections import deque

import pytest

import tickwork as tw
from tickwork.hosts.menus.desk import Desk
from tickwork.hosts.net.declaring import joined, left, match_world
from tickwork.hosts.net.transport import Invitation
from tickwork.hosts.playtest.unsupervised import open_session
from tickwork.hosts.supervision.plan import Act
from tickwork.messages.lobby import NAME_LENGTH_MAX, plain_line, player_name
from tickwork.messages.menus import Stroke
from tickwork.messages.orders import MovePointer, SetControl, SetState


def folder_with(tmp_path, table):
    (tmp_path / "game.toml").write_text(f'name = "duet"\nplayers = 2\n[netplay]\n{table}\n')
    return tmp_path


@pytest.mark.parametrize(("players", "seats"), [(1, (1, 1)), (2, (2, 2)), (20, (2, 8))])
def test_a_game_that_declares_nothing_seats_its_own_players(players, seats):
    net = tw.Game("any", players=players).net
    assert (net.mode, net.players) == ("rollback", seats)


def test_the_manifest_and_python_declare_alike(tmp_path):
    game = tw.Game("duet", players=2)
    game.netplay("authority", players=(1, 12), views_per_second=30)
    table = 'mode = "authority"\nplayers = [1, 12]\nviews_per_second = 30'
    assert tw.load(folder_with(tmp_path, table)).net == game.net
    assert (game.net.players, game.players, game.local_players) == ((1, 12), 12, 2)


@pytest.mark.parametrize(
    ("table", "told"),
    [
        ('mode = "rolback"', "rollback"),
        ("players = [3, 2]", "a least and a most"),
        ("players = 0", "from 1 up"),
        ("players = 9", 'Use mode="authority"'),
        ("delay_ticks = -1", "delay_ticks"),
        ("delay = 2", "delay_ticks"),
        ('scene = "court"', "no scene 'court'"),
    ],
)
def test_a_mistake_in_the_table_is_named(tmp_path, table, told):
    with pytest.raises(tw.ContentError) as caught:
        tw.load(folder_with(tmp_path, table))
    assert told in str(caught.value) and "game.toml" in str(caught.value)


def test_online_seats_change_no_hash_until_they_are_used():
    def world(**options):
        game = tw.Game("solo")
        game.netplay(**options)
        game.pointer()
        game.button("fire")
        made = game.world()
        made.step([SetControl(0, "fire", 1), MovePointer(0, 3, 4)])
        return made

    alone, seated = world(), world(players=4)
    assert alone.hash() == seated.hash() and tw.net.players(seated) == [0]
    before = seated.snapshot()
    for order in (SetControl(2, "fire", 1), MovePointer(3, 5, 6)):
        alone.restore(before)
        alone.step()
        seated.restore(before)
        seated.step([order])
        used, after = seated.hash(), seated.snapshot()
        seated.restore(before)
        seated.restore(after)
        assert seated.hash() == used != alone.hash()


def test_the_roster_follows_the_servers_orders_and_is_saved(tmp_path):
    game, at_start = tw.Game("trio", players=3), []
    game.guard = False
    game.start(lambda world: at_start.extend(tw.net.players(world)))
    world = match_world(game, 0, {2: "Cy", 0: ""})
    assert at_start == [0, 2]
    world.step()
    assert world.events(tw.net.Joined) == [tw.net.Joined(0, "Player 1"), tw.net.Joined(2, "Cy")]
    world.step([left(2), left(2), left(1), joined(0, "Twice")])
    assert (world.events(tw.net.Left), world.events(tw.net.Joined)) == ([tw.net.Left(2, "Cy")], [])
    assert (tw.net.players(world), tw.net.name(world, 2)) == ([0], "Cy")
    world.step([joined(2, "Cy")])
    assert world.events(tw.net.Joined) == [tw.net.Joined(2, "Cy", again=True)]
    assert world.step([SetState("tw:roster", {"seats": {}})]).outcomes[0].refused

    tw.net.finish(world, 2, "Cy\nwins")
    tw.net.finish(world, [0], "too late")
    game.save(world, tmp_path / "match.twsave")
    loaded = game.load(tmp_path / "match.twsave")
    assert tw.net.result(loaded) == tw.net.Result((2,), "Cy wins")
    assert loaded.hash() == world.hash()


def test_an_offline_world_is_untouched_by_all_of_it():
    game = tw.Game("duet", players=2)
    world, twin = game.world(), game.world()
    tw.net.finish(world, 1, "won")
    assert world.step([joined(1, "Bo")]).outcomes[0].refused
    assert (tw.net.is_online(world), tw.net.result(world)) == (False, None)
    assert [seat.name for seat in tw.net.seats(world)] == ["Player 1", "Player 2"]
    twin.step()
    assert world.hash() == twin.hash()
    with pytest.raises(tw.WorldError, match="from 0 to 1"):
        tw.net.finish(world, 2)


def test_a_name_is_one_bounded_line_of_what_can_be_seen():
    assert player_name("  Zoë\t\u202eof\r\n\x1b 東京\u200b ", 0) == "Zoë of 東京"
    assert (player_name("\0\ud800", 1), player_name("", None)) == ("Player 2", "Spectator")
    draw = random.Random(1)
    for _ in range(300):
        name = player_name("".join(draw.choices("a é\n\0\u202e\u2028\ud800 ", k=60)), 0)
        assert name.isprintable() and len(name) <= NAME_LENGTH_MAX
        assert plain_line(name, NAME_LENGTH_MAX) == name


def test_a_button_hands_the_run_its_code_and_name():
    game = tw.Game("door")
    game.draw(lambda screen: screen.menu().button("Join", "join", code="a-code", name="Ann"))
    session, acts = open_session(game, world := game.world()), deque()
    desk = Desk(session.simulation, session.inbox, acts)
    session.inbox.strokes.append(Stroke("key", at_ns=2**62, name="enter"))
    desk.work(lambda: desk.show(game.screen(world, edits=desk.edits).menus, game.size, False))
    assert list(acts) == [Act("join", target="a-code", name="Ann")]


def test_a_draw_has_no_winner_and_a_name_is_no_winner():
    game = tw.Game("tie", players=2)

    @game.system
    def call_it(world: tw.World):
        tw.net.finish(world, None, "A draw")

    online = tw.NetPlaytest(game)
    online.start()
    assert (online.result.winners, online.result.text) == ((), "A draw")
    with pytest.raises(tw.WorldError, match="not 'Ann'"):
        tw.net.finish(game.world(), "Ann")


def test_a_game_for_one_is_told_how_to_seat_two():
    with pytest.raises(tw.ContentError, match=r"seats 1 to 1 .* not 2.*`players` of tw\.Game"):
        tw.NetPlaytest(tw.Game("solo"))


def test_a_plain_field_holds_the_longest_code():
    game = tw.Game("door")
    code = str(Invitation(".".join(["h" * 62] * 4), 47600, 0, bytes(14), bytes(14)))

    @game.draw
    def door(screen: tw.Screen):
        screen.text(len(screen.menu("Door").field("Code")), (0, 0))

    play = tw.Playtest(game)
    play.choose("Code", code)
    assert str(len(code)) in play.texts()
