"""Five fixed views of the valley, each at its own hour."""

from typing import NamedTuple

from walker import FOV, PITCH, Party

import tickwork as tw

rules = tw.Plugin()


class Viewpoint(NamedTuple):
    name: str
    eye: tuple[float, float, float]
    target: tuple[float, float, float]
    fov: float
    hour: float
    # Nothing grows within this many metres of the eye.
    clearing: float = 1.0


VIEWPOINTS = (
    Viewpoint("lake", (2.6, 1.5, -25.9), (-178, 13, -180), 0.83, 7.4),
    Viewpoint("forest", (78.9, 8.5, 46.2), (70, 10.3, 20), 0.85, 8.0, 1),
    Viewpoint("overlook", (-500, 104, -345), (0, 24, -110), 0.85, 16.4, 14),
    Viewpoint("meadow", (-37, 6.3, 40.5), (-108, 15, 150), 0.85, 16.72),
    Viewpoint("camp", (2.4, 3.3, -11), (-1.2, 2.7, -30), 0.85, 18.38),
)
NAMES = [view.name for view in VIEWPOINTS]


class Visit(tw.Order):
    """Look from the viewpoint of that name. With none, go back to the walker."""

    viewpoint: str = ""


class Tour(tw.State):
    viewpoint: str = ""
    # What to go back to.
    hour: float = 0.0
    day_seconds: float = 0.0
    yaw: float = 0.0


@rules.order
def visit(order: Visit, world: tw.World, tour: Tour, party: Party) -> None:
    if order.viewpoint not in ("", *NAMES):
        raise tw.Refusal(f"the viewpoints are {', '.join(NAMES)}")
    sky, eye = party.sky[tw.Sky], party.camera[tw.Transform]
    orbit, lens = party.camera[tw.Orbit], party.camera[tw.Camera3D]
    if not tour.viewpoint:
        tour.hour, tour.day_seconds, tour.yaw = sky.hour, sky.day_seconds, eye.yaw
    tour.viewpoint = order.viewpoint
    if order.viewpoint:
        view = VIEWPOINTS[NAMES.index(order.viewpoint)]
        sky.hour, sky.day_seconds = view.hour, 0
        orbit.target, lens.fov = None, view.fov
        tw.teleport(party.camera, *view.eye)
        tw.spatial.look_at(eye, view.target)
    else:
        sky.hour, sky.day_seconds = tour.hour, tour.day_seconds
        orbit.target, lens.fov, eye.yaw, eye.pitch = party.walker, FOV, tour.yaw, PITCH
        tw.teleport(party.camera, eye.x, eye.y, eye.z)  # a cut, and not a flight


@rules.system(phase="begin")
def take_the_tour(world: tw.World, tour: Tour, party: Party) -> None:
    keys = world.input[0]
    if keys.pressed("view"):
        stops = ["", *NAMES, ""]
        visit(Visit(stops[stops.index(tour.viewpoint) + 1]), world, tour, party)
    elif tour.viewpoint and (keys.axis("right") or keys.axis("back")):
        visit(Visit(), world, tour, party)
