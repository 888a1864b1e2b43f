"""Follows the world's sky, and bakes its light again when that is stale."""

from math import tau
from typing import Any, NamedTuple

import numpy as np

from tickwork.messages import heavens
from tickwork.services.render.spatial.light.panoramas import Held, Panoramas
from tickwork.services.render.spatial.light.textures import fitted
from tickwork.services.render.spatial.passes import Computing
from tickwork.services.render.spatial.programs import Kernel
from tickwork.services.render.spatial.sight import Sight
from tickwork.services.render.spatial.studio import Studio
from tickwork.services.render.spatial.views import View

_USUAL = {"hour": 10.0, "moon_phase": 0.5, "clouds": 0.0, "yaw": 0.0, "brightness": 1.0}
_USUAL |= {"drift_x": 0.0, "drift_z": 0.0}
# Above the air. A real moon is 400,000 times dimmer than the sun, which no game could be played by.
_SUN, _MOON = 1.3, 0.05
# By the sine of the sun's height: the stops by which its light is raised, and the sky's `fill`.
_TWILIGHT = (-0.24, -0.16, -0.1, -0.05, 0.0, 0.1, 0.35), (9.5, 8.8, 6.4, 3.8, 1.9, 0.9, 0.0)
_FILL = (-0.2, -0.1, 0.0, 0.35), (3.0, 2.0, 1.7, 1.15)
# The sines of the sun's height at which the moon takes over, and at which it has all its strength.
_MOONRISE, _NIGHT = -0.07, -0.15
_BRIGHTNESS_MAX = 1000.0
# As in shared/sky.wgsl.
_WEATHER_METRES, _BLURS = 16000.0, 5
_USUAL_SIZE = 128
_TABLES = {"air_clearness": (128, 32), "air_bounces": (64, 8), "brdf_table": (32, 32)}
_SEE_CLOUDS = Kernel("light", "see_clouds")


class _Look(NamedTuple):
    """All that the baked light depends on. What moves is rounded, so that it is seldom stale."""

    size: int
    image: Held | None
    yaw: float
    brightness: float
    hour: float = 0.0
    moon_phase: float = 0.0
    clouds: float = 0.0
    drift: tuple[float, ...] = (0.0, 0.0)


class Sky:
    def __init__(self, studio: Studio) -> None:
        self._studio, self._record = studio, studio.uniform("shared", "heavens")
        self._panoramas = Panoramas(studio)
        studio.resources["daylight"] = studio.buffer(48, "STORAGE|UNIFORM")
        for name, size in _TABLES.items():
            self._fit(name, *size)
        self._fit("clouds_seen", 1, 1)
        self._fit("cloud_noise", 4, 4, 4, dimension="3d")
        self._no_image = self._fit("panorama", 1, 1)
        self._look = _Look(0, None, 0.0, 0.0)
        self._light_direction: np.ndarray | None = None
        self._is_stale = True
        # For each table that depends on no world, the texture that was filled.
        self._tables: dict[str, Any] = {}
        self.bake_count = 0

    def update(self, sight: Sight) -> None:
        sky = sight.first("Sky")
        image = self._panoramas.get(sight.moment.names[sky["image"]] if sky else "")
        sky = sky or _USUAL
        drift = sky["drift_x"] % _WEATHER_METRES, sky["drift_z"] % _WEATHER_METRES
        if (look := _look_of(sky, drift, image, self._studio.quality.sky_size)) != self._look:
            self._look, self._is_stale = look, True
            self._describe(look)
        self._record["drift"] = drift
        sight.light_direction = self._light_direction

    def bake(self, work: Computing) -> None:
        if not self._is_stale:
            return
        self._is_stale, look = False, self._look
        self.bake_count += 1
        self._bake_once(work, "bake_brdf", self._studio.resources["brdf_table"])
        sharp = self._fit("sky_sharp", 2 * look.size, 2 * look.size)
        view = self._fit("air_view", 2 * look.size, look.size)
        if look.image:
            _fill(work, "bake_image_dome", sharp, panorama=look.image.lighting)
        else:
            self._bake_tables(work)
            _fill(work, "bake_view", view)
            work.run(Kernel("light", "bake_daylight"), (1,))
            _fill(work, "bake_air_dome", sharp)
        _fill(work, "bake_coarse", self._fit("sky_coarse", 16, 16))
        blurred = self._fit("sky_blurred", look.size, look.size, _BLURS, dimension="2d-array")
        _fill(work, "bake_blurs", blurred)
        if look.image:
            work.run(Kernel("light", "bake_image_daylight"), (1,))

    def see_clouds(self, work: Computing, view: View) -> None:
        if not self._look.clouds:
            view.resources.pop("clouds_seen", None)
            return
        pixels = 2 if self._look.size >= _USUAL_SIZE else 3
        size = [-(-side // pixels) for side in view.size]
        fitted(self._studio, view.resources, "clouds_seen", size)
        work.run(_SEE_CLOUDS, size)

    def _bake_tables(self, work: Computing) -> None:
        self._bake_once(work, "bake_clearness", self._studio.resources["air_clearness"])
        self._bake_once(work, "bake_bounces", self._studio.resources["air_bounces"])
        if self._look.clouds:
            side = (
                self._look.size // 2 if self._look.size > _USUAL_SIZE else min(self._look.size, 64)
            )
            noise = self._fit("cloud_noise", side, side, side, dimension="3d")
            self._bake_once(work, "bake_cloud_noise", noise)

    def _bake_once(self, work: Computing, entry: str, table: Any) -> None:
        if self._tables.get(entry) is not table:
            self._tables[entry] = table
            _fill(work, entry, table)

    def _fit(self, name: str, *size: int, dimension: str = "2d") -> Any:
        return fitted(self._studio, self._studio.resources, name, size, dimension)

    def _describe(self, look: _Look) -> None:
        record = self._record
        record["brightness"], record["yaw"], record["clouds"] = (
            look.brightness,
            look.yaw,
            look.clouds,
        )
        record["effort"], record["has_image"] = look.size / _USUAL_SIZE, bool(look.image)
        record["baked_drift"], record["fill"] = look.drift, 1.0
        self._studio.resources["panorama"] = look.image.shown if look.image else self._no_image
        key, power = _image_key(look.image, look.yaw) if look.image else self._place_bodies(look)
        record["key"], record["key_power"] = key, power * look.brightness
        casts = key[1] > -0.02 and record["key_power"].any()
        self._light_direction = np.array(key) if casts else None

    def _place_bodies(self, look: _Look) -> tuple[heavens.Direction, Any]:
        """Returns the way to whichever lights the ground, and its power."""
        record, sun = self._record, heavens.sun_direction(look.hour, look.yaw)
        moon = heavens.moon_direction(look.hour, look.moon_phase, look.yaw)
        record["sun"], record["moon"], record["pole"] = sun, moon, heavens.pole_direction(look.yaw)
        record["sun_power"] = sun_power = _SUN * 2 ** np.interp(sun[1], *_TWILIGHT)
        record["fill"] = np.interp(sun[1], *_FILL)
        darkness = min(max((sun[1] - _MOONRISE) / (_NIGHT - _MOONRISE), 0.0), 1.0)
        record["moon_power"] = moon_power = (
            _MOON * heavens.moon_fullness(look.moon_phase) * darkness
        )
        return (moon, moon_power) if darkness else (sun, sun_power)


def _look_of(sky: dict[str, Any], drift: tuple[float, ...], image: Held | None, size: int) -> _Look:
    yaw, brightness = sky["yaw"] % tau, min(max(sky["brightness"], 0.0), _BRIGHTNESS_MAX)
    if image:
        return _Look(size, image, yaw, brightness)
    hour, clouds = _rounded(sky["hour"] % 24, 1 / (8 * size)), min(max(sky["clouds"], 0.0), 1.0)
    drift = tuple(_rounded(metres, 512 / size) if clouds else 0.0 for metres in drift)
    return _Look(size, None, yaw, brightness, hour, sky["moon_phase"] % 1, clouds, drift)


def _rounded(value: float, step: float) -> float:
    return round(value / step) * step


def _image_key(image: Held, yaw: float) -> tuple[heavens.Direction, Any]:
    if image.sun is None:
        return (0.0, 1.0, 0.0), 0.0
    return heavens.turned(image.sun.direction.tolist(), yaw), image.sun.light


def _fill(work: Computing, entry: str, target: Any, **resources: Any) -> None:
    work.run(Kernel("light", entry), target.texture.size, **resources)
