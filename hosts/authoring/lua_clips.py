"""The clips that a game's Lua files define, found by loading those files as the game loads."""

from collections.abc import Iterator
from contextlib import redirect_stderr
from io import StringIO
from typing import TYPE_CHECKING, Any

from tickwork.content.files import Content
from tickwork.messages.errors import ContentError, GameFault, ProtocolError
from tickwork.messages.game import GameInfo
from tickwork.messages.protocol import AnyQuery, Inquire, ReadFile, Welcome

if TYPE_CHECKING:
    from tickwork.content.animations.declared import Declared


def may_define_clips(content: Content) -> bool:
    sources = (content.read(path) for path in content.hashes if path.endswith(".lua"))
    return any(b"animation" in source and b"define" in source for source in sources)


def lua_clips(content: Content, game: GameInfo) -> Iterator["Declared"]:
    """`game` has no clips yet, so the script asks about each one that it defines."""
    from tickwork.content.animations.declared import declare
    from tickwork.services.script.service import Script

    host = _Listener(content)
    try:
        # The service loads the files again, and its prints are the ones to show.
        with redirect_stderr(StringIO()):
            Script().start(Welcome(game=game, seed=0, inline=True), host)
    except GameFault as fault:
        raise ContentError(str(fault)) from None
    for each in host.defined:
        yield declare(each["name"], each["settings"] or {}, each["place"])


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
