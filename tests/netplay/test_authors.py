"""Netplay as a game's author meets it: the manual's programs, the samples and `tw.NetPlaytest`."""

import runpy

import pytest
from manual.pages import blocks

import tickwork as tw

BLOCKS = {block.language: block.text for block in blocks("netplay")}
BAD = {"round_trip_ms": 150, "jitter_ms": 10, "loss": 0.1}


def phases(online):
    return {player.net.phase for player in online.players}


def ships(world):
    return sorted(ship.player for ship in world.each(world.blueprint.type_named("Ship")))


@pytest.fixture
def sprint(tmp_path):
    (tmp_path / "sprint.py").write_text(BLOCKS["python"])
    return runpy.run_path(str(tmp_path / "sprint.py"))


def test_the_manuals_own_test_passes(sprint):
    sprint["test_a_race_over_a_bad_network"]()


def test_the_manuals_game_runs_offline_too(sprint):
    play = tw.Playtest(sprint["game"])
    play.press("run", ticks=130)
    play.paused = True
    assert {"Player 1", "Player 2", "Host", "Join"} <= set(play.texts())
    assert play.world.count(tw.Circle) == 2


def test_latecomers_spectators_and_leavers_as_the_world_and_the_screens_see_them(sprint):
    online = tw.NetPlaytest(sprint["game"], **BAD)
    first, second = online.players
    first.choose("Ready")
    online.until(lambda: "p0: ready" in second.texts())
    online.start()
    late, watcher = online.join("Cy\n\u202e%s {0}"), online.join("Di", spectate=True)
    online.until(lambda: "Cy %s {0}" in first.texts() and "Cy %s {0}" in watcher.texts())
    assert (late.net.player, watcher.net.player) == (2, None)
    late.leave()
    online.until(lambda: tw.net.players(first.world) == [0, 1])
    online.kill(second)
    assert online.rejoin(second).net.player == 1
    assert online.finish().winners == ()


def test_the_manuals_lua_game_has_its_own_lobby_and_result(tmp_path):
    (tmp_path / "scenes").mkdir()
    (tmp_path / "game.toml").write_text(BLOCKS["toml"])
    (tmp_path / "scenes/quiz.lua").write_text(BLOCKS["lua"])
    offline = tw.Playtest(tmp_path)
    offline.step()
    assert {"Host", "Join"} <= set(offline.texts())
    online = tw.NetPlaytest(tmp_path, **BAD)
    first, second = online.players
    first.choose("Ready")
    online.until(lambda: "p0 is ready" in second.texts())
    second.choose("Ready")
    online.until(lambda: first.texts() == ["p1 is here"], seconds=5)
    second.leave()
    online.until(lambda: first.texts() == ["p1 has gone"], seconds=5)
    first.press("buzz")
    online.until(lambda: "p0 was first" in first.texts(), seconds=5)
    assert online.finish().winners == (0,)


def test_the_same_seed_gives_the_same_match_and_another_does_not():
    def ended(seed):
        online = tw.NetPlaytest("pong", seed=seed, **BAD)
        online.start()
        for number, player in enumerate(online.players * 2):
            player.press("move", (-1) ** number, ticks=5 + number)
        return online.finish().hash

    assert ended(1) == ended(1) != ended(2)


def test_a_fault_on_the_server_fails_the_test_with_its_cause():
    game = tw.Game("brittle", players=2)
    game.system(lambda world: 1 / (20 - world.tick))
    online = tw.NetPlaytest(game, round_trip_ms=0)
    with pytest.raises(AssertionError, match="ZeroDivisionError"):
        online.start()
        online.step(30)


def test_a_desync_fails_the_test_and_names_the_field():
    online = tw.NetPlaytest("pong", round_trip_ms=50)
    online.start()
    with pytest.raises(AssertionError, match=r"(?s)out of step.*score"):
        for _ in range(300):
            online.players[1]["Match"].score = [7, 0]
            online.step()


def test_a_menu_for_one_seat_and_a_pause_are_that_players_alone():
    game = tw.Game("own", players=2)

    @game.draw
    def menus(screen: tw.Screen):
        screen.menu("Second's", player=1).button("Options", "pause")
        if screen.paused:
            screen.text("Paused here", (8, 8))

    online = tw.NetPlaytest(game)
    online.start()
    first, second = online.players
    second.choose("Options")
    tick = online.world.tick
    online.step(10)
    assert first.texts() == [] and {"Second's", "Paused here"} <= set(second.texts())
    assert online.world.tick == tick + 10


def test_the_shooter_from_its_ready_room_to_a_rematch():
    assert "Online" in tw.Playtest("shooter").texts()
    online = tw.NetPlaytest("shooter", **BAD)
    first, second = online.players
    assert {"Ready room", "p0 (you)", "p1", first.net.code} <= set(first.texts())
    assert "Campaign" not in first.texts()
    for player in online.players:
        player.choose("Ready")
    online.until(lambda: "Where to?" in second.texts())
    second.choose("Endless")
    online.until(lambda: ships(online.world) == [0, 1])

    second.leave()
    online.until(lambda: ships(online.world) == [0])
    online.players.remove(second)
    third = online.join("Cy")
    online.until(lambda: "Fire to take a ship" in third.texts())
    third.press("fire")
    online.until(lambda: "Cy" in first.texts())
    assert first["Run"].spares == 4

    third.press("pause")
    online.until(lambda: "Paused" in first.texts())
    first.choose("Give up")
    online.until(lambda: phases(online) == {"over"})
    assert online.finish().text in third.texts() and "Again" not in third.texts()
    for player in online.players:
        player.choose("Rematch")
    online.until(lambda: "Where to?" in first.texts())
    assert online.result is None


def test_each_of_the_shooters_autopilots_flies_its_own_ship():
    online = tw.NetPlaytest("shooter", autopilot=True, ticks=180, **BAD)
    online.start()
    online.finish()
    rows = online.world.each(online.world.blueprint.type_named("Ship"))
    assert [ship.next_shot > 0 for ship in rows] == [True, True]


def test_three_hands_hold_three_bodies_in_the_sandbox():
    online = tw.NetPlaytest("sandbox", players=3, autopilot=True, **BAD)
    online.start()
    hand = online.world.blueprint.type_named("Hand")

    def holders():
        first = online.world[online.world.blueprint.type_named("Sandbox")].hand
        return [0] * bool(first) + sorted(each.player for each in online.world.each(hand))

    online.until(lambda: holders() == [0, 1, 2], seconds=2)
    assert {"p1", "p2"} <= set(online.players[0].texts())
    online.players[1].leave()
    online.until(lambda: 1 not in tw.net.players(online.world))
    assert 1 not in holders()
    online.finish()
