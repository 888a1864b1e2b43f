"""Whether the Python in a recording or a pack may run. It can do whatever its user can.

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
from tickwork.content.user_files import user_folder
from tickwork.hosts.authoring.importing import source_path
from tickwork.hosts.recordings.reader import Recording
from tickwork.messages.errors import ContentError

if TYPE_CHECKING:
    from tickwork.hosts.authoring.game import Game


class _Code(NamedTuple):
    path: str
    digest: str
    # Whether loading the game runs it, where any other waits to be imported.
    is_root: bool

    def marker(self) -> Path:
        name = sha256(f"{self.is_root:d}{self.digest}{self.path}".encode()).hexdigest()
        return user_folder() / "known-code" / name


# The Python of samples in earlier releases, whose recordings are as safe as they were then.
_RELEASED = {
    _Code("rules.py", "f9d85b9faeb1263ee9b9a1178cf33a065ea7c4fa86eb434e995523481ccd513c", True),
    _Code("pilot.py", "2d7572ba9867d734ef06586e78d5272f02c37d4f43e2c349719535ae9038fb65", True),
    _Code("rules.py", "7e2b0e56f5f1da7c7d9484cbec5d627c324b142bbc0ea9f7ceb1ac3903dbf0a1", True),
    _Code("schema.py", "619202447251996f4635a2b1e42ebb3c02a08d26ab07e89289a72de023153167", False),
    _Code("sokoban.py", "1026603864572aba1fd69d370083deb8f8439f5c478ffcc51300fc2b752d3a6d", True),
    _Code("shooter.py", "35742096604fc8163bfb34df754c43b1a9c8b5819ab2a9d71d140f6db2c31852", True),
    _Code("fight.py", "6c436fba53a3a89f5cb53790a88224a06a9c4d1403145769c8b6ce1a23498953", False),
    _Code("sandbox.py", "6f03405f74c2367b40bcb2b86e637198025a666b02a9f369231ff34ad508fda0", True),
}


def _roots(content: Content, entry: str) -> list[str]:
    """An entry that is no manifest is run as Python, whatever it is called."""
    return list(map(source_path, read_manifest(content).systems)) if entry == MANIFEST else [entry]


def _code_in(content: Content, entry: str) -> Iterator[_Code]:
    roots = _roots(content, entry)
    for path, digest in list(content.hashes.items()):
        if path in roots or path.endswith(".py"):
            yield _Code(path, digest, path in roots)


def remember(game: "Game") -> None:
    """Note the user's own code, so that its recordings outlive edits.

    A pack's is either known already, or was trusted for this run alone.
    """
    assert game.file
    if (folder := game.content.folder) and folder.is_dir():
        remember_code(game.content, game.file.name)


def remember_code(content: Content, entry: str) -> None:
    with suppress(OSError):
        for marker in map(_Code.marker, _code_in(content, entry)):
            marker.parent.mkdir(parents=True, exist_ok=True)
            marker.touch()


def _is_part_of(code: _Code, entry: Path) -> bool:
    content = Content(entry.parent)
    if ".." in Path(code.path).parts or Path(code.path).is_absolute():
        return False
    with suppress(ContentError):
        if content.has(code.path) and (
            not code.is_root or code.path in _roots(content, entry.name)
        ):
            return sha256(content.read(code.path)).hexdigest() == code.digest
    return False


def _stranger(content: Content, entry: str, game: str = "") -> str | None:
    """The first Python in it that is not known here. `game` is the user's own copy, if any."""
    installed = [locate_game(str(each)) for each in (*sample_folders(), game) if each]
    for code in _code_in(content, entry):
        is_known = code in _RELEASED or code.marker().exists()
        if not (is_known or any(_is_part_of(code, each) for each in installed)):
            return code.path
    return None


def check_pack(content: Content, entry: str, trust: bool) -> None:
    """Pins all of its Python, even what is imported only later."""
    from tickwork.content.packs import Pack

    assert isinstance(content.origin, Pack)
    for file in content.origin.files:
        if file == entry or file.endswith(".py"):
            content.read(file)
    if not trust and (path := _stranger(content, entry)):
        raise ContentError(
            f"{content.folder}: it holds Python ({path!r}) that is not installed here, and would "
            "run it. Add --trust (in Python, trust=True) if you trust whoever made the pack."
        )


def check_trusted(recording: Recording, game: str) -> None:
    """`game` is the user's own copy, if they named one."""
    by_content = {(s.segment.entry, *s.segment.files.items()): s for s in recording.stretches}
    for stretch in by_content.values():
        if path := _stranger(Content(None, recording.files(stretch)), stretch.segment.entry, game):
            raise ContentError(
                f"{recording.path}: it holds Python ({path!r}) that is not installed here, and "
                "would run it. Name your copy of the game with --game, or add --trust if you "
                "trust whoever made the recording."
            )
