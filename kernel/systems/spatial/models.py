"""The components that draw a model at an entity's `Transform`."""

from tickwork.kernel.component import Component
from tickwork.kernel.fields import Color, Name, f32

# Its data has `entity` and `clip`.
POSE_END_EVENT = "pose_end"


class Model(Component):
    """`models/<name>`, or a shape such as "tw:box". `color` tints it."""

    name: Name
    color: Color = "white"
    # Along its own axes, on top of the transform's scale.
    stretch: tuple[f32, f32, f32] = (1.0, 1.0, 1.0)
    # In place of its materials' own, unless negative.
    metallic: f32 = -1.0
    roughness: f32 = -1.0
    # How much of its colour it gives out as light.
    glow: f32 = 0.0
    casts_shadow: bool = True
    hidden: bool = False


class Outline(Component):
    """A rim around this entity's `Model`, `width` metres wide."""

    color: Color = "white"
    width: f32 = 0.02


class Pose(Component):
    """Plays one of the model's animations. Setting `clip` fades to it over `fade` seconds."""

    clip: Name = ""
    speed: f32 = 1.0
    loops: bool = True
    fade: f32 = 0.2
    # A second clip, kept in step with the first, and its share of the two.
    mix: Name = ""
    mix_share: f32 = 0.0
    # Set it to play `clip` again from its start.
    restart: bool = False
    # Kept by the engine: whether a clip that does not loop has ended, the clip that plays, and
    # the seconds into it.
    finished: bool = False
    playing: Name = ""
    playing_loops: bool = True
    time: float = 0.0
    # The clip that is fading out, and its share of the whole.
    fading: Name = ""
    fading_time: float = 0.0
    fading_loops: bool = True
    fading_share: f32 = 0.0


class Morph(Component):
    """Added to the weights of the model's first eight morph targets."""

    weights: tuple[f32, f32, f32, f32, f32, f32, f32, f32] = (0.0,) * 8


COMPONENTS = (Model, Outline, Pose, Morph)
