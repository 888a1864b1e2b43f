"""The client's half: it runs ahead on guesses, and makes ticks again when one proves wrong."""

from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any

from tickwork.hosts.authoring.faults import games_code
from tickwork.hosts.debugging.prints import stamping_prints
from tickwork.hosts.net.modes import Line, Match, Pending
from tickwork.hosts.net.rollback import wire
from tickwork.hosts.net.rollback.desync import Desync, Desynced
from tickwork.hosts.net.rollback.guesses import Guesses
from tickwork.hosts.net.rollback.told import Told
from tickwork.hosts.saves.fitting import world_from
from tickwork.hosts.saves.machine import machines_remark
from tickwork.hosts.saves.save import Save
from tickwork.hosts.ticking.session import Session
from tickwork.kernel.plain import pack
from tickwork.messages.errors import ProtocolError
from tickwork.messages.orders import Order

# How far one frame catches up, so that a client that is far behind still draws and answers.
CATCH_UP_TICKS = 30
_PLACE = "the server's snapshot"


class RollbackFollower:
    def __init__(self, session: Session, match: Match, line: Line) -> None:
        self._session, self._simulation, self._line = session, session.simulation, line
        self._window = match.window_ticks
        self._told = Told(self._simulation.game)
        self.guesses = Guesses(session, match.window_ticks)
        self.is_ready = self._is_closed = False
        # The ticks up to this one were made with the orders that the server gave them.
        self._right = 0
        self._end: tuple[int, bytes] | None = None
        self.desyncs: list[Desync] = []
        self._awaits_world = False
        self.rollbacks = self.stalls = 0
        # Of the last second's frames, with 0 for one that did not roll back.
        self._depths: deque[int] = deque([0], maxlen=match.rate)

    @property
    def tick(self) -> int:
        return self._simulation.world.tick if self.is_ready else 0

    @property
    def confirmed_tick(self) -> int:
        return self._told.last or 0

    @property
    def acknowledged(self) -> int:
        return self.confirmed_tick

    @property
    def taken_batch(self) -> int:
        return self._told.taken_batch

    def outward(self, order: Order) -> Order | None:
        return order

    def take_outcomes(self) -> None:
        """The world's own journal has them."""

    def gauges(self) -> dict[str, Any]:
        return {
            "rollback_depth": max(self._depths),
            "predicted_ticks": max(self.tick - self.confirmed_tick, 0),
            "rollbacks": self.rollbacks,
            "stalls": self.stalls,
            "desyncs": len(self.desyncs),
        }

    def hear(self, data: bytes) -> None:
        message = wire.from_server(data)
        if self._is_closed:
            return
        if isinstance(message, wire.Start | wire.Evidence):
            self._start_from(message)
        if not isinstance(message, wire.Evidence):
            self._told.add(message if isinstance(message, wire.Ticks) else message.ticks)
        if isinstance(message, wire.End):
            self._end = message.ticks.last, message.check
        elif isinstance(message, wire.Ticks) and self._told.has_gap:
            self._line.send(wire.encode(wire.Missing(self.confirmed_tick)))

    def run_to(self, tick: int, pending: Mapping[int, Sequence[Pending]]) -> None:
        if not self.is_ready or self._awaits_world or self._is_closed:
            return
        shown, limit = self.tick, self.confirmed_tick + self._window
        if self._end:
            limit = min(limit, self._end[0])
        self.stalls += tick > limit and not self._end
        # A guess that could not be drawn stays until it is put right or confirmed.
        publisher = self._session.publisher
        gain = CATCH_UP_TICKS if self._end or not publisher.has_undrawn_guess else 0
        goal = max(min(tick, limit, shown + gain), shown)
        if self._end:
            goal = min(goal, limit)
        with stamping_prints():
            self._run(goal, self._own_orders(pending))
        self._simulation.right_tick = self._right
        self._session.computing.follow()
        if publisher.has_undrawn_guess and not self._simulation.is_guess:
            publisher.draw_confirmed()

    def settle(self, tick: int) -> bool:
        if self._end is None or self._is_closed:
            return self._is_closed
        if self._end[0] != tick:
            raise ProtocolError(f"the match ended on both tick {self._end[0]} and tick {tick}")
        self.run_to(tick, {})
        if self.is_ready and self.guesses.final == tick:
            self.close()
        return self._is_closed

    def close(self) -> None:
        """Leave the world at the last tick that counts, fit for any other use."""
        if self.is_ready and not self._is_closed and self._simulation.final_tick is not None:
            self.guesses.take_back(self.guesses.final)
            self._session.outside.before_jump()
            self._simulation.end_guessing()
        self._is_closed = True

    def _own_orders(self, pending: Mapping[int, Sequence[Pending]]) -> dict[int, list[Order]]:
        """A batch that has missed its tick is expected on the first that is still open."""
        own: dict[int, list[Order]] = {}
        for tick in sorted(pending):
            for each in pending[tick]:
                if each.batch > self.taken_batch:
                    own.setdefault(max(tick, self.confirmed_tick + 1), []).extend(each.orders)
        return own

    def _run(self, goal: int, own: dict[int, list[Order]]) -> None:
        """Others' controls are guessed to stay as they are, which takes no order."""
        guesses, told, confirmed = self.guesses, self._told.ticks, self.confirmed_tick

        def orders_for(tick: int) -> list[Order]:
            return told[tick].orders if tick <= confirmed else own.get(tick, [])

        kept = self._right
        while kept < goal and kept + 1 in guesses.made:
            if not _are_same(guesses.made[kept + 1].orders, orders_for(kept + 1)):
                break
            kept += 1
        if kept < goal or goal < self.tick:
            self._note_depth(max(self.tick - kept, 0))
            guesses.take_back(kept)
        else:
            self._note_depth(0)
        while self._confirm() and self.tick < goal and self.tick + 1 not in guesses.made:
            guess = guesses.make(orders_for(self.tick + 1))
            # The next rollback is most likely to here.
            if self.tick == confirmed < goal and guess.entry and confirmed % wire.CHECK_TICKS:
                self._simulation.ring.take()

    def _note_depth(self, ticks: int) -> None:
        self._depths.append(ticks)
        self.rollbacks += bool(ticks)

    def _confirm(self) -> bool:
        """Let the ticks count that the server's hash vouches for. Returns whether it agrees."""
        guesses, told = self.guesses, self._told.ticks
        while (tick := self._right + 1) <= self.confirmed_tick and tick in guesses.made:
            guess = guesses.made[tick]
            if not _are_same(guess.orders, told[tick].orders):
                break
            if guess.failure:
                raise guesses.fail(tick)
            self._right = tick
            if not tick % wire.CHECK_TICKS and not self._agrees(guess.hash, told[tick].check):
                return False
        if self._end and self._end[0] == self._right == self.tick > guesses.final:
            return self._agrees(self._simulation.hash(), self._end[1])
        return True

    def _agrees(self, state_hash: str, check: bytes) -> bool:
        if wire.check_of(state_hash) == check:
            self.guesses.make_final(self._right)
            self._told.forget(self._right)
            return True
        ours = list(map(self._simulation.save_of, range(self.guesses.final + 1, self._right + 1)))
        self.desyncs.append(Desync(ours))
        checks = [wire.check_of(save.head.hash) for save in ours]
        self._line.post(wire.encode(wire.Differed(self._right, checks)))
        self._awaits_world = True
        return False

    def _start_from(self, message: wire.Start | wire.Evidence) -> None:
        is_first = not self.is_ready and isinstance(message, wire.Start)
        if not (is_first or self._awaits_world):
            raise ProtocolError("the server sent a world that was not asked for")
        save = Save.decode(message.save, _PLACE, wire.WORLD_BYTES_MAX)
        if self._awaits_world:
            if save.head.tick <= self.guesses.final:
                raise ProtocolError("the server sent a world from before the desync")
            self._report(self.desyncs[-1], save)
        with games_code():
            world = world_from(save, self._simulation.game, _PLACE)
            if world.hash() != save.head.hash:
                raise Desynced(f"{_PLACE} does not load to the world that it was made from")
        self.guesses.start_from(world.snapshot())
        self._told.start_at(world.tick)
        self._right, self.is_ready, self._awaits_world = world.tick, True, False
        self._simulation.right_tick = self._right

    def _report(self, desync: Desync, theirs: Save) -> None:
        try:
            desync.meet(theirs)
            where = f"The report is in {desync.folder}"
        except OSError as error:
            where = f"No report could be written: {error.strerror}"
        self._line.post(wire.encode(wire.Reported(str(desync)[: wire.TEXT_LENGTH_MAX])))
        remark = machines_remark(theirs.head.machine)
        text = f"Out of step with the server on {desync}.{remark} {where}"
        if len(self.desyncs) > wire.RECOVERIES_MAX:
            raise Desynced(f"{text}. That makes {len(self.desyncs)} times, so this client leaves.")
        self._session.tell(text)


def _are_same(guessed: list[Order], given: list[Order]) -> bool:
    """By their bytes, since 1 is not 1.0 to a game, and a tuple comes back as a list."""
    return guessed is given or (len(guessed) == len(given) and pack(guessed) == pack(given))
