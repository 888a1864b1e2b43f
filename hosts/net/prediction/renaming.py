"""Giving a few entities other ids, wherever a view or an order names them."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import msgpack
import numpy as np

from tickwork.kernel.blueprint import Blueprint
from tickwork.kernel.component import Component, fields_of
from tickwork.kernel.fields import EntityCodec
from tickwork.kernel.identity import SLOT_MASK
from tickwork.kernel.snapshot import Snapshot
from tickwork.kernel.systems.rules.stored import STORE, WORDS
from tickwork.kernel.table import SLOT
from tickwork.messages.class_cache import class_cache
from tickwork.messages.orders import Ref

Swap = Callable[[np.ndarray], np.ndarray]


def renamed(told: Snapshot, ids: Mapping[int, int], blueprint: Blueprint) -> Snapshot:
    """Its `generations` are left for the caller to set."""
    swap = _swapping(ids)
    tables = {}
    for names, table in told.tables.items():
        held = told.generations[table[SLOT]].astype(np.int64) << 32 | table[SLOT]
        changed = {
            key: swap(table[key])
            for name in names
            for key in _naming(blueprint.type_named(name, Component))
        }
        if (swapped := swap(held)) is not held:
            changed[SLOT] = (swapped & SLOT_MASK).astype(np.uint32)
        tables[names] = {**table, **changed}
    stores = dict(told.stores)
    if words := stores.get(STORE, {}).get(WORDS):
        # A number that equals a tied id to the millionth would be changed too, until the tie ends.
        stores[STORE] = {**stores[STORE], WORDS: swap(np.frombuffer(words, "<i8")).tobytes()}
    records = {**told.records, "states": _in_states(told.records["states"], ids)}
    return replace(told, tables=tables, stores=stores, records=records)


def in_plain(value: Any, name: Callable[[int], int]) -> Any:
    """An order's fields or an event's data."""
    if isinstance(value, Ref):
        return Ref(name(value.id))
    if isinstance(value, list | tuple):
        return [in_plain(item, name) for item in value]
    if isinstance(value, dict):
        return {key: in_plain(item, name) for key, item in value.items()}
    return value


def _swapping(ids: Mapping[int, int]) -> Swap:
    old, new = np.array(sorted(ids.items())).T

    def swap(values: np.ndarray) -> np.ndarray:
        places = np.minimum(old.searchsorted(values), len(old) - 1)
        is_named = old[places] == values
        return np.where(is_named, new[places], values) if is_named.any() else values

    return swap


@class_cache
def _naming(component: type[Component]) -> list[str]:
    fields = fields_of(component)
    return [f.key for f in fields if isinstance(f.codec, EntityCodec) and not f.dtype.hasobject]


def _in_states(saved: bytes, ids: Mapping[int, int]) -> bytes:
    if b"entity" not in saved:
        return saved

    def swap(items: list[Any]) -> list[Any]:
        if len(items) > 1 and items[0] == "entity" and type(items[1]) is int:
            items[1] = ids.get(items[1], items[1])
        return items

    states = msgpack.unpackb(saved, list_hook=swap, unicode_errors="surrogatepass")
    return bytes(msgpack.packb(states, unicode_errors="surrogatepass"))
