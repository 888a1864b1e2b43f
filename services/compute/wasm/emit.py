"""A kernel as a WebAssembly module. It exports `run`, and takes its launch from memory."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache

from tickwork.content.kernels import ir, walking
from tickwork.content.kernels.maths.library import routine
from tickwork.content.kernels.walking import has_barrier
from tickwork.messages.compute import Size
from tickwork.messages.errors import ContentError
from tickwork.services.compute.wasm import grid, layout, tree, vectors
from tickwork.services.compute.wasm.barriers import Coroutine
from tickwork.services.compute.wasm.code import INSTRUCTIONS_MAX, LOCALS_MAX, Function, Site, i32
from tickwork.services.compute.wasm.departures import with_departures
from tickwork.services.compute.wasm.divergence import Divergence
from tickwork.services.compute.wasm.expressions import RoutineKey
from tickwork.services.compute.wasm.interior import Promises, interior_of
from tickwork.services.compute.wasm.pairs import paired
from tickwork.services.compute.wasm.statements import Statements


@dataclass(frozen=True, slots=True)
class Translation:
    wat: str
    sites: tuple[Site, ...]
    places: layout.Layout


def in_rows(block: Size) -> bool:
    """Whether each gang keeps to one row. Other blocks need a module of their own, a slower one."""
    return block[0] % layout.LANES == 0 or block[1] == block[2] == 1


def to_wat(kernel: ir.Kernel) -> str:
    return translate(kernel, rows=True).wat


def translate(kernel: ir.Kernel, rows: bool) -> Translation:
    code, places, body = Function(), layout.layout_of(kernel), tree.prepared(kernel.body)
    if any(isinstance(statement, ir.Loop) for statement in walking.statements(body)):
        body = with_departures(body, Divergence(body, rows))
    called: set[RoutineKey] = set()
    grid.read_launch(code, kernel, rows)
    with grid.blocks(code, kernel, places), ExitStack() as branches:
        for test, faster, promises in _faster_bodies(code, kernel, body, rows):
            branches.enter_context(code.when(test))
            called |= _write_block(code, kernel, places, rows, faster, promises)
            code.otherwise()
        called |= _write_block(code, kernel, places, rows, body, Promises())
    if code.too_large:
        raise ContentError(
            f"{kernel.file}:{kernel.line}: kernel {kernel.name!r} is too large: with its functions "
            f"inlined, it may take {INSTRUCTIONS_MAX:,} WebAssembly instructions and "
            f"{LOCALS_MAX:,} locals. Use loops for what repeats, or split it in two."
        )
    functions = [code.text(f'${kernel.name} (export "run")'), *_routines(called)]
    wat = "\n".join(["(module", '  (import "env" "memory" (memory 1))', *functions, ")\n"])
    return Translation(wat, tuple(code.sites), places)


def _faster_bodies(
    code: Function, kernel: ir.Kernel, body: ir.Block, rows: bool
) -> Iterator[tuple[str, ir.Block, Promises]]:
    """Each with the test that a block may use it, fastest first."""
    if interior := interior_of(code, kernel, body):
        for test, faster, promises in paired(*interior[1:]) if rows else ():
            yield f"(i32.and {interior[0]} {test})", faster, promises
        yield interior


def _write_block(
    code: Function,
    kernel: ir.Kernel,
    places: layout.Layout,
    rows: bool,
    body: ir.Block,
    promises: Promises,
) -> set[RoutineKey]:
    """Gives the routines that it calls."""
    divergence, gangs = Divergence(body, rows), grid.gangs(code, rows, promises)
    if has_barrier(*body):
        coroutine = Coroutine(code, divergence, promises, kernel, places)
        coroutine.rounds(body, gangs)
        return coroutine.values.routines
    writer = Statements(code, divergence, promises, places.addresses)
    code.set("$frame", i32(places.frames))
    with gangs:
        writer.body(body)
    return writer.values.routines


def _routines(wanted: set[RoutineKey]) -> list[str]:
    texts: dict[RoutineKey, str] = {}
    while missing := wanted - texts.keys():
        for key in missing:
            texts[key], called = _routine(*key)
            wanted = wanted | called
    return [texts[key] for key in sorted(texts)]


@cache
def _routine(function: str, type: ir.Type) -> tuple[str, frozenset[RoutineKey]]:
    """One function of the maths library, in lanes, and those that it calls."""
    source, code = routine(function, type), Function(in_library=True)
    # The last statement keeps the routine's own result live to the end.
    result = ir.Var(source.result.type, "result.")
    body = tree.prepared((*source.body, ir.Assign(result, source.result)))
    divergence = Divergence(body, True, (*source.parameters, result))
    writer = Statements(code, divergence, Promises(), {})
    writer.body(body)
    code.add(*writer.values.lanes(result))
    parameters = [("$on", "i32")]
    parameters += [part for each in source.parameters for part in writer.values.locals_of(each)]
    heading = [
        f"${function}.{type}",
        *(f"(param {name} {kind})" for name, kind in parameters),
        f"(result{' v128' * vectors.parts(result.type)})",
    ]
    names = frozenset(name for name, _ in parameters)
    return code.text(" ".join(heading), names), frozenset(writer.values.routines)
