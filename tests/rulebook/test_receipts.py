"""A sort's receipt says why, and is no part of the world."""

import random

import pytest

import tickwork as tw
from tickwork.kernel.systems.rules import receipts

RULES = """
pool Laps
pool Lag
pool Rank
event Judged
archetype Racer {}
archetype Judge {
  after Judged of anyone {
    let rank = 0
    for each racer in Racer sorted by it.Laps descending, it.Lag {
      set rank += 1
      set racer.Rank = rank
    }
  }
  every 2 { raise Judged }
}
start { create Judge }
"""


def race(*scores, keeps=True):
    game = tw.Game("race")
    game.rules(RULES)
    rules = tw.Rules(game.world())
    rules.keep_sorts(keeps)
    racers = [rules.create("Racer").actor for _ in scores]
    for racer, (laps, lag) in zip(racers, scores, strict=True):
        rules.set(racer, "Laps", laps)
        rules.set(racer, "Lag", lag)
    return rules, racers


def test_each_line_names_the_key_that_decided_and_what_changed():
    rules, racers = race((1, 5), (2, 9), (1, 5), (1, 4))
    name = dict(zip(racers, "abcd", strict=True)).get
    cause = rules.next_entry
    rules.raise_event("Judged")
    [first] = rules.sorts()
    assert (first.rule, first.site, first.cause) == ("Judge", "<rules 1>:10", cause)
    assert first.lines(name=name) == [
        "1. b: before d by it.Laps descending, 2 to 1",
        "2. d: after b by it.Laps descending, 1 to 2; before a by it.Lag, 4 to 5",
        "3. a: after d by it.Lag, 5 to 4; before c on a tie at 1, 5, as it came earlier in the set",
        "4. c: after a on a tie at 1, 5, as it came later in the set",
    ]
    rules.set(racers[3], "Laps", 3)
    rules.create("Racer")
    rules.raise_event("Judged")
    changes = [
        line.partition(":")[0] for line in rules.sorts()[1].lines(name=lambda a: name(a, "e"))
    ]
    assert changes == [
        *("1. d (changed from 2)", "2. b (changed from 1)"),
        *("3. a (kept)", "4. c (kept)", "5. e (new)"),
    ]


@pytest.mark.parametrize("seed", range(5))
def test_a_receipt_has_what_the_loop_read_and_did(seed):
    dice = random.Random(seed)
    scores = [(dice.randrange(3), dice.randrange(3)) for _ in range(30)]
    rules, racers = race(*scores)
    rules.raise_event("Judged")
    places = rules.sorts()[0].places
    assert [rules.get(each.actor, "Rank") for each in places] == list(range(1, 31))
    assert all(each.actor == racers[each.found - 1] for each in places)
    assert all(each.readings == scores[each.found - 1] for each in places)


def test_only_one_ticks_sorts_are_kept_and_the_hash_is_the_same():
    (kept, _), (plain, _) = race((1, 1), (2, 2)), race((1, 1), (2, 2), keeps=False)
    counts = []
    for _ in range(4):
        kept.world.step()
        plain.world.step()
        counts.append(len(kept.sorts()))
        assert kept.world.hash() == plain.world.hash()
    assert counts == [0, 1, 0, 1]
    with pytest.raises(tw.WorldError, match="keep_sorts"):
        plain.sorts()


def test_previews_leave_none_and_a_restore_drops_them():
    rules, [racer] = race((1, 1))
    snapshot = rules.world.snapshot()
    rules.forecast(tw.rules.Raise("Judged"))
    assert rules.sorts() == []
    rules.raise_event("Judged")
    rules.world.restore(snapshot)
    assert rules.sorts() == []
    rules.raise_event("Judged")
    assert rules.sorts()[0].is_first
    with pytest.raises(tw.WorldError, match="hide nothing"):
        rules.seen_by(racer).sorts()


@pytest.mark.parametrize(("limit", "most", "left"), [("SORTS_MAX", 3, 3), ("PLACES_MAX", 5, 2)])
def test_the_oldest_are_let_go_at_a_limit(monkeypatch, limit, most, left):
    monkeypatch.setattr(receipts, limit, most)
    rules, _ = race((1, 1), (2, 2))
    for _ in range(6):
        last = rules.next_entry
        rules.raise_event("Judged")
    assert len(rules.sorts()) == left
    assert rules.sorts()[-1].cause == last
