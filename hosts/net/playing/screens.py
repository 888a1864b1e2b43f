"""The menus of a game that draws none of its own about its room."""

from collections.abc import Iterator

from tickwork.messages.lobby import Attendee, NetStatus
from tickwork.messages.menus import AnyWidget, Button, Effect, Label, Menu, RunAction
from tickwork.messages.wording import counted

_KEY = "tw:net"
_SPECTATORS_NAMED_MAX = 3
_PLAYERS_NAMED_MAX = 8

# A label, a faint label, or a button with its action.
_Line = tuple[str, RunAction | bool]


def default_menus(net: NetStatus, way_out: str, has_world: bool) -> list[Menu]:
    """`way_out` is what the button that leaves the room says."""
    match net.phase:
        case "connecting":
            is_starting = net.hosting and not net.code
            title, lines = "Starting the server" if is_starting else "Connecting", []
        case "lobby":
            title, lines = "Lobby", list(_lobby(net))
        case "playing" if not has_world:
            title, lines = "Joining the match", []
        case "reconnecting":
            title, lines = "Connection lost", [("Trying to get your seat back.", False)]
        case "over":
            title, lines = _verdict(net), list(_aftermath(net))
        case "failed":
            title, lines = "Not connected", [(net.error[:1].upper() + net.error[1:], False)]
        case _:
            return []
    key = f"{_KEY}:{net.phase}"
    return [Menu(key=key, title=title, widgets=list(_widgets(key, [*lines, (way_out, "leave")])))]


def _widgets(within: str, lines: list[_Line]) -> Iterator[AnyWidget]:
    for index, (text, kind) in enumerate(lines):
        if isinstance(kind, bool):
            yield Label(key=f"{within}:{index}", label=text, faint=kind)
        else:
            # One key for both ways of the switch, so that it keeps the focus.
            key = f"{within}:{kind.removeprefix('un')}"
            yield Button(key=key, label=text, effect=Effect(action=kind), row=1)


def _lobby(net: NetStatus) -> Iterator[_Line]:
    yield from _members(net)
    yield net.code, True
    if net.player is not None:
        yield ("Not ready", "unready") if net.ready else ("Ready", "ready")
    yield "Copy code", "copy_code"


def _aftermath(net: NetStatus) -> Iterator[_Line]:
    if net.result:
        yield net.result, False
    yield from _members(net)
    if net.player is not None:
        yield ("Not ready", "unready") if net.ready else ("Rematch", "ready")


def _members(net: NetStatus) -> Iterator[_Line]:
    players = [each for each in net.members if each.player is not None]
    present = [each for each in players if each.present]
    if len(players) > _PLAYERS_NAMED_MAX:
        yield f"{len(present)} players, {sum(each.ready for each in present)} ready", False
    else:
        yield from ((_standing(each), False) for each in players)
    if watching := [each.name for each in net.members if each.player is None]:
        is_few = len(watching) <= _SPECTATORS_NAMED_MAX
        yield f"Watching: {', '.join(watching) if is_few else len(watching)}", True
    if (missing := net.least - len(present)) > 0:
        yield f"Waiting for {counted(missing, 'more player')}", True


def _standing(member: Attendee) -> str:
    state = "away" if not member.present else "ready" if member.ready else "not ready"
    return f"{member.name}{' (you)' * member.you}: {state}"


def _verdict(net: NetStatus) -> str:
    if net.player in net.winners:
        return "You win"
    names = [each.name for each in net.members if each.player in net.winners]
    return f"{names[0]} wins" if len(net.winners) == len(names) == 1 else "Match over"
