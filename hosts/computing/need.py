"""Guessing whether a game will run kernels. A wrong guess costs speed, and never the result."""

import re

from tickwork.hosts.authoring.game import Game

_LUA_API = re.compile(rb"\bkernel\s*[.:]\s*(compile|load|dispatch)\b")


def may_use_kernels(game: Game) -> bool:
    return game.uses_kernels() or (bool(game.lua_scene) and _lua_mentions_them(game))


def _lua_mentions_them(game: Game) -> bool:
    content = game.content
    content.pin_assets()
    scripts = (digest for path, digest in content.hashes.items() if path.lower().endswith(".lua"))
    return any(_LUA_API.search(content.blobs[digest]) for digest in scripts)
