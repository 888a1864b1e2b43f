"""The sample `flock`. Its picture goes to out/flock.png."""

import signal
from pathlib import Path

import numpy as np
import pytest
from live import new_lab
from PIL import Image

import tickwork as tw


def birds(play):
    """Their places and their headings, as complex numbers."""
    bird, pos = play.world.query(play.game.type_named("Bird"), tw.Pos)
    velocity = bird.vx + 1j * bird.vy
    return pos.x + 1j * pos.y, velocity / abs(velocity)


def hawk(play):
    _, pos = next(iter(play.world.each(play.game.type_named("Hawk"), tw.Pos)))
    return pos


def measures(play):
    """Of some birds and those within sight: how alike they fly, how many, and how many touch."""
    places, headings = birds(play)
    apart = abs(places[:400, None] - places)
    apart[np.arange(400), np.arange(400)] = np.inf
    seen = apart < 16
    agreement = (headings[:400, None].conj() * headings).real[seen].mean()
    return agreement, np.median(seen.sum(axis=1)), (apart < 1).sum() / seen.sum()


@pytest.fixture(scope="module")
def flown():
    play = tw.Playtest("flock")
    play.step()
    before = measures(play)
    play.step(180)
    return before, play.save()


@pytest.fixture
def play(flown):
    play = tw.Playtest("flock")
    play.load(flown[1])
    return play


def test_the_birds_align_gather_keep_apart_and_stay_in_the_sky(play, flown):
    (agreement, company, touching), after = flown[0], measures(play)
    assert abs(agreement) < 0.1 and after[0] > 0.9
    assert after[1] > 1.1 * company
    assert after[2] < 0.7 * touching
    places, _ = birds(play)
    assert len(places) == 20_000
    assert np.mean((abs(places.real - 640) < 640) & (abs(places.imag - 320) < 320)) > 0.99


def test_the_grid_counts_each_bird_in_its_cell(play):
    places, _ = birds(play)
    play.step()
    column, row = np.clip(places.real // 16, 0, 79) + 1, np.clip(places.imag // 16, 0, 44) + 1
    expected = np.bincount((row * 82 + column).astype(int), minlength=82 * 47)
    assert np.array_equal(np.diff(play["Cells"].start.download(stale=True)), expected)


def test_the_hawk_is_steered_and_clears_a_space(play):
    places, _ = birds(play)
    thickest = max(places[:200], key=lambda place: np.sum(abs(places - place) < 40))
    before = np.sum(abs(places - thickest) < 30)
    for _ in range(50):
        hawk(play).x, hawk(play).y = float(thickest.real), float(thickest.imag)
        play.step()
    assert np.sum(abs(birds(play)[0] - thickest) < 30) < before / 10
    y = hawk(play).y
    play.hold("y", -1)
    play.step(20)
    assert hawk(play).y < y - 15


def test_a_rewind_goes_the_same_way_again(play):
    ring = tw.SnapshotRing(play.world, capacity=1)
    ring.take()
    tick = play.tick
    for _ in range(5):
        play.world.step()
    ahead = play.world.hash()
    ring.rollback(tick)
    for _ in range(5):
        play.world.step()
    assert play.world.hash() == ahead


def test_the_picture_has_a_sky_and_dark_birds_in_it(play):
    path = Path(__file__).parents[2] / "out" / "flock.png"
    path.parent.mkdir(exist_ok=True)
    light = np.array(Image.open(play.screenshot(path)).convert("L"))[80:520]
    assert np.median(light) > 120 and 0.01 < np.mean(light < 80) < 0.3
    assert "20,000 starlings" in play.texts()


def test_one_hash_inline_in_a_process_and_through_a_kill():
    unharmed = tw.Playtest("flock", autopilot=True)
    unharmed.step(30)
    with new_lab() as lab:
        lab.write("p.toml", 'extends = "server"\nservices.compute.placement = "process"\n')
        run = lab.run_paused("flock", "p.toml", "--autopilot", at=15)
        run.signal("compute", signal.SIGKILL)
        run.until_restarted("compute", 1)
        assert run.step_to(30).hash == unharmed.world.hash()


def test_synctest_is_clean():
    with new_lab() as lab:
        assert lab.call("synctest", "flock", "--ticks", 6, "--json").result["ok"]
