"""docs/commands.md, from the parser that the command itself uses."""

import argparse
import re
from collections.abc import Iterator

from tickwork.ops.annotations.markdown import page, see, table
from tickwork.ops.arguments import make_parser

_OPENING = """\
Every command and flag, as `tickwork COMMAND --help` gives them. `GAME` is a Python file, a folder,
[a pack](packs.md) or a sample's name. The exit status is 0 when all went well, 1 after a fault or a
failed test, and 2 for bad usage or content.
"""
_LIVE = "running.md#acting-on-a-live-run"
_GUIDES = {
    "new": "tutorial.md", "run": "running.md", "edit": "editor.md", "serve": "serving.md",
    "join": "running.md#tickwork-join-game-code", "check": "assets.md#tickwork-check-path",
    "play": "plays.md", "annotate": "lua.md#in-an-editor", "view": "assets.md#tickwork-view-file",
    "replay": "recordings.md", "synctest": "recordings.md", "diff": "recordings.md",
    "batch": "batch.md", "soak": "soak.md", "world": "world-files.md#commands",
    "kernel": "running.md#tickwork-kernel", "controls": "input.md", "pack": "packs.md",
    "export": "export.md", "mods": "packs.md#mods", "service": "split.md", "keys": "split.md",
    "bench": "performance.md", "pins": "determinism.md#other-machines",
    **dict.fromkeys(("ps", "top", "restart", "swap", "pause", "step", "resume", "stop"), _LIVE),
    **dict.fromkeys(("save", "load", "level", "rewind", "seek"), _LIVE),
}  # fmt: skip


def commands(
    parser: argparse.ArgumentParser,
) -> Iterator[tuple[str, str, list[argparse.Action]]]:
    """Each command's words, its summary and its arguments."""
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for choice in action._choices_actions:
                own = action.choices[choice.dest]
                shown = [each for each in own._actions if each.dest != "help"]
                whole = own.prog.removeprefix("tickwork "), choice.help or "", shown
                yield from list(commands(own)) or [whole]


def commands_page() -> str:
    sections = {}
    for name, summary, arguments in commands(make_parser()):
        needed = [each for each in arguments if each.required or not each.option_strings]
        usage = " ".join(["tickwork", name, *map(_spelled, needed)])
        guide = see(_GUIDES.get(name.split()[0], ""))
        ordered = sorted(arguments, key=lambda each: bool(each.option_strings))
        rows = [(f"`{_spelled(each)}`", _text(each.help or "")) for each in ordered]
        opening = f"`{usage}`: {_text(summary)}. {guide}".strip()
        sections[name] = f"{opening}\n\n{table('argument', 'meaning', rows)}"
    return page("Commands", "ops/arguments.py", _OPENING, sections)


def _spelled(argument: argparse.Action) -> str:
    """As the usage line has it."""
    value = argument.dest.upper()
    values = "" if argument.nargs == 0 else argparse.HelpFormatter("")._format_args(argument, value)
    return f"{', '.join(argument.option_strings)} {values}".strip()


def _text(words: str) -> str:
    """Help is plain text, in which these would be markup."""
    return re.sub(r"[\\*_<>\[\]]", r"\\\g<0>", words.replace("%%", "%"))
