"""Games played with no process: by orders, through the screen, and past a fault."""

import pytest

import tickwork as tw
from tickwork.hosts.ticking.simulation import Simulation
from tickwork.kernel.journal import JOURNAL_TICKS
from tickwork.messages.drawing import Image, Rect, Text, pack_color
from tickwork.messages.orders import Emit, SetControl


class Tally(tw.State):
    rolls: list[float] = []


PEEKING = tw.Game("peeking")
PEEKING.draw(lambda screen: None)


def play_pong(game, world, ticks):
    """Player 0 follows the ball, and player 1 hides at the top."""
    for _ in range(ticks):
        ball = world.first(game.types["Ball"])[tw.Pos].y
        bat = world.first(game.types["Paddle"])[tw.Pos].y
        world.step([SetControl(0, "move", (ball > bat) - (ball < bat)), SetControl(1, "move", -1)])


def test_pong_is_won_by_the_player_who_plays_and_resumes_from_a_snapshot():
    game, reloaded = tw.load("pong"), tw.load("pong")
    world, copy, other = game.world(seed=1), reloaded.world(), game.world(seed=2)
    play_pong(game, world, 300)
    copy.restore(world.snapshot())
    play_pong(game, world, 600)
    play_pong(reloaded, copy, 600)
    play_pong(game, other, 900)
    assert world.hash() == copy.hash() != other.hash()
    won, lost = world[game.types["Match"]].score
    assert won > lost == 0
    assert game.screen(world).shapes[0].text == f"{won} : 0"
    assert {event.data["hertz"] for event in world.journal.events.records} == {220, 440}


def test_a_screen_collects_shapes_for_its_viewer():
    game = tw.Game("test", players=2)

    @game.draw
    def draw(screen, world):
        screen.text(screen.player, (1, 2), color="#f00", anchor="center")
        screen.rect((0, 0), (screen.width, 4), (0, 0, 255, 128))
        screen.image("hero", (world.random_at("sparkle").randint(5, 5), 6))

    assert game.screen(game.world(), player=1).shapes == [
        Text(1, 2, "1", color=0xFF0000FF, anchor="center"),
        Rect(0, 0, 640, 4, 0x0000FF80),
        Image(5, 6, "hero"),
    ]


@pytest.mark.parametrize("color", ["Gold", "#FFD700", "#ffd700ff", (255, 215, 0), 0xFFD700FF])
def test_the_ways_to_write_a_colour(color):
    assert pack_color(color) == 0xFFD700FF


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("hi", 10, 20), r"two numbers, \(x, y\), not 10"),
        (("hi", (0, 0), 0), "a size above 0"),
        (("hi", (0, 0), 16, "white", "topleft"), "Did you mean 'top_left'"),
    ],
)
def test_a_bad_shape_is_explained(arguments, message):
    with pytest.raises(tw.WorldError, match=message):
        tw.Screen((9, 9)).text(*arguments)


@pytest.mark.parametrize(
    "meddle",
    [
        lambda world: world.spawn(tw.Pos()),
        lambda world: world.first(tw.Pos).destroy(),
        lambda world: world.first(tw.Pos).remove(tw.Pos),
        lambda world: setattr(world.first(tw.Pos)[tw.Pos], "x", 1),
        lambda world: setattr(next(world.each(tw.Sprite)), "image", "new"),
        lambda world: setattr(world.query(tw.Pos, write=[tw.Pos])[0], "x", 1),
        lambda world: world[Tally].rolls.append(1),
        lambda world: world.random.random(),
        lambda world: world.beep(440),
        lambda world: world.after(1, "later"),
        lambda world: world.step(),
        lambda world: (PEEKING.screen(world), world.spawn()),
    ],
)
def test_drawing_cannot_change_the_world(meddle):
    game = tw.Game("test")
    game.draw(meddle)
    world, copy = game.world(), game.world()
    for each in (world, copy):
        each.spawn(tw.Pos(), tw.Sprite("old"))
    with pytest.raises(tw.WorldError, match=r"only read the world|read-only"):
        game.screen(world)
    assert world.step() == copy.step()
    assert world.hash() == copy.hash()


def test_an_autopilot_gives_only_the_changes():
    game = tw.Game("test", players=2)
    game.button("fire")
    game.autopilot(lambda world, player: {"fire": True} if player and world.tick < 2 else None)
    world = game.world()
    given = [world.step(game.autopilot_orders(world)).orders for _ in range(3)]
    assert [[(o.player, o.value) for o in orders] for orders in given] == [[(1, 1)], [], [(1, 0)]]


@pytest.mark.parametrize("good_ticks", [0, 5, JOURNAL_TICKS, JOURNAL_TICKS + 5])
def test_a_fault_leaves_the_last_good_tick_and_names_the_games_line(good_ticks):
    game = tw.Game("test")

    @game.system
    def roll(world, tally: Tally):
        tally.rolls = [event["n"] * world.random.random() for event in world.events("roll")]
        world.spawn(tw.Pos(1 / tally.rolls[0]))

    faulty, sound = (Simulation(game, game.world(1)) for _ in range(2))
    for simulation in (faulty, sound):
        for tick in range(good_ticks):
            simulation.step([Emit("roll", {"n": tick + 1})])
    with pytest.raises(
        tw.GameFault, match=r"(?s)test_playing.*ZeroDivision.*system roll"
    ) as caught:
        faulty.step([Emit("roll", {"n": 0})])
    assert "world.py" not in str(caught.value)
    assert faulty.world.tick == good_ticks
    assert faulty.step([Emit("roll", {"n": 1})]) == sound.step([Emit("roll", {"n": 1})])
    assert faulty.world.hash() == sound.world.hash()
