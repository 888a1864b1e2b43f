"""`Scene`, and how a game takes its scenes in."""

import copy
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from tickwork.content.assets import asset_paths, map_paths, sheet_paths, sound_paths
from tickwork.hosts.authoring.plugin import Plugin
from tickwork.hosts.authoring.screen import Screen
from tickwork.hosts.outside.kept import Profile
from tickwork.kernel.systems.routines import Function, Routine
from tickwork.kernel.systems.saves.orders import SaveSlots
from tickwork.kernel.systems.scenes import orders, scripted
from tickwork.kernel.systems.scenes.changing import change_scenes
from tickwork.kernel.systems.scenes.code import Hook, S, SceneCode
from tickwork.kernel.systems.scenes.conductor import Conductor, Dispatch, conductor_of
from tickwork.kernel.systems.scenes.stack import TAGS, SceneStack, stack_of
from tickwork.kernel.world import World
from tickwork.messages.drawing import pack_color
from tickwork.messages.errors import ContentError, suggest
from tickwork.messages.scenes import named

if TYPE_CHECKING:
    from tickwork.hosts.authoring.game import Game

Names = str | Sequence[str]
_OFFERED = ("progress", "cover", "color", "direction")


class Scene(SceneCode, Plugin):
    """A part of a game that runs only while it is on the stack, and owns what it makes.

    When it is pushed, `freeze` stops all that is below it, and `opaque` hides that. The assets
    that it names, where `*` stands for any text, are loaded ahead and kept while it lasts.
    """

    def __init__(
        self,
        name: str,
        *,
        freeze: bool = True,
        opaque: bool = False,
        images: Names = (),
        sounds: Names = (),
        maps: Names = (),
        fonts: Names = (),
    ) -> None:
        super().__init__()
        if not (isinstance(name, str) and name):
            raise ContentError(f'a scene needs a name, as in tw.Scene("play"), not {name!r}')
        self.name = self.scene_name = name
        self.freeze, self.opaque = freeze, opaque
        given = {"images": images, "sounds": sounds, "maps": maps, "fonts": fonts}
        for kind, names in given.items():
            if listed := [names] if isinstance(names, str) else list(names):
                self.assets[kind] = [str(each).partition("#")[0] for each in listed]

    def start(self, function: Function) -> Function:
        """The same as `enter`."""
        return self.enter(function)

    def state(self, kind: type[S]) -> type[S]:
        """Declare a state that is reset each time the scene begins."""
        if isinstance(kind, type) and issubclass(kind, Profile):
            raise ContentError(
                f"{kind.__name__} is the user's profile, which the scene {self.name!r} would wipe "
                "each time it began. Keep what is the scene's in a tw.State."
            )
        return super().state(kind)

    def _take(self, plugin: Plugin) -> None:
        """Its functions become this scene's, and its start functions run at each `enter`."""
        super()._take(plugin)
        for start in plugin.starts:
            if all(hook.function is not start.function for hook in self.hooks["enter"]):
                self.enter(start.function)

    def __repr__(self) -> str:
        return f"<scene {self.name!r}>"


class LuaScene(Scene):
    """The options of `scenes/<name>.lua`. A file that has none needs no declaring."""

    language = "lua"

    def __init__(self, name: str, **options: Any) -> None:
        super().__init__(name, **options)
        self.draw(_leave_room)


def _leave_room(world: World, screen: Screen) -> None:
    screen._leave_room(stack_of(world).entries[world.scope.owner].name)


def _with_lua(game: "Game") -> dict[str, Any]:
    """Every scene by name."""
    files = game.lua_files() if game.stacks_lua else {}
    for name, scene in game.scenes.items():
        if name in files and not isinstance(scene, LuaScene):
            raise ContentError(f"{files[name]}: a tw.Scene has this name too. Rename one.")
        if name not in files and isinstance(scene, LuaScene):
            raise ContentError(f"scenes.{name}: there is no such Lua file. {suggest(name, files)}")
    if files and scripted.HoldSceneEnd.NAME not in game.handlers:
        game.declare(scripted.ScriptedEntry)
        game.name_of(SaveSlots)  # in no world until a script asks about a slot
        for handler in scripted.HANDLERS:
            game.order(handler)
    return dict(sorted(({name: LuaScene(name) for name in files} | game.scenes).items()))


def stage(game: "Game") -> None:
    """Give the game what its scenes have now, in place of what they had."""
    for known in list(game.scenes.values()):
        game.take_common(known)
    if not (scenes := _with_lua(game)):
        return
    if game.conductor is None:
        game.declare(SceneStack, *TAGS)
        for handler in orders.HANDLERS:
            game.order(handler)
    for scene in scenes.values():
        game.declare(*scene.states)
        _check_assets(game, scene)
    drawn: dict[str, Any] = {"fade": _fade, "wipe": _wipe, **game.transitions}
    transitions = {name: Hook(function) for name, function in drawn.items()}
    game.conductor = Conductor(scenes, _first(game, scenes), transitions)
    for phase, own in game.phases.items():
        game.phases[phase] = _merged(own, {n: s.phases[phase] for n, s in scenes.items()})
    game.phases["commit"].append(_CHANGE)
    game.starts = [*(start for start in game.starts if start is not _CHANGE), _CHANGE]
    game.draws = [*_merged(game.draws, {n: s.draws for n, s in scenes.items()}), _TRANSITION]
    game.waiting = _merged(game.waiting, {n: s.waiting for n, s in scenes.items()})
    game.invariants = _merged(game.invariants, {n: s.invariants for n, s in scenes.items()})
    _route_orders(game, scenes)
    pilots = {"": _own(game.pilot)} | {name: scene.pilot for name, scene in scenes.items()}
    if any(scene.pilot for scene in scenes.values()):
        game.pilot = Dispatch({name: pilot for name, pilot in pilots.items() if pilot})


def _first(game: "Game", scenes: dict[str, Scene]) -> str:
    if not game.stacks_lua and game.scene in game.lua_files():
        return ""
    if game.scene and game.scene not in scenes:
        remedy = suggest(game.scene, scenes)
        raise ContentError(f"scene: the game has no scene {game.scene!r} to start in. {remedy}")
    return game.scene


def _files(game: "Game") -> dict[str, str]:
    game.content.pin_assets()
    return game.content.hashes


def _merged(own: list[Routine], by_scene: dict[str, list[Routine]]) -> list[Routine]:
    """Copies, since several scenes may use one plug-in."""
    merged = [each for each in own if not each.scene and each not in (_CHANGE, _TRANSITION)]
    for name, routines in by_scene.items():
        for routine in map(copy.copy, routines):
            routine.scene, routine.name = name, f"{name}.{routine.name}"
            merged.append(routine)
    return merged


def _route_orders(game: "Game", scenes: dict[str, Scene]) -> None:
    kinds, routes = {}, dict[str, dict[str, Routine]]()
    for owner, plugin in {"": game, **scenes}.items():
        for name, (kind, handler) in plugin.handlers.items():
            if (own := _own(handler)) and not name.startswith("tw:"):
                kinds[name], routes.setdefault(name, {})[owner] = kind, own
    game.handlers |= {name: (kinds[name], Dispatch(routes[name], name)) for name in routes}


def _own(routine: Routine | None) -> Routine | None:
    return routine.handlers.get("") if isinstance(routine, Dispatch) else routine


def _check_assets(game: "Game", scene: Scene) -> None:
    for kind, patterns in scene.assets.items():
        files = _files(game)
        known = map_paths(files) if kind == "maps" else asset_paths(files, kind)
        known = sound_paths(files) if kind == "sounds" else known
        known |= sheet_paths(files) if kind == "images" else {}
        for pattern in patterns:
            if not named(known, [pattern]):
                raise ContentError(
                    f"the scene {scene.name!r}: {kind}/ has nothing named {pattern!r}. "
                    f"{suggest(pattern, known)}"
                )


def _draw_transition(world: World, screen: Screen) -> None:
    stack = stack_of(world)
    if not (transition := stack.transition):
        return
    known, ticks = conductor_of(world).transitions, stack.transition_ticks
    # A save may be in the middle of one that the game has since lost.
    draw: Hook = known.get(transition.name) or known["fade"]
    if unknown := [name for name in draw.names(world, [Screen]) if name not in _OFFERED]:
        raise ContentError(f"{draw.name}: a transition is given no {unknown[0]!r}. "
                           f"{suggest(unknown[0], _OFFERED)}")  # fmt: skip
    shares = ticks / (2 * transition.half_ticks), transition.cover(ticks)
    values = (*shares, pack_color(transition.color), transition.direction)
    given: dict[Any, object] = dict(zip(_OFFERED, values, strict=True))
    screen.over_menus()
    draw.call(world, given | {Screen: screen})


def _fade(screen: Screen, cover: float, color: int) -> None:
    screen.rect((0, 0), (screen.width, screen.height), color & ~255 | round(cover * (color & 255)))


def _wipe(screen: Screen, progress: float, color: int, direction: str) -> None:
    shift = (2 * progress - 1) * (1 if direction in ("right", "down") else -1)
    at = (shift * screen.width, 0) if direction in ("right", "left") else (0, shift * screen.height)
    screen.rect(at, (screen.width, screen.height), color)


_CHANGE, _TRANSITION = Routine(change_scenes, commits_first=True), Routine(_draw_transition)
_TRANSITION.always = True
