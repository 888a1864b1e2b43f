"""Loads, stores and atomics, each checked against the length of its own array."""

from collections.abc import Sequence
from dataclasses import dataclass

from tickwork.content.kernels import ir
from tickwork.content.kernels.types import BYTES
from tickwork.services.compute.wasm import layout, scalars, vectors
from tickwork.services.compute.wasm.code import LIKELY, ON, UNLIKELY, Function, Site, get, i32
from tickwork.services.compute.wasm.layout import ALL, LANES
from tickwork.services.compute.wasm.scalars import KINDS
from tickwork.services.compute.wasm.vectors import Lanes, each

_ATOMICS = {"add": "+", "and": "&", "or": "|", "xor": "^"}


@dataclass(frozen=True, slots=True)
class Access:
    """Where each lane's element is: from one address in even steps of bytes, or at `addresses`.

    Lanes that are off have addresses that are safe to read.
    """

    type: ir.Type
    first: str = ""
    step: int | None = None
    addresses: Lanes = ()

    @property
    def contiguous(self) -> bool:
        return self.step == BYTES[self.type] > 1


class Arrays:
    def __init__(self, code: Function, addresses: dict[str, int]) -> None:
        self._code, self._addresses = code, addresses

    def base(self, array: ir.Array) -> str:
        if array.space == "buffer":
            return get(f"${array.name}.address")
        address = i32(self._addresses[array.name])
        return f"(i32.add {get('$frame')} {address})" if array.space == "local" else address

    def _length(self, array: ir.Array) -> str:
        return i32(array.length) if array.length else get(f"${array.name}.length")

    def strided(self, array: ir.Array, index: str, stride: int, site: Site) -> Access:
        code, length = self._code, self._length(array)
        index, span = code.keep(index, "i32"), stride * (LANES - 1)
        room = f"(i32.sub {length} {i32(span)})"
        room = f"(select {room} {i32(0)} (i32.gt_u {length} {i32(span)}))" if span else length
        with code.when(f"(i32.ge_u {index} {room})", UNLIKELY):
            if stride:
                # Some lane is outside. It is one that is on only if the first or last of those is.
                first, last = (
                    f"(i32.ge_u (i32.add {index} (i32.mul {end} {i32(stride)})) {length})"
                    for end in (f"(i32.ctz {ON})", f"(i32.sub {i32(31)} (i32.clz {ON}))")
                )
                with code.when(f"(i32.or {first} {last})", UNLIKELY):
                    code.fail(code.site(site), detail=index)
            else:
                code.fail(code.site(site), detail=index)
        size, own = _spacing(array)
        address = f"(i32.add {self.base(array)} (i32.shl {index} {i32(size.bit_length() - 1)}))"
        return Access(array.type, code.keep(address, "i32"), stride * size + own)

    def scattered(self, array: ir.Array, indices: Lanes, site: Site) -> Access:
        code = self._code
        indices, length = vectors.keep(code, indices), self._length(array)
        held = vectors.keep(
            code, each("i32x4.min_u", indices, vectors.spread(code, "int32", length))
        )
        outside = vectors.bits_of(each("i32x4.eq", held, vectors.spread(code, "int32", length)))
        with code.when(f"(i32.and {outside} {ON})", UNLIKELY):
            for at, part in enumerate(indices):
                code.add(f"(v128.store {i32(layout.INDICES + 16 * at)} {part})")
            code.fail(code.site(site))
        size, own = _spacing(array)
        offsets = vectors.shift("<<", "int32", held, i32(size.bit_length() - 1))
        addresses = each("i32x4.add", offsets, vectors.spread(code, "int32", self.base(array), own))
        return Access(array.type, addresses=vectors.keep(code, addresses))

    def load(self, access: Access) -> Lanes:
        type, code = access.type, self._code
        if access.contiguous:
            loads = [f"(v128.load {part})" for part in _parts(access)]
        elif access.step is None:
            addresses = [vectors.lane("int32", access.addresses, at) for at in range(LANES)]
            loads = _gathered(type, addresses)
        else:
            loads = _gathered(type, _stepped(access))
        return vectors.keep(code, loads)

    def store(self, access: Access, values: Lanes) -> None:
        type, code = access.type, self._code
        values = vectors.keep(code, vectors.canonical(code, type, values))
        if access.step is None:
            self._scatter(access, self._of_lanes_on(access), values)
            return
        with code.when(f"(i32.eq {ON} {i32(ALL)})", LIKELY):
            if access.contiguous:
                code.add(*each("v128.store", _parts(access), values))
                code.otherwise()
                old, mask = self.load(access), vectors.mask_of(code, ON)
                merged = vectors.select(code, type, mask, values, old)
                code.add(*each("v128.store", _parts(access), merged))
            else:
                self._scatter(access, _stepped(access), values)
                code.otherwise()
                self._scatter(access, self._of_lanes_on(access), values)

    def _scatter(self, access: Access, addresses: Sequence[str], values: Lanes) -> None:
        for at, address in enumerate(addresses):
            value = vectors.lane(access.type, values, at)
            self._code.add(scalars.store(access.type, address, value))

    def atomic(self, op: str, access: Access, values: Sequence[str]) -> Lanes:
        """One lane after another. Gives what each found."""
        type, kind, code, found = access.type, KINDS[access.type], self._code, []
        for address, value in zip(self._of_lanes_on(access), values, strict=True):
            address = code.keep(address, "i32")
            found.append(old := code.keep(scalars.load(type, address), kind))
            if op in _ATOMICS:
                value = scalars.binary(_ATOMICS[op], type, old, value)
            elif op != "exchange":
                value = scalars.extreme(code, op, type, old, value)
            code.add(scalars.store(type, address, scalars.canonical(code, type, value)))
        return vectors.of_scalars(type, found)

    def clear(self, array: ir.Array) -> None:
        """Lanes that are off are outside the array's scope, so theirs can go too."""
        zero(self._code, self.base(array), i32(layout.size_of(array)))

    def _of_lanes_on(self, access: Access) -> list[str]:
        code, addresses = self._code, access.addresses
        if access.step is not None:
            addresses = vectors.spread(code, "int32", access.first, access.step)
        nowhere = vectors.wholes(layout.NOWHERE + 8 * at for at in range(LANES))
        mask = vectors.mask_of(code, ON)
        addresses = vectors.keep(code, vectors.select(code, "int32", mask, addresses, nowhere))
        return [vectors.lane("int32", addresses, at) for at in range(LANES)]


def zero(code: Function, address: str, size: str) -> None:
    """At least 64 bytes, and a multiple of that. `memory.fill` would be a call out to the host."""
    at, again = code.temporary("i32"), code.label("zero")
    code.set(at, address)
    with code.nested(f"loop {again}"):
        for offset in range(0, 64, 16):
            code.add(f"(v128.store offset={offset} {get(at)} (v128.const i64x2 0 0))")
        code.set(at, f"(i32.add {get(at)} {i32(64)})")
        code.add(f"(br_if {again} (i32.lt_u {get(at)} (i32.add {address} {size})))")


def _spacing(array: ir.Array) -> tuple[int, int]:
    """The bytes from one element to the next, and from one lane's copy to the next."""
    size = BYTES[array.type]
    return (size * LANES, size) if array.space == "local" else (size, 0)


def _parts(access: Access) -> list[str]:
    return [f"offset={16 * at} {access.first}" for at in range(vectors.parts(access.type))]


def _stepped(access: Access) -> list[str]:
    return [f"offset={at * (access.step or 0)} {access.first}" for at in range(LANES)]


def _gathered(type: ir.Type, addresses: Sequence[str]) -> list[str]:
    return list(vectors.of_scalars(type, [scalars.load(type, address) for address in addresses]))
