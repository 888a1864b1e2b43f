"""A client's room and link, as draw passes and the meters are told of them."""

from typing import Any

from tickwork.hosts.net.client.client import Client
from tickwork.hosts.net.links import LinkStats
from tickwork.hosts.net.messages import Lobby
from tickwork.messages.lobby import (
    RESULT_LENGTH_MAX,
    Attendee,
    NetStatus,
    Phase,
    plain_line,
    player_name,
)

_ERROR_LENGTH_MAX = 600
_GAUGES_SHOWN = ("rollback_depth", "replayed_ticks", "predicted_ticks", "ahead_ticks", "desyncs")


def phase_of(client: Client) -> Phase:
    return "failed" if client.status == "ended" else client.status


def failed(error: str) -> NetStatus:
    return NetStatus("failed", error=plain_line(error, _ERROR_LENGTH_MAX))


def status_of(client: Client, code: str, hosting: bool) -> NetStatus:
    if client.status == "ended":
        return failed(client.ended)
    told: dict[str, Any] = _link_figures(client.link.stats)
    if lobby := client.lobby:
        told |= _room(lobby)
    if client.status == "over" and (result := client.result or (lobby and lobby.result)):
        text = plain_line(result.reason if result.is_fault else result.text, RESULT_LENGTH_MAX)
        told |= {"winners": result.winners, "result": text}
    if client.status == "playing" and (follower := client.follower):
        told["predicted_ticks"] = max(follower.tick - follower.confirmed_tick, 0)
    return NetStatus(phase_of(client), code, hosting, **told)


def _room(lobby: Lobby) -> dict[str, Any]:
    players = [
        Attendee(player_name(seat.name, n), n, seat.is_ready, seat.is_present, n == lobby.player)
        for n, seat in enumerate(lobby.seats)
        if seat.is_taken
    ]
    spectators = [
        Attendee(player_name(name, None), you=n == lobby.spectator)
        for n, name in enumerate(lobby.spectators)
    ]
    return {
        "player": lobby.player,
        "ready": any(each.you and each.ready for each in players),
        "members": (*players, *spectators),
        "least": lobby.needed,
        "most": len(lobby.seats),
    }


def _link_figures(stats: LinkStats) -> dict[str, float]:
    return {
        "round_trip_ms": round(stats.round_trip_ns / 1e6, 1),
        "jitter_ms": round(stats.jitter_ns / 1e6, 1),
        "loss": round(stats.loss, 3),
        "sent_per_second": float(round(stats.sent_per_second)),
        "received_per_second": float(round(stats.received_per_second)),
    }


def figures_of(client: Client) -> dict[str, float]:
    """For the F3 overlay, `tickwork top` and a run's result."""
    stats, gauges = client.link.stats, client.follower.gauges() if client.follower else {}
    return {
        "round trip ms": round(stats.round_trip_ns / 1e6, 1),
        "jitter ms": round(stats.jitter_ns / 1e6, 1),
        "loss %": round(stats.loss * 100, 1),
        "up kB/s": round(stats.sent_per_second / 1000, 1),
        "down kB/s": round(stats.received_per_second / 1000, 1),
        **{name.replace("_", " "): gauges[name] for name in _GAUGES_SHOWN if name in gauges},
    }
