import pytest
from compute.worlds import (
    ROWS,
    Marked,
    Mote,
    bump,
    bump_over,
    bump_whole,
    bump_wide,
    copy,
    flip,
    held,
    new_game,
    new_world,
    swap,
)

import tickwork as tw
from tickwork.kernel.systems.compute.landing import pending_jobs
from tickwork.messages.errors import TickworkError


class Heir(tw.Pos):
    pass


def peopled(count=4):
    world = new_world()
    return world, [world.spawn(tw.Pos(x, 0), Mote()) for x in range(count)]


def xs(entities):
    return [entity[tw.Pos].x for entity in entities]


def test_the_query_is_the_columns_components_with_over_and_without():
    world, motes = peopled()
    motes[1].add(Marked())
    motes[2].remove(Mote)
    bump.dispatch(world, tw.Pos.x, 10, ROWS, over=Mote, without=[Marked])
    bump.dispatch(world, "Pos.x", 100, ROWS, over="Marked")
    world.step()
    assert xs(motes) == [10, 101, 2, 13]


def test_the_dead_and_the_changed_are_passed_over_and_the_moved_are_found():
    world, motes = peopled()
    bump.dispatch(world, tw.Pos.x, 10, ROWS, over=Mote, delay=2)
    motes[0].destroy()
    motes[1].remove(Mote)
    motes[2].add(Marked())
    world.step()
    newcomer = world.spawn(tw.Pos(-1, 0), Mote())
    world.step()
    assert xs([*motes[1:], newcomer]) == [1, 12, 13, -1]


def test_an_edit_survives_where_the_kernel_changed_nothing():
    world, motes = peopled()
    bump_over.dispatch(world, tw.Pos.x, 1.5, ROWS)
    motes[0][tw.Pos].x = motes[3][tw.Pos].x = -5
    world.step()
    assert xs(motes) == [-5, 1, 102, 103]


def test_a_dispatch_sees_rows_that_its_system_has_assigned():
    game = new_game()

    @game.system
    def move(world: tw.World):
        for pos in world.each(tw.Pos):
            pos.y += 1
        copy.dispatch(world, tw.Pos.y, tw.Pos.x, ROWS)

    world = game.world()
    mote = world.spawn(tw.Pos())
    world.step()
    world.step()
    assert (mote[tw.Pos].x, mote[tw.Pos].y) == (1, 2)


def test_a_pipeline_on_the_same_rows_needs_no_merge():
    world, motes = peopled()
    seen = tw.Buffer(world, 4)
    for _ in range(3):
        bump.dispatch(world, tw.Pos.x, 1, ROWS)
    copy.dispatch(world, tw.Pos.x, seen, ROWS)
    assert len(pending_jobs(world)) == 4
    world.step()
    assert xs(motes) == held(seen) == [3, 4, 5, 6]


def test_each_kind_of_field_passes_down_a_pipeline():
    world, (mote,) = peopled(1)
    mote.add(Mote(wide=0.1, small=250))
    seen = [tw.Buffer(world, 1) for _ in range(3)]
    bump_wide.dispatch(world, Mote.wide, 1, ROWS)
    bump_whole.dispatch(world, Mote.small, 10, ROWS)
    flip.dispatch(world, Mote.lit, ROWS)
    bump.dispatch(world, Mote.pair, 2, 2, threads=2)
    bump_wide.dispatch(world, Mote.pair, 1, 1)
    for column, buffer in zip([Mote.wide, Mote.small, Mote.lit], seen, strict=True):
        copy.dispatch(world, column, buffer, ROWS)
    world.step()
    assert mote[Mote] == Mote(wide=1.1, small=4, lit=True, pair=(3, 2))
    assert [held(buffer)[0] for buffer in seen] == [pytest.approx(1.1), 4, 1]


def test_an_inherited_field_is_that_of_the_class_in_over():
    world = new_world()
    both = world.spawn(tw.Pos(), Heir())
    bump.dispatch(world, Heir.x, 1, ROWS, over=Heir)
    world.step()
    assert (both[tw.Pos].x, both[Heir].x) == (0, 1)


def test_no_entities_is_no_work():
    world = new_world()
    tickets = [bump.dispatch(world, tw.Pos.x, 1, ROWS) for _ in range(2)]
    world.step()
    assert all(ticket.done for ticket in tickets)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda w: bump.dispatch(w, "Pos.z", 1, ROWS), "there is no field 'Pos.z'"),
        (lambda w: bump.dispatch(w, "Poss.x", 1, ROWS), "Did you mean 'Pos'"),
        (lambda w: bump.dispatch(w, Mote.label, 1, ROWS), "does not hold numbers"),
        (lambda w: bump.dispatch(w, Mote.whole, 1, ROWS), r"Declare it int\*"),
        (lambda w: bump_whole.dispatch(w, Mote.whole, 1, ROWS), "cannot hold 1099511627776"),
        (lambda w: bump.dispatch(w, tw.Pos.x, tw.Pos.y, ROWS), "is one number"),
        (lambda w: bump.dispatch(w, tw.Pos.x, 1, ROWS, over=int), "not a component class"),
        (lambda w: swap.dispatch(w, tw.Pos.x, "Pos.x", ROWS), "Pos.x through two parameters"),
    ],
)
def test_a_mistake_is_refused_at_the_call(mistake, message):
    world, motes = peopled()
    motes[0][Mote].whole = 2**40
    before = world.hash()
    with pytest.raises(TickworkError, match=message):
        mistake(world)
    assert world.hash() == before


@pytest.mark.parametrize(("hint", "landed"), [("float", 3), ("int", 1)])
def test_a_pending_write_meets_a_field_that_has_changed(tmp_path, hint, landed):
    text = "import tickwork as tw\ngame = tw.Game('a')\nclass Dot(tw.Component):\n    x: {}\n"
    (file := tmp_path / "game.py").write_text(text.format("tw.f32"))
    world = (game := tw.load(file)).world()
    world.spawn(game.types["Dot"](1))
    bump.dispatch(world, "Dot.x", 2, ROWS)
    game.save(world, tmp_path / "a.save")
    file.write_text(text.format(hint))
    world = (game := tw.load(file)).load(tmp_path / "a.save")
    world.step()
    assert [dot.x for dot in world.each(game.types["Dot"])] == [landed]
