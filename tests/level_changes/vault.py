"""A small game with levels, written out for each test that needs it."""

import json

MAIN = """
from dataclasses import dataclass

import tickwork as tw

game = tw.Game("vault")
game.levels(first="hall")


class Door(tw.Component):
    to: str
    key: tw.Entity | None = None


class Coin(tw.Component):
    worth: int = 1


class Hero(tw.Component):
    pass


class Log(tw.State):
    lines: list[str] = []
    roams: bool = False


@dataclass
class Dust:
    xs: list[float]


@game.start
def start(world: tw.World) -> None:
    world.spawn(Hero(), tw.Pos())


@game.level("cave")
def cave(request: tw.levels.Request) -> tw.worlds.Document:
    count = request.random_at("cave").randint(2, 5) + request.args.get("depth", 0)
    coins = [tw.worlds.Record(f"coin-{n}", {"Coin": {"worth": n}}) for n in range(count)]
    return tw.worlds.Document(coins)


@game.prepare_level
def sweep(level: tw.levels.Level) -> Dust:
    if level.document.get("cursed"):
        raise tw.Refusal("it is cursed")
    level.document.entities.clear()
    return Dust([level.random_at("dust", n).random() for n in range(3)])


@game.enter_level
def dress(world: tw.World, log: Log, level: tw.levels.Level, dust: Dust, depth: int = 0) -> None:
    log.lines.append(f"enter {level.name} {depth} {world.count(Coin)}")
    while dust.xs:
        world.spawn(tw.Pos(dust.xs.pop(), 0), tw.Circle(1))


@game.exit_level
def leave(world: tw.World, log: Log) -> None:
    log.lines.append(f"exit {tw.levels.current(world)} {world.count(Coin)}")


@game.system
def roam(world: tw.World, log: Log) -> None:
    if log.roams and world.tick % 7 == 0:
        world.spawn(Coin(world.tick))
        name = world.random.choice(["hall", "attic", "cave", "cursed", "nowhere"])
        tw.levels.load(world, name, delay=world.random.randint(0, 9) / 60)


@game.autopilot
def play(log: Log) -> dict[str, object]:
    return {}
"""
ROAMING = MAIN.replace("roams: bool = False", "roams: bool = True")


def level_text(coins=2, extra=(), worth=1):
    entities = [{"id": f"coin-{n}", "components": {"Coin": {"worth": worth}}} for n in range(coins)]
    entities.append({"id": "door", "components": {"Door": {"to": "attic", "key": "coin-0"}}})
    entities += [{"id": id, "components": {"Coin": {}}} for id in extra]
    return json.dumps({"version": 1, "entities": entities}, indent=1)


def write_vault(folder, main=MAIN):
    (folder / "levels").mkdir(parents=True)
    (folder / "main.py").write_text(main)
    texts = {
        "hall": level_text(2),
        "attic": level_text(3),
        "cursed": level_text(extra=["cursed"]),
        "torn": level_text()[:-20],
    }
    for name, text in texts.items():
        (folder / f"levels/{name}.world.json").write_text(text)
    return folder
