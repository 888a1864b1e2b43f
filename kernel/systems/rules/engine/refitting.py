"""What refit.py asks for, once the rules have been edited under a running world."""

from tickwork.content.rules.catalog import Cell, Happening, Stop
from tickwork.content.rules.operations import Op
from tickwork.kernel.systems.rules.engine.calling import value
from tickwork.kernel.systems.rules.engine.compiled import op
from tickwork.kernel.systems.rules.engine.ending import conclude
from tickwork.kernel.systems.rules.engine.events import note, set_cell
from tickwork.kernel.systems.rules.engine.heap import item
from tickwork.kernel.systems.rules.engine.instances import new_instance
from tickwork.kernel.systems.rules.engine.layout import Tables
from tickwork.kernel.systems.rules.engine.reading import find
from tickwork.kernel.systems.rules.rows import ENDS


@op(Op.EVALUATE, merged=True)
def _evaluate(m: Tables, formula: int, instance: int) -> int:
    return value(m, formula, instance)


@op(Op.ABANDON)
def _abandon(m: Tables, ability: int, caster: int, cells: int) -> int:
    """It is Stopped and Resolved even if its ability is gone, so that a turn can pass."""
    row = find(m, caster)
    if ability and row:
        made = new_instance(m, ability, row, caster)
        for place in range(m.definitions[ability].cell_count):
            set_cell(m, made, place, item(m, cells, place))
        conclude(m, made, Stop.Cancelled)
    else:
        target = item(m, cells, Cell.TARGET)
        event = m.events[note(m, Happening.Stopped, caster, target, -ability, 0, 0)]
        event.reason, event.flags = Stop.Cancelled, event.flags | ENDS
        event.origin, event.count = item(m, cells, Cell.ORIGIN), item(m, cells, Cell.COUNT)
    return row
