"""`tickwork serve`: a game's rooms on one UDP port, in this process and with no window."""

import argparse
import json
import os
import select
import signal
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, redirect_stdout
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import monotonic_ns, sleep
from typing import TYPE_CHECKING, Any, TextIO

from tickwork.hosts.authoring.loading import load_with
from tickwork.hosts.authoring.modding import chosen_mods, tell_problems
from tickwork.hosts.monitoring import log, stopping
from tickwork.hosts.monitoring.operated import operated
from tickwork.hosts.net.server.addresses import advertised
from tickwork.hosts.net.server.keeping import kept_server
from tickwork.hosts.net.server.options import SECOND_NS, Options
from tickwork.hosts.net.server.server import Played, Server
from tickwork.hosts.net.transport import UdpNetwork
from tickwork.hosts.tracing.flags import ticks_traced, traced_if_asked
from tickwork.messages.errors import ContentError
from tickwork.messages.system.signals import ENDING, USER_1, handle, repeating
from tickwork.messages.system.terminal import join_command
from tickwork.messages.system.waking import Bell
from tickwork.messages.wording import fit_for

if TYPE_CHECKING:
    from tickwork.hosts.monitoring.monitor import Monitor
    from tickwork.hosts.monitoring.of_rooms import RoomsWatch

PORT = 47_600
STUCK_S = 5
# Datagrams that come closer together than this are read in one go.
_GATHER_NS = 3 * 10**6
_STATE_ADVICE = "With --state FOLDER, the same command resumes its matches, codes and seats."


def run(flags: argparse.Namespace) -> int:
    return operated(flags, "server", partial(_run, flags))


def _run(flags: argparse.Namespace, monitor: "Monitor | None") -> int:
    report = _Report(log.records.stdout if log.records else sys.stdout, flags.json)
    log.note("start", f"serving {flags.game}", pid=os.getpid())
    seen: dict[str, object] = {}
    with (
        traced_if_asked(flags, "server", seen) as trace,
        ticks_traced(trace, "server"),
        redirect_stdout(sys.stderr if flags.json else sys.stdout),  # a game may print
    ):
        game = load_with(flags.game, chosen_mods(flags), flags.trust)
        tell_problems(game.content)
        with closing(UdpNetwork((flags.host, _port(flags)))) as network:
            watch = _watch_of(monitor, network)
            options = replace(_options(flags, network), work=watch.work if watch else None)
            server = Server(game, watch or network, monotonic_ns, options)
            if log.records:
                log.records.place = partial(_place, server)
            with closing(server), _Signals(server).installed() as signals:
                report.opened(server, network, flags.game)
                _serve(server, network, signals, report, watch)
    if signals.endings and not (flags.state or signals.is_for_good):
        text = f"the codes and seats are gone. {_STATE_ADVICE}"
        log.tell("advice", text, "warning", "tickwork: ")
    if seen:
        report.traced(seen)
    stopping.keep_exit_status()
    status = int(report.has_failed)
    log.note("stop", "the server has stopped", "error" if status else "info", status=status)
    return status


def _watch_of(monitor: "Monitor | None", network: UdpNetwork) -> "RoomsWatch | None":
    if monitor is None:
        return None
    from tickwork.hosts.monitoring.of_rooms import RoomsWatch  # only its users pay

    return RoomsWatch(monitor, network)


def _place(server: Server) -> dict[str, Any]:
    stepping = server.stepping
    return {"room": stepping[0] + 1, "tick": stepping[1]} if stepping else {}


def _stop(server: Server, signals: "_Signals") -> None:
    """A match that SIGTERM cuts short is kept: in the state folder, or else as a save."""
    state = server.terms.options.state
    for room in server.rooms:
        if not (contest := room.playing) or signals.is_for_good:
            continue
        if state:
            room.note("the match is suspended", "save", path=state)
        elif signals.echoes.was_terminated:
            save = contest.session.simulation.save
            stopping.rescue(server.terms.game.name, save, label=f"-room{room.index + 1}")
    server.stop(signals.is_for_good)


def _port(flags: argparse.Namespace) -> int:
    """A restarted server must be where its invitations say."""
    kept = kept_server(Path(flags.state)) if flags.state else None
    return int(flags.port or (kept.port if kept else PORT if flags.port is None else 0))


def _options(flags: argparse.Namespace, network: UdpNetwork) -> Options:
    record = Path(flags.record) if flags.record else None
    if record and (record.is_dir() or not record.absolute().parent.is_dir()):
        raise ContentError(f"--record {record}: name a file in a folder that exists")
    return Options(
        rooms=flags.rooms,
        players=flags.players,
        mode=flags.mode,
        seed=flags.seed,
        ticks=flags.ticks,
        matches=flags.matches,
        record=record,
        state=Path(flags.state) if flags.state else None,
        advertised=advertised(flags.advertise, network.address),
    )


def _serve(
    server: Server,
    network: UdpNetwork,
    signals: "_Signals",
    report: "_Report",
    watch: "RoomsWatch | None",
) -> None:
    while True:
        began_ns = monotonic_ns()
        if signals.endings:
            _stop(server, signals)
        server.poll()
        if watch:
            watch.report(server, is_stopping=signals.endings > 0)
        while server.played:
            report.played(server.played.pop(0))
        if server.is_done or signals.endings > 1:
            return
        due_ns = server.due_ns
        if (rest_ns := min(due_ns, began_ns + _GATHER_NS) - monotonic_ns()) > 0:
            sleep(rest_ns / SECOND_NS)
        signals.wait(network, max(due_ns - monotonic_ns(), 0) / SECOND_NS)


class _Signals:
    """Those that end the server, and a timer that ends a tick which would never end itself."""

    def __init__(self, server: Server) -> None:
        self._server, self.endings = server, 0
        self.is_for_good, self.echoes = False, stopping.Echoes()
        self._stepping: tuple[int, int] | None = None
        self._stuck_s = 0

    @contextmanager
    def installed(self) -> Iterator["_Signals"]:
        self._bell = Bell()
        # Under nohup, a hangup stays ignored.
        ending = [each for each in ENDING if signal.getsignal(each) != signal.SIG_IGN]
        earlier = {each: handle(each, self._end) for each in (*ending, USER_1)}
        earlier_waker = signal.set_wakeup_fd(self._bell.clapper, warn_on_full_buffer=False)
        try:
            with repeating(self._watch, 1):
                yield self
        finally:
            signal.set_wakeup_fd(earlier_waker)
            for number, handler in earlier.items():
                handle(number, handler)
            self._bell.close()

    def wait(self, network: UdpNetwork, seconds: float) -> None:
        if (
            self._bell.file
            in select.select([network.fileno(), self._bell.file], [], [], seconds)[0]
        ):
            self._bell.quiet()

    def _end(self, number: int, _: object) -> None:
        self.is_for_good |= number == USER_1
        self.endings += not self.echoes.is_echo(number)

    def _watch(self, *_: object) -> None:
        """One long compiled call counts as a second, so that a first compile is not cut off."""
        stepping = self._server.stepping
        self._stuck_s = self._stuck_s + 1 if stepping and stepping == self._stepping else 0
        self._stepping = stepping
        is_in_the_way = len(self._server.rooms) > 1 or self.endings
        if self._stuck_s >= (STUCK_S if is_in_the_way else 12 * STUCK_S):
            seconds, self._stuck_s = self._stuck_s, 0
            raise TimeoutError(f"one tick has taken more than {seconds} s")


class _Report:
    def __init__(self, out: TextIO, as_json: bool) -> None:
        self._out, self._as_json = out, as_json
        self.has_failed = False

    def _print(self, data: dict[str, Any], text: str) -> None:
        if log.records and not self._as_json:
            return
        shown = fit_for(self._out, text)
        print(json.dumps(data) if self._as_json else shown, file=self._out, flush=True)

    def opened(self, server: Server, network: UdpNetwork, game: str) -> None:
        terms, (host, port) = server.terms, server.invitations[0].address
        codes = [str(each) for each in server.invitations]
        lines = [
            f"Serving {terms.game.name} ({terms.mode}) at {host}, UDP port {port}. A match begins "
            f"when {terms.needed} of up to {terms.seats} players are ready.",
            *(
                f"room {number}: tickwork join {join_command([game])} {code}"
                for number, code in enumerate(codes, 1)
            ),
        ]
        if not terms.options.state:
            lines.append("A code works until this server stops. --state FOLDER keeps it.")
        data: dict[str, Any] = {
            "codes": codes,
            "host": host,
            "port": network.address[1],
            "mode": terms.mode,
        }
        # A code is a password, so it is in the log only if it is nowhere else.
        log.note(
            "listening", lines[0], "info", **data | {"codes": None if self._as_json else codes}
        )
        self._print(data, "\n".join(lines))

    def traced(self, seen: dict[str, object]) -> None:
        if self._as_json:
            self._print(seen, "")

    def played(self, played: Played) -> None:
        result, room = played.result, played.room + 1
        self.has_failed |= result.is_fault or bool(played.failure)
        data: dict[str, Any] = {
            "room": room,
            "match": result.number,
            "tick": result.tick,
            "hash": result.hash,
            "reason": result.reason,
            "fault": result.is_fault,
            "winners": result.winners,
            "text": result.text,
            "recording": str(played.recording) if played.recording else None,
        }
        if played.last_ticks:
            data["last_ticks"] = str(played.last_ticks)
        ending = f"room {room}: match {result.number} ended at tick {result.tick}"
        text = f"{ending}, hash {result.hash}. {result.reason} {result.text}".rstrip()
        log.note("match_end", text, "error" if result.is_fault else "info", **data)
        self._print(data, text)
