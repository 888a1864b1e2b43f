"""Carrying out a game's own order, by its handler."""

from tickwork.kernel.declared import Order as Declared
from tickwork.kernel.entity import Entity
from tickwork.kernel.errors import Refusal, WorldError
from tickwork.kernel.ordering import Intake
from tickwork.kernel.systems.typed.converting import order_from
from tickwork.kernel.systems.typed.traces import Traces
from tickwork.kernel.world import World
from tickwork.messages import orders
from tickwork.messages.errors import suggest
from tickwork.messages.orders import Outcome


def carry_out(world: World, call: orders.Call, _: Intake) -> Outcome:
    """Any error of the handler's but a `Refusal` is the game's mistake, and faults the tick."""
    handlers = world.blueprint.handlers
    try:
        if call.name not in handlers:
            raise _unhandled(world, call.name[:80])
        if not 0 <= call.player < world.blueprint.players:
            raise WorldError(f"the game has no player {call.player}")
        kind, handler = handlers[call.name]
        order = order_from(call.fields, kind, world)
    except WorldError as refusal:
        return Outcome(call.by, refused=str(refusal))
    # The engine's own handlers check first, and need no watching.
    traces = None if call.name.startswith("tw:") else Traces(world)
    world._loans.on_lend = traces.lending if traces else None
    try:
        made = world.run(handler, {kind: order, int: call.player})
    except Refusal as refusal:
        if traces and (change := traces.change()):
            raise WorldError(
                f"{handler.name} {change}, and then refused {call.name} on tick {world.tick}. A "
                "refused order must change nothing, so raise tw.Refusal before the first change."
            ).with_traceback(refusal.__traceback__) from None
        world.recall_views()
        return Outcome(call.by, refused=str(refusal) or f"{call.name} was refused")
    except BaseException as error:
        error.add_note(f"in {handler.name}, which handles {call.name}, tick {world.tick}")
        raise
    finally:
        world._loans.on_lend = None
    return Outcome(call.by, entity=made.id if isinstance(made, Entity) else 0)


def _unhandled(world: World, name: str) -> WorldError:
    if name in world.blueprint.named(Declared):
        remedy = f"Write a function that takes `order: {name}`, under @game.order."
        return WorldError(f"nothing handles the order {name}. {remedy}")
    own = [each for each in world.blueprint.handlers if not each.startswith("tw:")]
    return WorldError(f"the game has no order {name!r}. {suggest(name, own)}")
