"""Handles: an id together with the world that it means something in."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar, overload

import numpy as np

from tickwork.kernel.errors import ForeignEntity, WorldError
from tickwork.kernel.identity import describe

if TYPE_CHECKING:
    from tickwork.kernel.component import Component
    from tickwork.kernel.world import World

C = TypeVar("C", bound="Component")
H = TypeVar("H", bound="Entity")


class Entity:
    """Safe to keep in a component, a state or an event: once destroyed, it stays stale."""

    __slots__ = ("id", "world")
    # By name, the classes of handle that the engine's systems derive, as for a buffer.
    _KINDS: ClassVar[dict[str, type["Entity"]]] = {}

    def __init_subclass__(cls) -> None:
        cls._KINDS[cls.__name__] = cls

    def __init__(self, world: "World", id: int) -> None:
        self.world, self.id = world, id
        """Its world, and the number that names it there."""

    @property
    def alive(self) -> bool:
        """False from the moment that it is destroyed."""
        return self.world.alive(self)

    def __getitem__(self, component: type[C]) -> C:
        return self.world.get(self, component)

    def has(self, component: type["Component"]) -> bool:
        """Whether it has that component."""
        return self.world.has(self, component)

    __contains__ = has

    def add(self, *components: "Component") -> None:
        """`world.add` for this entity."""
        self.world.add(self, *components)

    def remove(self, *components: type["Component"]) -> None:
        """`world.remove` for this entity."""
        self.world.remove(self, *components)

    def destroy(self) -> None:
        """`world.destroy` for this entity."""
        self.world.destroy(self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Entity) and other.id == self.id and other.world is self.world

    def __lt__(self, other: "Entity") -> bool:
        return self.id < other.id

    def __hash__(self) -> int:
        return hash(self.id)

    def __deepcopy__(self, memo: object) -> "Entity":
        return self

    def __repr__(self) -> str:
        return f"<{describe(self.id)}>"


class Entities:
    """Many entities of one world, as the array `ids`. Index it like one."""

    __slots__ = ("ids", "world")

    def __init__(self, world: "World", ids: Any) -> None:
        self.world, self.ids = world, np.asarray(ids, np.int64)
        """Their world, and their ids as an array."""

    def __len__(self) -> int:
        return len(self.ids)

    def __iter__(self) -> Iterator[Entity]:
        return (Entity(self.world, entity_id) for entity_id in self.ids.tolist())

    @overload
    def __getitem__(self, index: int) -> Entity: ...
    @overload
    def __getitem__(self, index: slice | np.ndarray | list[int]) -> "Entities": ...
    def __getitem__(self, index: Any) -> "Entity | Entities":
        chosen = self.ids[index]
        return Entities(self.world, chosen) if chosen.ndim else Entity(self.world, int(chosen))

    def __deepcopy__(self, memo: object) -> "Entities":
        return Entities(self.world, self.ids.copy())

    def __repr__(self) -> str:
        return f"<{len(self)} entities>"


def handle(kind: type[H], world: "World", entity_id: int) -> H:
    """Past the class's own constructor, which may spawn."""
    made = object.__new__(kind)
    made.world, made.id = world, entity_id
    return made


def is_handle(kind: object) -> bool:
    return isinstance(kind, type) and issubclass(kind, Entity)


def world_of(who: Entity | Entities) -> "World":
    world: Any = getattr(who, "world", None)
    own(world, who)
    return who.world


def own(world: "World", handle: object) -> None:
    """Refuse anything but a handle of this world."""
    if not isinstance(handle, Entity | Entities):
        raise WorldError(f"{handle!r} is not an entity. `world.entity(id)` makes one from an id.")
    if handle.world is not world:
        raise ForeignEntity(
            f"{handle!r} belongs to another world. If this one is its copy, use `world.entity(id)`."
        )
