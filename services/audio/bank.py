"""The game's sounds, fetched from the host at first use and kept decoded."""

from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import TYPE_CHECKING, TypeVar

from tickwork.content.assets import asset_paths
from tickwork.messages.errors import ContentError, suggest
from tickwork.messages.notices import Notices
from tickwork.messages.protocol import HEARTBEAT_S, ReadFile
from tickwork.messages.service import Host
from tickwork.services.audio.cues import Cue, Loop
from tickwork.services.audio.sources import Resampled, Source, Tone

if TYPE_CHECKING:
    from tickwork.content.sounds import Sound
    from tickwork.services.audio.streams import Stream

T = TypeVar("T")

# Past this, the sound played longest ago is dropped, and decoded again if it is wanted.
CACHE_BYTES_MAX = 256 * 2**20
UNPLAYABLE_NAMES_MAX = 4096
# Likewise for the files of streams, which are kept as they are stored.
STREAMS_KEPT = 32


class Bank:
    def __init__(self, files: Mapping[str, str], host: Host, notices: Notices) -> None:
        self._files = files
        self._paths = asset_paths(files, "sounds")
        self._host = host
        self._notices = notices
        self._cache: dict[str, Sound] = {}
        self._streams: dict[str, Stream] = {}
        # With the cache that each was meant for: a file too long to decode whole can still stream.
        self._unplayable: set[tuple[str, int]] = set()
        self._pool = ThreadPoolExecutor(1)

    def source(self, cue: Cue) -> Source | None:
        """The signal for `cue`, or None if its file is missing or broken, which is said once."""
        if not cue.name:
            return Tone(cue.hertz * cue.pitch, cue.seconds)
        sound = self._cached(self._cache, cue.name, self._decode)
        return Resampled(sound.samples, sound.rate_hz, cue.pitch) if sound else None

    def looped(self, loop: Loop) -> Source | None:
        from tickwork.services.audio.streams import Looped

        stream = self._cached(self._streams, loop.name, self._open)
        return Looped(stream, loop) if stream else None

    def _cached(self, cache: dict[str, T], name: str, load: Callable[[bytes, str], T]) -> T | None:
        if (name, id(cache)) in self._unplayable:
            return None
        try:
            cache[name] = cache.pop(name, None) or load(*self._fetch(name))
        except ContentError as error:
            self._notices.say(str(error))
            if len(self._unplayable) < UNPLAYABLE_NAMES_MAX:
                self._unplayable.add((name, id(cache)))
        return cache.get(name)

    def _fetch(self, name: str) -> tuple[bytes, str]:
        if name not in self._paths:
            remedy = suggest(name, self._paths)
            raise ContentError(f"sounds/: there is no sound named {name!r}. {remedy}")
        path = self._paths[name]
        return self._host.ask(ReadFile(self._files[path])), path

    def _decode(self, data: bytes, path: str) -> "Sound":
        # Slow to import, and a game of tones never needs it.
        from tickwork.content.sounds import decode_sound

        sound = self._finish(self._pool.submit(decode_sound, data, path))
        room = CACHE_BYTES_MAX - sound.samples.nbytes
        while self._cache and sum(kept.samples.nbytes for kept in self._cache.values()) > room:
            del self._cache[next(iter(self._cache))]
        return sound

    def _open(self, data: bytes, path: str) -> "Stream":
        from tickwork.content.sounds import read_header
        from tickwork.services.audio.streams import Stream

        header = self._finish(self._pool.submit(read_header, data, path))
        if len(self._streams) == STREAMS_KEPT:
            del self._streams[next(iter(self._streams))]
        return Stream(data, header, self._pool, self._finish, self._notices)

    def _finish(self, decoding: Future[T]) -> T:
        # A long file takes one call of over a second, which must not pass for a hang.
        while not decoding.done() and wait([decoding], HEARTBEAT_S / 2).not_done:
            self._host.beat()
        return decoding.result()
