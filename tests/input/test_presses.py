"""Repeats and the press buffer."""

import random

import pytest

import tickwork as tw
from tickwork.hosts.saves.save import Save
from tickwork.messages.controls import EXTRAS
from tickwork.messages.orders import ConsumePress, ReleaseControls, SetControl


class Jumps(tw.State):
    ticks: list[int] = []


@pytest.fixture
def game():
    game = tw.Game("presses")
    game.button("jump")
    game.axis("move")

    @game.system
    def jump_on_landing(world: tw.World, jumps: Jumps):
        if world.tick % 10 < 2 and world.input[0].buffered("jump", 6):
            world.input[0].consume("jump")
            jumps.ticks.append(world.tick)

    return game


def ticks_when(world, name, values, ask, until):
    found = []
    while world.tick < until:
        world.step(SetControl(0, name, value) for value in values.get(world.tick + 1, ()))
        found += [world.tick] * ask(world.input[0])
    return found


@pytest.mark.parametrize(
    ("name", "values", "timing", "expected"),
    [
        ("jump", {3: [1], 40: [0]}, {}, [3, 27, 33, 39]),
        ("jump", {3: [1, 0], 5: [1], 16: [0]}, {"delay": 4, "every": 3}, [3, 5, 9, 12, 15]),
        # Leaning further is no new press, and swinging across is.
        ("move", {1: [0.5], 9: [1], 28: [-1], 53: [0]}, {}, [1, 25, 28, 52]),
        ("jump", {1: [1]}, {"delay": 500, "every": 400}, [1, 501, 901, 1301]),
    ],
)
def test_repeats(game, name, values, timing, expected):
    asked = ticks_when(game.world(), name, values, lambda c: c.repeated(name, **timing), 1400)
    assert asked == expected


def test_a_press_stays_buffered_for_its_window_and_is_consumed_once(game):
    world = game.world()
    presses = {2: [1, 0], 15: [1, 0], 24: [1], 25: [0]}
    buffered = ticks_when(world, "jump", presses, lambda c: c.buffered("jump", 3), 40)
    assert buffered == [2, 3, 4, 15, 16, 17, 24, 25, 26]
    assert world[Jumps].ticks == [20]


def test_a_press_that_a_blur_cancels_is_not_buffered(game):
    world = game.world()
    world.step([SetControl(0, "move", 1), ReleaseControls(0)])
    assert not world.input[0].buffered("move", 5) and not world.input[0].repeated("move")


def test_a_save_made_mid_buffer_continues_alike_and_the_hash_leaves_it_out(game, tmp_path):
    world, idle = game.world(), game.world()
    ticks_when(world, "jump", {6: [1, 0]}, bool, 8)
    ticks_when(idle, "jump", {}, bool, 8)
    assert world.hash() == idle.hash()
    game.save(world, tmp_path / "a.twsave")
    loaded = game.load(tmp_path / "a.twsave")
    idle.restore(world.snapshot())
    for each in (world, loaded, idle):
        ticks_when(each, "jump", {}, bool, 12)
        assert (each[Jumps].ticks, each.hash()) == ([10], world.hash())


def test_old_presses_are_forgotten(game):
    world = game.world()
    ticks_when(world, "jump", {1: [1, 0]}, bool, 1200)
    assert b"RECL" not in Save.of(game, world.snapshot(), "").encode(compressed=False)
    assert world.input.preview(()) == [{}]


def test_previews_and_rollbacks_agree_with_play(game):
    chance, world = random.Random(4), game.world()
    choices = [SetControl(0, "jump", 0), SetControl(0, "jump", 1), ConsumePress(0, "move")]
    choices += [SetControl(0, "move", value) for value in (-1, 0, 0.5)] + [ReleaseControls(0)]
    for _ in range(300):
        given, before = chance.choices(choices, k=chance.randrange(3)), world.snapshot()
        world.step(chance.choices(choices, k=2))
        world.restore(before)
        assert world.snapshot().records == before.records
        (preview,) = world.input.preview(given)
        world.step(given)
        extras = preview.pop(EXTRAS, None)
        assert preview == world.input[0].states
        assert (extras and extras.presses.get("move")) == world.input[0].extras.presses.get("move")


@pytest.mark.parametrize(
    ("ask", "words"),
    [
        (lambda c: c.buffered("jump", 0.1), "count of ticks from 1 to 600, not 0.1"),
        (lambda c: c.buffered("jmp", 3), "Did you mean 'jump'"),
        (lambda c: c.repeated("jump", every=0), "every is a count of ticks"),
        (lambda c: c.pointer, r"game\.pointer\(\)"),
        (lambda c: c.touches, "pointer = true"),
        (lambda c: c.typed_key("return"), "no editing key"),
    ],
)
def test_mistakes_teach(game, ask, words):
    with pytest.raises(tw.WorldError, match=words):
        ask(game.world().input[0])


def test_a_draw_function_cannot_consume(game):
    game.draw(lambda world: world.input[0].consume("jump"))
    with pytest.raises(tw.WorldError, match="cannot consume"):
        game.screen(game.world())
