"""`tickwork world`, which formats and migrates world files, and `tickwork check` of one."""

import argparse
import sys
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from pathlib import Path
from typing import NamedTuple

from tickwork.content.inspection import Inspector
from tickwork.content.locate import entry_in, sample_folders
from tickwork.content.manifest import MANIFEST
from tickwork.content.user_files import write_file
from tickwork.content.worlds.document import SUFFIX, Document
from tickwork.content.worlds.identities import IDENTITY_FILE, Identities
from tickwork.content.worlds.reading import Check, read_document
from tickwork.content.worlds.rules import Rules
from tickwork.content.worlds.writing import canonical, read_file
from tickwork.hosts.authoring.game import Game
from tickwork.hosts.authoring.loading import load
from tickwork.kernel.systems.worlds.library import FOLDER, library_of
from tickwork.messages.errors import ContentError
from tickwork.messages.wording import counted, fit_for


class Judged(NamedTuple):
    document: Document
    # None where only the envelope could be checked.
    rules: Rules | None
    basis: str


class Judge:
    """Reads each file against `game`, or the game around it, or the sample that has its schema."""

    def __init__(self, game: str | Path | None = None, trust: bool = False) -> None:
        self._entry, self._trust = game, trust
        self._games: dict[str | Path, Game] = {}

    def read(self, file: Path, data: bytes) -> Judged:
        rules: Rules | None = None
        basis = ""

        def schemas(name: str) -> tuple[Rules | None, list[Check]]:
            nonlocal rules, basis
            entry = self._entry or _entry_around(file)
            game = self._game(entry) if entry else self._sample_with(name)
            if game is None:
                lacking = f"no game here has the schema {name!r}" if name else "it is in no game"
                basis = f"only its envelope was checked, as {lacking}"
                return None, []
            rules, checks = library_of(game).schemas(name)
            basis = f"checked against {f'{name!r} of ' * bool(name)}the game {game.name!r}"
            return rules, checks

        document = read_document(data, file, schemas)
        return Judged(document, rules, basis)

    def inspect(self, inspector: Inspector, path: str) -> str:
        document, _, basis = self.read(inspector.place(path), inspector.read(path))
        count = len(document.entities)
        entities = f"{count} {'entity' if count == 1 else 'entities'}"
        return f"world file, version {document.version}, {entities}, {basis}"

    def _game(self, entry: str | Path) -> Game:
        if entry not in self._games:
            with redirect_stdout(sys.stderr):  # a game may print as it loads
                self._games[entry] = load(entry, trust=self._trust)
        return self._games[entry]

    def _sample_with(self, schema: str) -> Game | None:
        for folder in sample_folders() if schema else ():
            sources = (*folder.glob("*.py"), *folder.glob(MANIFEST))
            if any(schema.encode() in source.read_bytes() for source in sources):
                game = self._game(folder)
                if schema in game.world_schemas:
                    return game
        return None


def _entry_around(file: Path) -> Path | None:
    """A `main.py` counts only beside the file's `levels`: any other might be no game at all."""
    for folder in file.resolve().parents:
        if (folder / MANIFEST).is_file():
            return folder / MANIFEST
        if entry := _entry_with_levels(folder):
            return entry
    return None


def _entry_with_levels(folder: Path) -> Path | None:
    entry = entry_in(folder.parent) if f"{folder.name.lower()}/" == FOLDER else None
    is_game = entry and (entry.name == MANIFEST or b"tickwork" in entry.read_bytes())
    return entry if is_game else None


def _identity_file(file: Path) -> Path:
    """A game's levels share one, or two of one name in different folders would share UUIDs."""
    beside = file.with_name(IDENTITY_FILE)
    levels = next(filter(_entry_with_levels, file.resolve().parents[1:]), None)
    return levels / IDENTITY_FILE if levels and not beside.exists() else beside


def _check_replaceable(out: Path, identities: Identities, document: Document, data: bytes) -> None:
    """Only an earlier result of the same migration is written over."""
    if out.resolve() == identities.path.resolve():
        raise ContentError(f"{out}: that is the identity file. Give --out another name.")
    old = read_file(out) if out.exists() else b""
    if old not in (b"", data) and not (
        document.uuid and f'"document": "{document.uuid}"'.encode() in old
    ):
        raise ContentError(
            f"{out}: it holds something else. Remove it, or give --out another name."
        )


def format_files(flags: argparse.Namespace) -> int:
    untidy = []

    def tidy(file: Path, data: bytes, judged: Judged) -> str:
        note = "" if judged.rules else f" ({judged.basis})"
        if (formatted := canonical(judged.document, judged.rules)) == data:
            return f"unchanged{note}"
        if flags.check:
            untidy.append(file)
            return f"needs formatting{note}"
        write_file(file, formatted)
        return f"formatted{note}"

    return _for_each(flags, tidy) or int(bool(untidy))


def migrate_files(flags: argparse.Namespace) -> int:
    if flags.out and (len(flags.paths) > 1 or Path(flags.paths[0]).is_dir()):
        raise ContentError("--out is for one file. Name one, or leave it out to change each.")

    def migrate(file: Path, data: bytes, judged: Judged) -> str:
        if judged.rules is None:
            raise ContentError(
                f"{file}: without its game, nothing says which fields name entities. "
                "Give that with --game."
            )
        identities = Identities(flags.identities or _identity_file(file))
        document = identities.migrate(judged.document, identities.key_of(file), flags.to)
        migrated = canonical(document, judged.rules)
        if flags.out and Path(flags.out).resolve() != file.resolve():
            _check_replaceable(Path(flags.out), identities, document, migrated)
        identities.save()  # first, so that no failure can lose a UUID
        if flags.out or migrated != data:
            write_file(Path(flags.out or file), migrated)
        minted = counted(identities.minted, "new UUID")
        return f"version {flags.to}, with {minted} in {identities.path}"

    return _for_each(flags, migrate)


def _for_each(flags: argparse.Namespace, act: Callable[[Path, bytes, Judged], str]) -> int:
    """A bad file is reported and left as it is, and the rest are still done."""
    judge, status = Judge(flags.game), 0
    for file in list(_files(flags.paths)):
        try:
            data = read_file(file)
            _say(f"{file}: {act(file, data, judge.read(file, data))}")
        except ContentError as error:
            print(f"tickwork: {error}", file=sys.stderr)
            status = 2
    return status


def _say(line: str) -> None:
    print(fit_for(sys.stdout, line))


def _files(names: list[str]) -> Iterator[Path]:
    for path in (Path(name).expanduser() for name in names):
        if not path.is_dir():
            yield path
            continue
        found = [
            file
            for file in sorted(path.rglob("*"))
            if file.name.lower().endswith(SUFFIX)
            and not any(part.startswith(".") for part in file.relative_to(path).parts)
        ]
        if not found:
            raise ContentError(f"{path}: the folder has no *{SUFFIX} files")
        yield from found
