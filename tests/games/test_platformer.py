"""The sample `platformer`. A picture of each stage of its playtest goes to out/platformer."""

import random
import re
import signal
from pathlib import Path

import numpy as np
import pytest
import soundfile
from live import new_lab
from PIL import Image
from travel.test_window import Desk
from xvfb import xvfb

import tickwork as tw
from tickwork.hosts.playtest import playtest
from tickwork.hosts.playtest.invariants import check_invariants
from tickwork.ops.pins import PINS

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "content" / "games" / "platformer"
# In the meadow: the level ground at the start, and the right edge of the step that follows it.
GROUND_Y, STEP_X, STEP_Y = 240, 272, 224


class Play(tw.Playtest):
    def __init__(self, game="platformer", **options):
        super().__init__(game, **options)

    def all(self, component):
        kind = self.game.type_named(component)
        found = [entity for entity, _ in self.world.each(tw.Entity, kind)]
        return sorted(found, key=lambda entity: entity[tw.Pos].x)

    def field(self, entity, path):
        component, name = path.split(".")
        return getattr(entity[self.game.type_named(component)], name)

    @property
    def wick(self):
        return tw.find(self.world, "wick")

    @property
    def place(self):
        return self.wick[tw.Pos].x, self.wick[tw.Pos].y

    @property
    def clip(self):
        return self.wick[tw.Animator].clip

    @property
    def tunes(self):
        return [loop.name for loop in self.world.each(tw.SoundLoop)]

    def arrive(self, name, seconds=90):
        def is_there():
            shown = [each.map for each in self.world.each(tw.TileMap)]
            return shown == [name] and not tw.scenes.in_transition(self.world)

        self.until(is_there, seconds=seconds)

    def put(self, x, y):
        tw.teleport(self.wick, x, y)
        self.step(2)

    def put_by(self, entity, dx=0, dy=0):
        self.put(entity[tw.Pos].x + dx, entity[tw.Pos].y + dy)

    def rise(self, ticks=30):
        """How far above where he is he gets."""
        start = top = self.place[1]
        for _ in range(ticks):
            self.step()
            top = min(top, self.place[1])
        return start - top

    def picture(self, camera, name):
        path = ROOT / "out" / "platformer" / f"{name}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        pixels = camera.pixels(self.shapes())
        Image.fromarray(pixels).save(path, compress_level=1)
        assert Image.fromarray(pixels).getcolors(30) is None
        assert not (pixels == (255, 0, 255)).all(axis=2).any(), "an image is missing"


@pytest.fixture(scope="module")
def game():
    return tw.load("platformer")


@pytest.fixture(scope="module")
def meadow(game):
    """A save from the start of the first level."""
    play = Play(game)
    play.step(2)
    play.choose("Play")
    play.arrive("meadow")
    return play.save()


@pytest.fixture
def play(game, meadow):
    play = Play(game)
    play.load(meadow)
    return play


@pytest.mark.timeout(600)
def test_from_boot_through_a_save_and_a_load_to_the_ending(monkeypatch, request):
    def now_and_then(session):
        """The shorter tests check them on every tick."""
        if session.simulation.world.tick % 10 == 0:
            check_invariants(session)

    monkeypatch.setattr(playtest, "check_invariants", now_and_then)
    play = Play()
    request.addfinalizer((camera := play.photographer(0)).close)
    play.step(60)
    assert {"Play", "Options", "Quit"} <= set(play.texts())
    assert (play.tunes, play.clip) == (["music/title"], "idle")
    play.picture(camera, "1-title")

    play.autopilot = True
    play.arrive("meadow")
    counts = [len(play.all(kind)) for kind in ("Gem", "Foe", "Pushable", "Lantern", "Lift")]
    assert counts == [1, 4, 2, 3, 1]
    assert (play.tunes, play.clip) == (["music/meadow"], "run")
    coins = len(play.all("Coin"))
    play.until(lambda: play.clip == "jump")
    play.until(lambda: play.clip == "fall")
    play.until(lambda: play.field(play.all("Lantern")[0], "Lantern.lit"))
    assert play.sounds().count("coin") == coins - len(play.all("Coin")) > 0
    play.picture(camera, "2-meadow")

    play.autopilot = False
    play.press("pause")
    place = play.place
    play.step(20)
    play.choose("Music", 0.5)
    assert (tw.scenes.stack(play.world), play.place) == (["level", "pause"], place)
    assert play.settings.music_volume == 0.5
    play.picture(camera, "3-pause")
    play.choose("Resume")
    play.autopilot = True

    # The save is made with the ball in full flight towards the urchins.
    (ball,), (plate,) = play.all("Ball"), play.all("Plate")
    play.until(lambda: ball[tw.Body].vy > 40)
    saved, saved_hash, foes = play.save(), play.world.hash(), len(play.all("Foe"))
    play.picture(camera, "4-ball")
    ticks = play.until(lambda: play.field(plate, "Plate.load") > 0)
    assert len(play.all("Foe")) == foes - 2
    went_on_to, play = play.world.hash(), Play(autopilot=True)
    play.load(saved)
    request.addfinalizer((camera := play.photographer(0)).close)
    assert (play.world.hash(), play.tunes) == (saved_hash, ["music/meadow"])
    play.step(ticks)
    assert play.world.hash() == went_on_to
    play.picture(camera, "5-loaded")

    for number, name in enumerate(("cave", "cliffs"), 6):
        play.arrive(name)
        assert (len(play.all("Hero")), len(play.all("Gem"))) == (1, 2 if name == "cave" else 1)
        assert play.tunes == [f"music/{name}"]
        play.until(lambda: "crumble" in play.sounds(after=play.tick - 1))
        play.picture(camera, f"{number}-{name}")

    play.arrive("ending")
    assert play.all("Hero") == play.all("Coin") == []
    play.until(lambda: play.clip == "cheer")
    play.step(90)
    play.picture(camera, "8-lighthouse")
    play.until(lambda: "firework" in play.sounds(after=play.tick - 1))
    play.step(30)
    play.picture(camera, "9-results")
    best, texts = play["Profile"].best_ticks, play.texts()
    assert 3600 < best < play.tick
    assert {"The End", "A new best!"} <= set(texts)
    assert any(re.fullmatch(r"Coins  [1-9]\d of \d+", text) for text in texts)
    play.autopilot = False
    play.choose("Title")
    play.arrive("title")
    assert f"Best {best // 3600}:{best // 60 % 60:02}.{best // 6 % 10}" in play.texts()


def test_a_tap_within_one_tick_hops_and_a_held_jump_clears_three_tiles(play):
    play.hold("jump")
    play.release("jump")
    assert 12 < play.rise(40) < 24
    play.hold("jump")
    assert 48 < play.rise() < 64


@pytest.mark.parametrize(("late", "jumps"), [(5, True), (6, False)])
def test_a_jump_still_works_just_after_a_ledge(play, late, jumps):
    play.put(STEP_X - 20, STEP_Y)
    play.hold("move")
    play.until(lambda: not play.wick[tw.Character].on_floor)
    play.step(late)
    play.press("jump")
    assert (play.wick[tw.Character].vy < 0) == jumps


@pytest.mark.parametrize(("early", "jumps"), [(6, True), (7, False)])
def test_a_jump_pressed_just_before_landing_is_kept(play, early, jumps):
    play.put(100, GROUND_Y - 90)
    falling = play.save()
    ticks = play.until(lambda: play.wick[tw.Character].on_floor)
    play.load(falling)
    play.step(ticks - early)
    play.press("jump")
    play.step(early)
    assert ("jump" in play.sounds()) == jumps


def test_a_slime_is_stomped_but_an_urchin_sends_him_back_to_the_lantern(play):
    slime, *_, urchin = play.all("Foe")
    play.put_by(slime, dy=-24)
    play.until(lambda: not slime.alive, seconds=1)
    assert play.rise() > 12
    lantern = play.all("Lantern")[1]
    play.put_by(lantern)
    play.put_by(urchin, dy=-24)
    play.until(lambda: play.clip == "out", seconds=1)
    play.until(lambda: play.clip != "out", seconds=1)
    assert urchin.alive
    assert play.place == pytest.approx((lantern[tw.Pos].x, lantern[tw.Pos].y), abs=1)


def test_a_gems_sparkles_spread_shrink_are_in_a_save_and_go(play):
    def sparkles(play):
        return [(e[tw.Pos].x, e[tw.Pos].y, e[tw.Sprite].scale) for e in play.all("Sparkle")]

    play.put_by(play.all("Gem")[0], dy=8)
    play.step(4)
    early, saved = np.array(sparkles(play)), play.save()
    play.step(20)
    late = sparkles(play)
    assert len(early) == len(late) >= 40
    assert np.ptp(np.array(late)[:, 0]) > 2 * np.ptp(early[:, 0])
    assert 0 < np.mean(late, axis=0)[2] < 0.8 * early[:, 2].mean()
    play.load(saved)
    assert np.array_equal(sparkles(play), early)
    play.step(20)
    assert sparkles(play) == late
    play.until(lambda: not play.all("Sparkle"), seconds=2)
    play.step(2)
    assert play.world.count(play.game.type_named("ComputeTicket")) == 0


def test_a_gate_shuts_when_its_plate_is_left(play):
    (plate,) = play.all("Plate")
    gate = play.field(plate, "Plate.gate")
    shut = gate[tw.Pos].y
    play.put_by(plate)
    play.until(lambda: gate[tw.Pos].y < shut - 40, seconds=1)
    play.put(100, GROUND_Y)
    play.until(lambda: gate[tw.Pos].y == shut, seconds=1)


@pytest.mark.parametrize(
    ("number", "gem", "start", "moves"),
    [
        # Tiles from the gem, and then for each stretch: the way, whether jump is held, and ticks.
        (1, 0, (4, 2.5), [(-1, 1, 40)]),
        (2, 0, (-6.5, 1.5), [(1, 0, 50), (0, 1, 20)]),
        (2, 1, (5, 6), [(-1, 0, 60)]),
        (3, 0, (-11.5, 0.5), [(1, 1, 45), (1, 0, 60)]),
    ],
)
def test_each_gem_can_be_reached(play, number, gem, start, moves):
    play.give(tw.scenes.Switch("level", {"number": number}))
    play.step(2)
    gem = play.all("Gem")[gem]
    play.put_by(gem, start[0] * 16, start[1] * 16 - 4)
    play.step(8)
    for way, jump, ticks in moves:
        play.hold("move", way)
        play.hold("jump", jump)
        play.step(ticks)
    assert not gem.alive and "gem" in play.sounds()


@pytest.mark.parametrize("number", [1, 2, 3])
def test_wild_play_all_over_a_level_never_leaves_it(play, number):
    play.give(tw.scenes.Switch("level", {"number": number}))
    play.step(2)
    dice, right = random.Random(number), play.world.first(tw.Camera)[tw.Camera].right
    for spot in [(right - 8, -8), (8, -8)] if number != 2 else []:
        play.put(*spot)
        play.hold("move", 1 if spot[0] > 8 else -1)
        play.step(15)
        assert 0 < play.place[0] < right
    for kind in "Coin", "Foe", "Home", "Lift", "Mushroom", "Sign":
        play.put_by(dice.choice(play.all(kind)), dy=-12)
        for control in ("move", "duck"):
            play.hold(control, dice.choice([-1, 0, 1]))
        play.press("jump", ticks=dice.randint(1, 12))
        assert len(play.all("Hero")) == 1 and 0 < play.place[0] < right


def test_the_pause_menu_saves_loads_and_goes_back_to_the_lantern(play):
    def from_the_menu(label):
        play.press("pause")
        play.step()
        play.choose(label)
        play.step(4)

    start = play.place
    play.put(STEP_X - 20, STEP_Y)
    from_the_menu("Save (F5)")
    saved = play.place
    assert "Saved" in play.texts()
    from_the_menu("Back to the lantern")
    play.step(40)
    assert play.place == pytest.approx(start, abs=1)
    from_the_menu("Load (F9)")
    assert play.place == saved and "Loaded" in play.texts()


def test_a_fresh_script_service_changes_nothing(play, meadow):
    """Just after a stomp, a coin, a death and a respawn, and now and then between them."""
    cold = Play(play.game)
    cold.load(meadow)
    for each in (play, cold):
        each.put_by(each.all("Foe")[0], dy=-24)
    for tick in range(70):
        if tick % 10 == 0 or cold.sounds(after=cold.tick - 2):
            cold._session.hub.dismiss()
            cold._session.hub.recall()
            cold._session.await_services()
        for each in (play, cold):
            if tick in (20, 25):
                target = each.all("Coin")[0] if tick == 20 else each.all("Foe")[-1]
                tw.teleport(each.wick, target[tw.Pos].x, target[tw.Pos].y)
            each.step()
        assert cold.world.hash() == play.world.hash(), tick
    assert {"stomp", "coin", "out"} <= set(cold.sounds()) and cold.clip == "idle"


def test_killing_the_script_process_changes_nothing():
    pinned, unharmed = PINS["platformer"]
    ticks = sorted(random.Random(1).sample(range(100, unharmed.ticks), 3))
    flags = "--autopilot", "--seed", unharmed.seed
    with new_lab() as lab:
        lab.write("p.toml", 'extends = "server"\nservices.script.placement = "process"\n')
        run = lab.run_paused("platformer", "p.toml", *flags, at=ticks[0])
        for restarts, tick in enumerate(ticks, 1):
            run.step_to(tick)
            run.signal("script", signal.SIGKILL)
            run.until_restarted("script", restarts)
        assert run.step_to(unharmed.ticks).hash == pinned


def test_a_3_ms_tap_f5_f9_and_rewind_in_a_window():
    with xvfb((800, 600)) as display, new_lab() as lab:
        lab.environment["DISPLAY"] = display
        lab.environment["XDG_DATA_HOME"] = str(lab.folder / "data")
        desk = Desk(lab, "platformer", views={"wick": ["Hero", "Pos"]}, events=["sound"])
        witness = desk.witness

        def x():
            return witness.mirror.views["wick"]["Pos.x"][0]

        def walk():
            start = x()
            with desk.holding("Right"):
                witness.follow(lambda: x() > start + 10, "a move")
            witness.follow_ticks(15)

        witness.follow(lambda: witness.frame.tick > 45, "the menu to take keys")
        desk.keys("key", "Return")
        witness.until_text("Arrows to run")
        witness.follow_ticks(240)  # the rewind runs on until its key is up, and must not leave here
        desk.keys("key", "--delay", "0", "F5")
        witness.until_text("Saved")
        saved, tick = x(), witness.frame.tick
        desk.keys("keydown", "--delay", "0", "space", "sleep", "0.003", "keyup", "space")
        witness.follow(lambda: any(e.data.get("name") == "jump" for e in witness.events), "a jump")
        walk()
        desk.rewind_to(tick)
        assert x() == saved
        walk()
        desk.keys("key", "F9")
        witness.until_text("Loaded")
        assert x() == saved


@pytest.mark.parametrize("tune", ["title", "meadow", "cave", "cliffs"])
def test_music_has_headroom_and_loops_without_a_click(tune):
    samples, _ = soundfile.read(FOLDER / "sounds" / "music" / f"{tune}.ogg")
    assert 0.05 < np.sqrt(np.mean(samples**2)) < 0.12 and np.abs(samples).max() < 0.6
    usual_step = np.percentile(np.abs(np.diff(samples, axis=0)), 90)
    assert np.abs(samples[0] - samples[-1]).max() < usual_step
