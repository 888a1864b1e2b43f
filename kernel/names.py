"""The name table, which turns the strings in `tw.Name` fields into small numbers."""

from tickwork.kernel.errors import WorldError
from tickwork.kernel.plain import pack, unpack

NAMES_MAX = 65_536


class Names:
    """A name's index is its place in `texts`, which only grows, or is replaced whole."""

    def __init__(self) -> None:
        self._replace([""])

    def _replace(self, texts: list[str]) -> None:
        self.texts = texts
        self._indices = {text: index for index, text in enumerate(texts)}
        self._saved: bytes | None = None

    def intern(self, text: str) -> int:
        index = self._indices.get(text)
        if index is None:
            if len(self.texts) == NAMES_MAX:
                raise WorldError(
                    f"the world has {NAMES_MAX} names, which are never forgotten. "
                    "Use `str`, not `tw.Name`, for text that keeps changing."
                )
            index = self._indices[text] = len(self.texts)
            self.texts.append(text)
            self._saved = None
        return index

    def index(self, text: str) -> int | None:
        """Without adding it."""
        return self._indices.get(text)

    def truncate(self, count: int) -> None:
        if count < len(self.texts):
            self._replace(self.texts[:count])

    def save(self) -> bytes:
        if self._saved is None:
            self._saved = pack(self.texts)
        return self._saved

    def load(self, data: bytes) -> None:
        if data != self.save():
            self._replace(unpack(data))


class Tentative:
    """Around a change that encodes values. That can add names, which a refusal takes back."""

    def __init__(self, names: Names) -> None:
        self._names, self._count = names, len(names.texts)

    def __enter__(self) -> None:
        pass

    def __exit__(self, failure: type | None, *_: object) -> None:
        if failure:
            self._names.truncate(self._count)
