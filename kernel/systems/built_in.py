"""What every game has without asking: components, orders, and the systems that end each tick."""

from collections.abc import Callable, Sequence
from typing import get_args
from weakref import WeakKeyDictionary

from tickwork.kernel.blueprint import Arrival, Blueprint
from tickwork.kernel.component import Component
from tickwork.kernel.errors import WorldError
from tickwork.kernel.ordering import Intake, refusable
from tickwork.kernel.systems import camera, looks, particles, players
from tickwork.kernel.systems.animation import components as animation
from tickwork.kernel.systems.compute import components as compute
from tickwork.kernel.systems.compute import orders as compute_orders
from tickwork.kernel.systems.compute.stored import has_tickets, is_in_use
from tickwork.kernel.systems.edits.applying import EDITS
from tickwork.kernel.systems.family import components as family
from tickwork.kernel.systems.grids import orders as grid_orders
from tickwork.kernel.systems.grids import system as grids
from tickwork.kernel.systems.grids.held import GridPart
from tickwork.kernel.systems.paths import orders as path_orders
from tickwork.kernel.systems.physics import orders as physics_orders
from tickwork.kernel.systems.prefabs import orders as prefab_orders
from tickwork.kernel.systems.saves import orders as save_orders
from tickwork.kernel.systems.scatter import orders as scatter_orders
from tickwork.kernel.systems.scatter import stored as scatter
from tickwork.kernel.systems.scenery import SCENERY
from tickwork.kernel.systems.spatial import components as spatial
from tickwork.kernel.systems.typed import calls, converting
from tickwork.kernel.systems.undo import orders as undo_orders
from tickwork.kernel.systems.worldgen import components as worldgen
from tickwork.kernel.systems.worlds.components import Authored
from tickwork.kernel.table import Table
from tickwork.kernel.world import World
from tickwork.messages.orders import Call, Computed, InputOrder, Order, Outcome

Kinds = tuple[type[Component], ...]

# A game may take any of these names for a class of its own, and then goes without the built-in.
OPTIONAL: Kinds = (
    *SCENERY,
    Authored,
    GridPart,
    *animation.COMPONENTS,
    *camera.COMPONENTS,
    *compute.COMPONENTS,
    *family.COMPONENTS,
    *looks.COMPONENTS,
    *particles.COMPONENTS,
    *scatter.COMPONENTS,
    *spatial.COMPONENTS,
    *worldgen.COMPONENTS,
)
# What carries out the engine's own typed orders.
HANDLERS: tuple[Callable[..., object], ...] = (
    *grid_orders.HANDLERS,
    *undo_orders.HANDLERS,
    *path_orders.HANDLERS,
    *prefab_orders.HANDLERS,
    *save_orders.HANDLERS,
    *physics_orders.HANDLERS,
    *compute_orders.HANDLERS,
    *scatter_orders.HANDLERS,
)
# In order, each with the components that give it work.
_SYSTEMS: list[tuple[Callable[[World], None], Kinds]] = [
    (animation.step, animation.STEPPED),
    (family.step, family.STEPPED),
    (camera.step, camera.STEPPED),
    *spatial.SYSTEMS,
    (particles.step, particles.STEPPED),
    (worldgen.step, worldgen.STEPPED),
]
_PACKAGE = __name__.rpartition(".")[0]
_STEPPED = frozenset(kind for _, kinds in _SYSTEMS for kind in kinds)
# A world's list of tables, while none of them could give any work. A new table replaces the list.
_IDLE: WeakKeyDictionary[World, list[Table] | None] = WeakKeyDictionary()
_CHECKED: WeakKeyDictionary[World, list[Table]] = WeakKeyDictionary()


def plug_in(blueprint: Blueprint) -> None:
    """Input, the orders that edit a world, and a game's own orders and events."""
    blueprint.plug_ins.append(players.plug_in)
    blueprint.forms, blueprint.arrivals = converting, _arrivals
    blueprint.appliers |= {Call: calls.carry_out, Computed: _computed}
    blueprint.appliers |= {kind: refusable(edit) for kind, edit in EDITS.items()}
    blueprint.appliers |= dict.fromkeys(get_args(InputOrder), refusable(players.fold))


def _computed(world: World, order: Computed, intake: Intake) -> Outcome:
    is_taken = any(order is each for each in intake.taken)
    return Outcome(order.by, refused="" if is_taken else "no ticket awaits it")


def _arrivals(world: World, orders: Sequence[Order]) -> Arrival | None:
    if not has_tickets(world):
        return None
    from tickwork.kernel.systems.compute.landing import due_next  # only its users pay

    return due_next(world, orders)


def _refuse_unserved(world: World) -> None:
    """A component that `NEEDS` a system would silently do nothing in a game without it."""
    running = {system.name for system in world.blueprint.systems()}
    is_served = True
    for table, kind in ((live, kind) for live in world.storage.live for kind in live.ordered):
        needed = getattr(kind, "NEEDS", "") if kind.__module__.startswith(_PACKAGE) else ""
        if needed and needed not in running:
            if table.count:
                raise WorldError(
                    f"{kind.__name__} does nothing in a game without {needed}. Call "
                    f"game.{needed}(), or add [{needed}] to game.toml."
                )
            # It is empty after a restore, and must be looked at again.
            is_served, _IDLE[world] = False, None
    if is_served:
        _CHECKED[world] = world.storage.live


def run_step(step: Callable[[World], None], world: World) -> None:
    """The place where a host that traces can time each of them."""
    step(world)


def built_in_systems(world: World) -> None:
    """They run after the game's own and the commit, so that nothing is drawn before they see it."""
    storage = world.storage
    grids.after_commit(world)
    if scatter.HEADS in world.stores:
        scatter.after_commit(world)
    if world.stores and is_in_use(world):
        from tickwork.kernel.systems.compute.sweeping import sweep  # only its users pay

        sweep(world)
    if _IDLE.get(world) is storage.live:
        return
    if _CHECKED.get(world) is not storage.live:
        _refuse_unserved(world)
    for step, kinds in _SYSTEMS:
        if any(storage.matching((kind,)) for kind in kinds):
            run_step(step, world)
    if world not in _IDLE or _IDLE[world] is not None:
        is_idle = all(table.components.isdisjoint(_STEPPED) for table in storage.live)
        _IDLE[world] = storage.live if is_idle else None


def presentation_systems(world: World) -> None:
    """Those that only move the picture on, which a client runs under server authority."""
    for step, kinds in _SYSTEMS:
        if step is not worldgen.step and any(world.storage.matching((kind,)) for kind in kinds):
            step(world)
