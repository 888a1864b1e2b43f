import shutil
from functools import cache

import numpy as np
import pytest
from manual.pages import snippets
from PIL import Image

import tickwork as tw
from tickwork.content.locate import locate_game
from tickwork.ops.cli import main

MY_CARD = snippets("duel", "rules")[0]
RIVAL_AT, ONLY_CARD_AT = (840, 216), (480, 450)
loaded = cache(tw.load)


class Match:
    """At the hero's first turn."""

    def __init__(self, champion="Knight", game=None, seed=0):
        self.play = play = tw.Playtest(game or loaded("duel"), seed=seed)
        play.choose(f"Play the {champion}")
        self.settle()
        self.rules = tw.Rules(play.world)
        self.hero, self.rival = map(self.rules.global_link, ("hero", "rival"))

    def settle(self):
        self.play.settle()
        self.play.step(seconds=2)

    def hand(self, who, *names):
        for card in self.rules.pile(who, "Hand"):
            self.rules.move(card, who, "Spent")
        for name in names:
            self.rules.create(f"{name}Card", into=(who, "Hand"))

    def press(self, *keys, pad=False):
        for key in keys:
            self.play.kit.press(key, pad=pad)
            self.settle()

    def health(self, who):
        return self.rules.get(who, "Health")


def test_its_plays_pass():
    assert not main(["play", "duel"])


def test_it_is_deterministic():
    assert not main(["synctest", "duel", "--ticks", "150"])


def test_the_autopilot_finishes_a_pinned_match_and_a_rematch_is_dealt_anew():
    match = Match()
    play, rules = match.play, match.rules
    first = [rules.archetype(card) for card in rules.pile(match.hero, "Deck")]
    play.autopilot = True
    play.until(lambda: rules.global_link("winner"), seconds=200)
    play.settle()
    assert (play.tick, play.world.hash()) == (1721, "cd815942e58a39fa")
    assert {"Victory!", "Knight wins"} <= set(play.texts())
    assert (play["Record"].wins, play["Record"].losses, play.sounds()[-1]) == (1, 0, "win")
    play.autopilot = False
    play.choose("Rematch")
    match.settle()
    hero = rules.global_link("hero")
    assert rules.get(hero, "Health") == 55 and "Knight wins" not in play.texts()
    assert [rules.archetype(card) for card in rules.pile(hero, "Deck")] != first


def test_either_champion_can_win():
    game, winners = tw.load("duel"), []
    for seed in range(16):
        rules = tw.Rules(game.world())
        hero = rules.create(("Knight", "Witch")[seed % 2]).actor
        rules.raise_event("Challenge", hero, amount=seed)
        rules.apply(hero, "Mind")
        while not rules.global_link("winner"):
            rules.advance(300)
            assert rules.now < 20_000
        winners.append(rules.archetype(rules.global_link("winner")))
    assert min(map(winners.count, ("Knight", "Witch"))) >= 3


@pytest.mark.parametrize("pad", [False, True])
def test_keys_and_a_pad_play_a_card_and_end_the_turn(pad):
    match = Match()
    match.hand(match.hero, "Strike")
    match.hand(match.rival)
    match.press(*(("dpad_right", "a") if pad else ("1",)), pad=pad)
    assert match.health(match.rival) == 45
    match.press("y" if pad else "space", pad=pad)
    assert match.rules.get(match.hero, "Turns") == 2


def test_a_card_is_forecast_with_no_tick_and_aimed_with_the_pointer():
    match = Match()
    play = match.play
    match.hand(match.hero, "Bash")
    imp = match.rules.create("Imp", links={"team": match.rival}).actor
    match.settle()
    tick = play.tick
    play.kit.click(*ONLY_CARD_AT)
    play.kit.point(*RIVAL_AT)
    play.step(seconds=1)
    assert {"Choose a target", "Witch: -7 Health, Exposed"} <= set(play.texts())
    assert play.tick == tick
    play.kit.click(*RIVAL_AT)
    match.settle()
    assert (match.health(match.rival), match.rules.exists(imp)) == (43, True)


def test_a_discovery_is_shown_as_cards_and_taken():
    match = Match()
    match.hand(match.hero, "Scry")
    match.press("1")
    second = match.rules.pile(match.hero, "Offers")[1]
    assert {"Discover", match.rules.abilities(second)[0].text} <= set(match.play.texts())
    match.press("2")
    assert match.rules.pile(match.hero, "Hand") == [second]


def test_what_is_hidden_makes_no_difference_to_what_is_drawn():
    def pictures(trap, kept):
        match = Match()
        play, rules, rival = match.play, match.rules, match.rival
        match.hand(match.hero, "Strike")
        for card in rules.pile(rival, "Deck"):
            rules.move(card, rival, "Spent")
        match.hand(rival, trap, kept)
        play.kit.point(*ONLY_CARD_AT)
        play.kit.press("space")
        seen = []
        while not play.waits:
            play.step(4)
            seen.append(play.shapes())
        assert rules.get(rival, "Traps") == 1 and "Witch sets a trap" in play.texts()
        match.hand(match.hero, "Strike")
        match.settle()
        play.kit.point(*ONLY_CARD_AT)
        assert "Witch: -5 Health" in play.texts()
        return seen, play.shapes(), play.sounds()

    # She has no use yet for the card that she keeps.
    assert pictures("Counterspell", "Fester") == pictures("Riposte", "Elixir")


def test_a_card_that_is_added_during_a_match_is_shown_forecast_and_played_by_both(tmp_path):
    folder = shutil.copytree(locate_game("duel").parent, tmp_path / "duel")
    match = Match(game=folder)
    match.hand(match.hero)
    match.hand(match.rival)
    saved = match.play.save()
    (folder / "rules" / "mine.rules").write_text(MY_CARD)
    match = Match(game=folder)
    play = match.play
    play.load(saved)
    match.rules = tw.Rules(play.world)
    hero, rival = map(match.rules.global_link, ("hero", "rival"))
    match.settle()
    play.kit.point(*ONLY_CARD_AT)
    shown = {"Frostbite", "Deal 4. It is weak for 2 turns.", "Witch: -4 Health, Weak"}
    assert shown <= set(play.texts())
    match.press("1", "space")
    assert (match.health(rival), match.rules.has(hero, "Weak")) == (46, True)


def test_the_same_card_works_as_a_mod(tmp_path):
    (tmp_path / "mine.rules").write_text(MY_CARD)
    match = Match(game=tw.load("duel", mods=[tmp_path]))
    assert len(match.rules.having("FrostbiteCard", items=True)) == 2


def test_the_log_tells_of_a_minion_s_fall():
    match = Match()
    match.hand(match.hero, "Cleave")
    match.rules.create("Imp", links={"team": match.rival})
    match.settle()
    match.press("1")
    assert {"Imp takes 1", "Imp falls"} <= set(match.play.texts())


def test_the_picture_has_the_hall_the_champions_and_the_hand(tmp_path):
    match = Match()
    match.hand(match.hero, "Strike")
    match.settle()
    match.play.screenshot(tmp_path / "duel.png")
    picture = np.array(Image.open(tmp_path / "duel.png"))[..., :3]

    def has(color, x, y, reach):
        near = picture[y - reach : y + reach, x - reach : x + reach]
        return (near == tuple(bytes.fromhex(color))).all(2).any()

    assert has("fff0c8", 495, 100, 20) and has("45aee6", 120, 226, 30)
    assert has("b53c48", *ONLY_CARD_AT, 50) and not has("b53c48", 300, 450, 50)
