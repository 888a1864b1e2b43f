"""A save from before its game was edited."""

from textwrap import dedent

import pytest
from saves.kit import end_of, game_of, orchard_copy, play

import tickwork as tw

BEFORE = """
game.button("fire")

class Suit(Enum):
    CLUB = 1
    HEART = 2

class Card(tw.Component):
    rank: tw.i16
    worth: tw.f32
    odds: float
    runs: tuple[float, ...]
    suit: Suit
    face: tw.Name

class Dealt(tw.Component):
    pass

@dataclass(eq=False)
class Seat:
    chips: int
    left: Any = None

@dataclass
class Bet:
    size: int

class Table(tw.State):
    seats: list[Seat] = []
    dealer: Any = None
    trump: Suit = Suit.HEART
    pot: int = 7
    bet: Any = Bet(4)
    paid: dict[Any, int] = {(1, 2): 3}

@game.start
def start(world: tw.World, table: Table):
    world.spawn(Card(300, 1.5, 0.1, (0.1,), Suit.HEART, "queen"), Dealt())
    world.spawn(Card(2, 0.25, 2.0, (), Suit.CLUB, "two"))
    table.seats = first, second = [Seat(10), Seat(20)]
    first.left, second.left, table.dealer = second, first, second
"""


class Loaded:
    def __init__(self, game, path):
        self.types, self.world = game.types, game.load(path)
        self.world.hash()

    @property
    def table(self):
        return self.world[self.types["Table"]]

    def cards(self, *fields, component="Card"):
        rows = self.world.each(self.types[component])
        return [tuple(getattr(row, field) for field in fields) for row in rows]


@pytest.fixture
def edited(tmp_path):
    game = game_of(tmp_path, BEFORE)
    world = game.world()
    world.step([tw.orders.SetControl(0, "fire", 1)])
    game.save(world, tmp_path / "a.twsave")

    def load(*changes, more="", version=1):
        body = BEFORE.partition("@game.start")[0]
        for old, new in changes:
            assert old in body
            body = body.replace(old, new)
        return Loaded(game_of(tmp_path, body + dedent(more), version), tmp_path / "a.twsave")

    return load


def test_a_game_may_gain_fields_components_states_members_and_controls(edited):
    loaded = edited(
        ("    face: tw.Name\n", "    face: tw.Name\n    back: tw.Name = 'red'\n"),
        ("    CLUB = 1", "    SPADE = 0\n    CLUB = 1"),
        ("    pot: int = 7", "    round: list[int] = [1]\n    pot: int = 0"),
        (
            "    left: Any = None",
            "    left: Any = None\n    hand: list = field(default_factory=list)",
        ),
        ('game.button("fire")', "game.axis('aim'); game.button('fire')"),
        more="""
        class Marked(tw.Component):
            by: int
        class Rules(tw.State):
            jokers: int = 2
        """,
    )
    suit, (first, second) = loaded.types["Suit"], loaded.table.seats
    assert loaded.cards("suit", "face", "back") == [
        (suit.CLUB, "two", "red"),
        (suit.HEART, "queen", "red"),
    ]
    assert (loaded.table.pot, loaded.table.round, loaded.table.trump) == (7, [1], suit.HEART)
    assert first.hand == [] and first.hand is not second.hand
    assert loaded.table.dealer is second is first.left
    assert loaded.world[loaded.types["Rules"]].jokers == 2
    assert loaded.world.input[0].held("fire") and not loaded.world.input[0].held("aim")


def test_fields_may_be_reordered_and_widened_and_a_control_may_go(edited):
    loaded = edited(
        ("    rank: tw.i16\n    worth: tw.f32\n", "    worth: float\n    rank: int\n"),
        ("face: tw.Name", "face: str"),
        ("pot: int", "pot: float"),
        ("@dataclass\nclass Bet:", "class Bet(NamedTuple):"),
        ('game.button("fire")', ""),
    )
    assert loaded.cards("rank", "worth", "face") == [(2, 0.25, "two"), (300, 1.5, "queen")]
    assert (loaded.table.pot, loaded.table.bet) == (7, (4,))
    assert not loaded.world.input[0].levels


def test_a_game_may_gain_assets(lab):
    folder = orchard_copy(lab)
    straight = play(lab, folder, 60)
    play(lab, folder, 30, "--save=a.twsave")
    (folder / "scenes/attic.lua").write_text("return {}")
    (folder / "data/more.txt").write_text("more")
    assert end_of(play(lab, folder, 30, "--load=a.twsave")) == end_of(straight)


@pytest.mark.parametrize(
    "order", ["ear mouth late", "new ear mouth late", "ear late", "ear new mouth late"]
)
def test_an_event_in_flight_is_seen_once_though_the_systems_have_changed(tmp_path, order):
    body = dedent("""
        class Heard(tw.State):
            by: list[str] = []
        def new(): pass
        def first(): pass
        def mouth(world: tw.World):
            if world.tick == 1: world.emit("call")
        def ear(world: tw.World, heard: Heard): heard.by += ["ear"] * len(world.events("call"))
        def late(world: tw.World, heard: Heard): heard.by += ["late"] * len(world.events("call"))
        for name in "{}".split(): game.system(globals()[name])
    """)
    game = game_of(tmp_path, body.format("first ear mouth late"))
    world = game.world()
    world.step()
    game.save(world, tmp_path / "a.twsave")
    game = game_of(tmp_path, body.format(order))
    world = game.load(tmp_path / "a.twsave")
    world.step()
    assert world[game.types["Heard"]].by == ["late", "ear"]


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("class Dealt", "class Held", "the component Dealt is in the save"),
        ("class Table", "class Desk", "the state Table is in the save"),
        ("    odds: float\n", "", "the field Card.odds is in the save"),
        ("    pot: int = 7\n", "", "the field Table.pot is in the save"),
        ("    odds: float\n", "    odds: float\n    age: int\n", "Card.age is new, and has no"),
        ("    chips: int\n", "    chips: int\n    age: int\n", "Seat.age is new, and has no"),
        ("    pot: int = 7", "    pot: int = 7\n    seen: Any = {1}", "Table.seen is new.*a set's"),
        ("rank: tw.i16", "rank: tw.i8", "Card.rank cannot be set to 300"),
        ("odds: float", "odds: tw.f32", "Card.odds is now too narrow"),
        ("tuple[float, ...]", "tuple[tw.f32, ...]", "Card.runs is now too narrow"),
        ("odds: float", "odds: int", "Card.odds cannot be set to 0.1"),
        ("face: tw.Name", "face: int", "Card.face cannot be set to 'two'"),
        ("CLUB", "SPADE", "Card.suit cannot be set to 'CLUB'"),
        ("HEART", "SPADE", "a state holds Suit.HEART"),
        ("Bet", "Wager", "a state holds a Bet, and the game declares no such class"),
        ("pot: int = 7", "pot: str = ''", "Table.pot was int, and is now str"),
        ("list[Seat]", "list[int]", r"Table.seats was list\[Seat\], and is now list\[int\]"),
    ],
)
def test_a_change_that_cannot_be_mapped_is_named(edited, old, new, named):
    with pytest.raises(tw.ContentError, match=rf"(?s)a\.twsave.*{named}.*to 2.*migration\(1\)"):
        edited((old, new))


def test_migrations_rename_drop_and_set_in_the_order_of_their_versions(edited):
    loaded = edited(
        ("class Card", "class Tile"),
        ("    odds: float\n", ""),
        ("    face: tw.Name\n", "    face: tw.Name\n    side: Suit\n    label: str\n"),
        ("class Dealt(tw.Component):\n    pass", ""),
        ("Suit", "Hue"),
        ("HEART", "RED"),
        ("Seat", "Chair"),
        ("chips", "coins"),
        more="""
        @game.migration(2)
        def second(saved):
            saved.rename("Suit.HEART", "RED")
            saved.rename("Suit", "Hue")
            saved.set("Tile.label", lambda tile: f"{tile['rank']} {tile['side']}")
            saved.set("Chair.coins", lambda chair: chair["coins"] + chair["left"]["coins"] * 10)

        @game.migration(1)
        def first(saved):
            saved.set("Card.side", lambda card: card["suit"])
            saved.rename("Card", "Tile")
            saved.rename("Seat", "Chair")
            saved.rename("Chair.chips", "coins")
            saved.drop("Tile.odds")
            saved.drop("Dealt")

        @game.migration(3)
        def not_yet(saved):
            raise AssertionError
        """,
        version=3,
    )
    hue = loaded.types["Hue"]
    assert loaded.cards("suit", "side", "label", component="Tile") == [
        (hue.CLUB, hue.CLUB, "2 CLUB"),
        (hue.RED, hue.RED, "300 RED"),
    ]
    assert [chair.coins for chair in loaded.table.seats] == [210, 120]
    assert loaded.table.trump is hue.RED
    assert loaded.table.dealer is loaded.table.seats[0].left


def test_what_a_migration_hands_back_keeps_its_class_and_stays_shared(edited):
    fields = "winner: Seat | None = None; lead: Suit | None = None; low: Suit = Suit.HEART"
    loaded = edited(
        ("    pot: int = 7", f"    pot: int = 7; {fields}; ring: Any = None"),
        more="""
        def seat_another(table):
            table["seats"].append(Seat(5, left=table["dealer"]))
            table["dealer"]["chips"] += 1
            table["paid"]["house"] = 1
            return table["seats"]

        def ring(table):
            made = [table["bet"]]
            made.append(made)
            return made

        @game.migration(1)
        def upgrade(saved):
            saved.set("Table.winner", lambda table: table["seats"][0])
            saved.set("Table.lead", lambda table: table["trump"])
            saved.set("Table.low", lambda table: "CLUB")
            saved.set("Table.seats", seat_another)
            saved.set("Table.ring", ring)
        """,
        version=2,
    )
    table, suit = loaded.table, loaded.types["Suit"]
    assert table.winner is table.seats[0] is table.dealer.left
    assert (table.lead, table.low) == (suit.HEART, suit.CLUB)
    assert [seat.chips for seat in table.seats] == [10, 21, 5]
    assert table.seats[2].left is table.dealer
    assert table.paid == {(1, 2): 3, "house": 1}
    assert table.ring[0] is table.bet and table.ring[1] is table.ring


@pytest.mark.parametrize(
    ("edit", "told"),
    [
        ("saved.set('Card.rank', lambda card: card['nope'])", "(?s)from 1 failed.*small.py.*nope"),
        ("saved.set('Card.rank', lambda card: 'high')", "Card.rank cannot be set to 'high'"),
        ("saved.set('Table.pot', lambda table: 'big')", "Table.pot was set by a migration"),
        ("saved.set('Table.bet', lambda table: {1})", "(?s)from 1 failed.*a set's order"),
        ("saved.rename('Card.rank', 'odds')", "(?s)from 1 failed.*the save has odds too"),
    ],
)
def test_a_bad_migration_is_reported(edited, edit, told):
    with pytest.raises(tw.ContentError, match=told):
        edited(more=f"@game.migration(1)\ndef upgrade(saved): {edit}", version=2)


def test_a_save_from_a_later_version_of_the_game_is_refused(tmp_path):
    later = game_of(tmp_path, "", version=2)
    later.save(later.world(), tmp_path / "a.twsave")
    with pytest.raises(tw.ContentError, match="from version 2 of small, and this is version 1"):
        game_of(tmp_path, "").load(tmp_path / "a.twsave")
