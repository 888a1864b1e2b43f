"""Who has which seat, and who may have one next."""

from dataclasses import dataclass

from tickwork.hosts.net.messages import Seat
from tickwork.hosts.net.server.guest import Guest
from tickwork.hosts.net.server.keeping import Holder
from tickwork.hosts.net.server.options import SECOND_NS
from tickwork.messages.lobby import player_name

# How long a match waits for a player whose link has ended, if nobody else is left in it.
KEPT_NS = 30 * SECOND_NS


@dataclass
class Place:
    """A seat. Its last holder is remembered until the match ends."""

    guest: Guest | None = None
    was_held: bool = False
    name: str = ""
    token: str = ""
    kept_until_ns: int | None = None
    # Its holder never gave it up, so it opens to their token alone. A side's secrets go with it.
    is_reserved: bool = False

    def is_awaited(self) -> bool:
        return self.guest is not None or self.kept_until_ns is not None

    def is_free(self) -> bool:
        return not (self.is_awaited() or self.is_reserved)


class Seating:
    def __init__(self, count: int) -> None:
        self.places = [Place() for _ in range(count)]

    @property
    def players(self) -> list[Guest]:
        return [place.guest for place in self.places if place.guest]

    def shown(self) -> list[Seat]:
        return [
            Seat()
            if place.is_free()
            else Seat(
                player_name(place.name, number),
                is_taken=True,
                is_present=place.guest is not None,
                is_ready=place.guest is not None and place.guest.is_ready,
            )
            for number, place in enumerate(self.places)
        ]

    def own(self, guest: Guest) -> int | None:
        """The seat that its token has held."""
        tokens = [place.token for place in self.places]
        return tokens.index(guest.token) if guest.token and guest.token in tokens else None

    def free(self, wanted: int | None) -> int | None:
        """That one if possible, or else one that nobody might come back to."""
        numbers = [number for number, place in enumerate(self.places) if place.is_free()]
        return min(numbers, key=lambda n: (n != wanted, self.places[n].was_held), default=None)

    def sit(self, guest: Guest, number: int) -> None:
        self.places[number] = Place(guest, True, guest.name, guest.token)
        guest.player = number

    def rise(self, guest: Guest, kept_until_ns: int | None) -> None:
        assert guest.player is not None
        place = self.places[guest.player]
        place.guest, place.kept_until_ns = None, kept_until_ns
        place.is_reserved = kept_until_ns is not None and bool(place.token)
        guest.player, guest.is_ready = None, False

    def expire(self, now_ns: int) -> bool:
        """Stop waiting for the holders whose time is up, and return whether there were any."""
        due = [p for p in self.places if p.kept_until_ns is not None and p.kept_until_ns <= now_ns]
        for place in due:
            place.kept_until_ns = None
        return bool(due)

    def forget_absent(self) -> None:
        self.places = [place if place.guest else Place() for place in self.places]

    def holders(self) -> list[Holder]:
        return [
            Holder(number, place.name, place.token, place.is_awaited(), not place.is_free())
            for number, place in enumerate(self.places)
            if place.was_held
        ]

    def restore(self, holders: list[Holder], kept_until_ns: int) -> None:
        for holder in holders:
            if holder.seat < len(self.places):
                until_ns = kept_until_ns if holder.is_awaited else None
                is_reserved = holder.is_reserved and bool(holder.token)
                place = Place(None, True, holder.name, holder.token, until_ns, is_reserved)
                self.places[holder.seat] = place
