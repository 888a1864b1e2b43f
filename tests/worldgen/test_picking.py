"""The selection rule, against a model that shares no code with it."""

import math
from collections import Counter

import pytest
from worldgen.kit import frame, game_of, level, names, run, uuid

import tickwork as tw
from tickwork.kernel.systems.worldgen import pcg
from tickwork.kernel.systems.worldgen.picking import pool_of

# Difficulty, distance, frequency, tags, required tags.
RULES = [
    (0.5, 3, 0.8, "a", ""),
    (2, 0, 1, "ab", ""),
    (3, 1, 0.9, "b", ""),
    (3.5, 2, 0.6, "", "a"),
    (4, 5, 2, "ab", "ab"),
    (4.5, 2, 0.75, "c", ""),
    (5, 0, 0, "a", ""),
    (6, 4, 1, "a", "c"),
    (7, 1, 0.5, "", ""),
    (5, 0, 1, "", "z"),
]
FRAMES = [
    frame(
        number,
        difficulty=difficulty,
        width=16,
        tags=list(tags),
        spawn_rules={
            "min_distance_from_last": distance,
            "max_frequency": frequency,
            "requires_tags": list(required),
        },
    )
    for number, (difficulty, distance, frequency, tags, required) in enumerate(RULES)
]
# Chi-squared with 7 degrees of freedom passes this once in a million.
BOUND = 41


def model(picks, current, rules=RULES, spread=4):
    """The chance of each frame after `picks`."""
    before = rules[picks[-1]][3] if picks else ""
    weights = [
        0
        if (distance and number in picks[-distance:]) or not set(required) <= set(before)
        else math.exp(-((difficulty - current) ** 2) / spread) * frequency
        for number, (difficulty, distance, frequency, _, required) in enumerate(rules)
    ]
    total = sum(weights)
    return [weight / total for weight in weights]


def misfit(picks, **options):
    expected = Counter()
    for history, count in Counter(zip(*(picks[n:] for n in range(5)), strict=False)).items():
        expected.update({n: p * count for n, p in enumerate(model(history, 4, **options))})
    seen = Counter(picks[5:])
    return sum((seen[n] - mean) ** 2 / mean for n, mean in expected.items() if mean)


def test_pcg32_gives_its_published_numbers():
    state, drawn = pcg.seeded(42), []
    for _ in range(6):
        bits, state = pcg.draw(state)
        drawn.append(bits)
    assert drawn == [0xA15C02B7, 0x7B47F409, 0xBA1D3330, 0x83D2F293, 0xBFA4784B, 0xCBED606E]


def test_the_rules_and_the_weights_hold_over_100_000_picks(tmp_path):
    pool = pool_of(tw.worldgen.library(game_of(tmp_path, *FRAMES)), ())
    state, recent, tags, picks = pcg.seeded(1), b"", (), []
    for _ in range(100_000):
        bits, state = pcg.draw(state)
        picked = pool.pick(4.0, recent, tags, bits)
        recent, tags = pool.after(recent, picked), picked.tags
        picks.append(int(picked.name[1:]))
    for *history, picked in set(zip(*(picks[n:] for n in range(6)), strict=False)):
        assert model(history, 4)[picked] > 0
    assert set(picks) == set(range(10)) - {6, 9}
    assert misfit(picks) < BOUND
    assert misfit(picks, spread=4.4) > BOUND
    assert misfit(picks, rules=[*RULES[:2], (3, 1, 1, "b", ""), *RULES[3:]]) > BOUND


def test_a_generator_makes_the_model_s_very_picks_as_the_difficulty_rises(tmp_path):
    ramp = {"endless_mode": {"difficulty_increase_rate": 0.01, "max_difficulty": 7}}
    world = game_of(tmp_path, *FRAMES, files={"worldgen/config.json": ramp}).world()
    generator = tw.worldgen.start(world, difficulty=0.5, seed=42, speed=16 * 60 * 50)
    made, picks, state = names(run(world, 20)), [], pcg.seeded(42)
    for count in range(len(made)):
        bits, state = pcg.draw(state)
        chances = model(picks, min(0.5 + count * 0.01, 7))
        picks.append(next(n for n in range(10) if sum(chances[: n + 1]) > bits / 2**32))
    assert len(made) > 1000 and made == [f"f{number}" for number in picks]
    assert generator[tw.WorldGen].difficulty == 7


def shares(game, *arguments, **options):
    world = game.world()
    tw.worldgen.start(world, *arguments, speed=16 * 60 * 100, **options)
    made = names(run(world, 20))
    return {name: count / len(made) for name, count in Counter(made).items()}


def test_when_no_frame_is_allowed_all_weigh_the_same(tmp_path):
    def barred(number, frequency):
        rules = {"requires_tags": ["z"], "max_frequency": frequency}
        return frame(number, difficulty=number, width=16, spawn_rules=rules)

    game = game_of(tmp_path, barred(0, 1), barred(9, 0.01), barred(5, 0))
    assert shares(game) == pytest.approx({"f0": 1 / 3, "f5": 1 / 3, "f9": 1 / 3}, abs=0.05)
    assert shares(game, frames=[uuid(5)], endless=True) == {"f5": 1}


def test_an_endless_level_draws_on_its_own_list(tmp_path):
    frames = [frame(number, width=16) for number in range(3)]
    game = game_of(tmp_path, *frames, level("on", 1, 2, 1, 7, is_endless=True))
    assert shares(game, "on") == pytest.approx({"f1": 2 / 3, "f2": 1 / 3}, abs=0.05)
