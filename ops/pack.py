"""`tickwork pack`: all that a game can need, and nothing else, in one file."""

import argparse
import ast
import json
import os
import sys
from collections.abc import Iterator
from contextlib import redirect_stdout, suppress
from importlib.util import resolve_name
from pathlib import Path

from tickwork.content import packs
from tickwork.content.files import Content
from tickwork.content.locate import PACK_SUFFIX, is_pack, locate_game
from tickwork.content.mods import is_mod
from tickwork.content.user_files import folder_name, make_folders, write_atomically
from tickwork.content.walking import is_litter, suffix_of
from tickwork.hosts.embedded import embedded
from tickwork.hosts.game import Game
from tickwork.hosts.loading import load
from tickwork.hosts.plan import Settings
from tickwork.hosts.recordings.trust import remember_code
from tickwork.launch.profile import load_profile
from tickwork.messages.errors import ContentError

_STRAYS = (".twsave", ".twrec", PACK_SUFFIX, ".key_secret", ".pyc", ".bak", ".swp", ".tmp")
_STRAY_NAMES = ("thumbs.db", "desktop.ini")
_NOTICES = ("license", "licence", "copying", "credits", "notice")
_BY_NAME = ("import_module", "__import__")


def run(flags: argparse.Namespace) -> int:
    entry = locate_game(flags.game)
    game = _checked(entry, flags.trust)
    out = _output(flags.out, game.name)
    files = files_of(game.content, entry.name, out)
    try:
        data = packs.encode(entry.name, files)
    except ContentError as error:
        raise ContentError(f"{entry.parent}: it cannot be packed: {error}") from None
    try:
        make_folders(out.parent)
        write_atomically(out, data)
    except OSError as error:
        raise ContentError(f"{out}: cannot write the pack: {error.strerror}") from None
    digest = packs.open_pack(out).digest
    if not game.content.is_packed:
        remember_code(Content(None, files), entry.name)
    if flags.json:
        print(
            json.dumps({"pack": str(out), "bytes": len(data), "sha256": digest, "files": [*files]})
        )
    else:
        print(f"{out}: {len(files)} files, {len(data)} bytes, SHA-256 of its content {digest}")
    return 0


def _checked(entry: Path, trust: bool) -> Game:
    """As `check` does, so that what the game reads as it starts is pinned too."""
    settings = Settings(game=str(entry), paced=False)
    with redirect_stdout(sys.stderr):  # a game may print as it loads
        game = load(entry, trust=trust)
        with embedded(settings, load_profile("server"), game):
            return game


def _output(given: str | None, game_name: str) -> Path:
    name = folder_name(game_name) + PACK_SUFFIX
    out = Path(given or name).expanduser().absolute()
    if out.is_dir() or (given or "").endswith("/"):
        out /= name
    with suppress(OSError):
        if out.is_file() and out.stat().st_size and not _is_ours(out):
            raise ContentError(f"{out}: it is there, and is not a pack. Name another file.")
    return out


def _is_ours(file: Path) -> bool:
    """Even if it is damaged. Some other ZIP file is someone's work."""
    with suppress(ContentError):
        return is_pack(file) and (file.suffix == PACK_SUFFIX or bool(packs.open_pack(file)))
    return False


def files_of(content: Content, entry: str, out: Path) -> dict[str, bytes]:
    """By the paths that the game knows them by. `content` is that of the game once started."""
    assert content.origin and content.folder
    if isinstance(content.origin, packs.Pack):
        return content.origin.files
    files = {}
    for path in content.hashes:
        # A mod goes where it lay, to be found there again.
        inside = str(content.place(path).relative_to(content.folder)) if is_mod(path) else path
        files[inside] = content.read(path)
    for path in (*_data(content), *_notices(content, entry), *_code(content, entry)):
        if content.place(path) != out:
            files[path] = content.read(path)
    return dict(sorted(files.items()))


def _data(content: Content) -> Iterator[str]:
    """`tw.data` may ask for any of them on any tick."""
    assert content.origin

    def skip(place: str, cause: str) -> None:
        raise ContentError(f"{place}: it cannot be packed: {cause}")

    for inside in content.origin.files_in("data", skip):
        name = inside.rpartition("/")[2].lower()
        if not (suffix_of(name) in _STRAYS or name in _STRAY_NAMES or name.endswith("~")):
            yield f"data/{inside}"


def _has_folder(content: Content, entry: str) -> bool:
    """Whether the folder is the game's own, and not merely where its one file lies."""
    assert content.folder
    return entry in ("game.toml", "main.py", f"{content.folder.resolve().name}.py")


def _notices(content: Content, entry: str) -> Iterator[str]:
    assert content.origin
    for name in content.origin.top_names() if _has_folder(content, entry) else ():
        if name.lower().removesuffix(".txt").removesuffix(".md") in _NOTICES and content.has(name):
            yield name


def _code(content: Content, entry: str) -> set[str]:
    """The modules that an `import` can reach from those that ran, wherever that stands."""
    found = {
        path for path in content.hashes if path.endswith(".py") and not path.startswith("data/")
    }
    waiting = [*found]
    while waiting:
        path = waiting.pop()
        for module in _imports(content, path, _has_folder(content, entry)):
            parts = module.split(".")
            stems = ("/".join(parts[:count]) for count in range(1, len(parts) + 1))
            for file in (stem + end for stem in stems for end in (".py", "/__init__.py")):
                if (
                    file not in found
                    and parts[0] not in sys.stdlib_module_names
                    and content.has(file)
                ):
                    found.add(file)
                    waiting.append(file)
    return found


def _imports(content: Content, path: str, has_folder: bool) -> Iterator[str]:
    try:
        tree = ast.parse(content.read(path), path)
    except (SyntaxError, ValueError) as error:
        raise ContentError(f"{content.place(path)}: the game may import it: {error}") from None
    package = path.rpartition("/")[0].replace("/", ".")
    for node in ast.walk(tree):
        match node:
            case ast.Import():
                yield from (each.name for each in node.names)
            case ast.ImportFrom():
                with suppress(ImportError):
                    module = resolve_name("." * node.level + (node.module or ""), package)
                    for each in node.names:
                        named = [f"{module}.{each.name}"]
                        yield from (
                            [module, *_modules(content, f"{module}.")]
                            if each.name == "*"
                            else named
                        )
            case ast.Call(ast.Name(name) | ast.Attribute(attr=name)) if name in _BY_NAME:
                yield from _by_name(content, path, node, package, has_folder)


def _by_name(
    content: Content, path: str, call: ast.Call, package: str, has_folder: bool
) -> Iterator[str]:
    """For `import_module(f"bosses.{name}")`, each module whose name begins as that does."""
    match call.args[:1]:
        case [ast.Constant(str(name))] if not name.startswith("."):
            yield name
            return
        case [
            ast.JoinedStr([ast.Constant(str(start)), *_])
            | ast.BinOp(ast.Constant(str(start)), ast.Add())
        ] if not start.startswith("."):
            pass
        case _:
            start = ""
    if start or has_folder:
        yield from _modules(content, start)
    else:
        print(
            f"{content.place(path)}:{call.lineno}: what this imports is not packed. Name the "
            "module in an `import`, or give the game a folder with a main.py.",
            file=sys.stderr,
        )


def _modules(content: Content, start: str) -> Iterator[str]:
    """Those whose names have this start, but for tests and environments."""
    assert content.folder
    for parent, folders, names in os.walk(
        content.place(start.rpartition(".")[0].replace(".", "/"))
    ):
        folders[:] = [name for name in folders if _may_hold_code(Path(parent, name))]
        for name in names:
            is_test = name.startswith("test_") or name.endswith(("_test.py", "conftest.py"))
            if name.endswith(".py") and not is_test and not is_litter(name):
                module = ".".join(Path(parent, name[:-3]).relative_to(content.folder).parts)
                if module.startswith(start):
                    yield module


def _may_hold_code(folder: Path) -> bool:
    is_environment = (folder / "pyvenv.cfg").exists() or (folder / "conda-meta").exists()
    is_other = folder.name in ("tests", "test", "mods", "build", "dist", "node_modules")
    return folder.name.isidentifier() and not (is_environment or is_other or is_litter(folder.name))
