"""A card battler. All its rules are in rules/, the rival's play too: Python only shows them."""

import hud
import stage
import story
from design import CUES, FAINT, FIGURES, GOLD, HEIGHT, SHADE, SIGNS, THEME, TINTS, WIDTH
from story import Story

import tickwork as tw

game = tw.Game("duel", size=(WIDTH, HEIGHT), background="#0d0a18", scene="title")
game.button("pause", keys="escape", pad="start")
game.host_key("r", None)

title, match, pause = map(tw.Scene, ("title", "match", "pause"))
match.state(Story)
CHAMPIONS = ("Knight", "Witch")
LEAVE = tw.scenes.Switch("title", clear=True, transition=tw.scenes.fade())


class Options(tw.Settings):
    """Only the built-in ones, such as `volume`."""


class Record(tw.Profile):
    wins: int = 0
    losses: int = 0


def fight(champion: str) -> tw.scenes.Switch:
    return tw.scenes.Switch(
        "match", {"champion": champion}, clear=True, transition=tw.scenes.fade()
    )


@game.start
def strike_up(world: tw.World) -> None:
    tw.audio.stream(world, "music/hall", gain=0.4, fade=1)


@title.draw
def welcome(screen: tw.Screen, rules: tw.Rules, record: Record, options: Options) -> None:
    screen.image("hall", (0, 0), 3)
    screen.text("DUEL", (WIDTH / 2 + 3, 124), 120, "#0d0a18", "center")
    screen.text("DUEL", (WIDTH / 2, 120), 120, GOLD, "center")
    menu = screen.menu(theme=THEME, at=(WIDTH / 2, 372))
    for name, way in zip(CHAMPIONS, (1, -1), strict=True):
        at = WIDTH / 2 - way * 310, 320
        screen.image(FIGURES[name], at, 6, anchor="bottom", flip_x=way > 0)
        menu.button(f"Play the {name}", fight(name), description=rules.about(name).text)
    options_page(menu, options)
    menu.button("Quit", "quit")
    if record.wins or record.losses:
        screen.text(tally(record), (WIDTH / 2, HEIGHT - 10), 15, FAINT, "bottom")


def options_page(menu: tw.Menu, options: Options) -> None:
    page = menu.submenu("Options")
    options.music_volume = page.slider("Music", options.music_volume)
    options.effects_volume = page.slider("Effects", options.effects_volume)
    options.fullscreen = page.toggle("Full screen", options.fullscreen)


def tally(record: Record) -> str:
    return f"Won {record.wins}, lost {record.losses}"


@match.enter
def challenge(world: tw.World, rules: tw.Rules, champion: str) -> None:
    shuffle = world.random.randint(0, 999_999) + world.tick
    rules.raise_event("Challenge", rules.create(champion).actor, amount=shuffle)
    world.play("shuffle")


@match.system
def watch(world: tw.World, rules: tw.Rules, told: Story, record: Record) -> None:
    hero, winner = rules.global_link("hero"), rules.global_link("winner")
    story.follow(world, rules, told, hero)
    if winner and not told.end_tick:
        told.end_tick = world.tick
        record.wins, record.losses = (
            record.wins + (winner == hero),
            record.losses + (winner != hero),
        )
        world.play("win" if winner == hero else "lose")
        world.keep_ticking(1)
    if world.input[0].pressed("pause") and not winner:
        tw.scenes.push(world, pause)


@match.draw
def show(screen: tw.Screen, world: tw.World, told: Story, record: Record) -> None:
    """All that is drawn comes from the hero's view, which holds nothing that is hidden."""
    kit = tw.kit.Kit(screen, theme=THEME, colors=TINTS, icons=SIGNS)
    view = kit.read.view
    hero, rival = view.global_link("hero"), view.global_link("rival")
    assert hero and rival
    screen.image("hall", (0, 0), 3)
    stage.draw(screen, kit, told, hero, rival)
    stage.draw_plays(screen, view, told, hero)
    kit.cues(CUES)
    hud.draw(screen, kit, told, hero)
    if told.end_tick and world.tick - told.end_tick > 50:
        screen.rect((0, 0), (WIDTH, HEIGHT), SHADE)
        heading = "Victory!" if view.global_link("winner") == hero else "Defeat"
        menu = screen.menu(heading, theme=THEME)
        menu.label(f"After {view.get(hero, 'Turns')} turns. {tally(record)}.", faint=True)
        menu.button("Rematch", fight(view.archetype(hero)))
        menu.button("Swap sides", fight(view.archetype(rival)))
        menu.button("Title", LEAVE)


@pause.system
def resume(world: tw.World) -> None:
    if world.input[0].pressed("pause"):
        tw.scenes.pop(world)


@pause.draw
def paused(screen: tw.Screen, options: Options) -> None:
    screen.rect((0, 0), (WIDTH, HEIGHT), SHADE)
    menu = screen.menu("Paused", cancel=tw.scenes.Pop(), theme=THEME)
    menu.button("Resume", tw.scenes.Pop())
    options_page(menu, options)
    menu.button("Give up", LEAVE)


@title.autopilot
def choose(world: tw.World) -> dict[str, object]:
    return {"menu": "Play the Knight"} if world.tick % 60 == 30 else {}


@match.autopilot
def play(world: tw.World, rules: tw.Rules) -> list[tw.rules.Use]:
    """It goes by what the rules say each card is worth, and sees only what the hero does."""
    hero = rules.global_link("hero")
    if not (hero and rules.waits) or rules.global_link("winner"):
        return []
    read = tw.kit.Readings(world)
    view = read.view

    def worth(row: tw.kit.Row) -> tuple[tw.Num, bool]:
        return view.get(row.option or row.source or row.caster, "Worth"), row.ability == "EndTurn"

    for choice in read.choices(hero):
        return [read.order(max(choice.rows, key=worth))]
    rows = read.rows(hero, fill={"X": view.get(hero, "Energy")})
    row = max((row for row in rows if row.usable), key=worth)
    bodies = sorted(view.having("Body"), key=lambda body: -view.get(body, "Threat"))
    orders = [read.order(row, body) for body in bodies] if row.aim == "actor" else [read.order(row)]
    return [order for order in orders if view.check(order)][:1]


if __name__ == "__main__":
    game.run()
