"""From designs that extend and contain one another to a plain list of entities."""

import posixpath
from collections.abc import Callable, Iterator
from dataclasses import MISSING
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from tickwork.kernel.blueprint import Blueprint
from tickwork.kernel.component import Component, fields_of
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.components import Pos
from tickwork.kernel.systems.family.components import Child, Named
from tickwork.kernel.systems.family.frames import some
from tickwork.kernel.systems.family.showing import MOVERS
from tickwork.kernel.systems.physics.character import Character
from tickwork.kernel.systems.physics.components import Body, Collider, Joint
from tickwork.kernel.systems.prefabs.prefab import Design, Given, Link
from tickwork.kernel.systems.spatial.bodies import Mount, Orbit, Walker
from tickwork.kernel.systems.spatial.transforms import Transform
from tickwork.messages.errors import suggest

ENTITIES_MAX = 16_384
# Of children within children, and of prefabs that extend or contain others.
DEPTH_MAX = 64


class Tree(NamedTuple):
    """Never changed, so variants share what they have in common."""

    components: Given
    children: dict[str, "Tree"]
    size: int = 1
    depth: int = 0


class Own(NamedTuple):
    """Stands for the part with this index."""

    part: int


class Part(NamedTuple):
    """One entity of a prefab, with every field. The root's path is empty, and its parent -1."""

    path: str
    parent: int
    components: Given
    # Whether it is alone, with no link and no `Child`, so that only its `Pos` depends on the spawn.
    is_simple: bool = False


class PlacedError(WorldError):
    """Its message begins with the file and place."""


class Expander:
    def __init__(self, blueprint: Blueprint, named: Callable[[str], Design]) -> None:
        self._blueprint, self._named = blueprint, named
        self._trees: WeakKeyDictionary[Design, Tree] = WeakKeyDictionary()

    def tree(self, design: Design, trail: tuple[Design, ...] = ()) -> Tree:
        if design not in self._trees:
            self._trees[design] = self.changed(design, None, trail)
        return self._trees[design]

    def changed(self, design: Design, base: Tree | None, trail: tuple[Design, ...] = ()) -> Tree:
        try:
            if len(trail) > 2 * DEPTH_MAX:
                raise WorldError(too_deep())
            trail = (*trail, design)
            return self._apply(design, base or self._base(design, trail), trail)
        except WorldError as error:
            if isinstance(error, PlacedError) or not design.place:
                raise
            raise PlacedError(f"{design.place}: {error}") from None

    def _base(self, design: Design, trail: tuple[Design, ...]) -> Tree:
        if design.base is None:
            return Tree({}, {})
        base = self._named(design.base) if isinstance(design.base, str) else design.base
        if base in trail:
            loop = [each.base for each in trail[trail.index(base) :] if isinstance(each.base, str)]
            names = " -> ".join([loop[-1], *loop])
            raise WorldError(f"a prefab cannot extend or contain itself: {names}. Break the loop.")
        return self.tree(base, trail)

    def _apply(self, design: Design, base: Tree, trail: tuple[Design, ...]) -> Tree:
        components, children = dict(base.components), dict(base.children)
        for each in design.without:
            among: dict[Any, Any] = children if isinstance(each, str) else components
            if among.pop(each, None) is None:
                name, *known = (str(getattr(key, "__name__", key)) for key in (each, *among))
                raise WorldError(f"it inherits no {name!r} to drop. {suggest(name, known)}")
        for kind, values in design.components.items():
            components[kind] = components.get(kind, {}) | values
        for name, child in design.children.items():
            if not isinstance(name, str) or name in ("", ".", "..") or "/" in name:
                raise WorldError(f"a child cannot be named {name!r}. Use a word, with no slash.")
            if child.amends and child.base is None and name in children:
                children[name] = self.changed(child, children[name], trail)
            else:
                children[name] = self.tree(child, trail)
        tree = Tree(components, children)
        for path, value in design.fields.items():
            *names, key = str(path).split("/")
            tree = self._with_field(tree, names, key, value)
        size = 1 + sum(child.size for child in children.values())
        if size > ENTITIES_MAX:
            raise WorldError(f"it has {size:,} entities, and may have {ENTITIES_MAX:,}. Split it.")
        if (depth := max((child.depth + 1 for child in children.values()), default=0)) > DEPTH_MAX:
            raise WorldError(too_deep())
        return tree._replace(size=size, depth=depth)

    def _with_field(self, tree: Tree, names: list[str], key: str, value: Any) -> Tree:
        if names:
            if names[0] not in tree.children:
                raise WorldError(
                    f"it has no child {names[0]!r}. {suggest(names[0], tree.children)}"
                )
            child = self._with_field(tree.children[names[0]], names[1:], key, value)
            return tree._replace(children=tree.children | {names[0]: child})
        component, dot, name = key.partition(".")
        if not dot:
            raise WorldError(f"{key!r} does not name a field. Write it as in 'Sprite.color'.")
        kind = next((each for each in tree.components if each.__name__ == component), None)
        kind = kind or self._blueprint.type_named(component, Component)
        fields = {field.name: field for field in fields_of(kind)}
        if name not in fields:
            raise WorldError(f"{component} has no field {name!r}. {suggest(name, fields)}")
        if fields[name].codec.kind == "entity" and isinstance(value, str):
            value = Link(value)
        changed = {kind: tree.components.get(kind, {}) | {name: value}}
        return tree._replace(components=tree.components | changed)


def too_deep() -> str:
    return f"prefabs and their children may be nested {DEPTH_MAX} deep. Flatten some."


def flatten(tree: Tree) -> list[Part]:
    """Parents come first. Each gains what it needs as a part, and its links become indices."""
    parts: list[Part] = []
    waiting = [("", -1, tree)]
    for path, parent, each in waiting:
        inner = (posixpath.join(path, name) for name in each.children)
        waiting += zip(
            inner, [len(parts)] * len(each.children), each.children.values(), strict=True
        )
        components = _as_part(each.components, path, parent)
        if path and Transform in parts[parent].components:
            components = _mounted(components, parent)
        parts.append(Part(path, parent, components))
    indices = {part.path: index for index, part in enumerate(parts)}
    for part in parts:
        try:
            for kind, given in part.components.items():
                part.components[kind] = dict(_completed(kind, given, part.path, indices))
            _check_physics(part, parts)
        except WorldError as error:
            raise WorldError(f"child {part.path!r}: {error}" if part.path else str(error)) from None
    return [parts[0]._replace(is_simple=_is_simple(parts[0]))] if len(parts) == 1 else parts


def _is_simple(part: Part) -> bool:
    return Child not in part.components and not any(
        values[field.name] is not None
        for kind, values in part.components.items()
        for field in fields_of(kind)
        if field.codec.kind == "entity"
    )


def _as_part(components: Given, path: str, parent: int) -> Given:
    components = {Pos: {}} | components
    if path:
        components[Child] = components.get(Child, {}) | {"parent": Own(parent)}
        components[Named] = {"name": posixpath.basename(path)}
    if Child in components and not MOVERS.isdisjoint(components):
        components[Child] = components[Child] | {"loose": True}
    return components


def _mounted(components: Given, parent: int) -> Given:
    """A child's `Transform` is measured from its parent's, unless something else places it."""
    if Transform not in components or Walker in components or Orbit in components:
        return components
    offset = components[Transform] | {"parent": Own(parent)}
    return components | {Mount: offset | components.get(Mount, {})}


def _completed(
    kind: type[Component], given: dict[str, Any], path: str, indices: dict[str, int]
) -> Iterator[tuple[str, Any]]:
    for field in fields_of(kind):
        value = given.get(field.name, field.default)
        if value is MISSING:
            raise WorldError(f"{field.key} has no default, so it must be given")
        if isinstance(value, Link):
            value = _resolved(value, field.key, path, indices)
        elif field.codec.kind == "entity" and field.length and isinstance(value, tuple):
            value = tuple(
                _resolved(each, field.key, path, indices) if isinstance(each, Link) else each
                for each in value
            )
        yield field.name, value


def _resolved(link: Link, key: str, path: str, indices: dict[str, int]) -> Own:
    target = posixpath.normpath(posixpath.join(path, link.path))
    if (index := indices.get("" if target == "." else target)) is None:
        ways = [posixpath.relpath(f"/{each}", f"/{path}") for each in indices]
        raise WorldError(
            f"{key}: from here, {link.path!r} leads to nothing in the prefab. "
            f"{suggest(link.path, ways)}"
        )
    return Own(index)


def _check_physics(part: Part, parts: list[Part]) -> None:
    joint = part.components.get(Joint, {})
    for end in (each for each in (joint.get("a"), joint.get("b")) if isinstance(each, Own)):
        if not {Body, Collider} & parts[end.part].components.keys() or joint["a"] == joint["b"]:
            raise WorldError("a Joint needs two different ends, each with a Body or a Collider")
    collider, above = part.components.get(Collider), part
    if collider is None or some(collider["sensor"]) or collider["body"]:
        return
    while above.parent >= 0 and not some(above.components[Child]["loose"]):
        above = parts[above.parent]
    if above is not part and Character in above.components:
        raise WorldError("it is solid, and a Character's children can only be sensors")
