"""`tickwork edit` as a user works it."""

import json
import shutil
import signal

import pytest
from editor.desktop import (
    KERNELS_STATE,
    PLAY,
    REDO,
    RESTART_KERNEL,
    SAVE,
    SERVICES,
    STOP,
    UNDO,
    new_desktop,
)
from live import lab  # noqa: F401
from manual.elsewhere import documented, runs

from tickwork.content.locate import locate_game
from tickwork.messages import editing, protocol

GUARD, PIXELS_A_METRE = (750, 438), 35.55


@pytest.fixture
def desktop():
    with new_desktop() as made:
        yield made


def places(desktop, component):
    entities = desktop.host.find(component)
    found = [desktop.host.guest.ask(protocol.ReadEntity(each)).value["Pos"] for each in entities]
    return [(pos["x"], pos["y"]) for pos in found]


def test_a_guard_is_moved_undone_redone_saved_and_played(desktop):
    rooms = shutil.copytree(locate_game("rooms").parent, desktop.lab.folder / "rooms")
    level = rooms / "levels" / "first-room.world.json"
    written = level.read_text()
    run = desktop.edit(rooms, title="^first-room")
    desktop.watch(run)

    def guard():
        return desktop.host.record("guard-3")["transform"]

    start = guard()
    desktop.until_red(GUARD, "the guard's picture")
    desktop.click(GUARD)
    desktop.until_red((GUARD[0] + 72, GUARD[1]), "its handles")
    # By the arrow for x, so that the pointer's way up counts for nothing.
    with desktop.pressing((GUARD[0] + 60, GUARD[1])):
        for pixels in 30, 77:
            desktop.point((GUARD[0] + 60 + pixels, GUARD[1] - 40))
            goal = pytest.approx(start["x"] + pixels / PIXELS_A_METRE, abs=0.05)
            desktop.until(lambda: guard()["x"] == goal, "the guard to follow")  # noqa: B023
    moved = guard()
    assert moved | {"x": start["x"]} == start

    desktop.click(UNDO)
    desktop.until(lambda: guard() == start, "the undo")
    assert not desktop.status.undo, "the drag was one step"
    desktop.click(REDO)
    desktop.until(lambda: guard() == moved, "the redo")
    desktop.until(lambda: desktop.title.startswith("*"), "the mark of unsaved edits")
    assert level.read_text() == written

    run.signal("editor", signal.SIGKILL)
    desktop.until(lambda: run.rows()["editor"].restarts, "another editor")
    desktop.until(lambda: desktop.xdotool("search", "--name", r"^\* first-room"), "its window")
    desktop.find_window("first-room")
    assert guard() == moved
    desktop.xdotool("key", "ctrl+z")
    desktop.until(lambda: guard() == start, "an undo of the dead editor's step")
    desktop.xdotool("key", "ctrl+y")
    desktop.until(lambda: guard() == moved, "the redo")

    desktop.click(SAVE)
    desktop.until(lambda: not desktop.status.unsaved, "the save")
    desktop.until(lambda: not desktop.title.startswith("*"), "the mark to go")
    (saved,) = [
        each for each in json.loads(level.read_text())["entities"] if each["id"] == "guard-3"
    ]
    assert saved["components"]["transform"] == pytest.approx(moved)
    assert (
        sum(a != b for a, b in zip(*map(str.splitlines, (written, level.read_text())), strict=True))
        == 1
    )

    guards, (hero,) = places(desktop, "Guard"), places(desktop, "Hero")
    (placed,) = desktop.host(editing.Locate(["guard-3"]))
    assert pytest.approx((placed.x, placed.y)) in guards
    desktop.xdotool("key", "Escape")  # which would end the game, if the game had the keys
    desktop.click(PLAY)
    desktop.until(lambda: places(desktop, "Guard") != guards, "the guards to walk")

    def hero_walks():
        desktop.xdotool("key", "--delay", 100, "a")
        return places(desktop, "Hero")[0][0] < hero[0]

    desktop.until(hero_walks, "the game to have the keys")
    desktop.click(STOP)
    desktop.until(lambda: not desktop.status.playing, "the stop")
    assert (places(desktop, "Guard"), places(desktop, "Hero")) == (guards, [hero])

    desktop.quit()
    assert run.status == 0
    assert "Traceback" not in run.log


@runs("tickwork edit --attach*")
def test_it_attaches_to_a_headless_run_restarts_a_service_and_leaves(desktop):
    profile = desktop.lab.write("p.toml", 'extends = "server"\nkernel.placement = "process"\n')
    server = desktop.lab.run("pong", profile, "--name", "far")
    words = documented("tickwork edit --attach*", {"RUN": "far"})
    editor = desktop.edit(*words[2:], title="Tickwork$")
    desktop.watch(server)
    assert not server.act("measure").paused
    desktop.click(PLAY)
    desktop.until(lambda: desktop.host.guest.frame.paused, "the pause")
    desktop.xdotool("key", "ctrl+p")
    desktop.until(lambda: not desktop.host.guest.frame.paused, "play to go on")

    kernel = server.rows()["kernel"].pid
    desktop.click(SERVICES)

    def shows_services():
        return any(green > red + 50 for red, green, _ in desktop.colors_at(KERNELS_STATE))

    desktop.until(shows_services, "the services")
    desktop.click(RESTART_KERNEL)
    server.until(lambda: server.rows()["kernel"].pid != kernel, "the kernel's restart")
    server.until(lambda: server.rows()["kernel"].state == "running", "the new kernel")

    server.act("pause")  # in play, Ctrl+Q would be the game's
    desktop.quit()
    assert (editor.status, server.status) == (0, None), editor.log
    server.act("resume")
    server.guest(views={"placed": ["Pos"]}).follow_ticks(3)


def test_a_recording_opens_paused_and_plays(desktop):
    flags = "--profile", "server", "--ticks", 300, "--unpaced", "--record", "match"
    assert desktop.lab.call("run", "pong", *flags).status == 0
    desktop.watch(desktop.edit("match", title="Tickwork$"))
    desktop.until(lambda: True, "a frame")
    assert (desktop.host.guest.frame.tick, desktop.host.guest.frame.paused) == (0, True)
    desktop.click(PLAY)
    desktop.until(lambda: desktop.host.guest.frame.tick > 0, "a tick")


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ([], "name a game or a recording"),
        (["pong", "--attach"], "name a game or a recording"),
        (["--attach"], "nothing is running"),
        (["pong"], "there is no display"),
    ],
)
def test_what_cannot_be_edited_is_refused(lab, words, said):  # noqa: F811
    refused = lab.call("edit", *words)
    assert (refused.status, said in refused.log, "Traceback" in refused.log) == (2, True, False)
