"""What a user typed for a level, in a form that another process can follow."""

import os

from tickwork.messages.errors import ContentError


def level_named(text: str | None) -> str:
    """A whole path if it leads to a file or into one, as into a pack. Anything else is a name."""
    if text is None:
        return ""
    if not text.strip():
        raise ContentError("a level is named by a file, or by its name in the game")
    path = os.path.expanduser(text)
    is_path = os.path.isfile(path) or path.lower().endswith(".json") or ".twpack" in path.lower()
    return os.path.abspath(path) if is_path else text
