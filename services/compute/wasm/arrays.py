"""Loads, stores and atomics, each checked against the length of its own array."""

from collections.abc import Sequence
from dataclasses import dataclass

from tickwork.content.kernels import ir
from tickwork.content.kernels.types import BYTES
from tickwork.services.compute.wasm import layout, scalars, vectors
from tickwork.services.compute.wasm.code import ON, UNLIKELY, Function, Site, get, i32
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
        # Whether every lane is sure to be on, in the statement being written.
        self.all_on = False

    def base(self, array: ir.Array) -> str:
        if array.space == "buffer":
            return get(f"${array.name}.address")
        address = i32(self._addresses[array.name])
        return f"(i32.add {get('$frame')} {address})" if array.space == "local" else address

    def _length(self, array: ir.Array) -> str:
        return i32(array.length) if array.length else get(f"${array.name}.length")

    def strided(self, array: ir.Array, index: str, stride: int, site: Site | None) -> Access:
        """With no `site`, the indices of the lanes that are on are known to be inside."""
        code = self._code
        index = code.keep(index, "i32")
        if site:
            with code.when(self._outside(index, stride, self._length(array)), UNLIKELY):
                code.fail(code.site(site), detail=index)
        size, own = _spacing(array)
        address = f"(i32.add {self.base(array)} (i32.shl {index} {i32(size.bit_length() - 1)}))"
        return Access(array.type, code.keep(address, "i32"), stride * size + own)

    def _outside(self, index: str, stride: int, length: str) -> str:
        """The lanes that are on are inside if the first and the last are. 64 bits cannot wrap."""
        if not stride:
            return f"(i32.ge_u {index} {length})"
        first, last = f"(i32.ctz {ON})", f"(i32.xor (i32.clz {ON}) {i32(31)})"
        if self.all_on:
            first, last = i32(0), i32(LANES - 1)
        start = f"(i32.add {index} (i32.mul {first} {i32(stride)}))"
        span = f"(i32.mul (i32.sub {last} {first}) {i32(stride)})"
        start, span, length = (f"(i64.extend_i32_u {word})" for word in (start, span, length))
        return f"(i64.ge_u (i64.add {start} {span}) {length})"

    def scattered(self, array: ir.Array, indices: Lanes, site: Site | None) -> Access:
        code = self._code
        held = self._checked(array, vectors.keep(code, indices), site) if site else indices
        size, own = _spacing(array)
        offsets = vectors.shift("<<", "int32", held, i32(size.bit_length() - 1))
        addresses = each("i32x4.add", offsets, vectors.spread(code, "int32", self.base(array), own))
        return Access(array.type, addresses=vectors.keep(code, addresses))

    def _checked(self, array: ir.Array, indices: Lanes, site: Site) -> Lanes:
        """Those of lanes that are off come back no further than just past the end."""
        code, length = self._code, vectors.spread(self._code, "int32", self._length(array))
        held = vectors.keep(code, each("i32x4.min_u", indices, length))
        outside = vectors.bits_of(each("i32x4.eq", held, length))
        with code.when(f"(i32.and {outside} {ON})", UNLIKELY):
            for at, part in enumerate(indices):
                code.add(f"(v128.store {i32(layout.INDICES + 16 * at)} {part})")
            code.fail(code.site(site))
        return held

    def load(self, access: Access) -> Lanes:
        type, code = access.type, self._code
        if access.contiguous:
            loads = each("v128.load", _parts(access))
        else:
            loads = vectors.of_scalars(type, [scalars.load(type, at) for at in _addresses(access)])
        return vectors.keep(code, loads)

    def store(self, access: Access, values: Lanes) -> None:
        type, code = access.type, self._code
        values = vectors.keep(code, vectors.canonical(code, type, values))
        if self.all_on:
            self._store_all(access, values)
        elif access.contiguous:
            with code.when(f"(i32.eq {ON} {i32(ALL)})"):
                self._store_all(access, values)
                code.otherwise()
                old, mask = self.load(access), vectors.mask_of(code, ON)
                self._store_all(access, vectors.select(code, type, mask, values, old))
        else:
            self._scatter(access, self._of_lanes_on(access), values)

    def _store_all(self, access: Access, values: Lanes) -> None:
        if access.contiguous:
            self._code.add(*each("v128.store", _parts(access), values))
        else:
            self._scatter(access, _addresses(access), values)

    def _scatter(self, access: Access, addresses: Sequence[str], values: Lanes) -> None:
        for at, address in enumerate(addresses):
            value = vectors.lane(access.type, values, at)
            self._code.add(scalars.store(access.type, address, value))

    def atomic(self, op: str, access: Access, values: Sequence[str]) -> Lanes:
        """One lane after another. Gives what each found."""
        type, kind, code, found = access.type, KINDS[access.type], self._code, []
        for address, value in zip(self._of_lanes_on(access), values, strict=True):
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
        if self.all_on:
            return _addresses(access)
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


def _addresses(access: Access) -> list[str]:
    if access.step is None:
        return [vectors.lane("int32", access.addresses, at) for at in range(LANES)]
    return [f"offset={at * access.step} {access.first}" for at in range(LANES)]
