"""What a side is told, and what it is not."""

import dataclasses
import random

import numpy as np
import pytest
from rulebook.fighting import SKIRMISH, game_of, kinds, recruit, rules_of, run, skirmish

import tickwork as tw
from tickwork.kernel.plain import to_plain
from tickwork.kernel.systems.rules.running import running_of

R = tw.rules
NO_FOG = "\n".join(line for line in SKIRMISH.splitlines() if not line.startswith("sight"))


def test_an_unseen_actor_is_not_there():
    f = skirmish()
    sniper, view = recruit(f, f.blue, (60, 10)), f.rules.seen_by(f.red)
    f.rules.apply(f.hero, "Burn", source=sniper)
    f.rules.set_link(f.rival, "owner", sniper)
    f.rules.turn_to(sniper)
    assert view.having("Body") == [f.hero, f.rival] and not view.exists(sniper)
    assert [view.holds(f.hero)[0].source, view.link(f.rival, "owner"), view.current] == [None] * 3
    assert view.check(R.Use(f.hero, "Bolt", sniper)).refusal == "Gone"
    with pytest.raises(tw.StaleEntity, match="out of this side's sight"):
        view.place(sniper)
    f.rules.activate(sniper, "Shoot", f.hero)
    run(f.world, 40)
    [flight] = view.casts()
    assert (flight.id, flight.caster, flight.target) == (None, None, f.hero)
    f.rules.put(sniper, (25, 10))
    assert view.place(sniper) == (25, 10)


def test_the_host_can_give_the_sight():
    f = skirmish()
    far = recruit(f, f.blue, (90, 90))
    assert f.rules.seen_by(f.red, [far]).having("Body") == [f.hero, far]
    view = f.rules.seen_by(f.red, lambda actor: (f.rules.place(actor) or (0, 0))[0] > 50)
    assert view.having("Body") == [f.hero, far]
    assert f.rules.seen_by(f.red).having("Body") == [f.hero, f.rival]


def test_a_foes_secrets():
    f = skirmish()
    red, blue = f.rules.seen_by(f.red), f.rules.seen_by(f.blue)
    f.rules.apply(f.rival, "Trap")
    assert (red.holds(f.rival), red.get(f.rival, "Might"), blue.get(f.rival, "Might")) == ([], 3, 8)
    assert red.knows(f.hero, "Mana") and red.knows(f.rival) and not red.knows(f.rival, "Mana")
    for read in (red.get, red.max_of):
        with pytest.raises(tw.WorldError, match="Mana of entity 4v1 is hidden from this side"):
            read(f.rival, "Mana")
    np.testing.assert_equal(red.values([f.hero, f.rival], "Mana"), [10, np.nan])
    order = R.Use(f.hero, "Strike", f.rival)
    assert [each.forecast(order).change(f.hero, "Health") for each in (red, f.rules)] == [0, -2]


def test_piles_are_counted_but_not_shown():
    f = skirmish()
    piles = ("Deck", "Hand", "Shop")
    deck, hand, shop = (f.rules.create("Potion", into=(f.hero, pile)).actor for pile in piles)
    red, blue = f.rules.seen_by(f.red), f.rules.seen_by(f.blue)
    assert [red.pile(f.hero, pile) for pile in piles] == [[], [hand], [shop]]
    assert [blue.pile(f.hero, pile) for pile in piles] == [[], [], [shop]]
    assert [blue.get(f.hero, pile) for pile in piles] == [1, 1, 1]
    assert blue.actors(items=True)[4:] == [shop] and not red.exists(deck)
    assert "Drink" not in [row.ability for row in blue.abilities(f.hero)]
    [moved] = (row for row in red.forecast(R.Use(f.hero, "Draw")).entries if row.kind == "Moved")
    assert (moved.subject, moved.source, moved.name) == (None, f.hero, "Hand")


def test_a_foes_order_is_seen_as_held_and_no_more():
    f = skirmish()
    f.rules.apply(f.rival, "Patient")
    f.rules.activate(f.rival, "Bolt", f.hero, properties={"Priority": 9})
    red = f.rules.seen_by(f.red)
    assert red.held_orders() == [R.HeldOrder(f.rival, None, None, None, "Patient", "turn")]
    assert (red.ordered(f.rival), red.ordered(f.rival, "Priority")) == (1, None)
    assert "Held" not in kinds(red.journal())
    assert f.rules.seen_by(f.blue).held_orders() == f.rules.held_orders()
    with red.preview():
        assert red.ordered(f.rival) == 1


def test_a_view_does_not_know_the_dice():
    def gambled(seed, is_side):
        f = skirmish(seed=seed)
        rules = f.rules.seen_by(f.red) if is_side else f.rules
        return rules.forecast(R.Use(f.hero, "Gamble")).change(f.hero, "Gold")

    assert gambled(1, True) == gambled(2, True) and gambled(1, False) != gambled(2, False)


def test_a_view_takes_orders_only_in_its_preview():
    f = skirmish()
    view, before = f.rules.seen_by(f.red), f.world.hash()
    with pytest.raises(tw.WorldError, match="a view only reads"):
        view.deal(f.rival, 1)
    with view.preview():
        assert view.deal(f.rival, 5) and view.get(f.rival, "Health") == 25
        assert not f.rules.knows(f.rival, "Mana"), "nor does another handle tell more"
    assert view.get(f.rival, "Health") == 30 and f.world.hash() == before
    with f.rules.preview():
        f.rules.put(f.rival, (90, 90))
        assert not view.exists(f.rival)
    assert view.exists(f.rival)


def test_many_questions_share_one_copy(monkeypatch):
    f, copies = skirmish(), []
    running = running_of(f.world)
    copy = running.copy
    monkeypatch.setattr(running, "copy", lambda *args: copies.append(args) or copy(*args))
    order = R.Use(f.hero, "Strike", f.rival)

    def ask():
        view = f.rules.seen_by(f.red)
        view.abilities(f.hero), view.holds(f.rival), view.now, view.price(order), view.journal()
        assert view.check(order, 0)
        return sum(bool(args and args[0]) for args in copies)

    assert [ask(), ask()] == [1, 1] and len(copies) == 1
    f.rules.seen_by(f.red).forecast(order)
    assert ask() == 1
    f.world.step()
    assert ask() == 2


def test_a_side_is_told_only_its_rows():
    f = skirmish()
    sniper, view = recruit(f, f.blue, (60, 10)), f.rules.seen_by(f.red)
    cursor = view.cursor()
    f.rules.activate(sniper, "Bolt", f.hero, x=1)
    f.rules.activate(f.rival, "Sneak")
    f.rules.set(f.rival, "Mana", 3)
    f.rules.create("Charm", into=(f.rival, "Deck"))
    f.rules.draw("Treasure", actor=f.blue)
    run(f.world, 5)
    blow, gold = view.read(cursor)
    assert (blow.kind, blow.subject, blow.amount, gold.name) == ("Damage", f.hero, 2, "Gold")
    assert (blow.source, blow.activation, blow.by, blow.ability, blow.cause) == (
        None,
        None,
        "",
        "",
        0,
    )
    f.rules.deal(f.rival, 1, f.hero, tags=["Attack"])
    sprung = view.read(cursor)[-1]
    assert (sprung.subject, sprung.source, sprung.by) == (f.hero, f.rival, "")
    assert view.why(sprung) == ["tick 5: Damage 2 Health on Fighter 3 from Fighter 4"]


def test_a_cursor_hears_of_a_death_in_sight_and_of_no_other():
    f = skirmish()
    far, view = recruit(f, f.blue, (90, 90)), f.rules.seen_by(f.red)
    cursor = view.cursor()
    f.rules.deal(far, 99)
    f.rules.deal(f.rival, 99)
    run(f.world, 3)
    told = [(entry.kind, entry.subject) for entry in view.read(cursor)]
    assert told == [(kind, f.rival) for kind in ("Damage", "Depleted", "Destroyed")]


def test_coming_into_sight_does_not_show_what_came_before():
    f = skirmish()
    far, view = recruit(f, f.blue, (90, 90)), f.rules.seen_by(f.red)
    cursor = view.cursor()
    f.rules.deal(far, 1)
    run(f.world, 3)
    f.rules.put(far, (11, 11))
    f.rules.deal(far, 2)
    assert [entry.amount for entry in view.read(cursor)] == [2]


def test_a_rollback_does_not_make_a_cursor_forget_whom_it_saw():
    f = skirmish()
    view, saved = f.rules.seen_by(f.red), f.world.snapshot()
    cursor = view.cursor()
    for _ in range(2):
        f.world.restore(saved)
        f.rules.deal(f.rival, 1)
        run(f.world, 3)
        assert kinds(view.read(cursor)) == ["Damage"]
    assert cursor.was_cut


def test_with_no_fog_a_death_is_told_without_a_cursor():
    f = skirmish(game=game_of(NO_FOG))
    mark = f.rules.next_entry
    f.rules.create("Charm", into=(f.rival, "Hand"))
    f.rules.destroy(f.rival)
    assert [entry.subject for entry in f.rules.seen_by(f.red).journal(mark)] == [f.rival]
    run(f.world, 3)
    assert kinds(f.rules.seen_by(f.red).read(R.Cursor(mark))) == ["Destroyed"]


def _with_secrets(seed):
    """Blue's secrets and the dice go by the seed. Red's and the open ones do not."""
    f, chance = skirmish(seed=seed), random.Random(seed)
    rules = f.rules
    lurker = recruit(f, f.blue, (90, 90))
    cards = [rules.create(chance.choice(["Charm", "Potion", "Rock"])).actor for _ in range(6)]
    chance.shuffle(cards)
    for card, pile in zip(cards, ["Hand", "Hand", "Deck", "Deck", "Deck", "Deck"], strict=True):
        rules.move(card, f.hero if pile == "Deck" and card == cards[-1] else f.rival, pile)
    rules.apply(f.rival, "Patient")
    run(f.world, 2)
    cursor = rules.seen_by(f.red).cursor()
    secrets = [
        lambda: rules.put(lurker, (chance.randrange(50, 99), 90)),
        lambda: rules.deal(lurker, chance.randrange(9)),
        lambda: rules.activate(lurker, chance.choice(["Gamble", "Guard", "Ponder"])),
        lambda: rules.set(f.rival, "Mana", chance.randrange(5, 10)),
        lambda: rules.apply(f.rival, "Trap", lasts=chance.randrange(1, 99)),
        lambda: rules.shuffle(f.rival, "Deck"),
        lambda: rules.activate(f.rival, "Bolt", f.hero, x=chance.randrange(4)),
    ]
    for secret in [*chance.choices(secrets, k=12), secrets[-1]]:
        secret()
    rules.move(rules.pile(f.rival, "Deck")[0], f.rival, "Hand")
    rules.deal(f.hero, 2, lurker)
    return f, cursor


def _all_told(f, cursor):
    view, told = f.rules.seen_by(f.red), []
    for actor in map(f.world.entity, range(2**32, 2**32 + 16)):
        told += [view.exists(actor), view.archetype(actor), view.sees(f.red, actor)]
        if view.exists(actor):
            told += [view.values([actor], name).tolist() for name in ("Might", "Mana", "Hand")]
            told += [view.pile(actor, pile) for pile in ("Hand", "Deck")]
            reads = (view.holds, view.abilities, view.tags, view.running, view.place, view.ordered)
            told += [read(actor) for read in reads]
    told += [view.held_orders(), view.choices(), view.casts(), view.within((50, 50), 99)]
    for row in view.abilities(f.hero):
        order = R.Use(f.hero, row.ability, f.rival if row.aim == "actor" else None)
        forecast = view.forecast(order, ticks=40)
        told += [view.check(order, 0), forecast.changes, kinds(forecast.entries), forecast.ticks]
    rows = (*view.journal(), *view.read(cursor))
    told += [dataclasses.replace(row, number=0, cause=0) for row in rows]
    return repr(to_plain(told, f.world))


@pytest.mark.parametrize("seed", range(1, 7))
def test_worlds_that_differ_only_in_secrets_look_the_same(seed):
    one, other = _with_secrets(0), _with_secrets(seed)
    assert one[0].world.stores["tw:rules"].tables != other[0].world.stores["tw:rules"].tables
    assert _all_told(*one) == _all_told(*other)


def test_a_hidden_archetype_is_told_only_to_its_own_side():
    f = skirmish("archetype Mine { hidden; tags Body }")
    mine = f.rules.create("Mine", f.rules.place(f.hero), {"team": f.blue}).actor
    assert f.rules.seen_by(f.blue).exists(mine)
    assert not f.rules.seen_by(f.red).exists(mine)
    assert not f.rules.seen_by(f.red, [mine]).exists(mine)


def test_only_deaths_in_the_open_are_told():
    rules = rules_of("""
        link team allegiance
        pile Hand shown to side
        archetype Team {}
        archetype Minion {}
        archetype Card {}
        archetype Trap { hidden }
    """)
    red, blue = rules.create("Team").actor, rules.create("Team").actor
    made = [rules.create(name, None, {"team": blue}).actor for name in ("Minion", "Card", "Trap")]
    rules.move(made[1], blue, "Hand")
    for actor in made:
        rules.destroy(actor)
    told = [entry.name for entry in rules.seen_by(red).journal() if entry.kind == "Destroyed"]
    assert told == ["Minion"]
