"""An activation's life: its start, its stages, its commit and its release."""

from tickwork.content.rules.catalog import Aim, Cell, Happening, Kind, Refused, Stop
from tickwork.content.rules.operations import FOREVER, FREE, Op, Role
from tickwork.kernel.systems.rules.engine.calling import refuse, steps
from tickwork.kernel.systems.rules.engine.checks import (
    affords,
    checked,
    granting,
    is_ready,
    passes,
    price,
)
from tickwork.kernel.systems.rules.engine.clocks import activation_of
from tickwork.kernel.systems.rules.engine.compiled import inner, op
from tickwork.kernel.systems.rules.engine.effects import take_off
from tickwork.kernel.systems.rules.engine.ending import conclude, drop_order, end, restaged
from tickwork.kernel.systems.rules.engine.events import (
    allowed,
    announce,
    carried_by,
    cell,
    set_cell,
)
from tickwork.kernel.systems.rules.engine.flights import loose
from tickwork.kernel.systems.rules.engine.heap import item, length_of
from tickwork.kernel.systems.rules.engine.instances import (
    attach,
    members_of,
    new_instance,
    next_serial,
    usual_length,
)
from tickwork.kernel.systems.rules.engine.layout import Tables
from tickwork.kernel.systems.rules.engine.numbers import divide
from tickwork.kernel.systems.rules.engine.pools import change_pool
from tickwork.kernel.systems.rules.engine.reading import bearer_of, definition_of, find
from tickwork.kernel.systems.rules.rows import ACTIVE, ENDS, EXPIRED
from tickwork.messages.num import SCALE


@inner
def has_lost_targets(m: Tables, activation: int) -> bool:
    if m.definitions[definition_of(m, activation).ability].aim != Aim.ACTOR:
        return False
    targets, place = members_of(m, activation, Role.TARGETS), 0
    while place < length_of(m, targets) and not find(m, item(m, targets, place)):
        place += 1
    m.heap_top = targets
    return place == length_of(m, targets)


@inner
def _enter_stage(m: Tables, activation: int, stage: int) -> bool:
    """False if it has no such stage, or one of no length."""
    definition, caster = m.definitions[stage], bearer_of(m, activation)
    length = usual_length(m, stage, activation) if stage else 0
    if length <= 0 and not definition.is_held:
        return False
    takes_slot = not cell(m, activation, Cell.FLAGS) & FREE
    if takes_slot and caster.slot:  # a rule that it set off has begun another
        conclude(m, activation, Stop.Interrupted)
        return True
    made = restaged(m, activation, stage, m.instances[activation].holder)
    m.instances[activation].traits = 0
    if takes_slot:
        caster.slot = made
    attach(m, made, length, definition.counts, definition.counts_scope)
    steps(m, definition.on_start, made, m.event, 0)
    return True


@inner
def _pay(m: Tables, activation: int, prices: int) -> None:
    held, definition = m.instances[activation], definition_of(m, activation)
    if definition.cooldown and not cell(m, activation, Cell.FLAGS) & FREE:
        cooldown = m.definitions[definition.cooldown]
        length = usual_length(m, definition.cooldown, activation)
        if length > 0:
            made = new_instance(m, definition.cooldown, held.holder, held.source)
            attach(m, made, length, cooldown.counts, cooldown.counts_scope)
    for pair in range(length_of(m, prices) // 2):
        pool, amount = item(m, prices, 2 * pair), item(m, prices, 2 * pair + 1)
        change_pool(m, held.source, held.source, pool, -amount)


@inner
def _commit(m: Tables, activation: int) -> None:
    held, definition, prices = (
        m.instances[activation],
        definition_of(m, activation),
        price(m, activation),
    )
    if has_lost_targets(m, activation):
        conclude(m, activation, Stop.TargetGone)
    elif not affords(m, activation, prices):
        conclude(m, activation, Stop.Unaffordable)
    else:
        m.event = event = announce(m, activation, Happening.Commit)
        if not allowed(m, event):
            conclude(m, activation, Stop.Countered)
        if held.traits:
            held.cause = m.events_before + event
            _pay(m, activation, prices)
            steps(m, definition.on_commit, activation, event, 0)
        if held.traits and definition.flight:
            loose(m, activation)
        if held.traits:
            steps(m, definition.steps, activation, event, 0)
        if held.traits and not _enter_stage(m, activation, definition.channel):
            conclude(m, activation, 0)


@inner
def _go_on(m: Tables, activation: int, done: int) -> None:
    """From after that stage."""
    definition, doer, event, top = definition_of(m, activation), m.doer, m.event, m.heap_top
    m.doer = activation
    if done < Kind.CHARGE and definition.charge:
        set_cell(
            m,
            activation,
            Cell.CHARGE,
            SCALE * (usual_length(m, definition.charge, activation) <= 0),
        )
    if not (
        (done < Kind.CHARGE and _enter_stage(m, activation, definition.charge))
        or (done < Kind.WINDUP and _enter_stage(m, activation, definition.windup))
    ):
        _commit(m, activation)
    m.doer, m.event, m.heap_top = doer, event, top


@inner
def note_charge(m: Tables, stage: int) -> None:
    held = m.instances[stage]
    is_full = held.elapsed >= held.length or held.length == FOREVER
    set_cell(m, stage, Cell.CHARGE, SCALE if is_full else divide(m, held.elapsed, held.length))


@inner
def finish_stage(m: Tables, stage: int) -> None:
    definition = definition_of(m, stage)
    if definition.kind >= Kind.CHANNEL:
        conclude(m, stage, 0)
        return
    end(m, stage, m.event)
    made = restaged(m, stage, definition.ability, m.instances[stage].holder)
    _go_on(m, made, definition.kind)


@inner
def _refuse_aloud(m: Tables, activation: int) -> int:
    """Journal the refusal that was just made."""
    m.instances[activation].traits = 0
    row = announce(m, activation, Happening.Refused)
    m.events[row].reason = m.refusal
    return row


@inner
def _use_up(m: Tables, grant: int) -> None:
    """A choice ends before its answer's steps run, since they may offer it again."""
    if definition_of(m, grant).kind == Kind.CHOICE and m.instances[grant].traits:
        take_off(m, grant, SCALE, EXPIRED)


@inner
def _start(m: Tables, activation: int, grant: int) -> int:
    """It gives the row of its refusal, if a rule counters it."""
    event, before = announce(m, activation, Happening.Activate), m.event
    m.instances[activation].cause, m.event, refusal = m.events_before + event, event, 0
    if allowed(m, event):
        _use_up(m, grant)
        steps(m, definition_of(m, activation).on_start, activation, event, 0)
        if m.instances[activation].traits:
            _go_on(m, activation, Kind.ABILITY)
    else:
        refusal = _refuse_aloud(m, activation)
    m.event = before
    return refusal


@inner
def _hold(m: Tables, activation: int, grant: int) -> int:
    if not allowed(m, announce(m, activation, Happening.Held)):
        return _refuse_aloud(m, activation)
    _use_up(m, grant)
    drop_order(m, m.instances[activation].holder)
    bearer_of(m, activation).held = activation
    m.instances[activation].number = next_serial(m)
    return 0


@op(Op.ACTIVATE)
def activate(
    m: Tables, caster: int, ability: int, targets: int, place: int, x: int, given: int,
    number: int, count: int, flags: int, tags: int,
) -> int:  # fmt: skip
    made = checked(m, caster, ability, targets, place, x, given, number, count, flags)
    if not made:
        return 0
    actor = bearer_of(m, made)
    actor.count = count = count or actor.count + 1
    set_cell(m, made, Cell.COUNT, count)
    set_cell(m, made, Cell.CARRIED, carried_by(m, tags))
    grant = 0 if flags else granting(m, m.instances[made].holder, ability, number)
    is_refused = _hold(m, made, grant) if cell(m, made, Cell.HELD_BY) else _start(m, made, grant)
    return 0 if is_refused else count


@inner
def set_off(m: Tables, row: int) -> None:
    """The actor's held order is Resolved even if it is refused now, so that its turn can pass."""
    order, m.actors[row].held = m.actors[row].held, 0
    set_cell(m, order, Cell.HELD_BY, 0)
    ability, flags = m.instances[order].definition, cell(m, order, Cell.FLAGS)
    can = is_ready(m, row, ability, flags, False) and passes(m, order)
    refusal = _start(m, order, 0) if can else _refuse_aloud(m, order)
    if refusal:
        m.events[refusal].flags |= ENDS


@inner
def _release(m: Tables, stage: int) -> int:
    definition = definition_of(m, stage)
    if not stage:
        return refuse(m, Refused.NotRunning, 0)
    if not (
        definition.kind == Kind.CHARGE or (definition.kind == Kind.CHANNEL and definition.is_held)
    ):
        return refuse(m, Refused.NotHeld, 0)
    finish_stage(m, stage)
    return 1


@op(Op.RELEASE)
def _release_counted(m: Tables, origin: int, count: int) -> int:
    return _release(m, activation_of(m, origin, count))


@op(Op.RELEASE_OF)
def _release_of(m: Tables, actor: int, ability: int) -> int:
    bearer = m.actors[find(m, actor)]
    stage = bearer.first if ability else bearer.slot
    while (
        ability
        and stage
        and not (m.instances[stage].traits & ACTIVE and definition_of(m, stage).ability == ability)
    ):
        stage = m.instances[stage].next
    return _release(m, stage)


@op(Op.CANCEL)
def _cancel(m: Tables, origin: int, count: int) -> int:
    """A held order never began, so it is not Resolved."""
    activation = activation_of(m, origin, count)
    if not activation:
        return refuse(m, Refused.NotRunning, 0)
    if bearer_of(m, activation).held == activation:
        bearer_of(m, activation).held = m.instances[activation].traits = 0
        m.events[announce(m, activation, Happening.Stopped)].reason = Stop.Cancelled
    else:
        conclude(m, activation, Stop.Cancelled)
    return 1
