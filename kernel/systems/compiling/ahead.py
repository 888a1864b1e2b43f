"""Loading the compiled code that a game's Python names, so that no tick waits for it."""

import linecache
import re
from collections.abc import Iterable
from functools import lru_cache
from importlib import import_module
from typing import Any

from tickwork.content.files import Content

# For each public name, the package that compiles for it.
_PACKAGES = {"Paths": "paths", "near": "near"}
_ALIAS = re.compile(r"\btickwork\s+as\s+(\w+)")
_IMPORTED = re.compile(r"\bfrom\s+tickwork\s+import\s*(\([^)]*|.*)")


def compile_ahead(content: Content, namespaces: Iterable[dict[str, Any]]) -> None:
    """What this misses, such as a module that a system imports, is loaded when first called."""
    files = [path for path in content.hashes if path.endswith(".py")]
    sources = [content.read(path).decode(errors="replace") for path in files]
    sources += ["".join(linecache.getlines(each.get("__file__") or "")) for each in namespaces]
    for package in sorted({package for source in sources for package in _packages_in(source)}):
        import_module(f"tickwork.kernel.systems.{package}.loading").load()


@lru_cache(256)
def _packages_in(source: str) -> list[str]:
    if not any(name in source for name in _PACKAGES):
        return []
    aliases = "|".join(["tickwork", "tw", *_ALIAS.findall(source)])
    names = re.findall(rf"\b(?:{aliases})\.(\w+)", source)
    names += re.findall(r"\w+", " ".join(_IMPORTED.findall(source)))
    return [package for name, package in _PACKAGES.items() if name in names]
