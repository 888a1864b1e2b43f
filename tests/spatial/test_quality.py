import copy

import numpy as np
import pytest
import wgpu
from spatial.kit3d import Shoot

import tickwork as tw
from tickwork.messages.drawing import Graphics
from tickwork.messages.notices import Notices
from tickwork.messages.quality import PRESETS
from tickwork.services.render.fallback import Fallback
from tickwork.services.render.gpu import open_gpu
from tickwork.services.render.spatial.studio import Studio


def white_box(shoot):
    shoot.world.spawn(tw.Transform(yaw=0.4, roll=0.3), tw.Model("tw:box"))
    shoot.look((0, 0.5, -3), (0, 0.5, 0))


def test_a_game_changes_the_quality_from_one_picture_to_the_next():
    game, asked = tw.Game("quality", (96, 64)), {}

    @game.draw
    def graphics(screen: tw.Screen):
        screen.quality("low", **asked)

    with Shoot(game=game, preset="ultra") as shoot:
        white_box(shoot)
        first = shoot.picture()
        assert shoot.scene.studio.quality == PRESETS["low"]
        asked.update(scale=0.5, samples=4.0)
        assert (shoot.picture() != first).any()
        assert shoot.light().shape == (32, 48, 3)
        asked.clear()
        assert np.abs(shoot.picture() - first).max() <= 8


@pytest.mark.parametrize(
    ("level", "changes", "said"),
    [
        ("hihg", {}, "Did you mean 'high'"),
        ("low", {"blom": False}, "Did you mean 'bloom'"),
        ("low", {"scale": 9}, "scale is a number from 0.25 to 2, not 9"),
        ("low", {"scale": float("nan")}, "scale is a number from 0.25 to 2, not nan"),
        ("low", {"samples": 2}, "samples is one of 1, 4, not 2"),
        ("low", {"cascades": 1.5}, "cascades is a whole number from 0 to 4"),
        ("low", {"ssao": "yes"}, "ssao is true or false"),
    ],
)
def test_a_wrong_quality_says_what_is_allowed(level, changes, said):
    with pytest.raises(tw.WorldError, match=said):
        tw.Screen((10, 10)).quality(level, **changes)


def test_a_right_quality_is_one_shape():
    (screen := tw.Screen((10, 10))).quality("high", bloom=False)
    assert screen.shapes == [Graphics(0, 0, "high", {"bloom": False})]


def lesser(kind="DiscreteGPU", side_max=8192, features=None):
    gpu = copy.copy(open_gpu())
    gpu.adapter = type("Adapter", (), {"info": {"adapter_type": kind, "device": "Little"}})
    features = gpu.device.features if features is None else features
    limits = {"max-texture-dimension-2d": side_max}
    gpu.device = type("Device", (), {"limits": limits, "features": features})
    return Fallback(gpu, Notices())


@pytest.mark.parametrize(
    ("kind", "level", "said"),
    [
        ("DiscreteGPU", "high", ""),
        ("IntegratedGPU", "medium", "3D quality is medium, as the adapter, Little, is an integr"),
        ("CPU", "low", "3D quality is low, as the adapter, Little, draws in software."),
    ],
)
def test_auto_goes_by_the_adapter_and_says_why(kind, level, said, capsys):
    assert lesser(kind).fitted("auto", {}, (640, 360)) == PRESETS[level]
    told = capsys.readouterr().err
    assert told.startswith(said) and bool(told) == bool(said)


def test_what_an_adapter_cannot_hold_is_cut_with_the_reason(capsys):
    quality = lesser(side_max=4096).fitted("ultra", {"scale": 2}, (3840, 2160))
    assert (round(quality.scale * 3840), quality.shadow_size) == (4096, 2048)
    assert capsys.readouterr().err.count("has no texture over 4096 pixels a side") == 2
    with pytest.raises(tw.ContentError, match="Little, has no instanced indirect draws"):
        lesser(features=()).fitted("low", {}, (64, 64))


def test_running_out_of_memory_lightens_the_picture_until_it_fits(monkeypatch, capsys):
    texture, samples_max = Studio.texture, [1]

    def scarce(self, *arguments, **options):
        if options.get("sample_count", 1) > samples_max[0]:
            raise wgpu.GPUOutOfMemoryError("Not enough memory left")
        return texture(self, *arguments, **options)

    monkeypatch.setattr(Studio, "texture", scarce)
    with Shoot(samples=4) as shoot:
        white_box(shoot)
        assert shoot.picture().std() > 5
        assert "Anti-aliasing is off, as the adapter" in capsys.readouterr().err
        samples_max[0] = 0
        shoot.set_quality(samples=4, scale=2)
        with pytest.raises(tw.ContentError, match="too little memory for this world"):
            shoot.picture()
