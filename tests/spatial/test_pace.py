"""What a picture must not do again, and what must not be left until play."""

import gc
import weakref

import pytest
import wgpu
from spatial.kit3d import Shoot

import tickwork as tw
from tickwork.services.render.spatial.passes import Passes
from tickwork.services.render.spatial.programs import Kernel
from tickwork.services.render.spatial.views import MIRROR


@pytest.fixture
def shoot():
    with Shoot((32, 20), reflection=0.5, cascades=1, shadow_size=128) as shoot:
        shoot.sky = shoot.world.spawn(tw.Sky())
        shoot.world.spawn(tw.Transform(y=3), tw.Model("cube"))
        shoot.world.spawn(tw.Transform(), tw.Water(radius_x=5, radius_z=5))
        shoot.look((0, 2, 20), (0, 2, 30))
        shoot.picture()
        yield shoot


def programs_of(shoot):
    return {
        each for by_shader in shoot.scene.studio.programs.values() for each in by_shader.values()
    }


def test_after_a_rehearsal_play_compiles_nothing(shoot):
    assert not shoot.scene._views[MIRROR].is_on
    shoot.scene.rehearse(lambda: None)
    compiled = programs_of(shoot)
    shoot.world.spawn(tw.Transform(x=2, y=3), tw.Model("sphere"), tw.Outline(), tw.PointLight())
    shoot.world.spawn(tw.Transform(x=-2, y=3), tw.Model("cube", color=(255, 255, 255, 99)))
    shoot.look((0, 2, 9), (0, 1, 0))
    shoot.picture()
    assert all(shoot.scene.draws[name] for name in ("mirror", "outlines", "blended"))
    shoot.look((0, -1, 0), (0, -1, 1))
    shoot.picture()
    assert programs_of(shoot) == compiled


def test_a_bake_that_comes_now_and_then_keeps_its_bind_groups(shoot, monkeypatch):
    bakes = shoot.scene.light.sky.bake_count
    for _ in range(3):
        shoot.picture()
    monkeypatch.setattr(shoot.scene.studio.groups, "_bind", None)
    shoot.sky[tw.Sky].hour += 1
    shoot.picture()
    assert shoot.scene.light.sky.bake_count == bakes + 1


def test_a_replaced_texture_goes_with_its_bind_groups(shoot):
    lit = weakref.ref(shoot.scene._views[0].resources["lit"])
    count = len(shoot.scene.studio.groups._kept)
    shoot.set_quality(scale=0.5)
    shoot.picture()
    gc.collect()
    assert lit() is None and len(shoot.scene.studio.groups._kept) <= count


def test_a_mistake_in_a_pass_is_raised_when_it_is_submitted(shoot):
    studio, main = shoot.scene.studio, shoot.scene._views[0]
    with (passes := Passes(studio)).computing("too wide", main) as work:
        work.run(Kernel("light", "light_pixels"), (2**30, 1))
    with pytest.raises(wgpu.GPUValidationError, match="dispatch"):
        studio.submit(passes.encoder)
