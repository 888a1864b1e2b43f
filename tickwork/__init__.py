"""Tickwork: a game runtime whose world is a pure function of content, seed and orders.

Names are imported on first use, so that a service never loads the kernel.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tickwork.hosts.authoring.compute_kernel import Kernel
    from tickwork.hosts.authoring.game import Game, data
    from tickwork.hosts.authoring.loading import load
    from tickwork.hosts.authoring.plugin import Plugin
    from tickwork.hosts.authoring.scenes import LuaScene, Scene
    from tickwork.hosts.authoring.screen import Screen
    from tickwork.hosts.batches.batch import batch
    from tickwork.hosts.guard.guard import unguarded
    from tickwork.hosts.gym.env import Env as Env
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
    from tickwork.kernel.grid import Grid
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
    from tickwork.kernel.world import World
    from tickwork.messages import maths as math
    from tickwork.messages import orders, protocol, steer, trig
    from tickwork.messages.compute import KernelFault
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
    "Pos", "Pose", "PostShader", "Prefab", "Profile", "Read", "Receipt", "Refusal", "Rules",
    "SavedWorld", "Scene", "Screen", "Service", "Settings", "Shake", "Sky", "Snapshot",
    "SnapshotRing", "SoundBus", "SoundListener", "SoundLoop", "Spot", "Sprite", "StaleEntity",
    "State", "Style", "Terrain", "Theme", "Ticket", "Tile", "TileGrid", "TileMap", "Transform",
    "Tween", "TweenPlan", "Undo", "Walker", "Water", "Wind", "World", "WorldError", "WorldGen",
    "animation", "audio", "batch", "controls", "data", "f32", "family", "find", "find_all", "grids",
    "i8", "i16", "i32", "kit", "levels", "load", "many", "math", "near", "net", "orders",
    "photograph", "physics", "prefabs", "protocol", "rules", "saves", "scatter", "scenes", "span",
    "spatial", "steer", "teleport", "trig", "u8", "u16", "u32", "undo_orders", "unguarded",
    "worldgen", "worlds",
]  # fmt: skip

_MODULES = {
    "animation": "kernel.systems.animation.api",
    "audio": "kernel.systems.audio",
    "controls": "kernel.systems.controls",
    "family": "kernel.systems.family.api",
    "grids": "kernel.systems.grids.api",
    "kit": "hosts.kit.api",
    "levels": "kernel.systems.levels.api",
    "math": "messages.maths",
    "near": "kernel.systems.near.api",
    "net": "kernel.systems.net.api",
    "orders": "messages.orders",
    "physics": "kernel.systems.physics.api",
    "prefabs": "kernel.systems.prefabs.api",
    "protocol": "messages.protocol",
    "rules": "kernel.systems.rules.api",
    "saves": "kernel.systems.saves.api",
    "scatter": "kernel.systems.scatter.api",
    "scenes": "kernel.systems.scenes.api",
    "spatial": "kernel.systems.spatial.api",
    "steer": "messages.steer",
    "trig": "messages.trig",
    "undo_orders": "kernel.systems.undo.orders",
    "worldgen": "kernel.systems.worldgen.api",
    "worlds": "kernel.systems.worlds.api",
}
_HOMES = {
    "messages.spans": "span",
    "hosts.batches.batch": "batch",
    "hosts.authoring.compute_kernel": "Kernel",
    "hosts.authoring.game": "Game data",
    "hosts.guard.guard": "unguarded",
    "hosts.gym.env": "Env",
    "hosts.authoring.loading": "load",
    "hosts.menus.builder": "Menu",
    "hosts.outside.kept": "Profile Settings",
    "hosts.outside.link": "Link Receipt",
    "hosts.playtest.netplaytest": "NetPlaytest",
    "hosts.playtest.playtest": "Playtest",
    "hosts.authoring.plugin": "Plugin",
    "hosts.saves.editing": "SavedWorld",
    "hosts.authoring.scenes": "LuaScene Scene",
    "hosts.authoring.screen": "Screen",
    "kernel.columns": "Columns Read",
    "kernel.component": "Component State",
    "kernel.declared": "Event Order",
    "kernel.entity": "Entities Entity",
    "kernel.errors": "DesyncError ExpiredView ForeignEntity Refusal StaleEntity WorldError",
    "kernel.fields": "Color Name f32 i8 i16 i32 u8 u16 u32",
    "kernel.grid": "Grid",
    "kernel.snapshot": "Snapshot",
    "kernel.systems.animation.components": "TweenPlan Animator Easing Tween",
    "kernel.systems.camera": "Follow Pane Shake teleport",
    "kernel.systems.components": "many Box Circle Pos SoundBus SoundListener SoundLoop Sprite",
    "kernel.systems.compute.handles": "Buffer Ticket",
    "kernel.systems.family.components": "Child Named",
    "kernel.systems.family.finding": "find find_all",
    "kernel.systems.gpu.buffer": "GpuBuffer",
    "kernel.systems.grids.held": "GridPart",
    "kernel.systems.grids.legend": "Tile",
    "kernel.systems.grids.tile_grid": "TileGrid",
    "kernel.systems.looks": "Blend PostShader Style",
    "kernel.systems.own_space": "Spot",
    "kernel.systems.particles": "Emitter",
    "kernel.systems.paths.api": "Paths",
    "kernel.systems.paths.flow": "Flow",
    "kernel.systems.photographs": "photograph",
    "kernel.systems.physics.character": "Character",
    "kernel.systems.physics.components": "Body BodyKind Collider Gravity Joint",
    "kernel.systems.physics.map_parts": "MapPart",
    "kernel.systems.prefabs.prefab": "Prefab",
    "kernel.systems.ring": "SnapshotRing",
    "kernel.systems.rules.handle": "Rules",
    "kernel.systems.scenery": "Camera TileMap",
    "kernel.systems.spatial.bodies": "Cylinder Mount OnGround Orbit Walker",
    "kernel.systems.spatial.land": "Cover Grass Landform Terrain",
    "kernel.systems.spatial.light": "Exposure Fog PointLight Sky Wind",
    "kernel.systems.spatial.models": "Model Morph Outline Pose",
    "kernel.systems.spatial.transforms": "Camera3D Transform",
    "kernel.systems.spatial.water": "Water",
    "kernel.systems.undo.history": "Undo",
    "kernel.systems.worldgen.components": "WorldGen",
    "kernel.world": "World",
    "messages.compute": "KernelFault",
    "messages.errors": "ContentError GameFault",
    "messages.menus": "Theme",
    "messages.mirror": "Mirror",
    "messages.num": "Num",
    "messages.service": "Service",
}

if not TYPE_CHECKING:  # or a type checker would accept any name

    def __getattr__(name: str) -> Any:
        if name in _MODULES:
            globals()[name] = import_module(f"tickwork.{_MODULES[name]}")
        for home, names in _HOMES.items():
            if name in names.split():
                globals()[name] = getattr(import_module(f"tickwork.{home}"), name)
        if name not in globals():
            raise AttributeError(f"module 'tickwork' has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        return __all__
