"""`tickwork pack`: a game in one file."""

import argparse
import io
import json
import sys
import tempfile
from contextlib import redirect_stderr, redirect_stdout, suppress
from pathlib import Path

from tickwork.content import packs
from tickwork.content.files import Content
from tickwork.content.locate import PACK_SUFFIX, is_pack, locate_game
from tickwork.content.user_files import folder_name, write_file
from tickwork.hosts.authoring.game import Game
from tickwork.hosts.authoring.loading import load
from tickwork.hosts.authoring.packing import files_of
from tickwork.hosts.recordings.trust import remember_code
from tickwork.hosts.supervision.plan import Settings
from tickwork.hosts.ticking.embedded import embedded
from tickwork.launch.profile import load_profile
from tickwork.messages.errors import ContentError, TickworkError


def run(flags: argparse.Namespace) -> int:
    entry = locate_game(flags.game)
    game, first_hash = started(entry, flags.trust)
    out = _output(flags.out, game.name)
    files, data = packed(game, first_hash, entry, out)
    write_file(out, data)
    digest = packs.open_pack(out).digest
    if not game.content.is_packed:
        remember_code(Content(None, files), entry.name)
    if flags.json:
        print(
            json.dumps({"pack": str(out), "bytes": len(data), "sha256": digest, "files": [*files]})
        )
    else:
        print(f"{out}: {len(files)} files, {len(data)} bytes, SHA-256 of its content {digest}")
    return 0


def packed(
    game: Game, first_hash: str, entry: Path, out: Path | None = None
) -> tuple[dict[str, bytes], bytes]:
    """Its files, and a pack of them that starts with the same world."""
    files = files_of(game.content, entry.name, out)
    try:
        data = packs.encode(entry.name, files)
    except ContentError as error:
        raise ContentError(f"{entry.parent}: it cannot be packed: {error}") from None
    _try_out(data, first_hash, entry)
    return files, data


def started(entry: Path, trust: bool) -> tuple[Game, str]:
    """As `check` does, so that what the game reads as it starts is pinned too."""
    settings = Settings(game=str(entry), paced=False)
    with redirect_stdout(sys.stderr):  # a game may print as it loads
        game = load(entry, trust=trust)
        with embedded(settings, load_profile("server"), game) as started:
            return game, started.session.simulation.hash()


def _try_out(data: bytes, first_hash: str, entry: Path) -> None:
    """A game that opens its own files by their paths works loose, and not from a pack."""
    with tempfile.TemporaryDirectory() as folder, redirect_stderr(io.StringIO()):
        trial = Path(folder, f"trial{PACK_SUFFIX}")
        trial.write_bytes(data)
        try:
            if started(locate_game(str(trial)), trust=True)[1] == first_hash:
                return
            cause = "It starts with another world."
        except TickworkError as error:
            cause = str(error).replace(str(trial), "PACK")
    raise ContentError(
        f"{entry}: the game would not be the same from a pack. Keep the files that it opens in "
        f"data/, and read them with tw.data(NAME).\n{cause}"
    )


def _output(given: str | None, game_name: str) -> Path:
    name = folder_name(game_name) + PACK_SUFFIX
    out = Path(given or name).expanduser().absolute()
    if out.is_dir() or (given or "").endswith("/"):
        out /= name
    with suppress(OSError):
        if out.is_file() and out.stat().st_size and not _is_ours(out):
            raise ContentError(f"{out}: it is there, and is not a pack. Name another file.")
    return out


def _is_ours(file: Path) -> bool:
    """Even if it is damaged. Some other ZIP file is someone's work."""
    with suppress(ContentError):
        return is_pack(file) and (file.suffix == PACK_SUFFIX or bool(packs.open_pack(file)))
    return False
