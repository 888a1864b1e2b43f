"""An autopilot sees guessed worlds, and only its failure on a true one counts."""

import pytest
from script.stage import lua_game

import tickwork as tw


class Walk(tw.State):
    steps: int = 0


def cliff(edge):
    """Player 0 takes 20 steps. The other guesses a few more, and its pilot fails past `edge`."""
    game, failures = tw.Game("cliff", players=2, guard=False), []
    game.declare(Walk)
    game.button("walk", keys="w")

    @game.system
    def walk(world: tw.World, walk: Walk):
        walk.steps += world.input[0].held("walk")

    @game.autopilot
    def pilot(world: tw.World, walk: Walk, player: int):
        if player == 1 and walk.steps > edge:
            failures.append(world.tick)
            raise ValueError("over the edge")
        return {"walk": player == 0 and walk.steps < 20}

    online = tw.NetPlaytest(game, round_trip_ms=200, autopilot=True, ticks=120)
    online.start()
    return online, failures


def test_a_failure_on_a_wrong_guess_is_passed_over():
    online, _ = cliff(edge=1000)
    online.finish()
    steps = online.world[Walk].steps

    online, failures = cliff(edge=steps)
    assert online.finish().tick == 120
    assert failures and online.world[Walk].steps == steps


def test_a_failure_on_a_confirmed_tick_is_a_fault():
    online, _ = cliff(edge=10)
    with pytest.raises(AssertionError, match=r"(?s)p1 is out.*over the edge"):
        online.finish()


def test_a_lua_failure_on_a_wrong_guess_leaves_no_fault_for_the_run_to_find(tmp_path, capfd):
    top = """function main.autopilot(player)
      local steps = game.steps or 0
      if player == 1 and steps > 32 then print("failing") error("over the edge") end
      return { walk = player == 0 and steps < 20 }
    end"""
    update = "game.steps = (game.steps or 0) + (input:is_held('walk', 0) and 1 or 0)"
    game = lua_game(tmp_path, "", update, top, 'players = 2\n[buttons]\nwalk = {keys = "w"}\n')
    online = tw.NetPlaytest(game, round_trip_ms=200, autopilot=True, ticks=90)
    online.start()
    assert online.finish().tick == 90
    assert "failing" in capfd.readouterr().err
    assert not any(client.session.hub.fault for client in online._table.clients)
