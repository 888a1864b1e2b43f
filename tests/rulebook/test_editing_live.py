"""A designer edits the rules of a game that is running and being recorded."""

from travel.kit import HEADLESS, Witness, act, edit, kill_kernel, profile, replayed

import tickwork as tw
from tickwork.messages import orders

GAME = """
import tickwork as tw

game = tw.Game("spar")


class Board(tw.State):
    hero: int = 0
    foe: int = 0
    health: float = 0
    bar: str = ""


@game.system
def watch(rules: tw.Rules, board: Board) -> None:
    hero, foe = rules.global_link("hero"), rules.global_link("foe")
    board.hero, board.foe, board.health = hero.id, foe.id, float(rules.get(foe, "Health"))
    board.bar = ", ".join(f"{row.ability} {dict(row.price)}" for row in rules.abilities(hero))
"""
RULES = """
pool Health max 100 damage
global hero, foe
archetype Fighter { grants Strike }
ability Strike { target actor Fighter; do { deal 3 to target; apply Sore to target } }
effect Sore { stacks 9; every 7 { gain random() Woe } }
pool Woe
start {
  let first = create Fighter
  let second = create Fighter
  set link hero = first
  set link foe = second
}
"""
BLAST = """grants Strike, Blast }
pool Breath max 10
ability Blast {
  target actor Fighter; costs 4 Breath; do { deal 10 * stacks(target, Sore) to target }
}
"""


class Bout:
    def __init__(self, lab):
        (lab.folder / "spar/rules").mkdir(parents=True)
        self.file, game = lab.write("spar/rules/main.rules", RULES), lab.write("spar/spar.py", GAME)
        tw.load(game).world()  # so that the run does not wait for a first compile
        self.run = lab.run(game, profile(lab, HEADLESS), "--watch", "--record", "a.twrec")
        self.witness = Witness(lab, self.run, drawing=True, states=["Board"])
        self.witness.follow_ticks(2)

    @property
    def board(self):
        return self.witness.mirror.states["Board"]

    def use(self, ability):
        """Why it was refused, if it was."""
        fields = {"caster": self.board["hero"], "ability": ability, "target": self.board["foe"]}
        [outcome] = self.witness.submit(orders.Call("tw:rules.use", fields))
        return outcome.refused

    def until(self, field, value):
        self.witness.follow(lambda: self.board[field] == value, f"{field} to be {value!r}")


def test_a_new_ability_is_usable_at_once_and_the_recording_outlives_the_files(lab):
    bout = Bout(lab)
    assert "Blast" in bout.use("Blast")
    assert not bout.use("Strike")
    bout.until("health", 97)
    assert not act(bout.run, "save", lab.folder / "before.twsave").error

    edit(bout.file, "grants Strike }", BLAST)
    bout.until("bar", "Strike {}, Blast {'Breath': Num(4)}")
    assert [bout.use(name) for name in ("Strike", "Blast", "Blast")] == ["", "", ""]
    assert "Breath" in bout.use("Blast")
    bout.until("health", 54)

    edit(bout.file, "4 Breath", "4 Braeth")
    bout.witness.until_text("main.rules:7:")
    bout.witness.until_text("Did you mean 'Breath'?")
    edit(bout.file, "4 Braeth", "1 Breath")
    bout.until("bar", "Strike {}, Blast {'Breath': Num(1)}")
    assert bout.board["health"] == 54

    assert not act(bout.run, "load", lab.folder / "before.twsave").error
    bout.until("health", 97)
    assert not bout.use("Blast")
    bout.until("health", 87)
    kill_kernel(bout.run)
    bout.witness.follow_ticks(20)
    assert bout.board["health"] == 87

    bout.witness.close()
    ended = bout.run.act("stop")
    bout.file.write_text("these are no longer rules")
    result = replayed(lab, "a.twrec")
    assert result["hash"] == ended.hash
    assert result["verified"] == result["position"] > ended.tick
