"""The lower part of the picture: the hero's hand, energy, piles and buttons."""

import cards
from cards import HIGH, WIDE
from design import FAINT, GOLD, HEIGHT, INK, NIGHT, WIDTH, eased
from story import Story

import tickwork as tw

DECK = (42, 488)
_HAND_Y, _HAND_WIDTH = 452, 660


def draw(screen: tw.Screen, kit: tw.kit.Kit, story: Story, hero: tw.Entity) -> None:
    view = kit.read.view
    _supplies(screen, view, hero)
    hand, relics = view.pile(hero, "Hand"), view.pile(hero, "Relics")
    keys: dict[tw.Entity | None, str] = {hero: "space"}
    keys.update(zip(hand, "123456789", strict=False))
    keys.update(zip(relics, "qw", strict=False))
    bar = kit.ability_bar(
        hero,
        keys=lambda row: keys.get(row.source),
        pads=lambda row: "y" if row.ability == "EndTurn" else None,
        aim="sole",
        fill={"X": view.get(hero, "Energy")},
        buttons=False,
    )
    _hand(screen, view, story, bar, [row for row in bar.rows if row.source in hand])
    others = [row for row in bar.rows if row.source not in hand]
    is_spent = not any(row.usable for row in bar.rows if row.ability != "EndTurn")
    for number, row in enumerate(others):
        _button(screen, bar, row, (WIDTH - 78, 396 + 46 * number), is_spent and row.usable)
    if bar.aiming:
        screen.text("Choose a target", (WIDTH / 2, 24), 22, GOLD, "center")
    bar.overlay(brief=True)
    _discovery(screen, kit, hero)


def _supplies(screen: tw.Screen, view: tw.Rules, hero: tw.Entity) -> None:
    screen.circle((70, 406), 38, f"{GOLD}30")
    cards.draw_price(screen, str(view.get(hero, "Energy")), (70, 406), 32)
    screen.text(f"of {view.max_of(hero, 'Energy')} energy", (70, 442), 12, FAINT, "top")
    cards.draw_pile(screen, "Deck", view.get(hero, "Deck"), DECK)
    cards.draw_pile(screen, "Discard", view.get(hero, "Discard"), (DECK[0] + 56, DECK[1]))


def _hand(
    screen: tw.Screen, view: tw.Rules, story: Story, bar: tw.kit.Bar, rows: list[tw.kit.Row]
) -> None:
    step = min(WIDE + 10, _HAND_WIDTH / max(len(rows), 1))
    fit = max(step / (WIDE + 10), 0.7)
    places = [WIDTH / 2 + step * (number - (len(rows) - 1) / 2) for number in range(len(rows))]
    looks = [
        bar.button(row, (x, _HAND_Y - 7), (min(step, WIDE), HIGH + 18), "center")
        for row, x in zip(rows, places, strict=True)
    ]
    is_mine = view.current == view.global_link("hero")
    # The one that is pointed at is drawn last, over its neighbours.
    for row, x, look in sorted(
        zip(rows, places, looks, strict=True), key=lambda each: any(each[2])
    ):
        dealt = eased(screen.since(story.stirred_at(row.source), 0.35) / 0.35)
        at = DECK[0] + (x - DECK[0]) * dealt, _HAND_Y - 6 * any(look)
        scale = (1.1 if any(look) else fit) * (0.35 + 0.65 * dealt)
        rim = GOLD if look.aiming else INK if look.hovered else ""
        # Being busy with the last card is too brief to show.
        is_dim = not (is_mine and (row.usable or view.running(row.caster)))
        cards.draw_face(screen, cards.face_of(view, row), at, scale, rim, is_dim)
        if row.key and dealt == 1 and not any(look):
            screen.text(row.key, (x, HEIGHT + 1), 11, FAINT, "bottom")


def _button(
    screen: tw.Screen, bar: tw.kit.Bar, row: tw.kit.Row, at: cards.Point, lit: bool
) -> None:
    size = 124, 38
    look = bar.button(row, at, size, "center")
    screen.rect(
        at, size, GOLD if lit else "#40355c" if row.usable else "#211b38", "center", radius=8
    )
    rim = INK if look.hovered else f"{GOLD}90" if row.usable else "#40355c"
    screen.rect(at, size, rim, "center", radius=8, outline=2)
    ink = NIGHT if lit else INK if row.usable else "#6a6488"
    screen.text(row.title, (at[0], at[1] - 5), 17, ink, "center")
    screen.text((row.key or "").title(), (at[0], at[1] + 10), 11, ink, "center")
    if any(row.price.values()):
        cards.draw_price(screen, str(sum(row.price.values())), (at[0] - 58, at[1] - 14), 11)


def _discovery(screen: tw.Screen, kit: tw.kit.Kit, hero: tw.Entity) -> None:
    bar = kit.choices(hero, buttons=False)
    if not (bar and bar.choice):
        return
    screen.rect((0, 0), (WIDTH, 356), "#0d0a18d8")
    screen.text(bar.choice.title, (WIDTH / 2, 40), 32, GOLD, "center")
    screen.text(bar.choice.text, (WIDTH / 2, 72), 16, FAINT, "center")
    for number, row in enumerate(bar.rows):
        at = WIDTH / 2 + 190 * (number - (len(bar.rows) - 1) / 2), 206
        look = bar.button(row, at, (WIDE * 1.4, HIGH * 1.4), "center")
        face = cards.face_of_item(kit.read.view, row.option)
        cards.draw_face(screen, face, at, 1.5 if look.hovered else 1.4, INK * look.hovered)
        screen.text(row.key or "", (at[0], 336), 14, FAINT, "center")
