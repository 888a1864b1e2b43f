"""Takes an editor's requests between ticks, and answers each."""

from collections.abc import Sequence
from contextlib import suppress
from time import monotonic
from typing import Any

import msgspec

from tickwork.content.user_files import write_atomically
from tickwork.hosts.authoring.faults import games_code
from tickwork.hosts.editing import files, reading, stepping
from tickwork.hosts.editing.aside import Aside
from tickwork.hosts.editing.history import History
from tickwork.hosts.editing.level import OpenLevel
from tickwork.hosts.editing.live import LiveWorld
from tickwork.hosts.editing.replies import Replies
from tickwork.hosts.editing.subject import Refused, Step, Subject
from tickwork.hosts.switchboard.peers import Peer
from tickwork.hosts.ticking.director import Director
from tickwork.hosts.ticking.live import Live
from tickwork.hosts.ticking.session import Session
from tickwork.kernel.snapshot import Snapshot
from tickwork.kernel.systems.levels import sources
from tickwork.kernel.systems.prefabs.library import library_of
from tickwork.kernel.systems.worlds import api as worlds
from tickwork.messages import editing, protocol
from tickwork.messages.errors import TickworkError

# A drag does not say when it ends, so it is taken to have after this long.
_DRAG_REST_S = 0.5


class _Note(msgspec.Struct):
    """What a new kernel of the same run needs to go on editing."""

    run: str
    origin: files.Origin | None


class Desk:
    def __init__(self, session: Session) -> None:
        self._session, self._simulation = session, session.simulation
        self._live, self._live_history = LiveWorld(session), History()
        self._level: OpenLevel | None = None
        # The live world as `Play` found it, and as `Save` last wrote it.
        self._before_play: Snapshot | None = None
        self._steps_before_play: list[Step] = []
        self._saved: tuple[str, str, object] = ("", "", None)
        self._requests, self._notice = 0, ""
        self._has_begun = False
        self._aside: Aside | None = None
        self._replies = Replies(session)
        # By its name, the file that each level was last opened from or saved to.
        self._origins: dict[str, files.Origin] = {}

    @property
    def _subject(self) -> Subject:
        return self._level or self._live

    @property
    def _history(self) -> History:
        return self._level.history if self._level else self._live_history

    def serve(self, director: Director) -> None:
        is_still = director.paused or director.hidden or director.waiting or director.fault
        self._live.is_running = not is_still
        if is_still:
            self._replies.hurry()
        self._settle_drag(director)
        waiting = self._session.hub.edits
        while waiting and not self._replies.awaits_tick:
            peer, query = waiting.popleft()
            try:
                answer = protocol.Answer(self._answer(director, peer, _request_in(query)))
            except TickworkError as error:
                if self._session.hub.fault_is_final:
                    raise
                answer = protocol.Answer(error=str(error) or type(error).__name__)
            orders, self._live.for_next_tick = self._live.for_next_tick, []
            self._replies.send(peer, answer, orders)
            self._live.is_running = not (is_still or director.paused)

    def _settle_drag(self, director: Director) -> None:
        level = self._level
        if level and level.dragged_s is not None and level.game is self._simulation.game:
            is_over = not director.paused or monotonic() - level.dragged_s > _DRAG_REST_S
            if is_over and not director.fault:
                level.settle()

    def _answer(self, director: Director, peer: Peer, request: editing.Request) -> Any:
        locked = "this is a past tick" if peer.past else _why_locked(director)
        if not locked:
            self._catch_up(director)
        if editing.answer_type(request) is not editing.Status:
            world = peer.past.side.world if peer.past else self._simulation.world
            past = LiveWorld(self._session, world) if peer.past else None
            return reading.answer(past or self._subject, world, request)
        made: Sequence[Any] = []
        if not isinstance(request, editing.ReadStatus):
            if locked:
                raise Refused(f"nothing can be edited: {locked}")
            self._requests += 1
            made = self._carry_out(director, request) or []
        return self._status(director, made, locked)

    def _catch_up(self, director: Director) -> None:
        """With a kernel that was restarted, or a game that was reloaded."""
        origin, folder = None, self._session.chronicle.state_path
        if self._level and self._level.game is not self._simulation.game:
            origin = self._level.origin
            self._close()
        elif not self._has_begun and folder:
            with suppress(FileNotFoundError):
                note = msgspec.msgpack.decode((folder / "editing").read_bytes(), type=_Note)
                origin = note.origin if note.run == self._session.link.plan.run else None
        self._has_begun = True
        if origin:
            self._level = OpenLevel(self._session, files.again(self._simulation.game, origin))
            self._origins[origin.name] = self._level.origin
            self._level.stage.find_entities(self._level.document)
            if director.paused:
                self._level.show()

    def _carry_out(self, director: Director, request: editing.Request) -> Sequence[Any] | None:
        if (level := self._level) and not isinstance(request, editing.Change):
            level.settle()
        match request:
            case editing.OpenLevel():
                self._open(director, request.level)
            case editing.CloseLevel():
                self._leave(director)
            case editing.Save() if level:
                level.save(request.path, request.overwrite)
                self._note()
            case editing.Save():
                self._save_world(request)
            case editing.Play():
                if level:
                    level.stage.remember()
                elif director.paused and not self._before_play:
                    self._before_play = self._simulation.world.snapshot()
                    self._steps_before_play = list(self._live_history.done)
                self._pause(director, request.paused)
            case editing.StopPlaying():
                self._stop(director)
            case _ if level and self._is_playing(director):
                raise Refused("the level is being played. Stop that first.")
            case _:
                return stepping.carry_out(self._session, self._subject, self._history, request)
        return None

    def _is_playing(self, director: Director) -> bool:
        has_played = not self._level.stage.is_untouched if self._level else self._before_play
        return bool(has_played) or not director.paused

    def _pause(self, director: Director, paused: bool) -> None:
        if director.paused != paused:
            director.set_paused(paused)
            self._session.link.send(director.pulse())

    def _stop(self, director: Director) -> None:
        self._pause(director, True)
        if self._level and not self._level.stage.is_untouched:
            if not self._level.stage.go_back():
                self._level.show()
        elif self._before_play and not self._level:
            before, self._before_play = self._before_play, None
            self._session.restore(before, "edit")
            self._live_history = History()
            self._live_history.done = self._steps_before_play

    def _open(self, director: Director, text: str) -> None:
        game, world, old = self._simulation.game, self._simulation.world, self._level
        origin = self._find(text or (old.origin.name if old else files.usual_level(game, world)))
        if old and old.origin.place == origin.place:
            return self._stop(director)
        level = OpenLevel(self._session, origin)
        before = Aside(self._session, director.paused)
        try:
            level.show_first()
        except TickworkError:
            level.close()
            before.bring_back()
            raise
        self._aside = self._aside if old else before
        self._close()
        self._level, self._notice = level, level.notice
        self._pause(director, True)
        self._note()

    def _find(self, text: str) -> files.Origin:
        game, given = self._simulation.game, self._session.link.plan.settings.level
        if known := self._origins.get(text):
            return files.again(game, known)
        is_given = given and not self._origins and text == sources.first_given(game.content)
        return files.find(game, given if is_given else text)

    def _leave(self, director: Director) -> None:
        aside, self._aside = self._aside, None
        if self._level:
            self._close()
            self._note()
        if aside and aside.was_played and aside.game is self._simulation.game:
            aside.bring_back()
            self._pause(director, aside.paused)

    def _close(self) -> None:
        if self._level:
            self._level.close()
        self._level, self._before_play = None, None
        self._live, self._live_history = LiveWorld(self._session), History()

    def _note(self) -> None:
        if self._level:
            self._origins[self._level.origin.name] = self._level.origin
        if folder := self._session.chronicle.state_path:
            origin = self._level.origin._replace(data=b"") if self._level else None
            note = msgspec.msgpack.encode(_Note(self._session.link.plan.run, origin))
            with suppress(OSError):  # then the editor must open it again, and nothing is lost
                write_atomically(folder / "editing", note, durable=False)

    def _save_world(self, request: editing.Save) -> None:
        path = files.whole_path(request.path) if request.path else self._saved[0]
        if not path:
            raise Refused("the live world has no file yet. Give a path.")
        with games_code():
            data = worlds.encode(self._simulation.game, worlds.capture(self._simulation.world))
        files.save(path, data, self._saved[1] * (path == self._saved[0]), request.overwrite)
        self._saved = path, files.digest(data), self._last_step

    @property
    def _last_step(self) -> object:
        return self._history.done[-1] if self._history.done else None

    def _status(self, director: Director, made: Sequence[Any], locked: str) -> editing.Status:
        game, level, history = self._simulation.game, self._level, self._history
        status = editing.Status(
            locked=locked, notice=self._notice, playing=self._is_playing(director)
        )
        self._notice = ""
        status.levels = sorted(
            {*sources.own_paths(game.content), *sources.given_names(game.content)}
        )
        status.prefabs = sorted(library_of(game).designs)
        status.undo = history.done[-1].label if history.done else ""
        status.redo = history.undone[-1].label if history.undone else ""
        jumps = self._simulation.timeline + self._requests
        status.revision = (self._session.hub.incarnation << 32) + jumps
        if level:
            status.level, status.path = level.origin.name, level.origin.path
            status.unsaved, status.made = level.is_unsaved, list(made)
        else:
            status.path, status.unsaved = self._saved[0], self._last_step is not self._saved[2]
            status.made = [self._live.entity_of(key) for key in made]
        return status


def _request_in(query: protocol.Edit) -> editing.Request:
    try:
        request: editing.Request = msgspec.convert(query.request, editing.Request)
    except msgspec.ValidationError as error:
        raise Refused(f"malformed edit: {str(error)[:300]}") from None
    return request


def _why_locked(director: Director) -> str:
    if director.session.link.plan.settings.replay:
        return "this is a replay"
    if not isinstance(director, Live):
        return "this run is online"
    return f"the world is held: {director.fault}" if director.fault else ""
