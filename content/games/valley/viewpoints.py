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
    Viewpoint("lake", (66, 1.5, -84), (-200, 28, -230), 0.9, 7.2),
    Viewpoint("forest", (90, 9.3, 46), (70, 7.8, 24), 0.9, 8.3, 2),
    Viewpoint("overlook", (420, 90, -20), (-60, 10, -240), 0.8, 16.3, 14),
    Viewpoint("meadow", (-30, 6.4, 28), (-130, 24, 130), 0.85, 16.9),
    Viewpoint("camp", (2.5, 2.7, -10.5), (-3, 3.4, -30), 0.9, 18.7),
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
