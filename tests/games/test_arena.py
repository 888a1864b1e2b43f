import shutil
from functools import cache

import numpy as np
import pytest
import soundfile
from manual.pages import snippets
from menus.seat import sitting
from menus.test_pads import pads  # noqa: F401
from PIL import Image

import tickwork as tw
from tickwork.content.locate import locate_game
from tickwork.ops.cli import main

NOVA = snippets("arena", "rules")[0]
loaded = cache(tw.load)


def fight(mages=2, players=2, shares_screen=False):
    args = {"mages": mages, "players": players, "shares_screen": shares_screen}
    return tw.scenes.Switch("match", args, clear=True)


class Match:
    """Of two, just after the count."""

    def __init__(self, first=(400, 258), second=(550, 258), game=None):
        self.play = play = tw.Playtest(game or loaded("arena"))
        play.give(fight())
        play.step(185)
        self.rules = rules = tw.Rules(play.world)
        self.ann, self.bob = rules.having("Mage")
        rules.put(self.ann, first)
        rules.put(self.bob, second)
        play.step()

    def picture(self, path, player=0):
        self.play.screenshot(path, player=player)
        return np.array(Image.open(path))[..., :3].astype(int)


def test_its_plays_pass():
    assert not main(["play", "arena"])


def test_it_is_deterministic():
    assert not main(["synctest", "arena", "--ticks", "210"])


@pytest.mark.parametrize("count", [2, 3, 4])
def test_the_autopilot_finishes_a_match_with_no_menu(count):
    """From the end of the count, with each side a hit or two from winning."""
    play = tw.Playtest(loaded("arena"), seed=count, autopilot=True)
    rules = tw.Rules(play.world)
    play.until(lambda: rules.has_begun)
    rules.advance(180)
    for mage in rules.having("Mage"):
        rules.set(mage, "Health", 20)
    for side in rules.having("Side"):
        rules.set(side, "Score", count)
    play.until(lambda: rules.global_link("winner"), seconds=200)
    assert len(rules.having("Side")) == count and not rules.having("Bot")
    assert rules.get(rules.global_link("winner"), "Score") == count + 1


def test_bots_take_the_other_seats_and_win_and_a_rematch_begins_afresh():
    play = tw.Playtest("arena")
    play.choose("Fight")
    play.step(seconds=2)
    rules = tw.Rules(play.world)
    assert [rules.player(side) for side in rules.having("Bot")] == [1, 2, 3]
    rules.advance(200 * 60)
    play.step(60)
    assert {"Crimson wins!", "Moss wins!", "Violet wins!"} & set(play.texts())
    play.choose("Rematch")
    play.step(seconds=2)
    assert [rules.get(side, "Score") for side in rules.having("Side")] == [0] * 4
    assert len(rules.having("Bot")) == 3 and not rules.global_link("winner")


def test_keys_walk_and_the_mouse_aims():
    match = Match()
    play, rules = match.play, match.rules
    play.point(550, 258)
    play.press("fire", ticks=30)
    play.step(30)
    assert rules.get(match.bob, "Health") == 82
    play.press("d", ticks=20)
    assert rules.place(match.ann) == (450, 258)
    play.point(950, 258)  # beyond its reach
    play.kit.press("mouse_right")
    assert rules.having("Bomb")
    play.kit.press("e")
    assert rules.running(match.ann).target == match.bob


def test_two_pads_play_at_one_screen(monkeypatch, pads):  # noqa: F811
    with sitting(monkeypatch) as make:
        seat = make("", tw.load("arena"), True, False)
        seat.poll_pads()
        seat.hub.dispatch(seat.input, tw.protocol.Submit([seat.world.call_of(fight(2, 2, True))]))
        seat.tick(2)
        rules = tw.Rules(seat.world)
        rules.advance(180)
        ann, bob = rules.having("Mage")
        rules.put(ann, (400, 258))
        rules.put(bob, (550, 258))
        seat.tick()
        seat.push(pads[0], "right_trigger")
        seat.tick()
        seat.push(pads[1], "right_shoulder")
        seat.tick(35)
        assert rules.has(ann, "Stunned") and rules.get(bob, "Health") == 91
        pads[1].set("left_y", 1)
        seat.poll_pads()
        seat.tick(4)
        assert rules.place(bob) == (550, 268) and rules.place(ann) == (400, 258)


@pytest.mark.parametrize("hideout", [(800, 400), (200, 258)], ids=["far", "behind_a_pillar"])
def test_nothing_unseen_is_drawn_or_heard(tmp_path, hideout):
    def shown(casts, player):
        match = Match((300, 258), hideout)
        play, rules, seen = match.play, match.rules, []
        play.shapes(player=player)
        if casts:
            assert rules.activate(match.bob, "Mirror")
            assert rules.activate(match.bob, "Frost", direction=(-1, 0.1))
            assert rules.deal(match.bob, 30)
            rules.create("Heart", (900, 300))
        for _ in range(6):
            play.step(2)
            seen.append(repr(play.shapes(player=player)))
        heard = [
            each.cue.sound
            for each in tw.kit.Cues().follow(
                tw.kit.Readings(play.world, player=player), [tw.kit.Cue("Spell", sound="bolt")]
            )
        ]
        return seen, heard, play.sounds(), match.picture(tmp_path / "a.png", player).tobytes()

    quiet = shown(False, 0)
    assert shown(True, 0) == quiet
    _, heard, _, picture = shown(True, 1)
    assert heard and not quiet[1] and picture != quiet[3]


def test_the_picture_is_lit_where_the_rules_see(tmp_path):
    match = Match((300, 258), (800, 400))
    rules, side = match.rules, match.rules.seated(0)
    lit = match.picture(tmp_path / "a.png")
    assert (lit[250:275, 290:310] == (0x45, 0xAE, 0xE6)).all(2).any()
    assert not (lit[380:420, 780:820] == (0xE8, 0x43, 0x4F)).all(2).any()
    for (x, y), is_seen in {(440, 258): 1, (300, 380): 1, (180, 258): 0, (560, 258): 0}.items():
        rules.put(match.bob, (x, y))
        assert rules.sees(side, match.bob) == is_seen
        assert (lit[y - 5 : y + 5, x - 5 : x + 5, 0].mean() > 55) == is_seen


def test_a_spell_that_is_added_during_a_match_is_priced_forecast_and_cast(tmp_path):
    folder = shutil.copytree(locate_game("arena").parent, tmp_path / "arena")
    saved = Match(second=(460, 258), game=folder).play.save()
    spells = folder / "rules" / "spells.rules"
    spells.write_text(spells.read_text().replace("Mirror, Dash", "Mirror, Dash, Nova") + NOVA)
    play = tw.Playtest(folder)
    play.load(saved)
    play.kit.point(672, 512)
    assert {"Nova", "40 Mana · 8s cooldown", "Mage: -10 Health, Stunned"} <= set(play.texts())
    play.kit.press("f")
    assert len(tw.Rules(play.world).having("Stunned")) == 1


def test_a_wav_file_has_the_cues_on_their_ticks(tmp_path):
    folder = shutil.copytree(locate_game("arena").parent, tmp_path / "arena")
    shutil.rmtree(folder / "sounds" / "music")
    profile = tmp_path / "ears.toml"
    profile.write_text('extends = "offscreen"\nservices.render = false')
    wav = tmp_path / "count.wav"
    flags = "--autopilot", "--unpaced", "--ticks", "150", "--wav", str(wav)
    assert not main(["run", str(folder), "--profile", str(profile), *flags])
    loud = np.flatnonzero(np.abs(soundfile.read(wav)[0][:, 0]) > 0.01) // 800
    starts = loud[np.diff(loud, prepend=-99) > 20]
    assert len(starts) == 3 and list(np.diff(starts))[1:] == [60]
