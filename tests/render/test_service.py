import os
import subprocess
import sys
from pathlib import Path

import cffi
import numpy as np
import pytest
import wgpu
from PIL import Image
from render.kit import WHITE, frame, ink, keyframe, show, start, view, where

from tickwork.messages.errors import ContentError, TickworkError
from tickwork.messages.protocol import Finish
from tickwork.services.render.fast_types import skip_parsing_simple_types
from tickwork.services.render.gpu import open_gpu
from tickwork.services.render.painter import Painter

FRESH_PROCESS = """
import sys
from render.kit import keyframe, show, start, view
from tickwork.messages.errors import ContentError
from tickwork.services.render.service import Render

render = Render()
try:
    start(render, options={"target": sys.argv[1]})
    show(render, keyframe(view("Box", [1])))
except ContentError as error:
    print(error)
"""


def run_fresh(target, **variables):
    dropped = ("DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "NODEVICE_SELECT")
    env = {name: value for name, value in os.environ.items() if name not in dropped} | variables
    command = [sys.executable, "-c", FRESH_PROCESS, target]
    tests = Path(__file__).parents[1]
    return subprocess.run(command, env=env, cwd=tests, capture_output=True, text=True, check=True)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"traget": "window"}, "Did you mean 'target'"),
        ({"target": "tv"}, "options.target: 'tv' is not a choice"),
        ({"screenshot": 3}, "options.screenshot: Expected `str"),
        ({"screenshot": ""}, "options.screenshot: Expected `str"),
        ({"screenshot": "."}, "it is a folder"),
        ({"screenshot": "no/such/folder/a.png"}, "does not exist"),
        ({"vsync": "yes"}, "options.vsync: Expected `bool`"),
        ({"frame_rate": 0}, "options.frame_rate: Expected `int` >= 1"),
        ({"frame_rate": 1001}, "options.frame_rate: Expected `int` <= 1000"),
    ],
)
def test_bad_options(render, options, said):
    with pytest.raises(ContentError, match=said):
        start(render, options=options)


def test_a_size_that_no_texture_can_have(render):
    with pytest.raises(ContentError, match="100000x10"):
        start(render, size=(100_000, 10))


def test_the_screenshot_is_the_last_frame_even_if_it_was_never_drawn(render, tmp_path):
    start(render, options={"screenshot": str(tmp_path / "last.png")})
    for message in keyframe(view("Box", [1], 10, 10)), frame(1, view("Box", [1], 18, 10)), Finish():
        render.handle(message)
    pixels = np.asarray(Image.open(tmp_path / "last.png"))
    assert pixels.shape == (48, 64, 3)
    assert where(pixels, WHITE) == (16, 8, 20, 12)
    assert os.listdir(tmp_path) == ["last.png"]


def test_a_screenshot_that_cannot_be_written_leaves_nothing(render, tmp_path):
    start(render, options={"screenshot": str(tmp_path / "last.png")})
    (tmp_path / "last.png").mkdir()
    with pytest.raises(ContentError, match=r"last\.png: the screenshot cannot be written"):
        render.handle(Finish())
    assert os.listdir(tmp_path) == ["last.png"]


def test_starting_again_forgets_the_old_world(render):
    start(render)
    assert ink(show(render, keyframe(view("Box", [1], 10, 10))))
    start(render, size=(32, 32))
    pixels = show(render, keyframe())
    assert pixels.shape == (32, 32, 3)
    assert ink(pixels) is None


def test_a_painter_is_closed_when_it_is_replaced_and_at_the_end(render, monkeypatch):
    closed, painters = [], []
    monkeypatch.setattr(Painter, "close", lambda painter: closed.append(painter))
    for _ in range(2):
        start(render)
        painters.append(render._painter)
    render.close()
    assert closed == painters


def test_a_loss_that_wgpu_only_logs_ends_the_service(render):
    start(render)
    wgpu.backends.wgpu_native._api.error_handler.log_error("The WGPU device was lost (Unknown):")
    with pytest.raises(TickworkError, match="device was lost") as raised:
        render.poll(0)
    assert not isinstance(raised.value, ContentError)  # that would end the run


def test_a_replacement_in_the_same_process_gets_a_new_device(render):
    start(render)
    open_gpu().device.destroy()
    with pytest.raises(wgpu.GPUError, match="lost"):
        show(render, keyframe(view("Box", [1], 10, 10)))
    start(render)
    assert ink(show(render, keyframe(view("Box", [1], 10, 10))))


def test_the_libraries_say_nothing():
    done = run_fresh("offscreen")
    assert (done.stdout, done.stderr) == ("", "")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_no_display():
    done = run_fresh("window")
    assert "--profile offscreen" in done.stdout
    assert done.stderr == ""


@pytest.mark.skipif(sys.platform != "linux", reason="hides the Vulkan drivers")
def test_no_adapter(tmp_path):
    nothing = str(tmp_path / "none.json")
    done = run_fresh("offscreen", VK_ICD_FILENAMES=nothing, VK_DRIVER_FILES=nothing)
    assert "mesa-vulkan-drivers" in done.stdout
    assert done.stderr == ""


def test_simple_c_types_are_found_without_parsing(monkeypatch):
    ffi = cffi.FFI()
    ffi.cdef("typedef struct { int a; } Thing;")
    skip_parsing_simple_types(ffi)
    assert ffi.typeof("Thing * *").cname == "Thing * *"
    assert ffi.typeof("void(*)(Thing const *, size_t)").args[0].item is ffi.typeof("Thing")
    monkeypatch.setattr(ffi._parser, "_parse", None)
    names = ["Thing", "Thing *", "Thing[]", "uint8_t *"]
    assert [ffi.typeof(name).cname for name in names] == names
