"""`Kernel`: a compute kernel as a game declares it."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Final, Self

import numpy as np

from tickwork.content.kernels import ir
from tickwork.content.kernels.arguments import array_for, check_dtype, in_order, scalar_for
from tickwork.content.kernels.arguments import signature as signature_of
from tickwork.hosts.authoring.discovery import HAS_KERNELS
from tickwork.hosts.authoring.game import Game
from tickwork.hosts.authoring.own_files import content_of
from tickwork.hosts.authoring.plugin import callers_globals
from tickwork.kernel.component import Component
from tickwork.kernel.declared import Event
from tickwork.kernel.entity import handle
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.compute import dispatching, landing, programs, tickets
from tickwork.kernel.systems.compute.components import ComputeTicket
from tickwork.kernel.systems.compute.handles import Ticket
from tickwork.kernel.systems.compute.ledger import Ledger
from tickwork.kernel.world import World
from tickwork.messages.compute import BUDGET, Argument, Data, Job, KernelFault, key_of
from tickwork.messages.errors import ContentError

Size = int | Sequence[int]
Components = type[Component] | Iterable[type[Component]]
_OPTIONS = frozenset(dispatching.Options.__slots__)
_RUN_OPTIONS = _OPTIONS - {"delay", "event", "over", "without"}


class Kernel:
    """A `__global__` function in CUDA C. `name` picks one, if the source has several.

    It is compiled here, and holds no state, so it belongs at the top level of a file.
    """

    # As an argument: the number of entities that the dispatch is over.
    ROWS: Final = dispatching.ROWS
    __kernels__ = True

    def __init__(self, source: str, name: str | None = None) -> None:
        if isinstance(source, Path) or (isinstance(source, str) and source.endswith(".cu")):
            remedy = f"For a file under kernels/, write tw.Kernel.load({Path(source).stem!r})."
            raise ContentError(f"tw.Kernel takes source text. {remedy}")
        callers_globals()[HAS_KERNELS] = True
        self.program = programs.from_text(source, name)
        try:
            self._kernel = self.program.kernel
        except ContentError as error:
            raise ContentError(f"{_callers_place()}: in this kernel's source:\n{error}") from None

    @classmethod
    def load(cls, file: str, name: str | None = None) -> Self:
        """From the calling game's `kernels/<file>.cu`, which is pinned and watched as content."""
        made, home = cls.__new__(cls), callers_globals()
        home[HAS_KERNELS] = True
        made.program = programs.from_file(content_of(home), file, name)
        made._kernel = made.program.kernel
        return made

    @property
    def name(self) -> str:
        """The name of its `__global__` function."""
        return self._kernel.name

    def dispatch(
        self,
        world: World,
        /,
        *arguments: object,
        threads: Size | None = None,
        grid: Size | None = None,
        block: Size | None = None,
        shared_bytes: int = 0,
        budget: int = BUDGET,
        delay: int = 1,
        event: str | Event = "",
        over: Components = (),
        without: Components = (),
        **named: object,
    ) -> Ticket:
        """Run it on what its arguments hold now. The results land in `delay` ticks.

        A pointer takes a `tw.Buffer`, a column such as `tw.Pos.x`, or if it is only read, numbers.
        Columns are those of the entities that have them all and `over`, and none of `without`;
        `threads` is then one for each, unless you say otherwise. `event` is emitted as it lands.
        """
        if not (isinstance(world, World) and world.blueprint.arrivals):
            raise WorldError(
                f"kernel {self.name!r}: dispatch takes a game's world first. To run it at once on "
                "numpy arrays, call `run`."
            )
        if world.read_only:
            raise WorldError(
                f"cannot dispatch kernel {self.name!r} here: draw functions and autopilots only "
                "read the world. Do it in a system or, to run it on the GPU, use screen.dispatch."
            )
        programs.refuse_shadowed(self._kernel, len(arguments), _OPTIONS)
        options = dispatching.Options(
            threads, grid, block, shared_bytes, budget, delay, event, over, without
        )
        request = dispatching.Request(Ledger(world), self.program, arguments, named, options)
        ticket = handle(Ticket, world, world.spawn(ComputeTicket()).id)
        request.issue(ticket.id)
        landing.note_place(world, ticket.id, _callers_place())
        return ticket

    def run(
        self,
        /,
        *arguments: object,
        threads: Size | None = None,
        grid: Size | None = None,
        block: Size | None = None,
        shared_bytes: int = 0,
        budget: int = BUDGET,
        **named: object,
    ) -> None:
        """Run it at once, in this process, on numpy arrays. Those that it writes change in place.

        It raises `KernelFault` if a thread fails, and then none has changed.
        """
        kernel, program = self._kernel, self.program
        programs.refuse_shadowed(kernel, len(arguments), _RUN_OPTIONS)
        given = list(zip(kernel.parameters, in_order(kernel, arguments, named), strict=True))
        launch = programs.launch_for(kernel, threads, grid, block, shared_bytes, budget)
        written = self._written(given)
        converted = tuple([self._argument(*pair) for pair in given])
        keys = [each.key if isinstance(each, Data) else each for each in converted]
        key = key_of(tickets.encode([program.source, program.file, self.name, launch, keys]))
        (result,) = Game.run_jobs(
            [Job(key, program.source, program.file, self.name, launch, converted)]
        )
        if result.fault:
            raise KernelFault(result.fault)
        for array, data in zip(written, result.outputs, strict=True):
            array[...] = np.frombuffer(data, array.dtype).reshape(array.shape)

    def _written(self, given: list[tuple[ir.Var | ir.Array, Any]]) -> list[np.ndarray]:
        arrays: list[np.ndarray] = []
        for parameter, value in given:
            if isinstance(parameter, ir.Array) and parameter.name in self._kernel.writes:
                wrong = f"kernel {self.name!r} writes {parameter.name!r}"
                if not (isinstance(value, np.ndarray) and value.flags.writeable):
                    raise ContentError(f"{wrong}, so that must be a numpy array that can change.")
                if any(np.shares_memory(value, other) for other in arrays):
                    raise ContentError(f"{wrong} and another parameter in the same memory.")
                check_dtype(self._kernel, parameter, value.dtype)
                arrays.append(value)
        return arrays

    def _argument(self, parameter: ir.Var | ir.Array, value: object) -> Argument:
        if isinstance(parameter, ir.Var):
            return scalar_for(self._kernel, parameter, value)
        data = array_for(self._kernel, parameter, value).tobytes()
        return Data(key_of(data), data)

    def __repr__(self) -> str:
        return f"<kernel {signature_of(self._kernel)}>"


def _callers_place() -> str:
    frame = sys._getframe(2)
    return f"{frame.f_code.co_filename}:{frame.f_lineno}"
