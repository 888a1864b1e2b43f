"""Turns the generator's events into obstacles, enemies and backdrops, and keeps the run going."""

import design
import enemies
import sky
from design import HEIGHT, SCROLL_SPEED, WIDTH
from ships import Crew, Ship, launch
from things import Run, Thing, spawn_power

import tickwork as tw

rules = tw.Plugin()
TILE = 64
TILED = ("obstacles/wall", "obstacles/crate", "obstacles/energy")


def source_of(
    world: tw.World, course: str, stage: int
) -> tw.worldgen.Level | tw.worldgen.Frame | None:
    """None for endless mode, or for a mod that has gone since the game was saved."""
    library, (kind, _, uuid) = tw.worldgen.library(world), course.partition(":")
    if course == "campaign":
        return library.level(design.CAMPAIGN[stage])
    if kind == "level":
        return library.level(uuid)
    return library.frame(uuid) if kind == "frame" else None


def begin(world: tw.World, run: Run, crew: Crew, course: str, stage: int) -> None:
    source = source_of(world, course, stage)
    run.course, run.stage = course if source else "endless", stage
    run.title = source.name if source else "Endless"
    if isinstance(source, tw.worldgen.Frame):
        run.generator = tw.worldgen.start(world, frames=[source])
    else:
        run.generator = tw.worldgen.start(world, source)
    run.news = run.title, 0
    crew.waiting = list(range(crew.players, 2))
    for player in range(crew.players):
        launch(world, run, player)


@rules.system(phase="begin")
def unfold(world: tw.World, run: Run, crew: Crew) -> None:
    run.ticks += 1
    for event in tw.worldgen.events(world):
        match event:
            case tw.worldgen.FrameStart():
                _frame(world, run, event)
            case tw.worldgen.Obstacle():
                _obstacle(world, event)
            case tw.worldgen.Enemy():
                _enemy(world, run, event)
            case tw.worldgen.LevelEnd():
                # The last frame flies out of sight first, unless it had a boss.
                run.finish_x = event.x + (0 if run.boss_health_max else WIDTH)
    _direct(world, run, crew)


def _frame(world: tw.World, run: Run, frame: tw.worldgen.FrameStart) -> None:
    if not run.boss:
        run.boss_health_max = 0
    # The generator's difficulty has a ceiling. The count of frames takes the pace past it.
    difficulty = frame.generator[tw.WorldGen].difficulty
    run.pace = min(2.5, 0.85 + 0.04 * difficulty + 0.006 * frame.number)
    layers = [sky.layer_for(layer) for layer in frame.background]
    if layers:  # or else the last frame's stay
        sky.show(world, layers, (frame.screen_x - WIDTH) / SCROLL_SPEED if frame.number else 0)


def _stand_in(obstacle: tw.worldgen.Obstacle) -> tuple[str, int]:
    """An image that suits its type and shape, and that image's size."""
    short, long = sorted((obstacle.width, obstacle.height))
    if obstacle.type == "hazard":
        return "obstacles/energy", 16
    if obstacle.type == "decoration":
        return "obstacles/beacon", 9
    if long > 1.5 * short or long > 256:
        return "obstacles/crate" if obstacle.health else "obstacles/wall", 16
    if not obstacle.health:
        return "obstacles/boulder", 34
    return ("obstacles/rock", 22) if long > 56 else ("obstacles/pebble", 12)


def _obstacle(world: tw.World, obstacle: tw.worldgen.Obstacle) -> None:
    width, height, kind = obstacle.width, obstacle.height, obstacle.type
    image, (pixels_x, pixels_y) = obstacle.image, obstacle.image_size
    if not image:
        image, pixels_x = _stand_in(obstacle)
        pixels_y = pixels_x
    thing = Thing(kind, width / 2, height / 2, damage=obstacle.damage, health=obstacle.health)
    thing.touches = obstacle.collides and kind != "decoration"
    thing.stops_bolts = thing.touches and (kind != "hazard" or obstacle.health > 0)
    thing.points = min(obstacle.health, 100)
    repeats = [max(1, round(side / TILE)) if image in TILED else 1 for side in (width, height)]
    style = tw.Style(stretch_x=width / pixels_x, stretch_y=height / pixels_y, shader="thing")
    style.params = (repeats[0], repeats[1], 2 if image == "obstacles/energy" else 0, -1)
    thing.x = obstacle.screen_x + width / 2 + thing.vx * world.dt  # `move` first sees it next tick
    pos = tw.Pos(thing.x, obstacle.y + height / 2)
    world.spawn(thing, pos, tw.Sprite(image, layer=1 if thing.touches else 0), style)


def _enemy(world: tw.World, run: Run, enemy: tw.worldgen.Enemy) -> None:
    tag = enemy.tag.lower()
    kind, y = design.ALIASES.get(tag, tag), tw.math.clamp(enemy.y, 50, HEIGHT - 50)
    if kind in design.POWERS:
        spawn_power(world, kind, enemy.screen_x, y)
        return
    # A boss holds the scroll, so it must come soon, and from where it can be shot.
    x = tw.math.clamp(enemy.screen_x, WIDTH, 1.5 * WIDTH) if kind == "boss" else enemy.screen_x
    enemies.hatch(world, run, kind if kind in design.BREEDS else "drone", x, y)
    if kind == "boss":
        run.news = "Warning: a dreadnought", run.ticks
        enemy.generator[tw.WorldGen].speed = 0
        world.play("alarm")
        play_music(world, "boss")


def play_music(world: tw.World, name: str) -> None:
    with tw.scenes.seeing_all(world):
        for loop, _ in world.each(tw.Entity, tw.SoundLoop):
            tw.audio.stop(loop, fade=0.6)
    tw.audio.stream(world, f"music/{name}", fade=0.8)


def _direct(world: tw.World, run: Run, crew: Crew) -> None:
    for wreck in world.events("wrecked"):
        _replace_ship(world, run, crew, wreck["player"])
    if tw.net.is_online(world):
        _ground_the_absent(world, run, crew)
    for player in list(crew.waiting):
        if run.spares > 0 and world.input[player].pressed("fire"):
            crew.players = 2
            crew.waiting.remove(player)
            _replace_ship(world, run, crew, player)
    if run.boss and not run.boss.alive:
        run.boss, run.generator[tw.WorldGen].speed = None, SCROLL_SPEED
        play_music(world, "flight")
    at_end = run.finish_x is not None and run.generator[tw.WorldGen].scroll >= run.finish_x
    if at_end and not run.boss:
        tw.scenes.push(world, "cleared")
    elif world.input[0].pressed("pause") or world.input[1].pressed("pause"):
        tw.scenes.push(world, "pause")


def _ground_the_absent(world: tw.World, run: Run, crew: Crew) -> None:
    """The ship of one who has left becomes a spare. They take it again by firing."""
    present = tw.net.players(world)
    for entity, ship in world.each(tw.Entity, Ship):
        if ship.player not in present:
            entity.destroy()
            run.spares += 1
            crew.waiting.append(ship.player)


def _replace_ship(world: tw.World, run: Run, crew: Crew, player: int) -> None:
    if run.spares > 0:
        run.spares -= 1
        launch(world, run, player)
        return
    crew.waiting.append(player)
    if len(crew.waiting) == 2:
        tw.scenes.push(world, "over")
