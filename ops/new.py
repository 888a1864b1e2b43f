"""`tickwork new`: a folder with a running game, copied from content/templates."""

import argparse
import json
import os
import shlex
from contextlib import ExitStack
from pathlib import Path

from tickwork.content.locate import entry_in
from tickwork.messages.errors import ContentError, suggest

_TEMPLATES = Path(__file__).parents[1] / "content" / "templates"
_SUFFIX = ".tmpl"
# In a template, where the game's name goes, with its quotes.
_NAME_MARK = "__NAME__"


def run(flags: argparse.Namespace) -> int:
    if not flags.folder:
        raise ContentError("name a folder for the game, or . for this one")
    folder = Path(os.path.expanduser(flags.folder))
    files = _filled(flags.template, _name_of(folder))
    try:
        _refuse_overwriting(folder, files)
        _write(folder, files)
    except OSError as error:
        raise ContentError(
            f"{error.filename or folder}: {error.strerror}. Name another folder."
        ) from None
    if any(name.endswith(".lua") for name in files):
        from tickwork.ops.annotations.command import annotate  # it loads the engine

        annotate(folder)
    # So that neither a leading dash nor the name of a sample is taken for something else.
    place = shlex.quote(_printable(os.path.join(".", folder) if folder.name else str(folder)))
    print(f"Made {', '.join(files)}. Next:\n")
    print(f"  tickwork run {place} --watch\n  pytest {place}")
    return 0


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _name_of(folder: Path) -> str:
    return _printable(Path(os.path.abspath(folder)).name).strip() or "game"


def _filled(template: str, name: str) -> dict[str, str]:
    known = [each.name for each in _TEMPLATES.iterdir() if each.is_dir()]
    if template not in known:
        raise ContentError(f"there is no template {template!r}. {suggest(template, known)}")
    # With only printable letters, JSON's string is also Python's, TOML's and Lua's.
    root, quoted = _TEMPLATES / template, json.dumps(name, ensure_ascii=False)
    return {
        file.relative_to(root).as_posix().removesuffix(_SUFFIX): file.read_text("utf-8").replace(
            _NAME_MARK, quoted
        )
        for file in sorted(root.rglob(f"*{_SUFFIX}"))
    }


def _refuse_overwriting(folder: Path, files: dict[str, str]) -> None:
    taken = (folder / name for name in files if os.path.lexists(folder / name))
    if there := next(taken, None) or entry_in(folder.absolute()):
        raise ContentError(
            f"{there}: it is there already, so nothing was made. Name another folder."
        )


def _write(folder: Path, files: dict[str, str]) -> None:
    """All of them, or none."""
    with ExitStack() as undo:
        for name, text in files.items():
            path = folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("x", encoding="utf-8") as file:
                undo.callback(path.unlink)
                file.write(text)
        undo.pop_all()
