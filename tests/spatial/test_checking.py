"""`tickwork check` on the names of models, clips and covers."""

import pytest
from scatter.test_page import written

from tickwork.ops.cli import main

GAME = """
import tickwork as tw
from tickwork import scatter

game = tw.Game("names")

def sow(world, model):
    variants = [scatter.Variant(model=model, trunk_radius=0.3)]
    layer = scatter.Layer(0, 400, variants, habitat=scatter.Habitat(cover={cover!r}))
    scatter.spawn(world, scatter.Recipe((0, 0, 9, 9), [layer], units_per_metre=100), "copse")

@game.start
def start(world):
    world.spawn(tw.Transform(), tw.Model("tw:box"), tw.Pose())
    world.spawn(tw.Transform(), tw.Landform(cover="earth"))
    sow(world, {sown!r})
    world.spawn(tw.Transform(), tw.Model({model!r}), tw.Pose({clip!r}))
"""


@pytest.mark.parametrize(
    ("slip", "said"),
    [
        ({}, ""),
        ({"model": "tw:bxo"}, "there is no model named 'tw:bxo'. Did you mean 'tw:box'"),
        ({"sown": "pine"}, "there is no model named 'pine'"),
        ({"clip": "walk"}, "the model 'tw:cone' has no clip 'walk'"),
        ({"cover": "Earth"}, "habitat's cover 'Earth'. Did you mean 'earth'"),
    ],
)
def test_a_name_that_the_start_gives_must_exist(tmp_path, capsys, slip, said):
    names = {"model": "tw:cone", "sown": "tw:cone", "clip": "", "cover": "earth"} | slip
    status = main(["check", str(written(tmp_path, {"main.py": GAME.format(**names)}))])
    assert said in capsys.readouterr().err and status == (2 if said else 0)
