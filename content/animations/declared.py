"""A clip as its author writes it, in TOML or Python, and the checks that need no game."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from tickwork.content.animations.easing import EASINGS, unknown_easing
from tickwork.content.animations.lanes import SHIFTS, parse_path
from tickwork.content.reading import Flaw, Place, Read, at
from tickwork.messages.documents import convert, parse_toml
from tickwork.messages.drawing import pack_color
from tickwork.messages.errors import ContentError, suggest
from tickwork.messages.orders import SOUND_EVENT

# Time is counted in flicks. Ticks, milliseconds and the usual frame rates are whole in them.
FLICKS_PER_SECOND = 705_600_000
SECONDS_MAX = 86_400
FRAME_SECONDS_MIN = 0.001
REPEATS_MAX = 65_535
VALUE_MAX = 1e15
TRACKS_MAX = 256
# As a key's value: whatever the field holds without the clip.
REST = "rest"

Mode = Literal["once", "loop", "ping_pong"]
_TRACK_SETTINGS = ("keys", "ease", "relative")


class _Event(Struct, forbid_unknown_fields=True):
    name: str
    frame: int | None = None
    time: float | None = None


class _Clip(Struct, forbid_unknown_fields=True):
    frames: list[str] = []
    rate: float | None = None
    durations: list[float] = []
    mode: Mode = "loop"
    repeats: int | None = None
    seconds: float | None = None
    tracks: dict[str, Any] = {}
    events: list[_Event] = []


class Key(NamedTuple):
    """`ease` shapes the way to this key from the one before."""

    time: int
    value: Any
    ease: str


class DeclaredTrack(NamedTuple):
    keys: list[Key]
    relative: bool


class DeclaredEvent(NamedTuple):
    name: str
    frame: int | None
    time: int


@dataclass(frozen=True, slots=True)
class Declared:
    """Times are in flicks. What is empty or None was left to the sheet's tag, or to the default."""

    name: str
    place: str
    frames: list[str]
    rate: float | None
    durations: list[int]
    mode: Mode | None
    repeats: int | None
    length: int | None
    tracks: dict[str, DeclaredTrack]
    events: list[DeclaredEvent]


def read_animations(path: str, read: Read, place: Place = str) -> list[Declared]:
    """A file's clips. The images, tags and fields that they name are checked with their game."""
    shown = str(place(path))
    return [declare(name, table, shown) for name, table in parse_toml(read(path), shown).items()]


@contextmanager
def blamed(place: str) -> Iterator[None]:
    try:
        yield
    except Flaw as flaw:
        raise ContentError(": ".join([place, *flaw.places, str(flaw)])) from None


def declare(name: str, table: object, source: str) -> Declared:
    place = f"{source}: clip {name!r}"
    with blamed(place):
        if not isinstance(name, str) or not name:
            raise Flaw("a clip needs a name. Give it one.")
        if not isinstance(table, dict):
            raise Flaw("this is not a table. Put each clip's settings under a heading: [walk].")
        given = convert(table, _Clip, place)
        if given.rate is not None and given.durations:
            raise Flaw("it has both a rate and durations. Keep one.")
        if given.rate is not None:
            _number(given.rate, "rate", 1 / SECONDS_MAX, 1 / FRAME_SECONDS_MIN)
        if given.repeats is not None:
            _number(given.repeats, "repeats", 0, REPEATS_MAX)
            if given.mode == "once":
                raise Flaw("it plays once, and has repeats. Keep one.")
        seconds = given.seconds
        return Declared(
            name,
            place,
            given.frames,
            given.rate,
            [_flicks(each, "a duration", FRAME_SECONDS_MIN) for each in given.durations],
            given.mode if "mode" in table else None,
            given.repeats,
            None if seconds is None else _flicks(seconds, "seconds", FRAME_SECONDS_MIN),
            _tracks(given.tracks),
            [_event(event) for event in given.events],
        )


def key_value(value: Any, is_color: bool) -> float:
    """A colour is its 0xRRGGBBAA."""
    if not is_color:
        return _number(value, "the value", -VALUE_MAX, VALUE_MAX)
    try:
        return pack_color(value)
    except ValueError as error:
        raise Flaw(str(error)) from None


def _number(value: Any, what: str, low: float, high: float) -> float:
    number: Any = value
    if not isinstance(value, Real) or not low <= number <= high:
        raise Flaw(f"{what} must be a number from {low:g} to {high:g}, not {repr(value)[:80]}")
    return float(value)


def _flicks(seconds: Any, what: str, least: float = 0) -> int:
    return round(_number(seconds, what, least, SECONDS_MAX) * FLICKS_PER_SECOND)


def _event(given: _Event) -> DeclaredEvent:
    with at(f"event {given.name!r}"):
        if given.name in ("", SOUND_EVENT):
            raise Flaw("an event cannot have this name. Pick another.")
        if (given.frame is None) == (given.time is None):
            raise Flaw("it needs either a frame or a time. Give it one.")
        return DeclaredEvent(given.name, given.frame, _flicks(given.time or 0, "its time"))


def _tracks(given: Mapping[str, Any]) -> dict[str, DeclaredTrack]:
    tracks = {}
    for path, track in _flattened(given):
        with at(f"track {path!r}"):
            parse_path(path)
            if path in tracks:
                raise Flaw("it is given twice. Keep one.")
            tracks[path] = _track(track if isinstance(track, dict) else {"keys": track})
        if len(tracks) > TRACKS_MAX:
            raise Flaw(f"it is over the limit of {TRACKS_MAX} tracks. Split it.")
    return tracks


def _flattened(given: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Without quotes, TOML reads `Pos.x` as a table within a table."""
    for name, value in given.items():
        path = f"{prefix}{name}"
        is_nested = isinstance(value, dict) and value and path.count(".") < 2
        if is_nested and ("." not in path or value.keys() <= SHIFTS.keys()):
            yield from _flattened(value, f"{path}.")
        else:
            yield path, value


def _track(given: Mapping[str, Any]) -> DeclaredTrack:
    for name in given:
        if name not in _TRACK_SETTINGS:
            raise Flaw(f"there is no setting {name!r}. {suggest(name, _TRACK_SETTINGS)}")
    listed, relative = given.get("keys"), given.get("relative", False)
    if not isinstance(relative, bool):
        raise Flaw(f"relative must be true or false, not {relative!r}")
    if not isinstance(listed, list | tuple) or not listed:
        raise Flaw("it has no keys. List them as in [[0, 1.0], [0.5, 2.0]].")
    usual, keys = _easing(given.get("ease", "linear")), list[Key]()
    for number, key in enumerate(listed, 1):
        with at(f"key {number}"):
            keys.append(_key(key, usual))
            if number > 1 and keys[-1].time < keys[-2].time:
                raise Flaw("it is earlier than the key before it. List them in order of time.")
    return DeclaredTrack(keys, relative)


def _key(given: Sequence[Any], usual: str) -> Key:
    if not isinstance(given, list | tuple) or len(given) not in (2, 3):
        raise Flaw("this is not a key. Write [seconds, value] or [seconds, value, easing].")
    seconds, value, easing = (*given, usual)[:3]
    if not (isinstance(value, str) and value == REST):
        key_value(value, is_color=isinstance(value, str | list | tuple))
    return Key(_flicks(seconds, "its time"), value, _easing(easing))


def _easing(name: object) -> str:
    if not isinstance(name, str) or name not in EASINGS:
        raise Flaw(unknown_easing(name))
    return name
