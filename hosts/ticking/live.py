"""Live play: ticks from the sources, and the saves, rewinds and reloads that users ask for."""

from collections.abc import Iterator, MutableMapping
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from time import monotonic, monotonic_ns
from typing import TYPE_CHECKING, Any, cast

from tickwork.hosts.authoring.faults import games_code
from tickwork.hosts.debugging.repeats import repeating
from tickwork.hosts.monitoring import log
from tickwork.hosts.recordings.chronicle import Note
from tickwork.hosts.recordings.fault_recording import write_fault_recording
from tickwork.hosts.recordings.records import Fault
from tickwork.hosts.saves.asked import AskedSaves
from tickwork.hosts.saves.files import saves_folder, write_save
from tickwork.hosts.saves.fitting import world_from
from tickwork.hosts.saves.quicksaves import Job, Quicksaves, save_path
from tickwork.hosts.saves.save import Save
from tickwork.hosts.saves.slots import SlotFolder
from tickwork.hosts.supervision.plan import Act, Joining
from tickwork.hosts.supervision.watcher import Watcher
from tickwork.hosts.switchboard import overlay
from tickwork.hosts.ticking.director import Declined, Director
from tickwork.hosts.ticking.late_orders import correct
from tickwork.hosts.ticking.piloting import has_autopilot
from tickwork.hosts.ticking.recovery import Opening
from tickwork.hosts.ticking.reloading import Reloader
from tickwork.hosts.ticking.session import Session
from tickwork.hosts.ticking.simulation import REWIND_TICKS
from tickwork.hosts.tracing.last_ticks import leave
from tickwork.kernel.journal import Entry
from tickwork.kernel.systems.saves.orders import QUICK_SLOT, LoadFailed, Saved, SaveFailed, is_slot
from tickwork.kernel.world import World
from tickwork.messages.errors import ContentError, GameFault, TickworkError
from tickwork.messages.orders import Order

if TYPE_CHECKING:
    from tickwork.hosts.levels.switching import Switcher
    from tickwork.hosts.turns.live import LiveTurns

_NOTICE_S = 2.0
# During a wait, so that an edit or a load takes no longer than it does between ticks.
_THREADS_POLL_NS = 20 * 10**6


class Live(Director):
    def __init__(self, session: Session, opening: Opening) -> None:
        super().__init__(session)
        self._opening, self._settings = opening, session.link.plan.settings
        self._simulation, self._chronicle = session.simulation, session.chronicle
        if self._settings.autopilot and not (
            has_autopilot(opening.game) or self._settings.generated
        ):
            raise opening.game.no_autopilot()
        self.recovering = opening.note is not None
        self._saves = Quicksaves()
        self._asked = AskedSaves(session, self._slots(), self._load_asked, self._tell)
        self._reloader = Reloader(session, Path(self._settings.game))
        self._watcher: Watcher | None = None
        session.tell = self._tell
        self._rewinding = self._has_begun = self._is_stranded = False
        self._notice_until: float | None = None
        # While it is in a room, whose server knows its content and may replace its world.
        self._is_online = self._is_reload_owed = False

    def _slots(self) -> MutableMapping[str, bytes]:
        """An autopilot's or a tool's run has slots of its own, and leaves the player's alone."""
        if self._settings.outside and not self._settings.autopilot:
            return SlotFolder(lambda: saves_folder(self._simulation.game.name))
        folder = self._chronicle.state_path
        return SlotFolder(lambda: folder / "saves") if folder else {}

    @cached_property
    def _levels(self) -> "Switcher":
        from tickwork.hosts.levels.switching import Switcher  # only a game with levels pays

        switcher = Switcher(self.session, self._tell)
        switcher.watch(self._settings.level)
        return switcher

    @cached_property
    def _turns(self) -> "LiveTurns":
        from tickwork.hosts.turns.live import LiveTurns  # only a turn-based game pays

        return LiveTurns(self.session, self._has_own_orders)

    @property
    def _has_levels(self) -> bool:
        return self._simulation.game.level_code.is_staged

    @property
    def finished(self) -> bool:
        goal = self._settings.ticks
        return self._is_stranded or (goal is not None and self._chronicle.played >= goal)

    def begin(self) -> None:
        session, settings, note = self.session, self._settings, self._opening.note
        same_run = note is not None and note.run == session.link.plan.supervisor_route
        if note and same_run:
            self._chronicle.played, self._chronicle.failure = note.played, note.recording_failure
            self._simulation.timeline, self._simulation.began = note.timeline, note.began
            self._simulation.world.journal.events.records.extend(note.events)
        elif note:
            self._chronicle.played = -len(self._opening.ticks)
        session.outside.open(self._opening.progress, note)
        session.open()
        if settings.watch:
            self._watcher = Watcher(Path(settings.game).parent)
        if not note:
            session.await_services()
        if settings.record:
            self._chronicle.record(Path(settings.record), settings.full, note)
        if note:
            self._recover(note, same_run)
        self._chronicle.checkpoint()
        self._has_begun = True
        self._asked.carry_out()  # what the last tick of a kernel that died had asked for
        self.set_paused(self.paused)
        session.link.send(self.pulse())
        if joining := session.link.plan.joining:
            self._go_online(joining)

    def _go_online(self, joining: Joining) -> None:
        from tickwork.hosts.net.playing.online import Online  # only its users pay

        if self.fault:
            raise Declined(f"the world is held: {self.fault}")
        self._rewinding = False
        self.set_hidden(False)
        self.set_paused(False)
        if self.waiting:
            self.set_waiting(False)
        self.successor = Online(self, joining)

    @contextmanager
    def online(self) -> Iterator[None]:
        self._is_online = True
        try:
            yield
        finally:
            self._is_online = False

    @contextmanager
    def standing_by(self) -> Iterator[None]:
        """While the ticks are a match's."""
        with self._asked.standing_by():
            yield

    def _recover(self, note: Note, same_run: bool) -> None:
        session = self.session
        owed_from = self._simulation.world.journal.events.start if same_run else None
        for from_sources in self._opening.ticks:
            with repeating():
                session.advance(from_sources)
            session.hub.pump(0)
        if note.saves_after == len(self._opening.ticks):  # or the last tick has told what is owed
            self._asked.resume(note.saves)
        if same_run:
            leave(session)  # the checkpoint that follows would lose the ticks before a crash
        self._opening.ticks.clear()
        if not same_run:
            session.outside.begin_new_run()
        self._has_begun = True
        session.await_services()
        session.publisher.after_recovery(owed_from)
        if self._opening.is_outdated:
            self._reloader.reload(forgiving=False)
        elif not same_run:
            self._chronicle.jumped("resume")  # the files may have changed while no run was live
        if self._settings.level and not same_run:
            self._levels.start_in(self._settings.level)
        self.recovering = False

    def waits(self) -> bool:
        # Generated input goes by the tick, so it would never end a wait.
        takes_turns = self._simulation.game.takes_turns and not self._settings.generated
        return takes_turns and not self._rewinding and self._turns.waits()

    def set_waiting(self, waiting: bool) -> int | None:
        super().set_waiting(waiting)
        self._is_stranded |= waiting and self._turns.is_stranded()
        due_ns = self._turns.stand_by(waiting)
        if due_ns is None and (self._watcher or self._saves.jobs):
            return monotonic_ns() + _THREADS_POLL_NS
        return due_ns

    def _has_own_orders(self) -> bool:
        progress = self.session.outside.progress
        is_behind = progress.owed_after is not None and progress.orders(self._simulation.world)
        return bool(is_behind) or self._asked.has_orders()

    def tick(self, due_ns: int | None = None) -> None:
        session = self.session
        session.publisher.motion = None
        if self._rewinding:
            self._rewind(REWIND_TICKS - self._simulation.world.tick % REWIND_TICKS)
        else:
            orders, progress = session.inbox.take(due_ns), session.outside.progress
            if progress.owed_after is not None:
                orders = progress.orders(self._simulation.world) + orders
            session.inbox.report(self._advance(self._asked.orders() + orders))
            if self._asked.needs_disk:
                self._saves.await_disk()  # or a key's older save could land on this one
                self._asked.carry_out()
        session.publish(due_ns)

    def _advance(self, from_sources: list[Order]) -> Entry:
        if self._settings.generated:
            from tickwork.hosts.playtest.generated import generated_input  # only its users pay

            from_sources += generated_input(self.session, self._settings.seed)
        elif self._settings.autopilot:
            with games_code():
                from_sources += self.session.autopilot_orders()
        return self.session.advance(from_sources)

    def set_paused(self, paused: bool) -> None:
        super().set_paused(paused)
        still = paused or self.hidden or self._rewinding or self.fault is not None
        self.session.inbox.set_paused(still)

    def carry_out(self, act: Act) -> None:
        game = self._simulation.game
        match act.action:
            case "save":
                self._saves.write(act, save_path(game.name, act.target), self._simulation.save())
                return
            case "load":
                self._saves.read(act, save_path(game.name, act.target))
                return
            case "level":
                self._switch_level(act.target)
            case "restart":
                self._restart()
            case "rewind" if act.ticket:
                self._rewind_exactly(act.count)
            case "go_on" if self.session.history:
                self.session.history.go_on(self._lift_hold)
                self.set_paused(self.paused)
            case "rewind" | "end_rewind":
                if act.action == "rewind":
                    self._lift_hold()
                self._rewinding = act.action == "rewind"
                self.set_paused(self.paused)
            case "host" | "join" | "spectate":
                hosting, spectates = act.action == "host", act.action == "spectate"
                self._go_online(
                    Joining("" if hosting else act.target, act.name, hosting, spectates)
                )
            case "leave":
                pass
            case "ready" | "unready" | "rematch" | "copy_code":
                raise Declined("this game is in no room")
            case _:
                raise Declined("that is for a replay, and this is a live game")
        self.answer(act)

    def _switch_level(self, text: str) -> None:
        if self.fault:
            raise Declined(f"the world is held: {self.fault}")
        try:
            self._levels.switch(text)
        except (ContentError, GameFault) as error:
            raise Declined(str(error)) from None

    def _restart(self) -> None:
        if self._reloader.unfitted:
            self._reloader.restart(self._settings.seed)
            self.session.inbox.refuse_taken()
            self._set_fault(None)
        else:
            self._lift_hold()
            with games_code():
                game = self._simulation.game
                states = self.session.outside.states(game)
                beginning = game.world(self._settings.seed, states=states).snapshot()
            self.session.restore(beginning, "restart")
        self.session.lockstep.held = True
        self.set_paused(False)

    def _rewind(self, ticks: int) -> None:
        tick = max(self._simulation.world.tick - ticks, self._simulation.oldest_tick)
        if tick != self._simulation.world.tick:
            self.session.rollback(tick, more_follow=self._rewinding)

    def _rewind_exactly(self, ticks: int) -> None:
        reach = self._simulation.world.tick - self._simulation.oldest_tick
        if ticks > reach:
            raise Declined(f"the world can go back {reach} ticks, not {ticks}")
        self._lift_hold()
        self._rewind(ticks)
        self.set_paused(self.paused)

    def poll(self) -> None:
        if not self._rewinding:
            self._chronicle.catch_up()
        if self._watcher:
            self._follow_files(self._watcher)
        for job in self._saves.done():
            error = self._complete(job)
            self._chronicle.note_saves()
            self.answer(job.act, error)
        if self.session.inbox.late and not self.fault:
            with self._asked.standing_by():
                correct(self.session, self._advance)
        for notice in self.session.outside.poll():
            self._tell(notice)
        if self._notice_until and monotonic() > self._notice_until:
            self._notice_until = None
            self._set_fault(self.fault)

    def _follow_files(self, watcher: Watcher) -> None:
        content = self._reloader.content
        watcher.also_watch(content.hashes, content.mod_folders)
        if self._is_online:
            if watcher.take_change():
                self._is_reload_owed = True
                self._tell("Nothing is reloaded online. The edit waits until you leave.")
            return
        if self._has_levels and not self.fault:
            self._levels.poll()
        if not (watcher.take_change() or self._is_reload_owed):
            return
        self._is_reload_owed = False
        level = self._levels.active_file() if self._has_levels else None
        if self._reloader.reload(forgiving=True):
            self.session.inbox.put_back()
            self._set_fault(None)
            self._tell(f"Reloaded at tick {self._simulation.world.tick}")
            if level and self._has_levels:
                self._levels.follow_edit(level)

    def _complete(self, job: Job) -> str:
        """Returns why it failed, if it did."""
        target = job.act.target or QUICK_SLOT
        slot = target.lower() if is_slot(target) else ""
        try:
            if save := job.work.result():
                self._jump_to(self._fitted(save, job.path), slot)
            else:
                self._asked.note(Saved.NAME, slot)
        except ContentError as error:
            if job.act.action == "save":
                self._asked.note(SaveFailed.NAME, slot)
            else:
                reason = "unreadable" if job.path.exists() else "missing"
                self._asked.note(LoadFailed.NAME, slot, reason)
            self._tell(str(error), event=f"{job.act.action}_failed", level="error")
            return str(error)
        except Declined as error:
            return str(error)
        self._tell("Loaded" if save else "Saved", job.path, job.act.action)
        return ""

    def _load_asked(self, data: bytes, slot: str) -> None:
        place = f"the slot {slot!r}"
        self._jump_to(self._fitted(Save.decode(data, place), place), slot)

    def _fitted(self, save: Save, place: object) -> World:
        game = self._simulation.game
        return world_from(save, game, place, states=self.session.outside.states(game))

    def _jump_to(self, world: World, slot: str) -> None:
        if self._is_online:
            raise ContentError("Nothing can be loaded online")
        self._lift_hold()
        with self._asked.loading(slot):
            self.session.restore(world.snapshot(), "load")
        self.session.lockstep.held = True
        self.set_paused(self.paused)

    def hold(self, fault: TickworkError) -> bool:
        hub = self.session.hub
        seen = hub.has_had_viewer or "render" in hub.seats
        mendable = isinstance(fault, ContentError | GameFault) and not hub.fault_is_final
        # With nobody to see it, only a bad edit is waited out: the world itself is sound then.
        if not (self._watcher and mendable and (seen or self._reloader.is_broken)):
            return False
        if str(fault) != str(self.fault):
            log.tell("fault", f"{fault}\nThe world is held until the game's files change.", "error")
        hub.fault, self._rewinding = None, False
        self._set_fault(fault)
        return True

    def _set_fault(self, fault: TickworkError | None) -> None:
        changed, self.fault = (fault is None) != (self.fault is None), fault
        publisher = self.session.publisher
        publisher.frozen = fault is not None
        cause = str(fault).replace(f"{Path(self._settings.game).parent}/", "")
        publisher.show(partial(overlay.fault_panel, cause=cause) if fault else None)
        if changed:
            self.set_paused(self.paused)

    def _lift_hold(self) -> None:
        """Before a jump away from a tick that failed, which the lockstep services had begun."""
        if self._reloader.is_broken:
            raise Declined(f"the game's files must be mended first: {self.fault}")
        if self.fault:
            self.session.inbox.refuse_taken()
            self.session.restart_scripts()
            self._set_fault(None)

    def _tell(
        self, text: str, path: Path | None = None, event: str = "notice", level: log.Level = "info"
    ) -> None:
        log.tell(event, f"{text} {path}" if path else text, level, path=path)
        if not self.fault:
            self.session.publisher.show(partial(overlay.notice, text=text))
            self._notice_until = monotonic() + _NOTICE_S

    def end(self, fault: TickworkError | None) -> dict[str, Any]:
        if self._watcher:
            self._watcher.close()
        self._saves.close()
        for job in self._saves.done():
            if job.act.action == "save":
                self.answer(job.act, self._complete(job))
        if self._has_begun:
            self.session.outside.close_files()
            if self._settings.level and not fault:
                self._levels.warn_if_unused()
        attempted = self.session.attempted
        failed = (
            Fault(cast(Any, attempted), str(fault)) if fault and attempted is not None else None
        )
        if not failed and isinstance(fault, GameFault) and fault.__cause__ and self._has_begun:
            failed = Fault([], str(fault), between_ticks=True)
        recorder = self._chronicle.recorder
        self._chronicle.close(failed)
        if self._settings.save and self._has_begun:
            write_save(Path(self._settings.save), self._simulation.save().encode())
        for place in filter(None, (self._settings.state, self._settings.save)):
            if self._has_begun and not fault:
                log.note("save", f"the world is saved in {place}", path=place)
        if self._has_begun:
            self.session.outside.await_followers()
        if self._chronicle.failure:
            raise TickworkError(self._chronicle.failure)
        if failed and self._settings.game:
            with suppress(OSError):
                path = recorder.path if recorder else write_fault_recording(self.session, failed)
                return {"recording": str(path)}
        return {"waiting": True} if self._is_stranded else {}
