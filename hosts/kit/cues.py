"""Cues: rows of the journal bound to presentations, and which of them are playing."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from xxhash import xxh3_64_intdigest

from tickwork.content.rules.catalog import Catalog
from tickwork.hosts.kit.brush import Perch
from tickwork.hosts.kit.readings import Readings
from tickwork.kernel.entity import Entity
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.rules.api import Cursor, Entry
from tickwork.kernel.systems.rules.running import HISTORY_TICKS
from tickwork.kernel.systems.turns.clock import clock_of
from tickwork.kernel.world import World
from tickwork.messages.drawing import ColorLike, pack_color
from tickwork.messages.errors import suggest

if TYPE_CHECKING:
    from tickwork.hosts.authoring.screen import Screen

PLAYING_MAX, SECONDS_MAX = 256, 10
_REMEMBERED_MAX = 16_384
# These repeat the tags of an ability, an effect or an archetype that an earlier row has had.
_SEQUELS = {
    "Commit", "Pulse", "Contact", "Stopped", "Finished", "Resolved", "Held", "Refused", "Reflected",
    "Removed", "Destroyed", "Depleted", "Entered", "Left", "Crossed",
}  # fmt: skip
_PRIVATE = ("Held", "Refused", "Stopped", "Drawn")


@dataclass(frozen=True, slots=True)
class Cue:
    """A presentation, for the journal's rows that meet all the conditions which are given."""

    tag: str = ""
    _: KW_ONLY
    kind: str = ""
    ability: str = ""
    name: str = ""
    at: Literal["subject", "source"] = "subject"
    having: str = ""

    numbers: ColorLike | None = None
    text: str = ""
    burst: ColorLike | None = None
    ring: ColorLike | None = None
    image: str = ""
    size: float | None = None
    sound: str | float = ""
    gain: float = 1
    draw: "Callable[[Screen, Playing], object] | None" = None
    seconds: float = 0.8

    def __post_init__(self) -> None:
        if not (self.tag or self.kind or self.ability):
            raise WorldError("a cue needs a tag, a kind or an ability, or it would play for all")
        if self.at not in ("subject", "source"):
            raise WorldError(f"a cue is at 'subject' or 'source', not {self.at!r:.80}")
        limits = {"seconds": SECONDS_MAX, "size": 8192, "gain": 16}
        for name, most in limits.items():
            if (value := getattr(self, name)) is not None and not 0 < value <= most:
                raise WorldError(f"a cue's {name} is above 0 and up to {most}")
        for name in ("numbers", "burst", "ring"):
            if getattr(self, name) is not None:
                object.__setattr__(self, name, pack_color(getattr(self, name)))


@dataclass(slots=True, eq=False)
class Playing:
    """A cue that is being shown, with the journal's entry that set it off."""

    cue: Cue
    entry: Entry
    actor: Entity | None
    # In the world, as it began.
    place: tuple[float, float] | None
    # The same number if a rollback brings it about again, and the world's tick that it began on.
    key: int
    tick: int
    age: float = 0.0
    # Where it is drawn, and how many with words were there before it.
    perch: Perch | None = None
    rank: int = 0

    @property
    def share(self) -> float:
        """How much of it has played, from 0 to 1."""
        return self.age / self.cue.seconds


class _Played(NamedTuple):
    number: int
    tick: int
    key: int


class Cues:
    """One viewer's. It begins with the journal's rows from the number `since`."""

    def __init__(self, since: int = 0) -> None:
        self._cursor = Cursor(since)
        self._playing: dict[int, Playing] = {}
        self._played: deque[_Played] = deque()
        self._side: Entity | None = None
        self._keys: set[int] = set()
        # How many restores the world had had at the last call, and its tick.
        self._followed: tuple[int, int] | None = None
        self.begun: list[Playing] = []
        self.kept: list[Playing] = []
        self.taken_back: list[Playing] = []
        # The keys of all that were taken back, as a sound may outlast its cue.
        self.undone: list[int] = []
        self.was_cut = False

    @property
    def playing(self) -> list[Playing]:
        """The cues that have begun and not yet ended."""
        return list(self._playing.values())

    def follow(self, read: Readings, cues: Sequence[Cue]) -> list[Playing]:
        """Read the journal, and give those that are playing, the oldest first."""
        bound, world = _bound(tuple(cues), read.catalog), read.world
        if read.side != self._side:  # as when players take turns at one screen
            self._side = read.side
            self._playing = {k: each for k, each in self._playing.items() if _is_open(read, each)}
        entries = read.view.read(self._cursor)
        doubted = self._doubt(self._cursor.began) if self._cursor.was_cut else {}
        self.was_cut = self._followed is not None and self._followed[0] != world.restores
        self.begun, self.kept = [], []
        least = self._followed[1] + 1 if self._followed and not self.was_cut else 0
        now, clock = read.view.now, clock_of(world)
        for entry in entries:
            for tag, number, actor in () if entry.prevented else bound.met(read, entry):
                key = self._key(entry, tag, number, actor)
                self._played.append(_Played(entry.number, entry.tick, key))
                if doubted.pop(key, None) is None:
                    place, tick = _place(read, entry, actor), _tick(world, now - entry.tick, least)
                    self.begun.append(Playing(cues[number], entry, actor, place, key, tick))
                elif key in self._playing:
                    self._playing[key].entry = entry
                    self.kept.append(self._playing[key])
        self.undone, self._followed = list(doubted), (world.restores, world.tick)
        self.taken_back = [self._playing.pop(key) for key in doubted if key in self._playing]
        self._playing.update((each.key, each) for each in self.begun[-PLAYING_MAX:])
        for each in self._playing.values():
            each.age = max(clock.since(each.tick, each.cue.seconds), 0)
        playing = [each for each in self._playing.values() if each.age < each.cue.seconds]
        self._playing = {each.key: each for each in playing[-PLAYING_MAX:]}
        self.begun = [each for each in self.begun if each.key in self._playing]
        self._forget(now - HISTORY_TICKS)
        return self.playing

    def _key(self, entry: Entry, tag: str, number: int, actor: Entity | None) -> int:
        """Not of the row's number, as one that is found late moves all those after it."""
        like = xxh3_64_intdigest(repr((entry.tick, tag, number, actor and actor.id)).encode())
        key, order = like >> 11, 0
        while key in self._keys:
            order += 1
            key = xxh3_64_intdigest(like.to_bytes(8, "little"), order) >> 11
        self._keys.add(key)
        return key

    def _doubt(self, first: int) -> dict[int, bool]:
        doubted = {}
        while self._played and self._played[-1].number >= first:
            doubted[key := self._played.pop().key] = True
            self._keys.discard(key)
        return doubted

    def _forget(self, before: int) -> None:
        played = self._played
        while played and (played[0].tick < before or len(played) > _REMEMBERED_MAX):
            self._keys.discard(played.popleft().key)


def _is_open(read: Readings, playing: Playing) -> bool:
    """Whether one that began for another side may go on for this."""
    entry, catalog = playing.entry, read.catalog
    secrets = [each.name for each in catalog.pools if each.hidden]
    secrets += [each.name for each in catalog.definitions if each.hidden]
    is_secret = entry.kind in _PRIVATE or {entry.name, entry.ability, entry.by} & {*secrets}
    return not is_secret and all(map(read.sees, filter(None, (entry.subject, entry.source))))


def _tick(world: World, age: int, least: int) -> int:
    """An order's rows bear the rules' tick before theirs, after which the world may have waited."""
    tick, clock = min(max(world.tick - age, least), world.tick), clock_of(world)
    is_after_wait = tick < world.tick and clock.since(tick) - clock.since(tick + 1) > 1.5 * world.dt
    return tick + is_after_wait


def _place(read: Readings, entry: Entry, actor: Entity | None) -> tuple[float, float] | None:
    if actor == entry.subject:
        place = entry.place
    else:
        place = read.view.place(actor) if actor and read.sees(actor) else None
    return None if place is None else (float(place[0]), float(place[1]))


class _Bound:
    def __init__(self, cues: tuple[Cue, ...], catalog: Catalog) -> None:
        self._cues = cues
        self._by_tag: dict[str, list[int]] = {}
        for number, cue in enumerate(cues):
            _check(cue, catalog)
            self._by_tag.setdefault(cue.tag, []).append(number)

    def met(self, read: Readings, entry: Entry) -> Iterator[tuple[str, int, Entity | None]]:
        """The tag, the cue's place and its actor, for each that plays."""
        found = dict(self._met_at(read, entry, ""))
        for tag in entry.tags if len(self._by_tag) > ("" in self._by_tag) else ():
            while tag and not (here := dict(self._met_at(read, entry, tag))):
                tag = tag.rpartition(".")[0]
            found |= here if tag else {}
        return ((self._cues[number].tag, number, actor) for number, actor in found.items())

    def _met_at(
        self, read: Readings, entry: Entry, tag: str
    ) -> Iterator[tuple[int, Entity | None]]:
        for number in self._by_tag.get(tag, ()):
            cue = self._cues[number]
            actor = entry.subject if cue.at == "subject" else entry.source
            if (
                (entry.kind == cue.kind if cue.kind else _is_first(cue, entry))
                and cue.ability in ("", entry.ability)
                and cue.name in ("", entry.name)
                and (actor is not None or cue.at == "subject")
                and (
                    not cue.having
                    or (actor and read.sees(actor) and read.view.has(actor, cue.having))
                )
            ):
                yield number, actor


def _is_first(cue: Cue, entry: Entry) -> bool:
    return entry.kind not in _SEQUELS if cue.tag else entry.kind == "Activate"


def _check(cue: Cue, catalog: Catalog) -> None:
    if not isinstance(cue, Cue):
        raise WorldError(f"cues are a list of tw.kit.Cue, and {cue!r:.80} is not one")
    definitions = [each.name for each in catalog.definitions]
    named = [each.name for each in catalog.pools] + [each.name for each in catalog.piles]
    known = {
        "tag": catalog.tags,
        "kind": catalog.events,
        "ability": definitions,
        "name": [*definitions, *named, *catalog.commands],
        "having": [*definitions, *catalog.tags],
    }
    for field, names in known.items():
        if (name := getattr(cue, field)) and name not in names:
            remedy = suggest(name, filter(None, names))
            raise WorldError(f"a cue's {field} is {name!r}, which the rules lack. {remedy}")


_bound = lru_cache(maxsize=16)(_Bound)
