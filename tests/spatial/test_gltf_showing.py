"""`tickwork view` and `tickwork check`, on models."""

import numpy as np
import pytest
from live import new_lab
from manual.pages import snippets
from numpy.testing import assert_allclose
from PIL import Image
from render.kit import png
from spatial.gltf_kit import Gltf

import tickwork as tw
from tickwork.content.files import Content
from tickwork.messages.protocol import WindowEvents
from tickwork.messages.window import Place, WindowEvent
from tickwork.ops.arguments import make_parser
from tickwork.ops.cli import main
from tickwork.ops.showroom.lighting import studio_sky
from tickwork.ops.view import viewer_for
from tickwork.services.render.spatial.views import axes

SQUARE = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]), [0, 1, 2, 0, 2, 3]


def card(size=1.0, at=(0, 0, 0)):
    """A red square that needs no light."""
    made, red = Gltf(), {"baseColorFactor": [1, 0, 0, 1]}
    made.add("materials", pbrMetallicRoughness=red, extensions={"KHR_materials_unlit": {}})
    made.add("nodes", mesh=made.mesh(*SQUARE, material=0), scale=[size] * 3, translation=list(at))
    return made


def sliding():
    made = card()
    made.clip("slide", [(0, "translation", "LINEAR", [0, 2], [[-2, 0, 0], [2, 0, 0]])])
    made.clip("rise", [(0, "translation", "LINEAR", [0, 1], [[0, 0, 0], [0, 1, 0]])])
    return made


@pytest.fixture
def saved(tmp_path):
    def save(made):
        (tmp_path / "m.glb").write_bytes(made.glb())
        return str(tmp_path / "m.glb")

    return save


@pytest.fixture
def shot(tmp_path):
    def shoot(file, *flags):
        out = str(tmp_path / "s.png")
        small = "--size", "96", "50", "--quality", "low"
        assert main(["view", file, "--screenshot", out, *small, *flags]) == 0
        return np.asarray(Image.open(out), int)[..., :3]

    return shoot


def red_box(pixels):
    rows, columns = (pixels[..., 0] - pixels[..., 1] > 128).nonzero()
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


class Hands:
    def __init__(self, file):
        self.room = viewer_for(make_parser().parse_args(["view", file]))
        self.world = self.room.game.world()

    def do(self, what, key="", at=None, wheel=0):
        """Gives where the camera then is."""
        event = WindowEvent(what, key, 0, at and Place(0, 0, *at), (0, wheel))
        self.room.hear(WindowEvents([event]))
        self.world.step()
        eye = self.room._eye[tw.Transform]
        return np.array([eye.x, eye.y, eye.z])

    def press(self, key):
        self.do("down", key)
        return self.do("up", key)


@pytest.mark.parametrize(("size", "at"), [(5e-7, (0, 0, 0)), (1e5, (3e5, -1e6, 2e5))])
def test_a_model_of_any_size_fills_the_picture_against_grey(saved, shot, size, at):
    pixels = shot(saved(card(size, at)))
    assert_allclose(red_box(pixels), (26, 3, 70, 47), atol=1)
    assert np.ptp(pixels[25, 5]) <= 2 and 60 < pixels[25, 5, 0] < 200


def test_a_screenshot_shows_a_clip_at_a_time_with_room_for_all_of_it(saved, shot):
    file = saved(sliding())
    start, end = red_box(shot(file)), red_box(shot(file, "--clip", "slide", "--time", "9"))
    assert 0 < start[0] < start[2] < 48 < end[0] < end[2] < 96
    assert_allclose(start[0], 96 - end[2], atol=1)


def test_an_orthographic_camera_shows_its_height_at_any_depth(saved, shot):
    made = card(at=(2, 0, -40))
    made.add("cameras", name="flat", orthographic={"ymag": 2.5})
    made.add("nodes", camera=0, translation=[0, 0, -30])
    assert_allclose(red_box(shot(saved(made), "--camera", "flat")), (58, 15, 78, 35), atol=1)


def test_a_sky_is_shown_around_balls_that_it_lights(tmp_path, shot):
    head, texels = studio_sky().split(b"+X 256\n")
    green = np.frombuffer(texels, "u1").reshape(-1, 4) * np.uint8([0, 1, 0, 1])
    (tmp_path / "s.hdr").write_bytes(head + b"+X 256\n" + green.tobytes())
    pixels = shot(str(tmp_path / "s.hdr"))
    for red, green, _ in (pixels[2, 2], pixels[25, 63]):
        assert green > red + 40


@pytest.mark.parametrize("seed", range(4))
def test_the_file_s_camera_faces_as_its_node_does(saved, seed):
    turn = np.linalg.qr(np.random.default_rng(seed).normal(size=(3, 3)))[0]
    turn = turn * np.linalg.det(turn) if seed else np.array([[0, 0, 1], [1, 0, 0], [0, 1, 0]])
    made, matrix = card(), np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = turn.T, (0, 0, 8**0.5)
    made.add("nodes", camera=made.add("cameras", perspective={"yfov": 0.7}))
    made.add("nodes", matrix=matrix.T.ravel().tolist(), children=[1])
    assert_allclose((hands := Hands(saved(made))).press("c"), (0, 0, 2), atol=1e-5)
    eye = hands.room._eye[tw.Transform]
    assert_allclose(axes(eye.yaw, eye.pitch, eye.roll), turn * [[1], [1], [-1]], atol=1e-5)


def test_the_mouse_turns_slides_and_zooms(saved):
    hands = Hands(saved(card()))
    first = hands.do("point", at=(0, 0))
    hands.do("down", "mouse_left", (100, 100))
    turned = hands.do("point", at=(200, 150))
    assert turned[0] < 0 < turned[1]
    assert_allclose(np.linalg.norm(turned), first[2], rtol=1e-5)
    hands.do("up", "mouse_left")
    assert (hands.do("point", at=(300, 300)) == turned).all()
    assert_allclose(hands.do("wheel", wheel=1) * 1.15, turned, rtol=1e-5)
    assert 0 < np.linalg.norm(hands.do("wheel", wheel=1e15)) < 0.1
    assert (hands.press("0") == first).all()
    hands.do("down", "mouse_right", (0, 0))
    assert np.sign((hands.do("point", at=(50, 50)) - first).round(4)).tolist() == [-1, 1, 0]


def test_clips_play_pause_and_are_gone_through(saved):
    hands = Hands(saved(sliding()))

    def after(key):
        hands.press(key)
        pose = hands.room._shown[tw.Pose]
        return pose.playing, pose.time

    assert after("x") < (later := after("x")) and later[0] == "slide"
    assert after("space") == after("x")
    assert [after("tab") for _ in range(3)] == [("rise", 0), ("", 0), ("slide", 0)]


def test_a_flag_that_does_not_fit_is_refused(saved, tmp_path, capsys):
    (image := tmp_path / "i.png").write_bytes(png([[[0, 0, 0]]]))
    for flags, said in (
        ([saved(sliding()), "--clip", "slid"], "no clip named 'slid'. Did you mean 'slide'?"),
        ([saved(sliding()), "--camera", "top"], "no camera named 'top'. It has none."),
        ([saved(sliding()), "--sky", str(image)], "i.png: "),
        ([str(image), "--time", "0"], "--time is for models and skies"),
    ):
        assert main(["view", *flags]) == 2
        assert said in capsys.readouterr().err


def test_check_describes_a_model_and_decodes_its_images(saved, capsys):
    (made := sliding()).json["extensionsUsed"] = ["KHR_materials_sheen"]
    assert main(["check", saved(made)]) == 0
    wanted = "model, 2 triangles, clips 'slide' 'rise'; KHR_materials_sheen is ignored"
    assert wanted in capsys.readouterr().out
    noise = np.random.default_rng(0).integers(256, size=(16, 16, 3))
    made.json["materials"][0]["emissiveTexture"] = made.texture(png(noise)[:300])
    assert main(["check", saved(made)]) == 2
    assert "images[0]" in capsys.readouterr().err


def test_a_game_pins_what_its_models_name_in_other_folders_and_nothing_else(tmp_path):
    made = card()
    files = {"models/m.gltf": made.text("../parts/m.bin"), "parts/m.bin": made.binary}
    files |= {"models/broken.glb": b"glTF", "models/prying.gltf": made.text("../parts/key.txt")}
    for path, data in (files | {"parts/other.bin": b"", "parts/key.txt": b""}).items():
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_bytes(data)
    (content := Content(tmp_path)).pin_assets()
    assert content.hashes.keys() == files.keys()


def test_the_manual_s_game_shows_a_model_anew_when_its_buffer_is_saved():
    game = snippets("models", "python")[0].replace("False", "False, size=(96, 54)")
    game = game.replace('"red"', '"blue"').replace('"gold"', '"white"')
    made = card(-0.5)
    with new_lab() as lab:
        (models := lab.folder / "g/models").mkdir(parents=True)
        lab.write("g/game.py", game + '    world.spawn(tw.Transform(0, 1.5, -1), tw.Model("m"))\n')
        lab.write("drawn.toml", 'extends = "offscreen"\nservices.audio = false')
        (models / "m.gltf").write_bytes(made.text("m.bin"))
        (models / "m.bin").write_bytes(bytes(len(made.binary)))
        run = lab.run("g/game.py", "drawn.toml", "--watch", "--screenshot", "s.png")
        (models / "m.bin").write_bytes(made.binary)
        run.until_logged("Reloaded")
        run.until_restarted("render", restarts=0)
        run.act("stop")
        assert run.wait().status == 0
        left, _, right, _ = red_box(np.asarray(Image.open(lab.folder / "s.png"), int))
    assert_allclose((left, right), (39, 57), atol=1)
