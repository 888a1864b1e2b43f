"""Results coming into the world, at the start of the tick on which they are due."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol, cast
from weakref import WeakKeyDictionary

from tickwork.kernel.errors import WorldError
from tickwork.kernel.plain import unpack
from tickwork.kernel.systems.compute import columns, tickets
from tickwork.kernel.systems.compute.ledger import Draft, Ledger
from tickwork.kernel.systems.compute.queue import queue_of
from tickwork.kernel.systems.compute.stored import BUFFERS, JOBS_MAX, TICKETS, has_tickets
from tickwork.kernel.systems.compute.tickets import Pending, Step
from tickwork.kernel.world import World
from tickwork.messages.compute import SERVICE, Data, Job, KernelFault, Output, Result, key_of
from tickwork.messages.orders import Computed, Order

# By key, the results that were last heard of or made. Losing them changes nothing.
_AT_HAND: WeakKeyDictionary[World, dict[bytes, Result]] = WeakKeyDictionary()
# By ticket, the line that dispatched it. Only messages show it.
_PLACES: WeakKeyDictionary[World, dict[int, str]] = WeakKeyDictionary()
# The ticket that last faulted.
_FAULTED: WeakKeyDictionary[World, Pending] = WeakKeyDictionary()


class Computer(Protocol):
    """A blueprint that can run jobs itself."""

    def run_jobs(self, jobs: Sequence[Job]) -> list[Result]: ...


def pending_jobs(world: World) -> list[Job]:
    """In request order, so that each comes after those whose outputs it reads."""
    if not has_tickets(world):
        return []
    ledger = Ledger(world)
    return _jobs(ledger, ledger.pending().values())


def may_land(world: World) -> bool:
    """False if nothing is due on the coming tick, at a cost that does not grow with the tickets."""
    return queue_of(world.stores.get(TICKETS)).first_due <= world.tick + 1


def offer(world: World, results: Iterable[Result]) -> None:
    """The coming tick's results, so that a question about them need not wait for the step."""
    _AT_HAND[world] = {result.key: result for result in results}


def note_place(world: World, ticket: int, place: str) -> None:
    places = _PLACES.setdefault(world, {})
    places[ticket] = place
    if len(places) > 4 * JOBS_MAX:
        pending = [each.entity for each in Ledger(world).pending().values()]
        _PLACES[world] = {each: places[each] for each in pending if each in places}


def cancel_faulted(held: World, mended: World) -> None:
    """If a kernel's fault holds a world, cancel that kernel's tickets in its reloaded copy.

    They keep their source and arguments, so no edit could stop them from faulting again.
    """
    faulted, ledger = _FAULTED.get(held), Ledger(mended)
    if faulted and ledger.lands_on(faulted.entity) == held.tick + 1:
        for ticket in ledger.pending().values():
            if (ticket.main.file, ticket.main.kernel) == (faulted.main.file, faulted.main.kernel):
                ledger.cancel(ticket.entity)


def _jobs(ledger: Ledger, pending: Iterable[Pending]) -> list[Job]:
    return [
        Job(
            step.key,
            ledger.kept(step.source).decode(),
            step.file,
            step.kernel,
            step.launch,
            tuple([Data(a, ledger.kept(a)) if isinstance(a, bytes) else a for a in step.arguments]),
            ticket.due,
        )
        for ticket in pending
        for step in ticket.steps
    ]


def _fits(step: Step, result: Result | None) -> bool:
    return result is not None and (
        bool(result.fault) or tuple(map(len, result.outputs)) == step.output_bytes
    )


class Landing:
    """All that is due on `tick`. Making one changes nothing, and raises if a kernel faulted."""

    def __init__(self, ledger: Ledger, tick: int, orders: Sequence[Order] = ()) -> None:
        self._ledger, self._world = ledger, ledger.world
        pending = ledger.pending().values() if ledger.queue.first_due <= tick else ()
        self._due = [ticket for ticket in pending if ticket.due <= tick]
        steps = {step.key: step for ticket in self._due for step in ticket.steps}
        given = [order for order in orders if type(order) is Computed and order.by == SERVICE]
        at_hand = _AT_HAND.get(self._world, {})
        self._results = {key: at_hand[key] for key in steps if _fits(steps[key], at_hand.get(key))}
        self.taken: list[Order] = []
        for order in given:
            fitting = {r.key: r for r in order.results if r.key in steps and _fits(steps[r.key], r)}
            self._results |= fitting
            self.taken += [order] if fitting else []
        if len(self._results) < len(steps):
            made = cast(Computer, self._world.blueprint).run_jobs(_jobs(ledger, self._due))
            offer(self._world, made)
            self._results = {result.key: result for result in made}
        self._raise_fault()

    def _raise_fault(self) -> None:
        for ticket in self._due:
            for step in ticket.steps:
                if cause := self._results[step.key].fault:
                    _FAULTED[self._world] = ticket
                    place = _PLACES.get(self._world, {}).get(ticket.entity)
                    raise KernelFault(
                        f"{cause}\nIt was dispatched on tick {ticket.issued}"
                        f"{f', at {place},' if place else ''} to land on tick {ticket.due}."
                    )

    def land(self) -> None:
        for ticket in self._due:
            self._write_columns(ticket)
            self._announce(ticket)
        self.land_buffers()

    def land_buffers(self) -> None:
        ledger = self._ledger
        for ticket in self._due:
            for write in ticket.buffers:
                for name in BUFFERS.values():
                    if write.buffer in ledger.tables(name):
                        data = self._bytes(Output(ticket.main.key, write.output))
                        ledger.write(name, {write.buffer: data})
        if self._due:
            self._hand_on()
        for ticket in self._due:
            ledger.end(ticket.entity)
        ledger.drop_ended_tickets()

    def _bytes(self, source: tickets.Argument) -> bytes:
        if isinstance(source, Output):
            return bytes(self._results[source.job].outputs[source.index])
        return self._ledger.kept(cast(bytes, source))

    def _write_columns(self, ticket: Pending) -> None:
        if ticket.query:
            runs = columns.runs_of(self._world, ticket.query, self._ledger.kept(ticket.query.ids))
            for write in ticket.columns:
                before = self._bytes(ticket.main.arguments[write.argument])
                after = self._bytes(Output(ticket.main.key, write.output))
                columns.write_changes(runs, write, before, after)

    def _announce(self, ticket: Pending) -> None:
        """As a timer of the ticket's scene, so that a frozen one hears when it thaws."""
        if ticket.event:
            world, (name, data) = self._world, ticket.event
            with world.scope.within(world.storage.locate(ticket.entity)[0].level, 0):
                world.timers.start(world.tick, 0, 0, name, unpack(data))

    def _hand_on(self) -> None:
        """Tickets that land later keep what they read of these results."""
        ledger, landed = self._ledger, {ticket.entity for ticket in self._due}
        edited: dict[int, bytes] = {}
        for number, ticket in ledger.pending().items():
            if ticket.entity not in landed and not landed.isdisjoint(ticket.after):
                read = self._read_by(ticket)
                keys = {output: key_of(data) for output, data in read.items()}
                ledger.keep({keys[output]: data for output, data in read.items()})
                edited[number] = tickets.encode(ticket.outliving(landed, keys))
        ledger.write(TICKETS, edited)

    def _read_by(self, ticket: Pending) -> Mapping[tickets.Argument, bytes]:
        return {
            each: self._bytes(each)
            for step in ticket.steps
            for each in step.arguments
            if isinstance(each, Output) and each.job in self._results
        }


def due_next(world: World, orders: Sequence[Order]) -> Landing:
    return Landing(Ledger(world), world.tick + 1, orders)


def draft_of(world: World) -> Draft:
    draft = Draft(world)
    try:
        Landing(draft, draft.tick).land_buffers()
    except KernelFault as fault:
        raise WorldError(str(fault)) from None
    return draft
