"""What only loading a game's Lua files can tell: their clips, and if they have an autopilot."""

from collections.abc import Callable, Iterator
from contextlib import redirect_stderr
from io import StringIO
from typing import TYPE_CHECKING, Any

from tickwork.content.files import Content
from tickwork.messages.errors import ContentError, GameFault, ProtocolError
from tickwork.messages.game import GameInfo
from tickwork.messages.protocol import AnyQuery, Inquire, ReadFile, Subscription, Welcome

if TYPE_CHECKING:
    from tickwork.content.animations.declared import Declared


def _mentions(content: Content, *words: bytes) -> bool:
    sources = (content.read(path) for path in content.hashes if path.endswith(".lua"))
    return any(all(word in source for word in words) for source in sources)


def may_define_clips(content: Content) -> bool:
    return _mentions(content, b"animation", b"define")


def lua_clips(content: Content, game: GameInfo) -> Iterator["Declared"]:
    """`game` has no clips yet, so the script asks about each one that it defines."""
    from tickwork.content.animations.declared import declare

    _load(game, host := _Listener(content))
    for each in host.defined:
        yield declare(each["name"], each["settings"] or {}, each["place"])


def has_lua_autopilot(content: Content, describe: Callable[[], GameInfo]) -> bool:
    return _mentions(content, b"autopilot") and _load(describe(), _Listener(content)).pilots


def _load(game: GameInfo, host: "_Listener") -> Subscription:
    from tickwork.services.script.service import Script

    try:
        # The service loads the files again, and its prints are the ones to show.
        with redirect_stderr(StringIO()):
            return Script().start(Welcome(game=game, seed=0, inline=True), host)
    except GameFault as fault:
        raise ContentError(str(fault)) from None


class _Listener:
    def __init__(self, content: Content) -> None:
        self._content = content
        self.defined: list[dict[str, Any]] = []

    def ask(self, query: AnyQuery) -> Any:
        if isinstance(query, ReadFile):
            return self._content.blobs[query.hash]
        if isinstance(query, Inquire) and query.name == "animation.define":
            return self.defined.append(query.fields)
        raise ProtocolError("there is no world while a game's files load")

    def beat(self) -> None:
        pass
