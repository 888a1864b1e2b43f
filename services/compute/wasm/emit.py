"""A kernel as a WebAssembly module. It exports `run`, and takes its launch from memory."""

from dataclasses import dataclass
from functools import cache

from tickwork.content.kernels import ir, walking
from tickwork.messages.compute import Size
from tickwork.messages.errors import ContentError
from tickwork.services.compute.wasm import grid, layout, tree, vectors
from tickwork.services.compute.wasm.barriers import FRAME, Coroutine
from tickwork.services.compute.wasm.code import Function, Site, get, i32
from tickwork.services.compute.wasm.divergence import Divergence
from tickwork.services.compute.wasm.expressions import RoutineKey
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
    divergence = Divergence(body, rows)
    grid.read_launch(code, kernel)
    with grid.blocks(code, kernel, places):
        if tree.has_barrier(body):
            writer: Statements = _in_rounds(code, divergence, kernel, body, places, rows)
        else:
            writer = Statements(code, divergence, places.addresses, budgeted=True)
            code.set("$frame", i32(places.frames))
            with grid.gangs(code, rows, _is_flat(body)):
                writer.body(body)
    functions = [code.text(f'${kernel.name} (export "run")'), *_routines(writer.values.routines)]
    wat = "\n".join(["(module", '  (import "env" "memory" (memory 1))', *functions, ")\n"])
    return Translation(wat, tuple(code.sites), places)


def _is_flat(body: ir.Block) -> bool:
    return not any(
        isinstance(expression, ir.Place) and expression.name == "threadIdx" and expression.axis
        for statement in walking.statements(body)
        for expression in walking.expressions(statement)
    )


def _in_rounds(
    code: Function,
    divergence: Divergence,
    kernel: ir.Kernel,
    body: ir.Block,
    places: layout.Layout,
    rows: bool,
) -> Coroutine:
    """In each round, every gang of the block runs to the next barrier."""
    writer, meeting = Coroutine(code, divergence, kernel, places), get("$meeting")
    code.set("$meeting", i32(0))
    with code.nested("loop $rounds"):
        code.set("$resuming", meeting)
        code.set("$meeting", i32(0))
        code.set("$frame", i32(places.frames))
        with grid.gangs(code, rows, _is_flat(body)):
            code.set("$entry", f"(select {writer.next_entry()} {i32(0)} {get('$resuming')})")
            writer.body(body)
            code.set("$frame", f"(i32.add {FRAME} {i32(layout.aligned(writer.frame_bytes))})")
        code.add(f"(br_if $rounds (i32.gt_s {meeting} {i32(0)}))")
    if writer.frame_bytes > layout.FRAME_BYTES_MAX:
        raise ContentError(
            f"{kernel.file}:{kernel.line}: kernel {kernel.name!r} keeps more than "
            f"{layout.FRAME_BYTES_MAX // layout.LANES:,} bytes a thread across __syncthreads(). "
            "Use fewer variables and local arrays."
        )
    return writer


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
    from tickwork.content.kernels.maths.library import routine

    source, code = routine(function, type), Function()
    result = ir.Var(source.result.type, "result.")
    body = tree.prepared((*source.body, ir.Assign(result, source.result)))
    divergence = Divergence(body, True, (*source.parameters, result))
    writer = Statements(code, divergence, {}, budgeted=False)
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
