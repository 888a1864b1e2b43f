"""Loading, freeing, limits, and what a frame costs."""

import gc
import sys

import numpy as np
import pytest
import wgpu
from spatial.meshes_kit import BLUE, GREEN, RED, Stand, card

import tickwork as tw
from tickwork.services.render.spatial.meshes import roster
from tickwork.services.render.spatial.meshes.store import arena, maps, store

MAGENTA = [255, 0, 255]
COLORS = np.random.default_rng(0).integers(1, 256, (12, 3)).tolist()
CARDS = {f"card{n}": card(baseColorTexture=[[color]]) for n, color in enumerate(COLORS)}


@pytest.fixture
def forgetful(monkeypatch):
    """A model goes in the picture after the one that it is last held for."""
    monkeypatch.setattr(store, "IDLE_SECONDS", -1.0)


def held():
    """The counts and the bytes of the buffers and textures that there are."""
    gc.collect()
    counts = wgpu.diagnostics.object_counts.get_dict()
    return [counts.get(kind) for kind in ("Buffer", "Texture")]


@pytest.mark.parametrize(
    ("name", "said"),
    [("lost", "no model named 'lost'"), ("torn", "models/torn.glb"), ("blot", "images[0]")],
)
def test_a_model_that_cannot_load_is_a_magenta_box_and_one_notice(forgetful, capsys, name, said):
    whole = card(baseColorTexture=np.random.default_rng(0).integers(0, 256, (8, 8, 3)))
    at = whole.index(b"IDAT") + 4
    with Stand({"torn": whole[:200], "blot": whole[:at] + bytes(9) + whole[at + 9 :]}) as stand:
        for _ in range(2):
            assert stand.only(name)[32, 32].tolist() == MAGENTA
            stand.only("tw:box")
    (line,) = capsys.readouterr().err.splitlines()
    assert said in line


def test_models_come_and_go_without_harm_to_the_others_and_leave_nothing(forgetful):
    random = np.random.default_rng(3)
    with Stand(CARDS) as stand:
        sizes = []
        for _ in range(3):
            for _ in range(3):
                chosen = random.choice(len(CARDS), random.integers(1, 9), replace=False)
                stand.clear()
                for place, number in enumerate(chosen):
                    stand.show(f"card{number}", x=(place - 3.5) / 4, scale=0.1)
                stand.picture()
                shown = stand.albedo()[32, 4 : 8 * len(chosen) : 8, :3]
                assert shown.tolist() == [COLORS[number] for number in chosen]
                assert stand.scene.draws["surfaces"] == 1
            stand.only("tw:box")
            stand.clear().picture()
            stand.picture()
            assert not stand.meshes.store.models
            sizes.append(held())
        assert sizes[1] == sizes[2]
        assert stand.scene.studio.resources["stored_colors_256"].texture.size == (1, 1, 1)
        assert stand.scene.studio.resources["stored_vertices"].size < 200


def test_a_renderer_begun_again_on_a_changed_file_shows_it_and_frees_the_old():
    sizes = []
    for color in (RED, GREEN, BLUE):
        with Stand({"card": card(baseColorTexture=[[color]])}) as stand:
            stand.only("card")
            assert stand.albedo()[9, 9, :3].tolist() == color
        sizes.append(held())
    assert sizes[1] == sizes[2]


def test_models_with_the_same_image_share_a_layer_until_the_last_goes(forgetful):
    with Stand({"one": CARDS["card0"], "two": CARDS["card0"]}) as stand:
        stand.show("one")
        stand.show("two")
        stand.picture()
        assert stand.scene.studio.resources["stored_colors_256"].texture.size[2] == 1
        stand.only("two")
        stand.picture()
        assert list(stand.meshes.store.models) == ["two"]
        assert stand.albedo()[9, 9, :3].tolist() == COLORS[0]


@pytest.mark.parametrize(("module", "limit"), [(arena, 2**14), (maps, 1)])
def test_a_model_past_a_limit_is_refused(monkeypatch, capsys, module, limit):
    monkeypatch.setattr(module, "BYTES_MAX", limit)
    with Stand(CARDS) as stand:
        assert stand.only("tw:sphere" if module is arena else "card0")[32, 32].tolist() == MAGENTA
    assert "there is no room for the model" in capsys.readouterr().err


def test_an_unused_model_stays_for_a_while_unless_its_room_is_needed(monkeypatch):
    monkeypatch.setattr(maps, "LAYERS_MAX", 2)
    with Stand(CARDS) as stand:
        for number in range(3):
            stand.only(f"card{number}")
        assert stand.albedo()[9, 9, :3].tolist() == COLORS[2]
        assert list(stand.meshes.store.models) == ["card1", "card2"]
        for _ in range(int(store.IDLE_SECONDS * 60) + 1):
            stand.world.step()
        stand.picture()
        assert list(stand.meshes.store.models) == ["card2"]


def test_too_many_see_through_parts_give_a_notice(monkeypatch, capsys):
    monkeypatch.setattr(roster, "PANES_MAX", 2)
    with Stand() as stand:
        stand.world.spawn_many(3, tw.Transform(), tw.Model("tw:box", "#ffffff80"))
        stand.picture()
        assert len(stand.meshes.roster.panes) == 2
    assert "some models are not drawn" in capsys.readouterr().err


def frame_cost(count, models):
    """The calls of the renderer's own code, and its draws, for a frame in which all have moved."""
    with Stand(CARDS) as stand:
        for number in range(models):
            x = np.linspace(-40, 40, count // models)
            stand.world.spawn_many(len(x), tw.Transform(x, scale=0.1), tw.Model(f"card{number}"))
        stand.world.spawn(tw.Sky())
        calls = []

        def count_call(frame, event, _):
            if event in ("call", "c_call") and "services" in frame.f_code.co_filename:
                calls.append(frame.f_code.co_name)

        for _ in range(3):
            stand.picture()
        moment = stand._playback.newest
        view = moment.views["Model"]
        moved = moment.views | {"Model": view | {"Transform.y": view["Transform.y"] + 0.1}}
        sys.setprofile(count_call)
        try:
            stand.painter.paint(moment._replace(views=moved, lag=0.5), stand._target.texture)
        finally:
            sys.setprofile(None)
        assert "motions_of" in calls
        return len(calls), stand.scene.draws


def test_a_frames_calls_and_draws_do_not_grow_with_entities_or_models():
    assert frame_cost(10, 1) == frame_cost(5000, 10)
