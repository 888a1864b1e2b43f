"""The shared fields of Lua's `game` and `state`, as a store that holds nothing else.

docs/formats.md has the bytes. Values are kept as they are stored, so that none is changed.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from tickwork.hosts.net.authority.wire import decoded
from tickwork.kernel.plain import pack
from tickwork.messages.errors import ProtocolError

HOLDERS = ("game", "state")
_FALSE, _LONG, _STRING, _ENTITY, _TABLE, _SMALL = 0, 4, 6, 8, 9, 128
# By tag: how many bytes follow it, and for text, that those give the length of the rest.
_SIZES = {0: 0, 1: 0, 2: 2, 3: 4, 4: 8, 5: 8, 6: 1, 7: 4, 8: 8, 10: 4, 11: 0}
_TEXTS = (6, 7, 10)
_FORMAT = 2


@dataclass(eq=False)
class _Table:
    """A value is its bytes, or a table that is made here."""

    items: list["_Value"]
    pairs: list[tuple["_Value", "_Value"]]


_Value = bytes | _Table


def _integer(number: int) -> bytes:
    if number < _SMALL:
        return bytes([_SMALL + number])
    return bytes([_LONG]) + number.to_bytes(8, "little")


def _string(text: str) -> bytes:
    data = text.encode()[:255]
    return bytes([_STRING, len(data)]) + data


def _number(value: bytes) -> int:
    return value[0] - _SMALL if value[0] >= _SMALL else int.from_bytes(value[1:], "little")


def _values(data: bytes) -> Iterator[bytes]:
    start = 0
    while start < len(data):
        at = start + (data[start] == _TABLE)
        tag = data[at]
        end = at + 1 + (0 if tag >= _SMALL else _SIZES[tag])
        if tag in _TEXTS:
            end += int.from_bytes(data[at + 1 : end], "little")
        if end > len(data):
            raise ProtocolError("one of Lua's tables is cut short")
        yield data[start:end]
        start = end


def _parsed(data: bytes) -> _Table:
    length, *rest = _values(data)
    count = _number(length)
    return _Table([*rest[:count]], [*zip(rest[count::2], rest[count + 1 :: 2], strict=True)])


def _record(**fields: _Value) -> _Table:
    return _Table([], [(_string(name), value) for name, value in fields.items()])


class SharedScript:
    """Taken once for all the members that are sent a tick. `names` are such as "game.score"."""

    def __init__(self, stored: Mapping[int, bytes], names: list[str]) -> None:
        self._stored, self._names = stored, names
        self._tables: dict[bytes, _Table] = {}
        # The blob, once it is known to name no entity.
        self._common: bytes | None = None
        root = _parsed(stored[0])
        visits = self._table(self._field(root, "visits") or _record())
        self._game = self._shared(root, "game")
        self._visits = _Table(
            [self._visit(each) for each in visits.items],
            [(number, self._visit(each)) for number, each in visits.pairs],
        )

    def blob(self, label_of: Callable[[int], int]) -> bytes:
        """Tables are numbered as they are met, since their own ids count the hidden ones."""
        if self._common is not None:
            return self._common
        tables, named = [self._game, self._visits], []
        ids = {table: place for place, table in enumerate(tables, 1)}

        def labelled(value: _Value) -> _Value | None:
            if isinstance(value, _Table) or value[0] != _ENTITY:
                return value
            named.append(label := label_of(_number(value)))
            return bytes([_ENTITY]) + label.to_bytes(8, "little") if label else None

        def written(value: _Value) -> bytes:
            if isinstance(value, bytes) and value[0] != _TABLE:
                return value
            if (table := self._table(value)) not in ids:
                tables.append(table)
                ids[table] = len(tables)
            return bytes([_TABLE]) + _integer(ids[table])

        made = [b"".join(map(written, _told(table, labelled))) for table in tables]
        root = _record(
            collect_at=_integer(0),
            format=_integer(_FORMAT),
            game=self._game,
            next_id=_integer(len(made) + 1),
            next_timer=_integer(1),
            visits=self._visits,
        )
        blob = pack([b"".join(map(written, _told(root, labelled))), *made])
        self._common = None if named else blob
        return blob

    def _table(self, value: _Value) -> _Table:
        if isinstance(value, _Table):
            return value
        if value not in self._tables:
            self._tables[value] = _parsed(self._stored[_number(value[1:])])
        return self._tables[value]

    @staticmethod
    def _field(table: _Table, name: str) -> _Value | None:
        return dict(table.pairs).get(_string(name))

    def _shared(self, owner: _Table, holder: str) -> _Table:
        parts = (name.partition(".") for name in self._names)
        keys = {_string(field) for whose, _, field in parts if whose == holder}
        pairs = self._table(self._field(owner, holder) or _record()).pairs
        return _Table([], [pair for pair in pairs if pair[0] in keys])

    def _visit(self, value: _Value) -> _Table:
        visit = self._table(value)
        scene = self._field(visit, "scene") or _string("")
        return _record(scene=scene, state=self._shared(visit, "state"), timers=_record())


def _told(table: _Table, labelled: Callable[[_Value], _Value | None]) -> Iterator[_Value]:
    """An unseen entity is `false` in a list, and otherwise takes its key or its value along."""
    yield _integer(len(table.items))
    yield from (labelled(item) or bytes([_FALSE]) for item in table.items)
    pairs = [
        (k, v) for key, value in table.pairs if (k := labelled(key)) and (v := labelled(value))
    ]
    # Entities stand together among the keys, in the order of their ids.
    places = [n for n, (key, _) in enumerate(pairs) if isinstance(key, bytes) and key[0] == _ENTITY]
    by_label = sorted((pairs[place] for place in places), key=lambda pair: repr(pair[0]))
    for place, pair in zip(places, by_label, strict=True):
        pairs[place] = pair
    for pair in pairs:
        yield from pair


def script_tables(blob: bytes) -> dict[int, bytes]:
    tables = decoded(blob, list[bytes])
    for data in tables:
        _parsed(data)
        if any(each[0] == _TABLE and _number(each[1:]) >= len(tables) for each in _values(data)):
            raise ProtocolError("a view lacks one of Lua's tables")
    return dict(enumerate(tables))
