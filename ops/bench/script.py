"""`script` and `script-rollback`: entities bounce off the edges, in Lua, in its own process."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from lupa.lua54 import LuaRuntime

import tickwork as tw
from tickwork.hosts.supervision.plan import Settings
from tickwork.hosts.ticking.embedded import Embedded, embedded
from tickwork.launch.profile import load_profile
from tickwork.ops.bench.measure import Row, race, row

COUNT, WIDTH, HEIGHT = 10_000, 640, 360
_CHECKED_TICKS, _ROLLBACK_TICKS = 120, 8

_MANIFEST = 'name = "bounce"\nscene = "main"\n[components.Vel]\nx = 0.0\ny = 0.0\n'
# Speeds are in 64ths of a unit a tick, so that float32 and float64 give the same positions.
_START = """
local x, y, vx, vy = {}, {}, {}, {}
for i = 1, COUNT do
  x[i], y[i] = i * 37 % 640 + 0.0, i * 91 % 360 + 0.0
  vx[i], vy[i] = (i * 13 % 256 * 2 - 255) / 64, (i * 29 % 256 * 2 - 255) / 64
end
"""
_LOOP = """
for i = 1, n do
  local new_x, new_y = x[i] + vx[i], y[i] + vy[i]
  if new_x < 0 or new_x > 640 then vx[i] = -vx[i] end
  if new_y < 0 or new_y > 360 then vy[i] = -vy[i] end
  x[i], y[i] = new_x, new_y
end
"""
BY_COLUMNS = f"""
local pos, vel, n = world:columns("Pos", "Vel")
local x, y, vx, vy = pos.x, pos.y, vel.x, vel.y
{_LOOP}"""
BY_A_CALL = """
local vel, n = world:columns("Vel")
local all, vx, vy = world:each("Vel"), vel.x, vel.y
for i = 1, n do
  local x, y = all[i]:move_by(vx[i], vy[i])
  if x < 0 or x > 640 then vx[i] = -vx[i] end
  if y < 0 or y > 360 then vy[i] = -vy[i] end
end
"""
BY_CALLS = """
for _, e in ipairs(world:each("Vel")) do
  local x, y = e:position()
  local vx, vy = e:field("Vel", "x"), e:field("Vel", "y")
  x, y = x + vx, y + vy
  if x < 0 or x > 640 then e:set_field("Vel", "x", -vx) end
  if y < 0 or y > 360 then e:set_field("Vel", "y", -vy) end
  e:set_position(x, y)
end
"""


@contextmanager
def hosted(update: str) -> Iterator[Embedded]:
    spawn = "world:spawn_many(COUNT, {Pos = {x = x, y = y}, Vel = {x = vx, y = vy}})"
    scene = (
        f"local main, COUNT = {{}}, {COUNT}\nfunction main.init() {_START} {spawn} end\n"
        f"function main.update() {update} end\nreturn main"
    )
    profile = load_profile("server")
    profile.services["script"].placement = "process"
    with TemporaryDirectory() as folder:
        Path(folder, "scenes").mkdir()
        Path(folder, "game.toml").write_text(_MANIFEST)
        Path(folder, "scenes/main.lua").write_text(scene)
        with embedded(Settings(paced=False), profile, tw.load(folder)) as run:
            yield run


def bare_lua() -> tuple[Callable[[], None], np.ndarray, Callable[[], np.ndarray]]:
    """Its step, the four columns that it starts from, and a way to read its positions."""
    body = f"local x, y, vx, vy, n = x, y, vx, vy, COUNT {_LOOP}"
    source = f"local COUNT = {COUNT} {_START} return function() {body} end, x, y, vx, vy"
    step, *columns = LuaRuntime().execute(source)

    def read() -> np.ndarray:
        return np.array([list(column.values()) for column in columns])

    return step, read(), lambda: read()[:2]


def _pygame(start: np.ndarray) -> tuple[Callable[[], None], Callable[[], np.ndarray]]:
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    from pygame.sprite import Group, Sprite

    class Ball(Sprite):  # type: ignore[misc, unused-ignore]
        def __init__(self, x: float, y: float, vx: float, vy: float) -> None:
            super().__init__()
            self.x, self.y, self.vx, self.vy = x, y, vx, vy

        def update(self) -> None:
            self.x += self.vx
            self.y += self.vy
            if self.x < 0 or self.x > WIDTH:
                self.vx = -self.vx
            if self.y < 0 or self.y > HEIGHT:
                self.vy = -self.vy

    balls = [Ball(*values) for values in start.T.tolist()]
    group: Any = Group(balls)
    return group.update, lambda: np.array([(ball.x, ball.y) for ball in balls]).T


def _positions(run: Embedded) -> np.ndarray:
    (pos,) = run.session.simulation.world.query(tw.Pos)
    return np.array([pos.x, pos.y])


def _check(*found: np.ndarray) -> None:
    if not all(np.array_equal(found[0], other) for other in found[1:]):
        raise AssertionError("the sides of the benchmark did not reach the same positions")


def _repeat(step: Callable[[], object], count: int) -> None:
    for _ in range(count):
        step()


def script() -> Iterator[Row]:
    lua, start, lua_positions = bare_lua()
    group, group_positions = _pygame(start)
    with hosted(BY_COLUMNS) as columns, hosted(BY_A_CALL) as call, hosted(BY_CALLS) as calls:
        runs = (columns, call, calls)
        sides = (*[run.live.tick for run in runs], group, lua)
        for side in sides:
            _repeat(side, _CHECKED_TICKS)
        _check(*map(_positions, runs), group_positions(), lua_positions())
        columns_ms, call_ms, calls_ms, group_ms, lua_ms = race(*sides)
    yield row("script", columns_ms, "pygame-ce", group_ms, speedup=2)
    yield row("script-one-call", call_ms, "pygame-ce", group_ms, speedup=1)
    yield row("script-four-calls", calls_ms, "pygame-ce", group_ms)
    yield row("script-bare", columns_ms, "lupa", lua_ms)


def script_rollback() -> Iterator[Row]:
    with hosted(BY_COLUMNS) as plain, hosted(BY_COLUMNS) as rolled:

        def plain_ticks() -> None:
            _repeat(plain.live.tick, _ROLLBACK_TICKS)

        def again() -> None:
            rolled.session.rollback(_CHECKED_TICKS)
            _repeat(rolled.live.tick, _ROLLBACK_TICKS)

        for run in (plain, rolled):
            _repeat(run.live.tick, _CHECKED_TICKS)
        rolled.session.simulation.ring.take()
        for side in (plain_ticks, again, again):
            side()
        _check(_positions(plain), _positions(rolled))
        again_ms, plain_ms = race(again, plain_ticks)
    yield row("script-rollback", again_ms, "8 ticks", plain_ms, speedup=round(1 / 1.3, 3))
