"""Whether the Python in a recording may run. It is a program, and can do whatever its user can.

A file is trusted only under its own path, and as a game's first only if it is one. Otherwise a
recording could run any script that lies beside a game, or pass one module off as another.
"""

from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tickwork.content.files import Content
from tickwork.content.locate import locate_game, sample_folders
from tickwork.content.manifest import MANIFEST, read_manifest
from tickwork.hosts.importing import source_path
from tickwork.hosts.recordings.reader import Recording
from tickwork.hosts.saves.files import user_folder
from tickwork.messages.errors import ContentError

if TYPE_CHECKING:
    from tickwork.hosts.game import Game


class _Code(NamedTuple):
    path: str
    digest: str
    # Whether loading the game runs it, where any other waits to be imported.
    is_root: bool

    def marker(self) -> Path:
        name = sha256(f"{self.is_root:d}{self.digest}{self.path}".encode()).hexdigest()
        return user_folder() / "known-code" / name


def _roots(content: Content, entry: str) -> list[str]:
    """An entry that is no manifest is run as Python, whatever it is called."""
    return list(map(source_path, read_manifest(content).systems)) if entry == MANIFEST else [entry]


def _code_in(content: Content, entry: str) -> Iterator[_Code]:
    roots = _roots(content, entry)
    for path, digest in content.hashes.items():
        if path in roots or path.endswith(".py"):
            yield _Code(path, digest, path in roots)


def remember(game: "Game") -> None:
    """Note code that this user is running anyway, so that its recordings outlive edits."""
    assert game.file
    with suppress(OSError):
        for marker in map(_Code.marker, _code_in(game.content, game.file.name)):
            marker.parent.mkdir(parents=True, exist_ok=True)
            marker.touch()


def _is_part_of(code: _Code, entry: Path) -> bool:
    content = Content(entry.parent)
    if ".." in Path(code.path).parts or Path(code.path).is_absolute():
        return False
    with suppress(OSError):
        if content.has(code.path) and (
            not code.is_root or code.path in _roots(content, entry.name)
        ):
            return sha256(content.place(code.path).read_bytes()).hexdigest() == code.digest
    return False


def check_trusted(recording: Recording, game: str) -> None:
    """`game` is the user's own copy, if they named one."""
    installed = [locate_game(str(each)) for each in (*sample_folders(), game) if each]
    by_content = {(s.segment.entry, *s.segment.files.items()): s for s in recording.stretches}
    for stretch in by_content.values():
        for code in _code_in(Content(None, recording.files(stretch)), stretch.segment.entry):
            if not (code.marker().exists() or any(_is_part_of(code, each) for each in installed)):
                raise ContentError(
                    f"{recording.path}: it holds Python ({code.path!r}) that is not installed "
                    "here, and would run it. Name your copy of the game with --game, or add "
                    "--trust if you trust whoever made the recording."
                )
