"""`tickwork new`: a folder with a running game, copied from content/templates."""

import argparse
import json
import os
import re
from contextlib import ExitStack
from pathlib import Path

from tickwork.content.locate import entry_in
from tickwork.messages.errors import ContentError, suggest
from tickwork.messages.system.terminal import join_command
from tickwork.messages.wording import blanked

_TEMPLATES = Path(__file__).parents[1] / "content" / "templates"
_WITH_RULES = _TEMPLATES / "rules"
_SUFFIX = ".tmpl"
# In a template, where the game's name goes, with its quotes.
_NAME_MARK = "__NAME__"
# Lines that depend on a flag. These do not nest, and a file that comes out empty is left out.
_BRANCH = re.compile(r"\[\[if ([\w ]+)]]\n(.*?)(?:\[\[else]]\n(.*?))?\[\[end]]\n", re.DOTALL)


def run(flags: argparse.Namespace) -> int:
    if not flags.folder:
        raise ContentError("name a folder for the game, or . for this one")
    folder = Path(os.path.expanduser(flags.folder))
    files = _filled(flags, _name_of(folder))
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
    place = join_command([blanked(os.path.join(".", folder) if folder.name else str(folder))])
    print(f"Made {', '.join(files)}. Next:\n")
    print(f"  tickwork run {place} --watch\n  pytest {place}")
    if any(name.endswith(".play") for name in files):
        print(f"  tickwork check {place}")
    return 0


def _name_of(folder: Path) -> str:
    return blanked(Path(os.path.abspath(folder)).name).strip() or "game"


def _layers(flags: argparse.Namespace) -> list[Path]:
    """The folders whose files make the game."""
    known = [each.name for each in _TEMPLATES.iterdir() if each.is_dir() and each != _WITH_RULES]
    if (template := flags.template) not in known:
        remedy = "Did you mean --rules?" if template == "rules" else suggest(template, known)
        raise ContentError(f"there is no template {template!r}. {remedy}")
    if not (flags.rules or flags.turns or flags.space):
        return [_TEMPLATES / template]
    return [_WITH_RULES / name for name in ("common", template, *["own"] * (flags.space == "own"))]


def _filled(flags: argparse.Namespace, name: str) -> dict[str, str]:
    holds = {"turns": flags.turns, "not turns": not flags.turns, "own": flags.space == "own"}
    # With only printable letters, JSON's string is also Python's, TOML's and Lua's.
    quoted, files = json.dumps(name, ensure_ascii=False), {}
    for root in _layers(flags):
        for file in root.rglob(f"*{_SUFFIX}"):
            text = _BRANCH.sub(
                lambda m: m[2] if holds[m[1]] else m[3] or "", file.read_text("utf-8")
            )
            path = file.relative_to(root).as_posix().removesuffix(_SUFFIX)
            files[path] = text.replace(_NAME_MARK, quoted)
    return {path: text for path, text in sorted(files.items()) if text}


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
            with path.open("x", encoding="utf-8", newline="\n") as file:
                undo.callback(path.unlink)
                file.write(text)
        undo.pop_all()
