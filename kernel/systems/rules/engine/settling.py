"""Letting the rules hear each event in turn, until none is left."""

from tickwork.content.rules.catalog import Cell, Happening, Kind, Scope
from tickwork.content.rules.operations import Op
from tickwork.kernel.systems.rules.engine.activations import finish_stage, set_off
from tickwork.kernel.systems.rules.engine.actors import take_away
from tickwork.kernel.systems.rules.engine.calling import steps
from tickwork.kernel.systems.rules.engine.compiled import inner, op
from tickwork.kernel.systems.rules.engine.effects import take_off
from tickwork.kernel.systems.rules.engine.ending import doom
from tickwork.kernel.systems.rules.engine.events import cell, hear, note
from tickwork.kernel.systems.rules.engine.heap import grow, item, last_words, length_of, new_list
from tickwork.kernel.systems.rules.engine.layout import COUNTED_SHIFT, Tables
from tickwork.kernel.systems.rules.engine.reading import definition_of, find
from tickwork.kernel.systems.rules.rows import ENDS, EXPIRED, PREVENTED
from tickwork.messages.num import SCALE


@inner
def expire(m: Tables, instance: int) -> None:
    """If its time has run out. Its `on expired` may give it more."""
    held, definition, doer = m.instances[instance], definition_of(m, instance), m.doer
    waits = definition.kind == Kind.CHARGE and definition.is_held
    if not held.traits or held.elapsed < held.length or waits:
        return
    m.doer = instance
    steps(m, definition.on_expired, instance, m.event, 0)
    if held.traits and held.elapsed >= held.length:
        if definition.kind == Kind.ARCHETYPE:
            doom(m, 0, held.holder, True)
        elif definition.kind < Kind.ABILITY:
            take_off(m, instance, 0, EXPIRED)
        else:
            finish_stage(m, instance)
    m.doer = doer


@inner
def _count_one(m: Tables, found: int, instance: int, row: int, scope: int) -> None:
    held, event = m.instances[instance], m.events[row]
    if (
        held.counts == event.kind
        and held.scope == scope
        and held.traits
        and held.number < event.serial
    ):
        held.elapsed += SCALE
        grow(m, found, held.number)
        grow(m, found, instance)


@inner
def _count(m: Tables, row: int) -> None:
    event, found = m.events[row], new_list(m, 0)
    for scope in range(Scope.ANYONE.value):
        instance = m.actors[find(m, event.source if scope else event.subject)].first
        while instance:
            _count_one(m, found, instance, row, scope)
            instance = m.instances[instance].next
    for place in range(m.listeners_end):
        _count_one(m, found, m.listeners[place], row, Scope.ANYONE)
    found = last_words(m, found, 2)
    for place in range(length_of(m, found)):
        expire(m, item(m, found, place))


@inner
def _awaits(m: Tables, row: int, kind: int) -> bool:
    """Whether the actor's held order waits for such an event."""
    order, instance = m.actors[row].held, m.actors[row].first
    while instance and m.instances[instance].number != cell(m, order, Cell.HELD_BY):
        instance = m.instances[instance].next
    return definition_of(m, instance).until == kind


@inner
def _dispatch(m: Tables, row: int) -> None:
    event, top = m.events[row], m.heap_top
    m.event = row
    if m.heard[event.kind] & 7:
        hear(m, row, 0)
    if m.heard[event.kind] >> COUNTED_SHIFT:
        _count(m, row)
    subject = find(m, event.subject)
    if m.actors[subject].held > 0 and _awaits(m, subject, event.kind):
        set_off(m, subject)
    if event.kind == Happening.Destroyed and subject:
        take_away(m, subject)
    m.heap_top = top


@inner
def settle(m: Tables) -> None:
    """An activation that has ended is Resolved when there is nothing else to hear."""
    doer, cause, site = m.doer, m.event, m.site
    m.doer, m.site = 0, -1
    while m.resolved < m.events_end:
        if m.dispatched < m.events_end:
            m.dispatched += 1
            if not m.events[m.dispatched - 1].flags & PREVENTED:
                _dispatch(m, m.dispatched - 1)
        else:
            m.event, m.resolved, ended = m.resolved, m.resolved + 1, m.events[m.resolved]
            if ended.flags & ENDS:
                note(
                    m, Happening.Resolved, ended.subject, ended.source, ended.name, ended.amount, 0
                )
    m.doer, m.event, m.site = doer, cause, site


@inner
def _tell_turn(m: Tables, kind: int) -> None:
    """A turn is no part of the activation that led to it."""
    if find(m, m.current):
        event = m.events[note(m, kind, m.current, 0, 0, 0, 0)]
        event.carried = event.ability = event.origin = event.count = 0
        # An event that is still being decided must not be heard.
        if not m.proposing:
            settle(m)


@op(Op.TURN)
def _turn(m: Tables, actor: int) -> int:
    """Each turn is settled before the next step, so a loop can give a round's turns in order."""
    _tell_turn(m, Happening.TurnEnded)
    m.current = m.actors[find(m, actor)].id
    _tell_turn(m, Happening.TurnBegan)
    return m.current
