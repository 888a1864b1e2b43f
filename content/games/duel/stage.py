"""The upper part of the picture: the fighters, the rival's side and the card that is played."""

import math

import cards
from design import BLOOD, ENERGY, FAINT, FIGURES, GOLD, INK, STEEL, WIDTH, eased, faded
from story import Story

import tickwork as tw

FLOOR = 272
TABLE = (WIDTH / 2, 128)
_LUNGE_TICKS = 8


def draw(
    screen: tw.Screen, kit: tw.kit.Kit, story: Story, hero: tw.Entity, rival: tw.Entity
) -> None:
    view = kit.read.view
    for number, (text, color) in enumerate(story.lines):
        age = len(story.lines) - 1 - number
        screen.text(text, (14, 8 + 15 * number), 13, faded(color, 1 - 0.085 * age))
    _rivals_cards(screen, view, rival)
    for champion, way in ((hero, 1), (rival, -1)):
        x = WIDTH / 2 - way * 360
        _champion(screen, kit, story, champion, x, way)
        minions = [each for each in view.having("Minion") if view.side(each) == champion]
        for number, minion in enumerate(minions):
            _minion(screen, kit, story, minion, x + way * (146 + 76 * number), way)
    kit.effects(hero, (40, 160), "bottom_left", only=_is_worded)
    kit.effects(rival, (WIDTH - 90, 160), "bottom_right", only=_is_worded)


def _figure(
    screen: tw.Screen, view: tw.Rules, story: Story, body: tw.Entity, x: float, way: int
) -> None:
    """It lunges as it attacks, and reels as it is hurt."""
    scale = 3.5 if view.has(body, "Champion") else 3
    reel = 1 - screen.since(story.stirred_at(body), 0.4) / 0.4
    x -= way * 12 * reel * math.cos(14 * (1 - reel))
    if (cast := view.running(body)) and cast.target and cast.ticks_left < _LUNGE_TICKS:
        x += way * 4 * (_LUNGE_TICKS - cast.ticks_left)
    color = "#ff7070" if reel > 0.4 else "#ffffff" if view.get(body, "Health") else "#554a70"
    screen.rect((x, FLOOR - 3), (scale * 22, 12), "#00000060", "center", radius=6)
    image = FIGURES.get(view.archetype(body), "minion")
    screen.image(image, (x, FLOOR), scale, color=color, anchor="bottom", flip_x=way > 0)


def _champion(
    screen: tw.Screen, kit: tw.kit.Kit, story: Story, champion: tw.Entity, x: float, way: int
) -> None:
    view = kit.read.view
    if view.current == champion:
        screen.rect((x, FLOOR - 3), (124, 20), f"{GOLD}50", "center", radius=10)
    _figure(screen, view, story, champion, x, way)
    kit.target(champion, (x, FLOOR), (116, 116), "bottom")
    label = view.about(view.archetype(champion)).title
    kit.pool_bar(champion, "Health", (x, FLOOR + 12), (160, 24), "top", label=label)
    if block := view.get(champion, "Block"):
        screen.image("signs/defence", (x - way * 96, FLOOR + 25), 2, color=STEEL, anchor="center")
        screen.circle((x - way * 96, FLOOR + 23), 10, "#1d3f7a")
        screen.text(str(block), (x - way * 96, FLOOR + 23), 17, INK, "center")
    # Traps lie behind their keeper. The rival's can be counted, and no more.
    for number in range(int(view.get(champion, "Traps"))):
        at = x - way * 88, FLOOR - 22 - 48 * number
        cards.draw_back(screen, at, 0.28, " ")
        screen.image("signs/trap", at, 1.4, anchor="center")


def _minion(
    screen: tw.Screen, kit: tw.kit.Kit, story: Story, minion: tw.Entity, x: float, way: int
) -> None:
    view = kit.read.view
    _figure(screen, view, story, minion, x, way)
    kit.target(minion, (x, FLOOR), (66, 62), "bottom")
    kit.pool_bar(minion, "Health", (x, FLOOR + 6), (60, 7), "top", label="")
    for offset, sign, stat in ((-22, "attack", "Might"), (10, "healing", "Health")):
        screen.image(f"signs/{sign}", (x + offset, FLOOR + 24), 0.8, anchor="center")
        kit.stat(minion, stat, (x + offset + 9, FLOOR + 24), "left", label="")
    if view.has(minion, "Guardian"):
        screen.text("Guardian", (x, FLOOR + 32), 12, STEEL, "top")
    kit.effects(minion, (x, FLOOR - 62), "bottom", only=_is_worded)


def _is_worded(effect: tw.kit.Effect) -> bool:
    """Those with no text are the rules' own bookkeeping."""
    return bool(effect.text)


def _rivals_cards(screen: tw.Screen, view: tw.Rules, rival: tw.Entity) -> None:
    for number in range(int(view.get(rival, "Hand"))):
        cards.draw_back(screen, (WIDTH - 140 - 26 * number, 38), 0.34)
    cards.draw_pile(screen, "Deck", view.get(rival, "Deck"), (WIDTH - 36, 38))
    cards.draw_price(screen, str(view.get(rival, "Energy")), (WIDTH - 88, 38), 17)
    screen.text("Energy", (WIDTH - 88, 66), 12, FAINT, "top")
    for number, relic in enumerate(view.pile(rival, "Relics")):
        title = view.about(view.archetype(relic)).title
        screen.text(title, (WIDTH - 16, 82 + 14 * number), 13, ENERGY, "top_right")


def draw_plays(screen: tw.Screen, view: tw.Rules, story: Story, hero: tw.Entity) -> None:
    """The card on the table, a trap that has just been sprung, and whose turn has begun."""
    for champion in view.having("Champion"):
        for card in view.pile(champion, "Table"):
            share = eased(screen.since(story.stirred_at(card), 0.18) / 0.18)
            x, y = (WIDTH / 2, 440) if champion == hero else (WIDTH - 180, 38)
            at = x + (TABLE[0] - x) * share, y + (TABLE[1] - y) * share
            cards.draw_face(screen, cards.face_of_item(view, card), at, 0.6 + 0.6 * share)
    if story.sprung and (age := screen.since(story.stirred_at(story.sprung), 1.8)) < 1.8:
        way = 1 if view.side(story.sprung) == hero else -1
        at, scale = (TABLE[0] - way * 160, TABLE[1]), 0.4 + 0.8 * eased(age / 0.2)
        cards.draw_face(screen, cards.face_of_item(view, story.sprung), at, scale, BLOOD)
    if view.current == hero and (age := screen.since(story.turn_tick, 1.1)) < 1.1:
        strength = min(age * 8, (1.1 - age) * 3, 1)
        screen.rect(TABLE, (300, 64), faded("#120f20", 0.85 * strength), "center", radius=32)
        screen.text("Your turn", TABLE, 38, faded(GOLD, strength), "center")
