"""Files from the real editors, which are kept beside the checkout because of their licences."""

import json
from pathlib import Path

import numpy as np
import pytest

from tickwork.content.files import Content
from tickwork.content.images import decode_image
from tickwork.content.inspection import INSPECTORS, Inspector, inspector_of
from tickwork.content.maps.tiled import read_map

SAMPLES = Path(__file__).resolve().parents[3] / "shared" / "samples"
pytestmark = pytest.mark.skipif(not SAMPLES.is_dir(), reason=f"no third-party files in {SAMPLES}")


def found(pattern):
    paths = sorted(path.relative_to(SAMPLES) for path in SAMPLES.glob(pattern))
    assert paths
    return paths


@pytest.mark.parametrize(
    "folder", ["tiled", "ldtk", "aseprite", "png", "qoi", "wav", "ogg", "flac", "mp3"]
)
def test_every_file_loads(folder):
    inspector = Inspector(Content(SAMPLES), strict=True)
    for path in found(f"{folder}/**/*"):
        if path.suffix in INSPECTORS and path.parent.name != "expected":
            assert inspector_of(path.as_posix())(inspector, path.as_posix())


def test_pixels_are_as_expected():
    read = Content(SAMPLES).read
    for path in found("png/expected/*.json"):
        pixels = decode_image(path.stem, read(f"png/{path.stem}.png"))
        assert pixels.ravel().tolist() == json.loads(read(path.as_posix())), path
    assert decode_image("zero", read("qoi/zero.qoi")).tobytes() == read("qoi/zero.raw")


def test_xml_and_json_agree():
    read = Content(SAMPLES).read
    for path in found("tiled/dottiled/*/*.tmj"):
        one, other = (read_map(path.with_suffix(s).as_posix(), read) for s in (".tmj", ".tmx"))
        assert (one.grid, one.tilesets) == (other.grid, other.tilesets), path
        for a, b in zip(one.flat_layers(), other.flat_layers(), strict=True):
            np.testing.assert_equal(plain(a), plain(b), str(path))


def plain(layer):
    """Without the objects' measures, which the XML rounds."""
    tiles = getattr(layer, "tiles", None)
    objects = [(o.id, o.name, o.shape, o.tile, o.text) for o in getattr(layer, "objects", ())]
    cells = tiles and (tiles.x, tiles.y, tiles.tile, tiles.flips)
    return vars(layer) | {"tiles": cells, "objects": objects}
