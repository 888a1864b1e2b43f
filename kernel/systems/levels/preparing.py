"""From a level's name to all that activating it needs. None of this touches a world."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, get_type_hints

from tickwork.content.worlds.document import Document
from tickwork.kernel.errors import Refusal, WorldError
from tickwork.kernel.plain import pack, unpack
from tickwork.kernel.systems.levels import sources
from tickwork.kernel.systems.levels.active import LevelAsked
from tickwork.kernel.systems.levels.code import Level, Request, code_of
from tickwork.kernel.systems.routines import Routine
from tickwork.kernel.systems.worlds import api as worlds
from tickwork.messages.errors import ContentError, suggest

# Enough to go back and forth between rooms, and to make such ticks again.
_PLANS_KEPT = 4


class LevelFailure(ContentError):
    """`reason` is that of the event."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


@dataclass(frozen=True)
class Prepared:
    level: Level
    plan: worlds.Plan
    # The entities' ids in the file, packed.
    labels: bytes
    # What the game's own functions returned: by its class, and by their annotations.
    made: Mapping[Any, object]


def names(game: Any) -> list[str]:
    content = game.content
    return sorted(
        {*sources.own_paths(content), *sources.given_names(content), *code_of(game).builders}
    )


def make_ready(game: Any) -> None:
    """On the game's own thread, before another prepares a level."""
    worlds.names(game)


def key_of(game: Any, asked: LevelAsked, seed: int) -> object:
    """Requests with equal keys are prepared alike."""
    return asked.name, sources.level_hash(game.content, asked.name), asked.args, seed


def prepared_for(game: Any, asked: LevelAsked, seed: int) -> Prepared:
    """What was prepared ahead serves once, as the game may change what its functions made."""
    desk = code_of(game).desk
    ahead, desk.ahead = desk.ahead, None
    if ahead and ahead[0] == key_of(game, asked, seed):
        return ahead[1]()
    return prepare(game, Request(asked.name, seed, unpack(asked.args)))


def prepare(game: Any, request: Request, place: str = "") -> Prepared:
    """Raises `LevelFailure`. Any other error is a mistake in the game's code."""
    try:
        plan, labels = plan_for(game, request, place)
    except LevelFailure:
        raise
    except Refusal as refusal:
        raise _refused(place, refusal) from None
    except ContentError as error:
        raise LevelFailure("invalid", str(error)) from None
    level = Level(request.name, request.seed, request.args, plan.document)
    made: dict[Any, object] = {}
    for hook in code_of(game).hooks["prepare"]:
        try:
            result = _call(hook, level)
        except (Refusal, ContentError) as refusal:
            raise _refused(place, refusal) from None
        made[type(result)] = made[get_type_hints(hook.function).get("return")] = result
    return Prepared(level, plan, labels, made)


def plan_for(game: Any, request: Request, place: str = "") -> tuple[worlds.Plan, bytes]:
    code, name = code_of(game), request.name
    path = sources.level_path(game.content, name)
    if name in code.builders and not sources.is_given(path or ""):
        builder = code.builders[name]
        return _labelled(worlds.prepare(game, _built(builder, request), builder.name))
    if path is None:
        remedy = suggest(name, names(game))
        raise LevelFailure("missing", f"the game has no such level. {remedy}".strip())
    key = game.content.hashes[path]
    if (found := code.desk.plans.get(key)) is None:
        shown = f"{name}{sources.SUFFIX}" if sources.is_given(path) else game.content.place(path)
        plan = worlds.prepare(game, game.content.read(path), place or str(shown))
        found = keep_plan(game, key, plan)
    return found


def keep_plan(game: Any, file_hash: str, plan: worlds.Plan) -> tuple[worlds.Plan, bytes]:
    desk, found = code_of(game).desk, _labelled(plan)
    # A new mapping, since another thread may be reading the old one.
    desk.plans = dict([*desk.plans.items(), (file_hash, found)][-_PLANS_KEPT:])
    return found


def _labelled(plan: worlds.Plan) -> tuple[worlds.Plan, bytes]:
    return plan, pack([record.id for record in plan.document.entities])


def _built(builder: Routine, request: Request) -> Document:
    document = _call(builder, request)
    if not isinstance(document, Document):
        raise WorldError(
            f"{builder.name} builds the level {request.name!r}, so it must return a "
            f"tw.worlds.Document, not {repr(document)[:80]}"
        )
    return document


def _call(routine: Routine, request: Request) -> object:
    try:
        return routine.function(request)
    except Exception as error:
        error.add_note(f"in {routine.name}, which prepares the level {request.name!r}")
        raise


def _refused(place: str, cause: Exception) -> LevelFailure:
    said = str(cause) or "the game refuses it"
    return LevelFailure("refused", f"{place}: {said}" if place else said)
