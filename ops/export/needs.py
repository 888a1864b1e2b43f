"""What a game may come to need, judged from its files. A doubt is settled by carrying more."""

import ast
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.machinery import PathFinder
from importlib.metadata import packages_distributions
from importlib.util import find_spec
from pathlib import Path

from tickwork.hosts.authoring.game import Game
from tickwork.hosts.computing.need import may_use_kernels
from tickwork.messages.errors import ContentError, suggest


@dataclass(frozen=True)
class Part:
    """Something of the engine's that many games do without."""

    # The distributions, and the engine's modules, that are of no use without it.
    libraries: tuple[str, ...] = ()
    modules: tuple[str, ...] = ()
    # The words that give it away, in Python's code and in Lua's.
    python: str = ""
    lua: str = ""


PARTS = {
    "lua": Part(("lupa",), ("services.script.service", "services.script.machine"), "LuaScene"),
    "kernels": Part(("wasmtime",), ("services.compute",), "Kernel run_jobs", "kernel"),
    "3d": Part(modules=("services.render.spatial",)),
    "physics": Part(("numba",), python="physics"),
    "rules": Part(("numba",), python="Rules"),
    "paths": Part(("numba",), python="Paths Flow", lua="paths"),
    "near": Part(("numba",), python="near", lua="near separation"),
}
_CAMERA = re.compile(rb"camera_?3d", re.IGNORECASE)
_LUA_COMMENT = re.compile(r"^[ \t]*--(?!\[).*", re.MULTILINE)
_BY_NAME = ("import_module", "__import__")


@dataclass(frozen=True)
class Needs:
    parts: frozenset[str]
    # What its code imports from outside the game, in full: `numpy.linalg`, `json`.
    modules: frozenset[str]
    # What it names, and is not installed.
    missing: frozenset[str]

    @property
    def libraries(self) -> list[str]:
        tops = {top_of(module) for module in self.modules}
        return sorted(tops - sys.stdlib_module_names - {"tickwork"})


@cache
def installed() -> Mapping[str, list[str]]:
    """The distributions that give each top-level module. Finding them reads every one's list."""
    return packages_distributions()


def top_of(module: str) -> str:
    return module.partition(".")[0]


def needs_of(game: Game, files: Mapping[str, bytes], forced: Sequence[str] = ()) -> Needs:
    """`files` are those of its pack. `forced` are parts and modules to carry regardless."""
    reading = _Reading({top_of(path.partition("/")[0]) for path in files if path.endswith(".py")})
    for name in forced:
        if name.lower() not in (*PARTS, "all"):
            if not (all(map(str.isidentifier, name.split("."))) and _place_of(top_of(name))):
                remedy = suggest(name, [*PARTS, "all"])
                raise ContentError(f"--with {name}: there is no such part or module. {remedy}")
            reading.add_module(name)
    for path, data in files.items():
        reading.add_file(path, data)
    declared = {
        "lua": game.lua_scene,
        "kernels": may_use_kernels(game),
        "3d": reading.has_camera,
        "physics": game.physics_settings,
        "rules": game.catalog,
    }
    asked = {name.lower() for name in forced}
    parts = {
        name
        for name, part in PARTS.items()
        if declared.get(name)
        or asked & {name, "all"}
        or reading.python.intersection(part.python.split())
        or reading.lua.intersection(part.lua.split())
        or any(name in each.split(".") for each in reading.modules if top_of(each) == "tickwork")
    }
    return Needs(frozenset(parts), frozenset(reading.modules), frozenset(reading.missing))


class _Reading:
    def __init__(self, own: set[str]) -> None:
        self._own = own - sys.stdlib_module_names
        self.python: set[str] = set()
        self.lua: set[str] = set()
        self.modules: set[str] = set()
        self.missing: set[str] = set()
        self.has_camera = False

    def add_file(self, path: str, data: bytes) -> None:
        self.has_camera |= bool(_CAMERA.search(data))
        if path.lower().endswith(".lua"):
            self.lua.update(re.findall(r"\w+", _LUA_COMMENT.sub("", data.decode(errors="replace"))))
        elif path.lower().endswith(".py"):
            with suppress(SyntaxError, ValueError):  # then it is data, and nothing can import it
                nodes = list(ast.walk(ast.parse(data)))
                has_star = any(isinstance(each, ast.alias) and each.name == "*" for each in nodes)
                for node in nodes:
                    self.python.update(_words_in(node, has_star))
                    for module in _imported_by(node):
                        self.add_module(module)

    def add_module(self, module: str) -> None:
        top = top_of(module)
        is_new = all(top_of(each) != top for each in self.modules)
        if top in self._own or not top.isidentifier() or top == "__main__":
            return
        if top in sys.stdlib_module_names or top == "tickwork":
            self.modules.add(module)
        elif (places := _place_of(top)) is None:
            self.missing.add(top)
        else:
            self.modules.add(module)
            if is_new:
                self._add_library(top, places)

    def _add_library(self, top: str, places: list[Path]) -> None:
        """A plug-in is read as the game is, and so is one that states no requirements."""
        for place in places:
            for file in sorted(place.rglob("*.py")) if place.is_dir() else [place]:
                data = file.read_bytes() if file.suffix == ".py" else b""
                if b"tickwork" in data or top not in installed():
                    self.add_file(file.name, data)


def _place_of(top: str) -> list[Path] | None:
    """The folders or the file of a module that can be imported here."""
    with suppress(ImportError, ValueError):
        if spec := PathFinder.find_spec(top) or find_spec(top):
            return [Path(each) for each in spec.submodule_search_locations or [spec.origin or top]]
    return None


def module_in(name: str) -> str | None:
    """`json` of `json.loads`, found without importing anything. None if it is not installed."""
    top, *parts = name.split(".")
    if (places := _place_of(top)) is None:
        return None
    for part in parts:
        if not any(any(place.glob(f"{part}.*")) or (place / part).is_dir() for place in places):
            break
        top, places = f"{top}.{part}", [place / part for place in places]
    return top


def import_roots(needs: Needs) -> list[str]:
    """Where libraries lie that were installed as editable, which the bundler would not find."""
    hidden = (top for top in needs.libraries if not PathFinder.find_spec(top))
    return [str(place.parent) for top in hidden for place in _place_of(top) or ()]


def _words_in(node: ast.AST, has_star: bool) -> Iterator[str]:
    """A bare name is one of the game's variables, unless `import *` may have brought it."""
    match node:
        case ast.Attribute(attr=word) | ast.alias(word) | ast.Constant(str(word)):
            yield word
        case ast.Name(word) if has_star:
            yield word


def _imported_by(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.Import(names):
            yield from (each.name for each in names)
        case ast.ImportFrom(str(module), names, 0):
            yield module
            yield from (f"{module}.{each.name}" for each in names if each.name != "*")
        case ast.Call(
            ast.Name(name) | ast.Attribute(attr=name),
            [ast.Constant(str(start)) | ast.JoinedStr([ast.Constant(str(start)), *_]), *_],
        ) if name in _BY_NAME:
            yield start.removesuffix(".")
