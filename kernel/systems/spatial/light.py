"""The sky, the air, lamps, and how the picture of them is exposed."""

from tickwork.kernel.component import Component
from tickwork.kernel.fields import Color, Name, f32


class Sky(Component):
    """With no `image`, it is worked out from the hour. Of several, the lowest id counts."""

    hour: float = 10.0
    # How long a whole day takes. With 0 the hour stands still.
    day_seconds: f32 = 0.0
    # 0 is new, 0.5 full and 1 new again.
    moon_phase: f32 = 0.5
    # The share of the sky that they cover.
    clouds: f32 = 0.3
    # `skies/<image>.hdr`.
    image: Name = ""
    # Turns the image, or the paths of the sun and the moon.
    yaw: f32 = 0.0
    brightness: f32 = 1.0
    # The engine moves these on: the metres that the wind has carried the clouds.
    drift_x: float = 0.0
    drift_z: float = 0.0


class Fog(Component):
    """`density` is the share of light lost in a metre at the height `base`."""

    density: f32 = 0.002
    base: f32 = 0.0
    # The rise in which it thins by a factor of e.
    height: f32 = 40.0
    color: Color = "white"


class Wind(Component):
    """Sways plants and ruffles water. It blows the way that a transform with this `yaw` faces."""

    strength: f32 = 0.5
    yaw: f32 = 0.0


class PointLight(Component):
    """Shines from `height` above this entity's `Transform`, and is gone at `reach`."""

    color: Color = "white"
    intensity: f32 = 1.0
    reach: f32 = 10.0
    height: f32 = 0.0
    flicker: f32 = 0.0


class Exposure(Component):
    """How light becomes the picture. Of several, the lowest id counts."""

    # Each one doubles the brightness.
    stops: f32 = 0.0
    automatic: bool = True
    bloom: f32 = 0.04
    saturation: f32 = 1.0
    vignette: f32 = 0.0


COMPONENTS = (Sky, Fog, Wind, PointLight, Exposure)
