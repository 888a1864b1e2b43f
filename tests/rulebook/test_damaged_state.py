"""The interpreter checks no index, so whatever a save holds must be refused or be harmless."""

import random
from collections import Counter

from rulebook.fighting import run, skirmish

from tickwork.content.rules.operations import Op
from tickwork.kernel.systems.rules.faults import RuleFault
from tickwork.kernel.systems.rules.machine import Machine
from tickwork.kernel.systems.rules.running import running_of

ODD_WORDS = (0, 1, 2, 3, -1, -2, 7, 40, 2**20, -(2**40), 2**62, 2**63 - 1, -(2**63))


class Spawner:
    made = 1 << 32 | 1000

    def spawn(self, archetype):
        self.made += 1
        return self.made


def test_damaged_words_are_refused_or_run_safely():
    f = skirmish()
    f.rules.apply(f.rival, "Burn", source=f.hero)
    f.rules.activate(f.hero, "Shoot", f.rival)
    f.rules.activate(f.rival, "Strike", f.hero)
    run(f.world, 2)
    running, chance, ends = running_of(f.world), random.Random(1), Counter()
    whole, machine = running.machine.pack(), Machine(running.catalog, 0, Spawner())
    for _ in range(3000):
        words = memoryview(bytearray(whole)).cast("q")
        for _ in range(chance.randint(1, 3)):
            words[chance.randrange(len(words))] = chance.choice(ODD_WORDS)
        try:
            machine.unpack(words.tobytes())
            for _ in range(30):
                machine.call(Op.ADVANCE)
            machine.call(Op.HIDE, f.red.id, [])
            ends["ran"] += bool(machine.pack())
        except RuleFault as fault:
            ends["refused" if "damaged" in str(fault) else "faulted"] += 1
    assert min(ends["ran"], ends["refused"]) > 300
    machine.unpack(whole)
    assert machine.pack() == whole
