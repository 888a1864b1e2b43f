"""The part of a game that says how it is played online, and the world that a match begins with."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

from msgspec.structs import asdict, replace

from tickwork.content.netplay import NetOptions
from tickwork.hosts.authoring.scheduled import Scheduled
from tickwork.kernel.systems.net import roster
from tickwork.kernel.systems.net.roster import Joined, Roster, Seat, SeatNews, roster_of
from tickwork.kernel.systems.routines import Routine
from tickwork.kernel.world import World
from tickwork.messages.documents import convert
from tickwork.messages.errors import ContentError, suggest
from tickwork.messages.lobby import player_name
from tickwork.messages.orders import Call

if TYPE_CHECKING:
    from tickwork.hosts.authoring.game import Game
    from tickwork.hosts.authoring.scenes import Scene

SEATS_MAX = {"rollback": 8, "authority": 256}
_USUAL = NetOptions()


class NetSettings(NetOptions, frozen=True):
    """`game.net`: the options, with the least and the most players worked out."""

    players: tuple[int, int] = (1, 1)


class Networked(Scheduled):
    def __init__(self) -> None:
        super().__init__()
        self._net_options = _USUAL
        # Known by name but not declared, so that no offline world has them.
        for kind in roster.KINDS:
            self.name_of(kind)
        for handler in roster.HANDLERS:
            self.order(handler)

    def netplay(
        self,
        mode: Literal["rollback", "authority"] = _USUAL.mode,
        *,
        players: int | tuple[int, int] | None = None,
        delay_ticks: int = _USUAL.delay_ticks,
        window_ticks: int = _USUAL.window_ticks,
        views_per_second: int = _USUAL.views_per_second,
        spectators: int = _USUAL.spectators,
        late_join: bool = _USUAL.late_join,
        scene: "Scene | str" = "",
        scene_orders: bool = _USUAL.scene_orders,
        screens: bool = _USUAL.screens,
    ) -> None:
        """Say how the game is played online. One that says nothing has these defaults.

        `players` is the least that a match begins with and the most that it seats, which may be
        more than the game has offline. A match begins in `scene`, or else in the game's first.
        With no `screens`, the game draws its own lobby.
        """
        given: dict[str, Any] = {
            "mode": mode, "players": players, "delay_ticks": delay_ticks,
            "window_ticks": window_ticks, "views_per_second": views_per_second,
            "spectators": spectators, "late_join": late_join, "screens": screens,
            "scene": getattr(scene, "scene_name", scene), "scene_orders": scene_orders,
        }  # fmt: skip
        options = convert(given, NetOptions, "netplay")
        local = self.local_players
        least, most = _seats(options, local)
        self._net_options = replace(options, players=(least, most))
        self.players, self.online_seats = max(most, local), max(most - local, 0)
        if options.scene and _ENTER not in self.starts:
            self.starts.append(_ENTER)

    @property
    def net(self) -> NetSettings:
        """The netplay settings that are in force."""
        options = self._net_options
        fields: dict[str, Any] = asdict(options) | {"players": _seats(options, self.players)}
        return NetSettings(**fields)

    def check_net_scene(self) -> None:
        known = getattr(self.conductor, "scenes", {})
        if (scene := self._net_options.scene) and scene not in known:
            remedy = suggest(scene, known)
            raise ContentError(f"netplay: the game has no scene {scene!r} to begin in. {remedy}")


def _seats(options: NetOptions, game_players: int) -> tuple[int, int]:
    limit = SEATS_MAX[options.mode]
    usual = (min(2, game_players), min(game_players, limit))
    given = usual if options.players is None else options.players
    least, most = (given, given) if isinstance(given, int) else given
    if not 1 <= least <= most:
        raise ContentError(f"netplay: players is a least and a most, from 1 up, not {given}")
    if most > limit:
        remedy = ' Use mode="authority".' * (most <= SEATS_MAX["authority"])
        raise ContentError(f"netplay: {options.mode} seats {limit} at most, not {most}.{remedy}")
    return least, most


def _enter_scene(world: World) -> None:
    if roster_of(world):
        from tickwork.kernel.systems.scenes.api import switch  # a game with no scenes does without

        assert isinstance(world.blueprint, Networked)
        switch(world, world.blueprint.net.scene, clear=True)


_ENTER = Routine(_enter_scene)


def match_world(game: "Game", seed: int, names: Mapping[int, str]) -> World:
    """A new online world. Start functions see those seated, and the first tick hears them join."""
    seats = {n: Seat(n, player_name(name, n)) for n, name in sorted(names.items())}
    world = game.world(seed, states=[Roster(seats)])
    for seat in seats.values():
        world.emit(Joined(seat.player, seat.name))
    return world


def joined(player: int, name: str) -> Call:
    """The server's order for one who takes a seat, or comes back to it, during a match."""
    return Call(SeatNews.NAME, {"present": True, "name": player_name(name, player)}, player)


def left(player: int) -> Call:
    return Call(SeatNews.NAME, {"present": False}, player)
