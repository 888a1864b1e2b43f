"""A game's rules files in, a catalog or all their mistakes out."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import chain

from tickwork.content.assets import RULES_SUFFIX, rules_paths
from tickwork.content.files import Content
from tickwork.content.kernels import mistakes
from tickwork.content.mods import is_mod
from tickwork.content.rules.catalog import Catalog
from tickwork.content.rules.syntax import Mistake, Node
from tickwork.content.spelling import plain_lines
from tickwork.messages.documents import decode_text
from tickwork.messages.errors import ContentError

FILE_BYTES_MAX = 2**20
BYTES_MAX = 4 * 2**20
SHOWN_MAX = 20
# Each costs a compile.
TRIED_MAX = 32
_USES_SHOWN_MAX = 4
# From a path in the game's folder to what the user is shown.
Place = Callable[[str], object]
# Given a catalog and its sources, it raises `RulesError` if the game cannot run them.
Check = Callable[[Catalog, Mapping[str, str]], None]


class RulesError(ContentError):
    """`by_file` has the path of each file with mistakes, and a message for each of them."""

    def __init__(self, by_file: dict[str, list[str]]) -> None:
        told = [message for messages in by_file.values() for message in messages]
        more = ["There are more."] * (len(told) > SHOWN_MAX)
        super().__init__("\n".join(told[:SHOWN_MAX] + more))
        self.by_file = by_file

    def __reduce__(self) -> tuple[object, ...]:
        return RulesError, (self.by_file,)


class _Failed(Exception):
    def __init__(self, found: list[Mistake]) -> None:
        self.found = found


def load_rules(
    content: Content, texts: Mapping[str, str] = {}, check: Check | None = None
) -> Catalog:
    """The game's rules files, `texts` by the paths to show for them, and its mods' rules.

    A mod whose rules have a mistake is left out whole, and noted in `content.skipped_mods`.
    """
    content.pin_assets()
    own = read_sources(content, rules_paths(content.hashes)) | dict(texts)
    mods: dict[str, list[str]] = {}
    for path in sorted(content.hashes):
        if is_mod(path) and path.endswith(RULES_SUFFIX):
            mods.setdefault("/".join(path.split("/")[:3]), []).append(path)

    def compiled(sources: dict[str, str]) -> Catalog:
        catalog = compile_rules(sources, content.place)
        if check:
            check(catalog, sources)
        return catalog

    with suppress(RulesError):
        if mods:
            return compiled(own | read_sources(content, chain(*mods.values())))
    return _with_sound_mods(own, list(mods.values()), content, compiled)


def _with_sound_mods(
    sources: dict[str, str],
    mods: list[list[str]],
    content: Content,
    compiled: Callable[[dict[str, str]], Catalog],
) -> Catalog:
    catalog = compiled(sources)
    causes = {paths[0]: f"a mod has a mistake, so only {TRIED_MAX} are tried" for paths in mods}
    waiting = mods[:TRIED_MAX]
    # Twice, as one may need another that comes after it.
    for paths in waiting * 2:
        if paths[0] in causes:
            try:
                more = sources | read_sources(content, paths)
                catalog, sources = compiled(more), more
                del causes[paths[0]]
            except RulesError as error:
                causes[paths[0]] = str(error).partition("\n")[0]
    for path, cause in causes.items():
        line = f"{content.place(path)}: its mod's rules are left out: {cause}"
        if line not in content.skipped_mods:
            content.skipped_mods.append(line)
    return catalog


def read_sources(content: Content, paths: Iterable[str]) -> dict[str, str]:
    sources = {}
    for path in paths:
        data = content.read(path)
        try:
            sources[path] = decode_text(data, content.place(path))
        except ContentError as error:
            raise RulesError({path: [str(error)]}) from None
    return sources


def compile_rules(sources: Mapping[str, str], place: Place = str) -> Catalog:
    """`sources` has each file's text by its path. Equal sources give the very same catalog."""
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
        try:
            nodes += parse(path, plain_lines(text))
        except Mistake as mistake:
            found.append(mistake)
        if len(found) > SHOWN_MAX:
            break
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
