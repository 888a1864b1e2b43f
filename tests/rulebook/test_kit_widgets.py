"""What the kit's widgets draw."""

import pytest
from manual.pages import snippets
from rulebook.skirmish import skirmish

import tickwork as tw
from tickwork.messages.drawing import Image, Polygon, Rect, Text, Widget


def test_the_pages_game_plays(tmp_path):
    (tmp_path / "spar.py").write_text(snippets("rules-kit", "python")[0])
    play = tw.Playtest(tmp_path / "spar.py")
    play.kit.press("1")
    assert "Mage: -4 Health" in play.texts()
    play.kit.click(420, 150)
    assert {"4", "7 / 10"} <= {*play.texts()} and len(play.kit.cues) == 2
    play.kit.press("1")
    assert play.kit.refusal == "Ignite is not ready for 1 s."
    with pytest.raises(tw.WorldError, match="no bar takes '2' now"):
        play.kit.press("2")


def test_the_picture_does_not_depend_on_what_the_side_cannot_see():
    pictures = []
    for is_busy in (False, True):
        play = tw.Playtest(skirmish())
        rules = tw.Rules(play.world)
        lurker, brute = map(rules.global_link, ("lurker", "brute"))
        play.kit.press("3")
        play.kit.point(260, 150)
        if is_busy:
            rules.deal(lurker, 19, tags=["Element.Fire"])
            rules.apply(lurker, "Burning")
            rules.activate(lurker, "Mend")
            rules.put(lurker, (270, 140))
            rules.set(brute, "Cunning", 1)
            rules.remove(brute, "Scheming")
        play.step(20)
        pictures.append([play.shapes(), play.shapes(player=1)])
    assert pictures[0][0] == pictures[1][0] and pictures[0][1] != pictures[1][1]


def test_bars_are_not_drawn_far_outside_the_picture():
    def bars(at, **framing):
        def draw(kit, screen, rules):
            screen.look_at(at, **framing)
            kit.pool_bars("Body", "Health")

        return sum(type(each) is Rect for each in tw.Playtest(skirmish(draw)).shapes())

    assert bars((9000, 0)) == 0
    assert bars((0, 0)) == bars((9000, 0), zoom=0.01) == bars((9000, 0), bounds=(0, 0, 9, 9)) > 0


def test_bars_over_an_actor_stack_and_keep_their_size_under_a_zoom():
    def heights(zoom):
        def draw(kit, screen, rules):
            screen.look_at((0, 0), zoom)
            for pool in ("Health", "Mana"):
                kit.pool_bar(rules.global_link("imp"), pool, size=(40, 4))

        play = tw.Playtest(skirmish(draw))
        back, fill, upper, _ = (each for each in play.shapes() if type(each) is Rect)
        assert back.setting.entity == tw.Rules(play.world).global_link("imp").id
        assert upper.y + upper.height < back.y < -12 and fill.width < back.width / 5
        return back.width * zoom, back.height * zoom

    assert heights(1) == heights(4) == (40, 4)


def test_a_cooldown_sweeps_round():
    play, areas = tw.Playtest(skirmish()), []
    play.kit.press("1")
    play.kit.press("1")
    for _ in range(3):
        play.step(29 if not areas else 30)
        (sweep,) = (each for each in play.shapes() if type(each) is Polygon)
        x, y = memoryview(sweep.points).cast("f")[::2], memoryview(sweep.points).cast("f")[1::2]
        areas.append(sum(x[n - 1] * y[n] - x[n] * y[n - 1] for n in range(len(x))))
    assert [area / areas[2] for area in areas] == pytest.approx([3, 2, 1], abs=0.01)


@pytest.mark.parametrize("size", [(160, 144), (320, 180), (360, 640), (1920, 1080)])
def test_many_rows_and_long_words_stay_in_the_picture_as_text(size):
    title = "<b>{0}%s[red]" + "W" * 300
    more = f'ability A0 {{ title "{title}"; text "{"so very long " * 300}" }}\n'
    more += "".join(f"ability A{n} {{}}\n" for n in range(1, 60))
    more += f"effect Lore {{ grants {', '.join(f'A{n}' for n in range(60))} }}"
    game = skirmish(more=more, only=lambda row: row.ability.startswith("A"))
    game.size = size
    play = tw.Playtest(game)
    rules = tw.Rules(play.world)
    rules.apply(rules.global_link("hero"), "Lore")
    play.kit.press("right")
    (bar,) = play.kit.bars
    assert len(bar.boxes) >= 9
    for box in bar.boxes.values():
        assert (
            0 <= box.x < box.right <= size[0] and size[1] / 2 - 12 <= box.y < box.bottom <= size[1]
        )
    titles = [text for text in play.texts() if text.startswith("<b>")]
    assert len(titles) == 2 and titles[1].startswith("<b>{0}%s[red]") and titles[1].endswith("…")


def test_the_game_styles_them():
    def draw(_, screen, rules):
        theme = tw.Theme(size=20, text="pink")
        kit = tw.kit.Kit(screen, theme=theme, colors={"Mana": "lime"}, icons={"Attack": "sword"})
        kit.pool_bar(rules.global_link("hero"), "Mana", (0, 0), label="")
        kit.ability_bar(rules.global_link("hero"), abilities=["Ignite", "Mend"])

    shapes = tw.Playtest(skirmish(draw)).shapes()
    assert shapes[1].color == 0x00FF00FF
    assert [each.name for each in shapes if type(each) is Image] == ["sword"]
    (mend,) = (each for each in shapes if type(each) is Text and len(each.text) > 1)
    assert (mend.text, mend.size, mend.color) == ("Mend", 17, 0xFFC0CBFF)


def test_hovering_over_an_effect_explains_it():
    play = tw.Playtest(skirmish())
    rules = tw.Rules(play.world)
    rules.apply(rules.global_link("hero"), "Burning", 3)
    play.kit.point(20, 60)
    assert {"3 stacks · 3.0s left", "Takes 1 a second for each stack."} <= {*play.texts()}


def test_a_game_leaves_its_bookkeeping_out_of_the_strip():
    def draw(kit, screen, rules):
        kit.effects(rules.global_link("hero"), (0, 0), without=["Dazed"], only=lambda e: e.left)

    play = tw.Playtest(skirmish(draw))
    rules = tw.Rules(play.world)
    for effect in ("Dazed", "Scheming", "Burning"):
        rules.apply(rules.global_link("hero"), effect)
    assert {*play.texts()} == {"Bu", "3.0s"}


@pytest.mark.parametrize("waits", ["", "waits true"])
def test_a_long_forecast_catches_up_with_the_pointer(waits):
    more = """
    ability Hail { target point; channel 4s {
      every 1s { for each body in Body within 20 of target { deal 1 to body } } } }
    effect Lore { grants Hail }
    start priority -1 { apply Lore to hero }
    """
    play = tw.Playtest(skirmish(more=more + waits, abilities=["Hail"]))
    play.step(5)
    play.kit.point(350, 120)
    play.kit.press("1")
    play.kit.point(390, 170)
    assert "Brute: -4 Health" in play.texts()
    play.step(16)
    assert "Imp: -4 Health" in play.texts()


def test_a_frozen_scenes_bar_is_seen_and_takes_nothing():
    game = skirmish(lambda *_: None)
    world = game.world()
    for frozen in (False, True):
        screen = game.screen(world)
        options = {"actor": tw.Rules(world).global_link("hero").id, "frozen": frozen}
        assert len(screen.around([Widget(0, 0, "ability_bar", options)])) > 20
        screen._viewer.console.settle(screen)
        assert (screen._viewer.console.added_to(None) is None) == frozen


def scripted(name, **options):
    game = skirmish(lambda *_: None)
    world = game.world()
    options.setdefault("actor", tw.Rules(world).global_link("hero").id)
    return game.screen(world).around([Widget(0, 0, name, options, place="main.lua:7")])


def test_a_scripts_widget_is_the_same_as_pythons():
    game = skirmish(lambda kit, _, rules: kit.ability_bar(rules.global_link("hero"), keys=["q"]))
    assert scripted("ability_bar", keys=["q"], fill=[]) == game.screen(game.world()).shapes


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("pool_bat", {}, "Did you mean 'pool_bar'"),
        ("pool_bar", {"pool": "Mana", "colour": "red"}, "Did you mean 'color'"),
        ("pool_bar", {"pool": "Manna"}, "Did you mean 'Mana'"),
        ("pool_bar", {"pool": "Mana", "at": "here"}, "here"),
        ("pool_bar", {"pool": "Mana", "actor": "hero"}, "not an actor"),
        ("ability_bar", {"keys": ["spce"]}, "Did you mean 'space'"),
        ("ability_bar", {"player": 7}, "has no 7"),
        ("ability_bar", {"zoom": 0}, "above 0"),
        ("ability_bar", {"theme": {"sise": 3}}, "sise"),
    ],
)
def test_a_scripts_mistake_has_its_place(name, options, words):
    with pytest.raises(tw.GameFault, match=f"^main.lua:7: .*{words}"):
        scripted(name, **options)
