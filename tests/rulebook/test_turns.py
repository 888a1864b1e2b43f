"""When a turn-based world waits, as a playtest meets it."""

from pathlib import Path

import pytest
from manual.pages import snippets

import tickwork as tw
from tickwork.content.rules.operations import Op
from tickwork.hosts.ticking.driver import TickDriver
from tickwork.hosts.turns.motion import only_motion
from tickwork.hosts.turns.resting import REACTION_TICKS_MAX, REFUSALS_MAX
from tickwork.kernel.systems.rules.running import running_of
from tickwork.kernel.systems.turns.clock import WAITS_MAX, clock_of
from tickwork.launch.profile import Clock
from tickwork.messages import orders

CORRIDOR = Path(__file__).with_name("corridor.py")


def settled(game, **options):
    play = tw.Playtest(game, **options)
    play.settle()
    return play


def always_waiting():
    game = tw.Game("still")
    game.button("go", keys="space")
    game.waits(lambda world: True)
    return game


def test_no_tick_runs_until_an_order_and_then_only_until_it_waits_again():
    play = settled(CORRIDOR)
    assert play.tick == 1
    play.step(seconds=10)
    assert (play.tick, play.waits) == (1, True)
    play.press("right")
    assert not play.waits
    play.step(seconds=10)
    assert (play.tick, play["Hall"].hero, play.waits) == (7, 1, True)


def test_the_pointer_is_drawn_with_no_tick_and_reaches_the_world_with_the_next():
    play = settled(CORRIDOR)
    before = play.world.hash()
    play.point(150, 50)
    play.step()
    assert "over" in play.texts()
    assert (play.world.hash(), play.world.input[0].pointer.x) == (before, 0)
    play.press("right")
    assert play.world.input[0].pointer.x == 150


def test_what_is_drawn_by_the_viewers_clock_finishes_during_a_wait():
    play = settled(CORRIDOR)
    play.press("right")
    play.settle()
    tick = play.tick
    assert "step" in play.texts()
    assert play.until(lambda: "step" not in play.texts()) in (25, 26)
    assert play.tick == tick
    clock_of(play.world).is_watched = False
    play.texts()
    assert not clock_of(play.world).is_watched


def test_the_viewers_clock_counts_only_later_waits_and_stays_small():
    world = tw.Game("clock").world()
    clock = clock_of(world)
    for _ in range(WAITS_MAX + 50):
        world.step()
        clock.wait(2)
    assert clock.since(world.tick - 2) == pytest.approx(6 + 2 / 60)
    assert clock.since(0, 3) == 3
    assert len(clock._ticks) <= WAITS_MAX + 1
    clock.go_back(world.tick - 1)
    assert clock.since(world.tick) == 0


def test_a_load_waits_or_runs_on_as_the_saved_world_did():
    play = settled(CORRIDOR)
    thinking = play.save()
    play.give(play.game.type_named("Stride")())
    resolving = play.save()
    play.load(thinking)
    assert play.settle() == 0
    play.load(resolving)
    assert play.settle() == 4


def test_an_autopilot_plays_its_turns_and_the_world_waits_once_it_is_off_or_done():
    play = settled(CORRIDOR)
    play.autopilot = True
    play.until(lambda: play["Hall"].hero == 2)
    play.autopilot = False
    play.step(600)
    assert play["Hall"].hero == 2
    play.autopilot = True
    play.settle()
    assert play["Hall"].hero == 4
    with pytest.raises(AssertionError, match="waits for an order"):
        play.until(lambda: play["Hall"].hero == 5, seconds=1)


class Nudge(tw.Order):
    pass


def test_an_autopilot_that_is_always_refused_gives_up():
    game = always_waiting()
    game.autopilot(lambda world: Nudge())

    @game.order
    def refuse(order: Nudge):
        raise tw.Refusal("No.")

    assert settled(game, autopilot=True).tick == REFUSALS_MAX


class Heard(tw.State):
    count: int = 0


def test_an_earlier_system_hears_of_the_last_tick_before_the_world_waits():
    game = always_waiting()
    game.declare(Heard)

    @game.system
    def listen(world: tw.World, heard: Heard):
        heard.count += len(world.events("rang"))

    @game.system
    def ring(world: tw.World):
        if world.input[0].pressed("go"):
            world.emit("rang")

    play = settled(game)
    for count in range(1, REACTION_TICKS_MAX):
        play.release()
        play.hold("go")
        assert (play.settle(), play[Heard].count) == (2, count)


def test_a_game_with_news_on_every_tick_still_waits(capsys):
    game = always_waiting()
    game.system(lambda world: world.emit("chatter"))
    assert settled(game).tick == 1 + REACTION_TICKS_MAX
    assert capsys.readouterr().err.count("The game waits although") == 1


def test_a_long_chain_of_reactions_runs_to_its_end():
    game = always_waiting()
    game.declare(Heard)

    @game.system
    def relay(world: tw.World, heard: Heard):
        if heard.count < 50 and (world.events("passed") or not heard.count):
            heard.count += 1
            world.emit("passed")

    assert settled(game)[Heard].count == 50


def ball(world):
    return world.spawn(tw.Pos(), tw.Circle(3))


def follower(world):
    target = ball(world)
    world.spawn(tw.Pos(), tw.Camera(), tw.Follow(target))
    world.step()
    target[tw.Pos].x = 20


@pytest.mark.parametrize(
    "begin, least_ticks",
    [
        (lambda world: tw.animation.tween(ball(world), "Pos.x", 9, 0.5), 30),
        (lambda world: world.spawn(tw.Pos(), tw.Emitter(burst=5, life=0.5)), 30),
        (lambda world: world.spawn(tw.Pos(), tw.Emitter(rate=5, seconds=0.5, life=0.5)), 58),
        (lambda world: world.spawn(tw.Pos(), tw.Camera(), tw.Shake(seconds=0.5)), 30),
        (lambda world: world.spawn(tw.Pos(), tw.Animator("slide", once=True)), 30),
        (follower, 30),
    ],
)
def test_what_the_engine_ends_by_itself_is_finished_first(begin, least_ticks):
    game = always_waiting()
    game.clip("slide", seconds=0.5, mode="loop", tracks={"Pos.x": [(0, 0), (0.5, 9)]})
    play = settled(game)
    begin(play.world)
    play.press("go")
    assert least_ticks <= play.settle() + 1 < 120


def test_what_has_no_end_stands_still_and_a_timer_runs_only_if_the_game_says():
    game = always_waiting()
    game.clip("bob", seconds=0.5, mode="loop", tracks={"Pos.x": [(0, 0), (0.5, 9)]})

    @game.start
    def start(world: tw.World):
        world.spawn(tw.Pos(), tw.Emitter(rate=5), tw.Animator("bob"))
        tw.animation.tween(ball(world), "Pos.x", 9, 0.5, repeats=0)
        world.after(1, "door")

    assert settled(game).tick == 1
    game.start(lambda world: world.keep_ticking(1))
    assert settled(game).events("door") == [{}]


def test_ticks_run_under_a_pause_scene_and_through_a_transition():
    title, board, pause = tw.Scene("title"), tw.Scene("board"), tw.Scene("pause")
    game = tw.Game("scenes", scene=title)
    game.use(board), game.use(pause)
    board.waits(lambda world: True)
    play = tw.Playtest(game)
    play.step(20)
    assert play.tick == 20
    tw.scenes.switch(play.world, board, transition=tw.scenes.fade(0.5))
    assert 29 <= play.settle() <= 32
    tw.scenes.push(play.world, pause)
    with pytest.raises(AssertionError, match="no scene that runs takes turns"):
        play.settle(seconds=1)
    tw.scenes.pop(play.world)
    assert play.settle() <= 3


@pytest.mark.parametrize(
    "function, words",
    [(lambda world: None, "returned None"), (lambda world: world.spawn(), "only read")],
)
def test_a_function_that_forgets_to_answer_or_writes_is_told(function, words):
    game = tw.Game("wrong")
    game.waits(function)
    with pytest.raises(tw.WorldError, match=words):
        settled(game)


def test_only_orders_that_change_nothing_or_move_the_pointer_can_wait():
    world = settled(CORRIDOR).world
    moves = [orders.MovePointer(0, x, 0) for x in range(9)]
    idle = [orders.ReleaseControls(0), orders.SetControl(0, "right", 0)]
    assert only_motion(world, moves + idle) == moves[-1:]
    for order in (
        orders.SetControl(0, "right", 1),
        orders.TurnWheel(0, 0, 1),
        orders.MoveTouch(0, 1, 5, 5),
        orders.MovePointer(7, 0, 0),
        orders.Call("Stride", {}),
    ):
        assert only_motion(world, [*moves, order]) is None


def test_after_a_wait_one_tick_is_due_at_once_and_never_sooner_than_the_rate_allows():
    driver, hour_ns = TickDriver(Clock()), 3600 * 10**9
    driver.stand_by(0), driver.stand_by(hour_ns)
    assert driver.advance(hour_ns) == [hour_ns]
    driver.stand_by(hour_ns + 10**6)
    assert driver.advance(hour_ns + 10**6) == []
    assert driver.totals.clamped_ns == driver.totals.discarded_ticks == 0


SPAR = """
pool Health max 50 damage
global hero, rival
archetype Hero { grants Strike, Walk }
archetype Rival { after TurnBegan { cast Walk } }
ability Strike { do { deal 3 to rival } }
ability Walk { channel 1s }
after Resolved { turn to if event.subject == hero then rival else hero }
waits current == hero
start {
  let one = create Hero; let other = create Rival
  set hero = one; set rival = other; seat hero as 0; turn to hero
}
"""


def use(play, ability):
    hero = tw.Rules(play.world).global_link("hero")
    assert not play.give(tw.rules.Use(hero, ability)).refused


def test_rules_wait_on_their_clause_once_nothing_runs():
    game = tw.Game("spar")
    game.rules(SPAR)
    play = settled(game)
    assert play.tick <= 2
    use(play, "Strike")
    assert 59 <= play.settle() <= 63
    use(play, "Walk")
    assert 119 <= play.settle() <= 123
    assert running_of(play.world).machine.call(Op.WAITS)


def test_rules_that_have_not_begun_or_are_frozen_do_not_wait():
    title, fight, pause = tw.Scene("title"), tw.Scene("fight"), tw.Scene("pause")
    game = tw.Game("spar", scene=title)
    game.rules(SPAR), game.use(fight), game.use(pause)
    game.waits(lambda world: True)
    fight.enter(lambda world: running_of(world).begin())
    play = tw.Playtest(game)
    play.step(20)
    assert play.tick == 20
    tw.scenes.switch(play.world, fight)
    assert play.settle() <= 3
    tw.scenes.push(play.world, pause)
    play.step(20)
    assert not play.waits
    tw.scenes.pop(play.world)
    assert play.settle() <= 3


LUA = """
local main = {}
local function open() state.is_open, state.at = true, world:tick() end
cutscene.define("door", { { wait = 0.5 }, open })
function main.update()
  if input:is_pressed("go") then cutscene.play("door") end
  if input:is_pressed("linger") then world:keep_ticking(1) end
end
function main.render()
  if state.is_open then ui:text(ui:since(state.at, 2) < 2 and "opening" or "open", 0, 0) end
  ui:text(math.floor(ui.time), 0, 20)
end
return main
"""
HOST = """
import tickwork as tw
game = tw.Game("door", scene="main")
game.button("go", keys="space"), game.button("linger", keys="l")
game.waits(lambda world: True)
"""


def test_lua_begins_plays_a_cutscene_out_and_draws_by_the_viewers_clock(tmp_path):
    (tmp_path / "scenes").mkdir()
    (tmp_path / "scenes" / "main.lua").write_text(LUA)
    (tmp_path / "main.py").write_text(HOST)
    play = settled(tmp_path)
    assert (play.tick, play.texts()) == (1, ["0"])
    play.press("go")
    assert 30 <= play.settle() <= 32
    tick = play.tick
    assert play.texts() == ["opening", "0"]
    play.step(seconds=3)
    assert (play.tick, play.texts()) == (tick, ["open", "3"])
    play.press("linger")
    assert play.settle() == 60


def test_the_manuals_example_takes_turns(tmp_path):
    (tmp_path / "chase.py").write_text(snippets("turns", "python")[0])
    play = settled(tmp_path / "chase.py")
    play.press("step")
    assert (play.settle(), play["Hall"].hero, play["Hall"].rat) == (10, 4, 1)
