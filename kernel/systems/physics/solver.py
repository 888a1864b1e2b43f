"""The substeps of one tick."""

from tickwork.kernel.systems.physics import contacts, holding, motion, pushing
from tickwork.kernel.systems.physics.compiled import entry
from tickwork.kernel.systems.physics.layout import Space


@entry
def prepare_joints(space: Space) -> None:
    holding.prepare(space)


@entry
def prepare_contacts(space: Space) -> None:
    contacts.fill_blocks(space)
    for at in range(space.block_count):
        pushing.prepare(space, at)


@entry
def solve(space: Space) -> None:
    for _ in range(space.substeps):
        motion.accelerate(space)
        holding.warm_start(space)
        pushing.warm_start(space)
        for relaxes in (False, True):
            if relaxes:
                motion.advance(space)
            holding.solve(space, relaxes)
            pushing.solve(space, relaxes)
    holding.finish(space)
    pushing.finish(space)
    for at in range(space.block_count):
        contacts.note_impulses(space, at)
