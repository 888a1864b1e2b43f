"""The kit's readings, with no screen."""

import pytest
from rulebook.skirmish import skirmish

import tickwork as tw


class Fight:
    def __init__(self, more=""):
        self.game = skirmish(more=more)
        self.world = self.game.world()
        self.rules = tw.Rules(self.world)
        for name in ("hero", "friend", "brute", "imp", "lurker"):
            setattr(self, name, self.rules.global_link(name))

    def read(self, **options):
        return tw.kit.Readings(self.world, **options)

    def row(self, ability, **options):
        (row,) = self.read().rows(self.hero, [ability], **options)
        return row

    def step(self, ticks):
        for _ in range(ticks):
            self.world.step()


@pytest.fixture
def fight():
    return Fight()


@pytest.mark.parametrize(("amount", "text"), [("7.9", "7 / 20"), ("0.2", "1 / 20"), (0, "0 / 20")])
def test_a_pools_text_is_whole_and_its_reading_exact(fight, amount, text):
    fight.rules.set(fight.hero, "Health", tw.Num(amount))
    pool = fight.read().pool(fight.hero, "Health")
    assert (pool.amount, pool.most, pool.text) == (tw.Num(amount), 20, text)
    assert pool.share == pytest.approx(float(amount) / 20)


def test_a_side_reads_only_what_it_may_be_told(fight):
    fight.rules.activate(fight.lurker, "Mend")
    fight.rules.apply(fight.lurker, "Burning")
    ours, theirs = fight.read(), fight.read(player=1)
    lurker, brute = fight.lurker, fight.brute
    assert ours.pool(lurker, "Health") is ours.cast(lurker) is ours.stat(lurker, "Armour") is None
    assert ours.effects(lurker) == ours.casters("Body") == ours.effects(brute) == []
    assert lurker not in [each[0] for each in ours.shares("Body", "Health")]
    assert ours.pool(brute, "Cunning") is None and ours.pool(fight.friend, "Cunning").amount == 5
    assert (ours.stat(brute, "Armour"), theirs.stat(brute, "Armour")) == (2, 7)
    assert ours.rows(brute) == [] and [row.ability for row in theirs.rows(brute)] == ["Mend"]
    assert theirs.casters("Body") == [lurker] and theirs.effects(brute)[0].effect == "Scheming"
    # The lurker is nearer.
    assert fight.row("Ignite").target == brute


def test_the_game_may_say_who_is_seen(fight):
    read = fight.read(sees=[fight.imp])
    assert read.pool(fight.brute, "Health") is None and read.rows(fight.hero)[0].target == fight.imp


def test_a_player_with_no_seat_is_told_no_secrets(fight):
    fight.rules.destroy(fight.rules.seated(0))
    read = fight.read()
    assert read.side is None and read.pool(fight.brute, "Health").amount == 20
    assert read.pool(fight.hero, "Cunning") is read.pool(fight.lurker, "Health") is None
    assert read.rows(fight.hero) == []


def test_the_gone_read_as_nothing_and_a_wrong_name_is_an_error(fight):
    fight.rules.destroy(fight.hero)
    read = fight.read()
    for actor in (None, fight.hero):
        assert read.pool(actor, "Health") is read.cast(actor) is read.stat(actor, "Armour") is None
        assert read.rows(actor) == read.effects(actor) == read.choices(actor) == []
    with pytest.raises(tw.WorldError, match="Did you mean 'Health'"):
        read.pool(None, "Helth")
    with pytest.raises(tw.WorldError, match="Did you mean 'Ignite'"):
        read.rows(None, ["Ignight"])


def test_casts_fill_and_channels_drain(fight):
    fight.rules.activate(fight.hero, "Mend")
    fight.step(12)
    cast = fight.read().cast(fight.hero)
    assert (cast.title, cast.stage, cast.share, cast.text) == ("Mend", "windup", 0.4, "0.3s")
    assert fight.row("Ignite").why == "Busy with Mend."
    fight.step(18)
    fight.rules.activate(fight.hero, "Ray")
    fight.step(33)
    cast = fight.read().cast(fight.hero)
    assert (cast.stage, cast.ticks_to_beat) == ("channel", 7) and cast.share == pytest.approx(0.725)


def test_effects_have_their_stacks_and_their_time_or_turns(fight):
    fight.rules.activate(fight.hero, "Ignite", fight.brute)
    fight.rules.apply(fight.hero, "Burning", 2)
    fight.rules.apply(fight.hero, "Dazed")
    fight.step(90)
    told = [(e.effect, e.stacks, e.share, e.left) for e in fight.read().effects(fight.hero)]
    assert told == [("Burning", 2, 0.5, "1.5s"), ("Dazed", 1, 1, "2 turns")]


def test_a_row_says_why_it_cannot_be_used(fight):
    rules, hero = fight.rules, fight.hero
    row = fight.row("Ignite")
    assert (row.key, row.price, row.usable, row.why) == ("1", {"Mana": 3}, True, "")
    assert rules.give(fight.read().order(row), player=0)
    fight.step(30)
    row = fight.row("Ignite")
    assert (row.usable, row.cooldown, row.cooldown_share) == (False, 90, 0.75)
    fight.step(90)
    rules.put(hero, (0, 0))
    assert fight.row("Ignite").why == "No target in reach."
    rules.set(hero, "Mana", 1)
    assert fight.row("Ignite").why == "That needs 3 Mana, and there is 1."
    rules.apply(hero, "Dazed")
    assert fight.row("Ignite").why == "Blocked by Dazed."


def test_a_cooldown_in_turns_is_counted():
    more = "ability Rally { cooldown 2 turns }\neffect Chief { grants Rally }"
    fight = Fight(more)
    fight.rules.apply(fight.hero, "Chief")
    fight.rules.turn_to(fight.hero)
    fight.rules.activate(fight.hero, "Rally")
    assert (fight.row("Rally").cooldown_left, fight.row("Rally").cooldown_share) == ("2 turns", 1)
    fight.rules.turn_to(fight.brute)
    assert (fight.row("Rally").cooldown_left, fight.row("Rally").cooldown_share) == ("1 turn", 0.5)
    assert fight.read().tooltip(fight.row("Rally")).times == ("2 turns cooldown",)


def test_the_games_own_vetting_dims_a_row():
    fight = Fight()

    @fight.game.vet
    def in_turn(order: tw.rules.Use) -> None:
        if order.ability != "Mend":
            raise tw.Refusal("Not now.")

    assert {row.why for row in fight.read().rows(fight.hero, fill={"Power": 1})} == {"", "Not now."}


def test_a_crowd_of_allies_does_not_hide_the_nearest_foe():
    fight = Fight()
    for _ in range(80):
        fight.rules.create("Fighter", (221, 150), links={"team": fight.rules.seated(0)})
    assert fight.row("Ignite").usable


def test_what_an_ability_takes_is_filled_by_the_game(fight):
    row = fight.row("Surge")
    assert (row.usable, row.why) == (False, "takes Power, not given")
    assert fight.read().tooltip(row).forecast is None
    row = fight.row("Surge", fill=lambda row, name: {"Power": 4}[name])
    assert row.usable and row.price == {"Mana": 4}
    assert fight.read().order(row).properties == {"Power": 4}
    assert fight.row("Surge", fill={"Power": 11}).why == "That needs 11 Mana, and there is 10."


def test_the_game_sets_the_rows_their_keys_and_their_aim():
    fight = Fight("pile Hand grants shown to side\narchetype Scroll { gives Mend }")
    rules, read, hero = fight.rules, fight.read(), fight.hero
    scrolls = [rules.create("Scroll", into=(hero, "Hand")).actor for _ in range(2)]
    rows = read.rows(hero, ["Ray", "Mend"], keys=["q", None, "E"], pads={"Ray": "x"})
    assert [(row.ability, row.source, row.key, row.pad) for row in rows] == [
        ("Ray", hero, "q", "x"),
        ("Mend", hero, None, None),
        ("Mend", scrolls[0], "e", None),
        ("Mend", scrolls[1], None, None),
    ]
    (row,) = read.rows(hero, source=scrolls[1])
    assert read.order(row).grant == rows[3].grant != rows[2].grant
    attacks = read.rows(hero, only=lambda row: "Attack" in row.tags, aim=fight.friend)
    assert [(row.key, row.why) for row in attacks] == [("1", "That is no foe.")]
    assert fight.row("Meteor", aim=(900, 0)).why == "That is out of reach."
    assert read.order(fight.row("Draw", aim=(220, 100))).direction == (0, -50)
    with pytest.raises(tw.ContentError, match="Did you mean 'space'"):
        read.rows(hero, keys=["spce"])


def test_a_tooltip_forecasts_what_the_side_would_see_and_changes_nothing(fight):
    before, read = fight.world.hash(), fight.read()
    tip = read.tooltip(fight.row("Ignite"), fight.imp)
    assert (tip.price, tip.times) == ({"Mana": 3}, ("2s cooldown", "reach 200"))
    assert tip.lines == ("Imp: -4 Health, Burning",)
    assert read.tooltip(fight.row("Ignite"), fight.friend).why == "That is no foe."
    assert read.tooltip(fight.row("Mend")).times == ("0.5s wind-up",)
    # The lurker stands there too.
    shower = read.tooltip(fight.row("Meteor"), (290, 140))
    assert shower.lines == ("Hero: -2 Health", "Brute: -2 Health")
    assert fight.world.hash() == before


def test_a_choice_has_a_row_for_each_answer_and_each_actor_offered():
    fight = Fight("event Won\nafter Won { offer Spoils to hero among Body where foe(hero, it) }")
    fight.rules.raise_event("Won")
    (choice,) = fight.read().choices(fight.hero)
    assert (choice.title, choice.text) == ("Spoils", "Take what you will.")
    assert [(row.key, row.label) for row in choice.rows] == [
        ("1", "Brute"),
        ("2", "Imp"),
        ("3", "Leave"),
    ]
    assert "Loot" not in [row.ability for row in fight.read().rows(fight.hero)]
    assert fight.read(player=1).choices(fight.hero) == []
    assert fight.rules.give(fight.read().order(choice.rows[1]), player=0)
    assert fight.rules.get(fight.imp, "Health") == 3 and not fight.read().choices(fight.hero)


def test_merged_rows_count_the_grants_of_one_ability():
    fight = Fight("pile Hand grants shown to side\narchetype Scroll { gives Mend }")
    for _ in range(2):
        fight.rules.create("Scroll", into=(fight.hero, "Hand"))
    rows = fight.read().rows(fight.hero, ["Mend", "Ray"], merge=True)
    assert [(row.ability, row.count, row.key) for row in rows] == [
        ("Mend", 3, "1"),
        ("Ray", 1, "2"),
    ]
