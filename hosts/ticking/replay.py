"""Playing a recording: every tick is made again and held to its hash."""

import sys
from bisect import bisect_right
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import structs

from tickwork.content.files import Content
from tickwork.hosts.authoring.faults import games_code
from tickwork.hosts.authoring.game import Game
from tickwork.hosts.authoring.loading import load_content
from tickwork.hosts.debugging.repeats import repeating
from tickwork.hosts.recordings.reader import Recording, Stretch
from tickwork.hosts.recordings.trust import check_trusted
from tickwork.hosts.saves.files import write_save
from tickwork.hosts.saves.fitting import stacks_lua, world_from
from tickwork.hosts.saves.machine import machines_remark
from tickwork.hosts.saves.save import Save
from tickwork.hosts.supervision.plan import Act
from tickwork.hosts.switchboard import overlay
from tickwork.hosts.ticking.director import Declined, Director
from tickwork.hosts.ticking.piloting import has_autopilot
from tickwork.hosts.ticking.session import Session
from tickwork.hosts.ticking.simulation import Simulation
from tickwork.hosts.ticking.supervisor_link import SupervisorLink
from tickwork.kernel.snapshot import SIMULATION_VERSION, state_hash
from tickwork.launch.profile import VIEWERS, ServiceSpec
from tickwork.messages.errors import ContentError, GameFault, TickworkError
from tickwork.messages.game import TICKS_PER_SECOND, GameInfo, HostAction

_KEYS: dict[str, HostAction] = {
    "space": "toggle_pause", "p": "toggle_pause", "n": "step", "r": "restart", "escape": "stop",
    "left": "skip_back", "right": "skip_forward", "up": "faster", "down": "slower",
    "f3": "toggle_meters", "f11": "toggle_fullscreen", "f12": "photograph",
}  # fmt: skip
_HELP = "Space pauses, N steps, arrows seek and set the speed"
_SKIP_TICKS = 5 * TICKS_PER_SECOND
_SPEED_MAX = 16


def _describe(game: Game) -> GameInfo:
    return structs.replace(game.info(), host_keys=_KEYS)


def _game_of(recording: Recording, stretch: Stretch) -> Game:
    stacked = stacks_lua(recording.keyframe(stretch, min(stretch.keyframes)))
    game = load_content(Content(None, recording.files(stretch)), stretch.segment.entry, stacked)
    game.guard = False  # what was recorded is played, whatever it does
    return game


def _services(
    recording: Recording, specs: dict[str, ServiceSpec], viewed: bool
) -> dict[str, ServiceSpec]:
    """The profile's, with just the lockstep ones that took part. A viewer needs them to draw.

    So does a fault to happen again, since its tick never had their orders.
    """
    took_part = recording.stretches[0].segment.services
    deciding = {n: s for n, s in specs.items() if s.kind == "lockstep" and not s.computes}
    asked = {name: spec for name, spec in deciding.items() if name in took_part}
    missing = [name for name in took_part if name not in asked]
    if missing and not recording.full:
        raise ContentError(
            f"{recording.path}: the lockstep service {missing[0]!r} took part in it. Name a "
            "--profile that has it, or record with --full."
        )
    if recording.full and (missing or not (viewed or recording.stretches[-1].fault)):
        asked = {}
    return {name: spec for name, spec in specs.items() if spec.kind != "lockstep"} | asked


class Replay(Director):
    """A position counts the recording's ticks from 0, across its segments."""

    def __init__(self, link: SupervisorLink) -> None:
        self._settings = settings = link.plan.settings
        self.recording = recording = Recording(Path(settings.replay))
        if settings.seek > recording.length:
            raise ContentError(
                f"--seek {settings.seek}: the recording has {recording.length} ticks"
            )
        if not settings.trust:
            check_trusted(recording, settings.game)
        specs = link.plan.profile.services
        self._viewed = not VIEWERS.isdisjoint(specs)
        self._verifiable = recording.simulation == SIMULATION_VERSION
        self._start, self._goal = settings.seek, recording.length
        if settings.ticks is not None:
            self._goal = min(settings.seek + settings.ticks, self._goal)
        if not (self._verifiable or self._viewed):  # nothing is gained from the ticks on the way
            self._start = self._goal
        self.stretch = stretch = (
            recording.stretch_at(self._start) if self._start else recording.stretches[0]
        )
        self.position = self._keyframe_before(stretch, self._start)
        game = _game_of(recording, stretch)
        world = world_from(recording.keyframe(stretch, self.position), game, recording.path)
        simulation = Simulation(game, world, describe=_describe)
        super().__init__(Session(link, simulation, _services(recording, specs, self._viewed)))
        self.session.computing.works_ahead = not recording.full
        self.set_paused(self.paused)
        # Only a window that someone watches stays open at the end.
        self._lingers = self._viewed and settings.paced and settings.ticks is None
        self._verified = 0
        self.session.replay = self

    @property
    def finished(self) -> bool:
        return self.position >= self._goal and not self._lingers and not self._fault_is_next()

    def begin(self) -> None:
        if not self._verifiable:
            print(self._unverifiable(), file=sys.stderr)
        self.session.open()
        self.session.await_services()
        self._check_keyframe()
        self._seek(self._start)

    def tick(self, due_ns: int | None = None) -> None:
        if self.position < self.recording.length:
            self._advance()
        elif self._fault_is_next():
            self._repeat_fault()
        else:
            self.set_paused(True)
        self._show_progress()
        self.session.publish(due_ns)

    def _advance(self) -> None:
        session, stretch = self.session, self.stretch
        try:
            tick = self.recording.tick(stretch, self.position)
            session.computing.take_recorded(tick.orders)
            session.advance(session.from_sources(tick.orders))
        except (ContentError, GameFault):
            # Another simulation's orders may mean nothing here, but its keyframes are saves.
            later = [position for position in stretch.keyframes if position > self.position]
            if self._verifiable or not (later or stretch is not self.recording.stretches[-1]):
                raise
            position = min(later, default=stretch.end)
            self._jump(self.recording.stretch_at(position), position)
            return
        self.position += 1
        if tick.hash and self._verifiable:
            self._check(tick.hash)
            self._verified += 1
        self._check_keyframe()
        self._cross_segments()

    def _check(self, recorded: str) -> None:
        found, world = self.session.simulation.hash(), self.session.simulation.world
        if found != recorded and state_hash(world, signed_nans=True) != recorded:
            keyframe = self._keyframe_before(self.stretch, self.position)
            machine = self.recording.keyframe(self.stretch, keyframe).head.machine
            raise GameFault(
                f"{self.recording.path}: tick {world.tick} comes out as "
                f"{found}, and was recorded as {recorded}. `tickwork synctest` finds what makes a "
                f"game differ from run to run.{machines_remark(machine)}"
            )

    def _check_keyframe(self) -> None:
        if self.position in self.stretch.keyframes:
            if not self._verifiable:
                self._jump(self.stretch, self.position)
            elif recorded := self.recording.keyframe(self.stretch, self.position).head.hash:
                self._check(recorded)

    def _cross_segments(self) -> None:
        if (stretch := self.recording.stretch_at(self.position)) is not self.stretch:
            self._jump(stretch, self.position)

    def _jump(self, stretch: Stretch, position: int) -> None:
        recording, session = self.recording, self.session
        save = recording.keyframe(stretch, position)
        game = self.game_for(stretch, save)
        world = world_from(save, game, recording.path)
        self.stretch, self.position = stretch, position
        if game is session.simulation.game:
            session.restore(world.snapshot(), "load")
        else:
            session.switch(game, world, "reload")
        if save.head.hash and self._verifiable:
            self._check(save.head.hash)

    def game_for(self, stretch: Stretch, keyframe: Save) -> Game:
        """The one that is playing, if that stretch has the same."""
        game = self.session.simulation.game
        is_same = stretch.segment.files == self.stretch.segment.files
        is_same &= stacks_lua(keyframe) == game.stacks_lua
        return game if is_same else _game_of(self.recording, stretch)

    @staticmethod
    def _keyframe_before(stretch: Stretch, position: int) -> int:
        positions = sorted(stretch.keyframes)
        return positions[bisect_right(positions, position) - 1]

    def _seek(self, position: int) -> None:
        session = self.session
        stretch = self.recording.stretch_at(position)
        keyframe = self._keyframe_before(stretch, position)
        if stretch is not self.stretch or not keyframe <= self.position <= position:
            self._jump(stretch, keyframe)
        skipped = self.position < position
        while self.position < position:
            with repeating():
                self._advance()
            session.hub.pump(0)
        if skipped:  # so that nobody hears the sounds on the way
            session.simulation.timeline += 1
            session.simulation.began = session.simulation.world.tick
            session.publisher.after_jump(rollback=False)
        session.lockstep.held = True
        self._show_progress()

    def _fault_is_next(self) -> bool:
        at_end = self.position == self.recording.length and self._settings.ticks is None
        return at_end and self.stretch.fault is not None

    def _repeat_fault(self) -> None:
        fault = self.stretch.fault
        assert fault
        self.session.simulation.game.guard = "DesyncError" in fault.cause
        if fault.between_ticks:
            self._look_at_world()
        else:
            self.session.advance(list(fault.orders))
        raise GameFault(f"the recording ends in a fault that did not happen again:\n{fault.cause}")

    def _look_at_world(self) -> None:
        """As the run did between two ticks, whether or not anybody watches this replay."""
        game, world = self.session.simulation.game, self.session.simulation.world
        with games_code():
            game.screen(world)
            game.screen(world, paused=True)
            if has_autopilot(game):
                self.session.autopilot_orders()
            if game.takes_turns:
                from tickwork.hosts.turns.resting import why_busy

                why_busy(game, world)

    def carry_out(self, act: Act) -> None:
        steps = {"skip_back": -_SKIP_TICKS, "skip_forward": _SKIP_TICKS, "restart": -self.position}
        if act.action in steps:
            self._seek(min(max(self.position + steps[act.action], 0), self.recording.length))
        elif act.action == "seek" or (act.action == "rewind" and act.ticket):
            position = act.count if act.action == "seek" else self.position - act.count
            if not 0 <= position <= self.recording.length:
                raise Declined(f"the recording runs from 0 to {self.recording.length}")
            self._seek(position)
        elif act.action in ("faster", "slower"):
            speed = self.speed * (2 if act.action == "faster" else 0.5)
            self.speed = min(max(speed, 1 / _SPEED_MAX), _SPEED_MAX)
            self._show_progress()
        elif act.action != "end_rewind":
            raise Declined("that is for a live game, and this is a replay")
        self.answer(act)

    def _show_progress(self) -> None:
        if self._lingers:
            length = self.recording.length
            text = f"{self.position} of {length}   {self.speed:g}x   {_HELP}"
            share = self.position / (length or 1)
            self.session.publisher.show(partial(overlay.progress, share=share, text=text))

    def _unverifiable(self) -> str:
        return (
            f"{self.recording.path}: it is from simulation {self.recording.simulation}, and this "
            f"is {SIMULATION_VERSION}, so it opens at its keyframes and cannot be verified"
        )

    def end(self, fault: TickworkError | None) -> dict[str, Any]:
        recording = self.recording
        if self._settings.save and self.session.hub.begun:
            write_save(Path(self._settings.save), self.session.simulation.save().encode())
        if not recording.closed:
            cut = f"its run did not close it, so it ends at its last whole tick, {recording.length}"
            print(f"{recording.path}: {cut}", file=sys.stderr)
        if not (self._verifiable or self._viewed or fault):
            raise TickworkError("the recording was played, but not verified")
        return {"position": self.position, "verified": self._verified, "closed": recording.closed}
