"""A world goes on under rules that were edited since it was saved."""

import random

import pytest

import tickwork as tw
from tickwork.content.rules.operations import Op
from tickwork.hosts.saves.compare import first_difference
from tickwork.hosts.saves.fitting import world_from
from tickwork.hosts.saves.save import Save
from tickwork.kernel.systems.rules.components import Actor
from tickwork.kernel.systems.rules.running import running_of
from tickwork.kernel.systems.rules.stored import STORE, WORDS
from tickwork.messages.num import SCALE

CAMP = """
tag Body, Element.Fire, Element.Ice
tag Echo carried
stat Vigour = 40
stat Might = 2
pool Health max Vigour damage
pool Resolutions
pool Stops
link team allegiance
link rival
pile Pack grants
event Dawn
stream Luck
archetype Mage {
  tags Body
  var Focus = 3
  has Blessed
  area Body within 3 applies Warm
  after Resolved { gain 1 Resolutions }
}
archetype Troll { tags Body; every 7 { deal roll(0, 1, Luck) / 100 to holder tagged Echo } }
archetype Arrow {}
archetype Ring { gives Mighty }
effect Blessed { modify Might + 1 }
effect Mighty { modify Might + 10 }
effect Warm {}
effect Sleepy { lasts 3 Dawn }
effect Burning {
  var Power = 1
  var School: Element = Element.Ice
  lasts 10s
  stacks 5
  every 1s { if under(School, Element.Fire) { deal Power to holder } }
}
effect Patient { holds Jab until Dawn }
ability Jab { target actor; do { deal 1 to target } }
ability Zap {
  target actor
  cooldown 5s
  windup 1s
  do { deal 5 to target }
  on stopped { gain 1 Stops }
}
ability Shoot { target actor; instant; flies Arrow at 1; do { deal 3 to target } }
start {
  let troll = create Troll at point(2, 0)
  let mage = create Mage at point(0, 0) with rival = troll, Focus = 4
  create Ring into mage.Pack
  apply Burning to troll stacks 4 with Power = 2, School = Element.Fire
  apply Sleepy to troll
  apply Patient to troll
  cast Zap at troll by mage tagged Echo
  cast Shoot at troll by mage
}
"""
# Names that sort before and among the camp's, so that every number moves.
MORE = """
tag Aura carried
tag Element.Air
stat Agility
pool Breath max 9
link ally
pile Bag
event Alarm
stream Dice
command Blink
archetype Ant {}
effect Aflame {}
ability Kick { windup 2; cooldown 1 }
"""


def game_of(text, migration=None):
    game = tw.Game("camp", version=2 if migration else 1)
    game.space.is_lenient = True
    if text:
        game.rules(text)
    if migration:
        game.migration(1)(migration)
    return game


def edited(text, *pairs):
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


class Camp:
    def __init__(self, text=CAMP, world=None, ticks=14):
        self.text, self.world, self.lost = text, world or game_of(text).world(), []
        self.step(0 if world else ticks)

    def step(self, ticks):
        for _ in range(ticks):
            self.world.step()
        return self

    def save(self):
        world = self.world
        return Save.decode(Save.of(world.blueprint, world.snapshot(), "").encode(), "camp")

    def under(self, text, migration=None, forgiving=False):
        lost = []
        on_loss = lost.append if forgiving else None
        made = Camp(text, world_from(self.save(), game_of(text, migration), "camp", on_loss))
        made.lost = lost
        return made

    def after(self, *pairs, **options):
        return self.under(edited(self.text, *pairs), **options)

    def number(self, listed, name):
        names = [getattr(each, "name", each) for each in getattr(self.catalog, listed)]
        return names.index(name)

    @property
    def catalog(self):
        return self.world.blueprint.catalog

    def ask(self, op, *operands):
        return running_of(self.world).machine.call(op, *operands)

    def actor(self, archetype):
        rows = self.world.each(tw.Entity, Actor)
        return next((entity.id for entity, row in rows if row.archetype == archetype), 0)

    def __getitem__(self, path):
        """A pool's amount, a stat, or an effect's stacks."""
        archetype, name = path.split(".")
        for op, listed, sign in (
            (Op.POOL, "pools", 1), (Op.STAT, "stats", 1), (Op.STACKS, "definitions", -1),
        ):  # fmt: skip
            if any(each.name == name for each in getattr(self.catalog, listed)):
                return self.ask(op, self.actor(archetype), sign * self.number(listed, name)) / SCALE
        raise KeyError(name)


def test_the_same_rules_leave_a_world_untouched():
    camp = Camp(ticks=0)
    for _ in range(20):
        assert camp.under(CAMP + "# a remark").world.hash() == camp.world.hash()
        camp.step(7)


@pytest.mark.parametrize("ticks", [0, 14, 60, 119])
def test_new_names_change_nothing_that_was_there(ticks):
    camp = Camp(ticks=ticks)
    wider = camp.under(CAMP + MORE)
    assert wider["Mage.Breath"] == 9
    assert wider.step(200).world.hash() == Camp(CAMP + MORE, ticks=ticks + 200).world.hash()
    back = camp.under(CAMP + MORE).under(CAMP, forgiving=True)
    assert back.lost == ["the pool Breath"]
    assert back.world.hash() == camp.world.hash()


def test_new_variables_beats_and_pools_start_as_declared():
    camp = Camp().after(
        "var Focus = 3", "var Aim = Might\n var Focus = 3\n var Sum = Aim + Focus\n Rage = Sum",
        "has Blessed", "has Blessed, Hale\n every Focus { gain Sum Stops }",
        "link rival", "link rival\npool Rage max 50 start 1\npool Mana max Vigour",
        "effect Warm {}", "effect Warm {}\neffect Hale { modify Vigour + 5 }",
    )  # fmt: skip
    assert [camp[name] for name in ("Mage.Rage", "Troll.Rage")] == [17, 1]
    assert [camp[name] for name in ("Mage.Mana", "Troll.Mana", "Mage.Health")] == [45, 40, 40]
    assert (camp.step(3)["Mage.Stops"], camp.step(1)["Mage.Stops"]) == (0, 17)


def test_lower_limits_hold_at_once():
    camp = Camp().after("Vigour = 40", "Vigour = 9", "stacks 5", "stacks 2", "every 1s", "every 2")
    assert (camp["Troll.Health"], camp["Troll.Burning"]) == (9, 2)
    assert camp.step(2)["Troll.Health"] == 7


def test_actors_follow_what_they_have_give_and_apply():
    camp = Camp()
    assert (camp["Mage.Might"], camp["Troll.Warm"]) == (13, 1)
    swapped = camp.after(
        "has Blessed", "has Sleepy", "gives Mighty", "gives Patient",
        "applies Warm", "applies Blessed",
    )  # fmt: skip
    held = ("Mage.Mighty", "Mage.Sleepy", "Mage.Patient", "Troll.Warm", "Troll.Blessed")
    assert [swapped[name] for name in held] == [0, 1, 1, 0, 1]
    bare = camp.after(
        "Pack grants", "Pack\npile Belt grants", "area Body within 3 applies Warm", ""
    )
    assert (bare["Mage.Might"], bare["Troll.Warm"]) == (3, 0)
    assert bare.under(CAMP).step(1)["Mage.Might"] == 13

    running_of(camp.world).write(
        Op.REMOVE, camp.actor("Mage"), -camp.number("definitions", "Blessed"), 0, 0
    )
    assert camp.under(CAMP + MORE)["Mage.Blessed"] == 0, "it was taken off in play"


LOSSES = {
    "the archetype Troll": ("Troll", "Ogre"),
    "the effect Burning": ("Burning", "Scorched"),
    "the ability Zap": ("Zap", "Jolt"),
    "the variable Burning.Power": ("Power", "Heat"),
    "the pool Health": ("Health", "Life"),
    "the link rival": ("rival", "enemy"),
    "the pile Pack": ("Pack", "Sack"),
    "the tag Element.Fire": ("Element.Fire", "Element.Flame"),
    "the event Dawn": ("Dawn", "Morning"),
}


@pytest.mark.parametrize("loss", LOSSES)
def test_what_is_gone_is_refused_or_told_unless_a_migration_says_what_to_do(loss):
    camp, pair, name = Camp(), LOSSES[loss], loss.split()[-1]
    with pytest.raises(tw.ContentError, match=f"{loss} is in the save, but not in the game"):
        camp.after(*pair)
    forgiven = camp.after(*pair, forgiving=True)
    assert forgiven.lost == [loss]
    dropped = camp.after(*pair, migration=lambda saved: saved.drop_from_rules(name))
    assert dropped.step(200).world.hash() == forgiven.step(200).world.hash()
    renamed = camp.after(*pair, migration=lambda saved: saved.rename_in_rules(name, pair[1]))
    assert first_difference(renamed.save(), Camp(renamed.text).save()) is None


def test_two_pools_cannot_become_one():
    with pytest.raises(tw.ContentError, match="cannot rename Stops: the save has Health too"):
        Camp().under(CAMP, migration=lambda saved: saved.rename_in_rules("Stops", "Health"))


def test_actors_go_with_their_archetype_and_items_with_their_pile():
    camp = Camp()
    left = camp.after("Mage", "Witch", forgiving=True).step(1)
    assert [left.actor(name) for name in ("Mage", "Ring", "Arrow")] == [0, 0, 0]
    assert left["Troll.Warm"] == 0
    spilled = camp.after("Pack", "Sack", forgiving=True)
    assert (spilled.actor("Ring"), spilled["Mage.Might"]) == (0, 3)


def test_an_activation_that_cannot_go_on_is_stopped_and_resolved():
    camp = Camp()
    quick = camp.after("  windup 1s\n", "", "flies Arrow at 1; ", "", forgiving=True)
    assert quick.lost == ["the stage Shoot.flight", "the stage Zap.windup"]
    assert (quick["Mage.Stops"], quick["Mage.Resolutions"], quick.actor("Arrow")) == (1, 2, 0)
    assert not quick.ask(Op.BUSY, quick.actor("Mage"))
    assert camp.after("Zap", "Jolt", forgiving=True)["Mage.Resolutions"] == 1
    assert camp.step(60).after("  cooldown 5s\n", "").lost == []


def test_a_held_order_goes_with_its_hold():
    camp = Camp(edited(CAMP, "effect Patient {", "effect Patient { grants Jab;"))
    troll, jab = camp.actor("Troll"), camp.number("definitions", "Jab")
    assert running_of(camp.world).write(Op.ACTIVATE, troll, jab, [troll], *[0] * 7)
    assert camp.under(camp.text + MORE).ask(Op.ORDERED, troll, 0)
    assert not camp.after("Patient", "Calm", forgiving=True).ask(Op.ORDERED, troll, 0)


def test_a_game_can_gain_and_lose_its_rules():
    assert Camp("").under(CAMP)["Mage.Might"] == 13
    with pytest.raises(tw.ContentError, match="the state of the rules is in the save"):
        Camp().under("")
    bare = Camp().under("", forgiving=True).step(1)
    assert STORE not in bare.save().stores
    afresh = Camp(ticks=100).under(CAMP, migration=lambda saved: saved.drop_from_rules("*"))
    assert (afresh["Troll.Health"], afresh.world.count(Actor)) == (40, Camp().world.count(Actor))


def test_a_formula_that_fails_on_the_old_world_is_named():
    with pytest.raises(tw.ContentError, match=r"(?s)cannot be mapped.*a division by zero"):
        Camp().under(CAMP + "pool Odds start 1 / Stops")


@pytest.mark.parametrize("text", [CAMP, CAMP + MORE], ids=["same", "edited"])
def test_damaged_words_are_refused_as_the_save_is_loaded(text):
    save, game, draw, refused = Camp().save(), game_of(text), random.Random(1), 0
    tables = save.stores[STORE]
    whole = tables[WORDS]
    for at in range(0, len(whole), 24):
        word = draw.choice((-1, -(2**63), 99, 2**40)).to_bytes(8, "little", signed=True)
        tables[WORDS] = whole[:at] + word + whole[at + 8 :]
        try:
            world_from(save, game, "camp")
        except tw.ContentError:
            refused += 1
    assert refused > 13


def test_a_difference_is_told_by_name():
    def told(*pairs):
        return str(first_difference(Camp().save(), Camp(edited(CAMP, *pairs)).save()))

    assert told("Focus = 4", "Focus = 4.5").endswith("].holds.Mage.Focus: 4 against 4.5")
    assert told("stacks 4", "stacks 3").endswith("].holds.Burning.stacks: 4 against 3")
    assert told("Vigour = 40", "Vigour = 30").endswith("].pools.Health: 40 against 30")
    assert "holds.Sleepy: {'stacks': 1" in told("  apply Sleepy to troll\n", "")
    assert told("stream Luck", "stream Luck\nevent Dusk") == (
        "rules.declared.events.Dusk: absent against present"
    )
