"""Which files go in a pack: all that the game can need, and nothing private or stray."""

import ast
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import resolve_name
from pathlib import Path

from tickwork.content import packs
from tickwork.content.files import Content
from tickwork.content.locate import PACK_SUFFIX
from tickwork.content.mods import MODDED, is_outside_mod
from tickwork.content.walking import is_litter, suffix_of
from tickwork.messages.errors import ContentError

_STRAYS = (".twsave", ".twrec", PACK_SUFFIX, ".key_secret", ".pyc", ".bak", ".swp", ".tmp")
_STRAY_NAMES = ("thumbs.db", "desktop.ini")
_NOTICES = ("license", "licence", "copying", "credits", "notice")
# A one-file game may lie beside anyone's data folder, so it takes that only if it reads one.
_DATA = re.compile(rb"\b(tw|tickwork)\.data\b|from tickwork import (\([^)]*|.*)\bdata\b")
_BY_NAME = ("import_module", "__import__")


def files_of(content: Content, entry: str, out: Path | None = None) -> dict[str, bytes]:
    """`content` is that of the game once started."""
    assert content.origin and content.folder
    if isinstance(content.origin, packs.Pack):
        return content.origin.files
    # Each goes where it lay and as it was spelled, to be found in the same way again.
    spelled = dict(content.asset_files())
    files = {}
    for path in content.hashes:
        if is_outside_mod(path):
            continue
        inside = content.place(path).relative_to(content.folder).as_posix()
        files[spelled.get(path, inside)] = content.read(path)
    code = _code(content, entry)
    reads_data = _has_folder(content, entry) or any(
        _DATA.search(content.read(each)) for each in code
    )
    for path in (*code, *_notices(content, entry), *(_data(content) if reads_data else ())):
        if content.place(path) != out:
            files[path] = content.read(path)
    if content.has_worldgen and not any(path.lower().startswith(f"{MODDED}/") for path in files):
        files[f"{MODDED}/.keep"] = b""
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
