"""Each construct, run in a world. The rules say what they see with `note`."""

import random

import pytest

import tickwork as tw
from tickwork.kernel.systems.rules.running import running_of
from tickwork.messages.num import Num

HEAD = """
plane 100 by 100
tag Body, Card, Element.Fire, Element.Ice
stat Might = 2
stat Haste = 1
pool Health max 20 damage
pool Mana max 10 start 5
link team allegiance
global a, b, c
pile Deck
pile Hand grants
event Note, Ping
command Push
stream Loot
archetype Side
archetype Arrow
archetype Fighter { tags Body }
archetype Coin { tags Card; var Worth; on start { set Mana = Worth } }
steps note(n) { raise Note on world by n }
steps check(truth) { note(if truth then 1 else 0) }
start priority 9 {
  let red = create Side
  let blue = create Side
  let one = create Fighter at point(10, 10) with team = red
  let two = create Fighter at point(13, 10) with team = blue
  let three = create Fighter at point(10, 14) with team = blue
  set a = one; set link b = two; set link c to three
}
"""


def notes(text, ticks=1):
    game = tw.Game("language")
    game.rules(HEAD + text)
    world, found, unread = game.world(), [], 1
    for _ in range(ticks):
        world.step()
        running = running_of(world)
        note = running.catalog.events.index("Note")
        _, events = running.events_since(unread)
        found += [Num.from_raw(int(each["amount"])) for each in events if each["kind"] == note]
        unread = running.next_event
    return found


# The ticks that each runs for, its rules, and what they note.
SCENES = {
    "locals, branches and loops": (
        1,
        """start {
          let n = 0
          repeat 2.5 { set n += 3 }
          repeat -1 { set n = 99 }
          for each x in Body { for each Body where it != x { set n += 1 } }
          if n < 12 { note(1) } else if n == 12 { let m = 7; note(m) } else { note(3) }
          set n *= 2; note(n)
        }""",
        "7 24",
    ),
    "a named set leaves an outer `it` alone": (
        1,
        """sight any(eye in Body where ally(side, eye) and distance(eye, it) <= 3)
        define hostile = foe(a, it)
        start {
          check(sees(side(a), b)); check(sees(side(a), c))
          for each Body where it == c {
            note(sum(x in Body, distance(x, it)))
            note(first(x in Body where x != it sorted by distance(x, it) descending).x)
            for each x in Body where hostile { note(distance(x, it)) }
          }
          for each x in Body where it == b { note(it.x) }
        }""",
        "1 0 9 13 5 0 13",
    ),
    "an event's depth, and a link to what is created": (
        1,
        """after Ping { note(event.depth); if event.depth < 3 { raise Ping } }
        every 1 { raise Ping; set link a = create Coin with Worth = 7; note(a.Mana) }""",
        "7 1 2 3",
    ),
    "what is destroyed is at once in no set": (
        1,
        """after Destroyed when event.name == Fighter { note(count(Body) + event.subject.Might) }
        start {
          for each Body { create Coin into a.Deck with Worth = it.y }
          repeat 2 { destroy first(Body where it != a); destroy first(a.Deck) }
          note(count(Body within 9 of a)); note(a.Deck)
          draw 1 from a.Deck to a.Hand; note(a.Hand)
        }""",
        "1 1 1 3 3",
    ),
    "sets": (
        1,
        """start {
          deal 5 to b; deal 2 to c
          note(count(Body within 3 of a))
          note(sum(x in Body where foe(a, x), x.Health))
          check(nearest(Body, a) == b and nearest(Body within 9 of point(10, 15)) == c)
          let hurt = Body where it.Health < 20
          note(count(hurt within 3.5 of a))
          check(contains(hurt, c) and not any(hurt where ally(a, it)) and first(hurt) == b)
          for each Body sorted by player(it), it.Health descending limit 2 { note(it.Health) }
          note(count(x in Body where any(y in Body within 3 of x where y != x)))
          note(count(actors within 4 of a))
        }""",
        "2 33 1 1 1 20 18 2 3",
    ),
    "a macro's arguments are worked out once, where they are written": (
        1,
        """define near(who) = count(Body within 3 of who where it != who)
        define of_both(what) = a.what + b.what
        steps twice(n) { let x = 100; set a.Mana = 0; note(n); note(n) }
        start {
          let x = 1
          twice(a.Mana + x)
          note(sum(Body, near(it))); note(of_both(Mana)); note(of_both(Might))
        }""",
        "6 6 2 5 4",
    ),
    "pools": (
        1,
        """start {
          let taken = deal 25 to a
          let given = heal 4 to a
          gain 9 Mana on a; lose 3 Mana on a; deal 1 Mana to a; set a.Mana *= 0.5
          note(taken); note(given); note(a.Mana); note(a.Health.max)
        }""",
        "20 4 3 20",
    ),
    "modifiers and stacks": (
        1,
        """effect Rage { stacks 3; modify Might + 1 per stack; modify Might * 110% per stack }
        effect Weak { modify Might - 1 when holder.Mana > 9; modify Might at most 4 }
        start {
          apply Rage to a stacks 5; note(a.Might)
          remove Rage from a stacks a.Mana - 5; note(stacks(a, Rage))
          remove Rage from a stacks 1; note(a.Might)
          apply Weak to a; note(a.Might)
        }""",
        "6.5 3 4.8 4",
    ),
    "beats, hooks and variables": (
        40,
        """effect Burn {
          lasts 30
          var Power = 1
          var Kind: Element = Element.Ice
          every 10 { deal Power to holder tagged Kind, Card; set Power += self.beats }
          on start { note(self.left) }
          on expired { note(holder.Health) }
          on end { note(Power) }
        }
        after Damage when event.source == b and has(event, Element.Fire) and has(event, Card) {
          note(event.amount)
        }
        start { apply Burn to a from b with Power = 2, Kind = Element.Fire }""",
        "30 2 3 5 10 8",
    ),
    "lifetimes in turns and events": (
        1,
        """effect Brief { lasts 1 turn }
        effect Counted { lasts 2 Ping }
        start {
          apply Brief to a; apply Counted to a; apply Counted to b for 1 Ping of holder
          turn to b; turn to a; check(has(a, Brief) and current == a)
          turn to b; check(has(a, Brief))
          raise Ping on a
        }
        every 1 { check(has(a, Counted) and has(b, Counted)); raise Ping on c }""",
        "1 0 1",
    ),
    "rules before an event": (
        1,
        """effect Ward {
          before Damage when has(event, Element) priority 1 { refuse "Warded."; end }
          before Damage { set event.amount -= 1; set event.subject = source }
        }
        start {
          apply Ward to a from c
          deal 4 to a; deal 4 to a tagged Element.Fire; deal 2 to a
          note(a.Health); note(c.Health)
        }""",
        "18 17",
    ),
    "an ability's stages": (
        60,
        """ability Beam {
          target actor Body within 3 where foe(holder, it)
          takes X, Power = 1
          costs X Mana
          cooldown 1s
          windup 5 { on start { note(remaining(holder)) } }
          channel 20 { modify Might = 7; every 10 { note(Might + Power) } }
          on commit { note(holder.Mana) }
          do { note(distance(holder, target)) }
          on finished { check(has(holder, Beam.cooldown)) }
        }
        start { cast Beam by a at c; cast Beam by a at b with X = 2, Power = 3 }""",
        "5 3 3 10 10 1",
    ),
    "stopping, and casting what an event names": (
        1,
        """ability Slow { windup 9; on stopped { check(event.reason == Interrupted) } }
        ability Zap { target actor up to 2; do { note(count(targets)) } }
        effect Echo { after Commit { end; cast event.name at event.source free } }
        start { cast Slow by a; stop a; apply Echo to b; cast Zap by b at Body limit 2 }""",
        "1 2 1",
    ),
    "flights": (
        120,
        """ability Shoot {
          target direction
          flies Arrow at 10 { range 8; hits Body within 0.5 where foe(holder, it) }
          do { check(target == c); note(aim.y) }
        }
        ability Lob {
          target point
          flies Arrow at 10
          do { note(target.x); check(exists(target)) }
        }
        start { cast Shoot by a at c; cast Lob by b at point(23, 10) }""",
        "1 1 23 0",
    ),
    "areas and autos": (
        6,
        """effect Slowed { lasts 1 }
        ability Poke { target actor; cooldown 1s; do { check(target == b) } }
        effect Aura {
          area Body within 3.5 where foe(holder, it) applies Slowed
          on enter { note(it.x) }
          on exit { check(has(it, Slowed)) }
          every 3 { check(has(b, Slowed)); put b at point(50, 50) }
        }
        archetype Turret { grants Poke; auto Poke at Body within 2 }
        start { apply Aura to a }
        every 4 { create Turret at point(51, 50) }""",
        "13 1 0 1 0",
    ),
    "piles": (
        1,
        """effect Lucky { modify Might + 1 }
        archetype Charm { gives Lucky }
        steps deal_out(deck) { draw 2 from deck to a.Hand }
        start {
          repeat 3 { create Coin into a.Deck with Worth = a.Deck + 1 }
          deal_out(a.Deck)
          for each a.Hand { note(it.Mana) }
          let charm = create Charm
          move charm to a.Hand top; note(a.Might)
          check(first(a.Hand) == charm and keeper(charm) == a and pile(charm) == Hand)
          move charm to c.team.team.Hand; check(keeper(charm) == a)
          move charm into play; note(a.Might)
          shuffle a.Hand using Loot; note(count(Card)); note(count(anywhere(Card)))
        }""",
        "1 2 3 1 1 2 0 3",
    ),
    "tables and streams": (
        1,
        """table Chest {
          var Level
          row Never weight 0 { note(0) }
          row Deep when Level > 1 { note(Level + holder.x) }
        }
        start {
          draw Chest for a; draw 2 from Chest for b with Level = 2 using Loot
          reseed Loot to 1; let once = random(Loot)
          reseed Loot to 1; check(once == random(Loot) and once != random(Loot))
          note(roll(4, 4)); check(chance(100%) and not chance(0)); check(pick(Body limit 1) == a)
        }""",
        "15 1 4 1 1",
    ),
    "a choice": (
        1,
        """ability Take { target actor within 3 }
        choice Pick { grants Take; every 1 { note(count(options)) } }
        start {
          offer Pick to a among Body where it != c
          check(can(a, Take, b)); check(can(a, Take, c))
        }""",
        "1 0 2",
    ),
    "`none` and 0 never mean all": (
        1,
        """effect Mark {
          var Kind: tag
          tags Element.Ice
          on start {
            remove Kind; remove Mark by none; remove Mark stacks 0.5; end stacks -1
            check(has(holder, Mark)); check(has(holder, Kind)); note(count(Kind within 9))
            let made = create Coin into holder.team.team.Hand
            check(exists(made))
            set Kind = Element; note(count(Kind)); remove Kind; check(has(a, Mark))
          }
        }
        start { apply Mark to a }""",
        "1 0 0 0 1 0",
    ),
    "places": (
        1,
        """effect Shove { on start { request Push b by 2 } }
        start {
          apply Shove to a; note(b.x)
          step c toward a by 9 keep 1; note(c.y)
          note(toward(a, point(10, 0), 3).y); check(placed(a) and not placed(a.team))
          seat a.team as 1; note(player(a)); check(seated(1) == side(a))
        }""",
        "15 11 7 1 1 1",
    ),
    "inheritance and templates": (
        1,
        """template Saying(n, then_what = n + 1) { on start { note(n); note(then_what) } }
        archetype Parent from Saying(1) { Might = 5; var Rank = 1; on start { note(Rank) } }
        archetype Child from Parent, Saying(then_what = 9, n = 8) {
          var Rank = 3
          on start { note(Might); check(has(holder, Parent)) }
        }
        start { create Child }""",
        "1 2 3 8 9 5 1",
    ),
}


@pytest.mark.parametrize(("ticks", "text", "noted"), SCENES.values(), ids=SCENES)
def test_scene(ticks, text, noted):
    assert notes(text, ticks) == [Num(each) for each in noted.split()]


def formula(chance, depth):
    """`{0}` to `{2}` stand for numbers."""
    if not depth:
        return f"{{{chance.randrange(3)}}}"
    shape = chance.choice(
        [
            *("(_ + _)", "(_ - _)", "(_ * _)", "(_ / (abs(_) + 0.3))", "(_ mod (abs(_) + 1))"),
            *("min(_, _)", "clamp(_, -2, 3)", "sqrt(abs(_))", "cos(_ * 20)", "sin(_ * 20)"),
            *("floor(_)", "ceil(_)", "round(_)", "trunc(_)", "-_"),
            "(if _ <= _ or not _ != _ and _ >= _ then _ else _)",
        ]
    )
    first, *rest = shape.split("_")
    return first + "".join(formula(chance, depth - 1) + each for each in rest)


def test_folding_agrees_with_the_interpreter():
    chance, numbers = random.Random(3), ("2.5", "-1.333333", "0.5")
    formulas = [formula(chance, 3) for _ in range(60)]
    lets = "let x = {}; let y = {}; let z = {}\n".format(*numbers)
    folded, run = (
        notes(
            "start {" + lets + "".join(f"note({each.format(*names)})\n" for each in formulas) + "}"
        )
        for names in (numbers, "xyz")
    )
    assert folded == run
    assert len(set(run)) > 20
