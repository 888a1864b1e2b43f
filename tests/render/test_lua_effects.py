"""Cameras and particles from Lua, through `tickwork run`."""

import subprocess

import numpy as np
from live import TICKWORK
from PIL import Image
from render.kit import GREEN, RED, png, where

SCENE = """
local main = {}
function main.init()
  local box = {width = 4, height = 4, color = "#ff0000"}
  game.hero = world:spawn{Pos = {x = 500, y = 500}, Box = box}
  game.camera = world:spawn{
    Pos = {}, Camera = {}, Pane = {right = 0.5}, Follow = {target = game.hero, smoothing = 5},
  }
  game.camera:add("Shake", {strength = 9, seconds = 0.1})
  world:spawn{Pos = {}, Camera = {zoom = 2}, Pane = {left = 0.5, player = 1}}
  game.blast = world:spawn{Pos = {}, Emitter = {burst = 9, life = 0.1, blend = "add"}}
  world:spawn{Pos = {}, Emitter = {
    rate = 600, life = 0.1, spread = 0, image = "dot", size = 2,
    color = "#00ff00", color_to = "#00ff00",
  }}
end
function main.update()
  if world:tick() == 20 then
    assert(not game.blast:alive() and not game.camera:has("Shake"))
    game.hero:set_position(508, 500)
    world:emit("tw:teleport", {entity = game.hero})
  end
end
return main
"""


def test_a_script_needs_only_the_components(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "user"))
    for name in ("scenes", "images"):
        (tmp_path / name).mkdir()
    (tmp_path / "game.toml").write_text('name = "g"\nscene = "main"\nsize = [64, 48]\nplayers = 2')
    (tmp_path / "scenes/main.lua").write_text(SCENE)
    (tmp_path / "images/dot.png").write_bytes(png(np.full((2, 2, 3), 255)))
    run = ["run", ".", "--profile", "offscreen", "--ticks", "21", "--screenshot", "s.png"]
    subprocess.run([*TICKWORK, *run], cwd=tmp_path, check=True, timeout=60)
    pixels = np.asarray(Image.open(tmp_path / "s.png"))
    assert where(pixels, RED) == (14, 22, 18, 26)
    assert where(pixels, GREEN) == (46, 22, 62, 26)
