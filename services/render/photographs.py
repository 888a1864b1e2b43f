"""Pictures that a player or a game asks to keep, among the user's files."""

import io
import itertools
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from tickwork.content.user_files import folder_name, game_folder
from tickwork.messages.notices import Notices

_NAME_LETTERS_MAX = 40
# A game that asks on every tick must not fill the disk in a minute.
_APART_NS = 250_000_000
# The frame of the tick that asked comes just after its request, unless the world is still.
_FRAME_WAIT_NS = 100_000_000


class Photographs:
    def __init__(self, game_name: str, notices: Notices) -> None:
        self._game_name, self._notices = game_name, notices
        self._writer = ThreadPoolExecutor(1, "photographs")
        self._name, self._next_ns = "", 0
        # When the one that was asked for is to be taken.
        self.due_ns: int | None = None

    def ask(self, name: str, now_ns: int) -> None:
        if self.due_ns is not None or now_ns < self._next_ns:
            self._notices.say("Some photographs are left out. Take at most four a second.")
        else:
            self._name, self.due_ns = name, now_ns + _FRAME_WAIT_NS
            self._next_ns = now_ns + _APART_NS

    def take(self, picture: Callable[[], np.ndarray]) -> None:
        """If one was asked for."""
        if self.due_ns is not None:
            self.due_ns = None
            self._writer.submit(self._keep, self._name, picture())

    def close(self) -> None:
        self._writer.shutdown()

    def _keep(self, name: str, pixels: np.ndarray) -> None:
        from PIL import Image  # most runs never need it

        Image.fromarray(pixels).save(png := io.BytesIO(), format="PNG", compress_level=3)
        folder = game_folder(self._game_name) / "photographs"
        stem = folder_name(name[:_NAME_LETTERS_MAX] or time.strftime("%Y-%m-%d %H-%M-%S"))
        try:
            path = _write_new(folder, stem[:200], png.getvalue())
            # In one write, or another thread's line could land inside it.
            print(f"photograph: {path}\n", end="", flush=True)
        except OSError as error:
            self._notices.say(
                f"{folder}: the photograph cannot be written: {error.strerror}. Make room there."
            )


def _write_new(folder: Path, stem: str, data: bytes) -> Path:
    """Never in place of another."""
    folder.mkdir(parents=True, exist_ok=True)
    for number in itertools.count(1):
        path = folder / f"{stem}{f' {number}' * (number > 1)}.png"
        try:
            with path.open("xb") as file:
                file.write(data)
        except FileExistsError:
            continue
        break
    return path
