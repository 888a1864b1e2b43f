"""Whose settings and profile a run uses, and where those are."""

import argparse
from pathlib import Path

from tickwork.content.user_files import folder_name
from tickwork.launch.profile import Profile
from tickwork.messages.errors import ContentError

DEFAULT_USER = "default"
_NAME_BYTES_MAX = 128


def users_of(flags: argparse.Namespace, launch: Profile) -> tuple[str, str]:
    """Whose settings and whose profile. Empty for nobody's."""
    if flags.user is None:
        user = DEFAULT_USER if launch.personal and not flags.no_user else ""
        return user, "" if flags.autopilot else user
    user = flags.user.strip().casefold()
    if flags.no_user or not user or len(folder_name(user).encode()) > _NAME_BYTES_MAX:
        raise ContentError("--user takes a short name, and goes in place of --no-user")
    return user, user


def users_file(root: Path, game_name: str, user: str, name: str) -> Path:
    folder = root / "games" / folder_name(game_name)
    return (folder if user == DEFAULT_USER else folder / "users" / folder_name(user)) / name
