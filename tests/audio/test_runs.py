"""Music in whole runs, with every service in a process of its own."""

import signal

import numpy as np
import pytest
from audio.rig import FILES, read
from audio.stagehand import TUNE
from live import lab, new_lab

__all__ = ["lab"]

PYTHON = """
import tickwork as tw

game = tw.Game("band")

@game.system
def band(world: tw.World):
    tick, music, car = world.tick, world.first(tw.SoundLoop), world.first(tw.Pos)
    if tick == 1:
        tw.audio.stream(world, "tune", loop_start=1000, loop_end=21_000, fade=0.1)
    if tick == 100:
        car = world.spawn(tw.Pos(100, 100))
        tw.audio.stream(world, "hit", source=car, bus="cars", pitch=0.8, reach=500)
    if 100 < tick < 200:
        car[tw.Pos].x += 4
    if tick % 25 == 0 and tick > 100:
        tw.audio.play(world, "duet", at=(tick, 0), gain=0.5)
        tw.audio.set_bus_volume(world, "cars", tick / 400)
    if tick == 140:
        tw.audio.adjust(music, pitch=1.25, gain=0.3, pan=0.5, fade=1)
    if tick == 170:
        tw.audio.stop(music, 0.5)
    if tick == 220:
        car.destroy()
    tw.audio.follow(world)
"""
LUA = """
local main = {}
function main.update()
  local tick = world:tick()
  if tick == 1 then
    game.music = audio:stream("tune", { loop_start = 1000, loop_end = 21000, fade = 0.1 })
  end
  if tick == 100 then
    game.car = world:spawn({ Pos = { x = 100, y = 100 } })
    audio:stream("hit", { source = game.car, bus = "cars", pitch = 0.8, reach = 500 })
  end
  if 100 < tick and tick < 200 then game.car:set_position(game.car:get("Pos").x + 4, 100) end
  if tick % 25 == 0 and tick > 100 then
    audio:play("duet", { at = { x = tick, y = 0 }, gain = 0.5 })
    audio:set_bus_volume("cars", tick / 400)
  end
  if tick == 140 then
    audio:adjust(game.music, { pitch = 1.25, gain = 0.3, pan = 0.5, fade = 1 })
  end
  if tick == 170 then audio:stop(game.music, 0.5) end
  if tick == 220 then game.car:destroy() end
  audio:follow()
end
return main
"""
FLAGS = ("--ticks", 240, "--wav", "out.wav")


def band(lab):
    (lab.folder / "band/sounds").mkdir(parents=True)
    for path in ("sounds/tune.wav", "sounds/hit.wav", "sounds/duet.flac"):
        (lab.folder / "band" / path).write_bytes(FILES[path])
    return lab.write("band/band.py", PYTHON)


def record(lab, game, *flags):
    run = lab.call("run", game, "--profile", "offscreen", "--unpaced", *flags)
    assert (run.status, run.log) == (0, "")
    return read(lab.folder / "out.wav")


@pytest.fixture(scope="module")
def undisturbed():
    with new_lab() as lab:
        return record(lab, band(lab), *FLAGS)


def test_pacing_kills_and_a_swap_change_no_sample(lab, undisturbed):
    run = lab.run_paused(band(lab), "offscreen", *FLAGS, at=110)
    run.signal("audio", signal.SIGKILL)
    run.step_to(145)
    run.until_restarted("audio")
    run.signal("audio", signal.SIGSTOP)
    run.step_to(175)
    run.signal("kernel", signal.SIGKILL)
    run.signal("audio", signal.SIGKILL)
    run.until_restarted("kernel")
    run.until_restarted("audio", 2)
    run.step_to(190)
    assert lab.call("swap", "audio", "tickwork.services.audio.service:Audio").status == 0
    run.act("resume")
    assert run.result["tick"] == 240
    assert np.array_equal(read(lab.folder / "out.wav"), undisturbed)


def test_a_save_resumes_in_place_in_a_new_process(lab, undisturbed):
    game = band(lab)
    record(lab, game, "--ticks", 70, "--save", "at70.save", "--wav", "out.wav")
    resumed = record(lab, game, "--load", "at70.save", "--ticks", 170, "--wav", "out.wav")
    assert np.abs(resumed[240:5000, 0] - TUNE[16_240:21_000]).max() < 4e-5
    assert np.array_equal(resumed[240:], undisturbed[70 * 800 + 240 :])


def test_music_goes_on_in_place_after_a_rewind_and_a_reload(lab):
    game = band(lab)
    run = lab.run_paused(game, "offscreen", "--wav", "out.wav", "--watch", at=60)
    assert lab.call("rewind", 15).status == 0
    run.step_to(70)
    game.write_text(PYTHON + "# edited\n")
    run.until_logged("eloaded")
    run.step_to(90)
    run.act("stop")
    assert run.wait().status == 0
    left, tape = (
        read(lab.folder / "out.wav")[:, 0],
        np.r_[TUNE[:1000], np.tile(TUNE[1000:21_000], 4)],
    )
    assert np.abs(left[48_240:68_000] - tape[36_240:56_000]).max() < 4e-5
    assert np.abs(left[68_240:84_000] - tape[56_240:72_000]).max() < 4e-5


def test_lua_sounds_the_same_as_python(lab, undisturbed):
    band(lab).unlink()
    (lab.folder / "band/scenes").mkdir()
    lab.write("band/scenes/main.lua", LUA)
    lab.write("band/game.toml", 'name = "band"\nscene = "main"')
    assert np.array_equal(record(lab, lab.folder / "band", *FLAGS), undisturbed)


def test_empty_views_bring_no_frames(lab):
    run = lab.run_paused(band(lab), "offscreen", at=60)
    guest = run.guest(views={"buses": ["SoundBus"]})
    guest.follow(lambda: True)
    run.step_to(130)
    guest.follow(lambda: guest.frame.tick > 60)
    assert guest.frame.tick == 125, "the first bus is made on this tick"
