"""A room: its guests, their seats, and one match after another."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from tickwork.hosts.faults import game_fault
from tickwork.hosts.net import messages
from tickwork.hosts.net.fingerprint import engine
from tickwork.hosts.net.links import Link
from tickwork.hosts.net.messages import MODE, ORDERS, TALK, Files, Hello, Lobby, Result, say
from tickwork.hosts.net.server.contest import Contest
from tickwork.hosts.net.server.guest import Guest
from tickwork.hosts.net.server.keeping import Holder, Keeping, KeptRoom
from tickwork.hosts.net.server.options import SECOND_NS, Terms
from tickwork.hosts.net.server.seating import KEPT_NS, Place, Seating
from tickwork.messages.errors import ProtocolError
from tickwork.messages.lobby import plain_line, player_name

# Links that have yet to say who they are, and how long they have for that.
STRANGERS_MAX, GREETING_NS = 16, 10 * SECOND_NS
# How long a match holds its first tick for players who are loading it, or dialling again.
GATHERING_NS = 15 * SECOND_NS
_UPKEEP_NS = SECOND_NS // 20
_TALK_BYTES_MAX = 8192


class Room:
    def __init__(self, terms: Terms, index: int, keeping: Keeping | None) -> None:
        self._terms, self.index, self._keeping = terms, index, keeping
        self.guests: list[Guest] = []
        self.seating = Seating(terms.seats)
        # The match that is on, or else the last, which its members may still be catching up with.
        self.contest: Contest | None = None
        self.number = 0
        self.result: Result | None = None
        # Matches that have ended, until the server takes them.
        self.ended: list[Contest] = []
        self._played = 0
        self._has_news = self._is_stopped = False
        self._gathered_by_ns = self._upkeep_ns = terms.clock()

    @property
    def playing(self) -> Contest | None:
        return self.contest if self.contest and not self.contest.result else None

    @property
    def is_spent(self) -> bool:
        limit = self._terms.options.matches
        return self._is_stopped or (limit is not None and self._played >= limit)

    @property
    def is_settled(self) -> bool:
        return not self.contest or all(guest.has_settled for guest in self.contest.queues)

    def resume(self, kept: KeptRoom) -> None:
        self.number = kept.number
        if not kept.is_playing:
            return
        contest = self.contest = self._new_contest()
        if not contest.resume():
            contest.release()
            self.contest = None
            return
        self._tell(f"resuming match {self.number} at tick {contest.world.tick}")
        now_ns = self._terms.clock()
        self._gathered_by_ns = now_ns + GATHERING_NS
        for holder in kept.holders:
            if holder.seat < len(self.seating.places):
                until_ns = now_ns + KEPT_NS if holder.is_awaited else None
                place = Place(None, True, holder.name, holder.token, until_ns)
                self.seating.places[holder.seat] = place

    def arrive(self, link: Link) -> None:
        guest = Guest(link, self._terms.clock())
        if sum(not each.is_admitted for each in self.guests) >= STRANGERS_MAX + self._terms.seats:
            guest.send_away("The room is busy.", is_final=False)
        else:
            self.guests.append(guest)

    def poll(self, now_ns: int) -> None:
        with self._containing():
            for guest in list(self.guests):
                self._hear(guest, now_ns)
            if contest := self.playing:
                contest.run(now_ns)
                if reason := contest.why_over():
                    self.finish(reason)
        if now_ns >= self._upkeep_ns:
            self._upkeep_ns = now_ns + _UPKEEP_NS
            with self._containing():
                self._keep_up(now_ns)
            self._announce()

    @contextmanager
    def _containing(self) -> Iterator[None]:
        """Whatever fails here ends this room's match, and nothing else."""
        try:
            yield
        except (Exception, SystemExit) as error:
            cause = str(game_fault(error)) or "the game ended its process"
            self._tell(cause)
            if contest := self.playing:
                origin = error.__cause__ or error
                brief = plain_line(f"{type(origin).__name__}: {origin}", 300)
                self._close_match(contest.fail(f"The match failed. {brief}", cause))

    def _hear(self, guest: Guest, now_ns: int) -> None:
        try:
            for message in guest.link.receive():
                if guest not in self.guests:
                    return
                guest.heard_ns = now_ns
                self._take(guest, message, now_ns)
        except ProtocolError as error:
            self._tell(f"{guest.name or 'a guest'} is sent away: {plain_line(str(error), 300)}")
            self._send_away(guest, f"The server refused a message: {error}")
        if guest.link.ended:
            self._remove(guest, may_return=True)

    def _take(self, guest: Guest, message: bytes, now_ns: int) -> None:
        kind, epoch, data = messages.split(message)
        if not (guest.talk if kind == TALK else guest.messages).spend(1, now_ns):
            raise ProtocolError("too many messages, too fast")
        if kind == TALK and len(data) <= _TALK_BYTES_MAX:
            self._answer(guest, messages.read_client(data), now_ns)
        elif kind not in (MODE, ORDERS):
            raise ProtocolError("a client cannot send that")
        elif self.contest and epoch == guest.epoch:
            self.contest.hear(guest, kind, data, now_ns)

    def _answer(self, guest: Guest, talk: messages.FromClient, now_ns: int) -> None:
        match talk:
            case messages.Leave():
                self._send_away(guest, "You have left.")
            case Hello() if not guest.is_admitted:
                self._greet(guest, talk, now_ns)
            case messages.Ready() if guest.is_admitted:
                guest.is_ready = talk.is_ready and not self.playing
            case messages.Sit() if guest.is_admitted:
                self._move(guest, talk, now_ns)
            case messages.Settled():
                guest.has_settled = True
            case _:
                raise ProtocolError(f"{type(talk).__name__} is out of turn")
        self._has_news = True

    def _greet(self, guest: Guest, hello: Hello, now_ns: int) -> None:
        game, files = self._terms.game.name, self._terms.fingerprint
        if hello.engine != engine():
            ours = f"The server runs Tickwork {engine()}, and you run {hello.engine[:80]}."
            self._send_away(guest, f"{ours} Both need the same release.")
        elif hello.game != game:
            self._send_away(guest, f"The server plays {game}, not {hello.game[:80]}.")
        elif hello.content == files.digest:
            self._admit(guest, hello, now_ns)
        elif guest.was_told_files:
            raise ProtocolError("its files are not the server's")
        else:
            guest.was_told_files = True
            say(guest.link, Files(files.digest, files.hashes))

    def _admit(self, guest: Guest, hello: Hello, now_ns: int) -> None:
        guest.introduce(hello)
        for earlier in [each for each in self._admitted() if each.token == guest.token != ""]:
            guest.wanted_seat = earlier.player if hello.seat is None else hello.seat
            self._send_away(earlier, "You have joined again from elsewhere.")
        guest.is_admitted = True
        if self._seat(guest, now_ns):
            return
        if self._has_too_many_spectators():
            # A seat that is in doubt may be this very player's, who should try again.
            hopes = not guest.spectates and any(
                place.name == guest.name and self.playing for place in self.seating.places
            )
            self._send_away(guest, "The room is full.", is_final=not hopes)
        elif contest := self.playing:
            contest.admit(guest)

    def _admitted(self) -> list[Guest]:
        return [guest for guest in self.guests if guest.is_admitted]

    def _spectators(self) -> list[Guest]:
        return [guest for guest in self._admitted() if guest.player is None]

    def _has_too_many_spectators(self, more: int = 0) -> bool:
        return len(self._spectators()) + more > self._terms.net.spectators

    def _seat(self, guest: Guest, now_ns: int) -> bool:
        """Give it a seat, if it wants one and may have one."""
        if guest.spectates or (number := self._seat_for(guest, now_ns)) is None:
            return False
        if holder := self.seating.places[number].guest:
            self._send_away(holder, "Your seat was silent, and was taken over.", is_final=False)
        self.seating.sit(guest, number)
        self._has_news = True
        self._tell(f"{player_name(guest.name, number)} takes seat {number}")
        if contest := self.playing:
            self._keep()
            contest.dismiss(guest)
            contest.admit(guest)
        return True

    def _seat_for(self, guest: Guest, now_ns: int) -> int | None:
        seating = self.seating
        if not self.playing:
            return seating.free(guest.wanted_seat)
        # While a match gathers, those with tokens are still on their way.
        if (number := seating.own(guest)) is None and self.playing.is_running:
            number = seating.namesakes(guest, now_ns)
        if number is None and self._terms.net.late_join:
            number = seating.free(guest.wanted_seat)
        return number

    def _move(self, guest: Guest, wish: messages.Sit, now_ns: int) -> None:
        if guest.player is not None:
            if wish.spectates:
                if self._has_too_many_spectators(more=1):
                    return
            elif self.playing or wish.seat is None or self.seating.free(wish.seat) != wish.seat:
                return
            self._rise(guest, may_return=False)
            if contest := self.playing:
                contest.dismiss(guest)
                contest.admit(guest)
        guest.spectates, guest.wanted_seat = wish.spectates, wish.seat
        self._seat(guest, now_ns)

    def _send_away(self, guest: Guest, reason: str, is_final: bool = True) -> None:
        guest.send_away(reason, is_final)
        self._remove(guest, may_return=False)

    def _remove(self, guest: Guest, may_return: bool) -> None:
        if guest not in self.guests:
            return
        self.guests.remove(guest)
        self._has_news = True
        if guest.player is not None:
            self._tell(f"{player_name(guest.name, guest.player)} leaves seat {guest.player}")
            self._rise(guest, may_return)
        if self.contest:
            self.contest.dismiss(guest)

    def _rise(self, guest: Guest, may_return: bool) -> None:
        self.seating.rise(guest, self._terms.clock() + KEPT_NS if may_return else None)
        if self.playing:
            self._keep()
        else:
            self.seating.forget_absent()

    def _keep_up(self, now_ns: int) -> None:
        self._has_news |= self.seating.expire(now_ns)
        for guest in list(self.guests):
            if not guest.is_admitted and now_ns - guest.came_ns > GREETING_NS:
                self._send_away(guest, "No greeting came.", is_final=False)
            elif guest.is_admitted and guest.player is None and guest in self.guests:
                self._seat(guest, now_ns)
        players, contest = self.seating.players, self.playing
        taken = [place for place in self.seating.places if not place.is_free()]
        if not contest:
            is_ready = len(players) >= self._terms.needed and all(p.is_ready for p in players)
            if is_ready and not self.is_spent:
                self._start(now_ns)
        elif not taken:
            self.finish("Every player has left.")
        elif not contest.is_running:
            has_all = all(contest.has_heard_from(place.guest) for place in taken)
            if has_all or (players and now_ns >= self._gathered_by_ns):
                contest.start_clock(now_ns)

    def _new_contest(self) -> Contest:
        folder = self._keeping.match_folder(self.index) if self._keeping else None
        return Contest(self._terms, self.index, self.number, folder)

    def _start(self, now_ns: int) -> None:
        for guest in self.guests:
            guest.is_ready = False
        self.number += 1
        self._has_news, self._gathered_by_ns = True, now_ns + GATHERING_NS
        if self._keeping:
            self._keeping.clear_match(self.index)
        contest = self.contest = self._new_contest()
        seats = enumerate(self.seating.places)
        contest.begin({number: place.name for number, place in seats if place.guest})
        self._keep()
        self._tell(f"match {self.number} begins")
        for guest in self._admitted():
            contest.admit(guest)

    def finish(self, reason: str) -> None:
        with self._containing():
            if contest := self.playing:
                self._close_match(contest.finish(reason))

    def stop(self, reason: str) -> None:
        """End its match, or leave that in the state folder, and begin no other."""
        self._is_stopped = True
        if self._keeping and (contest := self.playing):
            self.contest, self._keeping = None, None
            with self._containing():
                contest.suspend()
        self.finish(reason)

    def close(self, reason: str, is_final: bool) -> None:
        self._announce()
        for guest in self.guests:
            guest.send_away(reason, is_final)

    def _close_match(self, result: Result) -> None:
        assert self.contest
        self.result, self._has_news = result, True
        self._played += 1
        self.ended.append(self.contest)
        self.seating.forget_absent()
        self._keep()

    def _keep(self) -> None:
        if not self._keeping:
            return
        holders = [
            Holder(number, place.name, place.token, is_awaited=not place.is_free())
            for number, place in enumerate(self.seating.places)
            if place.was_held
        ]
        try:
            self._keeping.write_room(self.index, KeptRoom(self.number, bool(self.playing), holders))
        except OSError as error:
            self._tell(f"cannot keep its seats in {self._keeping.path}: {error.strerror}")

    def _announce(self) -> None:
        if not self._has_news:
            return
        self._has_news, terms = False, self._terms
        phase: Literal["lobby", "playing", "over"] = (
            "playing" if self.playing else "over" if self.result else "lobby"
        )
        seats, watching = self.seating.shown(), self._spectators()
        names = [player_name(guest.name, None) for guest in watching]
        for guest in self._admitted():
            own = guest.player, watching.index(guest) if guest.player is None else None
            say(guest.link, Lobby(phase, terms.mode, terms.needed, seats, names, *own, self.result))

    def _tell(self, text: str) -> None:
        self._terms.tell(self.index, text)
