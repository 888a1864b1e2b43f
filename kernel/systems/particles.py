"""The component that gives off particles, and the system that ages it.

The world holds no particles. It counts them, so that any renderer can work out where each is.
"""

import numpy as np

from tickwork.kernel.columns import Read
from tickwork.kernel.component import Component
from tickwork.kernel.fields import Color, Name, f32, i16, u32
from tickwork.kernel.systems.components import Pos
from tickwork.kernel.systems.expiry import expire
from tickwork.kernel.systems.family.components import Child
from tickwork.kernel.systems.looks import Blend, BlendLike
from tickwork.kernel.systems.memo import Memo, version_of
from tickwork.kernel.world import World
from tickwork.messages.game import TICKS_PER_SECOND
from tickwork.messages.maths import tau
from tickwork.messages.viewing import births_a_tick, limited, longest_life_ticks


class Emitter(Component):
    """Gives off `burst` particles at once from this entity's `Pos`, and `rate` each second.

    One with only a burst, or with `seconds`, goes when its last particle has. So does its entity,
    if no more than `Pos` and `Child` is left.
    """

    rate: f32 = 0.0
    burst: u32 = 0
    on: bool = True
    # How long it flows, or 0 for no end.
    seconds: f32 = 0.0
    # Whether it begins in full flow.
    prewarm: bool = False
    # A variation is a share, to either side.
    life: f32 = 1.0
    life_variation: f32 = 0.0
    speed: f32 = 60.0
    speed_variation: f32 = 0.0
    # In radians, clockwise from the right. `spread` is the whole width of the fan.
    direction: f32 = 0.0
    spread: f32 = tau
    # The box in which they are born.
    width: f32 = 0.0
    height: f32 = 0.0
    gravity_x: f32 = 0.0
    gravity_y: f32 = 0.0
    drag: f32 = 0.0
    spin: f32 = 0.0
    # At birth and at death. By default a particle keeps its size and its hue, and fades out.
    size: f32 = 8.0
    size_to: f32 = -1.0
    color: Color = "white"
    color_to: Color = 0
    image: Name = ""
    blend: BlendLike = Blend.alpha
    layer: i16 = 0
    # Kept by the engine: its first tick, or 0 until then; the last on which it flowed; and how
    # many it has given off, less the burst.
    began: int = 0
    flowed: int = 0
    emitted: float = 0.0


class _Flow:
    """What follows from the settings, with an element for each emitter."""

    def __init__(self, emitter: Read[Emitter]) -> None:
        self.births = births_a_tick(emitter.rate)
        self.life = longest_life_ticks(emitter.life, emitter.life_variation)
        ticks = np.ceil(limited(emitter.seconds, np.inf) * TICKS_PER_SECOND - 0.01)
        self.ticks = np.where(ticks > 0, ticks, np.inf)
        self.is_open = emitter.on & (self.births > 0)
        self.only_bursts = (self.births == 0) & (emitter.burst > 0)


_FLOWS: Memo[_Flow] = Memo()
_SETTINGS = [
    f"Emitter.{name}" for name in ("rate", "burst", "on", "seconds", "life", "life_variation")
]


def step(world: World) -> None:
    (emitter,), (kept,) = world.query(Emitter), world.query(Emitter, write=[Emitter])
    version = version_of(world.storage.matching((Emitter,)), _SETTINGS)
    flow = _FLOWS.get(world, version, lambda: _Flow(emitter))
    tick, began = world.tick - world.scope.lost_ticks, emitter.began
    # Only what changes is written, as the rest is then not sent again.
    if np.count_nonzero(began) < len(began) and (new := emitter.on & (began == 0)).any():
        kept.began[new], kept.flowed[new] = tick, tick - 1
        kept.emitted[new] = (flow.births * flow.life * emitter.prewarm)[new]
        began = emitter.began
    is_over = tick + 1 - began > flow.ticks
    if np.count_nonzero(flows := flow.is_open & ~is_over):
        kept.emitted += flow.births * flows
        kept.flowed[flows] = tick
    is_over |= flow.only_bursts & (emitter.emitted == 0)
    if not np.count_nonzero(is_over):
        return
    if np.count_nonzero(done := is_over & (began != 0) & (tick - emitter.flowed > flow.life)):
        expire(world, emitter.entities(done), Emitter, husk={Pos, Child})


COMPONENTS = STEPPED = (Emitter,)
