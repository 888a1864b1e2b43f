"""The quick ways give what the plain ways do."""

import random

import pytest

import tickwork as tw


class Hot(tw.Component):
    heat: int = 0
    label: tw.Name = ""
    pair: tuple[float, float] = (0, 0)
    marks: tuple[int, ...] = ()


class Tag(tw.Component):
    pass


def played(system, ticks=12):
    game = tw.Game("shortcuts", guard=False)
    game.system(system)
    world = game.world()
    world.spawn_many(30, tw.Pos(list(range(30)), 0))
    world.spawn_many(10, tw.Pos(0, list(range(10))), Hot())
    return [(world.step(), world.hash())[1] for _ in range(ticks)]


@pytest.mark.parametrize("seed", range(25))
def test_changing_many_entities_is_changing_each_in_turn(seed):
    def system(in_bulk, dice):
        def change(world: tw.World, pos: tw.Read[tw.Pos]):
            order = dice.sample(range(len(pos)), len(pos))
            for _ in range(dice.randrange(4)):
                is_apart, count = dice.random() < 0.8, dice.randint(1, 7)
                picked = [order.pop() for _ in range(count)] if is_apart else [0, 1, 0]
                chosen, kind = pos.entities(picked), dice.choice([Hot, Tag])
                given = Hot(dice.randrange(9), "new", (1, 2), (3,)) if kind is Hot else Tag()
                adds, is_single = dice.random() < 0.6, dice.random() < 0.1
                for each in [chosen] if in_bulk and not is_single else chosen:
                    world.add(each, given) if adds else world.remove(each, kind)
            pos.entities()[dice.randrange(len(pos))].destroy()

        return change

    assert played(system(True, random.Random(seed))) == played(system(False, random.Random(seed)))


def test_a_change_to_many_with_a_stale_one_changes_none():
    world = tw.World()
    crowd = world.spawn_many(3, tw.Pos(0, 0))
    crowd[1].destroy()
    world.step()
    with pytest.raises(tw.StaleEntity):
        world.add(crowd, Tag())
    assert world.count(Tag) == 0


def test_count_and_first_follow_each_doom():
    dice, seen = random.Random(1), []

    def thin(world: tw.World):
        for _ in range(4):
            left = [entity for entity, _ in world.each(tw.Entity, tw.Pos)]
            seen.append((world.count(tw.Pos), world.first(tw.Pos)) == (len(left), left[0]))
            doomed = dice.choice(left[:2])
            world.destroy(dice.choice([doomed, tw.Entities(world, [doomed.id])]))

    played(thin, 9)
    assert seen == [True] * 36


@pytest.mark.parametrize("seed", range(5))
def test_cancelled_timers_never_fire_and_the_rest_keep_their_order(seed):
    dice, world, due = random.Random(seed), tw.World(), []
    for number in range(400):
        name, ticks = dice.choice("abcdef"), dice.randint(1, 20)
        if dice.random() < 0.25:
            world.cancel(name)
            due = [each for each in due if each[2] != name]
        world.after(ticks / 60, name, number=number)
        due.append((world.tick + ticks, number, name))
        if dice.random() < 0.5:
            fired = [(each.tick, each.data["number"], each.name) for each in world.step().events]
            assert fired == [each for each in due if each[0] == world.tick]
    assert len(world.timers._heap) < 40


@pytest.mark.parametrize("seed", range(5))
def test_a_loop_s_rows_and_the_columns_that_it_reads_agree(seed):
    dice, agreed = random.Random(seed), []

    def nudge(world: tw.World):
        rows = list(world.each(tw.Pos))
        for _ in rows:
            for row in dice.sample(rows, dice.choice([0, 1, 1, 20])):
                row.x += 0.1
            if dice.random() < 0.02:
                world.query(tw.Pos, write=[tw.Pos])[0].y += 1
            [pos] = world.query(tw.Pos)
            columns = [*zip(pos.x.tolist(), pos.y.tolist(), strict=True)]
            agreed.append(columns == [(row.x, row.y) for row in rows])

    played(nudge, 3)
    assert agreed == [True] * 120
