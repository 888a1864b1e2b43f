import random
from itertools import pairwise

import pytest

from tickwork.hosts.ticking.driver import PHASE_PER_TICK, TickDriver
from tickwork.launch.profile import Clock

SECOND, MS = 10**9, 10**6
seeds = pytest.mark.parametrize("seed", range(10))


def started(**clock):
    driver = TickDriver(Clock(**clock))
    assert driver.advance(0) == []
    return driver


@seeds
def test_a_second_is_exactly_the_rate_however_it_is_split(seed):
    chance = random.Random(seed)
    rate = chance.choice([1, 7, 60, 144])
    driver = started(rate=rate, clamp_ms=1000, catch_up_ticks=rate)
    readings = [*sorted(chance.sample(range(SECOND), chance.randrange(500))), SECOND]
    due = [tick for now in readings for tick in driver.advance(now)]
    assert due == [-(-number * SECOND // rate) for number in range(1, rate + 1)]
    assert driver.phase == 0


def test_clamped_time_and_discarded_ticks_are_counted_apart():
    driver = started()
    assert len(driver.advance(SECOND + 5)) == 4
    totals = driver.totals
    assert (totals.accepted_ns, totals.clamped_ns) == (250 * MS, 750 * MS + 5)
    assert (totals.discarded_ticks, totals.excluded_ns) == (11, 0)
    assert driver.advance(SECOND + 6) == []


@seeds
def test_the_totals_add_up_through_pauses_holds_and_regressions(seed):
    chance, driver = random.Random(seed), started()
    highest = regressions = 0
    for _ in range(2000):
        now = highest + chance.choice([-1, 0, 1, 1, 1, 20]) * chance.randrange(40 * MS)
        if chance.random() < 0.05:
            driver.set_paused(not driver.paused)
        if held := chance.random() < 0.05:
            driver.interrupt()
        due = driver.advance(now)
        assert len(due) <= (0 if held or driver.paused or now < highest else 4)
        assert all(highest < each <= now for each in due)
        regressions += now < highest
        highest = max(highest, now)
        totals = driver.totals
        assert totals.accepted_ns + totals.clamped_ns + totals.excluded_ns == highest
        assert totals.regressions == regressions and 0 <= driver.phase < PHASE_PER_TICK


def test_a_regressed_reading_never_becomes_the_baseline():
    driver = started()
    driver.advance(50 * MS)
    driver.interrupt()
    assert driver.advance(0) == driver.advance(50 * MS) == driver.advance(66 * MS) == []
    assert len(driver.advance(67 * MS)) == 1


def test_a_pause_is_not_caught_up():
    driver = started()
    driver.advance(16 * MS)
    driver.set_paused(True)
    assert driver.next_due_ns() is None
    driver.set_paused(False)
    assert driver.advance(SECOND) == driver.advance(SECOND + 16 * MS) == []
    assert driver.totals.excluded_ns == SECOND - 16 * MS


@pytest.mark.parametrize(("clamp_ms", "wakes"), [(250, 60), (10, 240)])
def test_sleeping_until_the_next_due_time_keeps_the_rate(clamp_ms, wakes):
    driver, ticks = started(clamp_ms=clamp_ms), 0
    for _ in range(wakes):
        now = driver.next_due_ns()
        assert driver.advance(now - 1) == []
        ticks += len(driver.advance(now))
    assert (now, ticks, driver.totals.clamped_ns) == (SECOND, 60, 0)


@seeds
@pytest.mark.parametrize("display_hz", [59.94, 60, 144])
def test_a_jittery_display_gets_every_tick_and_even_motion(display_hz, seed):
    chance, driver = random.Random(seed), started()
    due = []
    for frame in range(1, 3000):
        now = round(frame * SECOND / display_hz) + chance.randrange(-2 * MS, 2 * MS)
        due += driver.advance(now)
        # Where an interpolating viewer draws things is the true time, to the nanosecond.
        assert len(due) * PHASE_PER_TICK + driver.phase == now * 60
    assert {later - earlier for earlier, later in pairwise(due)} == {16_666_666, 16_666_667}


@seeds
def test_a_loop_that_wakes_late_never_runs_a_double_tick(seed):
    chance, driver = random.Random(seed), started()
    for _ in range(3000):
        assert len(driver.advance(driver.next_due_ns() + chance.randrange(8 * MS))) == 1


def test_after_a_hold_it_sleeps_through_a_clock_that_went_back():
    driver = started()
    driver.advance(SECOND)
    driver.interrupt()
    assert driver.advance(MS) == [] and driver.next_due_ns() == SECOND
    assert driver.advance(SECOND) == [] and driver.advance(driver.next_due_ns())
