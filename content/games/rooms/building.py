"""From a world file, in metres with y up, to a room, in pixels with y down."""

from typing import Any

from rules import METRE, Exit, Guard, Hero, Velocity, Wall
from schema import LUDUS

import tickwork as tw

building = tw.Plugin()
building.world_schema(LUDUS)

Fields = dict[str, Any]
SPRITES = {"player": "hero", "guard": "guard"}
# Each room's floor: its image, how many metres that covers, and its tint.
FLOORS = {"first-room": ("grass", 2, "white"), "second-room": ("floor", 1, "#ffe4f0")}


class View(tw.Component):
    """For scenes/play.lua: the authored shot, which must all be seen, and the room's edges."""

    x: float
    y: float
    width: float
    height: float
    left: float
    top: float
    right: float
    bottom: float


def place(fields: Fields) -> tw.Pos:
    return tw.Pos(fields["x"] * METRE, -fields["y"] * METRE)


def halves(fields: Fields) -> tuple[float, float]:
    return fields["half_x"] * METRE, fields["half_y"] * METRE


def figure(transform: Fields, image: str, layer: int) -> list[tw.Component]:
    sprite = tw.Sprite(image, scale=2, angle=-transform["rotation"], layer=layer)
    stretch = tw.Style(stretch_x=transform["scale_x"], stretch_y=transform["scale_y"])
    return [place(transform), sprite, stretch]


def tiled(image: str, width: float, height: float, metres: int = 1) -> tuple[tw.Sprite, tw.Style]:
    across, down = width / (metres * METRE), height / (metres * METRE)
    style = tw.Style(stretch_x=across, stretch_y=down, shader="tiled", params=(across, down, 0, 0))
    return tw.Sprite(image, scale=2), style


@building.prepare_level
def sow(level: tw.levels.Level) -> tw.scatter.Placements | None:
    """Before the room is entered, so that a recipe that fails leaves the old room as it is."""
    document = level.document
    if document.schema != LUDUS.name:
        raise tw.Refusal(f'it is not a room. Give it "schema": "{LUDUS.name}".')
    if (recipe := tw.scatter.recipe_of(document)) is None:
        return None
    keep_outs = []
    for record in document.entities:
        parts = record.components
        if at := parts.get("transform") or parts.get("collision"):
            box = parts.get("exit") or parts.get("collision") or {"half_x": 0, "half_y": 0}
            x, y, half_x, half_y = at["x"], at["y"], box["half_x"], box["half_y"]
            keep_outs.append((x - half_x, y - half_y, x + half_x, y + half_y))
    return tw.scatter.generate(recipe, document.one("settings")["id"], level.seed, keep_outs)


@building.enter_level
def build(world: tw.World, level: tw.levels.Level, sown: tw.scatter.Placements | None) -> None:
    if sown is not None:
        tw.scatter.place(world, sown, scale=METRE, flip_y=True, layer=-1)
    lay_out(world, level.document.one("settings"))
    for record in level.document.entities:
        entity = tw.levels.entity(world, record.id)
        assert entity is not None
        for component in dress(world, record.components):
            entity.add(component)


def lay_out(world: tw.World, room: Fields) -> None:
    left, right = room["min_x"] * METRE, room["max_x"] * METRE
    top, bottom = -room["max_y"] * METRE, -room["min_y"] * METRE
    x, y, width, height = (left + right) / 2, (top + bottom) / 2, right - left, bottom - top
    image, metres, tint = FLOORS.get(room["id"], ("floor", 1, "white"))
    floor, style = tiled(image, width, height, metres)
    floor.color, floor.layer = tint, -3
    world.spawn(tw.Pos(x, y), floor, style)
    for across, down in (-1, 0), (1, 0), (0, -1), (0, 1):  # unseen copies of the room hem it in
        world.spawn(tw.Pos(x + across * width, y + down * height), Wall(width / 2, height / 2))
    eye_x, eye_y = room["camera_x"] * METRE, -room["camera_y"] * METRE
    shot = eye_x, eye_y, 2 * max(eye_x - left, right - eye_x), room["vertical_extent"] * METRE
    world.spawn(tw.Pos(eye_x, eye_y), tw.Camera(), View(*shot, left, top, right, bottom))


def dress(world: tw.World, parts: dict[str, Fields]) -> list[tw.Component]:
    """What an entity of the file plays with."""
    if player := parts.get("player"):
        hero = Hero(player["speed"] * METRE, player["health"], player["health"])
        return [hero, Velocity(), *figure(parts["transform"], SPRITES[player["sprite"]], 1)]
    if enemy := parts.get("enemy"):
        target = tw.levels.entity(world, enemy["target"])
        guard = Guard(target, enemy["speed"] * METRE, enemy["health"])
        return [guard, Velocity(), *figure(parts["transform"], SPRITES[enemy["sprite"]], 1)]
    if door := parts.get("exit"):
        half_x, half_y = halves(door)
        glow = tw.Box(2 * half_x, 2 * half_y, "#42db6e60", layer=-1)
        world.spawn(place(parts["transform"]), glow)
        return [
            Exit(half_x, half_y, door["next_level"]),
            *figure(parts["transform"], "door_open", 1),
        ]
    if box := parts.get("collision"):
        at, (half_x, half_y) = place(box), halves(box)
        world.spawn(tw.Pos(at.x, at.y + half_y + 3), tw.Box(2 * half_x, 6, "#00000048", layer=-2))
        return [at, Wall(half_x, half_y), *tiled("wall", 2 * half_x, 2 * half_y)]
    return []
