"""The list of prefabs, and placing one in the picture."""

import numpy as np
from imgui_bundle import imgui

from tickwork.messages.editing import AddPrefab
from tickwork.services.editor import widgets
from tickwork.services.editor.bench import Bench, Panel
from tickwork.services.editor.viewport import ink
from tickwork.services.editor.viewport.picture import Picture
from tickwork.services.editor.viewport.steering import LEFT, is_steering, pointer

_PAYLOAD = "prefab"


class Prefabs(Panel):
    title, dock = "Prefabs", "left_below"

    def __init__(self) -> None:
        self._search = ""

    def draw(self, bench: Bench) -> None:
        if not (names := bench.status.prefabs):
            imgui.text_wrapped("There are none to place here. A prefab is prefabs/NAME.toml.")
            return
        imgui.set_next_item_width(-1)
        _, self._search = imgui.input_text_with_hint("##search", "Search", self._search)
        for index, name in enumerate(names):
            if self._search.strip().casefold() in name.casefold():
                _row(bench, index, name)


def _row(bench: Bench, index: int, name: str) -> None:
    left = imgui.get_cursor_pos_x()
    # Not `widgets.choice`, whose last item is its text, which cannot be dragged.
    if imgui.selectable(f"##{index}", name == bench.placing)[0]:
        bench.placing = "" if name == bench.placing else name
    if imgui.begin_drag_drop_source():
        imgui.set_drag_drop_payload_py_id(_PAYLOAD, index)
        widgets.text(name)
        imgui.end_drag_drop_source()
    imgui.same_line(left, 0)
    widgets.text(name)


def take_drop(bench: Bench, picture: Picture, grid: float) -> None:
    """Right after the picture's item."""
    if imgui.begin_drag_drop_target():
        payload = imgui.accept_drag_drop_payload_py_id(_PAYLOAD)
        imgui.end_drag_drop_target()
        if payload and payload.data_id < len(bench.status.prefabs):
            _place(bench, picture, bench.status.prefabs[payload.data_id], grid)


def offer(bench: Bench, picture: Picture, grid: float) -> None:
    """While one is chosen and the pointer is over the picture. With Shift it stays chosen."""
    ink.label(pointer() + 18, f"Place {bench.placing}")
    if imgui.is_mouse_clicked(LEFT) and not is_steering():
        _place(bench, picture, bench.placing, grid)
        bench.placing *= imgui.get_io().key_shift


def _place(bench: Bench, picture: Picture, name: str, grid: float) -> None:
    spot = picture.spot(pointer())
    if grid > 0:  # in 3D, it keeps the height of what it stands on
        along = [0, 1 if picture.is_flat else 2]
        spot[along] = np.round(spot[along] / grid) * grid
    bench.change(AddPrefab(name, spot[: 2 if picture.is_flat else 3].tolist()))
