"""What every panel works with: the run, the selection and the picture."""

import time
from collections.abc import Callable, Sequence
from itertools import count
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import msgspec

from tickwork.content.worlds.rules import Rules
from tickwork.messages import editing
from tickwork.messages.errors import ProtocolError
from tickwork.messages.game import GameInfo, HostAction
from tickwork.messages.orders import AnyOrder, Outcome
from tickwork.messages.protocol import AnyQuery, Command, Edit, Message, Outcomes, Submit
from tickwork.messages.service import Host
from tickwork.services.render.playback import Moment

if TYPE_CHECKING:
    from tickwork.services.editor.stage import Stage

Dock = Literal["centre", "left", "left_below", "right", "below"]
Then = Callable[[list[Outcome]], None]
# Each is a round trip, so a larger selection stays one of records during play.
_CARRIED_MAX = 64


class Bench:
    def __init__(self, game: GameInfo, host: Host, stage: "Stage", moment: Moment) -> None:
        self.game, self.stage = game, stage
        self._host = host
        # The newest frame, with the painter's views and those that panels asked for.
        self.moment = moment
        self.paused = True
        # Goes up whenever an answer may have changed: at each frame, and each order's outcome.
        self.revision = 0
        # As the host last gave it.
        self.status = editing.Status()
        # Records' ids while a level is edited, or else entities. The inspector shows the last.
        self.selection: list[editing.Target] = []
        # The prefab that the next click in the viewport places.
        self.placing = ""
        # Whether the timeline shows an earlier tick, which cannot be edited.
        self.is_past = False
        # The field whose last change the timeline is to find: its entity (0 for a state), its
        # component or state, and its name.
        self.asked_about: tuple[int, str, str] | None = None
        self.said, self.is_refusal = "", False
        # Set by a panel that moves by itself, to be drawn again without input. Cleared each time.
        self.is_animated = False
        # Set by `change`, and cleared before the next picture.
        self.has_changed = False
        # By level, with the game's own components under "".
        self.schemas: dict[str, Rules] = {}
        self._outbox: list[Message] = []
        self._waiting: dict[int, Then | None] = {}
        self._tickets = 0
        self._known: dict[str, Any] = {}
        # From the clock, so that a new editor cannot take up a dead one's gesture.
        self._gestures = count(time.time_ns() // 1000)

    @property
    def is_playing(self) -> bool:
        """Whether the game has the picture's camera, the keys and the pointer."""
        return not self.paused

    @property
    def shows_records(self) -> bool:
        """Whether it is a level that is edited, and not the live world."""
        return bool(self.status.level) and not self.status.playing

    @property
    def can_edit(self) -> bool:
        return not (self.status.locked or self.is_past)

    def edit(self, request: editing.Request) -> Any:
        """Its typed answer. A refusal raises `ProtocolError`, as in `ask`."""
        answer = msgspec.convert(self.ask(Edit(request)), editing.answer_type(request))
        if isinstance(answer, editing.Status):
            self._take_status(answer)
        return answer

    def read(self, request: editing.Request) -> Any:
        """As `edit`, for a request that changes nothing: once for each revision."""
        key = repr(request)
        if key not in self._known:
            self._known[key] = self.edit(request)
        return self._known[key]

    def change(self, *edits: editing.AnyEdit, gesture: int = 0) -> bool:
        """One step of the history, if it is taken. What it makes is selected."""
        self.has_changed = True
        if self.attempt(editing.Change(list(edits), gesture)) and self.status.made:
            self.selection = list(self.status.made)
        return not self.is_refusal

    def attempt(self, request: editing.Request) -> bool:
        """As `edit`, with a refusal put on the status line."""
        self.say("")
        try:
            self.edit(request)
        except ProtocolError as error:
            self.say(str(error), is_refusal=True)
        return not self.is_refusal

    def new_gesture(self) -> int:
        return next(self._gestures)

    def _take_status(self, status: editing.Status) -> None:
        before, self.status = self.status, status
        if status.revision != before.revision:
            self.revise()
        if status.level != before.level:
            self.selection = []
        elif status.level and status.playing != before.playing and not status.locked:
            self._carry_selection()
        if status.notice and status.notice != before.notice:
            self.say(status.notice)

    def _carry_selection(self) -> None:
        """From a level's records to their entities as play begins, and back as it stops."""
        ids = [each for each in self.selection if isinstance(each, str)]
        entities = [each for each in self.selection if isinstance(each, int)]
        if self.shows_records and entities:
            self.selection = [*ids, *filter(None, self.edit(editing.Identify(entities)))]
        elif not self.shows_records and len(ids) <= _CARRIED_MAX:
            records = filter(None, (self.edit(editing.ReadTarget(id)) for id in ids))
            self.selection = [*entities, *(each.entity for each in records if each.entity)]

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
        self.said, self.is_refusal = text, is_refusal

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
