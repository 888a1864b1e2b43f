"""Real processes, a real window and real input."""

import subprocess

from xvfb import xvfb

PROFILE = 'extends = "desktop"\nservices.audio = false\nservices.input.options.gamepads = false'
GAME = """
import tickwork as tw

game = tw.Game("forge")
game.prefab("Mage", tw.Prefab(tw.Circle(0.5, "teal")))


@game.draw
def hud(screen: tw.Screen, rules: tw.Rules) -> None:
    screen.look_at((0, 0), zoom=32)
    kit = tw.kit.Kit(screen)
    kit.pool_bar(rules.global_link("hero"), "Mana", (8, 8))
    kit.stat(rules.global_link("far"), "Health")
    kit.cues([tw.kit.Cue(kind="Damage", text="Ouch", seconds=3)])
    kit.ability_bar(rules.global_link("hero"))
"""
RULES = """
pool Health max 20 damage
pool Mana max 10
global hero, far
waits true
archetype Mage { grants Rest }
archetype Ogre from Mage {}
ability Rest { do { gain 1 Mana } }
start {
  let made = create Mage at point(-3, 0)
  seat made as 0
  set link hero = made
  create Mage at point(-1, 2)
  let ogre = create Ogre at point(4, -1)
  set link far = ogre
}
"""
ADDED = """
ability Zap { title "Spark"; target actor Mage within 9; costs 3 Mana; do { deal 7 to target } }
"""


def test_an_ability_written_while_it_runs_is_priced_previewed_used_and_replayed(lab):
    (lab.folder / "forge/rules").mkdir(parents=True)
    lab.write("forge/rules/forge.rules", RULES)
    game, profile = lab.write("forge/game.py", GAME), lab.write("quiet.toml", PROFILE)
    with xvfb((800, 450)) as display:
        lab.environment["DISPLAY"] = display
        run = lab.run(game, profile, "--watch", "--frame-rate", 10, "--record", "forge.twr")
        guest, shown = run.guest(drawing=True), []

        def x(*words):
            command = ["xdotool", *map(str, words)]
            return subprocess.check_output(command, env=lab.environment, text=True, timeout=20)

        def texts():
            if guest.frame and guest.frame.drawing is not None:
                shown[:] = [shape.text for shape in guest.frame.drawing if hasattr(shape, "text")]
            return shown

        guest.follow(lambda: "Rest" in texts(), "the bar")
        lab.write(
            "forge/rules/forge.rules", RULES.replace("grants Rest", "grants Rest, Zap") + ADDED
        )
        run.until_logged("Reloaded")
        guest.close()
        guest = run.guest("second", drawing=True)
        guest.follow(lambda: texts()[-4:-1] == ["Spark", "2", "3"], "the new row")

        window = x("search", "--sync", "--onlyvisible", "--name", "^forge$").split()[0]
        x("windowfocus", "--sync", window)
        scale = int(x("getwindowgeometry", window).split()[-1].split("x")[0]) / 640
        x("key", "2")
        guest.follow(lambda: "Mage: -7 Health" in texts(), "the forecast at the nearest")
        tick = guest.frame.tick
        x("mousemove", "--window", window, round(448 * scale), round(148 * scale))
        guest.follow(lambda: "Ogre: -7 Health" in texts(), "the forecast under the pointer")
        assert "3 Mana · reach 9" in texts() and guest.frame.tick == tick
        x("click", 1)
        guest.follow(lambda: {"Health 13", "7 / 10", "Ouch"} <= {*texts()}, "its use")
        guest.follow(lambda: "Ouch" not in texts(), "the cue's end")
        assert guest.frame.tick < tick + 10
        guest.close()
        run.act("stop")
        played = run.result
    assert lab.call("replay", "forge.twr", "--trust", "--json").result["hash"] == played["hash"]
