"""Whether two machines have the same engine and the same game. Only hashes ever cross."""

import re
from collections.abc import Mapping
from functools import cache
from hashlib import sha256
from importlib.metadata import version

from tickwork.content.files import Content
from tickwork.content.manifest import MANIFEST
from tickwork.content.walking import pass_over
from tickwork.hosts.authoring.game import Game
from tickwork.kernel.snapshot import SIMULATION_VERSION
from tickwork.messages.lobby import plain_line

NET_VERSION = 1
_HASH_DIGITS = 16
_NAMED_MAX = 8


@cache
def engine() -> str:
    release = version("tickwork")
    return f"{release} (simulation {SIMULATION_VERSION}, netplay {NET_VERSION})"


class Fingerprint:
    def __init__(self, game: Game) -> None:
        content = game.content
        content.pin_assets()
        hashes = dict(content.hashes)
        # A game may first read these in the middle of a match.
        if (origin := content.origin) and _may_read_data(content):
            for name in origin.files_in("data", pass_over):
                if (path := f"data/{name}") not in hashes:
                    hashes[path] = sha256(origin.read(path)).hexdigest()
        self.hashes = {path: hashes[path][:_HASH_DIGITS] for path in sorted(hashes)}
        self.digest = sha256(ascii(self.hashes).encode()).hexdigest()

    def differences(self, servers: Mapping[str, str]) -> str:
        """In words for the client's user, or nothing if none matters.

        A module that only one side has loaded does not: the file that imports it is compared.
        """
        found = []
        for path in sorted(self.hashes.keys() | servers.keys()):
            ours, theirs = self.hashes.get(path), servers.get(path)
            if ours != theirs and ((ours and theirs) or not path.endswith(".py")):
                found.append((path, _how(ours, theirs)))
        if not found:
            return ""
        named = [f"{plain_line(path, 120)} {how}" for path, how in found[:_NAMED_MAX]]
        named += [f"and {len(found) - _NAMED_MAX} more"] * (len(found) > _NAMED_MAX)
        return (
            f"Your copy of the game is not the server's: {', '.join(named)}. Both need the same "
            "files and mods, down to their line endings."
        )


def _may_read_data(content: Content) -> bool:
    """A game in one file may lie beside anyone's data."""
    sources = (content.read(path) for path in list(content.hashes) if path.endswith(".py"))
    return content.has(MANIFEST) or any(re.search(rb"\bdata( as |\()", each) for each in sources)


def _how(ours: str | None, theirs: str | None) -> str:
    return "differs" if ours and theirs else "is only here" if ours else "is missing here"
