import random
import time

import numpy as np
import pytest
from render.kit import frame, keyframe, show, start, view

from tickwork.hosts.ticking.driver import TickDriver
from tickwork.launch.profile import Clock
from tickwork.messages.protocol import TICK_NS
from tickwork.services.render.pacing import Pacer, picture_rate
from tickwork.services.render.painter import Painter
from tickwork.services.render.playback import Playback

MS, SECOND = 10**6, 10**9


@pytest.fixture
def clock(monkeypatch):
    """A list whose one item is the time."""
    now = [SECOND]
    monkeypatch.setattr(time, "monotonic_ns", lambda: now[0])
    return now


def play(render, clock, ticks):
    """The pictures that so many ticks give, on an adapter that takes no time."""
    began_ns, before = clock[0], render.frames_made
    render.handle(keyframe(view("Box", [1]), due_ns=began_ns))
    for tick in range(1, ticks + 1):
        next_ns = began_ns + tick * TICK_NS
        while (due_ns := render.due_ns()) is not None and due_ns < next_ns:
            clock[0] = max(clock[0], due_ns)
            render.poll(clock[0])
            render.target.read()
            render.poll(clock[0])
        clock[0] = next_ns
        render.handle(frame(tick, view("Box", [1], tick), due_ns=next_ns))
    return render.frames_made - before


@pytest.mark.parametrize(
    ("options", "pictures"),
    [
        ({}, 30),
        ({"frame_rate": 10}, 5),
        ({"frame_rate": 240}, 30),
        ({"frame_rate": 240, "vsync": False}, 120),
    ],
)
def test_the_cap_and_vsync_set_the_pictures_in_half_a_second(render, clock, options, pictures):
    start(render, options=options)
    assert play(render, clock, 30) == pytest.approx(pictures, rel=0.05, abs=1)


def test_without_a_cap_it_keeps_to_the_display_even_without_vsync():
    assert picture_rate(144, None, vsync=False) == picture_rate(144, 1000, vsync=True) == 144


def test_what_is_animated_is_drawn_between_ticks(render, monkeypatch):
    start(render)
    show(render, keyframe(view("Box", [1])))
    later = render._playback.newest._replace(tick=1)
    assert render._is_shown(later)
    monkeypatch.setattr(Painter, "is_animated", True)
    render._shown = later._replace(lag=0.5)
    assert not render._is_shown(later._replace(lag=0.5, ticks=2))
    assert render._is_shown(later._replace(lag=0.5))


@pytest.mark.parametrize("hertz", [59.94, 60, 144])
def test_from_the_kernels_clock_to_the_display(hertz):
    """Every wake-up and delivery is late by chance. No tick is lost or doubled, or seen to be."""
    chance, driver, arrivals = random.Random(2), TickDriver(Clock()), []
    driver.advance(0)
    while (due_ns := driver.next_due_ns()) <= 40 * SECOND:
        woke_ns = due_ns + chance.randrange(3 * MS)
        (tick_ns,) = driver.advance(woke_ns)
        arrivals.append((woke_ns + chance.randrange(4 * MS), tick_ns))
    assert len(arrivals) == 40 * 60

    playback, pacer, tick, shown = Playback(paced=True), Pacer(rests=False), 0, []
    # 59.94 Hz slips a whole tick against 60 in under 17 s.
    for refresh in range(int(39 * hertz)):
        now_ns = max(pacer.due_ns, int(30 * MS + refresh * SECOND / hertz))
        now_ns += chance.randrange(3 * MS // 2)
        while arrivals[tick][0] <= now_ns:
            arrived_ns, tick_ns = arrivals[tick]
            playback.push(
                frame(tick, {"Box": {"Pos.x": np.array([tick])}}, due_ns=tick_ns), arrived_ns
            )
            tick += 1
        shown.append(playback.at(pacer.take_slot(now_ns, round(hertz))).exact_tick)
    steps = np.diff(shown[int(2 * hertz) :]) * hertz / 60
    assert abs(steps - 1).max() < 0.2
    assert np.percentile(abs(steps - 1), 98) < 0.03
