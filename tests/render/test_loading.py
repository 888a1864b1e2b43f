"""Images and maps that come in the background, and go when nothing holds them."""

import json
import random
import sys
import threading

import numpy as np
import pytest
from render.kit import GREEN, RED, FakeHost, ink, keyframe, png, rgb, show, start, view, where
from render.test_maps import cells, tileset

from tickwork.messages.notices import Notices
from tickwork.services.render import artwork, gallery, images, loader, maps
from tickwork.services.render.gpu import open_gpu
from tickwork.services.render.images import Images
from tickwork.services.render.loader import Loader

MAGENTA = 0xFF00FFFF


def noise(seed, width, height):
    return np.random.default_rng(seed).integers(0, 200, (height, width, 3), np.uint8)


def solid(color, side):
    return png(np.full((side, side, 3), rgb(color)))


def sprite(name):
    return keyframe(view("Sprite", [1], 32, 24), [name])


def at_once(render, frame):
    """The very next picture, with no poll of the loader before it."""
    render.handle(frame)
    render._painter.paint(render._playback.newest, render.target.texture)
    return render.target.read()


def make_loader(files):
    return Loader({path: f"hash of {path}" for path in files}, FakeHost(files), Notices())


def drain(loading):
    while loading.is_busy:
        loading.poll()


@pytest.fixture
def no_preloading(monkeypatch):
    monkeypatch.setattr(images, "PRELOAD_BYTES", 0)
    monkeypatch.setattr(maps, "PRELOAD_BYTES", 0)


def test_work_is_on_another_thread_and_the_host_is_asked_on_this_one(capsys):
    loading, threads, results = make_loader({"a": b"A"}), [], []
    loading._host.ask = lambda query: threads.append(threading.current_thread()) or b"A"
    loading.start(lambda read: (read("a"), threading.current_thread()), results.append)
    loading.start(lambda read: read("gone"), results.append)
    drain(loading)
    ((data, worker),) = filter(None, results)
    assert (data, threads, len(results)) == (b"A", [threading.main_thread()], 2)
    assert worker is not threading.main_thread()
    assert "gone: the game has no such file" in capsys.readouterr().err
    assert sys.getswitchinterval() == loader._USUAL_SWITCH_S


def test_a_bug_in_one_job_is_raised_and_frees_the_threads_of_others():
    loading, go, threads = make_loader({"a": b""}), threading.Event(), []

    def waiting(read):
        threads.append(threading.current_thread())
        go.wait()
        read("a")

    loading.start(waiting, print)
    loading.start(lambda read: 1 / 0, print)
    with pytest.raises(ZeroDivisionError):
        drain(loading)
    go.set()
    threads[0].join()
    assert not loading.is_busy


def test_pictures_go_on_while_a_large_image_is_decoded(render, monkeypatch, no_preloading):
    go, decode = threading.Event(), artwork.decode_image
    monkeypatch.setattr(artwork, "decode_image", lambda *given: go.wait() and decode(*given))
    host = start(render, {"images/big.png": solid(RED, 1100)})
    assert ink(at_once(render, sprite("big"))) is None
    render._painter.loader.poll()
    assert ink(at_once(render, sprite("big"))) is None
    go.set()
    assert (show(render) == rgb(RED)).all()
    assert len(host.asked) == 1


def test_a_small_image_is_in_the_first_picture_that_wants_it(render, no_preloading):
    start(render, {"images/a.png": solid(RED, 8)})
    assert where(at_once(render, sprite("a")), RED)


@pytest.mark.parametrize(("budget", "other"), [(2**20, "zebra"), (0, "walk2")])
def test_large_frames_are_ready_before_their_turn(render, monkeypatch, budget, other):
    monkeypatch.setattr(images, "PRELOAD_BYTES", budget)
    start(render, {"images/walk1.png": solid(RED, 300), f"images/{other}.png": solid(GREEN, 300)})
    show(render, sprite("walk1"))
    assert where(at_once(render, sprite(other)), GREEN)


def test_preloading_keeps_to_its_budget_and_is_silent(render, monkeypatch, capsys):
    monkeypatch.setattr(images, "PRELOAD_BYTES", 4 * 2**16)
    host = start(render, {f"images/{letter}.png": b"?" for letter in "abcdefghijkl"})
    show(render, keyframe())
    assert 4 <= len(host.asked) <= 5
    assert capsys.readouterr().err == ""


def test_a_sheet_comes_whole(render, no_preloading):
    frames = [{"frame": {"x": x, "w": 300, "h": 300}} for x in (0, 300)]
    pixels = np.array([[rgb(RED), rgb(GREEN)]]).repeat(300, 0).repeat(300, 1)
    sheet = json.dumps({"frames": frames, "meta": {}}).encode()
    start(render, {"sheets/s.json": sheet, "sheets/s.png": png(pixels)})
    show(render, sprite("s#0"))
    assert (at_once(render, sprite("s#1")) == rgb(GREEN)).all()


@pytest.mark.parametrize(("side_max", "budget"), [(512, 2**30), (16_384, 100_000)])
def test_leases_keep_their_pixels_through_far_more_art_than_fits(
    monkeypatch, no_preloading, side_max, budget
):
    monkeypatch.setattr(images, "ATLAS_SIDE_MAX", side_max)
    monkeypatch.setattr(gallery, "CACHE_BYTES_MAX", budget)
    dice, gpu = random.Random(side_max), open_gpu()
    art = {f"{n}x": noise(n, dice.randint(1, 130), dice.randint(1, 130)) for n in range(120)}
    loading = make_loader({f"images/{name}.png": png(pixels) for name, pixels in art.items()})
    store = Images(gpu, loading, list, Notices())
    leases, seen = [store.lease() for _ in range(3)], {}
    for _ in range(200):
        store.tidy()
        lease = dice.choice(leases)
        seen[lease] = store.revision, lease.hold(dice.sample(sorted(art), dice.randint(0, 2)))
        # Sometimes what is loading, or being moved, is overtaken.
        settles = dice.random() < 0.6
        drain(loading) if settles else loading.poll()
        for lease, (revision, regions) in seen.items():
            if revision != store.revision:
                seen[lease] = store.revision, (regions := lease.hold(regions))
            for name, (x, y, width, height) in regions.items():
                if width or settles:
                    source = {"texture": store.atlas.texture, "origin": (x, y, 0)}
                    size = width, height, 1
                    data = gpu.queue.read_texture(source, {"bytes_per_row": 4 * width}, size)
                    found = np.frombuffer(data, np.uint8).reshape(height, width, 4)
                    assert np.array_equal(found[..., :3], art[name])
        assert store.atlas.texture.width * store.atlas.texture.height <= 512 * 1024
    assert store._gallery.repack_count
    loading.close()


def test_images_of_one_size_take_each_other_s_places(render, monkeypatch, no_preloading):
    monkeypatch.setattr(gallery, "CACHE_BYTES_MAX", 4 * 4 * 100**2)
    start(render, {f"images/{n}x.png": solid(n << 24 | 255, 100) for n in range(30)})
    for n in range(30):
        assert (show(render, sprite(f"{n}x")) == (n, 0, 0)).all()
    store = render._painter._images
    assert (store._gallery.repack_count, store.atlas.texture.size) == (0, (256, 512, 1))


def level(image, **more):
    sizes = {"width": 1, "height": 1, "tilewidth": 8, "tileheight": 8, "orientation": "orthogonal"}
    return json.dumps({"layers": [cells([[1]])], "tilesets": [tileset(image, **more)], **sizes})


def test_a_map_and_a_sprite_stay_right_as_the_atlas_is_repacked(render, monkeypatch, no_preloading):
    monkeypatch.setattr(gallery, "CACHE_BYTES_MAX", 0)
    tile, hero = noise(1, 8, 8), noise(2, 8, 8)
    animated = [{"id": 0, "animation": [{"tileid": 0, "duration": 9}]}]
    files = {f"images/{n}x.png": png(noise(n, 90, 2 if n % 2 else 200 + 3 * n)) for n in range(8)}
    files |= {"images/hero.png": png(hero), "maps/t.png": png(tile)}
    start(render, files | {"maps/m.tmj": level("t.png", tiles=animated).encode()})
    show(render, sprite("6x"))
    for n in range(8):
        views = view("TileMap", [0]) | view("Sprite", [1, 2], [12, 65], [4, 199], image=[2, 3])
        pixels = show(render, keyframe(views, ["", "m", "hero", f"{n}x"]))
        assert np.array_equal(pixels[:8, :16], np.hstack([tile, hero]))
    assert render._painter._images._gallery.repack_count > 2


@pytest.mark.parametrize(("budget", "reads"), [(2**20, 1), (0, 2)])
def test_a_map_that_was_let_go_stays_within_a_budget(
    render, monkeypatch, no_preloading, budget, reads
):
    monkeypatch.setattr(maps, "CACHE_BYTES_MAX", budget)
    files = {f"maps/{name}.tmj": level(f"{name}.png").encode() for name in "ab"}
    host = start(render, files | {"maps/a.png": solid(RED, 8), "maps/b.png": solid(GREEN, 8)})
    for name, color in (("a", RED), ("b", GREEN), ("a", RED)):
        assert where(show(render, keyframe(view("TileMap", [0]), ["", name])), color)
    assert host.asked.count("hash of maps/a.tmj") == reads


def test_the_next_map_is_ready_before_its_turn(render):
    files = {f"maps/{name}.tmj": level(f"{name}.png").encode() for name in "ab"}
    start(render, files | {"maps/a.png": solid(RED, 8), "maps/b.png": solid(GREEN, 8)})
    show(render, keyframe(view("TileMap", [0]), ["", "a"]))
    assert where(at_once(render, keyframe(view("TileMap", [0]), ["", "b"])), GREEN)


def test_an_image_that_had_no_room_is_tried_again(render, monkeypatch, no_preloading):
    monkeypatch.setattr(images, "ATLAS_SIDE_MAX", 256)
    start(render, {"images/a.png": solid(RED, 200), "images/b.png": solid(GREEN, 200)})
    show(render, sprite("a"))
    both = keyframe(view("Sprite", [1, 2], 32, 24, image=[0, 1]), ["a", "b"])
    assert where(show(render, both), MAGENTA)
    show(render, keyframe())
    assert (show(render, sprite("b")) == rgb(GREEN)).all()
