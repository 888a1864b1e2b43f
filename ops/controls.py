"""`tickwork controls`: a user's own bindings for a game."""

import argparse
import json
import sys

from tickwork.content.user_bindings import Changes, UserBindings
from tickwork.content.ways import DEVICES, Way, read_ways
from tickwork.hosts.authoring.loading import load
from tickwork.hosts.tables import aligned
from tickwork.messages.errors import ContentError
from tickwork.messages.game import GameInfo


def run(flags: argparse.Namespace) -> int:
    game = load(flags.game, trust=flags.trust).info()
    if flags.player is not None and flags.player >= game.players:
        raise ContentError(f"--player {flags.player}: players run from 0 to {game.players - 1}")
    user = UserBindings(game)
    control = user.control_named(flags.control) if flags.control else None
    if changes := _changes(flags, game, user, control):
        if user.is_unreadable and (control or flags.player is not None):
            raise ContentError(f"{user.problems[0]}\nMend it, or start afresh with --reset alone.")
        if kept := user.change(changes):
            print(f"{user.path} could not be read, and is now {kept.name}", file=sys.stderr)
        user = UserBindings(game)
    for problem in user.problems:
        print(f"tickwork: {problem}", file=sys.stderr)
    _show(user, flags.player, control, flags.json)
    return 2 if user.problems and not changes else 0


def _changes(
    flags: argparse.Namespace, game: GameInfo, user: UserBindings, control: str | None
) -> Changes:
    given = {device: names for device in DEVICES if (names := vars(flags)[device]) is not None}
    if flags.reset and given:
        raise ContentError("--reset cannot go with --keys or --pad")
    if flags.reset:
        return dict.fromkeys(user.sockets(flags.player, control))
    if not given:
        return {}
    if control is None:
        raise ContentError(f"name the control to bind: one of {', '.join(game.controls)}")
    is_axis = game.controls[control] == "axis"
    changes = {}
    for device, words in given.items():
        parts = [word.split(",") for word in words]
        ways = parts if is_axis else [name for part in parts for name in part]
        changes[flags.player or 0, control, device] = read_ways(ways, device, is_axis)
    return changes


def _show(user: UserBindings, player: int | None, control: str | None, as_json: bool) -> None:
    listed = dict.fromkeys(socket[:2] for socket in user.sockets(player, control))
    if as_json:
        found = [
            {"player": number, "control": name}
            | {device: user.ways((number, name, device)) for device in DEVICES}
            | {"changed": [d for d in DEVICES if (number, name, d) in user.chosen]}
            for number, name in listed
        ]
        print(json.dumps({"file": str(user.path), "controls": found}))
        return
    rows = [["player", "control", *DEVICES]]
    for number, name in listed:
        sockets = [(number, name, device) for device in DEVICES]
        cells = [_words(user.ways(each)) + " *" * (each in user.chosen) for each in sockets]
        rows.append([str(number), name, *cells])
    print(aligned(rows))
    print(f"\nYour changes (*) are kept in {user.path}")


def _words(ways: list[Way]) -> str:
    return " ".join(map(",".join, ways)) or "none"
