"""Listing and reading a folder's files, quickly enough for tens of thousands."""

import os
from collections.abc import Callable, Iterator
from operator import attrgetter

from tickwork.messages.errors import ContentError
from tickwork.messages.system.files import NO_WAIT, open_file

DEPTH_MAX = 32
ENTRIES_MAX = 250_000

# Is told the path of something that is left out, and why.
Skip = Callable[[str, str], None]
Found = tuple[str, "os.DirEntry[str]"]


def pass_over(place: str, cause: str) -> None:
    """The `Skip` that says nothing."""


def is_litter(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "__pycache__")


def suffix_of(path: str) -> str:
    _, dot, suffix = path.rpartition(".")
    return dot + suffix.lower() if dot and "/" not in suffix else ""


def with_plain_suffix(path: str) -> str:
    """`Hero.PNG` is `Hero.png`."""
    suffix = suffix_of(path)
    return path[: -len(suffix)] + suffix if suffix else path


def is_inside(file: str, folder: str) -> bool:
    return os.path.realpath(file).startswith(os.path.join(os.path.realpath(folder), ""))


def walk(folder: str, skip: Skip, follows_links: bool = False) -> Iterator[Found]:
    """Each file that is not hidden, by name, with its path from `folder`.

    A link to a folder is followed only if `follows_links`, and it lies in `folder` itself.
    """
    left = ENTRIES_MAX

    def descend(path: str, prefix: str, depth: int) -> Iterator[Found]:
        nonlocal left
        try:
            with os.scandir(path) as listing:
                entries = sorted(listing, key=attrgetter("name"))
        except OSError as error:
            skip(path, str(error.strerror))
            return
        for entry in entries:
            left -= 1
            if left < 0:
                return
            if is_litter(entry.name):
                continue
            if os.path.isfile(entry) if entry.is_symlink() else entry.is_file():
                yield prefix + entry.name, entry
            elif cause := _why_not_enter(entry, depth, follows_links):
                skip(entry.path, cause)
            else:
                yield from descend(entry.path, f"{prefix}{entry.name}/", depth + 1)

    yield from descend(folder, "", 0)
    if left < 0:
        skip(folder, f"it holds over {ENTRIES_MAX} files and folders, and the rest are not read")


def _why_not_enter(entry: "os.DirEntry[str]", depth: int, follows_links: bool) -> str:
    if not os.path.isdir(entry):
        return "it is a broken link" if entry.is_symlink() else "it is not an ordinary file"
    if entry.is_symlink():
        if _holds(entry):
            return "it is a link that loops"
        if depth or not follows_links:
            return "it is a link to a folder. Copy that in."
    return f"it is over {DEPTH_MAX} folders deep" if depth == DEPTH_MAX else ""


def _holds(link: "os.DirEntry[str]") -> bool:
    """Whether it leads to the folder that it lies in, or to one above."""
    above = os.path.join(os.path.realpath(os.path.dirname(link.path)), "")
    return above.startswith(os.path.join(os.path.realpath(link), ""))


def read_bytes(file: str, bytes_max: int) -> bytes:
    try:
        # Not blocking, or a pipe of that name would hold the game for ever.
        descriptor = open_file(file, os.O_RDONLY | NO_WAIT)
        try:
            size = os.fstat(descriptor).st_size
            if size > bytes_max:
                raise ContentError(f"{file}: it is over the limit of {bytes_max} bytes")
            data = os.read(descriptor, size)
            while len(data) < size and (more := os.read(descriptor, size - len(data))):
                data += more
            return data
        finally:
            os.close(descriptor)
    except OSError as error:
        raise ContentError(f"{file}: {error.strerror}") from None
