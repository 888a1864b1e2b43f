"""The report of a desync: both worlds, and the first thing that differs between them."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from tickwork.content.user_files import game_folder, make_folders, write_atomically
from tickwork.hosts.saves.compare import first_difference
from tickwork.hosts.saves.save import MALFORMED, Save
from tickwork.messages.errors import TickworkError
from tickwork.messages.wording import blanked

_HERE, _THERE = "client.twsave", "server.twsave"


class Desynced(TickworkError):
    """This client's world has parted from the server's too often to go on."""


@dataclass
class Desync:
    """`ours` has this client's world on each tick after the last that was agreed."""

    ours: list[Save]
    tick: int = 0
    difference: str = ""
    # Where the report is, unless it could not be written.
    folder: Path | None = None

    def __str__(self) -> str:
        return f"tick {self.tick}: {self.difference}"

    def meet(self, theirs: Save) -> None:
        """Compare with the server's world and write the report. Raises `OSError`."""
        ours = next((save for save in self.ours if save.head.tick == theirs.head.tick), None)
        if ours is None:
            ours, saves = self.ours[-1], {_HERE: self.ours[-1]}
            self.difference = "the server no longer had its world of that tick"
        else:
            self.difference, saves = _difference(ours, theirs), {_HERE: ours, _THERE: theirs}
        agreed, self.tick, self.ours = self.ours[0].head.tick - 1, ours.head.tick, []
        make_folders(reports := game_folder(ours.head.game) / "desyncs")
        folder = Path(tempfile.mkdtemp(prefix=f"tick-{self.tick}-", dir=reports))
        for name, save in saves.items():
            write_atomically(folder / name, save.encode())
        write_atomically(folder / "report.txt", self._text(agreed, saves).encode())
        self.folder = folder

    def _text(self, agreed: int, saves: dict[str, Save]) -> str:
        lines = [
            f"This client's world of {saves[_HERE].head.game} differs from the server's on tick "
            f"{self.tick}. They were last seen to agree on tick {agreed}.",
            "",
            "The first difference, with the client's value before the server's:",
            f"  {self.difference}",
            "",
            *(f"{name} has the hash {save.head.hash}" for name, save in saves.items()),
            "",
            "A game parts like this when it reads something outside its world, such as a global",
            "variable, the time or a file. `tickwork synctest GAME` looks for the line.",
        ]
        return "\n".join(lines) + "\n"


def _difference(ours: Save, theirs: Save) -> str:
    try:
        found = first_difference(ours, theirs)
    except MALFORMED:  # the server's save is whatever it chose to send
        return "the two worlds cannot be compared"
    text = str(found or "no field differs, though the hashes did when the tick was first made")
    return blanked(text)
