"""Loading the compiled code that a game's Python or Lua names, so that no tick waits for it."""

import linecache
import re
from collections.abc import Iterable
from functools import lru_cache
from importlib import import_module
from typing import Any

from tickwork.content.files import Content

# For each public name, the package that compiles for it.
_PACKAGES = {"Paths": "paths", "near": "near"}
# What Lua cannot use each package without. A false alarm costs only the time to load it.
_LUA_WORDS = {
    "paths": re.compile(r"(?<![\w.])paths\s*\.\s*over\b"),
    "near": re.compile(r"(?<![\w.])near\s*\.\s*[a-z]|\bseparation\s*="),
}
_LUA_COMMENT = re.compile(r"^[ \t]*--.*", re.MULTILINE)
_ALIAS = re.compile(r"\btickwork\s+as\s+(\w+)")
_IMPORTED = re.compile(r"\bfrom\s+tickwork\s+import\s*(\([^)]*|.*)")


def compile_ahead(content: Content, namespaces: Iterable[dict[str, Any]]) -> None:
    """What this misses, such as a module that a system imports, is loaded when first called."""
    files = [path for path in content.hashes if path.endswith(".py")]
    sources = [content.read(path).decode(errors="replace") for path in files]
    sources += ["".join(linecache.getlines(each.get("__file__") or "")) for each in namespaces]
    packages = {package for source in sources for package in _packages_in(source)}
    for path in (path for path in content.hashes if path.endswith(".lua")):
        packages.update(_lua_packages_in(content.read(path)))
    for package in sorted(packages):
        import_module(f"tickwork.kernel.systems.{package}.loading").load()


@lru_cache(256)
def _lua_packages_in(source: bytes) -> list[str]:
    code = _LUA_COMMENT.sub("", source.decode(errors="replace"))
    return [package for package, words in _LUA_WORDS.items() if words.search(code)]


@lru_cache(256)
def _packages_in(source: str) -> list[str]:
    if not any(name in source for name in _PACKAGES):
        return []
    aliases = "|".join(["tickwork", "tw", *_ALIAS.findall(source)])
    names = re.findall(rf"\b(?:{aliases})\.(\w+)", source)
    names += re.findall(r"\w+", " ".join(_IMPORTED.findall(source)))
    return [package for name, package in _PACKAGES.items() if name in names]
