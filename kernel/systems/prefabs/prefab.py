"""`Prefab`: a description of an entity and its children."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, NamedTuple

from tickwork.kernel.component import Component, fields_of
from tickwork.kernel.entity import Entities, Entity
from tickwork.kernel.errors import WorldError
from tickwork.kernel.world import World

# For each component, the values that were given. The other fields have their defaults.
Given = dict[type[Component], dict[str, Any]]


class Link(NamedTuple):
    """Stands for another entity of the same prefab, by a path from the one that holds it."""

    path: str


@dataclass(eq=False)
class Design:
    """What both a file and a `Prefab` come down to. The changes apply to `base` in this order."""

    base: "Design | str | None" = None
    without: tuple[type[Component] | str, ...] = ()
    components: Given = field(default_factory=dict)
    children: dict[str, "Design"] = field(default_factory=dict)
    fields: Mapping[str, Any] = field(default_factory=dict)
    # Where it was written, for messages.
    place: str = ""
    # Whether a child that `base` has already is changed by this one, and not replaced.
    amends: bool = False


class Prefab:
    """Components and named children, to be spawned together.

    If the first argument is a prefab or the name of one, such as "foes/bat", this is a variant of
    it. A component or a child replaces the one that it had, `without` drops some, and `fields` sets
    single values by paths such as "Sprite.color" or "wing/Sprite.color".
    """

    def __init__(
        self,
        *parts: "Component | Prefab | str",
        children: Mapping[str, "Prefab | str"] = {},
        fields: Mapping[str, Any] = {},
        without: Iterable[type[Component] | str] = (),
        name: str = "",
    ) -> None:
        has_base = bool(parts) and isinstance(parts[0], Prefab | str)
        base = parts[0].design if parts and isinstance(parts[0], Prefab) else None
        self.design: Design = Design(
            parts[0] if parts and isinstance(parts[0], str) else base,
            (without,) if isinstance(without, str) else tuple(without),
            given_by(parts[has_base:]),
            {key: _design_of(child) for key, child in children.items()},
            _with_name(fields, name),
        )

    def spawn(
        self,
        world: World,
        x: float = 0.0,
        y: float = 0.0,
        *components: Component,
        angle: float = 0.0,
        fields: Mapping[str, Any] = {},
        name: str = "",
        parent: Entity | None = None,
    ) -> Entity:
        """Returns the root. With a `parent`, x, y and the angle are measured from that."""
        from tickwork.kernel.systems.prefabs import spawning

        parts = spawning.parts_of(world, self.design, components, _with_name(fields, name))
        return world.entity(spawning.spawn(world, parts, None, (x, y, angle), parent))

    def spawn_many(
        self,
        world: World,
        count: int,
        x: Any = 0.0,
        y: Any = 0.0,
        *components: Component,
        angle: Any = 0.0,
        fields: Mapping[str, Any] = {},
        parent: Entity | None = None,
    ) -> Entities:
        """Returns the roots. Each value is one for all, or an array or a list with one for each."""
        from tickwork.kernel.systems.prefabs import spawning

        parts = spawning.parts_of(world, self.design, components, fields)
        if not isinstance(count, Integral) or count < 0:
            raise WorldError(f"cannot spawn {count!r} prefabs: it takes a whole number from 0")
        return Entities(world, spawning.spawn(world, parts, int(count), (x, y, angle), parent))


def given_by(components: Iterable[Any]) -> Given:
    given: Given = {}
    for each in components:
        if not isinstance(each, Component):
            remedy = f"Write {each.__name__}()." if isinstance(each, type) else "A base goes first."
            raise WorldError(f"{each!r} is not an instance of a component. {remedy}")
        if type(each) in given:
            raise WorldError(f"a prefab's entity can have only one {type(each).__name__}")
        given[type(each)] = {f.name: getattr(each, f.name) for f in fields_of(type(each))}
    return given


def _with_name(fields: Mapping[str, Any], name: str) -> dict[str, Any]:
    return {**fields, "Named.name": name} if name else dict(fields)


def _design_of(child: object) -> Design:
    if not isinstance(child, Prefab | str):
        raise WorldError(f"a prefab's child is a tw.Prefab or the name of one, not {child!r}")
    return child.design if isinstance(child, Prefab) else Design(child)
