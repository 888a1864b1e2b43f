"""Checks, prices and forecasts, and the journal."""

import pytest
from rulebook.fighting import game_of, kinds, recruit, run, skirmish

import tickwork as tw

R = tw.rules
LOOP = "effect Feud { after Damage { heal 1; deal 1 to event.source } }\n"


def told(forecast):
    return {(change.actor, change.pool): change.amount for change in forecast.changes}


def test_a_forecast_is_what_then_happens():
    f = skirmish()
    f.rules.apply(f.rival, "Thorns")
    order, mark = R.Use(f.hero, "Strike", f.rival), f.rules.next_entry
    forecast = f.rules.forecast(order)
    assert (forecast.resolved, forecast.ticks, forecast.by_chance) == (True, 5, False)
    assert told(forecast) == {(f.hero, "Mana"): -2, (f.rival, "Health"): -3, (f.hero, "Health"): -1}
    assert (forecast.change(f.rival, "Health"), forecast.change(f.rival, "Gold")) == (-3, 0)
    assert f.rules.give(order) == forecast.outcome
    run(f.world, 5)
    lines = [
        list(map(f.rules.describe, rows)) for rows in (f.rules.journal(mark), forecast.entries)
    ]
    assert lines[0] == lines[1] and kinds(forecast.entries)[-1] == "Resolved"


def test_a_forecast_leaves_out_what_would_happen_anyway():
    f = skirmish("every 1 { gain roll(1, 6) Gold on hero }")
    f.rules.apply(f.hero, "Burn", lasts=999)
    f.rules.put(f.rival, (80, 10))
    forecast = f.rules.forecast(R.Use(f.hero, "Shoot", f.rival))
    assert (forecast.ticks, told(forecast)) == (70, {(f.rival, "Health"): -2})


def test_a_forecast_stops_at_its_limit_or_goes_on_to_what_lingers():
    f = skirmish()
    drain = f.rules.forecast(R.Use(f.hero, "Drain", f.rival), ticks=25)
    assert (drain.resolved, drain.ticks, drain.change(f.rival, "Health")) == (False, 25, -2)
    strike = f.rules.forecast(R.Use(f.hero, "Strike", f.rival), then=600)
    assert strike.change(f.rival, "Health") == -6 and strike.entries[-1].expired


def test_a_forecast_releases_a_full_charge_and_sets_off_a_held_order():
    f = skirmish("after Resolved { deal 9 to hero }")
    aim = f.rules.forecast(R.Use(f.hero, "Aim", f.rival))
    assert (aim.ticks, told(aim)) == (20, {(f.rival, "Health"): -10})
    f.rules.apply(f.hero, "Patient")
    bolt = f.rules.forecast(R.Use(f.hero, "Bolt", f.rival, x=1))
    assert bolt.outcome.held and bolt.resolved and bolt.change(f.rival, "Health") == -2
    f.rules.activate(f.hero, "Aim", f.rival)
    f.rules.advance(10)
    assert told(f.rules.forecast(R.Release(f.hero))) == {(f.rival, "Health"): -5}


def test_a_forecast_says_whether_chance_played_a_part():
    f = skirmish(seed=3)
    forecast = f.rules.forecast(R.Use(f.hero, "Gamble"))
    f.rules.activate(f.hero, "Gamble")
    assert forecast.by_chance and forecast.change(f.hero, "Gold") == f.rules.get(f.hero, "Gold")


@pytest.mark.parametrize(
    ("rule", "holder"),
    [("of holder", "hero"), ("by holder", "rival"), ("of anyone", "blue")],
)
def test_a_check_hears_any_rule_that_would_counter(rule, holder):
    steps = "if event.amount > 1 { gain 1 Gold } else { refuse }"
    f = skirmish(f"effect Veto {{ before Activate {rule} {{ {steps} }} }}")
    f.rules.apply(getattr(f, holder), "Veto")
    checks = [f.rules.check(R.Use(f.hero, "Bolt", f.rival, x=x)) for x in (1, 2)]
    assert [outcome.refusal for outcome in checks] == ["Countered", None]


def test_a_price_is_told_even_if_it_cannot_be_paid():
    f = skirmish()
    assert f.rules.price(R.Use(f.hero, "Bolt", x=99)) == {"Mana": 99}
    assert f.rules.price(R.Use(f.hero, "Guard")) == f.rules.price(R.Deal(f.hero, 1)) == {}


def test_a_preview_is_put_back():
    f = skirmish()
    before, rows, cursor = f.world.hash(), f.rules.journal(), f.rules.cursor()
    with f.rules.preview():
        made = recruit(f, f.red, (1, 1))
        f.rules.deal(f.rival, 99)
        with f.rules.preview() as inner:
            inner.destroy(made)
            inner.advance(50)
        assert f.rules.having("Body") == [f.hero, made] and f.rival.alive and not made.alive
    assert (f.world.hash(), f.rules.journal(), f.rules.read(cursor)) == (before, rows, [])
    assert not f.rules.exists(made) and not cursor.was_cut


def test_previews_work_in_draw_functions_and_systems():
    game, seen = game_of(), []
    game.guard = False

    def tooltip(rules: tw.Rules) -> None:
        hero, rival = rules.global_link("hero"), rules.global_link("rival")
        forecast = rules.seen_by(hero).forecast(R.Use(hero, "Shoot", rival))
        with rules.preview():
            seen.append((forecast.change(rival, "Health"), rules.deal(rival, 99).amount))

    game.draw(game.system(tooltip))
    f, twin = skirmish(game=game), skirmish()
    f.world.step()
    twin.world.step()
    game.screen(f.world)
    assert seen == [(-2, 30)] * 2 and f.world.hash() == twin.world.hash()


def test_a_loop_ends_with_its_chain():
    f = skirmish(LOOP)
    for each in (f.hero, f.rival):
        f.rules.apply(each, "Feud")
    saved, order = f.world.snapshot(), R.Use(f.hero, "Bolt", f.rival)
    with pytest.raises(R.RuleFault, match="more than 128 deep") as caught:
        f.rules.give(order)
    chain = str(caught.value).partition("The chain, from its start:")[2].split("\n  ")
    assert "Activate Bolt" in chain[1] and "Damage, by Feud at <rules 1>:" in chain[-1]
    with pytest.raises(tw.WorldError, match="Restore the world"):
        f.rules.get(f.hero, "Health")
    f.world.restore(saved)
    assert f.rules.get(f.hero, "Health") == 30


def test_a_fault_in_a_preview_is_an_answer():
    f = skirmish(LOOP)
    for each in (f.hero, f.rival):
        f.rules.apply(each, "Feud")
    before = f.world.hash()
    for rules in (f.rules, f.rules.seen_by(f.red)):
        now, later = (rules.forecast(R.Use(f.hero, name, f.rival)) for name in ("Bolt", "Strike"))
        assert now.outcome.refusal == "Fault" and "128 deep" in now.fault
        assert later.outcome and not later.resolved and "128 deep" in later.fault
        assert rules.check(R.Deal(f.hero, 1, f.rival)).refusal == "Fault"
        with pytest.raises(R.RuleFault), rules.preview():
            rules.deal(f.hero, 1, f.rival)
        assert rules.get(f.hero, "Health") == 30
    assert f.rules.give(R.Use(f.hero, "Bolt", f.rival), 0).refusal == "Fault"
    assert f.world.hash() == before


def test_an_entry_says_what_happened_and_why():
    f = skirmish()
    f.rules.apply(f.rival, "Thorns")
    cast = f.rules.activate(f.hero, "Strike", f.rival).activation
    run(f.world, 65)
    blow, thorns, burn = (entry for entry in f.rules.journal() if entry.kind == "Damage")
    assert (blow.tick, blow.subject, blow.source, blow.name) == (5, f.rival, f.hero, "Health")
    assert (blow.amount, blow.place, blow.activation, blow.ability) == (3, (12, 10), cast, "Strike")
    assert blow.has("Attack") and not blow.has("Att") and not blow.prevented
    assert (thorns.cause, thorns.by) == (blow.number, "Thorns")
    assert f.rules.why(burn) == [
        "tick 0: Activate Strike by Fighter 3 at Fighter 4",
        "tick 5: Commit Strike by Fighter 3 at Fighter 4",
        "tick 5: Applied 1 Burn on Fighter 4 from Fighter 3, through Strike",
        "tick 65: Damage 1 Health on Fighter 4 from Fighter 3, through Burn",
    ]


def test_a_forecasts_rows_are_explained_among_themselves():
    f = skirmish()
    entries = f.rules.forecast(R.Use(f.hero, "Bolt", f.rival)).entries
    chain = [line.split()[2] for line in f.rules.why(entries[2], entries)]
    assert chain == ["Activate", "Commit", "Damage"]
    with pytest.raises(tw.WorldError, match="not this journal's"):
        f.rules.why(entries[2])


def test_a_prevented_entry_has_the_rules_words():
    f = skirmish()
    f.rules.apply(f.hero, "Silence")
    f.rules.activate(f.hero, "Guard")
    start, refusal = f.rules.journal()[-2:]
    assert (start.prevented, start.reason, refusal.reason) == (True, "Not a word.", "Countered")


def test_a_system_reads_each_row_once_and_none_that_a_restore_would_lose():
    game = game_of()

    class Heard(tw.State):
        since: int = 0
        each: list[int] = []
        oldest: list[int] = []

    @game.system
    def listen(rules: tw.Rules, heard: Heard) -> None:
        heard.each += [entry.number for entry in rules.journal(heard.since)]
        heard.oldest += [entry.number for entry in rules.journal()[:1]]
        heard.since = rules.next_entry

    f, twin = skirmish(game=game), skirmish(game=game)
    for each in (f, twin):
        each.rules.activate(each.hero, "Drain", each.rival)
    for _ in range(35):
        f.world.step()
        twin.world.restore(twin.world.snapshot())
        twin.world.step()
    assert f.world[Heard].each == list(range(1, f.rules.next_entry))
    assert f.world.hash() == twin.world.hash()
    assert f.rules.journal(history=False) == [] != f.rules.journal()


def test_a_cursor_is_refused_where_it_would_desync():
    game = game_of()

    @game.system
    def listen(rules: tw.Rules) -> None:
        rules.read(R.Cursor())

    with pytest.raises(tw.WorldError, match="a cursor is no state"):
        game.world().step()


def test_a_cursor_is_moved_back_by_a_rollback():
    f = skirmish()
    cursor, saved, mark = f.rules.cursor(), f.world.snapshot(), f.rules.next_entry
    f.rules.activate(f.hero, "Bolt", f.rival)
    run(f.world, 9)
    assert kinds(f.rules.read(cursor))[0] == "Activate" and not cursor.was_cut
    assert f.rules.read(cursor) == []
    f.world.restore(saved)
    for _ in range(9):  # past where the cursor was
        f.rules.deal(f.rival, 1)
        f.world.step()
    assert kinds(f.rules.read(cursor)) == ["Damage"] * 9
    assert (cursor.was_cut, cursor.began, cursor.missed) == (True, mark, 0)
    with f.world.preview():
        f.rules.deal(f.rival, 1)
    assert f.rules.read(cursor) == [] and not cursor.was_cut


def test_a_cursor_follows_a_load_and_counts_what_it_missed(tmp_path):
    game = game_of()
    f = skirmish("", game=game)
    f.rules.deal(f.rival, 1)
    game.save(f.world, tmp_path / "quick.save")
    cursor, loaded = f.rules.cursor(), tw.Rules(game.load(tmp_path / "quick.save"))
    loaded.heal(loaded.global_link("rival"), 1)
    assert kinds(loaded.read(cursor)) == ["Heal"] and cursor.was_cut
    for _ in range(700):
        loaded.raise_event("Landed")
        loaded.advance()
    assert len(loaded.read(cursor)) + cursor.missed == 700 and cursor.missed and not cursor.was_cut
