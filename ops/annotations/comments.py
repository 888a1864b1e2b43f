"""Reading the LuaCATS comments that describe the Lua API.

A block is a run of `---` lines. With `---@api` it describes a call, a callback or a value, and with
`---@class` or `---@alias` a type. Any other block is an ordinary comment.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

SOURCES = Path(__file__).parents[2] / "services" / "script"
# Its members are what a script defines, and not what it calls.
CALLBACKS = "Scene"

_API = re.compile(r"(?:([\w.]+)([.:]))?(\w+)(?:\((.*)\))?")
_TAGS = ("api", "param", "return", "type", "overload", "generic", "class", "field", "alias")


@dataclass(frozen=True)
class Slot:
    """A parameter, a result or a field. The name of an optional one ends in `?`."""

    name: str
    type: str
    text: str = ""


@dataclass
class Member:
    """`owner` is "" for a global, and `value` is the type of one that is not a function."""

    owner: str
    joint: str
    name: str
    text: str
    parameters: list[Slot] = field(default_factory=list)
    results: list[Slot] = field(default_factory=list)
    overloads: list[str] = field(default_factory=list)
    generics: list[str] = field(default_factory=list)
    value: str = ""

    @property
    def spelling(self) -> str:
        return self.owner + self.joint + self.name


@dataclass
class Type:
    """A class, or an alias of `meaning`."""

    name: str
    text: str = ""
    base: str = ""
    fields: list[Slot] = field(default_factory=list)
    meaning: str = ""


@dataclass
class Api:
    members: list[Member] = field(default_factory=list)
    types: list[Type] = field(default_factory=list)

    def by_owner(self) -> dict[str, list[Member]]:
        owners: dict[str, list[Member]] = {}
        for member in self.members:
            owners.setdefault(member.owner, []).append(member)
        return owners


def read_api(folder: Path = SOURCES) -> Api:
    """Raises `ValueError`, with the file and line, for a comment that does not hold together."""
    api = Api()
    for path in sorted(folder.rglob("*.lua"), key=lambda path: (len(path.parts), path.as_posix())):
        for number, lines in _blocks(path.read_text("utf-8")):
            try:
                _read_block(lines, api)
            except ValueError as error:
                raise ValueError(f"{path}:{number}: {error}") from None
    return api


def split_type(text: str) -> tuple[str, str]:
    """A type, which may have spaces in it, and the words that follow."""
    depth, is_quoted = 0, False
    for at, letter in enumerate(text):
        is_quoted ^= letter == '"'
        if is_quoted:
            continue
        depth += (letter in "([{<") - (letter in ")]}>")
        if letter == " " and not depth and text[at - 1] not in ":|," and text[at + 1] != "|":
            return text[:at], text[at:].strip(" #")
    return text, ""


def _blocks(source: str) -> Iterator[tuple[int, list[str]]]:
    numbered = enumerate(map(str.strip, source.splitlines()), 1)
    for is_comment, run in groupby(numbered, lambda line: line[1].startswith("---")):
        if is_comment:
            lines = list(run)
            yield lines[0][0], [line[3:].strip() for _, line in lines]


def _read_block(lines: list[str], api: Api) -> None:
    words: list[str] = []
    tags: list[tuple[str, str]] = []
    for line in lines:
        if line.startswith("@"):
            tag, _, rest = line[1:].partition(" ")
            tags.append((tag, rest.strip()))
        elif tags:  # a long tag runs on
            tags[-1] = (tags[-1][0], f"{tags[-1][1]} {line}".strip())
        else:
            words.append(line)
    kinds, text = [tag for tag, _ in tags], " ".join(words).strip()
    if not {"api", "class", "alias"} & set(kinds):
        return
    if unknown := [tag for tag in kinds if tag not in _TAGS]:
        raise ValueError(f"@{unknown[0]} is not read. Use one of: {', '.join(_TAGS)}.")
    if "api" in kinds:
        api.members.append(_member(text, tags))
    else:
        api.types += _types(text, tags)


def _slot(rest: str) -> Slot:
    name, _, rest = rest.partition(" ")
    if not rest:
        raise ValueError(f"{name} has no type")
    return Slot(name, *split_type(rest.strip()))


def _member(text: str, tags: list[tuple[str, str]]) -> Member:
    def each(wanted: str) -> list[str]:
        return [rest for tag, rest in tags if tag == wanted]

    found = _API.fullmatch(each("api")[0])
    if not found or len(each("api")) > 1:
        raise ValueError("a block has one @api, such as `world:find(name)` or `ui.width`")
    owner, joint, name, listed = found.groups()
    member = Member(owner or "", joint or "", name, text)
    member.parameters = [_slot(rest) for rest in each("param")]
    member.results = [Slot("", *split_type(rest)) for rest in each("return")]
    member.overloads, member.generics = each("overload"), each("generic")
    member.value = "".join(split_type(rest)[0] for rest in each("type"))
    described = [parameter.name.rstrip("?") for parameter in member.parameters]
    if described != re.findall(r"[\w.]+", listed or ""):
        raise ValueError(f"@api lists ({listed}), but @param describes ({', '.join(described)})")
    if (listed is None) != bool(member.value):
        raise ValueError("a value needs a @type, and a call needs brackets")
    if not text:
        raise ValueError(f"say what {member.spelling} does")
    return member


def _types(text: str, tags: list[tuple[str, str]]) -> list[Type]:
    types: list[Type] = []
    for tag, rest in tags:
        if tag == "class":
            name, _, base = rest.partition(":")
            types.append(Type(name.strip(), "" if types else text, base.strip()))
        elif tag == "alias":
            name, _, meaning = rest.partition(" ")
            types.append(Type(name, "" if types else text, meaning=meaning.strip(" |")))
        elif tag == "field" and types:
            types[-1].fields.append(_slot(rest))
        else:
            raise ValueError(f"@{tag} has no place here. A call needs an @api.")
    return types
