"""Turning a call of a kernel into a ticket. All is checked before anything changes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, cast

import numpy as np

from tickwork.content.kernels import ir
from tickwork.content.kernels.arguments import array_for, check_dtype, in_order, scalar_for
from tickwork.kernel.declared import Event
from tickwork.kernel.entity import Entity, own
from tickwork.kernel.errors import WorldError
from tickwork.kernel.fields import Field
from tickwork.kernel.plain import pack
from tickwork.kernel.systems.compute import columns, merging, tickets
from tickwork.kernel.systems.compute.ledger import Ledger
from tickwork.kernel.systems.compute.programs import Program, launch_for
from tickwork.kernel.systems.compute.stored import DELAY_TICKS_MAX
from tickwork.kernel.systems.compute.tickets import BufferWrite, ColumnWrite, Pending, Source
from tickwork.kernel.systems.compute.values import cells_of
from tickwork.kernel.systems.typed.converting import plain_fields
from tickwork.messages.compute import BUDGET, Launch, Output, key_of
from tickwork.messages.orders import Ref

# The argument that stands for the number of entities that a dispatch is over.
ROWS = "rows"
_MERGE_BLOCK = 256


@dataclass(frozen=True, slots=True)
class Options:
    threads: Any = None
    grid: Any = None
    block: Any = None
    shared_bytes: Any = 0
    budget: Any = BUDGET
    delay: Any = 1
    event: str | Event = ""
    over: Any = ()
    without: Any = ()


def is_rows(given: object) -> bool:
    return isinstance(given, str) and given == ROWS


def dispatch(
    ledger: Ledger,
    ticket: int,
    program: Program,
    positional: Sequence[Any],
    named: Mapping[str, Any],
    options: Options,
) -> None:
    request = Request(ledger, program, positional, named, options)
    ledger.adopt(ticket)
    request.issue(ticket)


class Request:
    """A dispatch that has been checked, and lacks only its ticket's entity."""

    def __init__(
        self,
        ledger: Ledger,
        program: Program,
        positional: Sequence[Any],
        named: Mapping[str, Any],
        options: Options,
    ) -> None:
        self._ledger, self._world, self._kernel = ledger, ledger.world, program.kernel
        self._due = ledger.tick + self._delay(options.delay)
        self._event = self._plain_event(options.event)
        self._inputs: dict[bytes, bytes] = {}
        self._after: set[int] = set()
        self._steps: list[tickets.Step] = []
        self._buffers: list[BufferWrite] = []
        self._columns: list[ColumnWrite] = []
        self._output_bytes: list[int] = []
        given = in_order(self._kernel, positional, named)
        self._fields, self._selection = self._select(given, options)
        launch = self._launch(options)
        arguments = tuple(map(self._argument, range(len(given)), given))
        source, sizes = self._keep(program.encoded), tuple(self._output_bytes)
        self._steps.append(
            tickets.step_of(source, program.file, self._kernel.name, launch, arguments, sizes)
        )
        self._query = None
        if self._columns:
            self._query, ids = self._rows.query(), self._rows.ids()
            self._inputs[ids.key] = ids.data
        ledger.check_room(self._steps, self._inputs)

    def issue(self, entity: int) -> None:
        event = None
        if self._event:
            name, data = self._event
            event = name, pack({"ticket": Ref(entity)} if data is None else data)
        ticket = Pending(
            entity,
            self._ledger.tick,
            self._due,
            tuple(sorted(self._after)),
            tuple(self._steps),
            tuple(self._buffers),
            tuple(self._columns),
            self._query,
            event,
        )
        self._ledger.issue(ticket, self._inputs)

    def _wrong(self, cause: str) -> WorldError:
        return WorldError(f"kernel {self._kernel.name!r}: {cause}")

    def _delay(self, ticks: Any) -> int:
        if not (isinstance(ticks, Integral) and 1 <= int(ticks) <= DELAY_TICKS_MAX):
            raise self._wrong(f"delay is 1 to {DELAY_TICKS_MAX:,} ticks, not {repr(ticks)[:40]}")
        return int(ticks)

    def _plain_event(self, event: object) -> tuple[str, dict[str, Any] | None] | None:
        if isinstance(event, Event):
            return event.NAME, plain_fields(event, self._world)
        if not isinstance(event, str):
            raise self._wrong(f"its event is a name or a tw.Event, not {repr(event)[:80]}")
        return (event.encode().decode(), None) if event else None

    def _select(
        self, given: list[Any], options: Options
    ) -> tuple[dict[int, Field], columns.Selection | None]:
        """The columns among the arguments, by place, and the entities that have them all."""
        world, fields = self._world, {}
        over, without = (columns.kinds_of(world, each) for each in (options.over, options.without))
        having = dict.fromkeys(over)
        for place, value in enumerate(given):
            if columns.is_column(value):
                kind, fields[place] = columns.column_named(world, value, over)
                having[kind] = None
        return fields, columns.Selection(world, [*having], without) if having else None

    @property
    def _rows(self) -> columns.Selection:
        if self._selection is None:
            raise self._wrong(
                "it is over no entities, so it has no rows. Give a column, or `over`."
            )
        return self._selection

    def _launch(self, options: Options) -> Launch:
        threads = options.threads
        is_unsaid = threads is None and options.grid is None and self._selection
        if is_unsaid or is_rows(threads):
            threads = self._rows.count
        rest = options.grid, options.block, options.shared_bytes, options.budget
        return launch_for(self._kernel, threads, *rest)

    def _argument(self, place: int, value: Any) -> tickets.Argument:
        kernel, parameter = self._kernel, self._kernel.parameters[place]
        if isinstance(parameter, ir.Var):
            if place in self._fields:
                raise self._wrong(f"{parameter.name!r} is one number, and was given a column")
            return scalar_for(kernel, parameter, self._rows.count if is_rows(value) else value)
        is_written = parameter.name in kernel.writes
        if place in self._fields:
            return self._column(place, parameter, is_written)
        if isinstance(value, Entity):
            own(self._world, value)
            return self._buffer(value.id, parameter, is_written)
        if is_written:
            kind = "list or an array" if isinstance(value, np.ndarray) else type(value).__name__
            raise self._wrong(
                f"it writes {parameter.name!r}, and was given a {kind} there. Give "
                'a buffer, or name a column as in "Pos.x", so that the result has a place to land.'
            )
        return self._keep(array_for(kernel, parameter, cells_of(value)).tobytes())

    def _keep(self, data: bytes) -> bytes:
        self._inputs[key := key_of(data)] = data
        return key

    def _follow(self, ticket: Pending) -> None:
        self._after.add(ticket.entity)
        self._due = max(self._due, ticket.due)

    def _twice(self, what: str) -> WorldError:
        return self._wrong(f"it would write {what} through two parameters. Give each its own.")

    def _buffer(self, buffer: int, parameter: ir.Array, is_written: bool) -> Source:
        dtype, data = self._ledger.contents(buffer)
        if dtype != parameter.type:
            check_dtype(self._kernel, parameter, dtype)
        if is_written:
            if any(write.buffer == buffer for write in self._buffers):
                raise self._twice("one buffer")
            self._buffers.append(BufferWrite(len(self._output_bytes), buffer))
            self._output_bytes.append(len(data))
        if not (writer := self._ledger.writer(buffer)):
            self._inputs[key := self._ledger.key(buffer, dtype)] = data
            return key
        ticket, output = writer
        self._follow(ticket)
        return output

    def _column(self, place: int, parameter: ir.Array, is_written: bool) -> Source:
        field = self._fields[place]
        self._check_column(field, parameter, is_written)
        values = array_for(self._kernel, parameter, self._rows.values(field))
        base = key_of(values.data)
        writers = self._ledger.queue.column_writers(field.key, self._ledger.is_alive)
        if is_written:
            if any(write.field == field.key for write in self._columns):
                raise self._twice(field.key)
            output, width = len(self._output_bytes), field.length or 1
            self._columns.append(
                ColumnWrite(output, place, field.key, parameter.type, width, base, len(writers))
            )
            self._output_bytes.append(values.nbytes)
        if writers and values.size and self._is_whole(writers, field, parameter, base):
            ticket, write = writers[-1]
            self._follow(ticket)
            return Output(ticket.main.key, write.output)
        if not self._ledger.keeps(base):  # as it does for all but the first of a pipeline
            self._inputs[base] = values.tobytes()
        source: Source = base
        for ticket, write in writers:
            source = self._merged(source, values.nbytes, ticket, write, field, parameter)
        return source

    def _check_column(self, field: Field, parameter: ir.Array, is_written: bool) -> None:
        if not field.numeric or field.codec.kind == "entity":
            raise self._wrong(f"{field.key} does not hold numbers, so it cannot be an argument")
        ours, theirs = columns.family(field.dtype), columns.family(parameter.type)
        if ours != theirs and (is_written or ours == "f" or theirs == "b"):
            fitting = {"f": "float* or double*", "i": "int* or unsigned*", "b": "bool*"}[ours]
            raise self._wrong(
                f"{field.key} holds {field.dtype}, and {parameter.name!r} takes {parameter.type}. "
                f"Declare it {fitting}."
            )

    def _is_whole(
        self,
        writers: list[tuple[Pending, ColumnWrite]],
        field: Field,
        parameter: ir.Array,
        base: bytes,
    ) -> bool:
        """Whether the last writer's output is the column as it will be, as it is in a pipeline."""
        ticket, write = writers[-1]
        return (
            (write.base, write.depth, write.dtype) == (base, len(writers) - 1, parameter.type)
            and cast(tickets.Query, ticket.query).ids == self._rows.ids().key
            and np.can_cast(write.dtype, field.dtype)
        )

    def _merged(
        self,
        source: Source,
        size_bytes: int,
        ticket: Pending,
        write: ColumnWrite,
        field: Field,
        parameter: ir.Array,
    ) -> Source:
        theirs = self._ledger.kept(cast(tickets.Query, ticket.query).ids)
        places = merging.places_of(self._rows.ids().data, theirs, write.width)
        if places is None or write.width != (field.length or 1):
            return source
        self._follow(ticket)
        text = merging.source_for(cast(ir.Type, write.dtype), field.dtype, parameter.type)
        launch = Launch((-(-len(places) // _MERGE_BLOCK), 1, 1), (_MERGE_BLOCK, 1, 1))
        before, after = ticket.main.arguments[write.argument], Output(ticket.main.key, write.output)
        arguments = before, after, after, self._keep(places.tobytes()), source, len(places)
        step = tickets.step_of(
            self._keep(text), merging.FILE, merging.KERNEL, launch, arguments, (size_bytes,)
        )
        self._steps.append(step)
        return Output(step.key, 0)
