"""Tickwork: a game runtime whose world is a pure function of content, seed and orders.

This is the front door, and docs/python-api.md lists what is behind it. To export a name, import it
below and add it to `__all__`. Only type checkers run those imports. At run time each is read from
this file and made on first use, so that a service never loads the kernel.
"""

import sys
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tickwork.hosts.authoring.compute_kernel import Kernel
    from tickwork.hosts.authoring.game import Game
    from tickwork.hosts.authoring.loading import load
    from tickwork.hosts.authoring.own_files import data
    from tickwork.hosts.authoring.plugin import Plugin
    from tickwork.hosts.authoring.scenes import LuaScene, Scene
    from tickwork.hosts.authoring.screen import Screen
    from tickwork.hosts.authoring.standard import World
    from tickwork.hosts.batches.batch import batch
    from tickwork.hosts.guard.guard import unguarded
    from tickwork.hosts.gym.env import Env as Env  # not in `__all__`: it needs an extra
    from tickwork.hosts.kit import api as kit
    from tickwork.hosts.menus.builder import Menu
    from tickwork.hosts.outside.kept import Profile, Settings
    from tickwork.hosts.outside.link import Link, Receipt
    from tickwork.hosts.playtest.netplaytest import NetPlaytest
    from tickwork.hosts.playtest.playtest import Playtest
    from tickwork.hosts.saves.editing import SavedWorld
    from tickwork.kernel.columns import Columns, Read
    from tickwork.kernel.component import Component, State
    from tickwork.kernel.declared import Event, Order
    from tickwork.kernel.entity import Entities, Entity
    from tickwork.kernel.errors import (
        DesyncError,
        ExpiredView,
        ForeignEntity,
        Refusal,
        StaleEntity,
        WorldError,
    )
    from tickwork.kernel.fields import Color, Name, f32, i8, i16, i32, u8, u16, u32
    from tickwork.kernel.snapshot import Snapshot
    from tickwork.kernel.systems import audio, controls
    from tickwork.kernel.systems.animation import api as animation
    from tickwork.kernel.systems.animation.components import Animator, Easing, Tween, TweenPlan
    from tickwork.kernel.systems.camera import Follow, Pane, Shake, teleport
    from tickwork.kernel.systems.components import (
        Box,
        Circle,
        Pos,
        SoundBus,
        SoundListener,
        SoundLoop,
        Sprite,
        many,
    )
    from tickwork.kernel.systems.compute.handles import Buffer, Ticket
    from tickwork.kernel.systems.family import api as family
    from tickwork.kernel.systems.family.components import Child, Named
    from tickwork.kernel.systems.family.finding import find, find_all
    from tickwork.kernel.systems.gpu.buffer import GpuBuffer
    from tickwork.kernel.systems.grids import api as grids
    from tickwork.kernel.systems.grids.grid import Grid
    from tickwork.kernel.systems.grids.held import GridPart
    from tickwork.kernel.systems.grids.legend import Tile
    from tickwork.kernel.systems.grids.tile_grid import TileGrid
    from tickwork.kernel.systems.levels import api as levels
    from tickwork.kernel.systems.looks import Blend, PostShader, Style
    from tickwork.kernel.systems.near import api as near
    from tickwork.kernel.systems.net import api as net
    from tickwork.kernel.systems.own_space import Spot
    from tickwork.kernel.systems.particles import Emitter
    from tickwork.kernel.systems.paths.api import Paths
    from tickwork.kernel.systems.paths.flow import Flow
    from tickwork.kernel.systems.photographs import photograph
    from tickwork.kernel.systems.physics import api as physics
    from tickwork.kernel.systems.physics.character import Character
    from tickwork.kernel.systems.physics.components import Body, BodyKind, Collider, Gravity, Joint
    from tickwork.kernel.systems.physics.map_parts import MapPart
    from tickwork.kernel.systems.prefabs import api as prefabs
    from tickwork.kernel.systems.prefabs.prefab import Prefab
    from tickwork.kernel.systems.ring import SnapshotRing
    from tickwork.kernel.systems.rules import api as rules
    from tickwork.kernel.systems.rules.handle import Rules
    from tickwork.kernel.systems.saves import api as saves
    from tickwork.kernel.systems.scatter import api as scatter
    from tickwork.kernel.systems.scenery import Camera, TileMap
    from tickwork.kernel.systems.scenes import api as scenes
    from tickwork.kernel.systems.spatial import api as spatial
    from tickwork.kernel.systems.spatial.bodies import Cylinder, Mount, OnGround, Orbit, Walker
    from tickwork.kernel.systems.spatial.land import Cover, Grass, Landform, Terrain
    from tickwork.kernel.systems.spatial.light import Exposure, Fog, PointLight, Sky, Wind
    from tickwork.kernel.systems.spatial.models import Model, Morph, Outline, Pose
    from tickwork.kernel.systems.spatial.transforms import Camera3D, Transform
    from tickwork.kernel.systems.spatial.water import Water
    from tickwork.kernel.systems.undo import orders as undo_orders
    from tickwork.kernel.systems.undo.history import Undo
    from tickwork.kernel.systems.worldgen import api as worldgen
    from tickwork.kernel.systems.worldgen.components import WorldGen
    from tickwork.kernel.systems.worlds import api as worlds
    from tickwork.messages import maths as math
    from tickwork.messages import orders, protocol, steer, trig
    from tickwork.messages.compute import KernelFault
    from tickwork.messages.distributions import Random
    from tickwork.messages.errors import ContentError, GameFault
    from tickwork.messages.menus import Theme
    from tickwork.messages.mirror import Mirror
    from tickwork.messages.num import Num
    from tickwork.messages.service import Service
    from tickwork.messages.spans import span

__all__ = [
    "Animator", "Blend", "Body", "BodyKind", "Box", "Buffer", "Camera", "Camera3D", "Character",
    "Child", "Circle", "Collider", "Color", "Columns", "Component", "ContentError", "Cover",
    "Cylinder", "DesyncError", "Easing", "Emitter", "Entities", "Entity", "Event", "ExpiredView",
    "Exposure", "Flow", "Fog", "Follow", "ForeignEntity", "Game", "GameFault", "GpuBuffer", "Grass",
    "Gravity", "Grid", "GridPart", "Joint", "Kernel", "KernelFault", "Landform", "Link", "LuaScene",
    "MapPart", "Menu", "Mirror", "Model", "Morph", "Mount", "Name", "Named", "NetPlaytest", "Num",
    "OnGround", "Orbit", "Order", "Outline", "Pane", "Paths", "Playtest", "Plugin", "PointLight",
    "Pos", "Pose", "PostShader", "Prefab", "Profile", "Random", "Read", "Receipt", "Refusal",
    "Rules", "SavedWorld", "Scene", "Screen", "Service", "Settings", "Shake", "Sky", "Snapshot",
    "SnapshotRing", "SoundBus", "SoundListener", "SoundLoop", "Spot", "Sprite", "StaleEntity",
    "State", "Style", "Terrain", "Theme", "Ticket", "Tile", "TileGrid", "TileMap", "Transform",
    "Tween", "TweenPlan", "Undo", "Walker", "Water", "Wind", "World", "WorldError", "WorldGen",
    "animation", "audio", "batch", "controls", "data", "f32", "family", "find", "find_all", "grids",
    "i8", "i16", "i32", "kit", "levels", "load", "many", "math", "near", "net", "orders",
    "photograph", "physics", "prefabs", "protocol", "rules", "saves", "scatter", "scenes", "span",
    "spatial", "steer", "teleport", "trig", "u8", "u16", "u32", "undo_orders", "unguarded",
    "worldgen", "worlds",
]  # fmt: skip


if sys.platform == "win32":
    from tickwork.messages.system.clock import sharpen

    sharpen()


@cache
def _homes() -> dict[str, tuple[str, str]]:
    """Each export's module, and its name there."""
    import ast

    with open(__file__, "rb") as source:
        block = next(node for node in ast.parse(source.read()).body if isinstance(node, ast.If))
    return {
        alias.asname or alias.name: (line.module, alias.name)
        for line in block.body
        if isinstance(line, ast.ImportFrom) and line.module
        for alias in line.names
    }


if not TYPE_CHECKING:  # or a type checker would accept any name

    def __getattr__(name: str) -> Any:
        if name not in __all__ and name != "Env":
            raise AttributeError(f"module 'tickwork' has no attribute {name!r}")
        home, there = _homes()[name]
        # As `from home import there` does, whether that names a value or a submodule.
        globals()[name] = getattr(__import__(home, globals(), None, [there]), there)
        return globals()[name]

    def __dir__() -> list[str]:
        return __all__
