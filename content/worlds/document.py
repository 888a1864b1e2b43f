"""What a world file holds, whichever version it is."""

from bisect import bisect_left
from itertools import chain
from typing import Any, ClassVar, Self

from msgspec import Struct, field

from tickwork.messages.errors import ContentError, suggest

SUFFIX = ".world.json"
VERSION_MAX = 2
ENTITIES_MAX = 2**20
ID_LENGTH_MAX = 200

# The keys and indices that lead to a value in a file.
Path = tuple[str | int, ...]


class Fields(dict[str, Any]):
    """Holds the fields that were written, and answers for the others with their defaults."""

    __slots__ = ()
    DEFAULTS: ClassVar[dict[str, Any]] = {}

    def __missing__(self, name: str) -> Any:
        return self.DEFAULTS[name]


class Record(Struct):
    """One entity. A field refers to another by its `id`, which version 2 writes as `label`."""

    id: str
    components: dict[str, dict[str, Any]] = {}
    name: str = ""
    uuid: str = ""


class Document(Struct):
    """With a `uuid` it is of version 2. Once it is checked, its entities are sorted by id."""

    entities: list[Record] = field(default_factory=list)
    schema: str = ""
    uuid: str = ""

    @property
    def version(self) -> int:
        """2 for a file with a UUID, and otherwise 1."""
        return 2 if self.uuid else 1

    def get(self, id: str) -> Record | None:
        """The record with that id, or None."""
        at = bisect_left(self.entities, str(id), key=lambda record: str(record.id))
        # That is its place if they are sorted. One that was built in code may not be.
        likely = chain(self.entities[at : at + 1], self.entities)
        return next((record for record in likely if record.id == id), None)

    def having(self, component: str) -> list[Record]:
        """The records that have a component of that name."""
        return [record for record in self.entities if component in record.components]

    def one(self, component: str) -> dict[str, Any]:
        """The fields of a component that exactly one entity has."""
        if len(found := self.having(component)) != 1:
            known = {name for record in self.entities for name in record.components}
            remedy = "Keep one." if found else suggest(component, known)
            raise Problem(f"{len(found)} entities have {component!r}, and one must. {remedy}")
        return found[0].components[component]


class Problem(ContentError):
    """What a check raises: a cause and a remedy. The file, line and path are added for it."""

    def __init__(
        self, message: str, entity: Record | None = None, component: str = "", field: str = ""
    ) -> None:
        super().__init__(message)
        self.entity = entity
        # From the entity, or without one, from the top of the file.
        self.path: Path = ("components", component, *filter(None, [field])) if component else ()

    def under(self, *path: str | int, entity: Record | None = None) -> Self:
        self.path, self.entity = (*path, *self.path), entity or self.entity
        return self
