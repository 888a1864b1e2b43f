"""Bodies, contacts and rays, from Lua. Each is a tick."""

from collections.abc import Iterator

from tickwork.ops.bench.scaling.scripted import ticks
from tickwork.ops.bench.scaling.sweep import Work, case

_PHYSICS = "[physics]\ngravity = [0, 0]\n"
_BODIES = """
state.units = {}
for i = 1, N do
  state.units[i] = world:spawn{Unit = {}, Pos = {x = 20 * i}, Body = {}, Collider = {circle = 4}}
end
"""
_SENSORS = "for i = 1, N do physics:add_static_box(20 * i, 0, 6, 6, {sensor = true}) end"


@case(20)
def velocities(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        "for _, e in ipairs(state.units) do e:set_velocity(1 - e:get_velocity(), 0) end",
        init=_BODIES,
        toml=_PHYSICS,
    )


@case(20)
def forces(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        "for _, e in ipairs(state.units) do physics:apply_force(e, 1, 0) end",
        init=_BODIES,
        toml=_PHYSICS,
    )


@case(10)
def characters(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        """
        for _, e in ipairs(state.units) do e:set_velocity(e:on_floor() and 9 or 0) e:on_wall() end
        """,
        init="""
        physics:add_static_box(N * 10, 15, N * 20 + 900, 10)
        state.units = {}
        for i = 1, N do
          local at = {x = 20 * i}
          state.units[i] = world:spawn{Pos = at, Character = {}, Collider = {box = {8, 20}}}
        end
        """,
        toml=_PHYSICS,
    )


@case(5)
def rays(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        """
        for _, e in ipairs(state.units) do
          local x, y = e:position()
          game.done = physics:raycast(x - 9, y, x + 40, y) ~= nil or game.done
        end
        """,
        init=_BODIES,
        toml=_PHYSICS,
        counts=True,
    )


@case(20)
def many_rays(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        """
        local lines = {} for i = 1, N do lines[i] = {i * 20 - 9, 0, i * 20 + 9, 0} end
        game.done = physics:raycast_many(lines)[N] ~= false
        """,
        init=_BODIES,
        toml=_PHYSICS,
        counts=True,
    )


@case(5)
def overlaps(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        """
        for _, e in ipairs(state.units) do
          game.done = physics:overlap({circle = 9}, e:position())[1] ~= nil
        end
        """,
        init=_BODIES,
        toml=_PHYSICS,
        counts=True,
    )


@case(20)
def contacts_that_stay(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        "",
        top="physics:report_stay()",
        on_contact="game.done = a:has('Unit') or b:has('Unit')",
        init=_BODIES + _SENSORS,
        toml=_PHYSICS,
        counts=True,
    )


@case(10)
def contacts_of_each(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        """
        for _, e in ipairs(state.units) do game.done = physics:contacts(e)[1] ~= nil end
        """,
        init=_BODIES + _SENSORS,
        toml=_PHYSICS,
        counts=True,
    )
