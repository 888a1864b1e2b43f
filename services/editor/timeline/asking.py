"""Questions about the run's past, and their answers in words."""

from typing import Any

import msgspec

from tickwork.messages import history
from tickwork.messages.history import Cause, Write
from tickwork.messages.orders import Ref
from tickwork.messages.protocol import Recall
from tickwork.services.editor.bench import Bench

_JUMPS = {
    "start": "the start",
    "load": "a load",
    "reload": "a reload",
    "restart": "a restart",
    "resume": "a resumed run",
    "rewind": "a rewind",
    "edit": "an edit",
}
_GIVERS = {"script": "the Lua script", "editor": "the editor", "host": "the host", "": "the host"}
_DONE = {"added": "Component added", "removed": "Component removed"}


def recall(bench: Bench, request: history.AnyRequest) -> Any:
    return msgspec.convert(bench.ask(Recall(request)), history.answer_type(request))


def jump_words(reason: str) -> str:
    return _JUMPS.get(reason, f"a jump ({reason})")


def entity_words(entity: int) -> str:
    return f"entity {entity & 0xFFFFFFFF}v{entity >> 32}"


def value_words(value: Any) -> str:
    if isinstance(value, Ref):
        return entity_words(value.id)
    if isinstance(value, list):
        return f"[{', '.join(map(value_words, value))}]"
    if isinstance(value, float):
        return f"{value:.8g}"
    return "none" if value is None else repr(value)


def cause_words(cause: Cause) -> str:
    if cause.kind == "jump":
        return jump_words(cause.name)
    if cause.kind == "order":
        handled = f" (carried out by {cause.handler})" if cause.handler else ""
        return f"an order from {_GIVERS.get(cause.by, cause.by)}: {cause.text}{handled}"
    if cause.kind == "built_in":
        return "the engine" if cause.name == "engine" else f"the built-in system {cause.name}"
    return f"the system {cause.name}"


def write_words(write: Write) -> str:
    done = _DONE.get(write.what, write.what.capitalize())
    if write.what == "set":
        done = f"Set to {value_words(write.value)}"
    return f"{done} by {cause_words(write.cause)}"
