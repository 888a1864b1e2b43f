"""What Lua is told about a game, shaped for checking a script's calls."""

from collections.abc import Iterable
from typing import Any, get_args

import numpy as np

from tickwork.content.assets import asset_paths, lua_paths, map_paths, sheet_paths, sound_paths
from tickwork.messages import drawing
from tickwork.messages.game import TICKS_PER_SECOND, FieldInfo, GameInfo
from tickwork.messages.orders import KEEP_TICKING, SOUND_EVENT

LUA_INTEGER_MAX = 2**63 - 1


def declarations(game: GameInfo) -> dict[str, Any]:
    """`host.game` in Lua."""
    return {
        "scene": game.scene,
        "stacks_lua": "tw:hold_scene_end" in game.orders,
        "has_rules": "tw:rules_from_script" in game.orders,
        "scenes": lua_paths(game.files, "scenes"),
        "scripts": lua_paths(game.files, "scripts"),
        "images": sheet_paths(game.files) | asset_paths(game.files, "images"),
        "sheets": sheet_paths(game.files),
        "sounds": sound_paths(game.files),
        "maps": map_paths(game.files),
        "built_in": _lua_set(game.built_in),
        "size": game.size,
        "players": game.players,
        "controls": game.controls,
        "states": _lua_set(game.states),
        "components": {
            component: {name: _field(f"{component}.{name}", info) for name, info in fields.items()}
            for component, fields in game.components.items()
        },
        "drawing": {
            "anchors": _lua_set(drawing.ANCHORS),
            "alignments": _lua_set(get_args(drawing.Align)),
            "blends": _lua_set(get_args(drawing.Blend)),
            **{name: limit for name, limit in vars(drawing).items() if name.endswith("_MAX")},
        },
        "orders": _lua_set(name for name in game.orders if not name.startswith("tw:")),
        "scripted_orders": _lua_set(game.scripted_orders),
        "events": _lua_set(game.events),
        "settings": _lua_set(game.settings),
        "profile": _lua_set(game.profile),
        "profile_state": game.profile_state,
        "takes_turns": game.takes_turns,
        "keep_ticking": KEEP_TICKING,
        "sound_event": SOUND_EVENT,
        "ticks_per_second": TICKS_PER_SECOND,
    }


def _lua_set(names: Iterable[str]) -> dict[str, bool]:
    return dict.fromkeys(names, True)


def _field(label: str, info: FieldInfo) -> dict[str, Any]:
    field = {
        "label": label,
        "kind": info.kind,
        "length": info.length,
        "required": info.required,
        "default": info.default,
        "choices": _lua_set(info.choices),
    }
    if info.kind == "int":
        limits = np.iinfo(np.dtype(info.dtype))
        field |= {"low": int(limits.min), "high": min(int(limits.max), LUA_INTEGER_MAX)}
    elif info.kind == "float":
        field["single"] = np.dtype(info.dtype).itemsize == 4
    return field
