"""The hours: mist at dawn, birds by day, and fireflies and an owl by night."""

from creatures import Soaring
from places import FIRE, GLADE, MEADOW, WOOD, distance, on_ground
from walker import Party

import tickwork as tw

rules = tw.Plugin()
FIRST_HOUR, DAY_SECONDS = 15.5, 24 * 60
SWARMS = (
    (FIRE[0] - 6, FIRE[1] - 2),
    (FIRE[0] + 6, FIRE[1] - 6),
    (-14, 4),
    (-30, 26),
    MEADOW,
    GLADE,
)
CALLS_PER_SECOND = 0.35


class Fireflies(tw.Component):
    pass


class Ambience(tw.State):
    crickets: tw.Entity | None = None
    is_night: bool = False


def near(hour: float, peak: float, hours: float) -> float:
    """1 at the peak, and 0 from that many hours before or after it."""
    return max(0.0, 1 - abs((hour - peak + 12) % 24 - 12) / hours)


def darkness(hour: float) -> float:
    return min(1.0, near(hour, 0, 6.2) * 8)


@rules.start
def open_sky(world: tw.World, party: Party, ambience: Ambience) -> None:
    party.sky = world.spawn(
        tw.Sky(FIRST_HOUR, DAY_SECONDS, moon_phase=0.467, clouds=0.25, yaw=1.9),
        tw.Fog(color="#fff4e0"),
        tw.Wind(yaw=2.2),
        tw.Exposure(bloom=0.05, saturation=1.05, vignette=0.2),
    )
    for number, place in enumerate(SWARMS):
        model = tw.Model("fireflies", casts_shadow=False, hidden=True)
        drift = tw.Pose("drift", time=number * 1.7)
        world.spawn(on_ground(world, place, yaw=number), model, drift, Fireflies())
    tw.audio.stream(world, "wind", gain=0.35, bus="effects")
    ambience.crickets = tw.audio.stream(world, "crickets", gain=0, bus="effects")


@rules.system
def stir_the_air(party: Party) -> None:
    """Mist lies on the lake from dusk until morning, and lingers under the trees."""
    hour, fog = party.sky[tw.Sky].hour, party.sky[tw.Fog]
    dawn = near(hour, 6.5, 4)
    mist = max(dawn, 0.75 * darkness(hour))
    wooded = tw.math.clamp((65 - distance(party.camera[tw.Transform], WOOD)) / 35, 0, 1)
    fog.density = 0.0003 + 0.0035 * mist + wooded * (0.002 + 0.006 * dawn)
    fog.height = tw.math.lerp(tw.math.lerp(80, 5, min(1.0, mist * 1.4)), 22, wooded)
    party.sky[tw.Wind].strength = 0.08 + 0.5 * near(hour, 17, 9.5)
    party.sky[tw.Exposure].stops = 0.3 * wooded + 0.15 * darkness(hour)


@rules.system
def greet_the_night(world: tw.World, party: Party, ambience: Ambience) -> None:
    dark = darkness(party.sky[tw.Sky].hour)
    if ambience.crickets and ambience.is_night != (dark > 0.5):
        ambience.is_night = dark > 0.5
        tw.audio.adjust(ambience.crickets, gain=float(ambience.is_night), fade=6)
        for _, model in world.each(Fireflies, tw.Model):
            model.hidden = not ambience.is_night
        for _, model in world.each(Soaring, tw.Model):
            model.hidden = ambience.is_night


@rules.system
def call_from_the_trees(world: tw.World, party: Party, ambience: Ambience) -> None:
    random = world.stream("calls")
    if random.chance(CALLS_PER_SECOND * world.dt / (5 if ambience.is_night else 1)):
        name = "owl" if ambience.is_night else random.choice(("thrush", "finch", "tit"))
        ear = party.camera[tw.Transform]
        perch = ear.x + random.uniform(-35, 35), ear.y + 8, ear.z + random.uniform(-35, 35)
        tw.audio.play(world, name, pitch=random.uniform(0.94, 1.06), at=perch, reach=70)
