"""Scenes through the real renderer and the real audio service."""

from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from audio.rig import cosine, encode
from PIL import Image
from render.font_kit import bitmap_font
from render.kit import FakeHost
from render.stage import Stage, lit

import tickwork as tw
from tickwork.kernel.systems.extraction import Feed
from tickwork.messages.protocol import Frame, ReadFile, Welcome
from tickwork.services.audio.service import Audio
from tickwork.services.render import gallery

scenes = tw.scenes
QUEST = Path(__file__).with_name("quest.py")
ROOMS = """
import tickwork as tw

game = tw.Game("rooms", size=(64, 48), background="#102030", scene="room0")
for number in range(4):
    room = tw.Scene(f"room{number}", images=f"room{number}/*", sounds=f"hum{number}", maps="cave")
    room.enter(lambda world: tw.audio.stream(world, "hum" + tw.scenes.current(world)[-1]))
    game.use(room)
"""
CAVE = """<map width="1" height="1" tilewidth="8" tileheight="8" orientation="orthogonal">
<layer name="a" width="1" height="1"><data encoding="csv">0</data></layer></map>"""


def stage_of(game):
    stage = Stage()
    stage.game, stage.world, stage.info = game, game.world(), game.info()
    stage.host = FakeHost({path: game.content.read(path) for path in stage.info.files})
    stage.info.files = {path: f"hash of {path}" for path in stage.host.files}
    stage.restart()
    return stage


def playing():
    stage = stage_of(tw.load(QUEST))
    scenes.switch(stage.world, "play")
    stage.play(20)
    return stage


@pytest.mark.parametrize("opaque", [False, True])
def test_the_picture_stands_still_and_goes_on_from_there(opaque):
    plain, paused = playing(), playing()
    before = paused.see()
    scenes.push(paused.world, "pause", opaque=opaque)
    for _ in range(3):
        paused.play(7)
        for share in (0.3, 1):
            picture = paused.see(share)
            assert not len(lit(picture)[0]) if opaque else np.array_equal(picture, before)
    assert not paused.painter.is_animated
    scenes.pop(paused.world)
    after = paused.play(10)
    assert np.array_equal(after, plain.play(10)) and not np.array_equal(after, before)


def test_particles_end_with_their_scene():
    stage = playing()
    scenes.switch(stage.world, "title")
    assert not len(lit(stage.play())[0])


@pytest.fixture
def rooms(tmp_path):
    files = {"rooms.py": ROOMS.encode(), "maps/cave.tmx": CAVE.encode()}
    for number in range(4):
        files[f"sounds/hum{number}.wav"] = encode(cosine(220, 0.1))
        for name in "ab":
            Image.new("RGBA", (300, 300), "red").save(picture := BytesIO(), "PNG")
            files[f"images/room{number}/{name}.png"] = picture.getvalue()
    for path, data in files.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_bytes(data)
    return tw.load(tmp_path / "rooms.py")


def test_images_load_during_the_transition_and_twenty_changes_keep_no_others(rooms, monkeypatch):
    monkeypatch.setattr(gallery, "CACHE_BYTES_MAX", 0)
    stage = stage_of(rooms)

    def loaded():
        stage.painter._images.tidy()
        return sorted(art.path.split("/")[1] for art in stage.painter._images._stock.values)

    for change in range(20):
        old, new = f"room{change % 4}", f"room{(change + 1) % 4}"
        scenes.switch(stage.world, new, transition=scenes.fade(0.1))
        stage.play()
        assert (scenes.current(stage.world), loaded()) == (old, sorted([old, new] * 2))
        stage.play(5)
        assert loaded() == [new] * 2 and list(stage.painter._maps.held) == [("cave", "")]


def test_a_font_is_read_during_the_transition_before_any_text_uses_it(tmp_path, monkeypatch):
    source = 'import tickwork as tw\ngame = tw.Game("signs", size=(64, 48), scene="a")\n'
    source += 'a, b = tw.Scene("a"), tw.Scene("b", fonts="blocks")\n'
    (tmp_path / "fonts").mkdir()
    for path, data in {"signs.py": source.encode(), **bitmap_font()}.items():
        (tmp_path / path).write_bytes(data)
    stage, asked = stage_of(tw.load(tmp_path / "signs.py")), []
    ask = stage.host.ask
    monkeypatch.setattr(stage.host, "ask", lambda query: asked.append(query) or ask(query))
    stage.play()
    assert not asked
    scenes.switch(stage.world, "b", transition=scenes.fade())
    stage.play()
    assert scenes.current(stage.world) == "a" and ReadFile("hash of fonts/blocks.fnt") in asked


def test_twenty_changes_keep_only_the_last_scenes_sounds(rooms):
    stage, audio = stage_of(rooms), Audio()
    world, welcome = stage.world, Welcome(stage.info, seed=0, options={"sink": "null"})
    feed = Feed(world, "audio", audio.start(welcome, stage.host))
    for change in range(1, 21):
        world.step([scenes.Switch(f"room{change % 4}")])
        audio.handle(Frame(feed.changes(), tick=world.tick))
        bank, name = audio._bank, f"hum{change % 4}"
        assert [loop.name for loop in audio._watch.scape.loops.values()] == [name]
        assert [*bank._sounds._holders, *bank._streams._holders] == [name, name]
    bank._allowance_bytes = 0
    while bank.is_preloading:
        bank.preload()
    assert list(bank._sounds.values) == [name]
    audio.close()
