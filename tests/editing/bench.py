"""A source that edits a real run, and a small game for it."""

import json

import msgspec

from tickwork.messages import editing, protocol

RESTARTABLE = 'extends = "server"\n[kernel]\nplacement = "process"\n'
YARD = """
import tickwork as tw

game = tw.Game("yard")
game.levels(first="yard")


class Chaser(tw.Component):
    target: tw.Entity | None = None
    speed: tw.f32 = 1.0
    friends: tuple[tw.Entity, ...] = ()
    tag: bytes = b""


@game.system
def chase(world: tw.World) -> None:
    for chaser, pos in world.each(Chaser, tw.Pos):
        pos.x += chaser.speed
"""
CART = """
[Pos]
[Box]
width = 8
height = 4

[children.wheel]
Child = { x = 3 }
Circle = { radius = 2 }
"""
RECORDS = [
    {"id": "dog", "components": {"Pos": {"x": 40, "y": 60}, "Chaser": {"target": "hero"}}},
    {"id": "hero", "components": {"Pos": {"x": 320}, "Box": {"width": 12, "height": 8}}},
]


class Refusal(Exception):
    pass


class Editor:
    def __init__(self, run, name="editor"):
        self.run, self.guest = run, run.guest(name, "source")

    def __call__(self, request):
        answer = self.guest.ask(protocol.Edit(request))
        if answer.error:
            raise Refusal(answer.error)
        return msgspec.convert(answer.value, editing.answer_type(request))

    def change(self, *edits, gesture=0):
        return self(editing.Change(list(edits), gesture))

    def record(self, target):
        return self(editing.ReadTarget(target)).components

    def entity(self, target):
        """As the world has it."""
        return self.guest.ask(protocol.ReadEntity(self(editing.ReadTarget(target)).entity)).value

    def find(self, *components):
        return self.guest.ask(protocol.FindEntities(list(components))).value

    def ids(self):
        return [row.id for row in self(editing.ListRecords(count=4096)).rows]

    def hash(self):
        return self.run.act("pause").hash


def write_yard(lab, records=RECORDS, code=YARD):
    """The game's folder, and its level's file."""
    folder = lab.folder / "yard"
    for name in "levels", "prefabs":
        (folder / name).mkdir(parents=True)
    (folder / "main.py").write_text(code)
    (folder / "prefabs/cart.toml").write_text(CART)
    file = folder / "levels/yard.world.json"
    file.write_text(json.dumps({"version": 1, "entities": records}))
    return folder, file


def edit(lab, game, *flags, level=""):
    editor = Editor(lab.run(game, lab.write("own.toml", RESTARTABLE), *flags))
    editor.opened = None if level is None else editor(editing.OpenLevel(str(level)))
    return editor
