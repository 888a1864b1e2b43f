"""The ground's shape, and what covers it."""

from tickwork.kernel.component import Component
from tickwork.kernel.fields import Color, Name, f32, u16, u32


class Terrain(Component):
    """A square of ground, `size` metres a side, around the origin. The lowest id counts."""

    seed: u32 = 0
    size: f32 = 1024.0
    # The lowest ground is near `base`, and the highest about `height` above that.
    height: f32 = 160.0
    base: f32 = 0.0
    # `heights/<heightmap>`, in place of the seed's hills.
    heightmap: Name = ""
    # Along a side. It is rounded up to a power of two, from 16 to 2048.
    cells: u16 = 1024
    # The share of a seed's land that is mountains.
    mountains: f32 = 0.5
    # The width of a valley's floor, which winds along z through the origin. 0 is none.
    valley: f32 = 0.0
    # The land goes under `sea` within `fall` metres of passing the radius `island`, or of
    # coming within `coast` of the square's edge. 0 is no island, and no coast.
    island: f32 = 0.0
    coast: f32 = 0.0
    fall: f32 = 120.0
    sea: f32 = 0.0
    # The metres above and below `sea` that are stretched into beach and shallows.
    strand: f32 = 4.0


class Landform(Component):
    """Reshapes the ground within `radius` of its `Transform`. A later id works on the result.

    With a `length`, it reaches that far the way that it faces.
    """

    radius: f32 = 10.0
    length: f32 = 0.0
    # The metres beyond `radius` over which it fades, and how much its outline wanders.
    edge: f32 = 10.0
    ragged: f32 = 0.5
    # How fully the ground is brought to the transform's y, or to y + `climb` at the far end.
    level: f32 = 0.0
    climb: f32 = 0.0
    # Added after that. A negative one carves.
    rise: f32 = 0.0
    # The name of a `Cover` to paint within `radius`.
    cover: Name = ""


class Cover(Component):
    """What the ground is made of. A later id lies on top, and the first is under everything.

    A world may have eight. With none it has grass, earth, rock, sand and snow.
    """

    name: Name = ""
    # Its average colour, or with an `albedo` what that is multiplied by.
    color: Color = "white"
    # Its grain where there is no image: grass, earth, rock, sand or snow. By default, its name.
    pattern: Name = ""
    # In `images/`. The albedo's alpha is the height of its bumps.
    albedo: Name = ""
    normal: Name = ""
    roughness: f32 = 0.9
    # The metres after which the images repeat.
    tile: f32 = 4.0
    # It lies between these heights, and these slopes in radians from level.
    low: f32 = -1e6
    high: f32 = 1e6
    slope_min: f32 = 0.0
    slope_max: f32 = 1.6
    # If not 0, it lies only under `Water` and up to this many metres above it.
    shore: f32 = 0.0
    # The share of all that which it takes, in patches about `patch` metres wide. With 0 it is
    # only where a `Landform` paints it.
    coverage: f32 = 1.0
    patch: f32 = 20.0
    # How thickly `Grass` grows on it, from 0 to 1.
    grass: f32 = 0.0


class Grass(Component):
    """Blades, wherever the terrain's cover lets them grow. The lowest id counts."""

    height: f32 = 0.45
    # Multiplies the colour of the ground that they grow from.
    color: Color = "white"
    density: f32 = 1.0
    # The share of them that bear a flower.
    flowers: f32 = 0.01


COMPONENTS = (Terrain, Landform, Cover, Grass)
