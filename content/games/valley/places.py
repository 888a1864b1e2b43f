"""Where things are: an x and a z in metres. The lake is at a height of 0, and east is -z."""

import tickwork as tw

Place = tuple[float, float]

FIRE = (0.0, -18.0)
TENT = (5.2, -19.8)
JETTY = (-5.0, -23.5)
START = (-3.0, -6.0)
MEADOW = (-52.0, 48.0)
WOOD = (84.0, 42.0)
GLADE = (74.0, 36.0)
ISLAND = (-56.0, -165.0)


def distance(at: tw.Transform, place: Place) -> float:
    return float(tw.math.hypot(place[0] - at.x, place[1] - at.z))


def bearing(at: tw.Transform, place: Place) -> float:
    """The yaw that faces the place."""
    return float(tw.math.atan2(place[0] - at.x, place[1] - at.z))


def on_ground(world: tw.World, place: Place, above: float = 0, **pose: float) -> tw.Transform:
    x, z = place
    return tw.Transform(x, tw.spatial.ground_height(world, x, z) + above, z, **pose)
