"""Importing a game's Python from its pinned content, never from files edited since."""

import linecache
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import decode_source, module_from_spec
from types import ModuleType

from tickwork.content.files import Content
from tickwork.messages.class_cache import forget_games


def source_path(listed: str) -> str:
    """The file that an entry of a manifest's `systems` names."""
    return listed.replace("\\", "/").removeprefix("./").removesuffix(".py") + ".py"


class GameImporter:
    """Finds the modules beside a game, as Python would for a script. One game's at a time."""

    def __init__(self, content: Content) -> None:
        self.content = content
        self._loaded: list[str] = []

    def install(self) -> None:
        for earlier in [finder for finder in sys.meta_path if isinstance(finder, GameImporter)]:
            sys.meta_path.remove(earlier)
            for name in earlier._loaded:
                sys.modules.pop(name, None)
        forget_games()
        sys.meta_path.insert(0, self)

    def run(self, path: str) -> ModuleType:
        """The module in the file at `path`, whatever the file is called."""
        name = path.removesuffix(".py").replace("/", ".")
        if name in self._loaded and name in sys.modules:
            return sys.modules[name]
        if name in sys.modules or name in sys.stdlib_module_names:
            name = f"game_{name}"
        module = sys.modules[name] = module_from_spec(self._spec(name, path))
        self.exec_module(module)
        return module

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        top = name.partition(".")[0]
        if top in sys.stdlib_module_names or (path is not None and top not in self._loaded):
            return None
        stem = name.replace(".", "/")
        if self.content.has(f"{stem}/__init__.py"):
            return self._spec(name, f"{stem}/__init__.py", package=True)
        if self.content.has(f"{stem}.py"):
            return self._spec(name, f"{stem}.py")
        if self.content.has_code_in(stem) and PathFinder.find_spec(name, path) is None:
            return self._spec(name, "", package=True)
        return None

    def _spec(self, name: str, path: str, package: bool = False) -> ModuleSpec:
        origin = str(self.content.place(path))
        spec = ModuleSpec(name, self, origin=origin, loader_state=path, is_package=package)  # type: ignore[arg-type]
        spec.has_location = bool(path)
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        self._loaded.append(module.__name__)
        spec = module.__spec__
        if spec and spec.origin and spec.loader_state:
            source = self.content.read(spec.loader_state)
            code = compile(source, spec.origin, "exec", dont_inherit=True)
            # So that tracebacks show the lines that run, rather than the file's present ones.
            lines = decode_source(source).splitlines(keepends=True)
            linecache.cache[spec.origin] = (len(source), None, lines, spec.origin)
            exec(code, vars(module))
