"""A folder of saves, as a mapping from slot to bytes."""

from collections.abc import Callable, Iterator, MutableMapping
from pathlib import Path

from tickwork.hosts.saves.files import SUFFIX, read_file, write_save
from tickwork.kernel.systems.saves.orders import is_slot


class SlotFolder(MutableMapping[str, bytes]):
    """`find` gives the folder, which most runs never need. A failure is a `ContentError`."""

    def __init__(self, find: Callable[[], Path]) -> None:
        self._find = find

    def _path(self, slot: str) -> Path:
        return self._find() / f"{slot}{SUFFIX}"

    def __getitem__(self, slot: str) -> bytes:
        return read_file(self._path(slot))

    def __setitem__(self, slot: str, data: bytes) -> None:
        write_save(self._path(slot), data)

    def __delitem__(self, slot: str) -> None:
        self._path(slot).unlink()

    def __contains__(self, slot: object) -> bool:
        return any(slot == name for name in self)

    def __iter__(self) -> Iterator[str]:
        names = (path.stem for path in self._find().glob(f"*{SUFFIX}"))
        return (name for name in names if is_slot(name) and name == name.lower())

    def __len__(self) -> int:
        return sum(1 for _ in self)
