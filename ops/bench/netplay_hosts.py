"""Whole matches between real processes, each in its own network namespace, over a bad network.

Run it as root: `python -m tickwork.ops.bench.netplay_hosts [GAME ...]`. In each match one player is
killed and started again. Every process must end on the hash that the server's recording replays to.
"""

import argparse
import json
import os
import re
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from time import monotonic, sleep
from typing import Any

from tickwork.content.locate import locate_game
from tickwork.messages.game import TICKS_PER_SECOND
from tickwork.ops.bench.namespaces import HUB, NoNamespaces, Star, kill

GAMES = ("pong", "shooter", "sandbox", "arena")
TICKWORK = [sys.executable, "-m", "tickwork.ops.cli"]
PORT = 47_600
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


class Failure(Exception):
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
    def __init__(self, stack: ExitStack, game: str, flags: argparse.Namespace) -> None:
        self.outcome = Outcome(game)
        self._game, self._flags = game, flags
        self._folder = Path(flags.keep or stack.enter_context(TemporaryDirectory())) / game
        self._folder.mkdir(parents=True, exist_ok=True)
        if game == "pong":
            copy = self._folder.absolute() / "pong.py"
            copy.write_text(locate_game(game).read_text() + PONG_PILOT)
            self._game = str(copy)
        self._recording = str(self._folder.absolute() / "match.twrec")
        self._players = [f"player{number + 1}" for number in range(flags.players)]
        self._star = Star(stack)
        for host in ("server", *self._players):
            self._star.add(host)

    def play(self) -> None:
        flags, match_s = self._flags, self._flags.ticks / TICKS_PER_SECOND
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
        if self.outcome.tick < flags.ticks / 2:
            self.outcome.failures.append("the match was over too soon to show anything")

    def _start_relay(self) -> "subprocess.Popen[str]":
        flags, server = self._flags, self._star.addresses["server"]
        terms = HUB, server, PORT, flags.round_trip_ms / 2, flags.loss, flags.seed
        command = [sys.executable, "-m", f"{__package__}.relay", *map(str, terms)]
        return self._star.start("hub", command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def _start_server(self) -> Process:
        flags = self._flags
        return Process(
            self._star, self._folder, "server", "server", "serve", self._game, f"--port={PORT}",
            f"--advertise={HUB}", f"--players={flags.players}", f"--ticks={flags.ticks}",
            f"--seed={flags.seed}", "--matches=1", f"--record={self._recording}",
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
        if self.outcome.mode == "rollback" and up + down >= ROLLBACK_BYTES_PER_SECOND_MAX:
            self.outcome.failures.append(f"{host} costs {up + down:,} bytes a second")


def _seats(server: Process) -> list[str]:
    """Each that the killed player has been given."""
    return re.findall(rf"{KILLED} takes seat (\d+)", server.log())


def _show(outcome: Outcome) -> None:
    print(f"{outcome.game} ({outcome.mode}): {'FAILED' if outcome.failures else 'passed'}")
    if outcome.hash:
        print(f"  tick {outcome.tick}, hash {outcome.hash}, rejoined in {outcome.rejoin_s} s")
    for host, (up, down) in outcome.rates.items():
        print(f"  {host}: {up:,} up + {down:,} down = {up + down:,} bytes a second")
    for failure in outcome.failures:
        print(f"  {failure}")
    sys.stdout.flush()


def _flags() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", default=GAMES, metavar="GAME", help="a sample")
    parser.add_argument("--players", type=int, default=2, choices=range(2, 9), metavar="N")
    parser.add_argument("--ticks", type=int, default=1800, help="of each match; 900 or more")
    parser.add_argument("--round-trip-ms", type=float, default=150)
    parser.add_argument("--loss", type=float, default=0.1, help="in each direction")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", metavar="FOLDER", help="keep the logs and recordings there")
    flags = parser.parse_args()
    if flags.ticks < 900:
        parser.error("a match of under 900 ticks leaves no time to kill a player and rejoin")
    return flags


def main() -> int:
    flags, has_failed = _flags(), False
    # As an exception, which unwinds and so removes the namespaces.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    for game in flags.games:
        with ExitStack() as stack:
            try:
                trial = Trial(stack, game, flags)
            except NoNamespaces as error:
                print(f"Skipped: {error}.")
                return 0
            try:
                trial.play()
            except Failure as failure:
                trial.outcome.failures.append(str(failure))
        _show(trial.outcome)
        has_failed |= bool(trial.outcome.failures)
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
