"""From the name of a game to a `Game`."""

import traceback
from collections.abc import Iterable
from pathlib import Path

from msgspec import structs

from tickwork.content.files import Content
from tickwork.content.locate import locate_game
from tickwork.content.manifest import MANIFEST, Manifest, ShareTable, read_manifest
from tickwork.content.mods import ModChoice, mod_choice
from tickwork.hosts.authoring.faults import declaring
from tickwork.hosts.authoring.game import Game
from tickwork.hosts.authoring.importing import GameImporter, source_path
from tickwork.hosts.authoring.plugin import Plugin
from tickwork.hosts.scripted.declaring import declare_types
from tickwork.messages.errors import ContentError


class RunWhileLoading(BaseException):
    """Ends a game's file at a `game.run()` that is not under `if __name__ == "__main__"`."""

    def __init__(self, game: Game) -> None:
        self.game = game


def is_loading() -> bool:
    return any(frame.f_code is load_content.__code__ for frame, _ in traceback.walk_stack(None))


def load(name: str | Path, *, mods: Iterable[str | Path] | bool = (), trust: bool = False) -> Game:
    """The game in a Python file, a folder or a pack, or the sample of that name.

    It has the mods in its own folder, and those in the folders `mods`. With `True` it has this
    user's too, and with `False` none. `trust` runs a pack's Python, whoever wrote it.
    """
    return load_with(name, mod_choice(mods), trust)


def load_with(name: str | Path, mods: ModChoice, trust: bool) -> Game:
    entry = locate_game(str(name))
    content = Content(entry.parent, mods=mods)
    admit(content, entry.name, trust)
    return load_content(content, entry.name)


def admit(content: Content, entry: str, trust: bool) -> None:
    """Refuse a pack whose Python may not run. All of that is pinned now, so no other can."""
    if content.is_packed:
        from tickwork.hosts.recordings.trust import check_pack  # only a pack pays

        check_pack(content, entry, trust)


def load_content(content: Content, entry: str, stacks_lua: bool = True) -> Game:
    importer = GameImporter(content)
    importer.install()
    with declaring(content.place(entry)):
        if entry == MANIFEST:
            game = _from_manifest(read_manifest(content), content, importer)
        else:
            game = _from_script(entry, importer)
        game.content, game.file = content, content.place(entry)
        game.stacks_lua, content.game_name = stacks_lua, game.name
        if (info := game.info()).scripted_orders and not info.scene:
            raise ContentError(
                "orders: these are for a Lua scene's on_order, and the game has no Lua. For "
                "Python, declare a tw.Order class."
            )
    return game


def _from_script(entry: str, importer: GameImporter) -> Game:
    try:
        names = vars(importer.run(entry))
    except RunWhileLoading as stopped:
        return stopped.game
    games = {id(value): value for value in names.values() if isinstance(value, Game)}
    if len(games) != 1:
        raise ContentError(
            f"it makes {len(games)} games. It needs one `game = tw.Game(...)` at its top level."
        )
    return games.popitem()[1]


def _from_manifest(manifest: Manifest, content: Content, importer: GameImporter) -> Game:
    path = content.place(MANIFEST)
    game = Game(
        manifest.name,
        manifest.size,
        manifest.players,
        manifest.background,
        manifest.pixel_art,
        manifest.scene,
        manifest.version,
        manifest.scaling,
        manifest.y_sort,
        guard=manifest.guard,
    )
    game.namespaces.clear()
    content.game_name = game.name
    if not (manifest.scene or manifest.systems) and content.has("main.py"):
        raise ContentError(
            "it has no `scene` or `systems`, and a folder with this file does not run its main.py. "
            "List that in `systems`, with a tw.Plugin in it, or remove this file."
        )
    if manifest.physics:
        game.physics(**structs.asdict(manifest.physics))
    if manifest.netplay:
        game.netplay(**structs.asdict(manifest.netplay))
    declare_types(game, manifest, path)
    for name, source in manifest.facts.items():
        if not (source.column or source.grid):
            raise ContentError(f"facts.{name}: give it a `column` or a `grid`")
        game.fact(name, **structs.asdict(source))
    game.may_grow(*manifest.may_grow)
    if not manifest.fog:
        game.fog(False)
    if manifest.share:
        _declare_shares(game, manifest.share)
    for name, options in manifest.scenes.items():
        from tickwork.hosts.authoring.scenes import LuaScene  # a game with no scenes does without

        game.use(LuaScene(name, **structs.asdict(options)))
    game.declare_controls(manifest, path)
    _use_systems(game, manifest.systems, content, importer)
    for name, table in manifest.world_schemas.items():
        from tickwork.hosts.authoring.world_schemas import read_schema  # only its users pay

        game.world_schema(read_schema(game, name, table, path))
    return game


def _declare_shares(game: Game, table: ShareTable) -> None:
    game.share(*table.all)
    game.share(*table.owner, to="owner")
    game.share(*table.none, to="none")
    game.share_stream(*table.streams)
    for field in table.owner_fields:
        game.owner(field)
    if table.spectators_see:
        game.spectators_see(table.spectators_see)


def _use_systems(game: Game, files: list[str], content: Content, importer: GameImporter) -> None:
    used: list[Plugin] = []
    for file in files:
        source = source_path(file)
        if ".." in source.split("/") or source.startswith("/") or not content.has(source):
            raise ContentError(f"systems: there is no {source} in the game's folder")
        names = vars(importer.run(source))
        game.namespaces.append(names)
        for value in names.values():
            if isinstance(value, Plugin) and value.namespaces[0] is names and value not in used:
                used.append(value)
                game.use(value)
