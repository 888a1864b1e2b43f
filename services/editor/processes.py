"""The run's processes, to restart and to swap."""

from collections.abc import Sequence
from typing import Protocol

from imgui_bundle import imgui

from tickwork.services.editor import theme, widgets
from tickwork.services.editor.bench import Bench, Panel

_HEADINGS = "Name", "State", "Restarts", "Pid", "", "Last death"
_SPECS = "process, inline, MODULE:CLASS, FILE.py:CLASS, a .toml file or a command"


class Process(Protocol):
    name: str
    pid: int | None
    state: str
    restarts: int
    last_death: str


class Supervision(Protocol):
    """The way to the supervisor, which only its own user on its own machine has. Nothing waits."""

    def processes(self) -> Sequence[Process]:
        """As last heard."""

    def replace(self, name: str, spec: str) -> None:
        """With no `spec`, it is a restart."""

    def news(self) -> list[tuple[str, bool]]:
        """How each replacement came out since the last call, and whether that is a refusal."""


class Processes(Panel):
    title, dock = "Services", "below"

    def __init__(self, supervision: Supervision) -> None:
        self._supervision, self._spec = supervision, ""

    def draw(self, bench: Bench) -> None:
        for text, is_refusal in self._supervision.news():
            bench.say(text, is_refusal)
        flags = imgui.TableFlags_.borders_inner_h | imgui.TableFlags_.scroll_y
        if not imgui.begin_table("processes", len(_HEADINGS), flags):
            return
        for heading, width in zip(_HEADINGS[:-1], (6, 5, 3.5, 3.5, 7.5), strict=True):
            imgui.table_setup_column(
                heading, imgui.TableColumnFlags_.width_fixed, widgets.em(width)
            )
        imgui.table_setup_column(_HEADINGS[-1], imgui.TableColumnFlags_.width_stretch)
        imgui.table_setup_scroll_freeze(0, 1)
        imgui.table_headers_row()
        for process in self._supervision.processes():
            imgui.push_id(process.name)
            self._draw_row(bench, process)
            imgui.pop_id()
        imgui.end_table()

    def _draw_row(self, bench: Bench, process: Process) -> None:
        color = theme.GOOD if process.state == "running" else theme.WARNING
        cells = process.name, process.state, str(process.restarts), str(process.pid or "-")
        for place, cell in enumerate(cells):
            imgui.table_next_column()
            widgets.text(cell, color if place == 1 else None)
        imgui.table_next_column()
        if imgui.small_button("Restart"):
            self._replace(bench, process.name, "")
        imgui.same_line()
        if process.name != "kernel" and imgui.small_button("Swap..."):
            imgui.open_popup("swap")
        if imgui.begin_popup("swap"):
            self._ask_for_spec(bench, process.name)
            imgui.end_popup()
        imgui.table_next_column()
        widgets.faint(widgets.one_line(process.last_death))
        widgets.hint(process.last_death)

    def _ask_for_spec(self, bench: Bench, name: str) -> None:
        widgets.faint(_SPECS)
        if imgui.is_window_appearing():
            imgui.set_keyboard_focus_here()
        imgui.set_next_item_width(widgets.em(24))
        _, self._spec = imgui.input_text("##spec", self._spec)
        imgui.same_line()
        is_asked = imgui.button("Swap") or imgui.is_key_pressed(imgui.Key.enter)
        if is_asked and self._spec.strip():
            self._replace(bench, name, self._spec.strip())
            imgui.close_current_popup()

    def _replace(self, bench: Bench, name: str, spec: str) -> None:
        self._supervision.replace(name, spec)
        bench.say(f"Starting a new {name}...")
