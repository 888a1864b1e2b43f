import random

import pytest
from PIL import Image
from rulebook.yard import HEAD, begun, game_of, make

import tickwork as tw
from tickwork.kernel.systems.extraction import Feed
from tickwork.messages.protocol import Subscription
from tickwork.services.render.painter import subscription

SIDES = """
start {
  repeat 2 {
    let number = count(Team)
    let side = create Team
    seat side as number
    create Walker at point(20 + 60 * number, 20) with team = side
  }
}
"""
SIGHT = SIDES + "sight any(eye in Body within 30 of it where eye.team == side)"
LOOK = tw.Prefab(
    tw.Box(10, 10, "red"), children={"hat": tw.Prefab(tw.Pos(0, -10), tw.Circle(3, "blue"))}
)


def foggy(text=SIGHT):
    game = game_of(text, players=3, size=(100, 40))
    game.prefab("Walker", LOOK)
    return game


class Viewer:
    def __init__(self, world, player=0, wanted=None):
        self.world, self.views = world, {}
        self.feed = Feed(world, "render", wanted or subscription(world.blueprint.info()), player)

    def xs(self, view="Box"):
        self.world.hash()
        if changes := self.feed.changes():
            for name, columns in (*changes.views.items(), *changes.lists.items()):
                self.views.setdefault(name, {}).update(columns)
        assert len({len(column) for column in self.views[view].values()}) == 1
        return sorted(self.views[view]["Pos.x"].tolist())


def test_each_player_is_sent_what_their_side_sees():
    world, rules = begun(foggy())
    first, second, unseated = (Viewer(world, player) for player in range(3))
    assert (first.xs(), second.xs(), unseated.xs()) == ([20], [80], [20, 80])
    assert first.xs("Circle") == [20]
    foe = rules.having("Walker")[1]
    rules.put(foe, (45, 20))
    world.step()
    assert first.xs() == first.xs("Circle") == second.xs() == [20, 45]
    rules.put(foe, (90, 20))
    world.step()
    before = world.hash()
    assert first.xs() == [20] and first.feed.changes() is None and world.hash() == before


def test_the_picture_leaves_them_out(tmp_path):
    play = tw.Playtest(foggy())
    play.step()
    spots, black = [(20, 20), (20, 10), (80, 20), (80, 10)], [(0, 0, 0)] * 2
    shown = [(255, 0, 0), (0, 0, 255)]
    for player, expected in enumerate([shown + black, black + shown]):
        picture = Image.open(play.screenshot(tmp_path / "fog.png", player=player)).convert("RGB")
        assert [picture.getpixel(at) for at in spots] == expected


def test_frames_stay_true_through_moves_deaths_and_rollbacks():
    world, rules = begun(foggy())
    wanted = Subscription(views={"Box": ["Pos", "Box", "Actor"]}, drawing=True)
    viewer, chance, saved = Viewer(world, 0, wanted), random.Random(2), world.snapshot()
    sides = rules.having("Team")
    for _ in range(200):
        walkers, at = rules.having("Walker"), (chance.randrange(200), 20)
        deed = chance.randrange(10) if walkers else 0
        if deed < 3:
            make(rules, at=at, links={"team": chance.choice(sides)})
        elif deed < 7:
            rules.put(chance.choice(walkers), at)
        elif deed < 9:
            rules.destroy(chance.choice(walkers))
        elif chance.random() < 0.5:
            world.restore(saved)
        world.step()
        seen = [each for each in rules.having("Walker") if rules.sees(sides[0], each)]
        assert viewer.xs() == sorted(each[tw.Pos].x for each in seen)


@pytest.mark.parametrize(
    ("eyes", "xs"),
    [
        (lambda sides: sides[1], [80]),
        (lambda sides: sides, [20, 80]),
        (lambda sides: None, [20, 80]),
        (lambda sides: [], []),
    ],
)
def test_a_game_can_say_whose_sight_a_player_has(eyes, xs):
    game = foggy()
    game.fog(lambda world, player: eyes(tw.Rules(world).having("Team")))
    assert Viewer(game.world()).xs() == xs


def test_there_is_no_fog_without_sight_or_drawing_or_when_it_is_off(tmp_path):
    off = foggy()
    off.fog(False)
    (tmp_path / "rules").mkdir()
    (tmp_path / "prefabs").mkdir()
    (tmp_path / "rules/all.rules").write_text(HEAD + SIGHT)
    (tmp_path / "prefabs/walker.toml").write_text("Box = [4, 4]")
    (tmp_path / "game.toml").write_text('name = "yard"\nfog = false')
    for game in (foggy(SIDES), off, tw.load(tmp_path)):
        assert Viewer(game.world()).xs() == [20, 80]
    assert Viewer(foggy().world(), 0, Subscription(views={"Box": ["Pos", "Box"]})).xs() == [20, 80]


def test_the_children_of_an_item_are_hidden_and_a_camera_never_is():
    world, rules = begun(foggy())
    own, foe = rules.having("Walker")
    foe.add(tw.Camera())
    rules.move(make(rules, links={"team": rules.side(own)}), own, "Bag")
    world.step()
    viewer = Viewer(world)
    assert viewer.xs("Circle") == [20] and viewer.xs("Camera") == [80]


def test_a_game_that_failed_in_its_fog_is_still_drawn_with_no_more_shown():
    world, rules = begun(foggy(SIDES + "sight placed(it) and 1 / it.Health > 5"))
    viewer, late = Viewer(world), Viewer(world)
    assert viewer.xs() == [20]
    rules.set(rules.having("Walker")[1], "Health", 0)
    with pytest.raises(tw.rules.RuleFault):
        viewer.xs()
    assert viewer.feed.changes(has_failed=True) is None
    assert not len(late.feed.changes(has_failed=True).views["Box"]["id"])
