"""What every panel works with: the run, the selection and the picture."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from tickwork.messages.game import GameInfo, HostAction
from tickwork.messages.orders import AnyOrder, Outcome
from tickwork.messages.protocol import AnyQuery, Command, Message, Outcomes, Submit
from tickwork.messages.service import Host
from tickwork.services.render.playback import Moment

if TYPE_CHECKING:
    from tickwork.services.editor.stage import Stage

Dock = Literal["centre", "left", "left_below", "right", "below"]
Then = Callable[[list[Outcome]], None]


class Bench:
    def __init__(self, game: GameInfo, host: Host, stage: "Stage", moment: Moment) -> None:
        self.game, self.stage = game, stage
        self._host = host
        # The newest frame, with the painter's views and those that panels asked for.
        self.moment = moment
        self.paused = True
        # Goes up whenever an answer may have changed: at each frame, and each order's outcome.
        self.revision = 0
        # Entity ids. The inspector shows the last.
        self.selection: list[int] = []
        self.status, self.is_refusal = "", False
        # Set by a panel that moves by itself, to be drawn again without input. Cleared each time.
        self.is_animated = False
        self._outbox: list[Message] = []
        self._waiting: dict[int, Then | None] = {}
        self._tickets = 0
        self._known: dict[str, Any] = {}

    def ask(self, query: AnyQuery) -> Any:
        """A round trip to the kernel. A `ProtocolError` that is let out goes to the status line."""
        return self._host.ask(query)

    def know(self, query: AnyQuery) -> Any:
        """As `ask`, but only once for each revision, so it suits every picture. Do not alter it."""
        key = repr(query)
        if key not in self._known:
            self._known[key] = self.ask(query)
        return self._known[key]

    def give(self, orders: Sequence[AnyOrder], then: Then | None = None) -> None:
        """A refusal goes to the status line. `then` gets the outcomes in either case."""
        self._tickets += 1
        self._waiting[self._tickets] = then
        self.send(Submit(list(orders), ticket=self._tickets))

    def command(self, action: HostAction, text: str = "") -> None:
        self.send(Command(action, text))

    def send(self, message: Message) -> None:
        """It leaves when this picture is done."""
        self._outbox.append(message)

    def say(self, text: str, is_refusal: bool = False) -> None:
        self.status, self.is_refusal = text, is_refusal

    def revise(self) -> None:
        self.revision += 1
        self._known.clear()

    def hear_outcomes(self, message: Outcomes) -> None:
        self.revise()
        for outcome in message.outcomes:
            if outcome.refused:
                self.say(outcome.refused, is_refusal=True)
        if then := self._waiting.pop(message.ticket, None):
            then(message.outcomes)

    def take_outbox(self) -> list[Message]:
        messages, self._outbox = self._outbox, []
        return messages


class Panel:
    """A docked window. Each is made anew, with no arguments, for each connection."""

    title: ClassVar[str]
    dock: ClassVar[Dock]

    def views(self, game: GameInfo) -> dict[str, list[str]]:
        """What it wants in `Bench.moment.views`, under names that the painter does not use."""
        return {}

    def hear(self, bench: Bench, message: Message) -> None:
        """Each message from the kernel, once the bench has taken it in."""

    def draw(self, bench: Bench) -> None:
        """Its widgets, inside a window that is already begun. Not called while it is hidden."""
        raise NotImplementedError
