"""The flags that choose a run's mods, and telling the player what was left out."""

import argparse
import sys
from typing import TYPE_CHECKING

from tickwork.content.mods import ModChoice, given_folders
from tickwork.messages.errors import ContentError

if TYPE_CHECKING:
    from tickwork.content.files import Content

_TOLD_MAX = 20


def chosen_mods(flags: argparse.Namespace) -> ModChoice:
    if flags.no_mods and flags.mods:
        raise ContentError("--no-mods leaves out every mod, so it cannot go with --mods")
    return ModChoice(not flags.no_mods, not flags.no_mods, given_folders(flags.mods))


def problems_of(content: "Content") -> list[str]:
    """A line for each file that could not be read, or that the generator cannot use."""
    content.pin_assets()
    if not content.takes_mods:
        return [f"{folder}: {takes_none(content)}" for folder in content.mods.folders]
    skipped = [f"skipped {line}" for line in content.skipped_mods]
    if not content.has_worldgen:
        return skipped
    from tickwork.content.worldgen.loading import report  # only a game with frames pays

    return [*skipped, *report(content)]


def takes_none(content: "Content") -> str:
    return f"{content.game_name} takes no mods, as it has no worldgen folder and no rules"


def tell_problems(content: "Content") -> None:
    lines = problems_of(content)
    if (more := len(lines) - _TOLD_MAX) > 0:
        lines[_TOLD_MAX:] = [f"and {more} more, which `tickwork mods GAME` lists"]
    for line in lines:
        print(line, file=sys.stderr)
