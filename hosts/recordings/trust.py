"""Whether the Python in a recording may run. It is a program, and can do whatever its user can."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

from tickwork.content.locate import locate_game, sample_folders
from tickwork.hosts.recordings.reader import Recording
from tickwork.hosts.saves.files import user_folder
from tickwork.messages.errors import ContentError

if TYPE_CHECKING:
    from tickwork.hosts.game import Game


def _code_in(files: Mapping[str, str], entry: str) -> dict[str, str]:
    """The entry counts whatever it is called, since it is run whatever it is called."""
    is_script = entry != "game.toml"
    return {
        p: h for p, h in files.items() if p.lower().endswith(".py") or (is_script and p == entry)
    }


def remember(game: "Game") -> None:
    """Note code that this user is running anyway, so that its recordings outlive edits."""
    assert game.source
    with suppress(OSError):
        folder = user_folder() / "known-code"
        for digest in _code_in(game.content.hashes, game.source.name).values():
            folder.mkdir(parents=True, exist_ok=True)
            (folder / digest).touch()


def _is_installed(path: str, digest: str, folders: Iterable[Path]) -> bool:
    for file in (folder / path for folder in folders):
        if ".." not in Path(path).parts and not Path(path).is_absolute() and file.is_file():
            with suppress(OSError):
                if sha256(file.read_bytes()).hexdigest() == digest:
                    return True
    return False


def check_trusted(recording: Recording, game: str) -> None:
    """No path that the recording itself names is believed: it could name any script here."""
    folders = [*sample_folders(), *([locate_game(game).parent] if game else [])]
    known = user_folder() / "known-code"
    for stretch in recording.stretches:
        for path, digest in _code_in(stretch.segment.files, stretch.segment.entry).items():
            if not (digest.isalnum() and (known / digest).exists()) and not _is_installed(
                path, digest, folders
            ):
                raise ContentError(
                    f"{recording.path}: it holds Python ({path!r}) that is not installed here, and "
                    "would run it. Name your copy of the game with --game, or add --trust if you "
                    "trust whoever made the recording."
                )
