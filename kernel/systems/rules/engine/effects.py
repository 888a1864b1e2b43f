"""Applying and removing effects, cooldowns and choices."""

from tickwork.content.rules.catalog import Happening, Kind, Refused, Stacking, Stop
from tickwork.content.rules.operations import FOREVER, USUAL, Op, Role
from tickwork.kernel.systems.rules.engine.calling import refuse, steps
from tickwork.kernel.systems.rules.engine.compiled import inner, op
from tickwork.kernel.systems.rules.engine.ending import conclude, doom, end
from tickwork.kernel.systems.rules.engine.events import allowed, note
from tickwork.kernel.systems.rules.engine.heap import item, length_of
from tickwork.kernel.systems.rules.engine.instances import (
    add_member,
    attach,
    discard,
    drop_members,
    fill,
    give_variables,
    left_of,
    new_instance,
    set_lifetime,
    settle_pools,
    usual_length,
)
from tickwork.kernel.systems.rules.engine.layout import BY_ANYONE, Tables
from tickwork.kernel.systems.rules.engine.numbers import add
from tickwork.kernel.systems.rules.engine.reading import (
    bearer_of,
    definition_of,
    find,
    names_any,
    next_marked,
)
from tickwork.kernel.systems.rules.rows import ACTIVE, EXPIRED, LEAVING, PREVENTED
from tickwork.messages.num import SCALE


@inner
def _immunity(m: Tables, row: int, effect: int) -> int:
    instance = m.actors[row].first if m.has_immunities else 0
    while instance:
        definition = definition_of(m, instance)
        if names_any(m, definition.immune, definition.immune_end, effect):
            break
        instance = m.instances[instance].next
    return m.instances[instance].definition


@inner
def begin_effect(m: Tables, instance: int, length: int, counts: int, scope: int) -> None:
    """It interrupts whatever it blocks."""
    definition = definition_of(m, instance)
    attach(m, instance, length, counts, scope)
    other = bearer_of(m, instance).first if definition.blocks < definition.blocks_end else 0
    while other:
        held = m.instances[other]
        is_cast = held.traits & ACTIVE and definition_of(m, other).kind != Kind.FLIGHT
        if is_cast and names_any(m, definition.blocks, definition.blocks_end, held.definition):
            conclude(m, other, Stop.Interrupted)
        other = held.next
    if m.instances[instance].traits:
        steps(m, definition.on_start, instance, m.event, 0)


@inner
def take_off(m: Tables, instance: int, stacks: int, flags: int) -> bool:
    """So many stacks, or with 0 all. What has EXPIRED cannot be kept by a rule."""
    held, event = m.instances[instance], m.event
    stacks = min(stacks, held.stacks) if stacks else held.stacks
    if definition_of(m, instance).kind != Kind.COOLDOWN:
        holder = bearer_of(m, instance).id
        event = note(m, Happening.Removed, holder, held.source, -held.definition, stacks, 0)
        m.events[event].flags |= flags
        if not (flags or allowed(m, event)):
            return False
    if held.traits and stacks < held.stacks:
        settle_pools(m, instance)
        held.stacks -= stacks
    elif held.traits:
        end(m, instance, event)
    return True


@inner
def _stacked_on(m: Tables, row: int, effect: int, source: int) -> int:
    """The instance that takes new stacks, if any. Of too many separate ones, the oldest goes."""
    definition, instance, oldest, count = m.definitions[effect], m.actors[row].first, 0, 0
    while instance:
        held = m.instances[instance]
        if held.definition == effect and (held.source == source or not definition.per_source):
            oldest, count = oldest or instance, count + 1
        instance = held.next
    if definition.stacking != Stacking.SEPARATE:
        return oldest
    if count >= definition.stacks_max > 1:
        take_off(m, oldest, 0, EXPIRED)
    return 0


@inner
def _stack(m: Tables, instance: int, stacks: int, length: int, counts: int, scope: int) -> None:
    held, definition = m.instances[instance], definition_of(m, instance)
    settle_pools(m, instance)
    held.stacks = min(add(m, held.stacks, stacks), definition.stacks_max * SCALE)
    if definition.stacking == Stacking.EXTEND and counts == held.counts:
        endless = max(length, held.length) == FOREVER
        held.length = FOREVER if endless else add(m, held.length, max(length, 0))
    elif definition.stacking != Stacking.KEEP:
        set_lifetime(m, instance, length, counts, scope)


@inner
def _set_options(m: Tables, instance: int, options: int) -> None:
    drop_members(m, instance, Role.OPTIONS, 0)
    for place in range(length_of(m, options)):
        add_member(m, instance, Role.OPTIONS, item(m, options, place))


@inner
def _put_on(
    m: Tables, made: int, stacks: int, length: int, counts: int, scope: int, given: int,
    options: int,
) -> int:  # fmt: skip
    """`made` is dropped if the holder has an instance to stack on. It gives the one that stays."""
    held, definition = m.instances[made], definition_of(m, made)
    held.stacks = min(stacks, definition.stacks_max * SCALE)
    if length == USUAL:
        length = usual_length(m, held.definition, made)
        counts, scope = definition.counts, definition.counts_scope
    older = _stacked_on(m, held.holder, held.definition, held.source)
    if definition.kind == Kind.CHOICE:
        _set_options(m, older or made, options)
    if not older:
        begin_effect(m, made, length, counts, scope)
        return made
    m.instances[older].source, m.instances[older].cause = held.source, held.cause
    discard(m, made)
    _stack(m, older, stacks, length, counts, scope)
    give_variables(m, older, given, BY_ANYONE)
    return older


@inner
def _applied(
    m: Tables, source: int, actor: int, effect: int, stacks: int, lasts: int, counts: int,
    scope: int, given: int, options: int,
) -> int:  # fmt: skip
    row, before, event = find(m, actor), m.event, m.event
    if not 0 < m.actors[row].life < LEAVING:
        return refuse(m, Refused.Gone, 0)
    if stacks < SCALE:
        return 0
    if m.definitions[effect].kind != Kind.COOLDOWN:
        event = note(m, Happening.Applied, actor, source, -effect, stacks, 0)
        ward = _immunity(m, row, effect)
        if ward:
            m.events[event].flags |= PREVENTED
            return refuse(m, Refused.Immune, ward)
        if not allowed(m, event):
            return 0
        row, stacks = find(m, m.events[event].subject), m.events[event].amount
        if not 0 < m.actors[row].life < LEAVING or stacks < SCALE:
            m.events[event].flags |= PREVENTED
            return refuse(m, Refused.Countered, 0)
        # The effect hears that it was applied.
        m.events[event].serial = m.serial + 1
    elif lasts == USUAL and m.definitions[effect].lasts & 1:
        # Its formula is for an activation to read.
        return refuse(m, Refused.BadProperty, 0)
    m.event = event
    made = new_instance(m, effect, row, source)
    fill(m, made, given, BY_ANYONE)
    made = _put_on(m, made, stacks - stacks % SCALE, lasts, counts, scope, given, options)
    m.event = before
    return m.instances[made].number


@op(Op.APPLY, merged=True)
def apply(
    m: Tables, source: int, actor: int, effect: int, stacks: int, lasts: int, counts: int,
    scope: int, given: int,
) -> int:  # fmt: skip
    return _applied(m, source, actor, effect, stacks, lasts, counts, scope, given, 0)


@op(Op.OFFER)
def _offer(m: Tables, source: int, actor: int, choice: int, options: int, given: int) -> int:
    """A choice with no options takes any target, so one among none is not offered."""
    if options != USUAL and not length_of(m, options):
        return 0
    return _applied(m, source, actor, choice, SCALE, USUAL, 0, 0, given, max(options, 0))


@op(Op.REMOVE)
def _remove(m: Tables, actor: int, mark: int, stacks: int, source: int) -> int:
    """It gives the stacks that it took, oldest first. What that sets off is left on."""
    row, newest, taken = find(m, actor), m.serial, 0
    instance = next_marked(m, m.actors[row].first, mark)
    while instance and m.instances[instance].number < newest and (taken < stacks or not stacks):
        held = m.instances[instance]
        is_effect = Kind.EFFECT <= definition_of(m, instance).kind <= Kind.CHOICE
        if is_effect and (source == 0 or held.source == source):
            wanted = min(stacks - taken, held.stacks) if stacks else held.stacks
            taken += wanted * take_off(m, instance, wanted, 0)
        instance = next_marked(m, held.next, mark)
    return taken if row else refuse(m, Refused.Gone, 0)


@inner
def _dismiss(m: Tables, instance: int, stacks: int) -> bool:
    held, kind = m.instances[instance], definition_of(m, instance).kind
    if not held.traits or kind == Kind.TABLE or stacks < 0:
        return refuse(m, Refused.Gone, 0) != 0
    if kind == Kind.ARCHETYPE:
        return doom(m, 0, held.holder, False)
    if kind < Kind.ABILITY:
        return take_off(m, instance, stacks, 0)
    conclude(m, instance, Stop.Cancelled)
    return True


@op(Op.END_SELF, merged=True)
def _end_self(m: Tables, stacks: int) -> bool:
    return _dismiss(m, m.doer, stacks)


@inner
def numbered(m: Tables, number: int) -> int:
    instance = m.instances_end - 1
    while instance and not (
        m.instances[instance].traits and m.instances[instance].number == number
    ):
        instance -= 1
    return instance


@op(Op.REMOVE_INSTANCE)
def _remove_instance(m: Tables, number: int, stacks: int) -> bool:
    return _dismiss(m, numbered(m, number), stacks)


@op(Op.RESCHEDULE)
def _reschedule(m: Tables, number: int, lasts: int, counts: int, scope: int) -> int:
    instance = numbered(m, number)
    if not instance or definition_of(m, instance).kind >= Kind.ABILITY:
        return refuse(m, Refused.Gone, 0)
    set_lifetime(m, instance, lasts, counts, scope)
    return left_of(m, instance)
