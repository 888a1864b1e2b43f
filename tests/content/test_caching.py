import random

import pytest

from tickwork.content.caching import Cache


@pytest.mark.parametrize("seed", range(20))
def test_against_a_model(seed):
    """The model stamps each use with the time, and evicts the oldest that no holder has."""
    dice, cache = random.Random(seed), Cache()
    holders, sizes, stamps = [set(), set(), set()], {}, {}
    for now in range(300):
        key, action = dice.randrange(12), dice.choice(["hold", "hold", "put", "use", "trim"])
        if action == "hold":
            old = holders[holder := dice.randrange(3)]
            holders[holder] = old - {dice.choice(sorted(old))} if len(old) > 1 else old | {key}
            cache.exchange(old, holders[holder])
            stamps |= dict.fromkeys(old - holders[holder], now)
        elif action == "put":
            sizes[key], stamps[key] = dice.randint(1, 9), now
            cache.put(key, -key, sizes[key])
        elif action == "use":
            stamps[key] = now
            assert cache.use(key) == (-key if key in sizes else None)
        idle = sorted(sizes.keys() - set().union(*holders), key=stamps.get)
        if action == "trim":
            budget, evicted = dice.randrange(40), []
            while sum(map(sizes.get, idle)) > budget:
                evicted.append(-idle[0])
                del sizes[idle.pop(0)]
            assert cache.trim(budget) == evicted
        assert (cache.values.keys(), cache.idle_bytes) == (sizes.keys(), sum(map(sizes.get, idle)))
