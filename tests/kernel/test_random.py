from collections import Counter
from itertools import permutations

import numpy as np
import pytest

import tickwork as tw
from tickwork.messages import draws

METHODS = [("random", ()), ("uniform", (-2, 5)), ("randint", (-3, 3)), ("gauss", (1, 2))]


def test_the_generator_is_splitmix64():
    assert [draws.draw(0, n) for n in range(2)] == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4]


@pytest.mark.parametrize(("method", "arguments"), [*METHODS, ("chance", (0.5,))])
def test_a_batch_is_the_same_draws_one_by_one(method, arguments):
    batched, single = tw.World(seed=7), tw.World(seed=7)
    batch = getattr(batched.random, method)(*arguments, size=np.int64(50))
    assert batch.tolist() == [getattr(single.random, method)(*arguments) for _ in range(50)]
    assert batched.hash() == single.hash()


def test_streams_depend_on_seed_and_name_and_not_on_each_other():
    busy, idle = tw.World(), tw.World()
    busy.random.random(9)
    first = busy.stream("loot").random()
    assert first == idle.stream("loot").random()
    assert first not in (tw.World().random.random(), tw.World(seed=1).stream("loot").random())


@pytest.mark.parametrize(("method", "arguments"), METHODS)
def test_addressed_draws_are_the_same_alone_or_in_an_array_and_move_nothing(method, arguments):
    world = tw.World(seed=3)
    before, xs = world.hash(), np.arange(-4, 4)
    together = getattr(world.random_at("trees", xs, 2), method)(*arguments)
    alone = [getattr(world.random_at("trees", x, 2), method)(*arguments) for x in xs]
    assert together.tolist() == alone
    assert world.hash() == before


def test_addresses_are_independent():
    world = tw.World()
    x, y = np.mgrid[:200, :200]
    field = world.random_at("trees", x, y).random()
    assert len(np.unique(field)) == field.size
    for other in (field.T, np.roll(field, 1, 0), world.random_at("rocks", x, y).random()):
        assert abs(np.corrcoef(field.ravel(), other.ravel())[0, 1]) < 0.025


def test_distributions():
    random, count = tw.World().random, 60_000
    assert np.bincount(random.randint(1, 6, count))[1:] == pytest.approx([count / 6] * 6, rel=0.04)
    assert np.quantile(random.uniform(2, 4, count), [0, 0.25, 1]) == pytest.approx(
        [2, 2.5, 4], abs=0.02
    )
    normal = random.gauss(1, 2, count)
    assert np.quantile(normal, [0.0228, 0.5, 0.8413]) == pytest.approx([-3, 1, 3], abs=0.08)
    assert random.chance(0.2, count).mean() == pytest.approx(0.2, abs=0.01)
    chosen = Counter(random.choice("abc", [1, 0, 3]) for _ in range(4000))
    assert chosen == pytest.approx({"a": 1000, "c": 3000}, abs=100)


def test_every_shuffle_is_as_likely():
    random, seen = tw.World().random, Counter()
    for _ in range(6000):
        random.shuffle(items := [1, 2, 3])
        seen[tuple(items)] += 1
    assert seen == pytest.approx(dict.fromkeys(permutations([1, 2, 3]), 1000), abs=100)


def test_an_array_is_shuffled_by_rows_as_a_list_is():
    array = np.arange(12).reshape(6, 2)
    rows = array.tolist()
    for items in (array, rows):
        tw.World().random.shuffle(items)
    assert array.tolist() == rows != sorted(rows)


@pytest.mark.parametrize(
    "draw",
    [
        lambda random: random.randint(2, 1),
        lambda random: random.randint(0, 2**32),
        lambda random: random.random(-1),
        lambda random: random.random(1.5),
        lambda random: random.choice([]),
        lambda random: random.choice("ab", [0, 0]),
        lambda random: random.choice("ab", [1, float("inf")]),
    ],
)
def test_a_refused_draw_moves_no_stream(draw):
    world = tw.World()
    with pytest.raises((tw.WorldError, TypeError)):
        draw(world.random)
    assert world.hash() == tw.World().hash()
