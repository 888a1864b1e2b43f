"""What a tick skips never shows: timers that doze, and autos that rest."""

import pytest

import tickwork as tw
from tickwork.content.rules.operations import Op
from tickwork.kernel.systems.rules.running import running_of
from tickwork.kernel.systems.rules.stored import STORE, WORDS, Packed, legend_in

# With CLOCK as a stat that is always 1, nothing dozes, and the same must happen.
FAIR = """
plane 30 by 30
tag Body, Hex
stat Unit = 1
pool Health max 300 damage
pool Tally
pool Age
link team allegiance
pile Sack
event Bell
archetype Team {}
archetype Imp {
  tags Body
  has Ancient
  auto Poke at Body within 5 where foe(holder, it)
  every 2.5 + holder.Health mod 190 clock CLOCK { gain self.elapsed Tally }
  after Depleted { destroy holder }
}
archetype Twin from Imp { auto Howl }
archetype Gadget from Imp { lasts 700 clock CLOCK }
effect Ancient { clock CLOCK; after Damage { set holder.Age = self.elapsed } }
effect Renewed { tags Hex; lasts 140.5 clock CLOCK; stacks 3; every 33.25 { deal 1 to holder } }
effect Longer {
  tags Hex; lasts 50 clock CLOCK; stacks 9 extend; on end { gain self.elapsed Tally }
}
effect Apart {
  tags Hex; lasts 300 clock CLOCK; stacks 4 separate; every 129 { gain self.left Tally }
}
effect Rung { tags Hex; clock CLOCK; lasts 2 Bell; every 17 { gain self.elapsed Tally } }
effect Undying { clock CLOCK; lasts 20; on expired { if chance(70%) { apply Undying } } }
effect Numb { lasts 30 clock CLOCK; blocks Poke }
ability Howl { cooldown 260 clock CLOCK; do { apply Undying; raise Bell } }
ability Poke {
  target actor Body
  cooldown 20 + holder.Health mod 150 clock CLOCK
  do {
    deal 2 + remaining(target, Renewed) / 50 to target
    let luck = roll(0, 9)
    if luck == 0 { apply Renewed to target }
    if luck == 1 { apply Longer to target }
    if luck == 2 { apply Apart to target }
    if luck == 3 { apply Rung to target }
    if luck == 4 { apply Rung to target for 200 }
    if luck == 5 { apply Renewed to target for 3 Bell }
    if luck == 6 { remove Poke.cooldown from target }
    if luck == 7 { remove Hex from target stacks 1 }
    if luck == 8 { apply Numb to target }
    if luck == 9 { apply Longer to target for 0 }
  }
}
every 11 {
  let body = pick(anywhere(Body))
  if keeper(body) != none { move body into play }
  if chance(20%) { move body to world.Sack } else { put body at point(30 * random(), 9) }
}
start {
  let red = create Team
  repeat 20 {
    create Imp at point(30 * random(), 30 * random()) with team = red
    create Twin at point(30 * random(), 30 * random())
    create Gadget at point(30 * random(), 30 * random())
  }
}
"""


def world_of(clock, seed):
    game = tw.Game("fair")
    game.rules(FAIR.replace("CLOCK", clock))
    return game.world(seed)


def words_of(world):
    tables = world.snapshot().stores[STORE]
    return Packed.of(tables[WORDS], legend_in(tables)).encode()


@pytest.mark.parametrize("seed", range(3))
def test_a_world_left_alone_goes_as_one_that_looks_at_everything_on_every_tick(seed):
    alone, watched = world_of("world", seed), world_of("Unit", seed)
    for tick in range(1, 901):
        alone.step()
        watched.step()
        machine = running_of(watched).machine
        machine.unpack(machine.pack())  # which forgets all that was worked out
        if tick % 150 == 0:
            assert words_of(alone) == words_of(watched), tick
    assert running_of(alone).next_event > 4000
    assert 10 < len(running_of(alone).machine.call_list(Op.ALL, 0, 1)) < 45
