"""Where a sound with a place is heard from, in Python and Lua alike."""

import math

import pytest
from script import rig

import tickwork as tw
from tickwork.kernel.systems.extraction import read_entity


class Camera(tw.Component):
    """The game's own, which makes no sound nearer."""


def at(x, *components):
    return tw.Pos(x, 180), *components


@pytest.mark.parametrize(
    ("entities", "ear"),
    [
        ([], 320),
        ([at(500, tw.Camera()), at(450, tw.Camera(), tw.Box(1, 1))], 500),
        ([at(500, tw.Camera()), at(100, tw.SoundListener())], 100),
        ([at(410, tw.Camera(), tw.Pane()), at(500, tw.Camera())], 500),
        ([at(x, tw.Camera(), tw.Pane()) for x in (0, 560, 900)], 560),
        ([at(math.nan, tw.Camera())], 320),
        ([at(500, Camera())], 320),
    ],
    ids=["none", "lowest id", "listener", "minimap", "split", "nowhere", "own class"],
)
def test_it_is_heard_from_the_listener_or_else_the_camera(monkeypatch, entities, ear):
    game = tw.Game("test", size=(640, 360))
    game.namespaces.clear()  # or this file's `Camera` would be every game's
    game.declare(*(type(each) for components in entities for each in components))
    world = game.world()
    ids = [world.spawn(*components).id for components in entities]
    tw.audio.play(world, "hit", at=(400, 180))
    (heard,) = world.step().events
    assert heard.data["gain"] == 1 - abs(400 - ear) / 640
    assert heard.data["pan"] == (400 - ear) / 320

    monkeypatch.setattr(rig, "COMPONENTS", game.info().components)
    lua = rig.Rig(rig.scene("audio:play('hit', {at = {x = 400, y = 180}})"))
    lua.world.entities = {each: read_entity(world, each) for each in reversed(ids)}
    assert lua.orders()[-1].data == heard.data
