"""The game's sounds, fetched from the host at first use and kept decoded."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from tickwork.content.assets import asset_paths
from tickwork.messages.errors import ContentError, suggest
from tickwork.messages.notices import Notices
from tickwork.messages.protocol import HEARTBEAT_S, ReadFile
from tickwork.messages.service import Host
from tickwork.services.audio.cues import Cue
from tickwork.services.audio.sources import Resampled, Source, Tone

if TYPE_CHECKING:
    from tickwork.content.sounds import Sound

# Past this, the sound played longest ago is dropped, and decoded again if it is wanted.
CACHE_BYTES_MAX = 256 * 2**20
UNPLAYABLE_NAMES_MAX = 4096


class Bank:
    def __init__(self, files: Mapping[str, str], host: Host, notices: Notices) -> None:
        self._files = files
        self._paths = asset_paths(files, "sounds")
        self._host = host
        self._notices = notices
        self._cache: dict[str, Sound] = {}
        self._unplayable: set[str] = set()

    def source(self, cue: Cue) -> Source | None:
        """The signal for `cue`, or None if its file is missing or broken, which is said once."""
        if not cue.name:
            return Tone(cue.hertz * cue.pitch, cue.seconds)
        if cue.name in self._unplayable:
            return None
        try:
            sound = self._cache.pop(cue.name, None) or self._load(cue.name)
        except ContentError as error:
            self._notices.say(str(error))
            if len(self._unplayable) < UNPLAYABLE_NAMES_MAX:
                self._unplayable.add(cue.name)
            return None
        self._cache[cue.name] = sound
        return Resampled(sound.samples, sound.rate_hz, cue.pitch)

    def _load(self, name: str) -> "Sound":
        if name not in self._paths:
            remedy = suggest(name, self._paths)
            raise ContentError(f"sounds/: there is no sound named {name!r}. {remedy}")
        path = self._paths[name]
        sound = self._decode(self._host.ask(ReadFile(self._files[path])), path)
        room = CACHE_BYTES_MAX - sound.samples.nbytes
        while self._cache and sum(kept.samples.nbytes for kept in self._cache.values()) > room:
            del self._cache[next(iter(self._cache))]
        return sound

    def _decode(self, data: bytes, path: str) -> "Sound":
        # Slow to import, and a game of tones never needs them.
        from concurrent.futures import ThreadPoolExecutor, wait

        from tickwork.content.sounds import decode_sound

        # A long file takes one call of over a second, which must not pass for a hang.
        with ThreadPoolExecutor(1) as pool:
            decoding = pool.submit(decode_sound, data, path)
            while wait([decoding], HEARTBEAT_S / 2).not_done:
                self._host.beat()
        return decoding.result()
