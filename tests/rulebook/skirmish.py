"""A game that uses all of the kit, for its tests."""

import tickwork as tw

RULES = """
pool Health max 20 damage
pool Mana max 10
pool Cunning max 5 hidden
stat Armour = 2
link team allegiance
global hero, brute, imp, friend, lurker
tag Body, Attack, Element.Fire, Element.Frost, Champion
sight not has(it, Unseen)

archetype Team {}
archetype Unseen {}
archetype Fighter { tags Body }
archetype Hero from Fighter { tags Champion; grants Ignite, Mend, Meteor, Draw, Cleave, Surge, Ray }
archetype Brute from Fighter { has Scheming; grants Mend }
archetype Imp from Fighter { Health = 4 }
archetype Lurker from Fighter, Unseen { grants Mend }

effect Scheming { hidden; modify Armour + 5 }
effect Burning {
  text "Takes 1 a second for each stack."
  lasts 3s; stacks 3
  every 1s { deal self.stacks to holder tagged Element.Fire }
}
effect Dazed { lasts 2 turns; blocks Attack }

ability Ignite {
  text "Scorches a foe, and sets it alight."
  tags Attack
  target actor Body within 200 where foe(holder, it) else "That is no foe."
  costs 3 Mana
  cooldown 2s
  do { deal 4 to target tagged Element.Fire; apply Burning to target }
}
ability Mend { costs 2 Mana; windup 0.5s; do { heal 5 } }
ability Meteor {
  title "Meteor Shower"
  target point within 250
  do { for each body in Body within 80 of target { deal 2 to body tagged Element.Frost } }
}
ability Draw { target direction; charge up 1s held; do { gain 10 * charge Cunning } }
ability Cleave { target actor Body where foe(holder, it) up to 2
  do { for each body in targets { deal 1 to body } } }
ability Surge { takes Power; costs Power Mana; do { heal Power } }
ability Ray { channel 2s held { every 10 { gain 1 Mana } } }

choice Spoils { text "Take what you will."; grants Loot, Leave }
ability Loot { target actor Body; do { lose 1 Health on target } }
ability Leave { do { gain 1 Mana } }

start {
  let ours = create Team
  let theirs = create Team
  seat ours as 0
  seat theirs as 1
  let hero_ = create Hero at point(220, 150) with team = ours
  let friend_ = create Fighter at point(180, 190) with team = ours
  let brute_ = create Brute at point(350, 120) with team = theirs
  let imp_ = create Imp at point(390, 170) with team = theirs
  let lurker_ = create Lurker at point(260, 150) with team = theirs
  set link hero = hero_
  set link friend = friend_
  set link brute = brute_
  set link imp = imp_
  set link lurker = lurker_
}
"""
CUES = [
    tw.kit.Cue(kind="Damage", numbers="gold"),
    tw.kit.Cue("Element", burst="orange", sound=440),
]


def skirmish(draw=None, more="", **options):
    """`options` are the ability bar's."""
    game = tw.Game("skirmish", players=2, background="#232a36")
    game.rules(RULES + more)
    game.prefab("Fighter", tw.Prefab(tw.Circle(12, "teal")))

    @game.draw
    def hud(screen: tw.Screen, rules: tw.Rules) -> None:
        kit, hero = tw.kit.Kit(screen), rules.global_link("hero")
        if draw:
            draw(kit, screen, rules)
            return
        kit.pool_bars("Body", "Health")
        kit.cast_bars("Body")
        kit.effects(rules.global_link("brute"))
        kit.cues(CUES)
        kit.pool_bar(hero, "Health", (8, 8))
        kit.pool_bar(hero, "Mana", (8, 28))
        kit.effects(hero, (8, 52))
        kit.stat(hero, "Armour", (632, 8), "top_right")
        kit.cast_bar(hero, (320, 290), anchor="bottom")
        kit.ability_bar(hero, **options)

    return game
