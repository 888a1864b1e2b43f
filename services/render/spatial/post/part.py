"""From light to the picture."""

from math import dist
from typing import Any

from tickwork.messages.viewing import JUMP_METRES
from tickwork.services.render.spatial.part import Part
from tickwork.services.render.spatial.passes import Passes
from tickwork.services.render.spatial.post.bloom import Bloom
from tickwork.services.render.spatial.post.occlusion import Occlusion
from tickwork.services.render.spatial.programs import Kernel
from tickwork.services.render.spatial.sight import Sight
from tickwork.services.render.spatial.studio import Studio

_METER, _DEVELOP = Kernel("post", "meter"), Kernel("post", "develop")
_USUAL = {"stops": 0.0, "automatic": True, "bloom": 0.04, "saturation": 1.0, "vignette": 0.0}
# The eye goes most of the way to a new brightness in this many seconds.
_ADAPTING_SECONDS = 0.6
_STOPS_MAX = 16.0
_JUMP_HOURS = 0.5


class Post(Part):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self._grade = studio.uniform("post", "grade")
        studio.resources["adapted"] = studio.buffer(4, "STORAGE|COPY_SRC")
        self._occlusion, self._bloom = Occlusion(studio), Bloom(studio)
        self._picture: Any = None
        # What the eye last adapted to.
        self._seen: Sight | None = None

    def update(self, sight: Sight) -> None:
        size, grade = sight.main.size, self._grade
        if self._picture is None or self._picture.texture.size[:2] != size:
            self._picture = self.studio.texture(size, "rgba8unorm")
        self._occlusion.update(sight)
        self._bloom.fit(size)
        wanted = sight.first("Exposure") or _USUAL
        grade["gain"] = 2 ** min(max(wanted["stops"], -_STOPS_MAX), _STOPS_MAX)
        grade["automatic"] = wanted["automatic"]
        grade["bloom"] = min(max(wanted["bloom"], 0.0), 1.0) * self.studio.quality.bloom
        grade["saturation"] = min(max(wanted["saturation"], 0.0), 4.0)
        grade["vignette"] = min(max(wanted["vignette"], 0.0), 1.0)

    def occlude(self, passes: Passes, sight: Sight) -> None:
        self._occlusion.record(passes, sight)

    def finish(self, passes: Passes, sight: Sight, lit: Any) -> Any:
        """The picture, in sRGB bytes."""
        before, self._seen = self._seen, sight
        self._grade["lingering"] = 0.0
        if before is not None and _follows_on(before, sight):
            self._grade["lingering"] = 0.1 ** ((sight.seconds - before.seconds) / _ADAPTING_SECONDS)
        with passes.computing("post", sight.main) as work:
            halo, smallest = self._bloom.record(work, lit, bool(self._grade["bloom"]))
            work.run(_METER, (1,), source=smallest)
            work.run(_DEVELOP, sight.main.size, lit=lit, source=halo, picture=self._picture)
        return self._picture


def _follows_on(before: Sight, now: Sight) -> bool:
    """Not in a pause, nor after a cut in place or hour: those show what the eye comes to."""
    old, new = before.camera, now.camera
    ticks = max(now.moment.tick - before.moment.tick, 1)
    return (
        now.seconds > before.seconds
        and new.entity == old.entity
        and new.entity not in now.moment.teleported_since(before.moment.tick)
        and dist(old.eye, new.eye) <= JUMP_METRES * ticks
        and abs((_hour(now) - _hour(before) + 12) % 24 - 12) <= _JUMP_HOURS
    )


def _hour(sight: Sight) -> float:
    sky = sight.first("Sky")
    return float(sky["hour"]) if sky else 0.0
