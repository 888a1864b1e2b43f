"""What the engine's own components ask of a file, so that it fails there and not in a tick."""

from collections.abc import Callable
from functools import partial
from typing import Any
from weakref import proxy

from tickwork.content.files import Content
from tickwork.content.reading import Flaw
from tickwork.content.worlds.document import Document, Problem, Record
from tickwork.content.worlds.reading import Check
from tickwork.kernel.blueprint import Blueprint
from tickwork.kernel.systems.animation.components import Animator
from tickwork.kernel.systems.components import Sprite
from tickwork.kernel.systems.family.components import DEPTH_MAX, Child
from tickwork.kernel.systems.particles import Emitter
from tickwork.kernel.systems.worlds.schema import Schema
from tickwork.messages.errors import suggest


def checks_of(blueprint: Blueprint, content: Content) -> Callable[[Schema], list[Check]]:
    images = partial(_check_images, content)
    checks: dict[type, Any] = {
        Sprite: images,
        Emitter: images,
        Animator: partial(_check_clips, proxy(blueprint)),
        Child: _check_parents,
    }
    has_physics = bool(getattr(blueprint, "physics_settings", None))

    def of_schema(schema: Schema) -> list[Check]:
        parts = ((name, part.type) for name, part in schema.parts.items() if part.spawned)
        found: list[Check] = [partial(checks[kind], name) for name, kind in parts if kind in checks]
        if has_physics:
            from tickwork.kernel.systems.worlds.physical import check_physics  # only its users pay

            found.append(partial(check_physics, schema))
        return found

    return of_schema


def _written(document: Document, component: str, field: str) -> dict[str, Record]:
    """Each value, to an entity that has it."""
    found = reversed(document.having(component))
    return {value: each for each in found if (value := each.components[component].get(field))}


def _check_images(content: Content, name: str, document: Document) -> None:
    if images := _written(document, name, "image"):
        from tickwork.content.animations.library import Pictures  # it loads Pillow

        content.pin_assets()
        pictures = Pictures(content)
        for image, record in images.items():
            try:
                pictures.check(image)
            except Flaw as flaw:
                raise Problem(str(flaw), record, name, "image") from None


def _check_clips(blueprint: Blueprint, name: str, document: Document) -> None:
    if clips := _written(document, name, "clip"):
        from tickwork.content.animations.library import callable_names  # it loads Pillow

        known = callable_names(getattr(blueprint, "clips", dict)())
        for clip, record in clips.items():
            if clip not in known:
                message = f"there is no clip {clip[:200]!r}. {suggest(clip, known)}"
                raise Problem(message, record, name, "clip")


def _check_parents(name: str, document: Document) -> None:
    children = {record.id: record for record in document.having(name)}
    depths: dict[str | None, int] = {}
    for record in children.values():
        line: dict[str, None] = {}
        id = record.id
        while id in children and id not in depths:
            if id in line:
                message = "it would be its own ancestor. Take one parent away."
                raise Problem(message, children[id], name, "parent")
            line[id] = None
            id = children[id].components[name].get("parent", "")
        depths.update((each, n) for n, each in enumerate(reversed(line), depths.get(id, 0) + 1))
        if depths[record.id] > DEPTH_MAX:
            message = f"it has over {DEPTH_MAX} ancestors. Give it a parent nearer the top."
            raise Problem(message, record, name, "parent")
