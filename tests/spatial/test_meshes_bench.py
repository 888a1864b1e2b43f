"""The sides of `tickwork bench meshes` draw the same scene."""

import importlib.util

import numpy as np
import pytest
from PIL import Image

from tickwork.ops.bench.ballroom import Ballroom
from tickwork.ops.bench.meshes import compare
from tickwork.services.render.gpu import open_gpu


@pytest.mark.skipif(not importlib.util.find_spec("pygfx"), reason="needs the bench extra")
def test_each_side_has_the_red_balls_in_the_same_places(tmp_path):
    open_gpu()
    assert len(list(compare(Ballroom(12, (160, 90)), 1, 2, 0, str(tmp_path)))) == 2
    pictures = [np.asarray(Image.open(each), int) for each in sorted(tmp_path.iterdir())]
    *peers, ours = (each[..., 0] > 1.6 * each[..., 1] for each in pictures)
    assert len(peers) == 2
    for peer in peers:
        assert (peer & ours).sum() > 0.7 * (peer | ours).sum() > 50
