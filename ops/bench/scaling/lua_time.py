"""Events, timers, tweens, clips and cutscenes, from Lua. Each is a tick."""

from collections.abc import Iterator

from tickwork.ops.bench.scaling.scripted import CROWD, ticks
from tickwork.ops.bench.scaling.sweep import Work, case

_TWEENS = """
state.tweens = {}
for i, e in ipairs(state.units) do state.tweens[i] = e:tween("Pos.x", 0, 999) end
"""
_CLIPS = """
for _, name in ipairs{"a", "b"} do
  animation.define{name = name, tracks = {["Pos.y"] = {{0, 0}, {1, 9}}}}
end
"""


@case(30)
def events(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        "for i = 1, N do world:emit('hit', {unit = state.units[i], damage = i}) end",
        init=CROWD,
        on_event="game.done = true",
        counts=True,
    )


@case(20)
def timers_that_fire(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        "for i = 1, N do timer.after(0, 'burn', i) end",
        on_timer="game.done = true",
        counts=True,
    )


@case(100)
def timers_that_wait(size: int) -> Iterator[Work]:
    yield from ticks(
        size, "timer.after(0, 'soon')", init="for i = 1, N do timer.after(999, 'late', i) end"
    )


@case(3)
def timers_begun_again(size: int) -> Iterator[Work]:
    yield from ticks(size, "for i = 1, N do timer.cancel('t' .. i) timer.after(9, 't' .. i) end")


@case(5)
def new_tweens(size: int) -> Iterator[Work]:
    yield from ticks(
        size, "for _, e in ipairs(state.units) do e:tween('Pos.x', world:tick(), 1) end", init=CROWD
    )


@case(20)
def running_tweens(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        """
        for _, tween in ipairs(state.tweens) do assert(not tween:animation_finished()) end
        """,
        init=CROWD + _TWEENS,
    )


@case(20)
def the_same_clip(size: int) -> Iterator[Work]:
    yield from ticks(
        size, "for _, e in ipairs(state.units) do e:set_animation('a') end", init=CROWD, top=_CLIPS
    )


@case(10)
def another_clip(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        """
        for _, e in ipairs(state.units) do e:set_animation(world:tick() % 2 == 0 and 'a' or 'b') end
        """,
        init=CROWD,
        top=_CLIPS,
    )


@case(10)
def cutscenes(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        "assert(cutscene.playing())",
        top="for i = 1, N do cutscene.define('c' .. i, {{wait = 999}}) end",
        init="for i = 1, N do cutscene.play('c' .. i) end",
    )


@case(3)
def bursts_and_sounds(size: int) -> Iterator[Work]:
    yield from ticks(
        size, "for i = 1, N do particles:burst(i, 0, 5, {life = 0.02}) audio:beep(440) end"
    )
