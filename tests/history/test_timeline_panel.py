"""The timeline as a user works it. Where the run goes on from shows what the panel was at."""

from contextlib import contextmanager

from editor.desktop import new_desktop
from history.pasts import GAME

from tickwork.messages.history import ReadTimeline
from tickwork.messages.protocol import Recall

# In the window's first layout, at 1280 by 800.
GO_ON, FIRST_ENTITY, FIRST_FIELD, FIRST_CHANGE = (511, 593), (76, 150), (992, 150), (609, 675)
FIRST_FIELD_BOX, MENU_ITEM = (1250, 150), (1080, 168)


@contextmanager
def painting(desktop, place):
    """Waits for what the block does to show there."""
    before = desktop.picture().getpixel(place)
    yield
    desktop.until(lambda: desktop.picture().getpixel(place) != before, f"a change at {place}")


def test_keys_scrub_a_server_and_a_fields_change_leads_to_its_tick():
    with new_desktop() as desktop:
        run = desktop.lab.run(desktop.lab.write("lamps.py", GAME), "server")
        run.step_to(run.act("pause").tick // 100 * 100 + 250)
        flash = run.act("pause").tick - 40
        desktop.edit("--attach", title="lamps")
        desktop.watch(run)

        def goes_on_from(tick, *clicks):
            def is_there():
                for place in (*clicks, GO_ON):
                    desktop.click(place)
                return desktop.host.guest.ask(Recall(ReadTimeline())).value["last"] <= tick

            desktop.until(is_there, f"tick {tick}")
            assert run.act("pause").tick == tick

        desktop.xdotool("key", "bracketleft", "comma")
        goes_on_from(flash + 1)

        with painting(desktop, FIRST_FIELD_BOX):
            desktop.click(FIRST_ENTITY)
        with painting(desktop, MENU_ITEM):
            desktop.point(FIRST_FIELD)
            desktop.xdotool("click", 3)
        with painting(desktop, FIRST_CHANGE):
            desktop.click(MENU_ITEM)
        goes_on_from(flash, FIRST_CHANGE)
