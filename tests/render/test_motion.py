import math
import time

import numpy as np
import pytest
from render.kit import BLUE, GREEN, RED, WHITE, frame, keyframe, show, start, view, where
from render.stage import Stage

import tickwork as tw
from tickwork.messages.protocol import TICK_NS, Frame
from tickwork.services.render.gpu import open_gpu
from tickwork.services.render.pacing import Pacer
from tickwork.services.render.playback import Playback

# The kernel's clock has nothing to do with ours.
OFFSET_NS = 987_654_321_000


@pytest.fixture
def halfway(render, monkeypatch):
    """Hands over frames as they fall due, and draws half a tick after the last."""

    def draw(*frames):
        for each in frames:
            now_ns = OFFSET_NS + each.tick * TICK_NS
            monkeypatch.setattr(time, "monotonic_ns", lambda now_ns=now_ns: now_ns)
            render.handle(each)
        render.poll(now_ns + TICK_NS // 2)
        pixels = render.target.read()
        render.poll(now_ns + TICK_NS // 2)  # it sees that the picture took no time
        return pixels

    return draw


def test_positions_are_interpolated_and_uploaded_once(render, halfway, monkeypatch):
    start(render)
    xs = [{"Box": {"Pos.x": np.array([x], "f4")}} for x in (18, 26)]
    assert where(halfway(keyframe(view("Box", [1], 10, 10)), frame(1, xs[0])), WHITE)[0] == 12
    written, queue = [], open_gpu().queue
    write = queue.write_buffer
    monkeypatch.setattr(queue, "write_buffer", lambda *a: (written.append(a[2]), write(*a)))
    assert where(halfway(frame(2, xs[1])), WHITE)[0] == 20
    assert [each.tolist() for each in written if each.ndim == 1] == [[26]]


def test_rows_are_matched_by_id_and_newcomers_do_not_streak(render, halfway):
    start(render)
    reused = 1 | 1 << 32
    before = view("Box", [1, 2, 3], [10, 10, 14], [8, 16, 24])
    after = view("Box", [3, reused], [22, 18], [24, 20], color=[RED, GREEN])
    pixels = halfway(keyframe(before), frame(1, after | view("Circle", [9], 6, 6, color=BLUE)))
    assert where(pixels, RED) == (16, 22, 20, 26)
    assert where(pixels, GREEN) == (16, 18, 20, 22)
    assert where(pixels, BLUE) == (3, 3, 9, 9)
    assert where(pixels, WHITE) is None


def test_angles_take_the_short_way(render, halfway):
    start(render)
    before, after = (view("Box", [1], 30, 24, width=20, angle=a) for a in (math.tau - 0.3, 0.1))
    # Three quarters of the way, since half of the long way round would look the same.
    assert where(halfway(keyframe(before), frame(2, after)), WHITE) == (20, 22, 40, 26)


@pytest.mark.parametrize("why", ["keyframe", "timeline", "paused", "unpaced", "jump", "nan"])
def test_no_interpolation_across_a_cut(render, halfway, why):
    start(render, paced=why != "unpaced")
    before = view("Box", [1], {"jump": 60, "nan": math.nan}.get(why, 10), 10)
    after = view("Box", [1], 18, 10)
    second = frame(1, after, timeline=int(why == "timeline"), paused=why == "paused")
    second.changes.keyframe = why == "keyframe"
    assert where(halfway(keyframe(before), second), WHITE)[0] == 16


@pytest.mark.parametrize("skipped", [0, 2])
def test_a_short_teleport_does_not_streak_while_others_glide(skipped):
    stage = Stage()
    hero = stage.world.spawn(tw.Pos(10, 10), tw.Box(4, 4, RED), tw.Circle(1, BLUE))
    other = stage.world.spawn(tw.Pos(10, 30), tw.Box(4, 4, GREEN))
    stage.play()
    tw.teleport(hero, 18, 10)
    stage.world.emit("tw:teleport", entity=7, entities=["not one"])
    other[tw.Pos].x = 16
    stage.step(1 + skipped)
    stage.send()
    stage.send()  # as when only the drawing is new
    pixels = stage.see(0.5)
    assert where(pixels, RED) == (16, 8, 20, 12)
    assert where(pixels, GREEN)[0] == (13 if skipped else 11)
    hero[tw.Pos].x = 26
    stage.step()
    stage.send()
    assert where(stage.see(0.5), RED)[0] == 20


def test_a_short_teleport_in_3d_does_not_streak_while_others_glide():
    stage = Stage()
    stage.world.spawn(tw.Transform(z=-8), tw.Camera3D())
    hero = stage.world.spawn(tw.Transform(2, 1), tw.Model("tw:box"))
    other = stage.world.spawn(tw.Transform(2, -1), tw.Model("tw:box"))
    stage.play()
    tw.teleport(hero, -2, 1, 0)
    other[tw.Transform].x = -2
    stage.step()
    stage.send()
    before = stage.moment(0.5).before["Model"]
    assert dict(zip(before["id"], before["Transform.x"], strict=True)) == {hero.id: -2, other.id: 2}


@pytest.mark.parametrize("follows", [False, True])
def test_a_camera_cuts_with_a_teleport(follows):
    stage = Stage()
    stage.world.spawn(tw.Pos(0, 10), tw.Box(4, 4, GREEN))
    hero = stage.world.spawn(tw.Pos(), tw.Box(4, 4, RED))
    (stage.world.spawn(tw.Pos(), tw.Follow(hero)) if follows else hero).add(tw.Camera())
    stage.play(2)
    tw.teleport(hero, 8, 0)
    stage.step()
    stage.send()
    pixels = stage.see(0.25)
    assert (where(pixels, RED)[0], where(pixels, GREEN)[0]) == (30, 22)


@pytest.mark.parametrize("why", ["reused slot", "rollback"])
def test_what_takes_anothers_place_does_not_streak_from_it(why):
    stage = Stage()
    saved = stage.world.snapshot()
    first = stage.world.spawn(tw.Pos(10, 10), tw.Box(4, 4))
    stage.play()
    stage.jump(saved) if why == "rollback" else first.destroy()
    stage.step()
    second = stage.world.spawn(tw.Pos(18, 10), tw.Box(4, 4))
    assert second.id - first.id == (0 if why == "rollback" else 1 << 32)
    stage.step()
    stage.send(rolled_back=why == "rollback")
    assert where(stage.see(0.25), WHITE) == (16, 8, 20, 12)


def test_it_idles_while_nothing_changes(render):
    start(render)
    show(render, keyframe(view("Box", [1], 10, 10), drawing=[]))
    render.handle(Frame(tick=1, due_ns=TICK_NS))
    render.handle(frame(2, view("Box", [1], 10, 10), drawing=[]))
    assert render.due_ns() is None
    assert where(show(render, frame(3, view("Box", [1], 12, 10))), WHITE)[0] == 10
    assert render.due_ns() is None


@pytest.mark.parametrize("drift", [1, 1.0005])
@pytest.mark.parametrize("hertz", [59.94, 60, 144])
def test_motion_is_even_though_frames_and_wake_ups_are_not(hertz, drift):
    random = np.random.default_rng(1)
    due_ns = np.arange(1300) * TICK_NS
    arrivals = (OFFSET_NS + due_ns * drift + random.uniform(0, 12e6, len(due_ns))).astype(int)
    playback, pacer, tick, shown = Playback(paced=True), Pacer(rests=False), 0, []
    for refresh in range(int(20 * hertz)):
        # Vsync lets nothing be drawn before the display's real refresh.
        now_ns = max(pacer.due_ns, int(OFFSET_NS + 13e6 + refresh * 1e9 / hertz))
        now_ns += int(random.uniform(0, 1.5e6))
        while arrivals[tick] <= now_ns:
            playback.push(frame(tick, view("Box", [1], tick)), int(arrivals[tick]))
            tick += 1
        moment = playback.at(pacer.take_slot(now_ns, round(hertz)))
        now, before = (each["Box"]["Pos.x"][0] for each in (moment.views, moment.before))
        shown.append(now + (before - now) * moment.lag)
    steps = np.diff(shown[int(2 * hertz) :]) * hertz / 60
    assert np.percentile(abs(steps - 1), 98) < 0.03
    assert abs(steps - 1).max() < 0.2
    assert tick - shown[-1] < 3


def test_a_held_world_moves_on_over_one_tick_not_over_the_hold():
    playback = Playback(paced=True)
    for tick, due_ns in enumerate((0, TICK_NS, 90 * TICK_NS)):
        playback.push(frame(tick, view("Box", [1], tick), due_ns=due_ns), OFFSET_NS + due_ns)
    assert playback.at(OFFSET_NS + int(90.25 * TICK_NS)).lag == pytest.approx(0.75)


@pytest.mark.parametrize(("rests", "due_ms"), [(False, 1010), (True, 1080)])
def test_a_software_adapter_rests_as_long_as_it_worked(rests, due_ms):
    pacer = Pacer(rests)
    pacer.take_slot(1_000_000_000, 100)
    pacer.drew(1_000_000_000, 1_040_000_000)
    assert pacer.due_ns == due_ms * 1_000_000
