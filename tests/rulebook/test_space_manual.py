"""The examples of docs/rules-space.md."""

from manual.pages import snippets

import tickwork as tw

PROGRAM, FEET = snippets("rules-space", "python")
[JUMPING] = snippets("rules-space", "rules")
JUMPER = f"""
import tickwork as tw
game = tw.Game("jumper")
game.physics()
game.button("jump", keys="space")
game.rules('''{JUMPING}start {{ create Hero at point(0, 0) }}''')
game.prefab("Hero", tw.Prefab(tw.Character(), tw.Collider.circle(5)))
game.start(lambda world: world.spawn(tw.Pos(0, 20), tw.Collider.box(50, 10)))
{FEET}
"""


def played(text, folder):
    (folder / "main.py").write_text(text)
    return tw.Playtest(folder / "main.py")


def test_the_thief_is_noticed_only_in_the_light(tmp_path):
    play = played(PROGRAM, tmp_path)
    play.hold("move")
    play.step(150)
    rules = tw.Rules(play.world)
    assert rules.get(rules.global_link("thief"), "Alarm") == len(range(283, 360, 3))


def test_the_hero_jumps_from_the_floor_and_not_from_the_air(tmp_path):
    play, speeds = played(JUMPER, tmp_path), []
    for wait in (40, 10):
        play.step(wait)
        play.press("jump")
        speeds.append(play.world.first(tw.Character)[tw.Character].vy)
    assert -200 <= speeds[0] < -180 and -160 < speeds[1] < 0
