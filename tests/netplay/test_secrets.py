"""Nothing hidden from a side is in the bytes sent to it."""

from random import Random

import pytest
from netplay.matches import Table
from netplay.secretive import PARLOUR, Board, Chase, Purse, Scout, parlour, scout_of, yard
from netplay.viewing import Watched

import tickwork as tw
from tickwork.hosts.net.authority.inward import OUT_OF_SIGHT
from tickwork.messages.errors import ContentError, TickworkError
from tickwork.messages.orders import Call, Ref, SetControl, WriteTables


def heard(game, seed, ticks=100):
    """By player 0, a spectator and player 1."""
    watched, random = Watched(game, (0, None, 1), seed), Random(seed)
    for tick in range(ticks):
        orders = [WriteTables({random.randrange(9): random.randbytes(9)}, by="script")]
        if game.controls:
            orders += [SetControl(1, "walk", random.random()), SetControl(0, "walk", tick % 2)]
        watched.step(orders, reads=tick % 9 == 0)
    watched.downlink.finish()
    return [onlooker.heard for onlooker in watched.onlookers]


@pytest.mark.parametrize("make", [yard, parlour])
def test_matches_that_differ_only_in_secrets_send_the_same_bytes(make):
    game = make()
    own, watching, rival = heard(game, 1)
    assert len(set(own)) == 34
    for seed in (2, 3):
        again = heard(game, seed)
        assert again[0] == own
        assert again[1] == watching
        assert again[2] != rival


@pytest.mark.parametrize("secret", ["Board.answer", "Marked", "fuse", "Spark"])
def test_the_comparison_shows_each_secret_once_it_is_shared(secret):
    assert heard(yard(secret), 1, 12)[0] != heard(yard(secret), 2, 12)[0]


@pytest.mark.parametrize(
    ("hiding", "showing"),
    [
        ("Wits hidden", "Wits"),
        ("Spy { hidden;", "Spy {"),
        ("Disguised { hidden;", "Disguised {"),
        ("Feint { hidden;", "Feint {"),
        ("Deck shown to none", "Deck"),
        ("it.x < 500", "it.x < 700"),
    ],
)
def test_the_comparison_shows_each_secret_of_the_rules_once_it_is_not_hidden(hiding, showing):
    game = parlour(PARLOUR.replace(hiding, showing))
    assert heard(game, 1, 12)[0] != heard(game, 2, 12)[0]


def test_a_client_has_its_own_fields_and_the_defaults_of_those_withheld():
    watched = Watched(yard(), (0, None)).run(12)
    world, watching = (onlooker.world for onlooker in watched.onlookers)
    own, rival = scout_of(world, 0), scout_of(world, 1)
    assert (own[Scout].gold, own[Purse].coins, own[Scout].tint) == (12, 24, (4.0, -12.0))
    assert (rival[Scout].gold, rival[Scout].plan, rival.has(Purse)) == (7, "none", False)
    assert (rival[Scout].quarry, rival[Scout].trail) == (None, (None, rival))
    board = world[Board]
    assert (board.round, board.leader, board.answer, board.hands) == (1, None, 0, {0: 12})
    assert watched.onlookers[0].views[-1].own.tolist() == [own.id]
    assert (watching[Board].hands, watching.count(Purse), watching.count(Scout)) == ({}, 0, 2)
    assert not (world.timers.running or world.stores)


def test_one_who_leaves_sight_takes_their_children_and_comes_back_as_another():
    watched = Watched(yard()).run(6)
    world = watched.onlookers[0].world
    rival = scout_of(world, 1)
    assert world[Board].leader == rival
    watched.run(24)
    assert (world.count(Scout), world.count(tw.Box), rival.alive) == (1, 1, False)
    watched.run(15)
    assert (world.count(Scout), world.count(tw.Box), rival.alive) == (2, 2, False)


def test_sounds_and_events_go_only_to_those_who_see_or_own_what_they_are_of():
    own, rival = Watched(yard(), (0, 1)).run(9).onlookers
    assert {event.data["name"] for event in own.events("sound")} == {"tick"}
    assert {event.data["name"] for event in rival.events("sound")} == {"tick", "step"}
    assert [event.data["word"] for event in own.events("whisper")] == list(range(1, 10))
    assert len(own.events("spotted")) == sum(tick % 4 for tick in range(1, 10))
    assert not own.events("fuse")


def test_spectators_can_be_shown_all_that_is_in_play_but_no_withheld_field():
    game = yard()
    game.spectators_see("all")
    watched = Watched(game, (None,)).run(30)
    world = watched.onlookers[0].world
    assert (world.count(tw.Pos), world.count(Purse)) == (watched.world.count(tw.Pos), 0)


def test_a_player_with_no_seat_sees_only_what_is_public():
    rules = tw.Rules(Watched(parlour(), (2,)).run(6).onlookers[0].world)
    assert {rules.archetype(each) for each in rules.actors() if each != rules.world_actor} == {
        "Team"
    }


def test_piles_are_counted_and_a_foes_held_order_is_known_only_to_be_there():
    rules = tw.Rules(Watched(parlour()).run(54).onlookers[0].world)
    view = rules.seen_by(rules.seated(0))
    own, foe = (view.link(view.seated(player), "pawn") for player in (0, 1))
    assert [view.get(foe, pile) for pile in ("Deck", "Hand", "Shelf")] == [4, 2, 1]
    assert [view.archetype(each) for each in view.pile(own, "Hand")] == ["Ace"]
    assert view.pile(foe, "Hand") == view.pile(own, "Deck") == []
    assert [(each.holder, each.ability) for each in view.held_orders()] == [(foe, None)]


@pytest.mark.parametrize("named", [Ref, int])
def test_an_order_names_things_by_label_and_cannot_name_the_unseen(named):
    watched = Watched(yard()).run(3)
    [onlooker], world = watched.onlookers, watched.world
    label = scout_of(onlooker.world, 1).id
    outcome = watched.give(onlooker, Call(Chase.NAME, {"quarry": named(label)}))
    assert (outcome.refused, outcome.entity) == ("", label)
    assert scout_of(world, 0)[Scout].quarry == scout_of(world, 1)
    outcome = watched.give(onlooker, Call(Chase.NAME, {"quarry": named(label), "bribe": 2**40}))
    assert outcome.refused == f"{onlooker.world.entity(label)!r} takes no bribe of {2**40}"
    for unseen in (scout_of(world, 1)[Scout].quarry.id, 2**63 - 1, 2**64 - 1):
        outcome = watched.give(onlooker, Call(Chase.NAME, {"quarry": named(unseen)}))
        assert outcome.refused == OUT_OF_SIGHT


def test_an_order_to_the_rules_is_given_through_the_grant_that_the_client_knows():
    watched = Watched(parlour()).run(3)
    [onlooker] = watched.onlookers
    rules = tw.Rules(onlooker.world)
    own, foe = (rules.link(rules.seated(player), "pawn") for player in (0, 1))

    def poke(caster, grant):
        call = onlooker.world.call_of(tw.rules.Use(caster, "Poke", foe, grant=grant))
        return watched.give(onlooker, call).refused

    grant = rules.abilities(own)[0].grant
    assert poke(own, 10**6) == OUT_OF_SIGHT
    assert poke(foe, 0)
    assert not poke(own, grant)
    watched.run(6)
    assert rules.get(foe, "Health") == 899


@pytest.mark.parametrize(
    ("declare", "words"),
    [
        (lambda game: game.share("Scuot"), "Did you mean 'Scout'"),
        (lambda game: game.share("scout.mood", to="owner"), "Did you mean 'Scout'"),
        (lambda game: game.share("sprite", to="none"), "Did you mean 'Sprite'"),
        (lambda game: game.share(" Sprite", to="none"), "Did you mean 'Sprite'"),
        (lambda game: game.share("Scout.god"), "Scout.gold"),
        (lambda game: game.share("Board.rund"), "round"),
        (lambda game: game.share("Board.answer", to="owner"), "a list or a dict"),
        (lambda game: game.share("Scout", to="none"), "Keep one"),
        (lambda game: game.share(Purse, to="side"), "cannot be 'side'"),
        (lambda game: game.owner("Scout.plan"), "whole number"),
    ],
)
def test_a_wrong_declaration_is_named(declare, words):
    game = yard()
    with pytest.raises(ContentError, match=words):
        declare(game)
        Watched(game)


def test_a_sight_that_gives_no_mask_is_named():
    game = yard()

    @game.sight
    def wrong(player: int, pos: tw.Read[tw.Pos]):
        return pos.x

    with pytest.raises(TickworkError, match="wrong must give True or False"):
        Watched(game).run(3)


QUIZ = """
local main = {}
function main.init()
  game.secrets = {}
  for n = 1, math.random(9) do game.secrets[n] = { world:spawn { Hidden = {} } } end
  local host = world:spawn { Pos = { x = 5 }, Circle = { radius = 2 } }
  game.board = { guests = { game.secrets[1][1], host }, [host] = 300, [game.secrets[1][1]] = 7 }
  game.board.again = game.board
  state.question, state.answer = "why", math.random(1000000)
end
function main.update() game.round = math.min(world:tick(), 10) end
function main.render()
  local board = game.board
  if not board then return end
  local unseen, host = board.again.guests[1], board.guests[2]
  local x = host:field("Pos", "x")
  local told = { game.round, state.question, board[host], x, tostring(unseen) }
  ui:text(table.concat(told, " ") .. " " .. tostring(state.answer or game.secrets), 0, 0)
end
return main
"""


def test_lua_draws_from_its_shared_fields_and_the_rest_change_no_byte(tmp_path):
    (tmp_path / "scenes").mkdir()
    (tmp_path / "scenes/main.lua").write_text(QUIZ)
    (tmp_path / "game.toml").write_text(
        'name = "quiz"\nplayers = 2\nscene = "main"\nnetplay = { mode = "authority" }\n'
        "components = { Hidden = {} }\n"
        'share = { all = ["game.round", "game.board", "state.question"] }'
    )
    sent = []
    for seed in (1, 2):
        with Table(tmp_path, seed=seed) as table:
            table.start()
            table.run(30)
            [shape] = table.clients[0].session.lockstep.drawing(False, None, None).shapes
            assert shape.text == "10 why 300 5.0 false nil"
            watched = Watched(table.game, world=table.world)
            watched.downlink.finish()
            sent.append((watched.onlookers[0].heard, table.world.stores["script"].tables))
    assert sent[0][0] == sent[1][0] and sent[0][1] != sent[1][1]
