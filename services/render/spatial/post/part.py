"""From light to the picture."""

from typing import Any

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


class Post(Part):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self._grade = studio.uniform("post", "grade")
        studio.resources["adapted"] = studio.buffer(4, "STORAGE|COPY_SRC")
        self._occlusion, self._bloom = Occlusion(studio), Bloom(studio)
        self._picture: Any = None
        # When the eye last adapted. It is None while there is no picture to adapt from.
        self.adapted_seconds: float | None = None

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
        before, self.adapted_seconds = self.adapted_seconds, sight.seconds
        # A picture that does not follow on, as when the game is paused, shows what the eye comes to.
        passed = sight.seconds - before if before is not None else 0.0
        self._grade["lingering"] = 0.1 ** (passed / _ADAPTING_SECONDS) if passed > 0 else 0.0
        with passes.computing("post", sight.main) as work:
            halo, smallest = self._bloom.record(work, lit, bool(self._grade["bloom"]))
            work.run(_METER, (1,), source=smallest)
            work.run(_DEVELOP, sight.main.size, lit=lit, source=halo, picture=self._picture)
        return self._picture
