"""Making one WGSL module of all that some entry points reach.

A shader may use any declaration in its own folder or in shared/. Resources are declared with no
group or binding: they are numbered here, and bound by name.
"""

import re
from collections import ChainMap
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

_TOKENS = re.compile(r"//[^\n]*|[{};]")
_COMMENT = re.compile(r"//[^\n]*")
_HEAD = re.compile(r"\b(fn|struct|const|alias|var)\s*(?:<([^>]*)>)?\s*(\w+)")
_USED = re.compile(r"(?<![\w.@])[A-Za-z_]\w*")
_LOCAL = re.compile(r"\b(?:let|var|const)\s+(\w+)|(?<!case )\b([a-z_]\w*)\s*:")


class Declaration(NamedTuple):
    name: str
    # "fn", "struct", "const", "alias" or "var".
    kind: str
    # A variable's address space and access, such as "storage,read_write".
    space: str
    text: str
    uses: frozenset[str]

    @property
    def is_resource(self) -> bool:
        return self.kind == "var" and self.space not in ("private", "workgroup")

    @property
    def type(self) -> str:
        """Of a variable, an alias or a constant, what follows its name, without spaces."""
        return re.split("[:=]", self.text, maxsplit=1)[1].rstrip(";").replace(" ", "")


Library = Mapping[str, Declaration]


def declarations(source: str) -> Iterator[Declaration]:
    start = depth = 0
    for token in _TOKENS.finditer(source):
        depth += (token[0] == "{") - (token[0] == "}")
        if depth or token[0] not in ";}":
            continue
        text, start = _COMMENT.sub("", source[start : token.end()]).strip(), token.end()
        if head := _HEAD.search(text):
            local = {name for pair in _LOCAL.findall(text) for name in pair}
            uses = frozenset(_USED.findall(text)) - local - {head[3]}
            yield Declaration(head[3], head[1], (head[2] or "").replace(" ", ""), text, uses)


@cache
def _folder(name: str) -> dict[str, Declaration]:
    found: dict[str, Declaration] = {}
    for file in sorted((Path(__file__).parent / name).glob("*.wgsl")):
        for each in declarations(file.read_text(encoding="utf-8")):
            assert each.name not in found, f"{name}/ declares {each.name} twice"
            found[each.name] = each
    return found


@cache
def library(folder: str, prelude: str = "") -> Library:
    """Of two with one name, the prelude's comes first and the shared one last."""
    own = {each.name: each for each in declarations(prelude)}
    folders = (_folder(name) for name in (*folder.split(), "shared"))
    return dict(ChainMap(own, *folders))


def reached(known: Library, entry: str) -> set[str]:
    found, waiting = {entry}, [entry]
    while waiting:
        more = (known[waiting.pop()].uses & known.keys()) - found
        found |= more
        waiting += more
    return found


def link(
    known: Library, names: set[str], stored: Collection[str] = ()
) -> tuple[str, list[Declaration]]:
    """The module's source, and its resources in the order of their bindings.

    The uniforms named in `stored` are read as storage.
    """
    chosen = [_stored(known[name]) if name in stored else known[name] for name in sorted(names)]
    resources = [each for each in chosen if each.is_resource]
    texts = [f"@group(0) @binding({index}) {each.text}" for index, each in enumerate(resources)]
    return "\n".join(texts + [each.text for each in chosen if not each.is_resource]), resources


def _stored(uniform: Declaration) -> Declaration:
    return uniform._replace(space="storage", text=uniform.text.replace("uniform", "storage", 1))
