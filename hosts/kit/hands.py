"""`play.kit`: a test's keys and clicks on the ability bars."""

from typing import TYPE_CHECKING

from tickwork.hosts.kit.bar import Bar
from tickwork.hosts.kit.console import Console
from tickwork.hosts.kit.cues import Playing
from tickwork.hosts.menus.layout import Point
from tickwork.hosts.ticking.inbox import outcomes_of
from tickwork.kernel.errors import WorldError
from tickwork.messages.menus import Grab, Stroke

if TYPE_CHECKING:
    from tickwork.hosts.playtest.playtest import Playtest


class KitHands:
    """What gives an order takes a tick."""

    def __init__(self, play: "Playtest") -> None:
        self._play = play

    @property
    def bars(self) -> list[Bar]:
        return self._drawn().shown.bars

    @property
    def cues(self) -> list[Playing]:
        return [each for cues in self._drawn().shown.cues for each in cues.playing]

    @property
    def refusal(self) -> str:
        said = (each.refusal_now(self._play.world) for each in self._drawn().selections.values())
        return next(filter(None, said), "")

    def press(self, key: str, *, pad: bool = False, player: int = 0) -> None:
        self.hold(key, pad=pad, player=player)
        self.release(key, pad=pad, player=player)

    def hold(self, key: str, *, pad: bool = False, player: int = 0) -> None:
        grab = self._drawn().added_to(None) or Grab()
        names = [name for whose, name in grab.pads if whose == player] if pad else grab.keys
        if key not in names:
            raise WorldError(f"no bar takes {key!r} now. They take: {', '.join(names) or 'none'}.")
        self._strike(Stroke("pad_down" if pad else "key_down", player, name=key))

    def release(self, key: str, *, pad: bool = False, player: int = 0) -> None:
        self._strike(Stroke("pad_up" if pad else "key_up", player, name=key))

    def point(self, x: float, y: float, *, screen: Point | None = None) -> None:
        self._drawn().only_notes(Stroke("point", place=screen or (x, y), world=(x, y)))

    def click(self, x: float, y: float, *, screen: Point | None = None) -> None:
        self.point(x, y, screen=screen)
        across, down = place = screen or (x, y)
        grab = self._drawn().added_to(None) or Grab()
        if grab.covers(across, down):
            self._strike(Stroke("press", place=place))
            self._strike(Stroke("release", place=place))
        elif "mouse_left" in grab.keys:
            self.press("mouse_left")

    def _drawn(self) -> Console:
        self._play.shapes()
        console = self._play._viewers[0].console
        if console is None:
            raise WorldError(f"{self._play.game.name} does not draw with tw.kit just now")
        console.sounds, console.undone = [], []
        return console

    def _strike(self, stroke: Stroke) -> None:
        console = self._drawn()
        console.work(stroke, None)
        parcels, console.outbox = console.outbox, []
        if parcels:
            self._play._queue([order for parcel in parcels for order in parcel.orders])
            entry = self._play._advance()
            for parcel in parcels:
                console.answered(parcel, outcomes_of(parcel.orders, entry))
