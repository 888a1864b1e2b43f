"""Occlusion, bloom, exposure, the tone curve and anti-aliasing, by their pixels."""

import numpy as np
import pytest
from spatial.kit3d import Shoot

import tickwork as tw


@pytest.fixture(scope="module")
def shoot():
    with Shoot(cascades=0) as shoot:
        shoot.sky = shoot.world.spawn(tw.Sky(clouds=0))
        shoot.lens = shoot.world.spawn(tw.Exposure(automatic=False))
        shoot.world.spawn(tw.Transform(scale=40), tw.Model("tw:plane"))
        shoot.world.spawn(tw.Transform(y=0.5, yaw=0.5), tw.Model("tw:box"))
        shoot.look((0, 1.2, -3), (0, 0.4, 0))
        yield shoot


@pytest.fixture(autouse=True)
def plain(shoot):
    shoot.set_quality(ssao=False, bloom=False, samples=1, scale=1)
    shoot.sky[tw.Sky].brightness = 1
    lens = shoot.lens[tw.Exposure]
    lens.stops, lens.automatic, lens.saturation, lens.vignette, lens.bloom = 0, False, 1, 0, 0.04


def wait(shoot, ticks):
    for _ in range(ticks):
        shoot.world.step()


def test_occlusion_darkens_the_foot_of_a_box_and_not_open_ground(shoot):
    shoot.picture()
    without = shoot.light().sum(axis=2)
    shoot.set_quality(ssao=True)
    shoot.picture()
    kept = shoot.light().sum(axis=2) / without
    assert kept[:, 24:72].min() < 0.95
    assert kept[-6:, :8].min() > 0.98 and kept.max() < 1.01


def test_bloom_spreads_light_from_the_bright_side_of_an_edge(shoot):
    sharp = shoot.picture().sum(axis=2)
    shoot.set_quality(bloom=True)
    shoot.lens[tw.Exposure].bloom = 0.5
    gained = shoot.picture().sum(axis=2) - sharp
    assert gained[sharp < np.percentile(sharp, 5)].mean() > 10
    assert gained[sharp > np.percentile(sharp, 95)].mean() < 0


def test_stops_brighten_and_the_curve_rolls_off_rather_than_clips(shoot):
    means = []
    for stops in range(-4, 5, 2):
        shoot.lens[tw.Exposure].stops = stops
        means.append(shoot.picture().mean())
    steps = np.diff(means)
    assert steps.min() > 0 and steps[-1] < steps.max() / 2


def test_automatic_exposure_makes_up_for_a_brighter_day_over_a_second_or_two(shoot):
    shoot.lens[tw.Exposure].automatic = True

    wait(shoot, 300)
    usual = shoot.picture().mean()
    shoot.sky[tw.Sky].brightness = 4
    dazzled = shoot.picture().mean()
    wait(shoot, 300)
    settled = shoot.picture().mean()
    assert dazzled > usual + 30
    assert abs(settled - usual) < (dazzled - usual) / 2


@pytest.mark.parametrize("cut", ["teleport", "leap", "hour"])
def test_automatic_exposure_is_settled_at_once_after_a_cut(shoot, cut):
    shoot.lens[tw.Exposure].automatic = True
    wait(shoot, 300)
    shoot.picture()
    shoot.sky[tw.Sky].brightness = 4
    place = shoot.camera[tw.Transform]
    if cut == "teleport":
        tw.teleport(shoot.camera, place.x + 0.1, place.y, place.z)
    elif cut == "leap":
        place.x += 12
    else:
        shoot.sky[tw.Sky].hour += 1
    first = shoot.picture().mean()
    wait(shoot, 300)
    assert first == pytest.approx(shoot.picture().mean(), abs=2)
    shoot.camera[tw.Transform].x, shoot.sky[tw.Sky].hour = 0, 10


def test_saturation_and_vignette(shoot):
    whole = shoot.picture()
    shoot.lens[tw.Exposure].saturation = 0
    assert np.ptp(shoot.picture(), axis=2).max() <= 2 < np.ptp(whole, axis=2).max()
    shoot.lens[tw.Exposure].saturation, shoot.lens[tw.Exposure].vignette = 1, 1
    lost = whole - shoot.picture()
    assert lost[0, 0].mean() > 15 and abs(lost[32, 48].mean()) <= 2


@pytest.mark.parametrize("finer", [{"samples": 4}, {"scale": 2}])
def test_more_samples_soften_edges(shoot, finer):
    def harshness():
        return (np.diff(shoot.picture().sum(axis=2), axis=1) ** 2).sum()

    jagged = harshness()
    shoot.set_quality(**finer)
    assert harshness() < 0.95 * jagged


def test_each_pass_reports_its_draws_and_its_time(shoot):
    shoot.set_quality(ssao=True)
    shoot.picture()
    shoot.scene.times_ms()
    shoot.picture()
    times = shoot.scene.times_ms()
    assert times.keys() == shoot.scene.draws.keys() >= {"surfaces", "ssao", "light", "post"}
    assert times["light"] > 0 and shoot.scene.draws["surfaces"] > 0
