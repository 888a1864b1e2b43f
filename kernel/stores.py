"""What a lockstep service keeps in the world: tables of bytes, under ids of its choosing."""

from collections.abc import Mapping

from xxhash import xxh3_128_digest, xxh3_128_intdigest

from tickwork.kernel.errors import WorldError

STORE_BYTES_MAX = 256 * 2**20


class Store:
    def __init__(self) -> None:
        self.tables: dict[int, bytes] = {}
        self.size_bytes = 0
        self._frozen: Mapping[int, bytes] | None = None
        # A sum of each table's hash, so that keeping it current costs only what changed.
        self._sum = 0
        # For each table changed since the last digest, what that digest had for it.
        self._unhashed: dict[int, bytes | None] = {}
        self._keys: dict[int, bytes] = {}

    def write(self, tables: Mapping[int, bytes | None]) -> None:
        if tables and not 0 <= min(tables) <= max(tables) < 2**63:
            raise WorldError("a table's id must be from 0 to 2**63 - 1")
        held = self.tables
        growth = sum([len(data or b"") - len(held.get(key, b"")) for key, data in tables.items()])
        if self.size_bytes + growth > STORE_BYTES_MAX:
            raise WorldError(f"a service's tables may hold {STORE_BYTES_MAX} bytes at most")
        for key, data in tables.items():
            self._keys.pop(key, None)
            hashed = self._unhashed.setdefault(key, held.get(key))
            if data is not None:
                held[key] = data
            else:
                held.pop(key, None)
                if hashed is None:
                    del self._unhashed[key]
        self.size_bytes += growth
        self._frozen = None

    def content_key(self, table: int) -> bytes:
        """A hash of its bytes alone, which is made once for each write."""
        if table not in self._keys:
            self._keys[table] = xxh3_128_digest(self.tables[table])
        return self._keys[table]

    def copy(self) -> "Store":
        made = Store()
        made.tables, made.size_bytes = dict(self.tables), self.size_bytes
        made._frozen, made._keys = self.frozen(), dict(self._keys)
        made._sum, made._unhashed = self._sum, dict(self._unhashed)
        return made

    def frozen(self) -> Mapping[int, bytes]:
        if self._frozen is None:
            self._frozen = dict(self.tables)
        return self._frozen

    def restore(self, frozen: Mapping[int, bytes]) -> None:
        if frozen is not self._frozen:
            self.write(differences(self.tables, frozen))
            self._frozen = frozen

    def digest(self) -> bytes:
        for key, hashed in self._unhashed.items():
            self._sum += _hash(key, self.tables.get(key)) - _hash(key, hashed)
        self._unhashed.clear()
        return (self._sum % 2**128).to_bytes(16, "little")


def _hash(key: int, data: bytes | None) -> int:
    return 0 if data is None else xxh3_128_intdigest(data, key)


def differences(old: Mapping[int, bytes], new: Mapping[int, bytes]) -> dict[int, bytes | None]:
    """The write that turns `old` into `new`."""
    changed: dict[int, bytes | None] = dict.fromkeys(sorted(old.keys() - new.keys()))
    return changed | {key: data for key, data in new.items() if old.get(key) != data}
