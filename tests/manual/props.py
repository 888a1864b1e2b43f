"""Stand-ins for the artists' files that pages name."""

import io
import json
import shutil
import wave

import numpy as np
from PIL import Image
from spatial.gltf_kit import Gltf
from spatial.light_kit import hdr

from manual.pages import ROOT

TILED = """<map orientation="orthogonal" width="16" height="10" tilewidth="16" tileheight="16">
 <tileset firstgid="1" name="tiles" tilewidth="16" tileheight="16" tilecount="32" columns="8">
  <image source="../images/tiles.png" width="128" height="64"/><tile id="1" type="open_door"/>
 </tileset>
 <layer name="Bricks" class="Solid" width="16" height="10"><data encoding="csv">{}</data></layer>
 <objectgroup name="Things">
  <object id="1" type="Player" x="8" y="8" width="8" height="8"/>
  <object id="2" type="door" x="40" y="8" width="8" height="8"><properties>
   <property name="sensor" type="bool" value="true"/><property name="target" value="hall"/>
  </properties></object>
 </objectgroup>
</map>"""


def _image(file):
    Image.new("RGB", (128, 64), "teal").save(file)


def _sound(file):
    with wave.open(data := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 2, 48_000, 0, "NONE", ""))
        sound.writeframes(bytes(2 * 100_000))
    file.write_bytes(data.getvalue())


def _map(file):
    file.write_text(TILED.format(",".join("0" * 64 + "1" * 96)))
    make(file.parents[1] / "images/tiles.png")


def _project(file):
    layer = {"__identifier": "Ground", "__type": "IntGrid", "layerDefUid": 1, "__gridSize": 8}
    layer |= {"__cWid": 3, "__cHei": 1, "intGridCsv": [1, 2, 3]}
    level = {"pxWid": 24, "pxHei": 8, "layerInstances": [layer]}
    names = enumerate(("dirt", "stone", "ladder"), 1)
    values = [{"value": value, "identifier": name} for value, name in names]
    defs = {"layers": [{"uid": 1, "intGridValues": values}], "tilesets": []}
    levels = [level | {"identifier": f"Level_{number}"} for number in (1, 2)]
    file.write_text(json.dumps({"jsonVersion": "1.5.3", "defs": defs, "levels": levels}))


def _sheet(file):
    def frame(number):
        size = {"w": 16, "h": 16}
        place = {"frame": {"x": 16 * number, "y": 0, **size}, "sourceSize": size, "duration": 100}
        return place | {"filename": str(number), "spriteSourceSize": {"x": 0, "y": 0, **size}}

    image = file.with_suffix(".png")
    tags = [{"name": name, "from": 0, "to": 3, "direction": "forward"} for name in ("run", "jump")]
    meta = {"app": "aseprite", "image": image.name, "size": {"w": 128, "h": 64}, "frameTags": tags}
    file.write_text(json.dumps({"frames": [*map(frame, range(4))], "meta": meta}))
    _image(image)


def _model(file):
    model = Gltf().shown()
    for name in ("Walk", "Run", "Survey"):
        model.clip(name, [(0, "translation", "LINEAR", [0, 1], [[0, 0, 0], [0, 1, 0]])])
    file.write_bytes(model.glb())


def _font(file):
    shutil.copytree(ROOT / "content/games/platformer/fonts", file.parent, dirs_exist_ok=True)
    file.with_stem("wick").rename(file)


MAKERS = {
    ".png": _image,
    ".wav": _sound,
    ".tmx": _map,
    ".ldtk": _project,
    ".json": _sheet,
    ".glb": _model,
    ".fnt": _font,
    ".hdr": lambda file: file.write_bytes(hdr(np.ones((8, 16, 3)))),
    ".npz": lambda file: np.savez(file, pixels=np.ones(640 * 368, np.float32)),
}


def make(file):
    file.parent.mkdir(parents=True, exist_ok=True)
    MAKERS[file.suffix](file)
