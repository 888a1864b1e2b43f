"""One trial's time at a table: matches and rematches, with its faults and a check on each tick."""

from collections.abc import Callable
from pathlib import Path
from random import Random

from tickwork.hosts.authoring.faults import TRACEBACK, games_code
from tickwork.hosts.authoring.game import Game
from tickwork.hosts.net.client.client import Client
from tickwork.hosts.net.messages import Result
from tickwork.hosts.net.server.contest import Contest
from tickwork.hosts.net.table import Table
from tickwork.hosts.playtest.generated import generated_input
from tickwork.hosts.playtest.invariants import InvariantBroken, check_invariants
from tickwork.kernel.journal import Entry
from tickwork.messages.errors import TickworkError
from tickwork.messages.orders import Order
from tickwork.messages.protocol import TICK_NS
from tickwork.ops.soak.fast.surroundings import Surroundings
from tickwork.ops.soak.net.agreement import check_in_step, check_settled
from tickwork.ops.soak.net.attendance import STALL_TICKS, Attendance
from tickwork.ops.soak.net.mischief import Mischief
from tickwork.ops.soak.net.planning import player_count
from tickwork.ops.soak.trial import Fault, Trial
from tickwork.ops.soak.watching.failures import Broken

_DELAYS_MS = (0, 10, 30, 75)
_LOG_LINES_KEPT = 8
# A server sends away one who talks too much about the lobby.
_READY_EVERY_TICKS = 30


class Evening:
    def __init__(self, game: Game, trial: Trial, around: Surroundings) -> None:
        self._trial, self._clock = trial, around.clock
        delay_ms = Random(f"line {trial.seed}").choice(_DELAYS_MS)
        self.table = Table(
            *(game, player_count(game, trial.seed), trial.seed, delay_ms, delay_ms / 5),
            record=around.folder / "match.rec",
            state=around.folder / "state",
        )
        self.mischief = Mischief(self.table, trial.seed)
        self.attendance = Attendance(self.table, self.mischief)
        # Ticks of the network's clock since the first match was under way, and of the server.
        self.now = self.served = 0
        self._coming = sorted(trial.faults, key=lambda fault: -fault.tick)
        self._contest: Contest | None = None
        self.recording: Path | None = None
        # Those that have ended, each with its last hash.
        self.finished: dict[Path, str] = {}
        self._checked: dict[str, Result] = {}
        self._broken: InvariantBroken | None = None
        self._is_last_match = False

    def begin(self) -> None:
        self._until(lambda: self.served > 0, "the match to begin")
        self.now = 0

    def play_tick(self) -> None:
        while self._coming and self._coming[-1].tick <= self.now:
            self.mischief.begin(self._coming.pop())
        self._step()

    def end(self) -> None:
        """Let the faults run out and everyone come back, and then end the match."""
        table, self._is_last_match = self.table, True
        while self.mischief.active:
            self._step()
        self._until(self._is_everyone_back, "everyone to be back")
        table.server.rooms[0].finish("The trial has ended.")
        self._step()
        self._until(lambda: all(c.status != "playing" for c in table.clients), "the last tick")

    def _is_everyone_back(self) -> bool:
        table, contest = self.table, self.table.server.rooms[0].playing
        staying = [each for each in table.clients if not each.ended]
        return not contest or (contest.is_running and all(map(table.is_playing, staying)))

    def _until(self, condition: Callable[[], bool], what: str) -> None:
        for _ in range(STALL_TICKS):
            if condition():
                return
            self._step()
        states = ", ".join(f"{each.name} is {each.status}" for each in self.table.clients)
        raise Broken("stall", f"gave up waiting for {what}: {states}", what)

    def _step(self) -> None:
        table, mischief = self.table, self.mischief
        for fault in [each for each in mischief.active if self._has_run_out(each)]:
            mischief.end(fault)
            self.attendance.note_ended(fault, self.now)
        mischief.apply()
        for client in table.clients:
            self._attend(client)
        self._follow_contest()
        table.step()
        self.now += 1
        self._clock.now_ns += TICK_NS
        self._check_server()
        for client in table.clients:
            self._check_client(client)
        self.attendance.check(self.now)
        del table.log[:-_LOG_LINES_KEPT]

    def _has_run_out(self, fault: Fault) -> bool:
        return self.now >= fault.tick + fault.amount

    def _attend(self, client: Client) -> None:
        """Do what its player would."""
        if self._trial.driver == "autopilot":
            client.source = client.autopilot
        elif self._trial.driver == "generated":
            client.source = lambda: self._generated(client)
        is_between_matches = client.status in ("lobby", "over") and not self._is_last_match
        if is_between_matches and not self.now % _READY_EVERY_TICKS:
            client.ready()

    def _generated(self, client: Client) -> list[Order]:
        assert client.match and client.match.player is not None
        session, player = client.session, client.match.player
        # By the network's clock too, as a world that waits would get the same orders for ever.
        seed = self._trial.seed + self.now
        with games_code():
            return generated_input(session, seed, player)

    def _follow_contest(self) -> None:
        contest = self.table.server.rooms[0].playing
        if contest and contest is not self._contest:
            self._contest, self.recording = contest, contest.recording
            contest.session.on_tick = self._ticked

    def _ticked(self, entry: Entry) -> None:
        assert self._contest
        self.served += 1
        try:
            check_invariants(self._contest.session)
        except InvariantBroken as broken:
            self._broken = self._broken or broken

    def _check_server(self) -> None:
        if self._broken:
            raise self._broken
        played = self.table.server.played
        while played:
            match = played.pop(0)
            result, self.recording, failure = match.result, match.recording, match.failure
            if result.is_fault or failure:
                told = [line for line in self.table.log if TRACEBACK in line] or [result.reason]
                raise TickworkError(failure or told[-1])
            assert self.recording
            self.finished[self.recording] = result.hash

    def _check_client(self, client: Client) -> None:
        check_in_step(client)
        result, contest = client.result, self.table.server.rooms[0].contest
        if result and result is not self._checked.get(client.name):
            self._checked[client.name] = result
            if contest and contest.result and contest.number == result.number:
                check_settled(client, contest)
