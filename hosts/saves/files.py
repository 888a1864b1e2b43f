"""Where saves live, and reading and writing them."""

from pathlib import Path

from tickwork.content.user_files import (
    game_folder,
    make_folders,
    read_within,
    write_atomically,
)
from tickwork.hosts.saves.container import SAVE_BYTES_MAX
from tickwork.kernel.systems.saves.orders import is_slot as is_slot
from tickwork.messages.errors import ContentError

SUFFIX = ".twsave"


def saves_folder(game_name: str) -> Path:
    return game_folder(game_name) / "saves"


def slot_path(game_name: str, slot: str) -> Path:
    return saves_folder(game_name) / f"{slot.lower()}{SUFFIX}"


def read_file(path: Path) -> bytes:
    return read_within(path, SAVE_BYTES_MAX)


def write_save(path: Path, data: bytes) -> None:
    try:
        make_folders(path.absolute().parent)
        write_atomically(path, data)
    except OSError as error:
        raise ContentError(
            f"{path}: cannot save: {error.strerror}. Any save that was there is as it was."
        ) from None
