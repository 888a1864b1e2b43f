"""A side-scroller for one or two, whose levels are made of frames that anyone can add to."""

from collections.abc import Sequence

import design
import enemies
import hud
import pilot
import room
import ships
import sky
import stage
import things
from design import CAMPAIGN, FAINT, GOLD, HEIGHT, INK, SKY, THEME, WIDTH
from ships import Crew
from things import Run

import tickwork as tw

game = tw.Game("shooter", size=(WIDTH, HEIGHT), players=2, background="#090b1a", scene="title")
game.axis("x", keys=[("a", "d"), ("left", "right")], pad="left_x")
game.axis("x", pad=("dpad_left", "dpad_right"))
game.axis("y", keys=[("w", "s"), ("up", "down")], pad="left_y")
game.axis("y", pad=("dpad_up", "dpad_down"))
game.button("fire", keys=["space", "enter"], pad="a")
game.button("pause", keys=("escape", "p"), pad="start")
game.host_key("backspace", "rewind")

title, play, pause, cleared, over = map(tw.Scene, ("title", "play", "pause", "cleared", "over"))
ending, briefing = tw.Scene("ending"), tw.Scene("briefing")
game.netplay(scene=briefing, screens=False)
game.draw(always=True)(room.draw)
play.state(Run)
for part in (stage, ships, enemies, things, hud, pilot):
    play.use(part.rules)
LEAVE = tw.scenes.Switch("title", clear=True, transition=tw.scenes.fade())
SCORES_KEPT = 5


class SetPlayers(tw.Order):
    players: int


class Options(tw.Settings):
    """Beside the built-in ones, such as `volume`."""

    name: str = ""


class Progress(tw.Profile):
    scores: dict[str, list[int]] = {}  # by course, the best first


def fly(course: str, **carried: int) -> tw.scenes.Switch:
    args = {"course": course, **carried}
    return tw.scenes.Switch("play", args, clear=True, transition=tw.scenes.fade())


@game.start
def look(world: tw.World) -> None:
    world.spawn(tw.Pos(WIDTH / 2, HEIGHT / 2), tw.Camera())


@game.order
def set_players(order: SetPlayers, crew: Crew) -> None:
    if order.players not in (1, 2):
        raise tw.Refusal("the game is for one or two")
    crew.players = order.players


@title.enter
@briefing.enter
@ending.enter
def cruise(world: tw.World) -> None:
    layers = {"blue_nebula": 0.1, "planet": 0.16, "bright_stars": 0.9}
    sky.show(world, [sky.Layer(f"backdrops/{name}", share) for name, share in layers.items()])
    for player in range(2):
        pos = tw.Pos(440 - 130 * player, 560 + 150 * player)
        world.spawn(pos, tw.Sprite(f"ship_{player}", scale=8, layer=5), design.EXHAUST)
    stage.play_music(world, "title")


@title.draw
def welcome(
    screen: tw.Screen, world: tw.World, crew: Crew, progress: Progress, options: Options
) -> None:
    if room.is_shown(screen):
        return
    screen.text("SHOOTER", (WIDTH / 2, 140), 170, GOLD, "center")
    keys = "W, A, S, D and Space   ·   Arrows and Enter   ·   Hold Backspace to rewind"
    screen.text(keys, (WIDTH / 2, HEIGHT - 40), 30, FAINT, "center")
    for top, course in ((360, "campaign"), (660, "endless")):
        if best := progress.scores.get(course):
            screen.text(f"Best {course}", (1760, top), 34, SKY, "right")
            screen.text("\n".join(f"{n:,}" for n in best), (1760, top + 26), 32, INK, "top_right")
    menu = screen.menu(theme=THEME, at=(WIDTH / 2, 620))
    menu.button("Campaign", fly("campaign"))
    menu.button("Endless", fly("endless"))
    menu.choice("Players", crew.players, [1, 2], order=SetPlayers)
    options.name = room.entries(menu, options.name)
    library_pages(menu, tw.worldgen.library(world))
    options_page(menu, options)
    menu.button("Quit", "quit")


@briefing.enter
def muster(crew: Crew) -> None:
    crew.players = 2


@briefing.draw
def pick_a_course(screen: tw.Screen, world: tw.World) -> None:
    """A match begins here, and whoever chooses first chooses for both."""
    if not room.is_shown(screen):
        menu = screen.menu("Where to?", theme=THEME)
        menu.button("Campaign", fly("campaign"))
        menu.button("Endless", fly("endless"))
        library_pages(menu, tw.worldgen.library(world))
        menu.button("Leave", "leave")


def library_pages(menu: tw.Menu, library: tw.worldgen.Library) -> None:
    def page_of(name: str, items: Sequence[tw.worldgen.Level | tw.worldgen.Frame]) -> None:
        menu.submenu(name).list(
            name,
            items,
            order=lambda item: fly(f"{type(item).__name__.lower()}:{item.uuid}"),
            show=lambda item: item.name[:60] + (" (mod)" if item.path.startswith("mods/") else ""),
            rows=8,
        )

    page_of("Levels", library.levels)
    page_of("Frames", library.frames)
    if library.problems:
        page = menu.submenu(f"Mod problems ({len(library.problems)})")
        marked = page.list("Files", library.problems, show=lambda problem: problem.file[-60:])
        problem = marked or library.problems[0]
        page.label(f"{problem.place}: {problem.cause}"[:600])


def options_page(menu: tw.Menu, options: Options) -> None:
    page = menu.submenu("Options")
    options.music_volume = page.slider("Music", options.music_volume)
    options.effects_volume = page.slider("Effects", options.effects_volume)
    options.fullscreen = page.toggle("Full screen", options.fullscreen)


@play.enter
def take_off(
    world: tw.World, run: Run, crew: Crew, course: str, level: int = 0, score: int = 0
) -> None:
    run.score, run.spares = score, design.SPARE_SHIPS * crew.players
    sky.show(world, [])
    stage.begin(world, run, crew, course, level)
    stage.play_music(world, "flight")


@pause.system
def resume(world: tw.World) -> None:
    if world.input[0].pressed("pause") or world.input[1].pressed("pause"):
        tw.scenes.pop(world)


@pause.draw
def paused(screen: tw.Screen, options: Options) -> None:
    if room.is_shown(screen):
        return
    menu = screen.menu("Paused", cancel=tw.scenes.Pop(), theme=THEME)
    menu.button("Resume", tw.scenes.Pop())
    options_page(menu, options)
    menu.button("Give up", tw.scenes.Switch("over"))
    if screen.net.phase == "playing":
        menu.button("Leave", "leave")


def record(run: Run, progress: Progress) -> None:
    if run.score:
        scores = sorted([*progress.scores.get(run.course, []), run.score], reverse=True)
        progress.scores[run.course] = scores[:SCORES_KEPT]


def has_next(run: Run) -> bool:
    return bool(run.course == "campaign" and run.stage + 1 < len(CAMPAIGN))


def results(screen: tw.Screen, heading: str, run: Run, progress: Progress) -> tw.Menu:
    menu, best = screen.menu(heading, theme=THEME), max(progress.scores.get(run.course, [0]))
    menu.label(f"{run.score:,} points")
    menu.label("Your best!" if run.score >= max(best, 1) else f"Best: {best:,}", faint=True)
    return menu


@cleared.enter
def cheer(world: tw.World, run: Run, progress: Progress) -> None:
    run.score += 1000 * run.spares
    world.play("clear")
    if not has_next(run):
        record(run, progress)
        tw.net.finish(world, tw.net.players(world), f"All clear, with {run.score:,} points")
        if run.course == "campaign":
            tw.scenes.switch(world, ending, clear=True, transition=tw.scenes.fade(2))


@cleared.draw
def onwards(screen: tw.Screen, run: Run, progress: Progress) -> None:
    if room.is_shown(screen):
        return
    if has_next(run):
        menu = results(screen, f"{run.title}: clear", run, progress)
        menu.button("Onwards", fly("campaign", level=run.stage + 1, score=run.score))
    elif run.course != "campaign" and screen.net.phase == "offline":
        menu = results(screen, f"{run.title}: clear", run, progress)
        menu.button("Title", LEAVE)
        menu.button("Again", fly(run.course))


@over.enter
def fall(world: tw.World, run: Run, progress: Progress) -> None:
    record(run, progress)
    world.play("over")
    tw.net.finish(world, text=f"Game over, with {run.score:,} points")


@over.draw
def try_again(screen: tw.Screen, run: Run, progress: Progress) -> None:
    if screen.net.phase != "offline":
        return
    menu = results(screen, "Game over", run, progress)
    menu.button("Again", fly(run.course, level=run.stage))
    menu.button("Title", LEAVE)


@ending.draw
def farewell(screen: tw.Screen, run: Run, progress: Progress) -> None:
    screen.text("The lanes are open again", (WIDTH / 2, 220), 96, GOLD, "center")
    results(screen, "The end", run, progress).button("Title", LEAVE)


@game.invariant
def each_player_has_one_ship_at_most(world: tw.World, run: Run) -> None:
    flying = [ship.player for ship in world.each(ships.Ship)]
    assert len(flying) == len(set(flying)) and run.spares >= 0


@game.autopilot
def browse(world: tw.World, player: int) -> dict[str, object]:
    if world.tick % 60 or [player] != tw.net.players(world)[:1] or tw.net.result(world):
        return {}
    return {"menu": "Endless" if tw.scenes.current(world) in ("title", "briefing") else 0}


if __name__ == "__main__":
    game.run()
