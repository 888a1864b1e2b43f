"""The loops over a grid's blocks and a block's gangs."""

from collections.abc import Iterator
from contextlib import contextmanager

from tickwork.content.kernels import ir
from tickwork.content.kernels.types import BYTES
from tickwork.services.compute.wasm import arrays, layout, scalars, vectors
from tickwork.services.compute.wasm.code import UNLIKELY, Function, get, i32
from tickwork.services.compute.wasm.interior import Promises
from tickwork.services.compute.wasm.layout import ALL, LANES
from tickwork.services.compute.wasm.statements import STEPS, charge

ALONG, WIDTH, THREADS = get("$along"), get("$width"), get("$threads")


def _word(address: int) -> str:
    return f"(i32.load {i32(address)})"


def read_launch(code: Function, kernel: ir.Kernel, rows: bool) -> None:
    code.set("$steps", f"(i64.load {i32(layout.STEPS)})", "i64")
    for name, address in ("gridDim", layout.GRID), ("blockDim", layout.BLOCK):
        for at, axis in enumerate("xyz"):
            code.set(f"${name}.{axis}", _word(address + 4 * at))
    x, y, z = (get(f"$blockDim.{axis}") for axis in "xyz")
    code.set("$threads", f"(i32.mul (i32.mul {x} {y}) {z})")
    code.set("$width", x if rows else THREADS)
    for at, parameter in enumerate(kernel.parameters):
        address, name, type = layout.PARAMETERS + 8 * at, parameter.name, parameter.type
        if isinstance(parameter, ir.Array):
            code.set(f"${name}.address", _word(address))
            code.set(f"${name}.length", _word(address + 4))
        else:
            code.set(f"${name}:", scalars.load(type, i32(address)), scalars.KINDS[type])
    for array in kernel.arrays:
        if not array.length:
            length = f"(i32.div_u {_word(layout.SHARED_BYTES)} {i32(BYTES[array.type])})"
            code.set(f"${array.name}.length", length)


@contextmanager
def blocks(code: Function, kernel: ir.Kernel, places: layout.Layout) -> Iterator[None]:
    """From the one in memory, until the grid is done or it is time to pause."""
    with code.nested("loop $blocks"):
        for at, axis in enumerate("xyz"):
            code.set(f"$blockIdx.{axis}", _word(layout.BLOCK_INDEX + 4 * at))
        code.set("$on", i32(1))
        code.set("$along", i32(0))
        code.add(f"(i32.store {i32(layout.ROW)} {i32(0)})")
        charge(code, THREADS, kernel.line)
        if shared := [array for array in kernel.arrays if array.space == "shared"]:
            size = i32(places.extern - places.shared)
            if not all(array.length for array in shared):
                size = f"(i32.add {size} {_word(layout.SHARED_BYTES)})"
            arrays.zero(code, i32(places.shared), size)
        yield
        with code.nested("block $next"):
            for at, axis in enumerate("xyz"):
                address = layout.BLOCK_INDEX + 4 * at
                following = code.keep(f"(i32.add {_word(address)} {i32(1)})", "i32")
                code.add(f"(i32.store {i32(address)} {following})")
                code.add(f"(br_if $next (i32.lt_u {following} {_word(layout.GRID + 4 * at)}))")
                code.add("return" if axis == "z" else f"(i32.store {i32(address)} {i32(0)})")
        code.add(f"(br_if $blocks (i64.gt_s {STEPS} (i64.load {i32(layout.PAUSE)})))")
    code.add(f"(i64.store {i32(layout.STEPS)} {STEPS})")


@contextmanager
def gangs(code: Function, rows: bool, promises: Promises) -> Iterator[None]:
    """Unless each gang keeps to one of the `rows`, the whole block counts as a single one."""
    for name in "$row", "$threadIdx.y", "$threadIdx.z":
        code.set(name, i32(0))
    with code.nested("loop $rows"):
        code.add(f"(i32.store {i32(layout.ROW)} {get('$row')})")
        code.set("$along", i32(0))
        with code.nested("loop $gangs"):
            left = f"(i32.sub {WIDTH} {ALONG})"
            some = f"(i32.sub (i32.shl {i32(1)} {left}) {i32(1)})"
            some = f"(select {i32(ALL)} {some} (i32.ge_u {left} {i32(LANES)}))"
            code.set("$on", i32(ALL) if promises.whole_gangs else some)
            if rows:
                code.set("$threadIdx.x", ALONG)
            else:
                _place_lanes(code)
            yield
            _add(code, "$along", i32(LANES * promises.gangs))
            code.add(f"(br_if $gangs (i32.lt_u {ALONG} {WIDTH}))")
        _add(code, "$row", f"(i32.mul {WIDTH} {i32(promises.rows)})")
        _add(code, "$threadIdx.y", i32(promises.rows))
        with code.when(f"(i32.eq {get('$threadIdx.y')} {get('$blockDim.y')})", UNLIKELY):
            code.set("$threadIdx.y", i32(0))
            _add(code, "$threadIdx.z", i32(1))
        code.add(f"(br_if $rows (i32.lt_u {get('$row')} {THREADS}))")


def _add(code: Function, name: str, amount: str) -> None:
    code.set(name, f"(i32.add {get(name)} {amount})")


def _place_lanes(code: Function) -> None:
    """Multiplying by a reciprocal in 21 bits divides exactly, for numbers as small as these."""
    rest = vectors.keep(code, vectors.spread(code, "uint32", ALONG, 1))
    for axis in "xyz":
        size = get(f"$blockDim.{axis}")
        reciprocal = f"(i32.add (i32.div_u {i32(2**21)} {size}) {i32(1)})"
        product = vectors.each("i32x4.mul", rest, vectors.spread(code, "uint32", reciprocal))
        rows = vectors.keep(code, vectors.shift(">>", "uint32", product, i32(21)))
        whole = vectors.each("i32x4.mul", rows, vectors.spread(code, "uint32", size))
        for at, part in enumerate(vectors.each("i32x4.sub", rest, whole)):
            code.set(f"$threadIdx.{axis}:{at}", part, "v128")
        rest = rows
