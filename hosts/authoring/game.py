"""`Game`: what a game's author declares."""

import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar, cast, get_args

from msgspec.structs import replace

from tickwork.content.assets import asset_paths, lua_paths, rules_paths, sheet_paths
from tickwork.content.physics import PhysicsSettings
from tickwork.hosts.authoring.controlled import Controlled
from tickwork.hosts.authoring.discovery import declare_found
from tickwork.hosts.authoring.own_files import content_of
from tickwork.hosts.authoring.plugin import Plugin
from tickwork.hosts.authoring.scheduled import Phase
from tickwork.hosts.authoring.screen import Screen, Viewer
from tickwork.hosts.authoring.standard import standard
from tickwork.hosts.guard.guard import Guard, is_on_by_default
from tickwork.hosts.levels.declaring import stage_levels
from tickwork.hosts.net.declaring import Networked
from tickwork.hosts.ticking.piloting import Scripted, pilot_orders
from tickwork.kernel.component import Component, State
from tickwork.kernel.systems.animation.components import Animator
from tickwork.kernel.systems.built_in import HANDLERS, OPTIONAL, built_in_systems
from tickwork.kernel.systems.compiling.ahead import compile_ahead
from tickwork.kernel.systems.components import BUILT_IN
from tickwork.kernel.systems.grids.held import NamedGrids
from tickwork.kernel.systems.looking import reading
from tickwork.kernel.systems.net.roster import seat_count
from tickwork.kernel.systems.routines import Routine
from tickwork.kernel.systems.typed.describing import describe_component
from tickwork.kernel.world import World
from tickwork.messages.compute import Job, Result
from tickwork.messages.documents import convert
from tickwork.messages.drawing import ColorLike, pack_color
from tickwork.messages.errors import ContentError
from tickwork.messages.game import FieldInfo, GameInfo, Scaling
from tickwork.messages.keys import known
from tickwork.messages.menus import Edits
from tickwork.messages.orders import Order

if TYPE_CHECKING:
    from tickwork.content.animations.clips import Clip
    from tickwork.content.rules.catalog import Catalog
    from tickwork.hosts.authoring.scenes import Scene

T = TypeVar("T")
PLAYERS_MAX = 256
SIZE_MAX = 8192
AUTOPILOT = "autopilot"
_LAST = Routine(built_in_systems, commits_first=True)


class Game(Plugin, Controlled, Networked):
    """`size` is the picture's, in world units. `scene` is the first: a `tw.Scene`, or a name.

    A name is that of a `tw.Scene`, or of a Lua file under scenes/.

    Saves carry `name` and `version`. Raise the version when old saves need a migration.
    """

    def __init__(
        self,
        name: str,
        size: tuple[int, int] = (640, 360),
        players: int = 1,
        background: ColorLike = "black",
        pixel_art: bool = True,
        scene: "Scene | str" = "",
        version: int = 1,
        scaling: Scaling = "letterbox",
        y_sort: Sequence[int] = (),
        guard: bool = True,
    ) -> None:
        super().__init__()
        self.guard = guard and is_on_by_default()
        if not 1 <= players <= PLAYERS_MAX:
            raise ContentError(f"players must be from 1 to {PLAYERS_MAX}, not {players}")
        if len(size) != 2 or not all(type(side) is int and 0 < side <= SIZE_MAX for side in size):
            raise ContentError(f"size must be two whole numbers from 1 to {SIZE_MAX}, not {size}")
        if isinstance(scene, Plugin):
            self.use(scene)
        self.name, self.size, self.players = name, size, players
        self.scene = scene.scene_name if isinstance(scene, Plugin) else scene
        if type(version) is not int or not 0 < version < 2**31:
            raise ContentError(f"version must be a whole number from 1 up, not {version!r}")
        self.pixel_art, self.version = pixel_art, version
        try:
            self.background = pack_color(background)
        except ValueError as error:
            raise ContentError(f"background: {error}") from None
        self.scaling = cast(Scaling, known(scaling, get_args(Scaling), "scaling"))
        self.y_sort = list(y_sort)
        if not all(type(layer) is int and abs(layer) < 2**15 for layer in self.y_sort):
            raise ContentError(f"y_sort lists layers, which are whole numbers, not {y_sort!r}")
        file = self.namespaces[0].get("__file__")
        # The file that makes this game, if any: a notebook has none.
        self.file = Path(file).absolute() if file and Path(file).is_file() else None
        self.content = content_of(self.namespaces[0])
        self.content.game_name = name
        self._clips: tuple[object, Mapping[str, Clip]] = (None, {})
        self.physics_settings: PhysicsSettings | None = None
        self._physics: list[Routine] = []
        # What its rules compile to, if it has any, and those that its Python gives.
        self.catalog: Catalog | None = None
        self.rule_texts: dict[str, str] = {}
        # False only to make ticks again that were recorded with Lua's scenes off the stack.
        self.stacks_lua = True
        self._has_kernels = False
        standard(self)
        self.declare(*BUILT_IN)
        self._guard = Guard(self)
        self.name_of(NamedGrids)  # known to saves, and in no world until it is used
        for handler in HANDLERS:
            self.order(handler)

    @property
    def lua_scene(self) -> str:
        """The first scene if it is a Lua file, or else any that is, or nothing."""
        if self.scene and self.scene not in self.scenes | self.lua_files():
            self._discover()
        if self.scene and self.scene not in self.scenes:
            return self.scene
        others = self.lua_files() if self.scenes and self.stacks_lua else {}
        return self.scene if self.scene in others else min(others, default="")

    @property
    def rules_take_turns(self) -> bool:
        """Whether its rules have a `waits` clause."""
        return self.catalog is not None and self.catalog.waits >= 0

    @property
    def takes_turns(self) -> bool:
        """Whether its world ever waits for an order, in place of ticking."""
        return bool(self.waiting) or self.rules_take_turns

    def lua_files(self) -> dict[str, str]:
        """Each Lua scene's name, to its path."""
        self.content.pin_assets()
        return lua_paths(self.content.hashes, "scenes")

    def physics(
        self,
        gravity: float | tuple[float, float] | None = None,
        meter: float = 32,
        substeps: int = 4,
        sleep: bool = True,
        predicted: bool = False,
    ) -> None:
        """Move each `tw.Body`, at the end of the motion phase. `meter` is the units to a metre.

        With `predicted`, a client under server authority steps the bodies that are shared with it.
        """
        from tickwork.kernel.systems.physics import character, components, map_parts, system

        if isinstance(gravity, int | float):
            gravity = (0, gravity)
        given = {"gravity": gravity, "meter": meter, "substeps": substeps, "sleep": sleep}
        self.physics_settings = convert(given, PhysicsSettings, "game.physics")
        self.declare(*components.COMPONENTS, character.Character, map_parts.MapPart)
        self._physics = self._physics or [Routine(system.physics)]
        self._physics[0].predicted = predicted

    def rules(self, text: str, name: str = "") -> None:
        """Rules beside those in rules/, for a game in one file. Messages call them `name`."""
        self.rule_texts[name or f"<rules {len(self.rule_texts) + 1}>"] = text

    def uses_kernels(self) -> bool:
        """Whether one of its modules has a `tw.Kernel`, or its scripts have files to load."""
        self._discover()
        return self._has_kernels or bool(self._kernel_files())

    def _kernel_files(self) -> dict[str, str]:
        """None without a game.toml: a one-file game may lie beside anyone's CUDA."""
        self.content.pin_assets()
        return asset_paths(self.content.hashes, "kernels") if self.content.has("game.toml") else {}

    @staticmethod
    def run_jobs(jobs: Sequence[Job]) -> list[Result]:
        """In this process, as a world does when no compute service brings it what is due."""
        from tickwork.services.compute.engine import Engine

        return Engine().results(jobs)

    def world(self, seed: int = 0, **options: Any) -> World:
        """A new world of this game, with no process, window or Lua."""
        self._discover()
        if self._physics:  # now, so that no tick waits for the compiler
            from tickwork.kernel.systems.physics.system import load

            load()
        if self.catalog:
            from tickwork.kernel.systems.rules import machine

            machine.load()
        compile_ahead(self.content, self.namespaces)
        return self._guard.world(lambda: World(self, seed, **options))

    def save(self, world: World, path: str | Path) -> None:
        """Write a world to a file, which is on the disk when this returns."""
        from tickwork.hosts.saves import files, save

        files.write_save(Path(path), save.Save.of(self, world.snapshot(), world.hash()).encode())

    def load(self, path: str | Path) -> World:
        """A new world from a save of this game, or of an earlier version of it."""
        from tickwork.hosts.saves import files, fitting, save

        return fitting.world_from(save.Save.decode(files.read_file(Path(path)), path), self, path)

    def screen(
        self,
        world: World,
        player: int = 0,
        paused: bool = False,
        size: tuple[float, float] | None = None,
        edits: Edits | None = None,
        viewer: Viewer | None = None,
    ) -> Screen:
        """What the draw functions show `player`, on a picture of the game's size or of `size`."""
        draw = partial(self._drawn, world, player, paused, size, edits, viewer)
        return self._guard.drawing(draw, world)

    def _drawn(
        self,
        world: World,
        player: int,
        paused: bool,
        size: tuple[float, float] | None,
        edits: Edits | None,
        viewer: Viewer | None,
    ) -> Screen:
        screen = Screen(size or self.size, player, paused, self.content, world, edits, viewer)
        if self.draws:
            with reading(world):
                for draw in self.shown(world):
                    draw.call(world, {Screen: screen, **self.settings_by_type()})
        return screen

    def autopilot_orders(
        self, world: World, scripted: Scripted | None = None, only: int | None = None
    ) -> list[Order]:
        """The orders that bring every player's controls, or one's, to where the autopilot wants."""
        return self.deciding(partial(self._piloted, world, scripted, only), world)

    def deciding(self, call: Callable[[], T], world: World) -> T:
        """Run code of the game's that must depend on the world alone, between ticks."""
        return self._guard.deciding(call, world)

    def _piloted(self, world: World, scripted: Scripted | None, only: int | None) -> list[Order]:
        if self.pilot is None:
            raise self.no_autopilot()
        orders: list[Order] = []
        players = range(seat_count(world)) if only is None else [only]
        with self.default_settings():
            with reading(world):
                wishes = [world.run(self.pilot, {int: player}) or {} for player in players]
            for player, wanted in zip(players, wishes, strict=True):
                orders += pilot_orders(world, player, wanted, AUTOPILOT, scripted)
        return orders

    def no_autopilot(self) -> ContentError:
        return ContentError(
            f"{self.name} has no autopilot. Leave out --autopilot and play it yourself, or write "
            "one: with @game.autopilot (for a folder, on a tw.Plugin in one of its `systems`), "
            "or as a Lua scene's `autopilot` function."
        )

    def clips(self) -> Mapping[str, "Clip"]:
        """Every animation by name: the sheets' tags, `animations/` and those declared here."""
        made_from = (self.content, len(self.declared_clips))
        if self._clips[0] != made_from:
            self.content.pin_assets()
            files, clips = self.content.hashes, {}
            declared = [*self.declared_clips, *self._lua_clips()]
            if declared or sheet_paths(files) or asset_paths(files, "animations"):
                from tickwork.content.animations.library import read_clips
                from tickwork.kernel.systems.animation.catalog import ComponentFields

                self._discover()
                clips = read_clips(self.content, declared, ComponentFields(self))
            self._clips = made_from, clips
        return self._clips[1]

    def _lua_clips(self) -> list[Any]:
        if not self.lua_scene:
            return []
        from tickwork.hosts.authoring.lua_clips import lua_clips, may_define_clips

        if not may_define_clips(self.content):
            return []
        self._discover()
        return list(lua_clips(self.content, self._described({})))

    def info(self) -> GameInfo:
        self._discover()
        self.check_net_scene()
        self.content.pin_assets()
        if self.declared_prefabs or asset_paths(self.content.hashes, "prefabs"):
            from tickwork.kernel.systems.prefabs.library import check_prefabs

            check_prefabs(self)
        for file in self._kernel_files():
            from tickwork.kernel.systems.compute.programs import from_file

            from_file(self.content, file).kernels()
        return self._described(self.clips())

    def _described(self, clips: Mapping[str, "Clip"]) -> GameInfo:
        return GameInfo(
            name=self.name,
            size=self.size,
            background=self.background,
            pixel_art=self.pixel_art,
            players=self.players,
            scaling=self.scaling,
            y_sort=self.y_sort,
            takes_turns=self.takes_turns,
            **self.control_info(),
            **self.outward_info(),
            scene=self.lua_scene,
            components=self._components_info(clips),
            built_in=[name for name, kind in self.types.items() if kind in (*BUILT_IN, *OPTIONAL)],
            states=list(self.named(State)),
            files=dict(self.content.hashes),
        )

    def run(self, arguments: Sequence[str] | None = None) -> NoReturn:
        """Play, with the flags of `tickwork run` from the command line or `arguments`, and exit."""
        from tickwork.hosts.supervision.from_script import run_from_script

        run_from_script(self, sys.argv[1:] if arguments is None else arguments)

    def _components_info(self, clips: Mapping[str, "Clip"]) -> dict[str, dict[str, FieldInfo]]:
        kinds = self.named(Component)
        components = {name: describe_component(kind) for name, kind in kinds.items()}
        if clips and self.types.get("Animator") is Animator:
            from tickwork.content.animations.library import callable_names

            fields, names = components["Animator"], sorted(callable_names(clips))
            components["Animator"] = fields | {"clip": replace(fields["clip"], choices=names)}
        return components

    def _discover(self) -> None:
        """Declare what its modules define, and stage its scenes, levels and rules."""
        self._has_kernels |= declare_found(self)
        if self.scene or self.scenes:
            from tickwork.hosts.authoring.scenes import stage

            stage(self)
        stage_levels(self)
        if self.content.has_top_folder("rules"):
            self.content.pin_assets()
        if self.rule_texts or rules_paths(self.content.hashes):
            from tickwork.hosts.authoring.ruled import stage_rules  # only its users pay

            stage_rules(self)
        ends: dict[Phase, list[Routine]] = {"motion": self._physics, "commit": [_LAST]}
        for phase, last in ends.items():
            self.phases[phase] = [each for each in self.phases[phase] if each not in last] + last
