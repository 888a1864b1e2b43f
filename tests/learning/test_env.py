"""Games as Gymnasium environments."""

import pickle
import warnings
from contextlib import closing

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

import tickwork as tw
from tickwork.content.locate import sample_folders
from tickwork.hosts.gym import episode

SAMPLES = sorted(each.name for each in sample_folders())
# The checker begins a dozen episodes, so it gets games that begin quickly.
CHECKED = ["pong", "duel", "sokoban"]


class Coin(tw.Component):
    worth: int = 1
    tint: tw.Color = "gold"
    spin: tuple[float, float] = (2, 3)


class Purse(tw.State):
    coins: int = 0
    log: list[float] = [0.5]
    name: str = "x"


def purse(players=1):
    game = tw.Game("purse", (64, 32), players)
    game.button("take", "space")
    game.axis("walk", ("a", "d"))

    @game.start
    def start(world: tw.World):
        world.spawn(tw.Pos(8, 16), tw.Box(8, 8, "red"))
        world.spawn(tw.Pos(40, 16), Coin(world.random.randint(1, 10**6)))

    @game.system
    def play(world: tw.World, own: Purse):
        for player in range(players):
            if world.input[player].pressed("take"):
                own.coins += 10**player
                world.emit("took")
        for pos, _ in world.each(tw.Pos, tw.Box):
            pos.x += world.input[0].axis("walk")
        if own.coins == 3:
            raise SystemExit

    return game


def played(env, actions):
    return [env.step(action) for action in actions], env.play.world.hash()


@pytest.mark.parametrize("name", CHECKED)
def test_a_sample_passes_the_checker(name):
    with closing(tw.Env(name)) as env, warnings.catch_warnings(action="error"):
        check_env(env, skip_render_check=True)


@pytest.mark.parametrize("name", SAMPLES)
def test_every_sample_keeps_to_its_space_and_replays_from_a_snapshot(name, monkeypatch):
    if name == "rulebook":  # it has no match, so never waits, and each step runs to this limit
        monkeypatch.setattr(episode, "_TURN_TICKS_MAX", 4)
    with closing(tw.Env(name)) as env:
        env.action_space.seed(1)
        actions = [env.action_space.sample() for _ in range(10)]
        assert env.reset(seed=5)[0] in env.observation_space
        played(env, actions[:6])
        snapshot = pickle.loads(pickle.dumps(env.snapshot()))
        first = played(env, actions[6:])
        assert all(seen in env.observation_space for seen, *_ in first[0])
        for seed in (None, 6):
            if seed:
                env.reset(seed=seed)
            env.restore(snapshot)
            assert data_equivalence(played(env, actions[6:]), first, exact=True)


@pytest.mark.parametrize("name", ["pong", "platformer"])
def test_an_episode_is_the_run_of_its_seed_whatever_came_before(name):
    play = tw.Playtest(name, seed=7)
    with closing(tw.Env(name)) as env:
        env.reset(seed=1)
        played(env, [env.action_space.sample() for _ in range(12)])
        env.reset(seed=7)
        _, state_hash = played(env, [env.action_space.start] * 10)
        play.step(env.play.tick)
    assert state_hash == play.world.hash()


def test_a_turn_games_step_is_its_usual_ticks_at_the_title_and_then_runs_until_it_waits():
    with closing(tw.Env("duel", actions=[{}, {"menu": "Play the Knight"}])) as env:
        env.reset()
        assert [env.step(0)[-1]["tick"] for _ in range(2)] == [4, 8]
        env.step(1)
        assert env.play.waits and env.play.tick > 12


def test_numbers_are_named_and_actions_reach_the_controls():
    env = tw.Env(purse(), score=lambda play: play[Purse].coins, entities_max=3, ticks_per_step=2)
    assert env.columns == {
        "actions": ["take", "walk", "menu"],
        "states": ["Purse.coins", "Purse.log[0]"],
        "entities": ["Coin", "Coin.worth", "Coin.spin[0]", "Coin.spin[1]", "Pos", "Pos.x", "Pos.y"],
    }
    worth = env.reset(seed=3)[0]["entities"][1, 1]
    seen, reward, *_, info = env.step([1, 1, 4])
    assert (reward, info, seen["states"].tolist()) == (1, {"tick": 2}, [1, 0.5])
    assert seen["entities"].tolist() == [
        [0, 0, 0, 0, 1, 6, 16],
        [1, worth, 2, 3, 1, 40, 16],
        [0] * 7,
    ]
    assert env.step([1, 2, 0])[1] == 0 and env.reset(seed=4)[0]["entities"][1, 1] != worth


def test_an_episode_ends_by_its_condition_its_length_or_the_games_exit():
    took = lambda play: len(play.events("took"))  # noqa: E731
    moves = [{}, {"take": True}]
    env = tw.Env(purse(), actions=moves, reward=took, done=took, steps_max=3)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)
    env.reset()
    assert [env.step(move)[1:4] for move in (0, 1, 0, 1, 0, 1)] == [
        (0, False, False), (1, True, False), (0, False, True),
        (1, True, True), (0, False, True), (0, True, False),
    ]  # fmt: skip
    assert env.reset()[0]["states"][0] == 0 and env.step(1)[1] == 1


def test_the_autopilot_has_the_other_seats():
    game = purse(2)
    game.autopilot(lambda: {"take": True})
    for player, coins in (0, 10), (1, 1):
        env = tw.Env(game, player=player, observe=lambda play: play[Purse].coins)
        env.reset()
        assert env.step([0, 0, 0])[0] == [coins]


def test_pixels_follow_the_world_through_a_restore():
    with closing(tw.Env(purse(), observe="pixels", render_mode="rgb_array")) as env:
        with warnings.catch_warnings(action="error"):
            check_env(env)
        first, _ = env.reset(seed=0)
        snapshot = env.snapshot()
        moved = env.step([0, 2, 0])[0]
        assert first[16, 8].tolist() == [255, 0, 0] and (np.roll(first, 4, 1) == moved).all()
        assert (env.restore(snapshot)[0] == first).all() and (env.render() == first).all()


@pytest.mark.parametrize(("mode", "name"), [("sync", "platformer"), ("async", "pong")])
def test_many_at_once(mode, name):
    one = tw.Env(name)
    with closing(
        gymnasium.make_vec(one.spec, 2, mode, {"context": "spawn"} if mode == "async" else {})
    ) as many:
        many.reset(seed=[3, 4])
        seen = many.step(actions := many.action_space.sample())[0]
    one.reset(seed=4)
    assert (one.step(actions[1])[0]["entities"] == seen["entities"][1]).all()


@pytest.mark.parametrize(
    ("options", "told"),
    [
        ({"observe": ["Coim"]}, "no component or state 'Coim'. Did you mean 'Coin'"),
        ({"actions": ["wakl"]}, "no control 'wakl'. Did you mean 'walk'"),
        ({"actions": "walk"}, "a list of controls' names"),
        ({"actions": lambda play: [{}] * 3, "moves_max": 2}, "Raise `moves_max`"),
        ({"observe": lambda play: "far"}, "it gives numbers"),
        ({"observe": lambda play: [0] * (play.tick + 1)}, r"shape \(1,\) at first, and now \(5,\)"),
        ({"score": "Purse.coins"}, "score is a function"),
        ({"score": lambda play: None}, "score: it returns a number, not None"),
        ({"ticks_per_step": 0}, "whole number from 1"),
        ({"player": 1}, "player is from 0 to 0"),
        ({"actions": ["walk"]}, "is not an action of MultiDiscrete"),
    ],
)
def test_mistakes_are_named(options, told):
    with pytest.raises(tw.WorldError, match=told):
        env = tw.Env(purse(), **options)
        env.reset()
        env.step([0, 0, 0])
