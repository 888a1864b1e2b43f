"""Whole matches between real processes, each in its own network namespace, over a bad network.

It needs root. In each match one player is killed and started again. Every process must end on the
hash that the server's recording replays to.
"""

import json
import os
import re
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from time import monotonic, sleep
from typing import Any

from tickwork.content.locate import locate_game
from tickwork.messages.errors import TickworkError
from tickwork.messages.game import TICKS_PER_SECOND
from tickwork.messages.system.signals import ENDING
from tickwork.ops.bench.measure import LimitRow
from tickwork.ops.bench.namespaces import HUB, Star, kill

GAMES = ("pong", "shooter", "sandbox", "arena")
TICKWORK = [sys.executable, "-m", "tickwork.ops.cli"]
PORT, PLAYERS, TICKS, SEED = 47_600, 2, 1800, 1
# The loss is in each direction.
ROUND_TRIP_MS, LOSS = 150, 0.1
# Up and down together.
ROLLBACK_BYTES_PER_SECOND_MAX = 8000
# It allows for a first compile.
PATIENCE_S = 120

KILLED = "player2"
# Pong is kept to one screen and has no scripted player, so its copy here is given this one.
PONG_PILOT = """

@game.autopilot
def pilot(world, player):
    ball = next(pos.y for _, pos in world.each(Ball, tw.Pos))
    own = next(pos.y for paddle, pos in world.each(Paddle, tw.Pos) if paddle.player == player)
    return {"move": (ball > own + 20) - (ball < own - 20)}
"""


class Failure(TickworkError):
    """The match cannot go on."""


@dataclass
class Outcome:
    game: str
    mode: str = ""
    tick: int = 0
    hash: str = ""
    rejoin_s: float = 0
    # Each player's bytes a second, up and down, with IP and UDP headers and whatever was lost.
    rates: dict[str, tuple[int, int]] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)


class Process:
    """A `tickwork` command on one host, which has that host's own user folder."""

    def __init__(self, star: Star, folder: Path, host: str, name: str, *arguments: str) -> None:
        self.name = name
        self._out, self._log = folder / f"{name}.json", folder / f"{name}.log"
        home = {"XDG_DATA_HOME": str(folder / host), "XDG_CONFIG_HOME": str(folder / host)}
        with self._out.open("w") as out, self._log.open("w") as log:
            self.popen = star.start(
                host, [*TICKWORK, *arguments, "--json"], env=os.environ | home,
                stdin=subprocess.DEVNULL, stdout=out, stderr=log,
            )  # fmt: skip

    def log(self) -> str:
        return self._log.read_text()

    def printed(self) -> list[dict[str, Any]]:
        whole_lines = self._out.read_text().split("\n")[:-1]
        return [json.loads(line) for line in whole_lines if line.startswith("{")]

    def result(self, seconds: float = PATIENCE_S) -> dict[str, Any]:
        _wait(f"{self.name} to end", lambda: self.popen.poll() is not None, seconds=seconds)
        if self.popen.returncode or not self.printed():
            raise self.failure()
        return self.printed()[-1]

    def failure(self) -> Failure:
        return Failure(f"{self.name} ended with {self.popen.returncode}: {self.log()[-1500:]}")


def _wait(
    what: str, is_done: Callable[[], object], *alive: Process, seconds: float = PATIENCE_S
) -> None:
    deadline = monotonic() + seconds
    while not is_done():
        for process in alive:
            if process.popen.poll() is not None:
                raise process.failure()
        if monotonic() > deadline:
            raise Failure(f"waited {seconds:g} s for {what}")
        sleep(0.05)


class Trial:
    def __init__(self, stack: ExitStack, game: str) -> None:
        self.outcome = Outcome(game)
        self._game = game
        self._folder = Path(stack.enter_context(TemporaryDirectory()))
        if game == "pong":
            copy = self._folder.absolute() / "pong.py"
            copy.write_text(locate_game(game).read_text() + PONG_PILOT)
            self._game = str(copy)
        self._recording = str(self._folder.absolute() / "match.twrec")
        self._players = [f"player{number + 1}" for number in range(PLAYERS)]
        self._star = Star(stack)
        for host in ("server", *self._players):
            self._star.add(host)

    def play(self) -> None:
        match_s = TICKS / TICKS_PER_SECOND
        relay, server = self._start_relay(), self._start_server()
        _wait("the invitation", server.printed, server)
        self.outcome.mode, (code,) = server.printed()[0]["mode"], server.printed()[0]["codes"]
        players = {host: self._join(host, host, code) for host in self._players}
        _wait("the match", lambda: "match 1 begins" in server.log(), server, *players.values())
        began = monotonic()
        _wait("mid-match", lambda: monotonic() > began + match_s / 3, server, *players.values(),
              seconds=match_s)  # fmt: skip
        kill(players[KILLED].popen)
        killed = monotonic()
        players[KILLED] = self._join(KILLED, f"{KILLED}-again", code)
        _wait("the rejoin", lambda: len(_seats(server)) > 1, server, *players.values())
        self.outcome.rejoin_s = round(monotonic() - killed, 1)
        _wait("the end", lambda: len(server.printed()) > 1, server, seconds=PATIENCE_S + match_s)
        ended = monotonic()
        self._check(server, list(players.values()))
        traffic = json.loads(relay.communicate(timeout=PATIENCE_S)[0])
        for host in self._players:
            self._measure(host, traffic, began, killed if host == KILLED else ended)
        if self.outcome.tick < TICKS / 2:
            self.outcome.failures.append("the match was over too soon to show anything")

    def _start_relay(self) -> "subprocess.Popen[str]":
        server = self._star.addresses["server"]
        terms = HUB, server, PORT, ROUND_TRIP_MS / 2, LOSS, SEED
        command = [sys.executable, "-m", f"{__package__}.relay", *map(str, terms)]
        return self._star.start("hub", command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def _start_server(self) -> Process:
        return Process(
            self._star, self._folder, "server", "server", "serve", self._game, f"--port={PORT}",
            f"--advertise={HUB}", f"--players={PLAYERS}", f"--ticks={TICKS}",
            f"--seed={SEED}", "--matches=1", f"--record={self._recording}",
        )  # fmt: skip

    def _join(self, host: str, name: str, code: str) -> Process:
        return Process(
            self._star, self._folder, host, name, "join", self._game, code, "--autopilot",
            "--profile=server", f"--player-name={host}",
        )  # fmt: skip

    def _check(self, server: Process, players: list[Process]) -> None:
        outcome = self.outcome
        results = {process.name: process.result() for process in (server, *players)}
        replay = Process(
            self._star, self._folder, "server", "replay", "replay", self._recording,
            f"--game={self._game}",
        ).result()  # fmt: skip
        outcome.tick, outcome.hash = replay["tick"], replay["hash"]
        for name, result in results.items():
            # Under authority a player has only its view, and is told the whole world's hash.
            is_told = outcome.mode == "authority" and name != server.name
            ending = result["tick"], result.get("match_hash" if is_told else "hash")
            if ending != (outcome.tick, outcome.hash):
                outcome.failures.append(f"{name} ended otherwise than the replay: {result}")
            if is_told and not result.get("holds_last_view"):
                outcome.failures.append(f"{name} does not hold the last view: {result}")
            if outcome.mode == "rollback" and name != server.name and result["net"]["desyncs"]:
                outcome.failures.append(f"{name} had a desync: {result}")
        if len(set(_seats(server))) != 1:
            outcome.failures.append(f"{KILLED} came back to another seat: {_seats(server)}")

    def _measure(self, host: str, traffic: dict[str, Any], start: float, end: float) -> None:
        """Over the whole seconds of play, after the one or two that carry the first snapshot."""
        ways, seconds = traffic[self._star.addresses[host]], range(int(start) + 3, int(end))
        up, down = (
            round(mean(ways[way].get(str(second), 0) for second in seconds))
            for way in ("up", "down")
        )
        self.outcome.rates[host] = up, down


def _seats(server: Process) -> list[str]:
    """Each that the killed player has been given."""
    return re.findall(rf"{KILLED} takes seat (\d+)", server.log())


def netplay_hosts() -> Iterator[LimitRow]:
    # As an exception, which unwinds and so removes the namespaces.
    for number in ENDING:
        signal.signal(number, signal.default_int_handler)
    for game in GAMES:
        with ExitStack() as stack:
            trial = Trial(stack, game)
            trial.play()
        yield _row(trial.outcome)


def _row(outcome: Outcome) -> LimitRow:
    """The costlier player's traffic, if the match ended as it should."""
    if outcome.failures:
        raise Failure(f"{outcome.game}: {'; '.join(outcome.failures)}")
    up, down = max(outcome.rates.values(), key=sum)
    limit = ROLLBACK_BYTES_PER_SECOND_MAX * (outcome.mode == "rollback")
    parts = {"up": up, "down": down, "seconds to rejoin": outcome.rejoin_s}
    return LimitRow.of(f"netplay-hosts-{outcome.game}", up + down, limit, "B/s", parts)
