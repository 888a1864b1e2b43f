"""A game's rules files in, a catalog or all their mistakes out."""

from collections.abc import Callable, Mapping
from functools import lru_cache

from tickwork.content.assets import rules_paths as rules_paths
from tickwork.content.files import Content
from tickwork.content.kernels import mistakes
from tickwork.content.kernels.sources import plain_source
from tickwork.content.rules.catalog import Catalog
from tickwork.content.rules.syntax import Mistake, Node, noting
from tickwork.messages.errors import ContentError

FILE_BYTES_MAX = 2**20
BYTES_MAX = 4 * 2**20
SHOWN_MAX = 20
_USES_SHOWN_MAX = 4
# From a path in the game's folder to what the user is shown.
Place = Callable[[str], object]


class RulesError(ContentError):
    """`by_file` has the path of each file with mistakes, and a message for each of them."""

    def __init__(self, by_file: dict[str, list[str]]) -> None:
        told = [message for messages in by_file.values() for message in messages]
        more = [f"and {len(told) - SHOWN_MAX} more"] * (len(told) > SHOWN_MAX)
        super().__init__("\n".join(told[:SHOWN_MAX] + more))
        self.by_file = by_file

    def __reduce__(self) -> tuple[object, ...]:
        return RulesError, (self.by_file,)


class _Failed(Exception):
    def __init__(self, found: list[Mistake]) -> None:
        self.found = found


def compile_rules(sources: Mapping[str, str]) -> Catalog:
    """`sources` has each file's text by its path. Equal sources give the very same catalog."""
    return _catalog(sources, str)


def load_rules(content: Content) -> Catalog:
    """The rules among the game's pinned files. With none, the catalog has only the world."""
    content.pin_assets()
    paths = rules_paths(content.hashes)
    return compile_files({path: content.read(path) for path in paths}, content.place)


def compile_files(files: Mapping[str, bytes], place: Place = str) -> Catalog:
    return _catalog({path: _decoded(data, path, place) for path, data in files.items()}, place)


def _decoded(data: bytes, path: str, place: Place) -> str:
    try:
        return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        message = f"{place(path)}:{line}: this is not UTF-8. Save the file as UTF-8."
        raise RulesError({path: [message]}) from None


def _catalog(sources: Mapping[str, str], place: Place) -> Catalog:
    total = 0
    for path, text in sorted(sources.items()):
        total += len(text)
        if len(text) > FILE_BYTES_MAX or total > BYTES_MAX:
            limits = f"{FILE_BYTES_MAX:,} characters in a file, and {BYTES_MAX:,} in all"
            raise RulesError({path: [f"{place(path)}: rules may have {limits}. Shorten them."]})
    try:
        return _compiled(tuple(sorted(sources.items())))
    except _Failed as failed:
        raise RulesError(_messages(failed.found, place)) from None


@lru_cache(maxsize=32)
def _compiled(sources: tuple[tuple[str, str], ...]) -> Catalog:
    # Only a game with rules pays for the parser.
    from tickwork.content.rules.compiling import compiled
    from tickwork.content.rules.parsing import parse

    nodes: list[Node] = []
    found: list[Mistake] = []
    for path, text in sources:
        with noting(found):
            nodes += parse(path, plain_source(text).replace("\r", "\n"))
    if not found:
        catalog, found = compiled(nodes)
    if found:
        raise _Failed(found)
    catalog.sources = [path for path, _ in sources]
    return catalog


def _messages(found: list[Mistake], place: Place) -> dict[str, list[str]]:
    """A mistake in a template or a parent is told once, however many have it."""
    by_file: dict[str, list[str]] = {}
    distinct = {(each.node.file.path, each.node.start, str(each)): each for each in found[::-1]}
    for (path, _, _), mistake in sorted(distinct.items()):
        messages = by_file.setdefault(path, [])
        if len(messages) <= SHOWN_MAX:
            messages.append(_message(mistake, place))
    return by_file


def _message(mistake: Mistake, place: Place) -> str:
    node = mistake.node
    spot = mistakes.Spot(node.site.line, node.site.column)
    text = mistakes.Mistake(str(mistake), spot).shown(node.file.text, str(place(node.file.path)))
    uses = [
        f"    in {use.words[0]}, used at {place(use.file.path)}:{use.site.line}:{use.site.column}"
        for use in dict.fromkeys(mistake.uses)
    ]
    if len(uses) > _USES_SHOWN_MAX:
        uses[_USES_SHOWN_MAX - 1 : -1] = ["    ..."]
    return "\n".join([str(text), *uses])
