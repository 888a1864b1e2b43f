"""What a script asks about levels."""

from typing import Any

from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.levels import api
from tickwork.kernel.systems.levels.asking import check_delay, check_request
from tickwork.kernel.systems.levels.code import code_of
from tickwork.kernel.world import World
from tickwork.messages.errors import ContentError


def _state(world: World) -> dict[str, Any]:
    known = {"current": api.current(world), "pending": api.pending(world)}
    return {key: name for key, name in known.items() if name} | {"args": api.arguments(world)}


def _vet(world: World, delay: float = 0, name: str | None = None) -> None:
    """Raises what would have the order refused, so that a script hears of it at its line."""
    code_of(world.blueprint)
    check_delay(delay) if name is None else check_request(name, delay)


def _records(world: World, component: str | None = None) -> list[dict[str, Any]]:
    try:
        document = api.document(world)
    except ContentError as error:
        raise WorldError(str(error)) from None
    records = document.entities if component is None else document.having(component)
    return [{"id": r.id, "name": r.name, "components": _whole(r.components)} for r in records]


def _whole(components: dict[str, Any]) -> dict[str, Any]:
    """With the defaults that the file leaves out, so that spelling them out changes nothing."""
    return {name: {**fields.DEFAULTS, **fields} for name, fields in components.items()}


ANSWERS = {
    "state": _state,
    "vet": _vet,
    "names": api.names,
    "entity": api.entity,
    "records": _records,
}
