"""Worlds for the tests of `tw.Rules`."""

from pathlib import Path
from types import SimpleNamespace

import tickwork as tw

SKIRMISH = Path(__file__).with_name("skirmish.rules").read_text()


def game_of(text=SKIRMISH, players=2):
    game = tw.Game("skirmish", players=players)
    game.rules(text)
    return game


def rules_of(text, seed=0, players=1):
    return tw.Rules(game_of(text, players).world(seed))


def skirmish(more="", seed=0, game=None):
    """`hero` is red's and player 0's, and stands 2 from `rival`, who is blue's and player 1's."""
    world = (game or game_of(SKIRMISH + more)).world(seed)
    rules = tw.Rules(world)
    hero, rival = rules.global_link("hero"), rules.global_link("rival")
    red, blue = rules.side(hero), rules.side(rival)
    return SimpleNamespace(world=world, rules=rules, hero=hero, rival=rival, red=red, blue=blue)


def recruit(fight, team, at):
    return fight.rules.create("Fighter", at, {"team": team}).actor


def run(world, ticks):
    for _ in range(ticks):
        world.step()


def kinds(entries):
    return [entry.kind for entry in entries]
