"""The game's sounds by name: fetched from the host, decoded on threads, and kept within budgets."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping, Set
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import TYPE_CHECKING, TypeVar

from tickwork.content.assets import sound_paths
from tickwork.content.caching import Cache
from tickwork.messages.errors import ContentError, suggest
from tickwork.messages.notices import Notices
from tickwork.messages.protocol import Changes, ReadFile
from tickwork.messages.scenes import Stack, stack_after
from tickwork.messages.service import Host
from tickwork.services.audio.cues import Cue, Loop
from tickwork.services.audio.sources import Resampled, Source, Tone

if TYPE_CHECKING:
    from tickwork.content.sounds import Sound
    from tickwork.services.audio.streams import Stream

T = TypeVar("T")

# Past this, the sound played longest ago is dropped, and decoded again if it is wanted.
CACHE_BYTES_MAX = 256 * 2**20
# Likewise for the streams that no loop plays.
STREAM_BYTES_MAX = 64 * 2**20
PRELOAD_BYTES = 64 * 2**20
# A longer sound is likely to be music, which is streamed.
_PRELOAD_SECONDS_MAX = 10
_FILE_BYTES_MIN = 2**16
UNPLAYABLE_NAMES_MAX = 4096
_WAIT_S = 0.002


class Bank:
    def __init__(self, files: Mapping[str, str], host: Host, notices: Notices) -> None:
        self._files = files
        self._paths = sound_paths(files)
        self._host = host
        self._notices = notices
        self._sounds: Cache[str, Sound] = Cache()
        self._streams: Cache[str, Stream] = Cache()
        self._looping: Set[str] = set()
        self._kept: Set[str] = set()
        self._stack = Stack()
        # With the cache that each was meant for: a file too long to decode whole can still stream.
        self._unplayable: set[tuple[str, int]] = set()
        # Apart, so that the next piece of the music never waits behind a long sound.
        self._pool, self._pieces_pool = ThreadPoolExecutor(2), ThreadPoolExecutor(1)
        self._foreseen = deque(sorted(self._paths))
        self._allowance_bytes = PRELOAD_BYTES
        self._preloading: tuple[str, Future[Sound | None]] | None = None
        # Called again and again while a file is waited for.
        self.meanwhile: Callable[[], None] = lambda: None

    def source(self, cue: Cue) -> Source | None:
        """The signal for `cue`, or None if its file is missing or broken, which is said once."""
        if not cue.name:
            return Tone(cue.hertz * cue.pitch, cue.seconds)
        sound = self._cached(self._sounds, cue.name, self._decode)
        self._sounds.trim(CACHE_BYTES_MAX)
        return Resampled(sound.samples, sound.rate_hz, cue.pitch) if sound else None

    def looped(self, loop: Loop) -> Source | None:
        if (stream := self._cached(self._streams, loop.name, self._open)) is None:
            return None
        from tickwork.services.audio.streams import Looped  # `_open` has imported it, on a thread

        return Looped(stream, loop)

    def hold(self, loops: Iterable[Loop]) -> None:
        """Keep the streams of just these, until the next call."""
        old, self._looping = self._looping, {loop.name for loop in loops}
        self._streams.exchange(old, self._looping)
        self._streams.trim(STREAM_BYTES_MAX)
        for name in sorted(self._looping - old):
            self._cached(self._streams, name, self._open)

    def follow(self, changes: Changes | None) -> None:
        """Keep the sounds that the scenes name, and decode those before any others."""
        if (stack := stack_after(changes, self._stack)) is not self._stack:
            old, self._kept = self._kept, set(stack.wanted("sounds", self._paths))
            self._sounds.exchange(old, self._kept)
            self._sounds.trim(CACHE_BYTES_MAX)
            self._stack = stack
            new = sorted(self._kept - old - self._sounds.values.keys())
            self._foreseen = deque(dict.fromkeys([*new, *self._foreseen]))

    @property
    def is_preloading(self) -> bool:
        may = self._foreseen and (self._allowance_bytes > 0 or self._foreseen[0] in self._kept)
        return bool(self._preloading or may)

    def preload(self) -> None:
        """One short step towards having the short sounds decoded before they are played."""
        if self._preloading:
            name, decoding = self._preloading
            if not decoding.done():
                return
            self._preloading = None
            if sound := decoding.result():
                self._sounds.put(name, sound, sound.samples.nbytes)
                self._allowance_bytes -= sound.samples.nbytes
        if self.is_preloading and (name := self._foreseen.popleft()) not in self._sounds.values:
            data, path = self._fetch(name)
            self._allowance_bytes -= max(len(data), _FILE_BYTES_MIN)
            self._preloading = name, self._pool.submit(_decode_if_short, data, path)

    def _cached(
        self, cache: Cache[str, T], name: str, load: Callable[[bytes, str], tuple[T, int]]
    ) -> T | None:
        if name not in cache.values and (name, id(cache)) not in self._unplayable:
            try:
                cache.put(name, *load(*self._fetch(name)))
            except ContentError as error:
                self._notices.say(str(error))
                if len(self._unplayable) < UNPLAYABLE_NAMES_MAX:
                    self._unplayable.add((name, id(cache)))
        return cache.use(name)

    def _fetch(self, name: str) -> tuple[bytes, str]:
        if name not in self._paths:
            remedy = suggest(name, self._paths)
            raise ContentError(f"sounds/: there is no sound named {name!r}. {remedy}")
        path = self._paths[name]
        self.meanwhile()
        return self._host.ask(ReadFile(self._files[path])), path

    def _decode(self, data: bytes, path: str) -> tuple["Sound", int]:
        sound = self._finish(self._pool.submit(_decode_whole, data, path))
        return sound, sound.samples.nbytes

    def _open(self, data: bytes, path: str) -> tuple["Stream", int]:
        def opened() -> "Stream":
            from tickwork.content.sounds import read_header
            from tickwork.services.audio.streams import Stream

            header = read_header(data, path)
            return Stream(data, header, self._pieces_pool, self._finish, self._notices)

        stream = self._finish(self._pool.submit(opened))
        return stream, stream.size_bytes_max

    def _finish(self, decoding: Future[T]) -> T:
        # A long file takes one call of over a second, which must not pass for a hang.
        while not decoding.done() and wait([decoding], _WAIT_S).not_done:
            self._host.beat()
            self.meanwhile()
        return decoding.result()


def _decode_whole(data: bytes, path: str) -> "Sound":
    # Slow to import, and a game of tones never needs it.
    from tickwork.content.sounds import decode_sound

    return decode_sound(data, path)


def _decode_if_short(data: bytes, path: str) -> "Sound | None":
    from tickwork.content.sounds import read_header

    try:
        header = read_header(data, path)
        is_short = header.frames <= _PRELOAD_SECONDS_MAX * header.rate_hz
        return _decode_whole(data, path) if is_short else None
    except ContentError:
        return None  # it is reported if it is ever played
