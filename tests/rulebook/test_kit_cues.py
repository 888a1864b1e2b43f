"""Cues: which play, for whom, and over rollbacks and waits."""

import pytest
from menus.seat import Viewer, sitting
from rulebook.skirmish import skirmish

import tickwork as tw

Cue = tw.kit.Cue


class Show:
    """With no screen."""

    def __init__(self, *cues, player=0):
        self.world, self.cues, self.kept = skirmish().world(), cues, tw.kit.Cues()
        self.rules, self.player = tw.Rules(self.world), player
        self.who = self.rules.global_link
        self.step()

    def follow(self):
        return self.kept.follow(tw.kit.Readings(self.world, player=self.player), self.cues)

    def step(self, ticks=1, follows=True):
        for _ in range(ticks):
            self.world.step()
        return self.follow() if follows else None

    def hit(self, name, *tags, amount=1, source=None):
        self.rules.deal(self.who(name), amount, source=source and self.who(source), tags=tags)

    def begun(self):
        self.step()
        return [each.cue.text for each in self.kept.begun]


def test_a_tag_falls_back_to_its_ancestor_when_no_cue_of_its_own_is_met():
    show = Show(
        Cue("Element", text="any"),
        Cue("Element.Fire", having="Champion", text="hero burns"),
        Cue(kind="Damage", name="Health", at="source", text="dealer"),
    )
    show.hit("hero", "Element.Fire")
    assert show.begun() == ["hero burns"]
    show.hit("brute", "Element.Fire", "Element.Frost")
    assert show.begun() == ["any"]
    show.hit("brute", source="hero")
    assert show.begun() == ["dealer"] and show.kept.begun[0].place == (220, 150)


def test_an_abilitys_tag_plays_once_unless_a_kind_is_named():
    show = Show(
        Cue("Attack", text="swing"),
        Cue("Attack", kind="Commit", at="source", text="at the target"),
        Cue(kind="Damage", ability="Ignite", text="scorch"),
        Cue(kind="Damage", ability="Meteor", text="never"),
    )
    show.rules.activate(show.who("hero"), "Ignite", show.who("brute"))
    assert show.begun() == ["swing", "at the target", "scorch"]
    assert [each.actor for each in show.kept.begun] == list(map(show.who, ("hero", *["brute"] * 2)))


def test_none_plays_for_what_the_side_is_not_told():
    cues = [Cue(kind=kind, text=kind) for kind in ("Damage", "Changed", "Applied")]
    cues.append(Cue(kind="Damage", at="source", text="from"))
    told = []
    for player in (0, 1):
        show = Show(*cues, player=player)
        show.hit("lurker")
        show.hit("hero", source="lurker")
        show.rules.set(show.who("brute"), "Cunning", 1)
        show.rules.apply(show.who("imp"), "Scheming")
        told.append(show.begun())
    assert told == [["Damage"], ["Damage", "Damage", "from", "Changed", "Applied"]]


def test_a_killing_blow_plays_and_one_that_is_read_late_has_its_age():
    show = Show(Cue(kind="Damage", numbers="red", seconds=1))
    show.hit("imp", amount=4)
    show.rules.destroy(show.who("imp"))
    (playing,) = show.step(31)
    assert (playing.place, playing.entry.amount, playing.age) == ((390, 170), 4, 0.5)
    assert show.step(29) and not show.step()


def test_a_rollback_keeps_takes_back_and_begins_late():
    show = Show(Cue(kind="Damage", numbers="red", sound=440))
    saved = show.world.snapshot()
    show.step(2)
    show.hit("brute")
    show.hit("imp")
    first, second = show.step(10)
    show.world.restore(saved)
    show.step(2, follows=False)
    show.hit("hero")
    show.hit("brute", amount=3)
    show.step(10)
    assert show.kept.kept == [first] and first.entry.amount == 3 and first.age == 9 / 60
    assert show.kept.taken_back == [second] and show.kept.undone == [second.key]
    (late,) = show.kept.begun
    assert late.actor == show.who("hero") and late.age == pytest.approx(9 / 60, abs=1.01 / 60)
    assert show.begun() == []


def test_a_secret_cue_ends_when_another_side_takes_the_screen():
    show = Show(Cue(kind="Damage", text="hit"), player=1)
    show.hit("lurker")
    show.hit("brute")
    assert len(show.step()) == 2
    show.player = 0
    assert [each.actor for each in show.follow()] == [show.who("brute")]


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Cue("Elemnt"), "Did you mean 'Element'"),
        (lambda: Cue(kind="Damaged"), "Did you mean 'Damage'"),
        (lambda: Cue(numbers="red"), "needs a tag, a kind or an ability"),
        (lambda: Cue("Attack", at="target"), "'subject' or 'source'"),
        (lambda: Cue("Attack", seconds=0), "above 0 and up to 10"),
        (lambda: "Attack", "is not one"),
    ],
)
def test_a_mistaken_cue_is_named(make, words):
    with pytest.raises(tw.WorldError, match=words):
        Show(make())


def test_a_storm_of_cues_is_bounded():
    show = Show(Cue(kind="Heal", text="+"))
    show.hit("hero", amount=10)
    for _ in range(1000):
        show.rules.heal(show.who("hero"), tw.Num("0.001"))
    assert len({each.key for each in show.step()}) == 256


def test_they_are_drawn_and_leave_the_hash_alone():
    ages = []
    cues = [Cue(kind="Damage", numbers="red", draw=lambda screen, cue: ages.append(cue.age))]
    play, twin = (tw.Playtest(skirmish(lambda kit, *_: kit.cues(cues))) for _ in range(2))
    for each in (play, twin):
        each.give(tw.rules.Deal(tw.Rules(each.world).global_link("imp"), tw.Num("1.5")))
    assert set(play.texts()) == {"1.5"}
    play.step(30)
    assert play.kit.cues and ages[-1] - ages[0] == pytest.approx(0.5)
    twin.step(30)
    assert play.world.hash() == twin.world.hash()
    play.load(play.save())
    assert play.texts() == []


@pytest.mark.parametrize("is_watched", [True, False])
def test_they_finish_while_a_turn_game_waits(is_watched):
    play = tw.Playtest(skirmish(more="waits true"))
    play.settle()
    play.step(seconds=5)
    if is_watched:
        play.kit.press("1")
        play.kit.click(350, 120)
    else:
        play.give(tw.rules.Deal(tw.Rules(play.world).global_link("imp"), 4))
    play.settle()
    tick = play.tick
    play.step(seconds=0.5)
    assert "4" in [str(each.entry.amount) for each in play.kit.cues]
    play.step(seconds=0.5)
    assert play.kit.cues == [] and play.tick == tick


def test_a_late_order_takes_a_sound_back_and_begins_another_at_its_age(monkeypatch):
    frames, handle = [], Viewer.handle
    monkeypatch.setattr(Viewer, "handle", lambda *both: frames.append(both[1]) or handle(*both))
    cues = [Cue(kind="Damage", sound=440, gain=0.5), Cue(kind="Destroyed", sound="thud")]
    with sitting(monkeypatch) as make:
        seat = make("", skirmish(lambda kit, *_: kit.cues(cues)))
        who = tw.Rules(seat.world).global_link

        def submit(*orders, **when):
            calls = [seat.world.call_of(order) for order in orders]
            seat.hub.dispatch(seat.input, tw.protocol.Submit(calls, **when))

        seat.tick(5)
        submit(tw.rules.Deal(who("imp"), 1), tw.rules.Deal(who("brute"), 1))
        seat.tick(6)
        undone, kept = seat.viewer.sounds
        assert (kept["hertz"], kept["gain"], kept["age"]) == (440, 0.2, 0)
        submit(tw.rules.Destroy(who("imp")), for_tick=3)
        frames.clear()
        seat.live.poll()
        seat.session.publish()
        assert frames[0].rolled_back and frames[0].undone == [undone["key"]]
        (late,) = frames[0].sounds
        assert late["name"] == "thud" and late["age"] in (9, 10)
        seat.tick(3)
        assert len(seat.viewer.sounds) == 3
