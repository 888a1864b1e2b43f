import pytest

import tickwork as tw
from tickwork.hosts.authoring.loading import load
from tickwork.hosts.playtest.generated import generated_input
from tickwork.hosts.playtest.invariants import InvariantBroken
from tickwork.hosts.playtest.unsupervised import open_session
from tickwork.kernel.systems.scenes.stack import stack_of

BARRED = """
global hero
archetype Fighter { grants Rest, Poke, Walk, Draw }
ability Rest {}
ability Poke { target actor Fighter where it != holder }
ability Walk { target point }
ability Draw { charge up 5 held }
start { set hero = create Fighter at point(0, 0); seat hero as 0; create Fighter at point(9, 0) }
"""
PLUGGED = 'systems = ["hud.py"]'
BAR_IN_PYTHON = """
import tickwork as tw
hud = tw.Plugin()
@hud.draw
def bar(screen: tw.Screen, rules: tw.Rules):
    tw.kit.Kit(screen).ability_bar(rules.global_link("hero") if rules.has_begun else None)
"""
BAR_IN_LUA = """return {
  init = function() rules.begin() end,
  render = function() kit.ability_bar(rules.global_link("hero")) end,
}"""


class Count(tw.State):
    n: int = 0


def counting(**options):
    game = tw.Game("counting", **options)

    @game.system
    def count(state: Count):
        state.n += 1

    return game


def test_a_playtest_stops_at_an_assertion_and_a_plain_world_does_not():
    game, plugin = counting(), tw.Plugin()

    @plugin.invariant
    def is_small(state: Count):
        assert state.n < 3, "too many"

    game.use(plugin)
    play = tw.Playtest(game)
    with pytest.raises(AssertionError, match="too many"):
        play.step(9)
    plain, without = game.world(), counting().world()
    for _ in range(5):
        plain.step(), without.step()
    assert play.tick == 3 and plain.hash() == without.hash()


def test_only_a_running_scenes_invariant_counts():
    first, other = tw.Scene("first"), tw.Scene("other")
    game = counting(scene=first)
    game.use(other)
    other.invariant(lambda: False)

    @first.invariant
    def is_small(state: Count):
        return state.n < 4

    with pytest.raises(InvariantBroken, match=r"first\.is_small does not hold after tick 4"):
        tw.Playtest(game).step(9)


def test_an_invariant_cannot_change_the_world():
    game = counting()
    game.invariant(lambda world: world.spawn(tw.Pos(0, 0)))
    with pytest.raises(tw.WorldError):
        tw.Playtest(game).step()


@pytest.mark.parametrize(
    ("body", "told"),
    [("assert(state.n < 3, 'too many')", "too many"), ("return state.n < 3", "returned false")],
)
def test_a_lua_scene_has_an_invariant(tmp_path, body, told):
    (tmp_path / "game.toml").write_text('name = "lua"\nscene = "main"\n')
    (tmp_path / "scenes").mkdir()
    (tmp_path / "scenes/main.lua").write_text(
        "local S = {}\nfunction S.init() state.n = 0 end\n"
        "function S.update() state.n = state.n + 1 end\n"
        f"function S.invariant() {body} end\nreturn S"
    )
    with pytest.raises(InvariantBroken, match=f"(?s)scenes/main.lua.*after tick 3.*{told}"):
        tw.Playtest(tmp_path).step(9)


def test_generated_input_leaves_the_title_and_depends_on_its_seed():
    game = load("platformer")

    def played(seed):
        session, scenes = open_session(game, game.world(0)), set()
        for _ in range(120):
            session.advance(generated_input(session, seed))
            scenes.add(stack_of(session.simulation.world).entries[-1].name)
        return session.simulation.hash(), scenes

    first = played(1)
    assert first == played(1) != played(2)
    assert "level" in first[1]


@pytest.mark.parametrize("language", ["python", "lua"])
def test_generated_input_works_an_ability_bar(tmp_path, language):
    files = {
        "game.toml": 'name = "spar"\n' + ('scene = "main"' if language == "lua" else PLUGGED),
        "rules/all.rules": BARRED,
        "hud.py": BAR_IN_PYTHON,
        "scenes/main.lua": BAR_IN_LUA,
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    game = load(tmp_path)
    session = open_session(game, game.world(0))
    for _ in range(400):
        session.advance(generated_input(session, 1))
    rules = tw.Rules(session.simulation.world)
    used = {entry.name for entry in rules.journal() if entry.kind == "Finished"}
    assert used == {"Rest", "Poke", "Walk", "Draw"}
